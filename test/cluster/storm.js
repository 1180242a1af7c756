import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { installJars, JAVA, QUICK } from '../integration/servers/jars.js';
import { run } from '../integration/servers/processes.js';
import { commandsOfManual } from './manual.js';

const [, , JAR, MAIN_CLASS, ...WORDS] = commandsOfManual(/^storm jar /)[0];
const VERSION = /([\d.]+)\.jar$/.exec(JAR)[1];
const storm = (name) => `org.apache.storm:${name}:${VERSION}`;

/** As in a release of Storm, workers have only what its client needs. The rest is what the manual's command names. */
export async function installStormCluster() {
  const logging = 'org.slf4j:slf4j-api:2.0.17';
  const artifacts = WORDS[WORDS.indexOf('--artifacts') + 1].split(',');
  const folders = {
    lib: await installJars(`storm-lib-${VERSION}`, [storm('storm-server'), logging]),
    worker: await installJars(`storm-worker-${VERSION}`, [storm('storm-client'), logging]),
    artifacts: await installJars(
      `storm-${artifacts.map((one) => one.split(':').slice(1).join('-')).join('-')}`,
      artifacts,
    ),
    flux: await installJars(`storm-flux-${VERSION}`, [], [storm('flux-core')]),
  };
  return Object.fromEntries(Object.entries(folders).map(([name, jars]) => [name, dirname(jars)]));
}

const LOG = `<configuration><appenders><File name="all" fileName="\${sys:storm.home}/worker.log"/></appenders>
  <loggers><root level="info"><appender-ref ref="all"/></root></loggers></configuration>`;

/** ZooKeeper, Nimbus and a supervisor, each a process. Returns the function that submits a topology as the manual does. */
export async function startStormCluster(servers) {
  const [jars, home] = [await installStormCluster(), join(servers.folder, 'storm')];
  for (const name of ['conf', 'log4j2']) mkdirSync(join(home, name), { recursive: true });
  symlinkSync(jars.worker, join(home, 'lib-worker'));
  writeFileSync(join(home, 'log4j2', 'worker.xml'), LOG);
  const settings = {
    'storm.zookeeper.servers': ['127.0.0.1'],
    'storm.local.hostname': 'localhost',
    'storm.local.dir': join(home, 'local'),
    'supervisor.slots.ports': [6700],
    'worker.childopts': `-Xmx512m ${QUICK}`,
  };
  writeFileSync(join(home, 'conf', 'storm.yaml'), JSON.stringify(settings));
  writeFileSync(join(home, 'zoo.cfg'), `dataDir=${home}/zoo\nclientPort=2181\nadmin.enableServer=false\n`);
  const java = (classPath, ...args) => [
    ...[...JAVA, '-Xmx400m', `-Dstorm.home=${home}`, `-Dstorm.log.dir=${home}/logs`],
    ...['-cp', [join(home, 'conf'), join(jars.lib, '*'), ...classPath].join(':'), ...args],
  ];
  const start = (name, ...args) => servers.start(name, java([], ...args), {}, { cwd: home });
  start('zookeeper', 'org.apache.storm.shade.org.apache.zookeeper.server.ZooKeeperServerMain', 'zoo.cfg');
  start('nimbus', 'org.apache.storm.daemon.nimbus.Nimbus');
  await servers.waitUntil('Nimbus', async () =>
    readFileSync(join(servers.folder, 'nimbus.log'), 'utf8').includes('Starting thrift server'),
  );
  start('supervisor', 'org.apache.storm.daemon.supervisor.Supervisor');

  // The `storm` script is in no jar. It resolves the artifacts, and then starts Java like this.
  const artifacts = readdirSync(jars.artifacts).flatMap((name) =>
    name.endsWith('.jar') ? join(jars.artifacts, name) : [],
  );
  const [jar, words] = [join(jars.flux, JAR), WORDS.toSpliced(WORDS.indexOf('--artifacts'), 2)];
  return {
    submit: (topology) =>
      run(
        java(
          [jar, ...artifacts],
          ...[`-Dstorm.jar=${jar}`, `-Dstorm.dependency.jars=${artifacts}`, MAIN_CLASS],
          ...words.map((word) => (word.endsWith('.yaml') ? topology : word)),
        ),
      ),
    workerLog: () => readFileSync(join(home, 'worker.log'), 'utf8'),
  };
}
