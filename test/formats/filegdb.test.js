import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { parcelsAudit, parcelsClip, parcelsLoad, parcelsQuery } from 'citytrace';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Cursor } from '../../dist/formats/filegdb/cursor.js';
import { geometryOfShape } from '../../dist/formats/filegdb/geometry.js';
import { signedArea } from '../../dist/geo/geometry.js';
import { openZip, zipOf } from '../../dist/io/archives/zip.js';
import { fileWith, newFolder, newPath } from '../support/files.js';
import { collect } from '../support/jobs.js';

// GDAL wrote this file, from make-geodatabase.py.
const ZIP = fileURLToPath(new URL('survey.gdb.zip', import.meta.url));
const FILES = {};
for (const entry of (await openZip('', ZIP)).entries)
  if (!entry.name.endsWith('/')) FILES[entry.name] = await buffer(entry.read());
const [DLTB, DLTB_INDEX] = ['a00000009.gdbtable', 'a00000009.gdbtablx'];

function unpacked() {
  const folder = newFolder();
  for (const [name, bytes] of Object.entries(FILES)) fileWith(bytes, name, folder);
  return join(folder, 'survey.gdb');
}

const zipped = async (files) =>
  fileWith(await buffer(zipOf(Object.fromEntries(files.map(([name, bytes]) => [name, [bytes]])))), 'a.zip');

async function featuresOf(input, options) {
  const store = newPath('a.parcels');
  await parcelsLoad(input, { store, ...options });
  return (await collect(parcelsQuery({ store }))).rows;
}

const areasOf = async (input, options) =>
  (
    await collect(
      parcelsClip(input, input, {
        layer: 'DLTB',
        patchLayer: 'JBNT',
        erase: true,
        area: 'planar',
        ...options,
      }),
    )
  ).rows.map(({ properties }) => properties.area_m2);

it.each([
  ['zipped', () => ZIP],
  ['as a folder', () => `${unpacked()}/`],
  ['in a folder', () => dirname(unpacked())],
  [
    'zipped with no folder',
    () => zipped(Object.entries(FILES).map(([name, bytes]) => [name.split('/')[1], bytes])),
  ],
  ['zipped beside a list', () => zipped([...Object.entries(FILES), ['清单.csv', Buffer.from('a,b\n')]])],
])('reads holes, parts and a half circle, %s', async (_, input) => {
  expect(await areasOf(await input())).toEqual([5000, 9000, 3926.99]);
});

it('reads every type of cell, and object ids past blocks that the index leaves out', async () => {
  const rows = (await featuresOf(ZIP, { layer: 'dltb', id: 'objectid' })).map(({ properties }) => properties);
  expect(rows.map(({ OBJECTID, DLMC, TBMJ }) => [OBJECTID, DLMC, TBMJ])).toEqual([
    [90_000, null, 0],
    [1, '水田', 9900.5],
    [2, '乔木林地', 9000],
    [5000, '坑塘水面', null],
  ]);
  expect(rows[1]).toMatchObject({
    small: -1,
    single: 0.1,
    large: String(2n ** 60n),
    day: '2019-12-31',
    time: '2019-12-31T08:30:15+00:00',
  });
});

it('reads points and lines with their heights', async () => {
  const [[mark], [road]] = [
    await featuresOf(ZIP, { layer: 'marks' }),
    await featuresOf(ZIP, { layer: 'roads' }),
  ];
  expect(mark.geometry.coordinates).toEqual([38_500_001, 3_400_002, 3.5]);
  expect(road.geometry.coordinates).toEqual([
    [38_500_000, 3_400_000, 1],
    [38_499_995, 3_400_007, -2],
  ]);
});

it("lists its layers, and takes a control's by its name", async () => {
  await expect(featuresOf(ZIP)).rejects.toThrow('Choose one with --layer: DLTB, JBNT, marks, roads');
  const options = { parcels: ZIP, layer: 'DLTB', patchLayer: 'DLTB', area: 'planar' };
  const controls = { control: { JBNT: ZIP, other: ZIP }, controlLayer: 'other=JBNT' };
  const { rows } = await collect(parcelsAudit(ZIP, { ...options, ...controls }));
  expect(rows.slice(0, 3).map(({ layer, area_m2: area }) => [layer, area])).toEqual([
    ['parcels', 9900],
    ['JBNT', 4900],
    ['other', 4900],
  ]);
});

it('does not choose between a geodatabase and a Shapefile in one archive', async () => {
  const both = await zipped([...Object.entries(FILES), ['patches.shp', Buffer.from('x')]]);
  await expect(areasOf(both)).rejects.toThrow(/a\.zip\/survey\.gdb or .*patches\.shp/);
  expect(await areasOf(`${both}/survey.gdb`)).toHaveLength(3);
});

it('refuses one that lacks a file or is cut short, and survives any damage', async () => {
  const folder = unpacked();
  const whole = {
    [DLTB]: readFileSync(join(folder, DLTB)),
    [DLTB_INDEX]: readFileSync(join(folder, DLTB_INDEX)),
  };
  for (const [name, bytes] of Object.entries(whole)) {
    rmSync(join(folder, name));
    await expect(areasOf(folder)).rejects.toThrow(/missing|damaged/);
    writeFileSync(join(folder, name), bytes.subarray(0, bytes.length >> 1));
    await expect(areasOf(folder)).rejects.toThrow(/damaged/);
    writeFileSync(join(folder, name), bytes);
  }
  await fc.assert(
    fc.asyncProperty(fc.nat(whole[DLTB].length - 1), fc.nat(255), async (at, byte) => {
      writeFileSync(join(folder, DLTB), Buffer.from(whole[DLTB]).fill(byte, at, at + 1));
      const outcome = await areasOf(folder).then(
        () => 'CitytraceError',
        ({ name }) => name,
      );
      expect(outcome).toBe('CitytraceError');
    }),
    { numRuns: 60 },
  );
});

// GDAL writes only arcs through a point. ArcGIS also has these.
it.each([
  ['an arc about a centre', 1, [0, 0], 0x8, (Math.PI * 900) / 2],
  ['the same, clockwise', 1, [0, 0], 0, (-Math.PI * 900) / 2],
  ['half an ellipse', 5, [0, 0, 0, 30, 0.5], 0x800, (Math.PI * 450) / 2],
  ['a Bézier curve', 4, [10, 30, -10, 30], undefined, 900],
])('cuts %s', (_, kind, numbers, bits, area) => {
  const general = [0xb3, 0x80, 0x80, 0x80, 0x02];
  const [counts, box, steps] = [
    [3, 1, 1],
    [0, 0, 0, 0],
    [30, 0, 0x40 | 60, 0, 60, 0],
  ];
  const bytes = Buffer.concat([
    Buffer.from([...general, ...counts, ...box, ...steps, 0, kind]),
    Buffer.from(Float64Array.from(numbers).buffer),
    Buffer.from(Uint32Array.from(bits === undefined ? [] : [bits]).buffer),
  ]);
  const { parts } = geometryOfShape(new Cursor(bytes), { x: [0, 1], y: [0, 1] }, false);
  expect(signedArea(parts[0][0])).toBeCloseTo(area, 0);
});
