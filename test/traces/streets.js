import { fileWith } from '../support/files.js';

// Made-up streets and drives, in metres east and north of a corner in Chengdu.

const [LON, LAT, METRES_A_DEGREE] = [104, 30, 111_195.08];

export const degreesAt = ([east, north]) => [
  LON + east / METRES_A_DEGREE / Math.cos((LAT * Math.PI) / 180),
  LAT + north / METRES_A_DEGREE,
];

/** From `'0,0 100,0'`. */
export const pointsIn = (text) => text.split(' ').map((point) => point.split(',').map(Number));

export const street = (road, points, more = {}) => ({
  type: 'Feature',
  properties: { road, ...more },
  geometry: { type: 'LineString', coordinates: pointsIn(points).map(degreesAt) },
});

/** A fix every second along a path, at 10 m/s. A point that is given twice is a wait of a minute. */
export function drive(points, { vehicle = 'A', start = 0, speed = 10 } = {}) {
  const corners = pointsIn(points);
  const places = corners.slice(1).flatMap((to, at) => {
    const from = corners[at];
    const steps = Math.round(Math.hypot(to[0] - from[0], to[1] - from[1]) / speed) || 60;
    return Array.from({ length: steps }, (_, step) =>
      from.map((value, axis) => value + ((to[axis] - value) * step) / steps),
    );
  });
  return [...places, corners.at(-1)]
    .map(degreesAt)
    .map(([lon, lat], at) => ({ vehicle, time: start + at, lon, lat }));
}

export const csvOf = (rows, name) =>
  fileWith([Object.keys(rows[0]), ...rows.map(Object.values)].map((cells) => `${cells}\n`).join(''), name);

/** An extract whose ways are `[id, points, tags]`. Ways that have a point in common share its node. */
export function osmOf(ways) {
  const nodes = [...new Set(ways.flatMap(([, points]) => points.split(' ')))];
  const node = (point, at) =>
    `<node id="${at + 1}" ${degreesAt(pointsIn(point)[0])
      .map((value, axis) => `${axis ? 'lat' : 'lon'}="${value.toFixed(7)}"`)
      .join(' ')}/>`;
  const way = ([id, points, tags]) => [
    `<way id="${id}">`,
    ...points.split(' ').map((point) => `<nd ref="${nodes.indexOf(point) + 1}"/>`),
    ...Object.entries(tags).map(([key, value]) => `<tag k="${key}" v="${value}"/>`),
    '</way>',
  ];
  return [
    '<?xml version="1.0"?>',
    '<osm version="0.6">',
    ...nodes.map(node),
    ...ways.flatMap(way),
    '</osm>',
  ].join('\n');
}
