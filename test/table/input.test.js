import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { DuckDBInstance } from '@duckdb/node-api';
import { dedupe, metroTrips, platesScan, setjoin, tracesConvert } from 'citytrace';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { fileWith, newFolder, newPath, readCsv } from '../support/files.js';
import { collect } from '../support/jobs.js';

const HEADER = ['id', 'time', 'station', 'type'];
const TAPS = [
  ['01067', '2018-09-13 08:05:00', '罗湖', 'in'],
  ['01067', '2018-09-13 08:35:00', '老街', 'out'],
];
const TRIP = {
  card: '01067',
  origin: '罗湖',
  destination: '老街',
  entered: '2018-09-13T08:05:00',
  exited: '2018-09-13T08:35:00',
};
const table = (delimiter = ',', newline = '\n', rows = [HEADER, ...TAPS]) =>
  rows.map((row) => row.join(delimiter) + newline).join('');
const CLEAN = table();
const RECORDS = TAPS.map((tap) => Object.fromEntries(tap.map((cell, i) => [HEADER[i], cell])));
const JSON_LINES = RECORDS.map((record) => `${JSON.stringify(record)}\n`).join('');
const trips = (input, options) => collect(metroTrips(input, options));
const withTimes = (...times) =>
  fileWith(`${HEADER}\n${times.map((time, i) => `A,${time},${i % 2 ? 'Y,out' : 'X,in'}\n`).join('')}`);

/** A zstd frame of one stored block. */
function zstd(text) {
  const bytes = Buffer.from(text);
  const block = (bytes.length << 3) | 1;
  return Buffer.concat([
    Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0x20, bytes.length, block & 255, block >> 8, 0]),
    bytes,
  ]);
}
const GBK = Buffer.from(
  CLEAN.replace('罗湖', '\xc2\xde\xba\xfe').replace('老街', '\xc0\xcf\xbd\xd6'),
  'latin1',
);

describe('gives the clean answer for', () => {
  it.each([
    ['semicolons', table(';')],
    ['tabs', table('\t')],
    ['bars', table('|')],
    ['CRLF and a byte-order mark', `\ufeff${table(',', '\r\n')}`],
    ['bare CR', table(',', '\r')],
    ['no final newline', CLEAN.trim()],
    ['padded cells', table(' ,\u3000')],
    ['quoted cells', CLEAN.replace(/[^,\n]+/g, '"$&"')],
    ['a title, notes and empty rows', `Taps, September\nsep=,\n\n${CLEAN.replaceAll('\n', '\n,,,\n\n')}`],
    ['Chinese headers', CLEAN.replace(HEADER.join(), '卡号,交易时间,站点名称,交易类型')],
    [
      'headers in another case and order',
      table(
        ',',
        '\n',
        [['Card No', 'TIME', 'Station', 'Type'], ...TAPS].map((row) => row.toReversed()),
      ),
    ],
    [
      'a row id beside the card',
      table(',', '\n', [['id', 'card_id', ...HEADER.slice(1)], ...TAPS.map((tap, i) => [i, ...tap])]),
    ],
    [
      'a line break in another column',
      table(',', '\n', [['note', ...HEADER], ...TAPS.map((tap) => ['"a\nb,c"', ...tap])]),
    ],
    ['date and time in two columns', CLEAN.replace('time', 'date,time').replaceAll(' ', ',')],
    [
      'a numeric date and time in two columns',
      CLEAN.replace('time', 'date,time').replaceAll(' 0', ',').replace(/[-:]/g, ''),
    ],
    ['days first', CLEAN.replaceAll('2018-09-13', '13/09/2018')],
    ['months first', CLEAN.replaceAll('2018-09-13', '9/13/2018')],
    ['no header', table(',', '\n', TAPS), { map: { card: 1, time: 2, station: 3, type: 4 } }],
    [
      'unknown headers by number',
      CLEAN.replace(HEADER.join(), 'p,q,r,s'),
      { map: { card: 1, time: 2, station: 3, type: 4 } },
    ],
    ['GBK', GBK, { encoding: 'gbk' }],
    ['UTF-16 with no mark', Buffer.from(CLEAN, 'utf16le'), { encoding: 'utf-16le' }],
    ['gzip', gzipSync(CLEAN)],
    ['zstd', zstd(CLEAN)],
    ['a JSON array', JSON.stringify(RECORDS, null, 2)],
    ['JSON pages', RECORDS.map((record) => JSON.stringify({ total: 2, data: [record] })).join('\n')],
    ['JSON Lines', JSON_LINES],
    ['JSON Lines in gzip', gzipSync(JSON_LINES)],
  ])('%s', async (_, content, options) => {
    expect(await trips(fileWith(content, "it's [a] 文件.txt"), options)).toMatchObject({
      rows: [TRIP],
      summary: { rows: 2, kept: 2 },
    });
  });

  it('a folder or a glob whose files order their columns differently', async () => {
    const folder = newFolder();
    fileWith(table(',', '\n', [HEADER, TAPS[0]]), 'a.csv', folder);
    fileWith(
      table(
        ';',
        '\n',
        [HEADER, TAPS[1]].map((row) => row.toReversed()),
      ),
      'more/b.csv',
      folder,
    );
    fileWith('', '_SUCCESS', folder);
    for (const input of [folder, join(folder, '**/*.csv'), [folder, join(folder, 'a.csv')]]) {
      expect(await trips(input)).toMatchObject({ rows: [TRIP], summary: { rows: 2, notes: [] } });
    }
  });
});

