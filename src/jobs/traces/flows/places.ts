import Flatbush from 'flatbush';
import { compareText } from '../../../columns/bytes.js';
import { RADIANS } from '../../../geo/distance.js';
import { boxOf, type Polygon, signedArea } from '../../../geo/geometry.js';
import { Shape } from '../../../geo/overlay/shape.js';
import { metresNorth } from '../../../geo/roads/lines.js';
import { type OutputSystem, shownPath } from '../../../run/output-system.js';

/** What trips are counted between. A place is a whole number, and places are listed in the order of those. */
export interface Places {
  /** NaN outside them all. */
  at(x: number, y: number): number;
  nameOf(place: number): string;
  centreOf(place: number): number[];
}

/** As plain data. */
export type PlaceRules = { planar: boolean; shown: OutputSystem } & (
  { side: number } | { zones: readonly { name: string; parts: Polygon[] }[] }
);

const COLUMNS = 2 ** 26;

/**
 * Squares that are counted from the equator and from Greenwich, so that every run has the same ones. Between two
 * whole degrees of latitude they have one width in degrees, and so stand in straight columns.
 */
function gridOf(side: number, planar: boolean, shown: OutputSystem): Places {
  const height = side / metresNorth(planar);
  const widthIn = (row: number): number =>
    planar
      ? side
      : height / Math.cos((Math.min(89, Math.floor(Math.abs(row + 0.5) * height)) + 0.5) * RADIANS);
  const centreOf = (place: number): number[] => {
    const row = Math.round(place / COLUMNS);
    return [(place - row * COLUMNS + 0.5) * widthIn(row), (row + 0.5) * height];
  };
  const degrees = (value: number, sides: string): string =>
    Math.abs(value).toFixed(5) + sides[Number(value < 0)];
  return {
    at(x, y) {
      const row = Math.floor(y / height);
      const column = Math.floor(x / widthIn(row));
      return Math.abs(row) + Math.abs(column) < COLUMNS / 2 ? row * COLUMNS + column + 0 : NaN;
    },
    nameOf(place) {
      const [x, y] = shownPath(shown, centreOf(place));
      return shown.planar ? `x${+x.toFixed(1)} y${+y.toFixed(1)}` : `${degrees(x, 'EW')} ${degrees(y, 'NS')}`;
    },
    centreOf,
  };
}

function centroidOf(polygons: readonly Polygon[]): number[] {
  const [x, y] = polygons[0][0];
  let [area, east, north] = [0, 0, 0];
  for (const polygon of polygons) {
    polygon.forEach((ring, number) => {
      const sign = Math.sign(signedArea(ring)) * (number === 0 ? 1 : -1);
      for (let at = 0; at < ring.length - 2; at += 2) {
        const [ax, ay, bx, by] = [ring[at] - x, ring[at + 1] - y, ring[at + 2] - x, ring[at + 3] - y];
        const twice = sign * (ax * by - bx * ay);
        [area, east, north] = [area + twice, east + twice * (ax + bx), north + twice * (ay + by)];
      }
    });
  }
  return [x + (east / (3 * area) || 0), y + (north / (3 * area) || 0)];
}

/** A position belongs to the first zone of the file that covers it. Zones of one name are one place. */
function zonesOf(zones: readonly { name: string; parts: Polygon[] }[]): Places {
  const names = [...new Set(zones.map(({ name }) => name))].sort(compareText);
  const [numbers, polygons] = [new Map(names.map((name, at) => [name, at])), names.map((): Polygon[] => [])];
  const [index, shapes] = [new Flatbush(zones.length), zones.map(({ parts }) => new Shape(parts))];
  for (const { name, parts } of zones) {
    index.add(...boxOf(parts));
    for (const polygon of parts) polygons[numbers.get(name)!].push(polygon);
  }
  index.finish();
  const centres: number[][] = [];
  return {
    at(x, y) {
      const covering = index.search(x, y, x, y, (zone) => shapes[zone].covers(x, y));
      return covering.length === 0 ? NaN : numbers.get(zones[Math.min(...covering)].name)!;
    },
    nameOf: (place) => names[place],
    centreOf: (place) => (centres[place] ??= centroidOf(polygons[place])),
  };
}

export const placesOf = (rules: PlaceRules): Places =>
  'side' in rules ? gridOf(rules.side, rules.planar, rules.shown) : zonesOf(rules.zones);
