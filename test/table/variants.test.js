import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { metroTrips, platesWatch, tracesConvert } from 'citytrace';
import { beforeAll, describe, expect, it } from 'vitest';
import { zipOf } from '../../src/io/archives/zip.js';
import { xlsWith } from '../formats/xls-files.js';
import { fileWith, newFolder, newPath, readCsv } from '../support/files.js';
import { collect } from '../support/jobs.js';
import { csvOf, fed, quoted, READERS } from './tables.js';
import { daysOf, styled, workbookWith } from './workbooks.js';

const isTime = (cell) => cell instanceof Date;
const isNumber = (cell) => typeof cell === 'number';
const where = (table, is, change) => table.map((row) => row.map((cell) => (is(cell) ? change(cell) : cell)));
const withHeader = ([header, ...rows], change) => [header.map(change), ...rows];
const withNote = (table, note) => table.map((row, at) => [at ? note : 'remark', ...row, at ? note : 'other']);
const withCommas = (table) => where(table, isNumber, (number) => String(number).replace('.', ','));

/** `Y M D h m s`, with `MM DD hh` padded, and `I` and `P` or `午` for twelve hours. */
function spelled(time, pattern) {
  const [Y, MM, DD, hh, m, s] = time.toISOString().split(/\D/);
  const [P, 午] = hh < 12 ? ['AM', '上午'] : ['PM', '下午'];
  const parts = { Y, MM, DD, hh, m, s, M: +MM, D: +DD, h: +hh, I: hh % 12 || 12, P, 午 };
  return pattern.replace(/MM|DD|hh|[YMDhmsIP午]/g, (part) => parts[part]);
}

const withTimes = (pattern) => (table) => csvOf(where(table, isTime, (time) => spelled(time, pattern)));

const inTwoColumns =
  (date, clock, name = 'date') =>
  (table) => {
    const clocks = where(table, isTime, (time) => spelled(time, clock));
    return csvOf(clocks.map((row, at) => [at ? spelled(table[at].find(isTime), date) : name, ...row]));
  };

const gbkDecoder = new TextDecoder('gbk');
const GBK = new Map();
for (let code = 0xb0a1; code <= 0xd7f9; code++) {
  const bytes = Buffer.of(code >> 8, code);
  GBK.set(gbkDecoder.decode(bytes), bytes);
}
const gbk = (text) => Buffer.concat([...text].map((mark) => GBK.get(mark) ?? Buffer.from(mark)));
const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');

const LAYOUTS = {
  semicolons: (table) => csvOf(table, { delimiter: ';' }),
  tabs: (table) => csvOf(table, { delimiter: '\t' }),
  bars: (table) => csvOf(table, { delimiter: '|' }),
  "Hive's text": (table) => csvOf(table, { delimiter: '\x01' }),
  'a byte-order mark': (table) => `\ufeff${csvOf(table)}`,
  CRLF: (table) => csvOf(table, { newline: '\r\n' }),
  'quoted cells': (table) => csvOf(table, { spell: (text) => (text[0] === '"' ? text : quoted(text)) }),
  'line breaks in quotes': (table) => csvOf(withNote(table, 'one, "two"\n\nthree;\r\nfour')),
  'padded cells': (table) => csvOf(table, { spell: (text) => `  ${text} ` }),
  'padded cells between tabs': (table) => csvOf(table, { delimiter: '\t', spell: (text) => ` ${text}  ` }),
  'headers in capitals': (table) => csvOf(withHeader(table, (name) => name.toUpperCase())),
  'columns in another order': (table) => csvOf(table.map((row) => row.toReversed())),
  'extra columns': (table) => csvOf(withNote(table, '7')),
  'empty columns': (table) => csvOf(table.map((row) => ['', ...row, '', ''])),
  'a title': (table) => `九月数据\nExported 2018-09-30, by the "office"\n\n${csvOf(table)}`,
  'a title that has the name of a column': (table) => `${table[0][0]} list\n${csvOf(table)}`,
  'a title that a spreadsheet has padded': (table) => {
    const wide = withNote(table, '7');
    return csvOf([wide[0].map((_, at) => (at ? '' : table[0][0])), ...wide]);
  },
  'empty rows': (table) => csvOf(table.flatMap((row) => [[], row, row.map(() => ''), [' ']])),
  'no final newline': (table) => csvOf(table).trimEnd(),
  'all of these at once': (table) => {
    const rows = withNote(withCommas(table), 'a\r\nb').flatMap((row) => [row.toReversed(), []]);
    return `\ufeff九月\r\n${csvOf(rows, { delimiter: ';', newline: '\r\n' }).trimEnd()}`;
  },
};

