import { chmodSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { citytrace } from '../support/cli.js';
import { fileWith, newFolder } from '../support/files.js';

const taps = fileWith('id,time,station,type\n');
const trips = (flags, env) => citytrace(['metro', 'trips', taps, ...flags], { env });

it('says in one line how to install Spark', () => {
  expect(trips(['--engine', 'spark'], { PATH: newFolder() })).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/^Spark was not found.*pip install.*\n$/),
  });
});

it('says in one line how to install Java', () => {
  const home = newFolder();
  chmodSync(fileWith('', 'bin/spark-submit', home), 0o755);
  expect(trips(['--engine', 'spark'], { SPARK_HOME: home, PATH: home })).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/^Java was not found.*install Java 17.*\n$/),
  });
});

it('prints the submission under --dry-run, without secrets, and needs no Spark', () => {
  const folder = newFolder();
  const conf = [
    '--spark-conf',
    'spark.executor.memory=4g',
    '--spark-conf',
    'spark.hadoop.fs.s3a.secret.key=hunter2',
    '--spark-conf',
    'spark.executor.extraJavaOptions=-DtrustStorePassword=hunter2',
  ];
  const { status, stdout } = trips(
    ['--engine', 'spark', '--master', 'yarn', '--dry-run', ...conf, '-o', join(folder, 'out.csv')],
    { PATH: folder },
  );
  expect(status).toBe(0);
  expect(stdout).toMatch(
    /^spark-submit --master yarn [^]*--conf spark.executor.memory=4g[^]*the kernel readTaps/,
  );
  expect(stdout).toContain(JSON.stringify(taps));
  expect(stdout).not.toContain('hunter2');
  expect(readdirSync(folder)).toEqual([]);
});

it.each([
  [['--master', 'yarn']],
  [['--dry-run']],
  [['--ship-node']],
  [['table:metro.taps']],
  [['hdfs://namenode/taps']],
  [['-o', 's3a://bucket/trips.csv']],
])('asks for --engine spark beside %j', (flags) => {
  expect(trips(flags)).toMatchObject({ status: 2, stderr: expect.stringContaining('--engine spark') });
});
