import { writeFile } from 'node:fs/promises';
import { DuckDBInstance } from '@duckdb/node-api';
import { generateMetro, generateTraces, tracesConvert } from 'citytrace';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { ByteBuffer, copyOf } from '../../src/columns/bytes.js';
import { Random } from '../../src/columns/random.js';
import { Texts } from '../../src/columns/texts.js';
import { BinaryRows } from '../../src/formats/encode/binary-rows.js';
import { RowEncoder } from '../../src/formats/encode/encoder.js';
import { parquetOfColumns } from '../../src/formats/parquet/write/columns.js';
import { parquetOfRows } from '../../src/formats/parquet/write/rows.js';
import { fileWith, newPath, readText } from '../support/files.js';

const database = await (await DuckDBInstance.create(':memory:', { threads: '1' })).connect();
const ask = async (query, ...values) => (await database.runAndReadAll(query, values)).getRowsJS();
const typesOf = async (path) => (await ask('DESCRIBE FROM read_parquet($1)', path)).map(([, type]) => type);

async function saved(chunks) {
  const [path, copies] = [newPath('out.parquet'), []];
  for await (const chunk of chunks) copies.push(copyOf(chunk));
  await writeFile(path, copies);
  return path;
}

/** The rows, in order, must be those that DuckDB makes of the CSV, given the types. */
async function expectSameAsCsv(parquet, csv, types) {
  expect(await typesOf(parquet)).toEqual(types);
  const digest = (table, path) =>
    ask(
      `SELECT count(*), sum(hash(n, t::VARCHAR)) FROM (SELECT row_number() OVER () n, t FROM ${table} t)`,
      path,
    );
  const names = (await ask('DESCRIBE FROM read_parquet($1)', parquet)).map(([name]) => name);
  const columns = names.map((name, at) => `'${name}': '${types[at]}'`);
  const settings = `header = true, auto_detect = false, quote = '"', escape = '"', new_line = '\\n', columns = {${columns}}`;
  expect(await digest('read_parquet($1)', parquet)).toEqual(await digest(`read_csv($1, ${settings})`, csv));
}

const TEXT = fc.oneof(
  fc.string({ unit: 'binary' }),
  fc.string({ unit: fc.constantFrom('a', 'b', '罗湖', '"', ',', '\n'), maxLength: 300, size: 'max' }),
);
const MICROS = fc.integer({ min: -4e15, max: 4e15 });

/** For each type: its values, DuckDB's name for it, and the SQL that gives a value back. */
const TYPES = {
  text: [TEXT, 'VARCHAR'],
  binary: [TEXT, 'BLOB', (name) => `decode(${name})`],
  integer: [fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n }), 'BIGINT'],
  double: [fc.double({ noNaN: true }), 'DOUBLE'],
  boolean: [fc.integer({ min: 0, max: 1 }), 'BOOLEAN', (name) => `${name}::INTEGER`],
  date: [fc.integer({ min: -7e5, max: 2e6 }), 'DATE', (name) => `(${name} - DATE '1970-01-01')::DOUBLE`],
  time: [MICROS, 'TIMESTAMP', (name) => `epoch_us(${name})::DOUBLE`],
  instant: [MICROS, 'TIMESTAMP WITH TIME ZONE', (name) => `epoch_us(${name})::DOUBLE`],
};

/** Cells are drawn from a pool, in runs, so that dictionaries and each way of packing their codes come about. */
const column = fc.constantFrom(...Object.keys(TYPES)).chain((type) =>
  fc.record({
    type: fc.constant(type),
    pool: fc.array(TYPES[type][0], { minLength: 1, maxLength: 300, size: 'max' }),
    changes: fc.constantFrom(0.02, 0.2, 1),
    nulls: fc.constantFrom(0, 0, 0.3, 1),
  }),
);

function cellsOf({ pool, changes, nulls }, rows, random) {
  let value = pool[0];
  return Array.from({ length: rows }, () => {
    if (random.chance(changes)) value = pool[random.below(pool.length)];
    return random.chance(nulls) ? null : value;
  });
}

