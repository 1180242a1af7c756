import { dirname } from 'node:path';
import { generateMetro, generateParcels, generatePlates, generateTraces, inspect } from 'citytrace';
import { expect, it } from 'vitest';
import { citytrace, shell } from '../support/cli.js';
import { fileWith, newPath } from '../support/files.js';
import { workbookWith } from '../table/workbooks.js';

const inspected = async (text, options, name) => (await inspect(fileWith(text, name), options))[0];

it('shows the columns, the roles, the time, the first rows and the next command', () => {
  const file = fileWith(
    '九月\n\n站点;卡号;交易时间;类型;备注\n老街;01067;2018年9月1日 下午8:05:00;进站;\x1b[2J\n',
    '九月 taps.csv',
  );
  expect(citytrace(['inspect', '九月 taps.csv'], { cwd: dirname(file) }).stdout).toBe(
    [
      '九月 taps.csv',
      '  Format   UTF-8 text separated by semicolons, with the header on row 3',
      '  Columns  站点, 卡号, 交易时间, 类型, 备注',
      '  Holds    metro taps or trips',
      '  Roles    card=卡号, time=交易时间, station=站点, type=类型',
      '  Time     year first: 2018年9月1日 下午8:05:00 is read as 2018-09-01T20:05:00',
      '  Rows     老街 | 01067 | 2018年9月1日 下午8:05:00 | 进站 | \\u001b[2J',
      "  Next     citytrace metro companions '九月 taps.csv' -o pairs.csv",
      '',
    ].join('\n'),
  );
});

it.each([
  ['metro taps or trips', "it's $(taps).parquet", (output) => generateMetro({ cards: 20, days: 2, output })],
  ['vehicle fixes', 'fixes.xlsx', (output) => generateTraces({ vehicles: 2, output })],
  ['plate reads', 'reads.jsonl.gz', (output) => generatePlates({ vehicles: 20, days: 1, output })],
  ...['gpkg', 'shp', 'csv', 'parquet', 'geojson', 'xlsx'].map((format) => [
    'features',
    `parcels.${format}`,
    (output) => generateParcels({ parcels: 9, output }),
  ]),
])('knows %s in %s, and gives a command that runs', async (holds, name, generate) => {
  const file = newPath(name);
  await generate(file);
  const [found] = await inspect(file);
  expect(found).toMatchObject({ holds, missing: [], rows: expect.objectContaining({ length: 5 }) });
  expect(shell(found.next.replace('PATCHES', file), { cwd: dirname(file) }).status).toBe(0);
});

it('names the role that has no column, and takes --map', async () => {
  const text = 'ticket,time,station,type\n1,2018-09-01 08:00,A,in\n';
  expect(await inspected(text)).toMatchObject({
    missing: ['card'],
    next: expect.stringMatching(/--map card=COLUMN$/),
  });
  expect(await inspected(text, { map: { card: 'ticket' } })).toMatchObject({
    missing: [],
    next: expect.stringMatching(/--map card=ticket$/),
  });
});

it.each([
  ['1535789100', { format: 'Unix seconds', read: '2018-09-01T08:05:00Z' }, /^$/],
  ['13/09/2018 8:05', { format: 'day first', read: '2018-09-13T08:05:00' }, /^$/],
  ['01/09/2018 8:05', { format: 'day or month first', read: undefined }, /--time-format dmy/],
  ['soon', { format: 'unknown' }, /--time-format/],
])('tells how %s is read', async (written, expected, note) => {
  const { time, notes } = await inspected(`vehicle,time,lon,lat\na,${written},114,22\n`);
  expect(time).toEqual({ written, ...expected });
  expect(notes.join()).toMatch(note);
});

