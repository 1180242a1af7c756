import { readFileSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { deflateSync, gzipSync } from 'node:zlib';
import { dedupe, inspect, setjoin, tracesConvert } from 'citytrace';
import { describe, expect, it } from 'vitest';
import { zipOf } from '../../src/io/archives/zip.js';
import { zstdDecompressor } from '../../src/io/archives/zstd.js';
import { fileWith, newPath } from '../support/files.js';
import { collect } from '../support/jobs.js';
import { expanded } from '../support/streams.js';
import { workbookWith } from '../table/workbooks.js';

const fixes = (vehicle) => `vehicle,time,lon,lat\n${vehicle},2024-03-01 08:00:00,11.5,48.25\n`;
const zipped = (files) =>
  buffer(
    zipOf(Object.fromEntries(Object.entries(files).map(([name, bytes]) => [name, [Buffer.from(bytes)]]))),
  );
const vehiclesIn = async (input) => (await collect(tracesConvert(input))).rows.map(({ vehicle }) => vehicle);

describe('a zip archive', async () => {
  const book = await workbookWith({
    a: fixes('e')
      .split('\n')
      .map((line) => line.split(',')),
  });
  const archive = fileWith(
    await zipped({
      'data/2.csv.gz': gzipSync(fixes('b')),
      'data/1.csv': fixes('a'),
      'more.zip': await zipped({ 'c.csv': fixes('c'), 'd.csv.deflate': deflateSync(fixes('d')) }),
      'sheet.xlsx': readFileSync(book),
      '__MACOSX/data/._1.csv': '\0\x05\x16\x07',
      'data/.DS_Store': '\0\0\0\x01',
      'readme.txt': 'Hello',
      '数据说明.pdf': '%PDF-1.4',
    }),
    'all.zip',
  );

  it('is read as a folder, without its litter', async () => {
    const { rows, summary } = await collect(tracesConvert(archive));
    expect(rows.map(({ vehicle }) => vehicle).join('')).toBe('abcde');
    expect(summary.notes.join()).toMatch(/Passed over 数据说明.pdf/);
  });

  it.each([
    ['data', 'ab'],
    ['data/*.csv', 'a'],
    ['more.zip/c.csv', 'c'],
  ])('is entered by the path %s', async (path, vehicles) => {
    expect((await vehiclesIn(`${archive}/${path}`)).join('')).toBe(vehicles);
  });

  it('names a path that it lacks, and shows its members one by one', async () => {
    await expect(vehiclesIn(`${archive}/none.csv`)).rejects.toThrow(/none.csv: the archive has no such file/);
    expect((await inspect(archive))[0].next).toContain('all.zip/data/1.csv');
  });

  it('names a compression that is not read, and does not call it damage', async () => {
    const bytes = await zipped({ 'a.csv': fixes('a') });
    bytes.writeUInt16LE(9, bytes.indexOf('PK\x01\x02') + 10);
    await expect(vehiclesIn(fileWith(bytes, 'a.zip'))).rejects.toThrow(
      /Deflate64, which is not read. Unpack/,
    );
  });

  it('drops no table for a Shapefile beside it', async () => {
    const output = newPath('a.shp');
    await tracesConvert(fileWith(fixes('a')), { output });
    const parts = ['shp', 'shx', 'dbf', 'prj'].map((end) => [
      `a.${end}`,
      readFileSync(output.replace(/shp$/, end)),
    ]);
    const layer = { ...Object.fromEntries(parts), 'notes.txt': 'Hello', 'a.xml': '<a/>' };
    expect(await vehiclesIn(fileWith(await zipped(layer), 'a.zip'))).toEqual(['a']);
    const both = fileWith(await zipped({ ...layer, 'b.csv': fixes('b') }), 'a.zip');
    await expect(vehiclesIn(both)).rejects.toThrow(/a Shapefile and other data.*b\.csv or .*a\.shp/);
    expect((await inspect(both))[0].next).toContain('a.zip/a.shp');
    expect(await vehiclesIn([`${both}/a.shp`])).toEqual(['a']);
    expect(await vehiclesIn([`${both}/a.shp`, `${both}/b.csv`])).toEqual(['a', 'b']);
  });

  it('has columns from its folders, and names in GBK', async () => {
    const bytes = await zipped({ 'vehicle=####/0.csv': 'time,lon,lat\n2024-03-01 08:00,11.5,48\n' });
    const inGbk = Buffer.from(bytes.toString('latin1').replaceAll('####', '\xc9\xee\xdb\xda'), 'latin1');
    expect(await vehiclesIn(fileWith(inGbk, 'a.zip'))).toEqual(['深圳']);
  });
});

describe('bzip2', () => {
  const text = `vehicle,time,lon,lat\n${Array.from({ length: 12 }, (_, n) => `van-${n % 7},${1_709_280_000 + n},11.5,48.25\n`).join('')}`;
  /** `text`, from the bzip2 command. */
  const stream = Buffer.from(
    'QlpoOTFBWSZTWaMFsnsAALLZgEAQAAd/4CpnhQAgAIkMlGyJ6mmQBtQRIkgMjQGQuNQDWWz2rez3eeaMqq7MzMwB+6CAFwDMA0mpRYkhFDMGYwQGjUBlngHsDdkhgHQG7yBqpwBmYOQNI/gdtt6vvv80wlIgA6JKCD+LuSKcKEhRgtk9gA==',
    'base64',
  );

  it('reads streams in a row, empty ones too', async () => {
    expect(await expanded(stream, Buffer.from('425a683917724538509000000000', 'hex'), stream)).toBe(
      text + text,
    );
  });

  it('reads several blocks, and long runs of a byte', async () => {
    const blocks = Buffer.from(
      'QlpoMTFBWSZTWbBZKpkAYaNBAAAQOAAgAFBmmgUoOoSgsoSgtIlBdQlBeYoKyTKayRrAbeAEk6YIAACBwAEAAoM00ClB1CUFlCUFtCUFxEoLzFBWSZTWd+aYOcAOqZBgIAQOAAEEAAIIABIKVDQClQaOJQqNRQqNxQqMyKFRh4URmwUR8XckU4UJBYTtH5A=',
      'base64',
    );
    expect((await expanded(blocks)) === 'abc\n'.repeat(60_000) + 'z'.repeat(300_000)).toBe(true);
  });

  it('never reads something else from a stream that has a bit changed or is cut short', async () => {
    const outcome = (bytes) => expanded(bytes).catch(({ kind }) => kind);
    for (let at = 10; at < stream.length; at++) {
      for (const bit of [1, 16])
        expect([text, 'input']).toContain(
          await outcome(Buffer.from(stream).fill(stream[at] ^ bit, at, at + 1)),
        );
      expect(await outcome(stream.subarray(0, at))).toBe('input');
    }
  });
});

describe('zstd', () => {
  /** 100,000 times "a", from the zstd command, with a checksum and no size. */
  const frame = Buffer.from('KLUv/QRYVQAAEGFhAQCbhjnAAi9O/v0=', 'base64');

  it('may begin with a skippable frame', async () => {
    expect(await expanded(Buffer.from('502a4d180400000001020304', 'hex'), frame)).toHaveLength(100_000);
  });

  it('is expanded in memory with or without its size, and checked', async () => {
    const decompress = await zstdDecompressor();
    for (const size of [undefined, 100_000]) expect(decompress(frame, size)).toHaveLength(100_000);
    expect(() => decompress(frame, 99_999)).toThrow(/too large/);
    expect(() => decompress(Buffer.from(frame).fill(0, frame.length - 4), 100_000)).toThrow(/damaged/);
  });
});

describe("Hive's text", () => {
  const hive = (...rows) => fileWith(rows.map((row) => `${row.join('\x01')}\n`).join(''), '000000_0');

  it('has no quoting, and \\N is empty in any column', async () => {
    const file = hive(['1', '"Old', '\\N'], ['2', 'Town", a;b', "'=1"], ['3', '"x"', '\\No']);
    const { rows } = await collect(dedupe(file, { same: [1], emit: 'unique' }));
    expect(rows.map((row) => Object.values(row).map((cell) => cell ?? ''))).toEqual([
      ['1', '"Old', ''],
      ['2', 'Town", a;b', "'=1"],
      ['3', '"x"', '\\No'],
    ]);
  });

  it('has arrays that are sets', async () => {
    const file = hive(['a', 'x\x02y\x02\\N'], ['b', 'x\x02y\x02z\x02w']);
    const { rows } = await collect(setjoin(file, { threshold: 0.5, map: { id: 1, token: 2 } }));
    expect(rows).toMatchObject([{ a: 'a', b: 'b', similarity: 0.5 }]);
  });
});

it.each(['\n', '\r'])(
  "does not take CSV for Hive's text, for a byte 1 in its cells, with %j",
  async (newline) => {
    const text = fixes('a\x01b') + fixes('a\x01c').split('\n')[1];
    expect(await vehiclesIn(fileWith(text.replaceAll('\n', newline)))).toEqual(['a\x01b', 'a\x01c']);
  },
);
