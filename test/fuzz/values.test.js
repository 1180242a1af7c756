import fc from 'fast-check';
import { expect, it } from 'vitest';
import { INPUT } from '../../dist/command/shared.js';
import { codeOf, crsOf, crsOfCode, isSameCrs, nameOf, projectionOf } from '../../dist/geo/crs.js';
import { WGS84 } from '../../dist/geo/crs.js';
import { planReprojection, reproject } from '../../dist/geo/reprojection.js';
import { toProjJson, toWkt } from '../../dist/geo/crs-text.js';
import { readGeoJson, writeGeoJson } from '../../dist/geo/geojson.js';
import { BadGeometry } from '../../dist/geo/geometry.js';
import { readWkb, writeWkb } from '../../dist/geo/wkb.js';
import { readWkt } from '../../dist/geo/wkt.js';
import { sizeOfJson } from '../../dist/formats/json/json-size.js';
import { parseRecord } from '../../dist/formats/json/line-rows.js';
import { planDecimals, readNumber } from '../../dist/table/values/numbers.js';
import { TimeParser } from '../../dist/table/time/parser.js';
import { parseDuration, parseLength, parseSize, parseSpeed } from '../../dist/command/units.js';
import { numberText, styleOf } from '../../dist/formats/workbook/numbers.js';
import { answerOf, damagedBytes, damagedJson, damagedText, runs } from './damage.js';

// Each parser gives an answer that makes sense, or the error that is meant for bad input.

const check = (count, ...property) => fc.assert(fc.property(...property), runs(count));
const texts = (...samples) => damagedText(samples);

it('reads quantities', () =>
  check(200, texts('90s', '1.5km', '120 km/h', '.5GiB', '18h', '0'), (text) => {
    for (const parse of [parseDuration, parseLength, parseSize, parseSpeed]) {
      const value = answerOf(() => parse('--flag', String(text))) ?? 0;
      expect(value >= 0 && value <= Number.MAX_SAFE_INTEGER).toBe(true);
    }
  }));

it('reads numbers', () =>
  check(300, texts('-1,234.5', '1.234,5e+3', "1'234'567", '114.05°', '１２,５'), (text) => {
    const planned = answerOf(() => planDecimals([String(text)], 0x3b));
    for (const mark of [planned, '.', ','])
      expect(Math.abs(answerOf(() => readNumber(String(text), mark, 'a')))).not.toBe(Infinity);
  }));

it.each([
  ['digits that are no number', () => readNumber(`${'9'.repeat(1e6)}x`, '.', 'a'), NaN],
  ['digits that are no quantity', () => parseLength('--flag', `${'9'.repeat(1e6)}!`), undefined],
  ['spaces in WKT', () => answerOf(() => readWkt(`POINT${' '.repeat(1e6)}x`), BadGeometry), undefined],
  ['a JSON string that never ends', () => parseRecord(`{"${'9'.repeat(16)}${'\\"'.repeat(1e6)}`), undefined],
  ['PROJJSON that is no JSON', () => crsOf('{}4326'), undefined],
  ['a name of no system', () => crsOf('epsg'.repeat(1e6)), undefined],
])('gets to the end of %s', (_, call, answer) => expect(answerOf(call)).toBe(answer));

const TIMES = [
  ['2018-09-01T08:05:00.25+08:00'],
  ['2018年9月1日 下午8:05:00'],
  ['Sat, 1 Sep 2018 8:05 PM'],
  ['20180901080500'],
  ['31/12/9999 23:59', 'dmy'],
  ['01/09/18 08:05', '%d/%m/%y %H:%M'],
  ['1000.01.01 8:05 am Z', "yyyy.MM.dd' 'h:mm a X"],
  ['1535760300.5', 'unix'],
  ['43344.25', 'excel'],
  ['1:08:05:00', 'seconds'],
];

it.each(TIMES)('reads times such as %s', (time, format) =>
  check(
    60,
    texts(time),
    format ? fc.oneof(fc.constant(format), texts(format)) : fc.constant(undefined),
    fc.oneof(fc.constantFrom(undefined, 'America/Santiago'), texts('UTC+08:00', 'Asia/Shanghai')),
    (...given) => {
      const [text, format, zone] = given.map((one) => one && String(one));
      const microseconds = answerOf(() => new TimeParser({ format, zone }).parseText(text)) || 0;
      expect(new Date(microseconds / 1000).getUTCFullYear()).toBeGreaterThanOrEqual(999);
      expect(new Date(microseconds / 1000).getUTCFullYear()).toBeLessThanOrEqual(10_000);
    },
  ),
);

it('reads --map', () =>
  check(300, texts('card=card_no,time=3', 'stations.station = 站名，type=a,b'), (text) => {
    const map = answerOf(() => INPUT.map.fromText(String(text)));
    for (const part of Object.entries(map ?? {}).flat()) expect(part.trim()).not.toBe('');
  }));

