import { metroTrips, platesScan, tracesConvert } from 'citytrace';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { ID_WORDS, whyNoId, withoutZeroFraction } from '../../dist/table/values/ids.js';
import { fileWith } from '../support/files.js';
import { collect } from '../support/jobs.js';

const summaryOf = async (result) => (await collect(result)).summary;
const trip = (card, station) => `${card},2018-09-01 08:00,${station},in\n${card},2018-09-01 08:30,B,out\n`;
const tapsWith = (card, station = 'A') =>
  fileWith(`card,time,station,type\n${trip('x', 'A')}${trip('y', 'A')}${trip(card, station)}`);

describe.each([
  'NULL',
  ' null ',
  '"\\N"',
  '#N/A',
  'N/A',
  'NA',
  '<NA>',
  'NaN',
  'nan',
  'None',
  'Null',
  '(null)',
  'ＮＵＬＬ',
  '-',
  '#VALUE!',
])('%s', (word) => {
  it('is no card, station, vehicle or plate', async () => {
    const placed = (role) =>
      fileWith(
        `${role},time,lon,lat\n${['粤B12345', '粤B54321', word].map((id) => `${id},2018-09-01 08:00,114,22\n`).join('')}`,
      );
    expect((await summaryOf(metroTrips(tapsWith(word)))).rejected).toEqual({ missing_card: 2 });
    expect((await summaryOf(metroTrips(tapsWith('a', word)))).rejected).toEqual({ unknown_station: 2 });
    expect((await summaryOf(tracesConvert(placed('vehicle')))).rejected).toEqual({ missing_vehicle: 1 });
    expect(await summaryOf(platesScan(placed('plate')))).toMatchObject({ rows: 3, kept: 2 });
  });
});

it.each(['Nan', 'Na', 'N', 'NULL1', 'NA1', '0', '000', '9999', '1E10', 'AXXB12', '12.5'])(
  '%s is an id like any other',
  async (id) => {
    expect(await summaryOf(metroTrips(tapsWith(id, id)))).toMatchObject({ rows: 6, kept: 6 });
  },
);

it('tells the star of a name from a mask', () => {
  for (const name of ['E*TRADE Financial', '*ST康美药业', 'Toys*R*Us', 'SQ *COFFEE', 'Nation*'])
    expect(whyNoId(name), name).toBeUndefined();
  for (const id of [
    '王*明',
    '北京*科技有限公司',
    'J*hn Smith',
    'Smith J*',
    'SM*TH',
    'ABCDEF*G12',
    'Johnson**',
  ])
    expect(whyNoId(id), id).toBe('masked_id');
});

it('takes ß and SS for one letter in a station', async () => {
  const taps = fileWith(`card,time,station,type\n${trip('x', 'Seestraße')}${trip('y', 'SEESTRASSE')}`);
  const { rows } = await collect(metroTrips(taps));
  expect(rows.map((row) => row.origin)).toEqual(['Seestraße', 'Seestraße']);
});

it('is a station where the stations file lists it, or where 站 follows, but is no alias', async () => {
  const stations = fileWith('station,alias\nA,NULL\nB,NULL\nNA,\n');
  expect(await summaryOf(metroTrips(tapsWith('a', 'NA'), { stations }))).toMatchObject({ kept: 6 });
  expect(await summaryOf(metroTrips(tapsWith('a', 'NULL'), { stations }))).toMatchObject({ kept: 4 });
  expect(await summaryOf(metroTrips(tapsWith('a', 'NA站')))).toMatchObject({ kept: 6 });
});

describe.each([
  ['placeholder_id', ['000000', '999999999', 'FFFFFFFF', '00:00:00:00:00:00', '-1', '2147483647', 'Unknown']],
  ['placeholder_id', ['unlicensed', 'NOT READ', '未知', '000000.0']],
  ['masked_id', ['苏C81***', '138****1234', '6021XXXX8', '6021...28', '苏C81XXX', '张＊', '########']],
  ['rounded_id', ['6.02141E+08', '"1,23E+17"', '1e+18', '1.2345678901234568E17', '123456789012345680.0']],
])('%s', (reason, ids) => {
  it.each(ids)('rejects the card and the vehicle %s', async (id) => {
    const fixes = fileWith(
      `vehicle,time,lon,lat\nx,2018-09-01 08:00,114,22\n${id},2018-09-01 08:00,114,22\n`,
    );
    expect((await summaryOf(metroTrips(tapsWith(id)))).rejected).toEqual({ [reason]: 2 });
    expect((await summaryOf(tracesConvert(fixes))).rejected).toEqual({ [reason]: 1 });
  });
});

const cardsOf = async (...cards) => {
  const taps = fileWith(`card,time,station,type\n${cards.map((card) => trip(card, 'A')).join('')}`);
  return (await collect(metroTrips(taps))).rows.map((row) => row.card);
};

it('takes 70012.0 for 70012', async () => {
  expect(await cardsOf('70012.0', '70012', '70013.00', '70012.5')).toEqual(['70012', '70012.5', '70013']);
});

it('rejects long ids where all have zeros after their 15th digit, and only there', async () => {
  expect(await cardsOf('110101199003071000', '110101198512304000', '11010119900307123X')).toEqual([
    '11010119900307123X',
  ]);
  expect(await cardsOf('110101199003071000', '110101198512304517')).toHaveLength(2);
});

it('takes 0 for a placeholder among long numbers, and for an id among short ones', async () => {
  expect(await cardsOf('0', '602141128', '602141129')).toEqual(['602141128', '602141129']);
  expect(await cardsOf('0', '1', '2')).toEqual(['0', '1', '2']);
});

it('judges a whole column as the plain rule judges each id', async () => {
  const parts = [
    '0',
    '00000',
    '9',
    '999999',
    '1',
    '.0',
    '.',
    '-',
    '_',
    ':',
    ' ',
    '*',
    '#',
    '?',
    '\\',
    '—',
    '＊',
    '×',
    '●',
  ];
  const more = ['x', 'XXX', 'F', 'fffff', 'E+17', 'E17', 'é', '苏C', '1234567890123456', 'N'];
  const cased = fc.mixedCase(fc.constantFrom(...ID_WORDS));
  const id = fc.oneof(cased, fc.string({ unit: fc.constantFrom(...parts, ...more), maxLength: 5 }));
  const texts = fc.sample(id, 20_000).map((text) => text.trim());
  // Ordinary ids first, so that the first rows show nothing about the column.
  const all = [...Array.from({ length: 1500 }, (_, i) => `v${i}`), ...texts];
  const rows = all.map((vehicle) => ({ vehicle, time: '2018-09-01 08:00', lon: 114, lat: 22 }));
  const { rows: kept } = await collect(tracesConvert(rows, { rawText: true }));
  expect(kept.map((row) => row.vehicle)).toEqual(
    all.filter((text) => !whyNoId(text)).map(withoutZeroFraction),
  );
});
