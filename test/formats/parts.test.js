import { chmodSync, mkdirSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as citytrace from 'citytrace';
import { beforeAll, expect, it } from 'vitest';
import { fileWith, newFolder, newPath, readText } from '../support/files.js';
import { collect } from '../support/jobs.js';
import { rowsOfParts } from '../support/parts.js';

const [taps, fixes, points, parcels, patches] = [
  'taps.csv',
  'fixes.csv',
  'points.csv',
  'parcels.fgb',
  'patches.fgb',
].map(newPath);
const newOutput = () => join(newFolder(), 'out/');

beforeAll(async () => {
  await citytrace.generateMetro({ cards: 400, days: 30, output: taps });
  await citytrace.generateTraces({ vehicles: 10, output: fixes });
  await citytrace.generatePoints({ records: 6000, output: points });
  await citytrace.generateParcels({ parcels: 1500, patches: 400, output: parcels, patchesOutput: patches });
});

it.each([
  ['sorted rows', (run) => citytrace.metroTrips(taps, run)],
  ['rows in the order of the input', (run) => citytrace.tracesConvert(fixes, run)],
  [
    'the rows of two inputs',
    (run) => citytrace.dedupe(points, { with: points, on: 'x1,x2', within: 1, emit: 'clusters', ...run }),
  ],
  ['features', (run) => citytrace.parcelsClip(parcels, patches, run)],
])('writes %s as parts that hold what one file does', async (_, job) => {
  const [file, one, many] = [newPath('all.parquet'), newOutput(), newOutput()];
  await job({ output: file });
  await job({ output: one });
  await job({ output: many, memory: '1MB', threads: 2 });
  expect(readdirSync(one)).toEqual(['_SUCCESS', 'part-00000.parquet']);
  expect(readdirSync(many).length).toBeGreaterThan(2);
  const expected = await rowsOfParts(file);
  expect([(await rowsOfParts(one)) === expected, (await rowsOfParts(many)) === expected]).toEqual([
    true,
    true,
  ]);
});

it('reads its own parts, also for one card, and gives an empty answer its columns', async () => {
  const [output, empty] = [newOutput(), newOutput()];
  await citytrace.metroTrips(taps, { output, memory: '1MB' });
  const { rows } = await collect(citytrace.metroSimilar(taps));
  expect((await collect(citytrace.metroSimilar(output))).rows).toEqual(rows);
  expect((await collect(citytrace.metroSimilar(output, { card: rows[0].a }))).rows).toContainEqual(rows[0]);
  await citytrace.metroSimilar(taps, { minTrips: 5000, output: empty });
  expect(await rowsOfParts(empty)).toBe('');
});

it('replaces its old parts whole, and keeps them if the run fails', async () => {
  const folder = newFolder();
  const [output, stop] = [join(folder, 'out/'), new AbortController()];
  await citytrace.metroTrips(taps, { output, memory: '1MB' });
  const before = readdirSync(output);
  chmodSync(output, 0o700);
  const onProgress = ({ stage, fraction }) => stage === 'write' && fraction === 1 && stop.abort();
  await expect(citytrace.metroSimilar(taps, { output, signal: stop.signal, onProgress })).rejects.toThrow();
  expect([readdirSync(folder), readdirSync(output)]).toEqual([['out'], before]);
  await citytrace.metroSimilar(taps, { output });
  expect([readdirSync(folder), readdirSync(output)]).toEqual([['out'], ['_SUCCESS', 'part-00000.parquet']]);
  expect(statSync(output).mode & 0o777).toBe(0o700);
});

it('replaces no folder that holds another file, an input or another output', async () => {
  const [output, own] = [newOutput(), newOutput()];
  mkdirSync(output);
  await expect(citytrace.metroTrips(taps, { output, summary: join(output, 'run.json') })).rejects.toThrow(
    /replaces that whole folder/,
  );
  fileWith('mine', 'part-00000.parquet/kept.txt', output);
  await expect(citytrace.metroTrips(taps, { output })).rejects.toThrow(/holds part-00000.parquet\//);
  await expect(citytrace.metroTrips(taps, { output: './' })).rejects.toThrow(/current folder/);
  const notes = fileWith('mine', 'notes.txt', output);
  await expect(citytrace.metroTrips(taps, { output })).rejects.toThrow(/holds notes.txt/);
  expect(readText(notes)).toBe('mine');
  await citytrace.metroTrips(taps, { output: own });
  await expect(citytrace.metroSimilar(own, { output: own })).rejects.toThrow(/also an input/);
});

it("refuses the folder of one of Hive's transactional tables", async () => {
  const folder = newFolder();
  for (const name of ['base_0000005/a.csv', 'delta_0000005_0000005_0000/a.csv'])
    fileWith('id,time,station,type\n', name, folder);
  await expect(citytrace.metroTrips(folder)).rejects.toThrow(/transactional table/);
});