it.each([
  [['01/13'], { format: 'month first', read: '2018-01-02T08:05:00' }, /^$/],
  [['13/01'], { format: 'day first', read: '2018-02-01T08:05:00' }, /^$/],
  [['13/01', '01/13'], { format: 'day or month first' }, /has the day first, but .* the month/],
])('takes the order of day and month from the late dates %s', async (late, expected, note) => {
  const rows = [...Array(1500).fill('01/02'), ...late].map((date) => `a,${date}/2018 8:05,114,22\n`);
  const { time, notes } = await inspected(`vehicle,time,lon,lat\n${rows.join('')}`);
  expect(time).toEqual({ written: '01/02/2018 8:05', ...expected });
  expect(notes.join()).toMatch(note);
});

it('notes a --sheet that applies to nothing, once', async () => {
  const { notes } = await inspected('vehicle,time,lon,lat\na,2018-09-01 8:05,114,22\n', { sheet: [2, 2] });
  expect(notes).toEqual([expect.stringMatching(/^--sheet 2 was not used/)]);
});

it('suggests something for tables that no job knows', async () => {
  expect(await inspected('name,lon,lat\nTea House,114,22\n')).toMatchObject({
    columns: ['name', 'lon', 'lat'],
    rows: [['Tea House', '114', '22']],
    next: expect.stringMatching(/dedupe .* --within 25m/),
  });
  for (const id of ['camera', 'I_ID'])
    expect((await inspected(`${id},lon,lat\n1,114,22\n`)).holds).toBe('cameras');
  expect((await inspected('{"l":[{"st":[{"n":"老街","sl":"114,22"}]}]}')).holds).toBe('stations');
  expect((await inspected('1 2 3\n4 5\n', {}, 'sets.txt')).next).toMatch(/setjoin/);
});

it.each([
  ['card,time,station,type\na,2018-09-01T00:00Z,A,in\n', '--timezone ZONE', ['ZONE', 'Asia/Shanghai']],
  ['card,time,station,type\na,01/09/2018 8:05,A,in\n', '--time-format DMY_OR_MDY', ['DMY_OR_MDY', 'dmy']],
  ['vehicle;t;X;Y\na;2018-09-01 08:00;116,39;39,9\n', '--map lon=X,lat=Y'],
  ['plate,time,x,y\nA1,2018-09-01 08:00,39.9,116.39\n', '--map lon=y,lat=x'],
  ['Places,,\n\nname,lon,lat\nTea House,114,22\n', '--within 25m -o new-pairs.csv'],
])('gives a command with the flags that would stop a run: %j', async (text, end, filledIn = ['', '']) => {
  const { file, next } = await inspected(text, {}, 'pairs.csv');
  expect(next.slice(-end.length)).toBe(end);
  expect(shell(next.replace(...filledIn), { cwd: dirname(file) }).status).toBe(0);
});

it('shows each sheet of a workbook', async () => {
  const book = await workbookWith({
    taps: [
      ['card', 'time', 'station', 'type'],
      ['6.02141E+08', '2018-09-01 08:00', 'A', 'in'],
    ],
    empty: [],
    list: [['station'], ['A']],
  });
  expect(await inspect(book)).toMatchObject([
    {
      next: expect.stringMatching(/--sheet taps$/),
      notes: [expect.stringMatching(/ids in "card" were rounded/)],
    },
    { next: expect.stringMatching(/--sheet stations:list$/) },
  ]);
});

it('looks at the start of a pipe that never ends, and names the flag for other encodings', () => {
  expect(shell('(echo id,token; yes a,b || true) | citytrace inspect -').stdout).toMatch(
    /setjoin - --threshold/,
  );
  const { status, stderr } = citytrace(['inspect', fileWith(Buffer.from('bfa8bac52c610a312c320a', 'hex'))]);
  expect([status, stderr]).toEqual([1, expect.stringContaining('--encoding gbk')]);
});

it('names the encoding that a byte order mark gives', async () => {
  expect((await inspected(Buffer.from('\ufeffid,token\na,b\n', 'utf16le'))).format).toMatch(/^UTF-16LE/);
});
