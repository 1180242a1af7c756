import { dedupe, tracesConvert } from 'citytrace';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { fileWith } from '../support/files.js';
import { collect } from '../support/jobs.js';
import { daysOf, styled, workbookWith } from '../table/workbooks.js';
import { compoundFile, record, xlsWith } from './xls-files.js';

const rowsOf = async (file, options) =>
  (await collect(dedupe(file, { same: 'n', emit: 'unique', threads: 1, ...options }))).rows;
const xls = (...given) => fileWith(xlsWith(...given), 'a.xls');
const numbered = (cells) => [['n', 'cell'], ...cells.map((cell, at) => [`r${at}`, cell])];
const textsOf = async (cells) => (await rowsOf(xls({ a: numbered(cells) }))).map(({ cell }) => cell ?? '');
const raw = (type, hex, after) => ({ type, data: Buffer.from(hex, 'hex'), after });
const formula = (result, after) => raw(6, `${result}0000000000000000`, after);

describe('xls', () => {
  it('gives the texts that xlsx gives for the same cells', async () => {
    const number = fc.oneof(fc.integer(), fc.double({ min: -1e6, max: 1e6, noNaN: true }));
    const cell = fc.oneof(
      fc.stringMatching(/^[a-z深é][a-z深é ,"]{0,8}$/),
      fc
        .tuple(number, fc.constantFrom(0, 14, 22, 11, '00000', 'yyyy"年"m"月"'))
        .map((pair) => styled(...pair)),
      fc.constant(styled(6222021234567890, 0)),
    );
    await fc.assert(
      fc.asyncProperty(
        fc.array(cell, { minLength: 1, maxLength: 150, size: 'max' }),
        fc.boolean(),
        async (cells, date1904) => {
          const sheets = { 空: [], 数据: [['九月'], [], ...numbered(cells)], old: numbered(['x']) };
          const options = { date1904, hidden: ['old'] };
          expect(await rowsOf(xls(sheets, options))).toEqual(
            await rowsOf(await workbookWith(sheets, options)),
          );
        },
      ),
      { numRuns: 12 },
    );
  });

  it('reads short numbers, booleans, errors, and the results of formulas', async () => {
    const cases = [
      [raw(0x27e, '0000f83f'), '1.5'],
      [raw(0x27e, 'ebffffff'), '-0.06'],
      [raw(0xbd, 'aa0000000100'), '42'],
      [raw(0x204, '0200006869'), 'hi'],
      [raw(0x205, '0100'), 'TRUE'],
      [raw(0x205, '2a01'), ''],
      [formula('0000000000000440'), '2.5'],
      [formula('000000000000ffff', [record(0x207, Buffer.from('0200006f6b', 'hex'))]), 'ok'],
      [formula('030000000000ffff'), ''],
      [3.2010219900101e17, '3.2010219900101E+17'],
    ];
    expect(await textsOf(cases.map(([cell]) => cell))).toEqual(cases.map(([, text]) => text));
  });

  it('stops at formulas that were never computed', async () => {
    await expect(textsOf([formula('030000000000ffff')])).rejects.toThrow(/no saved result/);
  });

  it('gives a merged cell to each of its rows', async () => {
    const time = (clock) => styled(daysOf(`2024-03-01T${clock}`), 22);
    const rows = [
      ['vehicle', 'time', 'lon', 'lat'],
      ['van', time('08:00'), 11.5, 48],
      ['', time('08:01'), 11.5, 48],
    ];
    const read = await collect(tracesConvert(xls({ a: rows }, { merges: [[1, 2, 0, 0]] })));
    expect(read.rows.at(-1)).toMatchObject({ vehicle: 'van', time: '2024-03-01T08:01:00' });
  });

  it.each([
    [xlsWith({ a: [] }, { more: [record(0x2f, Buffer.alloc(6))] }), /has a password/],
    [compoundFile('EncryptedPackage', Buffer.alloc(9)), /has a password/],
    [compoundFile('Book', record(0x809, Buffer.of(0, 5, 5, 0))), /Excel 95/],
    [compoundFile('WordDocument', Buffer.alloc(9)), /no workbook/],
    [xlsWith({ a: numbered(['x']) }).subarray(0, 2100), /truncated or damaged/],
  ])('says what is wrong with a file that it cannot read: %#', async (bytes, message) => {
    await expect(rowsOf(fileWith(bytes, 'a.xls'))).rejects.toThrow(message);
  });

  it('gives an answer or a clean error, whichever byte is changed', async () => {
    const bytes = xlsWith({ a: numbered(['深圳', 1.5, styled(45000, 'yyyy')]) });
    const place = fc.constantFrom(...[...bytes.keys()].filter((at) => at > 8 && bytes[at] % 255 !== 0));
    await fc.assert(
      fc.asyncProperty(place, fc.nat(255), async (at, byte) => {
        const outcome = rowsOf(fileWith(Buffer.from(bytes).fill(byte, at, at + 1), 'a.xls'));
        expect(
          await outcome.then(
            () => 'input',
            ({ kind, stack }) => kind ?? stack,
          ),
        ).toBe('input');
      }),
      { numRuns: 100 },
    );
  });
});

describe('HTML', () => {
  it('is read as it would be shown, however loosely it is written', async () => {
    const page = `<html><style>td { color: red } /* <table> */</style><!-- <td>no</td> -->
      <table><tr><td>Logo</td></tr></table>
      <TABLE border=1><tr><td colspan="3">Title</td><tr><th>group<th>n<th>cell
      <tr><td rowspan=2 title="a > b">A &amp; B<td>007<td><b>1</b> < 2&#x21;
      <tr><td>&nbsp;8&nbsp;</td><td>two
        words</td></tr></TABLE>`;
    expect(await rowsOf(fileWith(page, 'a.xls'))).toEqual([
      { group: 'A & B', n: '007', cell: '1 < 2!' },
      { group: 'A & B', n: '8', cell: 'two words' },
    ]);
  });

  it('is in the encoding that it states, and may be longer than a chunk', async () => {
    const rows = Array.from(
      { length: 9000 },
      (_, n) => `<tr><td class="cell">r${n}</td><td>\xc9\xee</td></tr>`,
    );
    const page = `<meta charset=gb2312><table><tr><td>n<td>cell${rows.join('')}</table>`;
    expect(await rowsOf(fileWith(Buffer.from(page, 'latin1'), 'a.xls'))).toEqual(
      rows.map((_, n) => ({ n: `r${n}`, cell: '深' })),
    );
  });

  it.each([
    ['<!DOCTYPE html><body>Please log in</body>', /web page \(HTML\) with no table/],
    ['<table><tr><td>n<td>cell<tr><td>1<td>cut sh', /cut short/],
  ])('stops at %s', async (page, message) => {
    await expect(rowsOf(fileWith(page, 'a.csv'))).rejects.toThrow(message);
  });
});