it.each([JSON_LINES, JSON.stringify(RECORDS)])(
  'keeps an id of 2^53 + 1 that JSON has as a number',
  async (json) => {
    expect((await trips(fileWith(json.replaceAll('"01067"', '9007199254740993')))).rows[0].card).toBe(
      '9007199254740993',
    );
  },
);

it('numbers rejects by line, through titles, line breaks and many pieces', async () => {
  const filler = Array.from({ length: 3000 }, (_, i) =>
    TAPS.map((tap) => `"c\n${i}",${tap.slice(1)}\n`).join(''),
  ).join('');
  const path = fileWith(
    `Title\n${HEADER}\n${filler}A,never,X,in\n${HEADER}\n"B,2018-09-01 08:00,X,in\nC,2018-09-01 08:00\n`,
  );
  const rejects = newPath('rejects.csv');
  expect((await trips(path, { rejects, memory: '1MB' })).rows).toHaveLength(3000);
  expect(readCsv(rejects).map(({ file, row, reason }) => [file, row, reason])).toEqual(
    ['bad_time', 'repeated_header', 'bad_quoting', 'bad_field_count'].map((reason, i) => [
      path,
      `${12_003 + i}`,
      reason,
    ]),
  );
});

describe('day and month', () => {
  it('are never guessed', async () => {
    const path = withTimes('01/02/2018 08:00', '01/02/2018 08:30');
    await expect(trips(path)).rejects.toThrow(
      /whether 01\/02\/2018 has the day or the month first.*--time-format dmy/,
    );
    expect((await trips(path, { timeFormat: 'mdy' })).rows[0].day).toBe('2018-01-02');
  });

  it('are settled by a date far down the file', async () => {
    const path = withTimes(
      ...Array(20_000).fill(['01/02/2018 08:00', '01/02/2018 08:30']).flat(),
      '01/13/2018 08:00',
    );
    expect((await trips(path)).rows[0].day).toBe('2018-01-02');
  });

  it('stop the run when the file has both orders', async () => {
    await expect(trips(withTimes('13/01/2018 08:00', '01/13/2018 08:30'))).rejects.toThrow(
      /has the day first, but/,
    );
  });
});

