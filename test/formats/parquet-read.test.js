import { readFileSync } from 'node:fs';
import { DuckDBInstance } from '@duckdb/node-api';
import { dedupe, metroTrips, tracesConvert } from 'citytrace';
import fc from 'fast-check';
import { beforeAll, expect, it } from 'vitest';
import { columnsOf } from '../../src/formats/parquet/read/schema.js';
import { fileWith, newPath, readText } from '../support/files.js';
import { collect } from '../support/jobs.js';

// DuckDB writes each table as Parquet and as CSV, and both must give one answer.

let database;
beforeAll(async () => {
  database = await (await DuckDBInstance.create()).connect();
  await database.run("SET TimeZone = 'UTC'");
});

async function bothFiles(query, settings = '') {
  const [parquet, csv] = [newPath('a.parquet'), newPath('a.csv')];
  await database.run(
    `COPY (${query}) TO '${parquet}' (FORMAT parquet ${settings}); COPY (${query}) TO '${csv}'`,
  );
  return [parquet, csv];
}

const anySettings = fc
  .record({
    codec: fc.constantFrom('snappy', 'uncompressed', 'gzip', 'zstd', 'brotli', 'lz4_raw'),
    version: fc.constantFrom('v1', 'v2'),
    group: fc.constantFrom(2048, 122_880),
    dictionary: fc.constantFrom(0, 100_000),
  })
  .map(
    ({ codec, version, group, dictionary }) =>
      `, COMPRESSION ${codec}, PARQUET_VERSION ${version}, ROW_GROUP_SIZE ${group}, DICTIONARY_SIZE_LIMIT ${dictionary}`,
  );
const anyTable = fc.record({
  rows: fc.integer({ min: 1, max: 5000 }),
  seed: fc.nat(1000),
  distinct: fc.constantFrom(3, 1_000_000),
  nulls: fc.constantFrom(0, 2, 50),
});

/** Each column is an expression of `n`, a number that may be null. */
function queryOf({ rows, seed, distinct, nulls }, columns, fixed) {
  const cells = Object.entries(columns).map(([name, sql], at) => {
    const number = `CASE WHEN hash(i, ${at}, 1) % 100 >= ${nulls} THEN (hash(i, ${seed}, ${at}) % ${distinct})::INT END`;
    return `${sql.replace(/\bn\b/g, `(${number})`)} AS ${name}`;
  });
  return `SELECT ${fixed}, ${cells.join(', ')} FROM range(${rows}) AS rows(i)`;
}

const MOMENT = `(TIMESTAMP '2024-03-30' + to_microseconds(n * 170000::BIGINT))`;
const ALL_TYPES = {
  small: '(n % 200 - 100)::TINYINT',
  whole: 'n - 500',
  long: '(n - 5)::BIGINT * 9000000000007',
  unsigned: 'n::UBIGINT * 18000000000007::UBIGINT',
  flag: 'n % 3 = 0',
  single: '((n % 1000) + 0.37)::FLOAT',
  fine: '(n + 0.5) / 7e7',
  price: '((n - 5) / 100)::DECIMAL(9, 2)',
  wide: '(n - 5)::DECIMAL(30, 10) * 1234567',
  day: `DATE '1969-12-30' + n`,
  clock: `TIME '00:00' + to_milliseconds(n * 70)`,
  moment: MOMENT,
  instant: `${MOMENT}::TIMESTAMPTZ`,
  coarse: `${MOMENT}::TIMESTAMP_MS`,
  words: `' 站 "' || n || '", ' || repeat('ab', n % 40)`,
  key: `md5(n::VARCHAR)::UUID`,
  bytes: `('\\xB5\\xD8' || n)::BLOB`,
  list: `[range(n % 3), NULL, [n]]`,
  struct: `CASE WHEN n > 0 THEN {'x': n / 2, 'tags': ['a b', 'it''s', '', n::VARCHAR]} END`,
  map: `MAP {'k': n, 'a,b': 1}`,
};

it('gives each cell the text that it has in CSV, whatever the type, encoding and compression', async () => {
  const property = fc.asyncProperty(anyTable, anySettings, async (table, settings) => {
    const texts = [];
    for (const file of await bothFiles(queryOf(table, ALL_TYPES, `'r' || i AS id`), settings)) {
      const output = newPath('out.csv');
      await dedupe(file, { same: 'id', emit: 'unique', output, threads: 1 });
      texts.push(readText(output).split('\n'));
    }
    expect(texts[0].length).toBe(table.rows + 2);
    expect(texts[0].find((line, at) => line !== texts[1][at])).toBe(
      texts[1].find((line, at) => line !== texts[0][at]),
    );
  });
  await fc.assert(property, { numRuns: 8, endOnFailure: true });
});

const anyFixColumns = fc.record({
  time: fc.constantFrom(
    MOMENT,
    ...['TIMESTAMPTZ', 'TIMESTAMP_MS', 'TIMESTAMP_NS', 'VARCHAR'].map((type) => `${MOMENT}::${type}`),
    '1711756800 + n',
  ),
  lon: fc.constantFrom('11 + n / 1e7', '(11 + n / 1e7)::FLOAT', '(11 + n / 1e7)::DECIMAL(12, 7)'),
  lat: fc.constantFrom('-48 - n / 1e7', '48 + n % 2'),
});
const anyOptions = fc.constantFrom({}, { timezone: 'Europe/Berlin' }, { from: '2024-03-30 00:00:00.1' });

