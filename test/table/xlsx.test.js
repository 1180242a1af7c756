import { readdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { text } from 'node:stream/consumers';
import * as citytrace from 'citytrace';
import fc from 'fast-check';
import { readSheet } from 'read-excel-file/node';
import { describe, expect, it } from 'vitest';
import { openZip } from '../../dist/io/archives/zip.js';
import { citytrace as command } from '../support/cli.js';
import { fileWith, newPath, readText } from '../support/files.js';
import { collect } from '../support/jobs.js';
import { daysOf, styled, workbookWith } from './workbooks.js';

const { dedupe, metroSimilar, metroTrips, parcelsClip, setjoin, tracesConvert } = citytrace;

const HEADER = ['卡号', '交易时间', '站点', '类型'];
const tapsOf = (card, day = '2018-09-01') => [
  [card, styled(daysOf(`${day}T08:05:00`), 22), '老街', '进站'],
  [card, styled(daysOf(`${day}T08:30:01`), 22), '大剧院', '出站'],
];
const cardsIn = async (...args) => (await collect(metroTrips(...args))).rows.map(({ card }) => card);

/** What some cells are read as. */
async function textsOf(cells, options) {
  const rows = [['n', 'cell'], ...cells.map((cell, at) => [at, cell])];
  const result = await collect(
    dedupe(await workbookWith({ rows }, options), { same: ['n'], emit: 'unique' }),
  );
  return result.rows.map(({ cell }) => cell);
}

describe('reading', () => {
  it('finds the header below a title, and gives rejects the numbers of their rows', async () => {
    const rows = [
      ['九月\n刷卡记录'],
      [],
      HEADER,
      ...tapsOf('01067'),
      [],
      ['x', 'soon', 'a\nb', '进站'],
      ['y', 'later', '', '进站'],
      ...tapsOf(602141234),
    ];
    const rejects = newPath('rejects.xlsx');
    const { rows: trips } = await collect(metroTrips(await workbookWith({ rows }), { rejects }));
    expect(trips).toMatchObject([
      { card: '01067', origin: '老街', entered: '2018-09-01T08:05:00', exited: '2018-09-01T08:30:01' },
      { card: '602141234' },
    ]);
    expect((await readSheet(rejects)).map((row) => row.slice(1, 3))).toEqual([
      ['row', 'reason'],
      [7, 'bad_time'],
      [8, 'bad_time'],
    ]);
  });

  it('spells each kind of cell', async () => {
    const cases = [
      [styled(43344, 14), '2018-09-01'],
      [styled(43344, 31), '2018-09-01'],
      [styled(43344, 22), '2018-09-01T00:00:00'],
      [styled(43344.5, 'yyyy"年"m"月"d"日";@'), '2018-09-01T12:00:00'],
      [styled(43344.336805555555, '[$-804]yyyy/m/d\\ h:mm'), '2018-09-01T08:05:00'],
      [styled(43344.99999999999, 22), '2018-09-02T00:00:00'],
      [styled(0.336807, 'h:mm:ss.000'), '08:05:00.125'],
      [styled(1.5, '[h]:mm'), '36:00:00'],
      [styled(1, 'h:mm'), '24:00:00'],
      [styled(59, 14), '1900-02-28'],
      [styled(12.5, '[Red]0.0" days"'), '12.5'],
      [styled(12, 'General'), '12'],
      [styled(1067, '00000'), '01067'],
      [styled('114.05780000000001', 0), '114.05780000000001'],
      [styled('22.100000000000001', 0), '22.1'],
      [styled('9007199254740993', 0), '9007199254740993'],
      [styled(20180901080500, 0), '20180901080500'],
      [styled(602141234, 11), '602141234'],
      [styled(602141000, 11), '6.02141E+08'],
      [styled('1.23456789012346E+17', 0), '1.23456789012346E+17'],
      [{ xml: 't="b"><v>1</v>' }, 'TRUE'],
      [{ xml: 't="e"><v>#N/A</v>' }, null],
      [{ xml: 't="str"><f>A1</f><v>a_x000D_b_x005F_x0041_</v>' }, 'a\rb_x0041_'],
      [{ xml: 't="inlineStr"><is><r><t>老</t></r><r><t>街</t></r><rPh><t>lao</t></rPh></is>' }, '老街'],
      [{ xml: 't="d"><v>2018-09-01T08:05:00</v>' }, '2018-09-01T08:05:00'],
      ["'=1+1", "'=1+1"],
    ];
    expect(await textsOf(cases.map(([cell]) => cell))).toEqual(cases.map(([, text]) => text));
    expect(await textsOf([styled(41882, 14)], { date1904: true })).toEqual(['2018-09-01']);
  });

  it('takes the date and the time from two columns', async () => {
    const rows = [
      ['card', 'date', 'time', 'station', 'type'],
      ['a', styled(43344, 14), styled(0.25, 21), 'A', 'in'],
      ['a', styled(43344, 14), styled(0.375, 21), 'B', 'out'],
    ];
    expect((await collect(metroTrips(await workbookWith({ rows })))).rows).toMatchObject([
      { entered: '2018-09-01T06:00:00', exited: '2018-09-01T09:00:00' },
    ]);
  });

  it('takes the only sheet that fits, and never chooses among several', async () => {
    const sheets = {
      说明: [['read me']],
      一日: [HEADER, ...tapsOf('a')],
      二日: [HEADER, ...tapsOf('b')],
      空: [],
    };
    const [both, one] = [await workbookWith(sheets), await workbookWith(sheets, { hidden: ['一日'] })];
    await expect(metroTrips(both)).rejects.toThrow(/several sheets .* --sheet NAME.*: 一日, 二日$/);
    await expect(metroTrips(both, { sheet: '三日' })).rejects.toThrow(
      /no sheet "三日".*说明, 一日, 二日, 空/,
    );
    expect(await cardsIn(both, { sheet: '二日' })).toEqual(['b']);
    expect(await cardsIn(both, { sheet: [2, '二日'] })).toEqual(['a', 'b']);
    const { rows, summary } = await collect(metroTrips(one));
    expect(rows).toMatchObject([{ card: 'b' }]);
    expect(summary.notes.join()).toMatch(/Read the sheet 二日 .* not 说明/);
  });

  it('reads a side file from another sheet, and a workbook from standard input', async () => {
    const book = await workbookWith({
      taps: [HEADER, ...tapsOf('a')],
      list: [['station', 'alias'], ['Laojie', '老街'], ['大剧院']],
    });
    const flags = ['--stations', book, '--sheet', 'stations:list', '--sheet', 'taps'];
    expect(command(['metro', 'trips', '-', ...flags], { input: readFileSync(book) }).stdout).toMatch(
      /\na,.*Laojie/,
    );
  });

  it('reads a lone column as lines, or as the delimited text that it is', async () => {
    const sets = await workbookWith({ rows: [['a,b c'], [], ['c a,b'], ['d']] });
    expect((await collect(setjoin(sets, { threshold: 1 }))).rows).toEqual([{ a: 1, b: 3, similarity: 1 }]);
    const unsplit = [['card;time;station;type'], ['a;2018-09-01 08:00;A;in'], ['a;2018-09-01 09:00;B;out']];
    expect(await cardsIn(await workbookWith({ unsplit }))).toEqual(['a']);
  });

  it('stops at formulas that have no results, in a column that is needed', async () => {
    const rows = [HEADER, ...tapsOf('a'), ...tapsOf('b'), ...tapsOf({ xml: '><f>A1</f><v/>' })];
    await expect(metroTrips(await workbookWith({ rows }))).rejects.toThrow(
      /column 1 has formulas with no saved result/,
    );
    const beside = [[...HEADER, 'fare'], ...tapsOf('a').map((tap) => [...tap, { xml: '><f>A1</f><v/>' }])];
    expect(await cardsIn(await workbookWith({ beside }))).toEqual(['a']);
  });

  it.each([
    ['<worksheet><row r="2"/><row r="1"/></worksheet>', /sheet is damaged/],
    ['<worksheet><row r="9999999999"/></worksheet>', /sheet is damaged/],
    ['<worksheet><row><c r="ZZZZ1"/></row></worksheet>', /sheet is damaged/],
    ['<worksheet><row><c t="s"><v>99</v></c></row></worksheet>', /sheet is damaged/],
    ['<worksheet><row>', /broken or cut short/],
    ['<a>'.repeat(2000), /nested over 1,000 deep/],
    ['<!DOCTYPE a [<!ENTITY e SYSTEM "other.txt">]><a>&e;</a>', /never resolved/],
  ])('refuses the sheet %#', async (xml, message) => {
    const book = await workbookWith({ rows: [] }, { parts: { 'xl/worksheets/s0.xml': xml } });
    await expect(metroTrips(book)).rejects.toThrow(message);
  });

  it('follows a sheet of reads as a stream', async () => {
    const [csv, book] = [newPath('reads.csv'), newPath('reads.xlsx')];
    for (const output of [csv, book])
      await citytrace.generatePlates({ vehicles: 60, days: 1, clones: 0.2, output });
    const [fromCsv, fromBook] = [
      await collect(citytrace.platesWatch(csv)),
      await collect(citytrace.platesWatch(book)),
    ];
    expect(fromCsv.rows.length).toBeGreaterThan(0);
    expect(fromBook.rows).toEqual(fromCsv.rows);
  });
});

describe('writing', () => {
  it('gives another reader dates as dates, numbers as numbers, and ids and formulas as text', async () => {
    const output = newPath('fixes.xlsx');
    const ids = ['01067', '9007199254740993', '=1+1'];
    const fixes = ids.map((vehicle) => ({ vehicle, time: '2018-09-01 08:05:00', lon: 114.0578, lat: 22.5 }));
    await tracesConvert(fixes, { output });
    const [header, ...rows] = await readSheet(output);
    expect(header.slice(0, 4)).toEqual(['vehicle', 'time', 'lon', 'lat']);
    expect(rows.map(([vehicle, time, lon]) => [vehicle, Math.round(time / 1000), lon])).toEqual(
      ids.map((id) => [id, Date.parse('2018-09-01T08:05:00Z') / 1000, 114.0578]),
    );
  });

  it('reads back any ids and times, in any zone', async () => {
    const anyId = fc
      .oneof(fc.string({ unit: 'binary' }), fc.constantFrom('_x0041_', '"a",\n', '\r\x01', '<&>', "'=1"))
      .map((id) => `a${id}z`);
    // Around the night when Berlin's clocks went back, and the leap day that 1900 never had.
    const anyTime = fc
      .tuple(
        fc.constantFrom('2018-10-28T00:00:00Z', '1900-02-28T23:00:00Z'),
        fc.nat(7200),
        fc.constantFrom('', '.125', '.000001'),
      )
      .map(([start, seconds, fraction]) =>
        new Date(Date.parse(start) + 1000 * seconds).toISOString().replace('.000', fraction),
      );
    const anyFixes = fc.array(
      fc.record({
        vehicle: anyId,
        time: anyTime,
        lon: fc.double({ min: 1, max: 80, noNaN: true }),
        lat: fc.constant(1),
      }),
      { minLength: 1 },
    );
    await fc.assert(
      fc.asyncProperty(
        anyFixes,
        fc.constantFrom(undefined, 'Europe/Berlin', '+08:00'),
        async (fixes, timezone) => {
          const output = newPath('fixes.xlsx');
          await tracesConvert(fixes, { timezone, output });
          expect((await collect(tracesConvert(output))).rows).toEqual(
            (await collect(tracesConvert(fixes, { timezone }))).rows,
          );
        },
      ),
      { numRuns: 20 },
    );
  });

  it('keeps the kinds of columns that are only carried through', async () => {
    const output = newPath('clean.xlsx');
    const input = fileWith('id,code,price,day\n602141234,007,1.5,2018-09-01\n602141235,8,2,\n');
    await dedupe(input, { same: ['id'], emit: 'unique', output });
    expect((await readSheet(output)).slice(1)).toEqual([
      ['602141234', '007', 1.5, new Date('2018-09-01')],
      ['602141235', '8', 2, null],
    ]);
  });

  it('writes features with their coordinate system, and reads them again', async () => {
    const files = ['xlsx', 'gpkg'].map((format) => [
      newPath(`parcels.${format}`),
      newPath(`patches.${format}`),
    ]);
    for (const [output, patchesOutput] of files)
      await citytrace.generateParcels({ parcels: 100, crs: 4549, output, patchesOutput });
    const totals = await Promise.all(
      files.map(async (pair) => (await collect(parcelsClip(...pair, { totals: 'class' }))).rows),
    );
    expect(totals[1].length).toBeGreaterThan(0);
    expect(totals[0]).toEqual(totals[1]);
  });

  it('writes dates as dates in a column that has words too', async () => {
    const [clean, taps] = [newPath('clean.xlsx'), newPath('taps.xlsx')];
    await dedupe(fileWith('id,day\na,n/a\nb,2018-09-01\nc,7\n'), {
      same: ['id'],
      emit: 'unique',
      output: clean,
    });
    expect((await readSheet(clean)).map(([, day]) => day)).toEqual([
      'day',
      'n/a',
      new Date('2018-09-01'),
      '7',
    ]);
    await citytrace.generateMetro({ cards: 100, days: 3, output: taps });
    expect((await readSheet(taps))[1][1]).toBeInstanceOf(Date);
  });

  it("keeps the types of features' attributes, and shows all the digits of a long number", async () => {
    const [wkt, day] = ['POLYGON((0 0,1 0,1 1,0 0))', styled(43344, 14)];
    const rows = [
      [2018],
      ['id', 'share', 'day', 'code', 'mixed', 'wkt'],
      [320115001002, 1, day, styled(144, '0000'), 1, wkt],
      [320115001003, 0.5, '', styled(1144, '0000'), 'a', wkt],
    ];
    const output = newPath('rest.xlsx');
    await parcelsClip(await workbookWith({ rows }), fileWith('wkt\n"POLYGON((5 5,6 5,6 6,5 5))"'), {
      crs: 'metres',
      erase: true,
      output,
    });
    expect((await readSheet(output)).slice(1).map((row) => row.slice(0, 5))).toEqual([
      [320115001002, 1, new Date('2018-09-01'), '0144', '1'],
      [320115001003, 0.5, null, '1144', 'a'],
    ]);
    const zip = await openZip(output, output);
    const part = (name) => text(zip.entries.find((entry) => entry.name.endsWith(name)).read());
    const [, style] = /<c r="A2" s="(\d+)"/.exec(await part('sheet1.xml'));
    // The built-in format 1 is "0".
    expect((await part('styles.xml')).split('<cellXfs')[1].match(/numFmtId="\d+"/g)[style]).toBe(
      'numFmtId="1"',
    );
  });

  it('refuses too many rows or too long a cell, and leaves the earlier file', async () => {
    const output = fileWith('earlier', 'out.xlsx');
    await expect(citytrace.generatePoints({ records: 2 ** 20, dimensions: 1, output })).rejects.toThrow(
      /holds 1,048,575 rows.*\.csv/,
    );
    await expect(
      dedupe([{ id: 'xy'.repeat(16_384) }], { same: ['id'], emit: 'unique', output }),
    ).rejects.toThrow(/32,767 characters.* id of row 1/);
    expect([readdirSync(dirname(output)), readText(output)]).toEqual([['out.xlsx'], 'earlier']);
  });
});

describe('ids that a spreadsheet has rounded', () => {
  const tapsWith = (id) =>
    fileWith(
      `card,time,station,type\n${'1,2018-09-01 08:00,A,in\n'.repeat(5000)}${id},2018-09-01 08:00,A,in\n`,
    );
  const summaryOf = async (result) => (await collect(result)).summary;

  it.each(['6.02141E+08', '6E+17', '-6.1E+17', '"6,02141E+08"', '6.02141e+008'])(
    'rejects %s, however late',
    async (id) => {
      const { rejected, notes } = await summaryOf(metroSimilar(tapsWith(id)));
      expect(rejected.rounded_id).toBe(1);
      expect(notes.join()).toMatch(/ids in "card" were rounded .* such as -?6/);
    },
  );

  it.each(['602141E08', 'AB+08', '6E+1'])('lets %s be', async (id) => {
    expect((await summaryOf(metroSimilar(tapsWith(id)))).rejected.rounded_id).toBeUndefined();
  });

  it('stops any job that has no other id', async () => {
    const id = '6.02141E+08';
    const book = await workbookWith({ rows: [HEADER, ...tapsOf(styled(602141000, 11))] });
    for (const job of [
      () => metroTrips(book),
      () => tracesConvert([{ vehicle: id, time: '2018-09-01 08:00', lon: 114, lat: 22 }]),
      () => setjoin([{ id, token: 'a' }], { threshold: 1 }),
    ])
      await expect(collect(job())).rejects.toThrow(/were rounded .* 6\.02141E\+08.* No other row is left/);
  });

  it('stops at one in a side file, and names its row', async () => {
    const scan = citytrace.platesScan([{ plate: '粤B12345', camera: '1', time: '2018-09-01 08:00' }], {
      sections: fileWith('from,to,min_seconds\n1,2,60\n1,6.02141E+08,60\n'),
    });
    await expect(scan).rejects.toThrow(/row 3: ids in "to" were rounded .* 6\.02141E\+08.* as text/);
  });
});

it('notes a --sheet that no workbook was asked for', async () => {
  const book = await workbookWith({ rows: [HEADER, ...tapsOf('a')] });
  const notesOf = async (...args) => (await collect(metroTrips(...args))).summary.notes.join('\n');
  expect(await notesOf(book, { sheet: 1 })).not.toMatch(/not used/);
  expect(await notesOf(book, { sheet: [1, 'station:2'] })).toMatch(/^--sheet station:2 was not used/m);
  expect(await notesOf(fileWith(`${HEADER}\n`), { sheet: 'Sheet2' })).toMatch(/--sheet Sheet2 was not used/);
});

describe('a sheet is not misread', () => {
  const pairsIn = async (...args) => (await collect(dedupe(...args))).rows.map(({ a, b }) => `${a} ${b}`);

  it('where text has decimal commas beside numbers', async () => {
    const options = { on: 'price', within: 0.01 };
    const doubtful = await workbookWith({ rows: [['price'], [1.234], [1234], ['2,5'], [2.5], ['7,5']] });
    await expect(pairsIn(doubtful, options)).rejects.toThrow(/1\.234.*--decimal comma/);
    expect(await pairsIn(doubtful, { ...options, decimal: 'comma' })).toEqual(['3 4']);
    const late = [
      ['price'],
      ...Array.from({ length: 300 }, (_, at) => [`${at + 2},5`]),
      [1.234],
      [1234],
      [2.5],
    ];
    expect(await pairsIn(await workbookWith({ late }), options)).toEqual(['1 303']);
  });

  it.each([' ', '; '])('where its only column holds %j', async (gap) => {
    const names = [['company name'], ...['Ltd', 'Foods', 'Ltd'].map((word) => [`Acme${gap}${word}`])];
    expect(await pairsIn(await workbookWith({ names }), { same: '1' })).toEqual(
      await pairsIn(fileWith(names.map(([name]) => `"${name}",x\n`).join('')), { same: '1' }),
    );
  });

  it('where a late row has a note in the margin', async () => {
    const rows = [HEADER, ...Array.from({ length: 150 }, (_, card) => tapsOf(card)).flat()];
    rows[290].push('', 'check this');
    expect(await cardsIn(await workbookWith({ rows }))).toHaveLength(150);
  });

  it('as the lines of a stream', async () => {
    const input = await workbookWith({ rows: [HEADER] }, { name: 'reads.csv' });
    await expect(collect(citytrace.platesWatch(input))).rejects.toThrow(/is a workbook/);
  });
});