describe('the local clock', () => {
  it('is a constant offset, if the times have one', async () => {
    const { rows } = await trips(withTimes('2018-09-01T05:00:00+08:00', '2018-09-01T05:30:00.25+08:00'), {
      from: '2018-09-01 05:00',
    });
    expect(rows).toMatchObject([
      { day: '2018-09-01', entered: '2018-09-01T05:00:00+08:00', exited: '2018-09-01T05:30:00.250+08:00' },
    ]);
  });

  it.each([
    ['UTC', ['2018-08-31T21:00:00Z', '2018-08-31T21:30:00Z']],
    ['Unix seconds', ['1535749200', '1535751000']],
    ['several offsets', ['2018-09-01T05:00:00+08:00', '2018-09-01T06:30:00+09:00']],
    ['times with and without offsets', ['2018-09-01 05:00:00', '2018-09-01T05:30:00+08:00']],
  ])('is asked for when the file has %s', async (_, times) => {
    await expect(trips(withTimes(...times))).rejects.toThrow(/--timezone/);
    const { rows } = await trips(withTimes(...times), { timezone: 'Asia/Shanghai' });
    expect(rows).toMatchObject([
      { day: '2018-09-01', entered: '2018-09-01T05:00:00+08:00', exited: '2018-09-01T05:30:00+08:00' },
    ]);
  });
});

it.each([
  ['other bytes than UTF-8', GBK, /not UTF-8 text.*--encoding gbk/],
  ['UTF-16 with no mark', Buffer.from(CLEAN, 'utf16le'), /--encoding utf-16le/],
  [
    'the wrong layout',
    CLEAN.replaceAll('2018-09-13', 'day 13'),
    /most rows cannot be parsed.*Row 2 .*bad_time:\n {2}01067,day 13/,
  ],
  ['dates with no time of day', CLEAN.replace(/ 08:.5:00/g, ''), /no time of day/],
  ['JSON that is cut short', JSON.stringify(RECORDS).slice(0, -1), /cut short after record 2/],
  ['zstd that is cut short', zstd(CLEAN).subarray(0, 40), /zstd data is truncated/],
  ['a line without end', Buffer.alloc(17 * 2 ** 20, 'x'), /longer than 16 MiB/],
])('names the cause for %s', async (_, content, message) => {
  await expect(trips(fileWith(content))).rejects.toMatchObject({
    kind: 'input',
    message: expect.stringMatching(message),
  });
});

it('names the flag for a side file that has passed for GBK', async () => {
  const cameras = fileWith('卡口名称,经度,纬度\n东门,114,22\n');
  const reads = fileWith('plate,time,camera\nA12345,2018-09-01 08:00,k\n');
  await expect(platesScan(reads, { encoding: 'gbk', cameras })).rejects.toThrow(
    /add --cameras-encoding utf-8/,
  );
  await expect(platesScan(reads, { encoding: 'gbk', cameras, lang: 'zh' })).rejects.toThrow(
    /--map cameras\.camera=COLUMN,cameras\.lon=[^]*请加上 --cameras-encoding/,
  );
});

it('rejects short and long rows where every line ends in a space', async () => {
  const lines = [
    'vehicle time lon lat speed_mps',
    'A 1600000000 114.1 22.5 7',
    'A 1600000001 22.5 7',
    'A 1600000002 9 114.1 22.5 7',
  ];
  for (const second of [3, 4, 5]) lines.push(`A 160000000${second} 114.1 22.5 7`);
  const { summary } = await tracesConvert(fileWith(lines.map((line) => `${line} \n`).join(''), 'fixes.txt'));
  expect(summary).toMatchObject({ kept: 4, rejected: { bad_field_count: 2 } });
});

it('takes a plain list of stations in another encoding than the taps', async () => {
  const options = { encoding: 'gbk', stations: fileWith('罗湖站\n老街\n', 'stations.txt') };
  await expect(trips(fileWith(GBK), options)).rejects.toThrow(/--stations-encoding utf-8/);
  expect((await trips(fileWith(GBK), { ...options, stationsEncoding: 'utf-8' })).rows).toMatchObject([
    { origin: '罗湖站' },
  ]);
});

it('reads Parquet that has text as bytes, and ids as doubles', async () => {
  const path = newPath('taps.parquet');
  const database = await (await DuckDBInstance.create()).connect();
  await database.run(
    `COPY (SELECT 9000000153::DOUBLE AS id, time, encode(station) AS station, type FROM '${fileWith(CLEAN)}') TO '${path}'`,
  );
  expect((await trips(path)).rows).toMatchObject([{ ...TRIP, card: '9000000153' }]);
});