const TIMES = {
  ...Object.fromEntries(
    [
      'Y/M/D h:m',
      'YMMDDhhms',
      'Y-MM-DDThh:m:s+08:00',
      'Y年M月D日 h:m:s',
      'Y-MM-DD I:m:s P',
      'Y/M/D 午I:m',
    ].map((pattern) => [`times as ${spelled(new Date('2018-09-01T20:05Z'), pattern)}`, withTimes(pattern)]),
  ),
  'date and time in two columns': inTwoColumns('Y-MM-DD', 'hh:m:s'),
  'a Chinese date beside twelve hours': inTwoColumns('Y年M月D日', 'I:m P', '日期'),
  'a date and a time as numbers': inTwoColumns('YMMDD', 'hms'),
};

const ODD_FOLDER = `九月 (2) [it's] {a,b}`;

describe.each(Object.entries(READERS))('%s', (reader, [table, count, read]) => {
  const [hasTimes, hasNumbers] = [isTime, isNumber].map((is) => table[1].some(is));
  const answerFor = async (file, options) => {
    const { rows, summary } = await read(file, options);
    const notes = summary.notes.map((note) => note.replace(/^.*\.(csv|xlsx?)/, 'FILE'));
    return { rows, kept: summary.kept, rejected: summary.rejected, notes };
  };
  let clean;
  beforeAll(async () => {
    clean = await answerFor(fileWith(csvOf(table)));
    expect(clean.rows).toHaveLength(count);
    expect(clean.rejected).toEqual({});
  });

  it.each(
    Object.entries({
      ...LAYOUTS,
      ...(hasTimes && TIMES),
      ...(hasNumbers && { 'decimal commas': (rows) => csvOf(withCommas(rows), { delimiter: ';' }) }),
    }),
  )('takes %s', async (_, write) => {
    expect(await answerFor(fileWith(write(table)))).toEqual(clean);
  });

  it('takes UTF-16 by its byte order mark', async () => {
    const bytes = utf16(csvOf(table, { newline: '\r\n' }));
    for (const file of [fileWith(bytes), fileWith(bytes.swap16())])
      expect(await answerFor(file)).toEqual(clean);
  });

  it('takes GBK when it is named, and otherwise names the flag', async () => {
    const file = fileWith(gbk(csvOf(table, { newline: '\r\n' })));
    expect(await answerFor(file, { encoding: 'gbk' })).toEqual(clean);
    const flag = /--\w+/.exec(reader)?.[0] ?? (reader === 'patches' ? '--patch' : '-');
    await expect(read(file)).rejects.toThrow(new RegExp(`not UTF-8 text.* ${flag}-encoding gbk`));
  });

  it('takes a path with spaces, quotes, brackets and Chinese, also before a wildcard', async () => {
    const folder = join(newFolder(), ODD_FOLDER);
    expect(await answerFor(fileWith(csvOf(table), '数据 (1) [a].csv', folder))).toEqual(clean);
    expect(await answerFor(join(folder, '数据 (1)*.csv'))).toEqual(clean);
  });

  it('takes a workbook', async () => {
    const rows = where(withNote(table, 'a\nb'), isTime, (time) =>
      styled(daysOf(time.toISOString().slice(0, -1)), 22),
    );
    const sheets = { 数据: [['九月'], [], ...rows], 空: [] };
    for (const file of [await workbookWith(sheets), fileWith(xlsWith(sheets), 'book.xls')])
      expect(await answerFor(file)).toEqual(clean);
  });

  it('takes text under the name .xls, and in a zip archive', async () => {
    const text = gbk(csvOf(table, { delimiter: '\t' }));
    for (const file of [fileWith(text, 'a.xls'), fileWith(await buffer(zipOf({ 'a.csv': [text] })), 'a.zip')])
      expect(await answerFor(file, { encoding: 'gbk' })).toEqual(clean);
  });

  if (hasTimes)
    it.each([
      ['one column', withTimes('MM/DD/Y hh:m')],
      ['two columns', inTwoColumns('MM/DD/Y', 'hh:m')],
    ])('does not guess day and month in %s', async (_, write) => {
      const file = fileWith(write(table));
      await expect(read(file)).rejects.toThrow(/day .*month.* --time-format dmy/);
      expect(await answerFor(file, { timeFormat: 'mdy' })).toEqual(clean);
    });

  if (hasTimes)
    it("names the flag for a spreadsheet's days", async () => {
      const days = (time) => daysOf(time.toISOString().slice(0, -1));
      const file = fileWith(csvOf(where(table, isTime, days)));
      await expect(read(file)).rejects.toThrow(/--time-format excel/);
      expect(await answerFor(file, { timeFormat: 'excel' })).toEqual(clean);
    });

  if (hasNumbers)
    it('does not guess what 1,234 is', async () => {
      const file = fileWith(csvOf(where(table, isNumber, () => '1,234')));
      await expect(read(file)).rejects.toThrow(/comma in 1,234 .* --decimal comma/);
    });
});

