import { gzipSync } from 'node:zlib';
import { parcelsClip, tracesConvert } from 'citytrace';
import { expect, it } from 'vitest';
import { FORMATS } from '../../src/formats/registry.js';
import { fileWith, readText } from '../support/files.js';
import { collect } from '../support/jobs.js';

it.each([
  ['ORC', 'ORC\x11\0\0\n\x06'],
  ['Avro', 'Obj\x01\x04\x16avro.schema'],
  ['Arrow or Feather', 'ARROW1\0\0'],
  ['xz', '\xfd7zXZ\0'],
  ['7z', "7z\xbc\xaf'\x1c"],
  ['rar', 'Rar!\x1a\x07'],
  ['lz4', '\x04"M\x18'],
  ['tar', `${'a.csv'.padEnd(257, '\0')}ustar\0`],
  ['PDF', '%PDF-1.7\n'],
  ['SQLite', 'SQLite format 3\0\x10\0'],
  [
    'XML Spreadsheet 2003',
    '<?xml version="1.0"?>\n<?mso-application progid="Excel.Sheet"?>\n<Workbook xmlns="">',
  ],
])('refuses %s by its name, whatever the file is called and however it is packed', async (name, start) => {
  const bytes = Buffer.from(start, 'latin1');
  const message = `the ${name} format, which is not read. ${FORMATS.find((format) => format.name === name).remedy}`;
  await expect(tracesConvert(fileWith(bytes, '000000_0'))).rejects.toThrow(message);
  const packed = fileWith(gzipSync(bytes), 'a.csv.gz');
  await expect(parcelsClip(packed, packed)).rejects.toThrow(message);
});

it.each([
  ['the Snappy format', '000000_0.snappy'],
  ['a part of a File Geodatabase', 'city.gdb/a00000001.gdbtable'],
])('knows %s by the name of its file', async (what, file) => {
  await expect(tracesConvert(fileWith(Buffer.of(0, 0, 1, 9), file))).rejects.toThrow(what);
});

it.each(['ORCID', 'BZh9', 'PAR1', 'SEQ', 'fgb', 'PK'])(
  'takes a header that begins with %s for text',
  async (name) => {
    const file = fileWith(`${name}\ttime\tlon\tlat\n1\t2024-03-01 08:00\t11\t48\n`, 'a.xls');
    expect((await collect(tracesConvert(file))).rows).toHaveLength(1);
  },
);

it('is listed in the manual as it is', () => {
  const manual = readText('docs/input.md');
  const rowsUnder = (heading) =>
    manual
      .slice(manual.search(new RegExp(`^\\| ${heading} `, 'm')))
      .split('\n\n', 1)[0]
      .split('\n')
      .slice(2)
      .map((line) =>
        line
          .split('|')
          .slice(1, -1)
          .map((cell) => cell.trim()),
      );
  const named = ({ name, extensions }) => [
    name,
    extensions
      .filter(Boolean)
      .map((one) => `\`${one}\``)
      .join(' '),
  ];
  const holds = ({ expand, isArchive, table }) =>
    expand ? 'a compressed file' : isArchive ? 'files' : table ? 'a table' : 'a layer';
  const read = FORMATS.filter(({ remedy }) => !remedy).map((format) => [...named(format), holds(format)]);
  expect(
    rowsUnder('Format')
      .map((row) => row.slice(0, 3))
      .sort(),
  ).toEqual(read.sort());
  const refused = FORMATS.filter(({ remedy }) => remedy).map(({ name }) => name);
  expect(
    /^These are known, and refused by name with a remedy: ([^]*?)\.\n/m.exec(manual)[1].split(/,\s+/).sort(),
  ).toEqual(refused.sort());
});
