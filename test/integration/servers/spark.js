import { join } from 'node:path';
import { generateMetro, metroSimilar } from 'citytrace';
import { QUICK } from './jars.js';
import { freePorts, installed, run } from './processes.js';

const PYSPARK = '4.1.4';

/** Returns `SPARK_HOME`. */
export async function installSpark(version = PYSPARK) {
  const pip = ['python3', '-m', 'pip', 'install', '--quiet', '--disable-pip-version-check', '--no-deps'];
  const folder = await installed(`pyspark-${version}`, (draft) =>
    run([...pip, '--target', draft, `pyspark==${version}`]),
  );
  return join(folder, 'pyspark');
}

const environment = async () => ({ SPARK_HOME: await installSpark(), SPARK_LOCAL_IP: '127.0.0.1' });

/** A standalone master with two workers of one core each. */
export async function startSpark(servers, workerMemory = '2g') {
  const env = await environment();
  const daemon = (name, role, ...args) =>
    servers.start(
      name,
      [
        join(env.SPARK_HOME, 'bin', 'spark-class'),
        `org.apache.spark.deploy.${role}`,
        '--host',
        '127.0.0.1',
        ...args,
      ],
      {
        ...env,
        SPARK_DAEMON_MEMORY: '256m',
        SPARK_DAEMON_JAVA_OPTS: `-Dspark.master.rest.enabled=false ${QUICK}`,
        SPARK_LOCAL_DIRS: join(servers.folder, `${name}-local`),
      },
    );
  const [port, statusPort, ...workerPorts] = await freePorts(4);
  const [master, status] = [`spark://127.0.0.1:${port}`, `http://127.0.0.1:${statusPort}/json/`];
  const alive = async () => (await (await fetch(status)).json()).aliveworkers;

  daemon('master', 'master.Master', '--port', port, '--webui-port', statusPort);
  await servers.waitUntil("Spark's master", async () => (await alive()) === 0);
  const workers = [];
  const folderOf = (n) => join(servers.folder, `worker-${n}`);
  /** Starts the workers that are not running. Each is in one process group with its executors. */
  async function revive() {
    for (const pid of workers) if (servers.hasEnded(pid)) await servers.kill(pid);
    for (const [n, uiPort] of workerPorts.entries()) {
      const resources = ['--cores', 1, '--memory', workerMemory, '--work-dir', folderOf(n)];
      if (servers.hasEnded(workers[n]))
        workers[n] = daemon(`worker-${n}`, 'worker.Worker', ...resources, '--webui-port', uiPort, master);
    }
    await servers.waitUntil("Spark's workers", async () => (await alive()) === workers.length);
  }
  await revive();
  return { env, master, status, folderOf, revive, killWorker: (n) => servers.kill(workers[n]) };
}

const JAVA_FLAGS = `${QUICK} -XX:+UseSerialGC`;

export function optionsWith(master, flag = '') {
  const sparkConf = {
    'spark.ui.enabled': 'false',
    'spark.driver.memory': '1g',
    'spark.executor.memory': '1g',
    'spark.driver.extraJavaOptions': `${JAVA_FLAGS} ${flag}`,
    'spark.executor.extraJavaOptions': `${JAVA_FLAGS} ${flag}`,
  };
  return { engine: 'spark', master, sparkConf };
}

/**
 * Every job starts Java anew, so the classes that one loads are archived for the rest. Another Java ignores the archive.
 * This process is given Spark's environment.
 */
export async function prepareSpark() {
  const { SPARK_HOME } = Object.assign(process.env, await environment());
  const folder = await installed(`spark-classes-${PYSPARK}`, async (draft) => {
    const [taps, output, list, archive] = ['taps.csv', 'pairs.csv', 'list', 'archive'].map((name) =>
      join(draft, name),
    );
    await generateMetro({ cards: 20, output: taps });
    await metroSimilar(taps, { output, ...optionsWith('local[1]', `-XX:DumpLoadedClassList=${list}`) });
    const launcher = [
      'java',
      '-Xmx128m',
      '-cp',
      join(SPARK_HOME, 'jars', '*'),
      'org.apache.spark.launcher.Main',
      'Any',
    ];
    const command = (await run(launcher, { env: { SPARK_SCALA_VERSION: '2.13' } })).stdout.split('\0');
    const flags = [
      `-XX:SharedClassListFile=${list}`,
      `-XX:SharedArchiveFile=${archive}`,
      ...JAVA_FLAGS.split(' '),
    ];
    await run(['java', '-Xmx1g', '-Xshare:dump', ...flags, '-cp', command[command.indexOf('-cp') + 1]]);
  });
  return join(folder, 'archive');
}

/** The options that send a job to a master. */
export const optionsFor = async (master) =>
  optionsWith(master, `-XX:SharedArchiveFile=${await prepareSpark()}`);

/** The settings of a catalogue of Hive's in a new folder, after `statements` have been run in it. */
export async function catalogueWith(folder, statements, { sparkConf }) {
  const conf = {
    'spark.hadoop.javax.jdo.option.ConnectionURL': `jdbc:derby:${join(folder, 'metastore')};create=true`,
    'spark.sql.warehouse.dir': join(folder, 'warehouse'),
    'spark.driver.extraJavaOptions': `${sparkConf['spark.driver.extraJavaOptions']} -Dderby.system.home=${folder}`,
  };
  const flags = Object.entries({ ...sparkConf, ...conf }).flatMap((entry) => ['--conf', entry.join('=')]);
  const program = join(process.env.SPARK_HOME, 'bin', 'spark-sql');
  await run([program, '--master', 'local[2]', ...flags, '-e', statements.join(';\n')], { cwd: folder });
  return { ...sparkConf, ...conf };
}
