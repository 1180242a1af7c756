import { mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { installJars, JAVA } from '../integration/servers/jars.js';
import { freePorts, run } from '../integration/servers/processes.js';

const HADOOP = '3.4.2';

export const installHadoop = () =>
  installJars(
    `hadoop-${HADOOP}`,
    [
      'common',
      'hdfs',
      'hdfs-client',
      'yarn-server-resourcemanager',
      'yarn-server-nodemanager',
      'yarn-server-timelineservice',
    ].map((name) => `org.apache.hadoop:hadoop-${name}:${HADOOP}`),
  );

const siteOf = (settings) =>
  `<configuration>${Object.entries(settings)
    .map(([name, value]) => `<property><name>${name}</name><value>${value}</value></property>`)
    .join('')}</configuration>`;

/** A name node, a data node, a resource manager and a node manager. */
export async function startHadoop(servers) {
  const [classPath, conf] = [await installHadoop(), join(servers.folder, 'conf')];
  const free = (await freePorts(14)).map((port) => `127.0.0.1:${port}`);
  const addresses = (...names) => Object.fromEntries(names.map((name) => [name, free.pop()]));
  const java = realpathSync((await run(['sh', '-c', 'command -v java'])).stdout.trim());
  const yarn = addresses(
    ...['', 'scheduler.', 'resource-tracker.', 'admin.', 'webapp.'].map(
      (one) => `yarn.resourcemanager.${one}address`,
    ),
    ...['', 'localizer.', 'webapp.'].map((one) => `yarn.nodemanager.${one}address`),
  );
  const sites = {
    core: { 'fs.defaultFS': `hdfs://${free.pop()}`, 'hadoop.tmp.dir': join(servers.folder, 'hadoop') },
    hdfs: {
      ...addresses(
        'dfs.namenode.http-address',
        ...['', 'http.', 'ipc.'].map((one) => `dfs.datanode.${one}address`),
      ),
      'dfs.replication': 1,
      'dfs.blocksize': 2 ** 20,
      'dfs.datanode.hostname': 'localhost',
    },
    yarn: {
      ...yarn,
      'yarn.nodemanager.resource.memory-mb': 7000,
      'yarn.scheduler.maximum-allocation-mb': 4096,
      'yarn.scheduler.minimum-allocation-mb': 256,
      'yarn.nodemanager.vmem-check-enabled': false,
      'yarn.nodemanager.disk-health-checker.enable': false,
      'yarn.nodemanager.log-dirs': join(servers.folder, 'containers'),
      'yarn.nodemanager.env-whitelist': 'JAVA_HOME,SPARK_LOCAL_IP',
      'yarn.application.classpath': conf,
    },
  };
  // The daemons look for their web pages, which are not in their jars.
  for (const name of ['hdfs', 'datanode', 'static'])
    mkdirSync(join(conf, 'webapps', name), { recursive: true });
  for (const [name, settings] of Object.entries(sites))
    writeFileSync(join(conf, `${name}-site.xml`), siteOf(settings));
  const log = [
    'rootLogger=WARN, all',
    'appender.all=org.apache.log4j.ConsoleAppender',
    'appender.all.target=System.err',
  ];
  const layout = 'appender.all.layout=org.apache.log4j.SimpleLayout';
  writeFileSync(join(conf, 'log4j.properties'), [...log, layout].map((line) => `log4j.${line}\n`).join(''));
  const queues = { queues: 'default', 'default.capacity': 100, 'default.maximum-am-resource-percent': 1 };
  writeFileSync(
    join(conf, 'capacity-scheduler.xml'),
    siteOf(
      Object.fromEntries(
        Object.entries(queues).map(([key, value]) => [`yarn.scheduler.capacity.root.${key}`, value]),
      ),
    ),
  );

  const command = (name, ...args) => [
    ...[...JAVA, '-Xmx400m', '--add-opens=java.base/java.lang=ALL-UNNAMED', '-cp', `${conf}:${classPath}`],
    ...[`org.apache.hadoop.${name}`, ...args],
  ];
  await run(command('hdfs.server.namenode.NameNode', '-format', '-nonInteractive'));
  const bare = join(servers.folder, 'bin');
  mkdirSync(bare);
  await run([
    'sh',
    '-c',
    'for one in /usr/bin/*; do case "$one" in */node*) ;; *) ln -s "$one" "$0";; esac; done',
    bare,
  ]);
  const env = { JAVA_HOME: dirname(dirname(java)), SPARK_LOCAL_IP: '127.0.0.1' };
  for (const name of [
    'hdfs.server.namenode.NameNode',
    'hdfs.server.datanode.DataNode',
    'yarn.server.resourcemanager.ResourceManager',
    'yarn.server.nodemanager.NodeManager',
  ])
    servers.start(name.split('.').at(-1), command(name), env);
  const ask = async (path) =>
    (await fetch(`http://${yarn['yarn.resourcemanager.webapp.address']}/ws/v1/cluster/${path}`)).json();
  await servers.waitUntil('YARN', async () => (await ask('metrics')).clusterMetrics.activeNodes === 1);
  const dfs = async (...args) => (await run(command('fs.FsShell', ...args))).stdout;
  await servers.waitUntil('HDFS', async () => !/\s0\s+0\s+0\s/.test(await dfs('-df')));
  return { conf, dfs, pathWithoutNode: bare };
}
