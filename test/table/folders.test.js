import { mkdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { DuckDBInstance } from '@duckdb/node-api';
import { dedupe, inspect, metroTrips, setjoin, tracesConvert } from 'citytrace';
import { describe, expect, it } from 'vitest';
import { requireNoLog } from '../../src/formats/parquet/logged-tables.js';
import { fileWith, newFolder, newPath, readText } from '../support/files.js';
import { collect } from '../support/jobs.js';

const database = await (await DuckDBInstance.create()).connect();

async function parquetAt(path, query) {
  mkdirSync(dirname(path), { recursive: true });
  await database.run(`COPY (${query}) TO '${path}' (FORMAT parquet)`);
}

function folderWith(files) {
  const folder = newFolder();
  for (const [name, content] of Object.entries(files)) fileWith(content, name, folder);
  return folder;
}

const FIX = 'time,lon,lat\n2024-03-01 08:00:00,11.5,48.25\n';
const FIX_QUERY = `SELECT '2024-03-01 08:00:00' AS "time", 11.5 AS lon, 48.25 AS lat`;
const vehiclesIn = async (...args) =>
  (await collect(tracesConvert(...args))).rows.map(({ vehicle }) => vehicle);

describe('folders named key=value', () => {
  it('give their columns to every format, by folder, glob or name', async () => {
    const folder = folderWith({
      'city=x/vehicle=a%2F1/part.csv': FIX,
      'city=x/vehicle=b/part.csv.gz': gzipSync(FIX),
      'city=x/vehicle=c/part.json': '{"time":"2024-03-01 08:00:00","lon":11.5,"lat":48.25}\n',
    });
    await parquetAt(join(folder, 'city=y/vehicle=d/part.parquet'), FIX_QUERY);
    expect(await vehiclesIn(folder)).toEqual(['a/1', 'b', 'c', 'd']);
    expect(await vehiclesIn(join(folder, 'city=x/*/*.csv*'))).toEqual(['a/1', 'b']);
    const { rows } = await collect(
      tracesConvert(join(folder, 'city=y/vehicle=d/part.parquet'), { keep: 'city' }),
    );
    expect(rows).toMatchObject([{ vehicle: 'd', city: 'y' }]);
    expect((await inspect(folder))[0].roles.vehicle).toBe('vehicle');
  });

  it('give each of many like files its own value', async () => {
    const ids = Array.from({ length: 30 }, (_, at) => `v${at + 10}`);
    expect(
      await vehiclesIn(folderWith(Object.fromEntries(ids.map((id) => [`vehicle=${id}/p.csv`, FIX])))),
    ).toEqual(ids);
  });

  it('date the times of files with no header', async () => {
    const taps = 'a,08:00:00,X,in\na,08:20:00,Y,out\n';
    const folder = folderWith({ 'dt=2024-03-01/0': taps, 'dt=2024-03-02/0': taps });
    const map = { card: 1, time: 2, station: 3, type: 4, date: 'dt' };
    const { rows } = await collect(metroTrips(folder, { map }));
    expect(rows.map(({ entered }) => entered)).toEqual(['2024-03-01T08:00:00', '2024-03-02T08:00:00']);
  });

  it("yield to the file's own column, and obey the rules for ids", async () => {
    const folder = folderWith({
      'vehicle=a/p.csv': 'Vehicle,time,lon,lat\nown,2024-03-01 08:00:00,11.5,48.25\n',
      'vehicle=7.0/p.csv': FIX,
      'vehicle=__HIVE_DEFAULT_PARTITION__/p.csv': FIX,
    });
    expect(await vehiclesIn(folder)).toEqual(['7', 'own']);
  });

  it.each(['name\nx\n', '{"name":"x"}\n'])('stay in whole rows of %j', async (text) => {
    const [folder, output] = [folderWith({ 'city=a/p': text, 'city=b/p': text }), newPath('a.jsonl')];
    await dedupe(folder, { same: ['name', 'city'], emit: 'unique', output });
    expect(readText(output)).toBe('{"name":"x","city":"a"}\n{"name":"x","city":"b"}\n');
  });

  it('leave a plain list as it is', async () => {
    const { rows } = await collect(
      setjoin(folderWith({ 'id=1/sets.txt': 'a b c\nc b a\n' }), { threshold: 1 }),
    );
    expect(rows).toEqual([{ a: 1, b: 2, similarity: 1 }]);
  });
});

it("passes over Spark's own files, also where a shell has listed them", async () => {
  const [kept, other] = ['a', 'b'].map(
    (id) => `vehicle,time,lon,lat\n${id},2024-03-01 08:00:00,11.5,48.25\n`,
  );
  const files = {
    'part-0.csv': kept,
    _SUCCESS: '{"a":1}',
    'part-0.csv.crc': 'crc\0',
    '_temporary/0/part-1.csv': other,
  };
  const folder = folderWith(files);
  expect(await vehiclesIn(folder)).toEqual(['a']);
  expect(await vehiclesIn(Object.keys(files).map((name) => join(folder, name.split('/')[0])))).toEqual(['a']);
  const log = 'v1\n{"path":"file:///elsewhere/part-0.csv","action":"add"}';
  expect(
    await vehiclesIn(folderWith({ 'part-0.csv': kept, 'part-1.csv': other, '_spark_metadata/0': log })),
  ).toEqual(['a']);
});

describe('a Delta table', () => {
  const add = (id, more) => ({
    add: { path: `p%20${id}.parquet`, partitionValues: { vehicle: id }, ...more },
  });
  const remove = (id) => ({ remove: { path: `p%20${id}.parquet` } });
  const logName = (version, ending = 'json') => `_delta_log/${String(version).padStart(20, '0')}.${ending}`;

  /** It has the files of vehicles a, b and c, whatever its versions say. */
  async function tableWith(...versions) {
    const commits = versions.map((actions, at) => [
      logName(at),
      actions.map((one) => JSON.stringify(one)).join('\n'),
    ]);
    const table = folderWith(Object.fromEntries(commits));
    for (const id of 'abc') await parquetAt(join(table, `p ${id}.parquet`), FIX_QUERY);
    return table;
  }

  it('gives only its live files, however they are found', async () => {
    const table = await tableWith([add('a'), add('b')], [add('a'), remove('a'), remove('b')]);
    for (const input of [
      table,
      join(table, '*.parquet'),
      [...'abc'].map((id) => join(table, `p ${id}.parquet`)),
    ])
      expect(await vehiclesIn(input)).toEqual(['a']);
  });

  it('begins at its checkpoint, when the versions before are gone', async () => {
    const table = await tableWith([], [], [remove('a'), add('c')]);
    const row = (id) =>
      `SELECT {path: 'p%20${id}.parquet', partitionValues: MAP {'vehicle': '${id}'}} AS add`;
    rmSync(join(table, logName(0)));
    await expect(vehiclesIn(table)).rejects.toThrow(/Delta table has a log that lacks some versions/);
    await parquetAt(join(table, logName(1, 'checkpoint.parquet')), `${row('a')} UNION ALL ${row('b')}`);
    expect(await vehiclesIn(table)).toEqual(['b', 'c']);
  });

  it.each([
    [add('b', { deletionVector: { storageType: 'u' } }), /deletion vectors/],
    [{ metaData: { configuration: { 'delta.columnMapping.mode': 'name' } } }, /column mapping/],
    [{ protocol: { minReaderVersion: 3, readerFeatures: ['catalogManaged'] } }, /feature catalogManaged/],
    [add('b', { path: 's3://bucket/b.parquet' }), /outside its folder/],
    [add('d'), /lacks its file p d.parquet/],
    [remove('a'), /no live rows/],
  ])('is refused after %j', async (action, message) => {
    await expect(vehiclesIn(await tableWith([add('a')], [action]))).rejects.toThrow(message);
  });
});

it.each([
  ['Iceberg', 'metadata/v1.metadata.json'],
  ['Hudi', '.hoodie/hoodie.properties'],
  ['Paimon', 'manifest/manifest-list-1'],
])('refuses a table of %s by name', async (name, log) => {
  const table = folderWith({ [log]: '{}', 'data/a.parquet': '' });
  for (const input of [table, join(table, 'data')]) await expect(vehiclesIn(input)).rejects.toThrow(name);
  expect(() => requireNoLog([`hdfs://cluster/table/${log}`])).toThrow(name);
});