it('reads the values of JSON Lines as JSON.parse does, however a line is spaced or broken', async () => {
  const text = fc
    .string({ unit: fc.constantFrom(...'a1 ,:{}"\\\n粤　\u00a0'), maxLength: 20 })
    .map((value) => JSON.stringify(value));
  const value = fc.oneof(
    text,
    fc.constantFrom(
      'null',
      'true',
      'false',
      '0',
      '-0',
      '-12',
      '1.5',
      '1.50',
      '1e3',
      '01',
      '1.',
      '[1]',
      '{"v":1}',
      'nul',
      '',
    ),
  );
  const space = fc.constantFrom('', '', ' ', '\t');
  const member = fc
    .tuple(space, fc.constantFrom('"v"', '"w"', '"\\u0076"', '"vv"'), space, space, value, space)
    .map((parts) => parts.toSpliced(3, 0, ':').join(''));
  const line = fc.tuple(
    fc.array(member, { maxLength: 3 }),
    fc.constantFrom('}', '}', '}', '} ', '}x', ',}', ''),
  );
  const lines = fc
    .sample(line, 5000)
    .map(([members, end]) => `{${['"id":"a","time":1,"lon":1,"lat":1', ...members]}${end}`);
  const expected = lines.flatMap((json) => {
    try {
      const { v = null } = JSON.parse(json);
      return [(typeof v === 'string' ? v.trim() : v === null ? '' : JSON.stringify(v)) || null];
    } catch {
      return [];
    }
  });
  const good = new Array(5000).fill('{"id":"a","time":1,"lon":1,"lat":1,"v":"x"}');
  const { rows } = await collect(
    tracesConvert(fileWith([...good, ...lines].join('\n'), 'input.jsonl'), { keep: 'v' }),
  );
  expect(rows.slice(good.length).map(({ v }) => v)).toEqual(expected);
});

it('loses no row above the wider header of a joined file', async () => {
  const { summary, rows } = await collect(
    metroTrips(fileWith(`${CLEAN}id,date,time,station,type\n2,2018-09-13,08:05,罗湖,in\n`)),
  );
  expect([summary.rows, rows]).toMatchObject([4, [TRIP]]);
});

it("takes an exit's date from its own column", async () => {
  const input = fileWith(`卡号,进站站点,出站站点,进站日期,进站时间,出站日期,出站时间
    1,A,B,2018-09-01,23:50,2018-09-02,00:20
    2,A,B,2018-09-01,08:00,2018-09-03,08:30
    3,A,B,2018-09-01,23:50,2018-09-01,00:20`);
  const { summary, rows } = await collect(metroTrips(input));
  expect(rows).toMatchObject([{ card: '1', exited: '2018-09-02T00:20:00' }]);
  expect(summary.rejected).toEqual({ too_long: 1, exit_before_entry: 1 });
});

it('does not cut the only column of a CSV file into words', async () => {
  const { rows } = await collect(dedupe(fileWith('Acme Ltd\nAcme Foods\nAcme Ltd\n'), { same: '1' }));
  expect(rows.map(({ a, b }) => `${a} ${b}`)).toEqual(['1 3']);
});

it.each([
  ['numbered, with spaces', 'no station\n1 罗湖站\n2 老街站\n', {}],
  [
    'of one line of UTF-16, in which 上 has the byte of a line end',
    Buffer.from('\ufeff罗湖站,上', 'utf16le'),
    { stationsEncoding: 'utf-16le', map: { 'stations.station': 1 } },
  ],
])('reads a list of stations %s', async (_, content, options) => {
  const stations = fileWith(content, 'stations.txt');
  const { rows } = await collect(metroTrips(fileWith(CLEAN), { ...options, stations }));
  expect(rows).toMatchObject([{ origin: '罗湖站' }]);
});

it('asks whether two columns with no names are a table or sets', async () => {
  await expect(setjoin(fileWith('1\ta\n2\ta\n', 'a.txt'), { threshold: 1 })).rejects.toThrow(
    '--map id=1,token=2',
  );
});