it('takes the order of day and month from the first dates of their own column', async () => {
  const file = fileWith('vehicle,date,time,lon,lat\na,09/13/2018,8:05,114,22\n');
  expect((await collect(tracesConvert(file))).rows).toMatchObject([{ time: '2018-09-13T08:05:00' }]);
});

it('names the flag for a column of dates that has an unusual name, and knows that of a trip', async () => {
  const trips = (date) =>
    fileWith(`card,origin,destination,${date},entry_time,exit_time\na,A,B,2018/9/1,23:50,0:10\n`);
  await expect(metroTrips(trips('when'))).rejects.toThrow(/--map date=COLUMN/);
  expect((await collect(metroTrips(trips('entry_date')))).rows).toMatchObject([
    { exited: '2018-09-02T00:10:00' },
  ]);
});

describe('a plain list of stations', () => {
  const trips =
    'card,origin,destination,entered,exited\na,Old Street,Central Station,2018/9/1 8:05,2018/9/1 8:35\n';

  it('may have "station" in a name', async () => {
    const stations = fileWith('Old Street\nCentral Station\nBank\n', 'stations.txt');
    expect((await collect(metroTrips(fileWith(trips), { stations }))).summary.notes).toEqual([]);
  });

  it('may have been copied from a page, with its no-break spaces', async () => {
    const stations = fileWith('Old\u00a0Street\nCentral\u00a0Station\n');
    expect((await collect(metroTrips(fileWith(trips), { stations }))).summary.notes).toEqual([]);
  });

  it('is not taken for the UTF-16 of the main file', async () => {
    const options = { encoding: 'utf-16le', stations: fileWith('Old Street\nBank\n') };
    await expect(metroTrips(fileWith(utf16(trips)), options)).rejects.toThrow(/--stations-encoding utf-8/);
  });
});

describe.each([
  ['watch', (file, options) => collect(platesWatch(file, options))],
  ['feed', fed],
])('plates %s', (_, follow) => {
  it('keeps line breaks in quotes together wherever a chunk ends, and lets a stray quote spoil only its line', async () => {
    const read = (plate, note) => `${plate},2018-09-01 08:05,114,22,${note}\n`;
    const long = Array.from({ length: 9000 }, (_, at) => read(`A${at}`, `"a\n${read('B1', 'c')}d"`)).join('');
    const plain = Array.from({ length: 60 }, (_, at) => read(`E${at}`, '')).join('');
    const rejects = newPath('rejects.csv');
    const file = fileWith(
      `plate,time,lon,lat,note\n${long}${read('D1', '"e')}${plain}${read('D2', '"f')}${read('C2', '')}`,
    );
    expect((await follow(file, { rejects })).summary).toMatchObject({ rows: 9063, kept: 9061 });
    expect(readCsv(rejects).map(({ row, reason }) => `${row} ${reason}`)).toEqual([
      '27002 bad_quoting',
      '27063 bad_quoting',
    ]);
  });

  it('names the cause where lines end in CR alone, and for a JSON array', async () => {
    const file = fileWith('plate,time,lon,lat,note\rA1,2018-09-01 08:05,114,22,\r');
    await expect(follow(file, {})).rejects.toThrow(/CR alone.* plates scan/);
    await expect(follow(fileWith('[{"plate":"A1"}]'), {})).rejects.toThrow(/JSON array.* plates scan/);
  });

  it('warns of rounded ids at once, and in the summary', async () => {
    const warnings = [];
    const file = fileWith(
      `plate,time,lon,lat\nA1,2018-09-01 08:05,114,22\n${'6.02141E+08,2018-09-01 08:05,114,22\n'.repeat(9000)}`,
    );
    const { summary } = await follow(file, {
      onProgress: ({ warning }) => warning && warnings.push(warning),
    });
    expect(warnings).toEqual([expect.stringMatching(/ids in "plate" were rounded/)]);
    expect(summary.notes).toEqual(warnings);
  });
});
