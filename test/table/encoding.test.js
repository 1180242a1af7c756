import { gzipSync } from 'node:zlib';
import { metroTrips } from 'citytrace';
import { describe, expect, it } from 'vitest';
import { liveLines } from '../../dist/stream/lines.js';
import { fileWith } from '../support/files.js';
import { collect } from '../support/jobs.js';
import { csvOf, READERS } from './tables.js';

const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');
const HEADER = 'card,origin,destination,entered,exited\n';
const TIMES = ',2018-09-01 08:00:00,2018-09-01 08:30:00\n';

describe('a byte order mark', () => {
  it.each(Object.entries(READERS))('settles the encoding for %s', async (_, [table, count, run]) => {
    const { rows } = await run(fileWith(csvOf(table)), {});
    expect(rows).toHaveLength(count);
    for (const bytes of [utf16(csvOf(table)), gzipSync(utf16(csvOf(table)).swap16())])
      expect((await run(fileWith(bytes), {})).rows).toEqual(rows);
  });

  it('outranks the encoding that was named', async () => {
    const file = fileWith(`\ufeff${HEADER}A,老街,Bank${TIMES}`);
    expect((await collect(metroTrips(file, { encoding: 'gbk' }))).rows).toMatchObject([{ origin: '老街' }]);
  });

  it('is seen in a stream that comes a byte at a time', async () => {
    const lines = [];
    for await (const line of liveLines([...utf16('上𠮷\n').swap16()].map((byte) => Uint8Array.of(byte))))
      lines.push(line.toString());
    expect(lines).toEqual(['上𠮷\n']);
  });
});

it.each([
  ['windows-1252', '808a', '€Š'],
  ['gbk', 'fe5b', '㘚'],
  ['gb18030', '8230a8319534b235', '㘭𠮷'],
  ['cp850', '9082', 'Éé'],
  ['cp866', '8fa0', 'Па'],
])('reads %s', async (encoding, hex, origin) => {
  const bytes = Buffer.concat([
    Buffer.from(`${HEADER}A,`),
    Buffer.from(hex, 'hex'),
    Buffer.from(`,B${TIMES}`),
  ]);
  expect((await collect(metroTrips(fileWith(bytes), { encoding }))).rows).toMatchObject([{ origin }]);
});

it('takes no way of spelling bytes for an encoding', async () => {
  await expect(metroTrips(fileWith(HEADER), { encoding: 'base64' })).rejects.toThrow(/give one such as/);
});
