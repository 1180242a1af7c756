import { readFileSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Xxh64 } from '../../src/io/archives/xxh64.js';
import { openZip, zipOf } from '../../src/io/archives/zip.js';
import { tracesConvert } from 'citytrace';
import { fileWith } from '../support/files.js';
import { collect } from '../support/jobs.js';
import { expanded } from '../support/streams.js';
import { workbookWith } from './workbooks.js';

const ROWS = Array.from({ length: 12 }, (_, n) => `van-${n % 7},${1_709_280_000 + n},11.5,48.25\n`);
const TEXT = `vehicle,time,lon,lat\n${ROWS.join('')}`;
/** `TEXT`, from the zstd command. */
const FRAME = Buffer.from(
  'KLUv/WRlAG0DAHIEDxSgVwejz89JBqogyNZEEhnaqQp0VlefoDw3LmVXlZDMf3McxR0/2vZJZHN00NIDXGLYCoaKWA4VE9agXhcAgAvYLkAICgaQgO0AYmATgA5sDCAB2wHEwCYAHdgYQAK2A4iBTQA6sAy+nXtFB6iw',
  'base64',
);

async function unzipped(bytes) {
  const zip = await openZip('a', fileWith(bytes, 'a.zip'));
  const files = [];
  for (const { name, read } of zip.entries) files.push(name, await buffer(read()));
  return files.join();
}

const ARCHIVE = await buffer(zipOf({ 'a.csv': [Buffer.from(TEXT)], 'a.prj': [Buffer.from('GEOGCS')] }));

it.each([
  ['zstd', FRAME, expanded],
  ['gzip', gzipSync(TEXT), expanded],
  ['zip', ARCHIVE, unzipped],
])('never reads something else from %s that has a bit changed or is cut short', async (_, bytes, read) => {
  const whole = await read(bytes);
  expect(whole).toContain(TEXT);
  const outcome = (damaged) => read(damaged).catch(({ kind }) => kind);
  // The first bytes name the format.
  for (let at = 4; at < bytes.length; at++) {
    for (const bit of [1, 2, 16])
      expect([whole, 'input']).toContain(await outcome(Buffer.from(bytes).fill(bytes[at] ^ bit, at, at + 1)));
    expect(await outcome(bytes.subarray(0, at))).toBe('input');
  }
});

it('reads zstd frames in a row, past skippable ones, wherever the stream is cut', async () => {
  const bytes = Buffer.concat([FRAME, Buffer.from('532a4d18020000000102', 'hex'), FRAME]);
  for (let at = 1; at < bytes.length; at++)
    expect(await expanded(bytes.subarray(0, at), bytes.subarray(at))).toBe(TEXT + TEXT);
});

// The sums are those that the zstd command wrote.
it.each([
  [0, 0x51d8e999],
  [3, 0x5a6209ab],
  [31, 0xb1e722b7],
  [32, 0x31a8c629],
  [45, 0xa6602f43],
  [16384, 0x0bf737e1],
  [100001, 0x4b4efc5d],
])('hashes %i bytes as zstd does, in any parts', (length, sum) => {
  const bytes = Uint8Array.from({ length }, (_, at) => 7 * at + (at >> 8));
  fc.assert(
    fc.property(fc.array(fc.nat(length)), (cuts) => {
      const [hash, other] = [new Xxh64(), new Xxh64()];
      [...cuts.sort((a, b) => a - b), length].forEach((end, at) => {
        hash.add(bytes.subarray(cuts[at - 1] ?? 0, end));
        other.add(FRAME);
      });
      expect(hash.lowHalf()).toBe(sum);
    }),
  );
});

it('refuses a workbook whose sheet does not match its checksum', async () => {
  const bytes = readFileSync(await workbookWith({ rows: TEXT.split('\n').map((row) => row.split(',')) }));
  bytes[bytes.indexOf('PK\x01\x02') + 16] ^= 1;
  await expect(collect(tracesConvert(fileWith(bytes, 'a.xlsx')))).rejects.toThrow(/checksum.* damaged/);
});
