import { generateParcels, parcelsAudit, parcelsLoad } from 'citytrace';
import fc from 'fast-check';
import readWorkbook from 'read-excel-file/node';
import { describe, expect, it } from 'vitest';
import { readGeoJson } from '../../dist/geo/geojson.js';
import { stackedArea } from '../../dist/geo/overlay/stacked.js';
import { apportion } from '../../dist/jobs/parcels/audit/apportion.js';
import { pageIn } from '../../dist/report/html.js';
import { areaOf } from '../geo/shapes.js';
import { citytrace } from '../support/cli.js';
import { DATA, fileWith, newPath, readCsv, readText, realFile } from '../support/files.js';
import { collect, RESOURCES } from '../support/jobs.js';
import { box, square } from './features.js';

const METRES = { crs: 'metres', patchCrs: 'metres' };
const audit = (patches, parcels, options) =>
  collect(parcelsAudit(patches, { parcels, ...METRES, ...options }));
const linesOf = ({ rows }) => rows.map((row) => Object.values(row).join(' '));
const total = (values) => values.reduce((a, b) => a + b, 0);
const wholeOf = (rows, name, decimals) => total(rows.map((row) => Math.round(row[name] * 10 ** decimals)));

/** With no system, so that it is taken to be in the parcels'. */
const controlFile = (boxes) =>
  fileWith(
    `geometry\n${boxes.map((corners) => `"POLYGON ((${box(...corners).map((point) => point.join(' '))}))"\n`).join('')}`,
  );

const FIELDS = [
  square([0, 0, 100, 100], { DLBM: '0101', DLMC: '水田', TBMJ: 10_100, KCXS: 0.1 }),
  square([100, 0, 200, 100], { DLBM: '0301', DLMC: '林地', TBMJ: 10_000, KCXS: null }),
];
const PATCH = [square([50, 0, 250, 20], { JCBH: 'A' })];

it('gives each class its area, then the ground under no parcel, then each control that lies there', async () => {
  const control = {
    farmland: controlFile([
      [0, 0, 70, 100],
      [60, 0, 80, 100],
    ]),
    elsewhere: controlFile([[0, 50, 70, 100]]),
  };
  const patches = [...PATCH, square([900, 0, 910, 10], { JCBH: 'B' })];
  const result = await audit(patches, FIELDS, { control });
  expect(Object.keys(result.rows[0])).toEqual(['patch', 'layer', 'class', 'area_m2', 'patch_share']);
  expect(linesOf(result)).toEqual([
    'A parcels 林地 2000 0.5',
    'A parcels 水田 1000 0.25',
    'A parcels  1000 0.25',
    'A farmland  600 0.15',
    'B parcels  100 1',
  ]);
  expect(result.summary.counts).toMatchObject({
    patches: 2,
    area_m2: 4100,
    uncovered_m2: 1100,
    overlap_m2: 0,
  });
});

const anyBox = fc
  .tuple(fc.nat(9), fc.nat(9), fc.integer({ min: 1, max: 6 }), fc.integer({ min: 1, max: 6 }))
  .map(([x, y, width, height]) => [x, y, x + width, y + height].map((value) => 100 + value));
const some = (item, maxLength) => fc.array(item, { minLength: 1, maxLength });