function valuesOf(type, cells) {
  const nulls = cells.map((cell) => Number(cell === null));
  if (type === 'text' || type === 'binary')
    return { values: Texts.from(cells.map((cell) => cell ?? '')), nulls };
  if (type === 'integer') return { values: BigInt64Array.from(cells, (cell) => cell ?? 0n), nulls };
  return { values: Float64Array.from(cells, (cell) => cell ?? NaN) };
}

describe('typed columns', () => {
  it('are read back by DuckDB with their types, values and nulls', async () => {
    const sizes = fc.array(fc.oneof(fc.nat(20), fc.nat(2500)), { maxLength: 3 });
    const property = fc.asyncProperty(
      fc.array(column, { minLength: 1, maxLength: 4 }),
      sizes,
      fc.nat(),
      async (drawn, sizes, seed) => {
        const random = new Random(seed, 1);
        const columns = drawn.map(({ type }, at) => ({ name: `c${at}`, type }));
        const groups = sizes.map((rows) => drawn.map((one) => cellsOf(one, rows, random)));
        const values = groups.map((group) => group.map((cells, at) => valuesOf(columns[at].type, cells)));
        const path = await saved(parquetOfColumns(columns, values, () => ({})));

        expect(await typesOf(path)).toEqual(columns.map(({ type }) => TYPES[type][1]));
        const list = columns.map(({ name, type }) => TYPES[type][2]?.(name) ?? name);
        const rows = groups.flatMap((group) => group[0].map((_, row) => group.map((cells) => cells[row])));
        expect(await ask(`SELECT ${list} FROM read_parquet($1)`, path)).toEqual(rows);
      },
    );
    await fc.assert(property, { numRuns: 80 });
  });

  it('are compressed in long pages, whether whole values repeat or only parts of them', async () => {
    const random = new Random(1);
    const pool = Array.from({ length: 60_000 }, () => 114 + random.next());
    const whole = cellsOf({ pool, changes: 0.6, nulls: 0.01 }, 60_000, random);
    const parts = whole.map((_, row) => row);
    const columns = ['whole', 'parts'].map((name) => ({ name, type: 'double' }));
    const group = [whole, parts].map((cells) => valuesOf('double', cells));
    const path = await saved(parquetOfColumns(columns, [group], () => ({})));
    expect(await ask('FROM read_parquet($1)', path)).toEqual(whole.map((cell, row) => [cell, row]));
    const shares = await ask(
      'SELECT total_compressed_size / total_uncompressed_size FROM parquet_metadata($1)',
      path,
    );
    expect(Math.max(...shares.flat())).toBeLessThan(0.8);
  });

  it('give each row group its bounds, in the order of bytes, and the file its metadata', async () => {
    const columns = ['text', 'double', 'integer', 'date'].map((type) => ({ name: type, type }));
    const groups = Array.from({ length: 20 }, (_, n) => [
      valuesOf('text', ['罗', `b${n}`, `b${n}0`, null]),
      valuesOf('double', [n + 0.5, -1.5, null, null]),
      { values: Float64Array.of(-n, 2 ** 40, 3, 3) },
      valuesOf('date', [-1, 0, 1, 1]),
    ]);
    const path = await saved(parquetOfColumns(columns, groups, () => ({ note: '{"名": 1}' })));
    const bounds = 'stats_min_value, stats_max_value, stats_null_count::INTEGER';
    expect(await ask(`SELECT ${bounds} FROM parquet_metadata($1) WHERE row_group_id = 19`, path)).toEqual([
      ['b19', '罗', 1],
      ['-1.5', '19.5', 2],
      ['-19', '1099511627776', 0],
      ['1969-12-31', '1970-01-02', 0],
    ]);
    expect(await ask('SELECT decode(key), decode(value) FROM parquet_kv_metadata($1)', path)).toEqual([
      ['note', '{"名": 1}'],
    ]);
  });
});

