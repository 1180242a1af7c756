import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { generateMetro, metroSimilar, metroTrips } from 'citytrace';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { expectSameAnswer, nodeThatKillsItsExecutor } from '../integration/same-answer.js';
import { Servers } from '../integration/servers/processes.js';
import { catalogueWith, optionsWith } from '../integration/servers/spark.js';
import { fileWith, newFolder, newPath, readText } from '../support/files.js';
import { rowsOfParts } from '../support/parts.js';
import { startHadoop } from './hadoop.js';
import { inEveryForm } from './tables.js';
import { useSpark } from './versions.js';

const servers = new Servers();
const csv = newPath('taps.csv');
let hadoop, taps;

beforeAll(async () => {
  await generateMetro({ cards: 8000, days: 61, output: csv });
  taps = await inEveryForm('taps', csv);
  hadoop = await startHadoop(servers);
  await hadoop.dfs('-mkdir', '-p', '/taps', '/results');
  await hadoop.dfs('-put', taps.text, taps.parquet, '/taps');
});
afterAll(servers.stop);

describe.each(['3.5.10', '4.1.4'])('Spark %s on YARN', (version) => {
  let yarn;
  const fetched = async (uri) => {
    const folder = newFolder();
    await hadoop.dfs('-get', uri, join(folder, 'copy'));
    return join(folder, 'copy');
  };

  beforeAll(async () => {
    await useSpark(version);
    process.env.HADOOP_CONF_DIR = hadoop.conf;
    const { sparkConf, ...options } = optionsWith('yarn');
    const jars = {
      'spark.executorEnv.PATH': hadoop.pathWithoutNode,
      'spark.yarn.jars': `local:${process.env.SPARK_HOME}/jars/*`,
      'spark.driver.host': '127.0.0.1',
    };
    yarn = { ...options, shipNode: true, memory: '1GB', sparkConf: { ...sparkConf, ...jars } };
  });

  it('reads Parquet where it lies, and its executors write a folder over the last', async () => {
    const [local, output] = [newPath('trips.parquet'), 'hdfs:///results/trips/'];
    await metroTrips(taps.parquet, { output: local });
    await metroTrips('hdfs:///taps/parquet', { ...yarn, memory: '230MB', output });
    expect((await hadoop.dfs('-ls', output)).match(/part-/g).length).toBeGreaterThan(2);
    expect((await rowsOfParts(`${await fetched(output)}/`)) === (await rowsOfParts(local))).toBe(true);
    expect(await hadoop.dfs('-ls', '-R', '/')).not.toMatch(/citytrace-/);
  });

  it('reads a table of ORC on HDFS, and broadcasts through HDFS', async () => {
    const location = `CREATE DATABASE city LOCATION 'hdfs:///warehouse-${version}'`;
    const sparkConf = await catalogueWith(newFolder(), [location, taps.statement], yarn);
    const [local, output, stages] = [newPath('pairs.csv'), 'hdfs:///results/pairs.csv', new Set()];
    await metroSimilar(taps.parquet, { output: local });
    await metroSimilar(taps.table, {
      ...yarn,
      sparkConf,
      output,
      onProgress: ({ stage }) => stages.add(stage),
    });
    expect(readText(await fetched(output))).toBe(readText(local));
    expect(stages).toContain('broadcast');
  });

  it('takes local text and gives a local folder, though an executor is killed in the middle', async () => {
    const node = nodeThatKillsItsExecutor('stage_1');
    await expectSameAnswer((run) => metroSimilar(csv, run), {
      ...yarn,
      shipNode: false,
      sparkConf: { ...yarn.sparkConf, ...node.conf },
      names: { output: 'pairs/' },
    });
    expect(node.hasKilled()).toBe(true);
  });

  it.runIf(version === '3.5.10')(
    'says in a line that Node is missing, cannot start, or has no room',
    async () => {
      const run = (options) => metroTrips('hdfs:///taps/csv', { ...yarn, ...options });
      await expect(run({ shipNode: false })).rejects.toThrow(
        /^Node was not found on an executor. Add --ship-node[^\n]*$/,
      );
      await expect(run({ memory: '6GB' })).rejects.toThrow(/^An executor and its Node[^\n]*$/);
      const complaint = "node: /lib64/libm.so.6: version \\`GLIBC_2.27' not found (required by node)";
      const old = fileWith(`#!/bin/sh\necho "${complaint}" >&2; exit 1`, 'node');
      chmodSync(old, 0o755);
      vi.stubEnv('CITYTRACE_NODE', old);
      await expect(run().finally(vi.unstubAllEnvs)).rejects.toThrow(
        /^Node cannot start[^\n]*glibc 2.17[^\n]*$/,
      );
    },
  );
});