it.each(RESOURCES)(
  'equals a count of square metres, with overlaps in every layer, %s',
  async (_, resources, cases) => {
    const holds = ([a, b, c, d], [x, y]) => a <= x && x < c && b <= y && y < d;
    const size = ([a, b, c, d]) => (c - a) * (d - b);
    const cells = Array.from({ length: 256 }, (_, at) => [100 + (at % 16), 100 + (at >> 4)]);
    await fc.assert(
      fc.asyncProperty(
        some(fc.tuple(anyBox, fc.constantFrom('p', 'q', 'r')), 4),
        some(fc.tuple(anyBox, fc.constantFrom('a', 'b', 'c')), 9),
        some(anyBox, 4),
        async (patches, parcels, control) => {
          const bySize = parcels.toSorted((a, b) => size(a[0]) - size(b[0]) || a[1].localeCompare(b[1]));
          const expected = {};
          let overlap = 0;
          for (const name of new Set(patches.map(([, id]) => id))) {
            for (const cell of cells.filter((one) =>
              patches.some(([own, id]) => id === name && holds(own, one)),
            )) {
              const over = bySize.filter(([own]) => holds(own, cell));
              const isControlled = control.some((own) => holds(own, cell));
              for (const key of [
                `${name} parcels ${over[0]?.[1] ?? ''}`,
                ...(isControlled ? [`${name} line `] : []),
              ])
                expected[key] = (expected[key] ?? 0) + 1;
              overlap += Math.max(0, over.length - 1);
            }
          }
          const { rows, summary } = await audit(
            patches.map(([corners, JCBH]) => square(corners, { JCBH })),
            parcels.map(([corners, DLMC]) => square(corners, { DLMC })),
            { control: { line: controlFile(control) }, ...resources },
          );
          const keyOf = (row) => `${row.patch} ${row.layer} ${row.class ?? ''}`;
          expect(Object.fromEntries(rows.map((row) => [keyOf(row), row.area_m2]))).toEqual(expected);
          expect(summary.counts.overlap_m2).toBe(overlap);
          expect(summary.notes.some((note) => note.startsWith('Parcels overlap'))).toBe(overlap > 0);
        },
      ),
      { numRuns: Math.ceil(cases / 2) },
    );
  },
);

it('finds the area that polygons share in pairs, also where edges slant', () => {
  const sheared = (corners) => [box(...corners).flatMap(([x, y]) => [x + y / 3, y])];
  const shared = (a, b) =>
    [0, 1].reduce(
      (area, axis) => area * Math.max(0, Math.min(a[axis + 2], b[axis + 2]) - Math.max(a[axis], b[axis])),
      1,
    );
  fc.assert(
    fc.property(some(anyBox, 12), (boxes) => {
      const pairs = total(boxes.flatMap((a, at) => boxes.slice(0, at).map((b) => shared(a, b))));
      expect(stackedArea(boxes.map(sheared))).toBeCloseTo(pairs, 6);
    }),
  );
});

it('rounds each part up or down so that they add up', () => {
  fc.assert(
    fc.property(some(fc.double({ min: 0.001, max: 1e6, noNaN: true }), 20), (parts) => {
      const whole = apportion(parts, total(parts));
      expect(total(whole)).toBe(Math.round(total(parts)));
      expect(whole.every((one, at) => Math.abs(one - parts[at]) <= 1)).toBe(true);
    }),
  );
});

describe('on a made-up town', async () => {
  const [parcels, patches, store] = ['parcels.fgb', 'patches.fgb', 'a.parcels'].map(newPath);
  await generateParcels({ parcels: 1500, patches: 80, traced: 0.3, output: parcels, patchesOutput: patches });

  it.each([
    ['mu', 2],
    ['ha', 4],
  ])("makes each patch's rows add up to its own area, in m² and in %s", async (unit, decimals) => {
    const { rows, summary } = await collect(parcelsAudit(patches, { parcels, unit }));
    // With no parcel near, a patch has one row.
    const whole = (
      await collect(parcelsAudit(patches, { parcels: [square([0, 0, 1, 1], { class: 'a' })], unit }))
    ).rows;
    expect([whole.length, summary.counts.overlap_m2]).toEqual([80, 0]);
    for (const patch of whole) {
      const own = rows.filter((row) => row.patch === patch.patch);
      for (const [name, places] of [
        ['area_m2', 2],
        ['patch_share', 6],
        [`area_${unit}`, decimals],
      ])
        expect(wholeOf(own, name, places)).toBe(wholeOf([patch], name, places));
    }
  });

  it('gives the same from a store, and pieces that add up to the rows', async () => {
    const { rows } = await collect(parcelsAudit(patches, { parcels }));
    await parcelsLoad(parcels, { store });
    expect((await collect(parcelsAudit(patches, { store }))).rows).toEqual(rows);
    const output = newPath('pieces.geojson');
    await parcelsAudit(patches, { parcels, output });
    const pieces = JSON.parse(readText(output)).features.map(({ properties }) => properties);
    expect(pieces.length).toBeGreaterThan(rows.length);
    for (const row of rows) {
      const own = pieces.filter((piece) => piece.patch === row.patch && piece.class === row.class);
      expect(wholeOf(own, 'area_m2', 2)).toBe(wholeOf([row], 'area_m2', 2));
    }
  });
});