it("reads a spreadsheet's numbers and their formats", () =>
  check(
    200,
    texts('43344.336805555555', '6.02141E+17', '-007'),
    texts('yyyy\\-mm\\-dd hh:mm', '[$-804]0.00E+00', '[h]:mm', '"No. "00000'),
    fc.boolean(),
    (stored, code, countsFrom1904) => {
      const text = answerOf(() => numberText(String(stored), styleOf(164, String(code)), { countsFrom1904 }));
      if (!/NaN|Infinity/.test(stored)) expect(text).not.toMatch(/NaN|Infinity|undefined/);
    },
  ));

it('reads a JSON record whenever JSON.parse does', () =>
  check(300, texts('{"id":12345678901234567890,"a":"x\\"y\\\\","b":[1.5e3,{"c":null}]}'), (given) => {
    const text = String(given);
    const [ours, theirs] = [answerOf(() => parseRecord(text)), answerOf(() => JSON.parse(text), SyntaxError)];
    if (text.trim()[0] === '{' && theirs) expect(Object.keys(ours)).toEqual(Object.keys(theirs));
  }));

it('measures JSON as parsing it would', () => {
  const depthOf = (value) =>
    value && typeof value === 'object' ? 1 + Math.max(0, ...Object.values(value).map(depthOf)) : 0;
  check(300, fc.jsonValue(), (value) => {
    expect(sizeOfJson(JSON.stringify(value))).toMatchObject({ deepest: depthOf(value), unclosed: 0 });
  });
});

const WKT = [
  'GEOMETRYCOLLECTION (MULTIPOINT ((1 2), 3 4), POLYGON EMPTY, MULTIPOLYGON Z (((0 0 1, 1 0 1, 1 1 1, 0 0 1))))',
  'SRID=4326;MULTILINESTRING((1 2,3 4.5),(5 6,7e1 8))',
  'POINT ZM (1 2 3 4)',
];
const [POLYGONS, LINES] = WKT.map(readWkt);

it.each([
  ['WKT', texts(...WKT, Buffer.from(writeWkb(LINES)).toString('hex')), (text) => readWkt(String(text))],
  ['WKB', fc.oneof(damagedBytes(writeWkb(POLYGONS)), damagedBytes(writeWkb(LINES))), readWkb],
  [
    'GeoJSON',
    damagedJson({
      type: 'GeometryCollection',
      geometries: [POLYGONS, LINES].map(writeGeoJson).map(JSON.parse),
    }),
    (json) => readGeoJson(JSON.parse(json)),
  ],
])('reads %s geometry', (_, inputs, read) =>
  check(400, inputs, (input) => {
    const geometry = answerOf(() => read(input), BadGeometry);
    if (geometry) expect(readWkb(writeWkb(geometry))?.parts.length ?? 1).toBe(geometry.parts.length);
  }),
);

function unlessUnplaced(move) {
  try {
    return reproject(move, LINES);
  } catch (error) {
    if (error instanceof BadGeometry) return undefined;
    throw error;
  }
}

it('rejects the positions that a projection cannot place', () => {
  const farSide = planReprojection('lines', WGS84, crsOf('+proj=ortho +lon_0=180 +datum=WGS84'));
  expect(() => reproject(farSide, LINES)).toThrow(BadGeometry);
});

const GRID = crsOfCode(4549);

it.each([
  ['a code', texts('urn:ogc:def:crs:EPSG::4549', 'EPSG:4326', 'CRS84')],
  ['WKT', texts(GRID.definition, WGS84.definition)],
  [
    'a PROJ string (long)',
    texts('+proj=lcc +lat_1=25 +lat_2=47 +lon_0=105 +x_0=0 +ellps=krass +towgs84=1,2,3 +units=m'),
  ],
  ['PROJJSON', fc.oneof(texts(JSON.stringify(toProjJson(GRID))), damagedJson(toProjJson(GRID)))],
])('reads a coordinate system from %s', (_, inputs) =>
  check(40, inputs, (text) => {
    const crs = answerOf(() => crsOf(String(text)));
    if (!crs) return;
    const uses = () => [nameOf(crs), toWkt(crs), toProjJson(crs), codeOf(crs), isSameCrs(crs, GRID)];
    expect(answerOf(uses)[1]).toBeTypeOf('string');
    if (!projectionOf(crs)) return;
    for (const pair of [
      [crs, WGS84],
      [WGS84, crs],
    ]) {
      const move = answerOf(() => planReprojection('lines', ...pair));
      const moved = move && answerOf(() => unlessUnplaced(move));
      expect(moved?.parts.flat(2).every(Number.isFinite)).not.toBe(false);
    }
  }),
);
