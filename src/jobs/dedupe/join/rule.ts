import { EARTH_RADIUS, RADIANS, withSlack } from '../../../geo/distance.js';
import type { Ratio } from '../../setjoin/measure.js';

/** What makes two records duplicates. */
export interface Rule {
  readonly within: number;
  /** A place is a point in three dimensions, in metres, so the antimeridian and the poles are nothing special. */
  readonly onSphere: boolean;
  readonly dimensions: number;
  readonly scales: readonly number[];
  /** So many groups of `groupSize` columns must be within the distance. Usually there is one group. */
  readonly votes: number;
  readonly groupSize: number;
  /** The `--same` columns, joined, are a record's key. */
  readonly hasKey: boolean;
  readonly likes: readonly Ratio[];
  /** Only pairs from two different sources count. */
  readonly across: boolean;
  readonly index: 'nsksa' | 'str';
}

/** Squares of anything larger might overflow. */
export const LARGEST_VALUE = 1e140;

/** What rounding can add to a chord between points that are thousands of kilometres from the origin. */
const CHORD_ROUNDING = 1e-8;

/** A record's numbers are its coordinates, and then one that stands for its key. */
export const strideOf = ({ dimensions, hasKey }: Rule): number => dimensions + Number(hasKey);

/** A record's texts are those of `likes`, and then its key. */
export const textCountOf = ({ likes, hasKey }: Rule): number => likes.length + Number(hasKey);

export const groupCountOf = ({ dimensions, groupSize }: Rule): number => Math.ceil(dimensions / groupSize);

/** The greatest straight distance that is within the rule's. */
export function reachOf({ within, onSphere }: Rule): number {
  if (!onSphere || within === 0) return withSlack(within);
  const angle = Math.min(Math.PI, withSlack(within) / EARTH_RADIUS);
  return 2 * EARTH_RADIUS * Math.sin(angle / 2) + CHORD_ROUNDING;
}

/** The distance to report for a straight one. */
export const reported = ({ onSphere }: Rule, straight: number): number =>
  onSphere ? 2 * EARTH_RADIUS * Math.asin(Math.min(1, straight / (2 * EARTH_RADIUS))) : straight;

/** Different keys are put this far apart, so that the search by distance also searches by key. */
export const keySpacingOf = (rule: Rule): number => 1000 * reachOf(rule) + 1000;

export function writePlace(values: Float64Array, at: number, lon: number, lat: number): void {
  // One place must be one point, however it is written.
  const ring = Math.abs(lat) === 90 ? 0 : EARTH_RADIUS * Math.cos(lat * RADIANS);
  const angle = (lon === -180 ? 180 : lon) * RADIANS;
  values[at] = ring * Math.cos(angle) + 0;
  values[at + 1] = ring * Math.sin(angle) + 0;
  values[at + 2] = EARTH_RADIUS * Math.sin(lat * RADIANS) + 0;
}

export function squaredDistance(
  a: Float64Array,
  atA: number,
  b: Float64Array,
  atB: number,
  count: number,
): number {
  let total = 0;
  for (let i = 0; i < count; i++) total += (a[atA + i] - b[atB + i]) * (a[atA + i] - b[atB + i]);
  return total;
}