it('gives the ground under no parcel its outline', async () => {
  const output = newPath('pieces.geojson');
  await audit(PATCH, FIELDS, { output });
  const { features } = JSON.parse(readText(output));
  expect(features.map(({ geometry }) => areaOf(readGeoJson(geometry).parts))).toEqual([2000, 1000, 1000]);
});

it('shares out recorded areas, and moves ridges to the class as the column spells it', async () => {
  const options = { officialArea: 'TBMJ', deduct: 'KCXS' };
  const areas = async (more) =>
    (await audit(PATCH, FIELDS, { ...options, ...more })).rows.map((row) => [row.class, row.area_m2]);
  expect(await areas()).toEqual([
    ['林地', 2000],
    ['水田', 909],
    ['田坎', 101],
    [null, 1000],
  ]);
  expect(await areas({ class: 'dlbm' })).toEqual([
    ['0101', 909],
    ['0301', 2000],
    ['1203', 101],
    [null, 1000],
  ]);
});

it('stops at recorded areas in another unit, and at a share that is none', async () => {
  const parcel = (more) => [square([0, 0, 100, 100], { DLMC: '水田', ...more })];
  await expect(audit(PATCH, parcel({ MJ: 15 }), { officialArea: 'MJ' })).rejects.toThrow(/mu or hectares/);
  await expect(audit(PATCH, parcel({ K: 12 }), { deduct: 'K' })).rejects.toThrow(
    /row 1 .* has 12, which is no share/,
  );
  expect(
    (await audit(PATCH, parcel({ K: '12%', MJ: '20,000' }), { deduct: 'K', officialArea: 'MJ' })).rows[1]
      .area_m2,
  ).toBe(240);
});

it('tells a parcel with no class from no parcel, and patches with no id from each other', async () => {
  const patches = [null, '', 'A'].map((JCBH) => square([90, 0, 110, 10], { JCBH }));
  const result = await audit(patches, [square([0, 0, 100, 100], { DLMC: ' ' })]);
  expect(result.rows.map((row) => `${row.patch} ${row.class}`)).toEqual(
    ['#1', '#2', 'A'].flatMap((name) => [`${name} (blank)`, `${name} null`]),
  );
  const zeros = [0, 0].map((Id) => square([0, 0, 10, 10], { Id }));
  expect(linesOf(await audit(zeros, FIELDS))).toEqual(['1 parcels 水田 100 1', '2 parcels 水田 100 1']);
});

it('lists a patch with no area, and in a workbook a control that no patch meets', async () => {
  const [output, patches] = [
    newPath('a.xlsx'),
    [{ ...PATCH[0], properties: { JCBH: 'Z' }, geometry: null }, ...PATCH],
  ];
  expect(linesOf(await audit(patches, FIELDS))[0]).toBe('Z parcels  0 0');
  await audit(patches, FIELDS, { output, control: { far: controlFile([[0, 500, 9, 509]]) } });
  const [wide, , totals] = await readWorkbook(output);
  expect([wide.data.map((row) => row.at(-1)), totals.data.at(-1)]).toEqual([
    ['far', 0, 0],
    ['far', null, 0, 0],
  ]);
});

