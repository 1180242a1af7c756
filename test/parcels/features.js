import { fileWith } from '../support/files.js';

export const box = (minX, minY, maxX, maxY) => [
  [minX, minY],
  [maxX, minY],
  [maxX, maxY],
  [minX, maxY],
  [minX, minY],
];

export const feature = (type, coordinates, properties = {}) => ({
  type: 'Feature',
  properties,
  geometry: { type, coordinates },
});

export const square = (corners, properties) => feature('Polygon', [box(...corners)], properties);

export const pairsOf = (path) => path.flatMap((x, at) => (at % 2 ? [] : [[x, path[at + 1]]]));

/** A table with no coordinate system. */
export const wktFile = (...geometries) =>
  fileWith(`id,geometry\n${geometries.map((wkt, at) => `${at + 1},"${wkt}"\n`).join('')}`);

/** A local grid whose unit is 100 km, so that rounding to 0.01 m² loses nothing of small shapes. */
export const LARGE_GRID = 'LOCAL_CS["Large",UNIT["100 km",100000]]';
export const LARGE_SQUARE = 1e10;

export const valuesOf = (rows, name) => rows.map((row) => row.properties[name]);

export const totalArea = (rows) => valuesOf(rows, 'area_m2').reduce((a, b) => a + b, 0);
