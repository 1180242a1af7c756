import { accessSync, constants } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { inputError } from '../../errors.js';

export interface SparkSettings {
  readonly master: string;
  readonly conf: Readonly<Record<string, string>>;
  /** For each Node process that an executor starts. */
  readonly memory: number;
  readonly shipsNode: boolean;
}

export const PACKAGE_ROOT = new URL('../../../', import.meta.url);

const UNLIMITED = String(2 ** 31 - 1);

/** The most of a table's files that one task reads. */
const SPLIT_BYTES = String(2 ** 25);

/** What the engine relies on. These win over the user's settings. */
const REQUIRED = {
  // Node must find the shipped files in one folder.
  'spark.sql.artifact.isolation.enabled': 'false',
  // A task reads one split of one file, so that the rows of a table can be put in the order of its files.
  'spark.sql.files.maxPartitionBytes': SPLIT_BYTES,
  'spark.sql.files.openCostInBytes': SPLIT_BYTES,
  'spark.sql.files.maxPartitionNum': UNLIMITED,
  'spark.sql.adaptive.enabled': 'false',
  // A file that cannot be read must fail the job. Hadoop passes over longer lines without a word.
  'spark.sql.files.ignoreCorruptFiles': 'false',
  'spark.sql.files.ignoreMissingFiles': 'false',
  'spark.hadoop.mapreduce.input.linerecordreader.line.maxlength': UNLIMITED,
  // In a folder's name, 007 is not 7.
  'spark.sql.sources.partitionColumnTypeInference.enabled': 'false',
};

const DEFAULTS = {
  'spark.sql.catalogImplementation': 'hive',
  // Blocks are packed already.
  'spark.shuffle.compress': 'false',
  'spark.shuffle.spill.compress': 'false',
  // A task is over sooner than the usual wait for the executor that has its input.
  'spark.locality.wait': '200ms',
  'spark.ui.showConsoleProgress': 'false',
};

const LOOPBACK = {
  'spark.driver.host': '127.0.0.1',
  'spark.driver.bindAddress': '127.0.0.1',
  'spark.ui.enabled': 'false',
};

export function submitArguments({ master, conf }: SparkSettings, temp: string): string[] {
  // Spark would take a path with a comma for a list.
  const scratch = temp.includes(',') ? {} : { 'spark.local.dir': temp };
  const local = master.startsWith('local') ? { ...LOOPBACK, ...scratch } : {};
  const all = { ...DEFAULTS, ...local, ...conf, ...REQUIRED };
  return [
    ...['--master', master, '--deploy-mode', 'client', '--name', conf['spark.app.name'] ?? 'citytrace'],
    ...Object.entries(all).flatMap(([key, value]) => ['--conf', `${key}=${value}`]),
    fileURLToPath(new URL('spark/bridge.py', PACKAGE_ROOT)),
  ];
}

export const localNode = ({ master, conf }: SparkSettings): string | undefined =>
  master.startsWith('local') ? (conf['spark.executorEnv.CITYTRACE_NODE'] ?? process.execPath) : undefined;

function findProgram(name: string, home: string | undefined): string | undefined {
  const folders = home ? [join(home, 'bin')] : (process.env.PATH ?? '').split(delimiter);
  return folders
    .map((folder) => join(folder, name))
    .find((path) => {
      try {
        accessSync(path, constants.X_OK);
        return true;
      } catch {
        return false;
      }
    });
}

export function findSparkSubmit(): string {
  if (process.platform === 'win32')
    throw inputError(
      '--engine spark needs Linux or macOS. On Windows, run it inside WSL, or leave the flag out.',
    );
  const { SPARK_HOME: sparkHome, JAVA_HOME: javaHome } = process.env;
  const submit = findProgram('spark-submit', sparkHome);
  if (!submit) {
    throw inputError(
      `Spark was not found ${sparkHome ? `in SPARK_HOME (${sparkHome})` : 'on the PATH'}: install it with \`pip install pyspark\`, or set SPARK_HOME to Spark 3.3 or later.`,
    );
  }
  if (!findProgram('java', javaHome)) {
    throw inputError(
      `Java was not found ${javaHome ? `in JAVA_HOME (${javaHome})` : 'on the PATH'}: install Java 17, as with \`apt install openjdk-17-jre-headless\`, or set JAVA_HOME.`,
    );
  }
  return submit;
}

