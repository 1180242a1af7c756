import { readdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { metroTrips } from 'citytrace';
import { expect, it } from 'vitest';
import { fileWith, newPath, readCsv, readText } from '../support/files.js';
import { collect } from '../support/jobs.js';

const tapsOf = (cards, offset = '') =>
  cards.flatMap((card) => [
    { card, time: `2018-09-01T08:00:00${offset}`, station: 'X', type: 'in' },
    { card, time: `2018-09-01T08:30:00.000001${offset}`, station: 'Y', type: 'out' },
  ]);
const ODD_IDS = [
  '=1+1',
  "'=1+1",
  '@x',
  '-5',
  '-5+1',
  "'a",
  'a,b',
  'a\tb',
  'a\r\nb',
  'a"b',
  '"',
  '\\N1',
  'a\\',
  'Nan',
  '007',
];

it.each(['csv', 'tsv', 'jsonl', 'parquet'])('reads its own .%s back unchanged', async (extension) => {
  for (const offset of ['', '+05:30']) {
    const output = newPath(`it's [1].${extension}`);
    await metroTrips(tapsOf(ODD_IDS, offset), { output });
    const expected = await collect(metroTrips(tapsOf(ODD_IDS, offset)));
    expect(expected.rows.map(({ card }) => card).sort()).toEqual(ODD_IDS.toSorted());
    expect((await collect(metroTrips(output))).rows).toEqual(expected.rows);
  }
});

it('guards formulas but not numbers, says so, and stops under --raw-text', async () => {
  const output = newPath('trips.csv');
  const { summary } = await metroTrips(tapsOf(['=1+1', '-5']), { output });
  expect(readCsv(output).map(({ card }) => card)).toEqual(['-5', "'=1+1"]);
  expect(summary.notes).toEqual([expect.stringMatching(/' before 1 cell /)]);
  expect((await collect(metroTrips(output, { rawText: true }))).rows[0].card).toBe("'=1+1");
  await metroTrips(tapsOf(['=1+1']), { output, rawText: true });
  expect(readCsv(output)[0].card).toBe('=1+1');
});

it('gives Parquet columns their types', async () => {
  const output = newPath('trips.parquet');
  await metroTrips(tapsOf(['007']), { output });
  const database = await (await DuckDBInstance.create()).connect();
  const read = await database.runAndReadAll('FROM read_parquet($1)', [output]);
  expect(read.columnTypes().map(String)).toEqual([
    'VARCHAR',
    'DATE',
    'VARCHAR',
    'VARCHAR',
    'TIMESTAMP',
    'TIMESTAMP',
    'VARCHAR',
  ]);
});

it('never replaces an input, nor one output with another', async () => {
  const input = fileWith('id,time,station,type\n');
  await expect(metroTrips(dirname(input), { rejects: input })).rejects.toThrow(/also an input/);
  const output = newPath('out.csv');
  await expect(metroTrips(input, { output, rejects: output })).rejects.toThrow(/both name/);
  expect(readText(input)).toBe('id,time,station,type\n');
  expect(readdirSync(dirname(output))).toEqual([]);
});
