import { chmodSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { rowsOfParts } from '../support/parts.js';
import { fileWith, newFolder, readText } from '../support/files.js';

/**
 * Runs a job here and then with `spark`, and expects the same bytes in every file, and the same account. The job is
 * given its options, and whether they are Spark's. A name in `names` that ends in `/` is a folder of parts.
 */
export async function expectSameAnswer(job, { sideFiles = [], names = {}, onProgress, ...spark }) {
  const stages = new Set();
  const watch = (progress) => {
    stages.add(progress.stage);
    onProgress?.(progress);
  };
  const runs = [];
  for (const options of [{}, { ...spark, onProgress: watch }]) {
    const [folder, keys] = [newFolder(), ['output', 'rejects', ...sideFiles]];
    const paths = Object.fromEntries(keys.map((key) => [key, join(folder, names[key] ?? `${key}.csv`)]));
    const { summary } = await job({ ...paths, ...options, temp: folder }, 'engine' in options);
    expect(readdirSync(folder)).toHaveLength(keys.length);
    const { rows, kept, rejected, counts, notes, unknown_stations: unknown } = summary;
    const files = [];
    for (const path of Object.values(paths))
      files.push(statSync(path).isDirectory() ? await rowsOfParts(path) : readText(path));
    // Shards do other work than one index does.
    const work = stages.has('deal') ? { candidates: runs[0].account.counts.candidates } : {};
    runs.push({ account: { rows, kept, rejected, counts: { ...counts, ...work }, notes, unknown }, files });
  }
  const [local, far] = runs;
  expect(far.account).toEqual(local.account);
  expect(far.files.map((text, i) => text === local.files[i])).toEqual(local.files.map(() => true));
  expect(local.files[0].split('\n').length).toBeGreaterThan(2);
  return { ...far, stages: [...stages] };
}

/** A Node for executors. The first that has written some of a task of this stage kills the executor that started it. */
export function nodeThatKillsItsExecutor(stage) {
  const folder = newFolder();
  const script = `#!${process.execPath}
    const child = require('node:child_process').spawn(process.execPath, process.argv.slice(2), { stdio: ['pipe', 'pipe', 2] });
    let written = -Infinity;
    process.stdin.on('data', (bytes) => bytes.includes('${stage}') && (written = Math.max(written, 0))).pipe(child.stdin);
    child.stdout.on('data', (bytes) => {
      if (!((written += bytes.length) > 1000)) return;
      try {
        require('node:fs').mkdirSync(${JSON.stringify(join(folder, 'killed'))});
        process.kill(process.ppid, 'SIGKILL');
      } catch {
        written = NaN;
      }
    }).pipe(process.stdout);`;
  const path = fileWith(script, 'node.cjs', folder);
  chmodSync(path, 0o755);
  return {
    conf: { 'spark.executorEnv.CITYTRACE_NODE': path },
    hasKilled: () => readdirSync(folder).includes('killed'),
  };
}