const DIAGNOSES: [RegExp, string][] = [
  [
    /UnsupportedClassVersionError/,
    'This Java is too old for Spark: install Java 17 or later, or set JAVA_HOME.',
  ],
  [
    /Cannot run program "python|Cannot run program[^]*PythonRunner/,
    "Spark's driver needs Python 3: install it, or name it in PYSPARK_PYTHON.",
  ],
  [
    /(GLIBC|GLIBCXX|CXXABI)_[\d.]+' not found/,
    "Node cannot start on an executor, whose glibc is too old for it. Unpack Node's build for glibc 2.17 (linux-x64-glibc-217, at unofficial-builds.nodejs.org), set CITYTRACE_NODE to its bin/node, and add --ship-node.",
  ],
  [
    /Node ended with status \d+: [^]{0,500}(shared libraries|Exec format|cannot execute|[Ss]yntax error)/,
    "Node cannot start on an executor: it was built for another system, or needs libraries that are not there. Unpack the build from nodejs.org for the executors' system, set CITYTRACE_NODE to its bin/node, and add --ship-node.",
  ],
  [
    /Node ended with status 12[67]/,
    'Node was not found on an executor. Add --ship-node, or give its path there with --spark-conf spark.executorEnv.CITYTRACE_NODE=PATH',
  ],
  [
    /Node ended with status \d+: (too old|[^]{0,500}(SyntaxError|ERR_REQUIRE_ESM))/,
    'The Node of an executor is older than 20.19. Add --ship-node.',
  ],
  [
    /Required executor memory[^\n]*above the max threshold/,
    'An executor and its Node processes need more memory than YARN gives one container. Lower --memory, or spark.executor.cores with --spark-conf.',
  ],
  [
    /status 13[47]\b/,
    'Node was stopped on an executor, most likely for lack of memory. Lower --memory, or raise spark.executor.memoryOverhead with --spark-conf.',
  ],
  [
    /Invalid (maximum|initial) heap size/,
    'Java cannot start. Give spark.driver.memory as a size, such as 4g.',
  ],
  [
    /S3AFileSystem not found/,
    "This Spark cannot read s3a://. Add --spark-conf spark.jars.packages=org.apache.hadoop:hadoop-aws:VERSION, for its Hadoop's version.",
  ],
  [/masters are unresponsive/, "Spark's master does not answer. Check --master."],
  [
    /No space left on device/,
    "A disk of Spark's is full. Free some space, or choose another with --temp or spark.local.dir.",
  ],
  [
    /java\.lang\.OutOfMemoryError/,
    'Spark ran out of memory. Raise spark.executor.memory and spark.driver.memory with --spark-conf, or lower --memory.',
  ],
];

/** The cause of a failure in one line, out of the pages that Java prints. */
export function diagnose(report: string): string {
  const file = /while reading file (\S+?)\.?\s/.exec(report)?.[1];
  const known = DIAGNOSES.find(([pattern]) => pattern.test(report))?.[1];
  const lines = report.split('\n').filter((line) => line.trim() !== '' && !/^\s+(at |\.\.\. \d)/.test(line));
  const cause =
    lines.findLast((line) => line.startsWith('Caused by: ')) ??
    lines.find((line) => /Exception|Error\b/.test(line)) ??
    lines.at(-1);
  const unknown = `Spark failed: ${(cause ?? 'it gave no reason').replace(/^(Caused by)?: /, '').slice(0, 400)} (--debug shows its whole report)`;
  return (file ? `${file}: ` : '') + (known ?? unknown);
}