it('names what is missing or unknown', async () => {
  await expect(parcelsAudit(PATCH, {})).rejects.toThrow(/--parcels FILE/);
  await expect(audit(PATCH, [square([0, 0, 1, 1], { use: 1 })])).rejects.toThrow(/--class: use/);
  await expect(audit(PATCH, FIELDS, { control: 'a.shp' })).rejects.toThrow(/NAME=FILE/);
  await expect(audit(PATCH, FIELDS, { control: 'parcels=a.shp' })).rejects.toThrow(/own name/);
  await expect(audit(PATCH, FIELDS, { controlCrs: 'a=4326' })).rejects.toThrow(/no --control has that name/);
});

it('writes a workbook with a row a patch, the long table and totals', async () => {
  const output = newPath('audit.xlsx');
  const patches = [...PATCH, square([0, 0, 10, 10], { JCBH: '=007' })];
  await audit(patches, FIELDS, {
    output,
    lang: 'zh',
    unit: 'mu',
    control: { 红线: controlFile([[0, 0, 60, 9]]) },
  });
  const sheets = Object.fromEntries((await readWorkbook(output)).map(({ sheet, data }) => [sheet, data]));
  expect(Object.keys(sheets)).toEqual(['图斑汇总（平方米）', '明细', '合计', '图斑汇总（亩）']);
  expect(sheets['图斑汇总（平方米）']).toEqual([
    ['图斑编号', '面积（平方米）', '林地', '水田', '无地块覆盖', '红线'],
    ['A', 4000, 2000, 1000, 1000, 90],
    ['=007', 100, 0, 100, 0, 90],
  ]);
  expect(sheets['明细'][1]).toEqual(['A', '地类图斑', '林地', 2000, 0.5, 3]);
  expect(sheets['合计'].slice(2)).toEqual([
    ['地类图斑', '水田', 2, 1100, 1.65],
    ['地类图斑', '无地块覆盖', 1, 1000, 1.5],
    ['合计', null, 2, 4100, 6.15],
    ['红线', null, 2, 180, 0.28],
  ]);
});

it('shows each patch on its parcels in the report', async () => {
  const report = newPath('a.html');
  await audit(PATCH, FIELDS, { report });
  const [{ cells, detail }] = pageIn(readText(report)).sections[0].view.items;
  expect(cells).toEqual(['A', 4000, '林地']);
  expect(detail[0].view.layers.map(({ name }) => name)).toEqual(['林地', '水田', 'The patch']);
});

it('offers the code of the zone that eastings begin with', () => {
  const inZone = (x) => controlFile([[x, 3_000_000, x + 10, 3_000_010]]);
  const run = (...args) => citytrace(['parcels', 'clip', ...args]).stderr;
  expect(run(inZone(38_500_000), inZone(38_500_000))).toMatch(
    /--crs EPSG:4526 for CGCS2000.*EPSG:2362 for Xi'an 1980/,
  );
  expect(run(inZone(500_000), inZone(20_500_000), '--crs', '4547')).toMatch(/6°.*--patch-crs EPSG:4498/);
  expect(run(inZone(38_500_000), inZone(500_000), '--crs', '4526')).toMatch(/lack the 38/);
});

it.skipIf(!DATA)("equals GeoPandas' areas of green space in Nanjing's districts", async () => {
  const output = newPath('audit.csv');
  const [green, districts] = ['green', 'districts'].map((name) => realFile(`parcels/${name}.shp`));
  await parcelsAudit(green, { parcels: districts, class: 'NAME', output });
  const expected = JSON.parse(readText(realFile('expected.json')))['parcels/green.shp x districts.shp']
    .by_district;
  for (const [name, { area_m2: area }] of Object.entries(expected)) {
    const own = readCsv(output).filter((row) => row.class === name);
    expect(total(own.map((row) => Number(row.area_m2))) / area).toBeCloseTo(1, 4);
  }
});