it('reads numbers and times as it reads their text, and rejects the same rows', async () => {
  const property = fc.asyncProperty(
    anyTable,
    anyFixColumns,
    anySettings,
    anyOptions,
    async (table, columns, settings, options) => {
      const query = queryOf(
        { ...table, rows: table.rows + 200, nulls: table.nulls % 50 },
        columns,
        'i % 7 + 10 AS vehicle',
      );
      const answers = [];
      for (const file of await bothFiles(query, settings)) {
        const [output, rejects] = [newPath('out.csv'), table.seed % 2 ? newPath('rejects.csv') : undefined];
        const { summary } = await tracesConvert(file, { ...options, output, rejects, threads: 1 });
        // A line of CSV is one further down than its record.
        const listed =
          rejects &&
          readText(rejects).replace(
            /^[^,]*,(\d+),(\w+).*/gm,
            (_, row, reason) => `${row - file.endsWith('csv')} ${reason}`,
          );
        answers.push({ text: readText(output), rejected: summary.rejected, listed });
      }
      expect(answers[0]).toEqual(answers[1]);
    },
  );
  await fc.assert(property, { numRuns: 25, endOnFailure: true });
});

const tapsQuery = (rows) =>
  `SELECT (i // 2 + 10)::VARCHAR AS card, TIMESTAMP '2024-03-01 08:00' + to_seconds(i % 2 * 600) AS time, ` +
  `CASE WHEN i % 97 > 0 THEN 'S' || i % 5 END AS station, ['in', 'out'][i % 2 + 1] AS type FROM range(${rows}) AS rows(i)`;

it('cuts a row group that is larger than a task should take', async () => {
  const answers = [];
  for (const file of await bothFiles(tapsQuery(100_000), ', ROW_GROUP_SIZE 1000000')) {
    const [output, fractions] = [newPath('out.csv'), []];
    await metroTrips(file, {
      output,
      threads: 2,
      onProgress: ({ stage, fraction }) => stage === 'read' && fractions.push(fraction),
    });
    expect(fractions.length).toBeGreaterThan(4);
    answers.push(readText(output));
  }
  expect(answers[0] === answers[1]).toBe(true);
});

it('passes over empty rows, a title and repeated headers, as in the table that it was made from', async () => {
  const rows = [
    [null, null, null, null],
    ['card', 'time', 'station', 'type'],
    ['17', '2024-03-01 08:00', 'X', 'in'],
    [null, null, null, null],
    ['17', '2024-03-01 08:10', 'Y', 'out'],
  ];
  const values = (some) => some.map((row) => `(${row.map((cell) => (cell ? `'${cell}'` : 'NULL'))})`).join();
  const [titled] = await bothFiles(`FROM (VALUES ${values(rows)}) AS rows("Taps of March", b, c, d)`);
  const [joined] = await bothFiles(
    `FROM (VALUES ${values([...rows.slice(2), rows[1]])}) AS rows(${rows[1]})`,
  );
  for (const [file, rejected] of [
    [titled, {}],
    [joined, { repeated_header: 1 }],
  ]) {
    const { rows: trips, summary } = await collect(metroTrips(file));
    expect(trips).toMatchObject([{ card: '17', origin: 'X', destination: 'Y' }]);
    expect(summary.rejected).toEqual(rejected);
  }
});

it('keeps the zone of a time of day, unless Arrow has only claimed one', async () => {
  const [file] = await bothFiles(
    `SELECT 17 AS card, DATE '2024-03-01' AS date, clock::TIMETZ AS time, station, type
     FROM (VALUES ('09:00:00+08', 'X', 'in'), ('09:10:00+08', 'Y', 'out')) AS rows(clock, station, type)`,
  );
  const output = newPath('trips.csv');
  await metroTrips(file, { timezone: '+08:00', output });
  expect(readText(output)).toContain('2024-03-01T09:00:00+08:00,2024-03-01T09:10:00+08:00');

  const element = { type: 'INT64', logical_type: { type: 'TIME', unit: 'MICROS', isAdjustedToUTC: true } };
  const [{ leaves }] = columnsOf(
    { children: [{ element, children: [] }] },
    'parquet-cpp-arrow version 15.0.0',
  );
  expect(leaves[0].kind).toBe('clock');
});

it('reads a file with a changed byte, or says what is wrong with it', async () => {
  const files = [];
  for (const settings of [
    '',
    ', COMPRESSION lz4_raw, PARQUET_VERSION v2',
    ', COMPRESSION uncompressed, PARQUET_VERSION v2',
  ])
    files.push(readFileSync((await bothFiles(tapsQuery(300), settings))[0]));
  let refused = 0;
  const property = fc.asyncProperty(
    fc.constantFrom(...files),
    fc.nat(),
    fc.integer({ min: 1, max: 255 }),
    async (whole, at, change) => {
      const bytes = Buffer.from(whole);
      bytes[at % bytes.length] ^= change;
      await metroTrips(fileWith(bytes, 'a.parquet'), { output: newPath('out.csv'), threads: 1 }).catch(
        (error) => {
          expect(error.name, error.stack).toBe('CitytraceError');
          refused++;
        },
      );
    },
  );
  await fc.assert(property, { numRuns: 200, endOnFailure: true });
  expect(refused).toBeGreaterThan(10);
});
