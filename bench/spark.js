import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Servers } from '../test/integration/servers/processes.js';
import { startSpark } from '../test/integration/servers/spark.js';
import { cached, citytrace, peer, printRatio, race, readSummary, requireSameRows } from './harness.js';
import { parquetFile, tapsFile } from './metro.js';

const CARDS = { small: [5000, 20_000], full: [50_000, 200_000] };

/** The bytes that the latest application in a folder of event logs wrote to shuffles. */
function bytesShuffled(folder) {
  const events = readFileSync(join(folder, readdirSync(folder).sort().at(-1)), 'utf8');
  return [...events.matchAll(/"Shuffle Bytes Written":(\d+)/g)].reduce(
    (all, [, bytes]) => all + Number(bytes),
    0,
  );
}

export async function benchmark({ size, rounds }) {
  const [fewer, cards] = CARDS[size];
  const [smaller, input] = [fewer, cards].map((count) => parquetFile(tapsFile(count)));
  const servers = new Servers();
  try {
    const { env, master } = await startSpark(servers, '6g');
    Object.assign(process.env, env);
    const settings = (name, flag, more) => {
      mkdirSync(join(servers.folder, name));
      const log = {
        enabled: true,
        dir: join(servers.folder, name),
        compress: false,
        'rolling.enabled': false,
      };
      const all = {
        'spark.executor.memory': '5g',
        'spark.executor.extraJavaOptions': '-XX:+UseParallelGC',
        'spark.ui.enabled': false,
        ...Object.fromEntries(Object.entries(log).map(([key, value]) => [`spark.eventLog.${key}`, value])),
        ...more,
      };
      return Object.entries(all).flatMap((entry) => [flag, entry.join('=')]);
    };
    const ours = (name, label, taps) => ({
      label,
      command: citytrace(
        ...['metro', 'similar', taps, '--match', 'slots', '--engine', 'spark', '--master', master],
        ...settings(name, '--spark-conf', {}),
        ...['-o', cached(`spark-${name}.csv`), '--summary', cached(`spark-${name}.json`)],
      ),
    });
    const local = (name, label, taps) => ({
      label,
      command: citytrace('metro', 'similar', taps, '--match', 'slots', '-o', cached(`spark-${name}.csv`)),
    });
    const tuning = {
      'spark.driver.memory': '3g',
      'spark.sql.shuffle.partitions': 16,
      'spark.sql.session.timeZone': 'UTC',
      'spark.log.level': 'ERROR',
    };
    const script = peer('metro_spark.py', input, cached('spark-sql.csv')).slice(1);
    const sides = {
      two: ours('two', 'citytrace on two workers', input),
      sql: {
        label: 'plain Spark SQL on two workers',
        command: [
          join(env.SPARK_HOME, 'bin', 'spark-submit'),
          '--master',
          master,
          ...settings('sql', '--conf', tuning),
          ...script,
        ],
      },
      smaller: ours('smaller', `citytrace on two workers, ${fewer} cards`, smaller),
      local: local('local', 'citytrace without Spark', input),
      localSmaller: local('localSmaller', `citytrace without Spark, ${fewer} cards`, smaller),
    };

    console.log(
      `spark: metro similar --match slots, ${cards} cards over 61 days, workers of one core (MB are the driver's)`,
    );
    const times = race(sides, { rounds, input });
    requireSameRows(
      ['two', 'local', 'sql'].map((name) => cached(`spark-${name}.csv`)),
      ['a', 'b', 'shared', 'a_trips', 'b_trips'],
    );
    for (const name of ['smaller', 'two', 'sql']) {
      const { rows } = readSummary(cached(`spark-${name === 'sql' ? 'two' : name}.json`));
      console.log(
        `  ${sides[name].label}: ${rows} rows, ${Math.round(bytesShuffled(join(servers.folder, name)) / 1e6)} MB shuffled`,
      );
    }
    console.log(`  seconds by stage: ${JSON.stringify(readSummary(cached('spark-two.json')).seconds)}`);
    printRatio('times as fast as plain Spark SQL', times.sql.seconds / times.two.seconds);
    printRatio(
      'a further row: times its cost without Spark',
      (times.two.seconds - times.smaller.seconds) / (times.local.seconds - times.localSmaller.seconds),
    );
  } finally {
    await servers.stop();
  }
}