describe('binary rows', () => {
  const TYPE_NAMES = ['text', 'integer', 'decimal', 'date', 'time', 'seconds', 'text'];
  const columns = TYPE_NAMES.map((type, at) => ({ name: `c${at}`, type }));
  const orEmpty = (values) => fc.option(values, { nil: NaN });
  const row = fc.record({
    text: TEXT.filter((text) => !text.includes('\0')),
    integer: orEmpty(fc.maxSafeInteger()),
    decimal: orEmpty(
      fc.oneof(
        fc.double({ min: -1e15, max: 1e15, noNaN: true }),
        fc.integer().map((n) => n / 8000),
      ),
    ),
    places: fc.nat(9),
    day: fc.integer({ min: -1e5, max: 1e5 }),
    time: orEmpty(fc.integer({ min: 0, max: 4e15 })),
  });

  function encoded(format, rows) {
    const out = new ByteBuffer();
    const encoder = new RowEncoder(out, format);
    for (const { text, integer, decimal, places, day, time } of rows)
      encoder
        .string(text)
        .integer(integer)
        .decimal(decimal, places)
        .date(day)
        .time(time)
        .time(time)
        .time(time)
        .end();
    return out.contents();
  }

  it('make the Parquet that the same rows as CSV would', async () => {
    const zones = fc.constantFrom(undefined, 'Europe/Berlin', '+05:30');
    const property = fc.asyncProperty(
      fc.array(row, { maxLength: 40, size: 'max' }),
      zones,
      async (rows, zone) => {
        const format = { syntax: 'binary', columns, zone, guard: false };
        const parquet = await saved(parquetOfRows(format, [encoded(format, rows)]));
        const csv = fileWith(
          Buffer.concat([Buffer.from('a,b,c,d,e,f,g\n'), encoded({ ...format, syntax: 'csv' }, rows)]),
        );
        const time = zone ? 'TIMESTAMP WITH TIME ZONE' : 'TIMESTAMP';
        await expectSameAsCsv(parquet, csv, [
          'VARCHAR',
          'BIGINT',
          'DOUBLE',
          'DATE',
          time,
          'DOUBLE',
          'VARCHAR',
        ]);
      },
    );
    await fc.assert(property, { numRuns: 40 });
  });

  it('are read back cell by cell', () => {
    const rows = [
      { text: '罗"湖', integer: -7, decimal: 1.256, places: 2, day: 3, time: 1.5e6 },
      { text: '', integer: NaN, decimal: -0.001, places: 2, day: 0, time: NaN },
    ];
    const [reader, read] = [new BinaryRows(encoded({ syntax: 'binary', columns }, rows), columns), []];
    while (reader.next()) read.push(columns.map((_, at) => reader.cell(at)));
    expect(read).toEqual([
      ['罗"湖', -7, 1.26, 3, 1.5e6, 1.5, '1970-01-01T00:00:01.500'],
      [null, null, 0, 0, null, null, null],
    ]);
  });
});

describe('a job', () => {
  it('keeps the order of rows where some tasks make row groups and others leave too few', async () => {
    const large = newPath('large.csv');
    await generateTraces({ vehicles: 300, output: large });
    const small = fileWith(`${readText(large).split('\n', 1)}\nvan,2024-03-01T08:00:00,-0,48.25,\n`);
    const other = fileWith(readText(small));
    const [csv, parquet] = [newPath('out.csv'), newPath('out.parquet')];
    for (const output of [csv, parquet]) await tracesConvert([small, large, other], { output, threads: 1 });
    await expectSameAsCsv(parquet, csv, ['VARCHAR', 'TIMESTAMP', 'DOUBLE', 'DOUBLE', 'DOUBLE']);
    const sizes = await ask(
      'SELECT row_group_num_rows FROM parquet_metadata($1) WHERE column_id = 0',
      parquet,
    );
    expect(sizes.length).toBeGreaterThan(2);
    expect(sizes[0]).toEqual([1n]);
  });

  it('spells out the times that it writes to a column of text', async () => {
    const [csv, parquet] = [newPath('taps.csv'), newPath('taps.parquet')];
    for (const output of [csv, parquet]) await generateMetro({ cards: 200, days: 2, output });
    await expectSameAsCsv(parquet, csv, ['VARCHAR', 'VARCHAR', 'VARCHAR', 'VARCHAR']);
  });
});
