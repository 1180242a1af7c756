import { parcelsClip, parcelsLoad, parcelsQuery } from 'citytrace';
import { describe, expect, it } from 'vitest';
import { readGeoJson } from '../../dist/geo/geojson.js';
import * as geos from '../../dist/geo/overlay/geos.js';
import { readWkt } from '../../dist/geo/wkt.js';
import { areaOf } from '../geo/shapes.js';
import { DATA, newPath, readText, realFile } from '../support/files.js';
import { collect } from '../support/jobs.js';
import { totalArea, valuesOf, LARGE_GRID, wktFile } from './features.js';

const file = (name) => realFile(`parcels/${name}`);
const expected = (name) => JSON.parse(readText(realFile('expected.json')))[`parcels/${name}`];
const polygonsOf = (rows) => rows.flatMap(({ geometry }) => readGeoJson(geometry)?.parts ?? []);

async function featuresOf(name) {
  const store = newPath('a.parcels');
  const { summary } = await parcelsLoad(file(name), { store });
  return { counts: summary.counts, rows: (await collect(parcelsQuery({ store }))).rows };
}

describe.skipIf(!DATA)('real files', () => {
  it("cuts Nanjing's green space by its districts", async () => {
    const { by_district: districts, intersection_area_m2: area } = expected('green.shp x districts.shp');
    const { rows, summary } = await collect(parcelsClip(file('green.shp'), file('districts.shp')));
    expect(rows).toHaveLength(975);
    expect(summary.counts.area_m2).toBeCloseTo(area, 1);
    expect(valuesOf(rows, 'NAME')).toContain('泮池园');
    const totals = await collect(
      parcelsClip(file('green.shp'), file('districts.shp'), { totals: 'patch_NAME' }),
    );
    expect(Object.fromEntries(totals.rows.map((row) => [row.patch_NAME, [row.pieces, row.area_m2]]))).toEqual(
      Object.fromEntries(
        Object.entries(districts).map(([name, one]) => [name, [one.pairs, expect.closeTo(one.area_m2, 1)]]),
      ),
    );
  });

  it.each([
    ['intersection', false],
    ['difference', true],
  ])('agrees with the %s of QGIS', async (operation, erase) => {
    const { rows } = await collect(
      parcelsClip(file('nybb.shp'), file('circles.shp'), { area: 'planar', erase }),
    );
    const theirs = (await featuresOf(`qgis-${operation}.shp`)).rows;
    expect(rows).toHaveLength(theirs.length);
    expect(totalArea(rows)).toBeCloseTo(areaOf(polygonsOf(theirs)) * (1200 / 3937) ** 2, 1);
  });

  it.each(['countries.fgb', 'example.parquet', 'grid.gpkg'])('reads %s', async (name) => {
    const { features, invalid, total_area_deg2: area } = expected(name);
    const { counts, rows } = await featuresOf(name);
    expect(counts).toMatchObject({ features, repaired: invalid });
    // The expected area is of the geometry before repair.
    if (invalid === 0) expect(areaOf(polygonsOf(rows))).toBeCloseTo(area, 8);
  });

  it.each([
    ['jts-overlay-aa.xml', 21],
    ['jts-ng-overlay-a.xml', 48],
  ])('passes the cases of %s', async (name, count) => {
    await geos.loadGeos();
    let checked = 0;
    for (const text of readText(file(name))
      .replace(/<!--[^]*?-->/g, '')
      .split('<case>')
      .slice(1)) {
      const operands = { A: /<a>([^<]*)/.exec(text)[1], B: /<b>([^<]*)/.exec(text)[1] };
      for (const [, operation, tag, result] of text.matchAll(
        /<op\s+name=.(intersection|difference)([^>]*)>([^<]*)/g,
      )) {
        const [a, b] = (/arg1=.B/i.test(tag) ? 'BA' : 'AB')
          .split('')
          .map((key) => wktFile(operands[key].trim()));
        const ours = polygonsOf(
          (await collect(parcelsClip(a, b, { crs: LARGE_GRID, erase: operation === 'difference' }))).rows,
        );
        const geometry = readWkt(result.trim());
        const theirs = geometry?.dimension === 2 ? geometry.parts : [];
        expect(ours, text).toHaveLength(theirs.length);
        expect(areaOf(ours), text).toBeCloseTo(areaOf(theirs), 6);
        if (ours.length > 0)
          expect(areaOf(geos.overlay(ours, theirs, 'intersection')), text).toBeCloseTo(areaOf(theirs), 6);
        checked++;
      }
    }
    expect(checked).toBe(count);
  });
});
