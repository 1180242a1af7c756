import { readFileSync } from 'node:fs';
import { mkdir, readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { valuesOf } from '../../../command/spec.js';
import { fileError, inputError, usageError } from '../../../errors.js';
import { LiveRun } from '../../../stream/live.js';
import { writeTogether } from '../../../run/outputs.js';
import { brokersOf, mechanismOf } from '../../../services/kafka.js';
import { readRoads } from '../read/roads.js';
import { PLATES_TOPOLOGY, type PlatesTopologyOptions, type PlatesWatchOptions } from '../specs.js';
import { type Settings, settingsOf } from '../watch/options.js';

/** What the bolts read. */
export interface TopologySettings extends PlatesWatchOptions {
  format: 1;
  alerts: string;
}

export function readSettings(path: string): TopologySettings {
  const settings = JSON.parse(readFileSync(path, 'utf8')) as TopologySettings;
  if (settings.format === 1) return settings;
  throw inputError(
    `${path}: these settings have format ${String(settings.format)}. Upgrade citytrace on this supervisor.`,
  );
}

const SPOUT = 'org.apache.storm.kafka.spout';
const FIELDS = ['topic', 'partition', 'offset', 'key', 'value'];

/** The Java client's settings. Flux fills in the secrets from the environment when the topology is submitted. */
function clientProperties({ group, kafkaTls, kafkaSasl, tlsCa }: Settings): Record<string, string> {
  const mechanism = kafkaSasl === undefined ? undefined : mechanismOf(kafkaSasl);
  const login = mechanism === 'PLAIN' ? 'plain.PlainLoginModule' : 'scram.ScramLoginModule';
  return {
    'group.id': `${group}-storm`,
    'isolation.level': 'read_committed',
    'security.protocol': (mechanism ? 'SASL_' : '') + (kafkaTls ? 'SSL' : 'PLAINTEXT'),
    ...(kafkaTls &&
      tlsCa !== undefined && { 'ssl.truststore.type': 'PEM', 'ssl.truststore.location': tlsCa }),
    ...(mechanism && {
      'sasl.mechanism': mechanism,
      'sasl.jaas.config':
        `org.apache.kafka.common.security.${login} required ` +
        "username='${ENV-CITYTRACE_KAFKA_USERNAME}' password='${ENV-CITYTRACE_KAFKA_PASSWORD}';",
    }),
  };
}

function fluxOf(settings: Settings, settingsPath: string, parallelism: number): object {
  const program = fileURLToPath(new URL('../../../plates/storm/bolts.js', import.meta.url));
  const bolt = (id: string, fields: string[], tasks: number): object => ({
    id,
    className: 'org.apache.storm.flux.wrappers.bolts.FluxShellBolt',
    constructorArgs: [[process.execPath, program, id, settingsPath], fields],
    parallelism: tasks,
  });
  const by = (field: string): object => ({ type: 'FIELDS', args: [field] });
  return {
    name: `plates-${settings.group.replace(/[^\w-]/g, '-')}`,
    config: {
      // The speed bolt takes an earlier offset for a repeat, and between workers a tuple can be lost.
      'topology.workers': 1,
      'topology.max.spout.pending': 5000,
      'topology.message.timeout.secs': 300,
    },
    components: [
      {
        id: 'builder',
        className: `${SPOUT}.KafkaSpoutConfig$Builder`,
        constructorArgs: [brokersOf(settings).join(), [settings.topic]],
        configMethods: Object.entries({
          ...clientProperties(settings),
          'key.deserializer': 'org.apache.kafka.common.serialization.StringDeserializer',
          'value.deserializer': 'org.apache.kafka.common.serialization.StringDeserializer',
        }).map((args) => ({ name: 'setProp', args })),
      },
      { id: 'config', className: `${SPOUT}.KafkaSpoutConfig`, constructorArgs: [{ ref: 'builder' }] },
    ],
    spouts: [
      { id: 'reads', className: `${SPOUT}.KafkaSpout`, constructorArgs: [{ ref: 'config' }], parallelism: 1 },
    ],
    bolts: [
      bolt('split', ['plate', ...FIELDS], parallelism),
      bolt('speed', ['conflicts'], parallelism),
      bolt('storage', ['none'], 1),
    ],
    streams: [
      // One task splits each partition, which keeps its order.
      { from: 'reads', to: 'split', grouping: by('partition') },
      { from: 'split', to: 'speed', grouping: by('plate') },
      { from: 'speed', to: 'storage', grouping: { type: 'GLOBAL' } },
    ],
  };
}

/** Writes an Apache Storm topology for Flux, and the settings that its bolts read. Returns their paths. */
export async function platesTopology(options: PlatesTopologyOptions): Promise<{ files: string[] }> {
  const { kafka, redis, parallelism } = valuesOf(PLATES_TOPOLOGY.options, options);
  const { output, alerts, parallelism: _, signal, ...given } = options;
  if (given.encoding !== undefined && given.cameras === undefined && given.sections === undefined)
    throw usageError(
      '--encoding applies here only to side files: the spout reads UTF-8. Send the reads with plates feed.',
    );
  const paths = Object.entries({ cameras: given.cameras, sections: given.sections, tlsCa: given.tlsCa });
  const absolute = Object.fromEntries(
    paths.flatMap(([name, path]) => (path === undefined ? [] : [[name, resolve(path)]])),
  );
  const settings = settingsOf({ kafka, redis, ...given, ...absolute });
  const run = new LiveRun({ signal });
  await run.complete(() => readRoads(run, settings));
  if (alerts !== undefined && !/\.(jsonl|ndjson|log)$/i.test(alerts))
    throw usageError(`--alerts ${alerts}: conflicts are appended as JSON Lines. End the name in .jsonl.`);

  const folder = resolve(output);
  const files = ['topology.yaml', 'settings.json'].map((name) => join(folder, name));
  const [flux, earlier] = await Promise.all(
    files.map((file) => readFile(file, 'utf8').catch(() => undefined)),
  );
  if (flux?.includes('bolts.js') === false || earlier?.includes('"redisPrefix"') === false)
    throw usageError(
      `-o ${output}: it holds a topology.yaml or settings.json of something else. Name another folder.`,
    );
  const stored: TopologySettings = {
    format: 1,
    ...settings,
    alerts: resolve(alerts ?? join(folder, 'conflicts.jsonl')),
  };
  await mkdir(folder, { recursive: true }).catch((error) => Promise.reject(fileError(output, error)));
  // JSON is YAML, and leaves no doubt about quoting.
  const json = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;
  await writeTogether(
    { [files[0]]: json(fluxOf(settings, files[1], parallelism)), [files[1]]: json(stored) },
    signal,
  );
  return { files };
}
