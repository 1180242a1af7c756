import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { installJars, JAVA } from './jars.js';
import { freePorts } from './processes.js';

const STORM = '2.8.2';
/** This spout calls methods that version 4 has dropped. */
const KAFKA_CLIENTS = 'org.apache.kafka:kafka-clients:3.9.1';

const storm = (...names) => names.map((name) => `org.apache.storm:${name}:${STORM}`);

/** Flux needs nothing that Storm's server does not bring. */
export const installStorm = () =>
  installJars(
    `storm-${STORM}`,
    [...storm('storm-server', 'storm-kafka-client'), KAFKA_CLIENTS, 'org.slf4j:slf4j-api:2.0.17'],
    storm('flux-core', 'flux-wrappers'),
  );

/** Submits a Flux topology to Storm's local cluster. Returns the function that kills it. */
export async function startStorm(servers, topology) {
  const classPath = await installStorm();
  const [folder, [port]] = [mkdtempSync(join(servers.folder, 'storm-')), await freePorts(1)];
  const java = (settings, ...args) => [
    ...JAVA,
    ...Object.entries(settings).map(([key, value]) => `-D${key}=${value}`),
    '-cp',
    classPath,
    ...args,
  ];

  // The ZooKeeper that the local cluster would start by itself listens on every address.
  writeFileSync(
    join(folder, 'zoo.cfg'),
    `dataDir=${folder}\nclientPortAddress=127.0.0.1\nclientPort=${port}\nadmin.enableServer=false\n`,
  );
  const zookeeper = servers.start(
    'zookeeper',
    java(
      {},
      '-Xmx128m',
      'org.apache.storm.shade.org.apache.zookeeper.server.ZooKeeperServerMain',
      join(folder, 'zoo.cfg'),
    ),
  );
  await servers.waitUntil('ZooKeeper', async () =>
    readFileSync(join(servers.folder, 'zookeeper.log'), 'utf8').includes('binding to port'),
  );
  const settings = {
    'storm.local.sleeptime': 3600,
    'storm.local.zookeeper': `127.0.0.1:${port}`,
    'storm.jar': join(dirname(classPath), `flux-core-${STORM}.jar`),
    ...Object.fromEntries(['java.io.tmpdir', 'storm.home', 'storm.log.dir'].map((key) => [key, folder])),
  };
  const cluster = servers.start(
    'storm',
    java(settings, '-Xmx768m', 'org.apache.storm.LocalCluster', 'org.apache.storm.flux.Flux', topology),
  );
  return () => Promise.all([cluster, zookeeper].map((pid) => servers.kill(pid)));
}
