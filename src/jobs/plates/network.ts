import { combine, compareText, mix } from '../../columns/bytes.js';
import { MINUTE } from '../../columns/time/units.js';
import { type Distance, distanceFor, mostMetresPerUnit, withSlack } from '../../geo/distance.js';
import type { Rule } from './options.js';

/** When and where a plate was read. */
export interface Sighting {
  time: number;
  /** Its number; or, below 0, a hash of the position of a read that names no camera. */
  camera: number;
  /** NaN where the position is the camera's. */
  x: number;
  y: number;
  /** See `read/looks.ts`. */
  looks: number;
}

/** What the side files say. */
export interface Roads {
  readonly planar: boolean;
  readonly cameras: readonly string[];
  /** For each camera, x and y of each position that it is said to have. */
  readonly positions: readonly (readonly number[])[];
  readonly sections: readonly (readonly [from: number, to: number, time: number])[];
}

/** Reads that name no camera are counted under so many hashes of their positions. */
export const PLACE_HASHES = 2 ** 18;
export const MAX_CAMERAS = 2 ** 20;

/** What stands for the camera of a read that names none. */
export const cameraAt = (x: number, y: number): number =>
  ~(mix(combine(mix(Math.round(x * 1e6) | 0), Math.round(y * 1e6) | 0)) & (PLACE_HASHES - 1));

/** A car that is not seen for longer has ended its journey. */
export const JOURNEY_GAP = 30 * MINUTE;
/** Stands for the driving time between cameras of which nothing is known. */
const UNKNOWN_DRIVE = 5 * MINUTE;

/** On an empty road someone may be this many times as fast as all that a section was learned from. */
const FAST_DRIVER = 3;

export interface NetworkParams {
  readonly roads: Roads;
  readonly rule: Rule;
}

/** The conflict rule, over some roads. In every method, `a` is not later than `b`. */
export class Network {
  private readonly between: Distance;
  private readonly metresPerUnit: number;
  /** By camera, its first position. */
  readonly xs: Float64Array;
  readonly ys: Float64Array;
  private readonly sections: Map<number, number>;

  constructor(
    readonly roads: Roads,
    readonly rule: Rule,
  ) {
    this.between = distanceFor(roads.planar);
    this.metresPerUnit = mostMetresPerUnit(roads.planar);
    [this.xs, this.ys] = [0, 1].map((axis) => Float64Array.from(roads.positions, (own) => own[axis] ?? NaN));
    this.sections = new Map(roads.sections.map(([from, to, time]) => [from * MAX_CAMERAS + to, time]));
  }

  /** The least that it can be, which favours the driver. NaN if a position is not known. */
  distance(a: Sighting, b: Sighting): number {
    if (!Number.isNaN(a.x)) return this.between(a.x, a.y, b.x, b.y);
    const [from = [], to = []] = [this.roads.positions[a.camera], this.roads.positions[b.camera]];
    let least = from.length * to.length > 0 ? Infinity : NaN;
    for (let i = 0; i < from.length; i += 2)
      for (let j = 0; j < to.length; j += 2)
        least = Math.min(least, this.between(from[i], from[i + 1], to[j], to[j + 1]));
    return least;
  }

  conflicts(a: Sighting, b: Sighting): boolean {
    const listed = this.sectionTime(a, b);
    return listed === undefined ? this.isTooFar(a, b) : b.time - a.time + this.rule.slack < listed;
  }

  /** Whether only a section is beaten, and by no more than a fast driver might. */
  isMerelyFast(a: Sighting, b: Sighting): boolean {
    return (
      FAST_DRIVER * (b.time - a.time + this.rule.slack) > (this.sectionTime(a, b) ?? Infinity) &&
      !this.isTooFar(a, b)
    );
  }

  private isTooFar(a: Sighting, b: Sighting): boolean {
    const { slack, topSpeed, minDistance } = this.rule;
    const time = b.time - a.time + slack;
    // Nearly all pairs are cleared here, with no trigonometry.
    const ownPositions = !Number.isNaN(a.x);
    const east = ownPositions ? b.x - a.x : this.xs[b.camera] - this.xs[a.camera];
    const north = ownPositions ? b.y - a.y : this.ys[b.camera] - this.ys[a.camera];
    if (!(Math.sqrt(east * east + north * north) * this.metresPerUnit > topSpeed * time)) return false;
    const distance = this.distance(a, b);
    return withSlack(distance) >= minDistance && distance > withSlack(topSpeed * time);
  }

  /** The least time that any car needs, or NaN. */
  leastTime(a: Sighting, b: Sighting): number {
    return this.sectionTime(a, b) ?? this.distance(a, b) / this.rule.topSpeed;
  }

  /** How badly `b` would follow `a` on an ordinary journey: less for near and soon, and infinite if it could not. */
  linkCost(a: Sighting, b: Sighting): number {
    const { slack, limit, topSpeed, minDistance } = this.rule;
    const gap = b.time - a.time;
    if (gap > JOURNEY_GAP) return Infinity;
    const listed = this.sectionTime(a, b);
    if (listed !== undefined) return gap + slack < listed ? Infinity : listed / 2 + gap / 4;
    const distance = a.camera === b.camera && Number.isNaN(a.x) ? 0 : this.distance(a, b);
    if (distance >= minDistance && distance > limit * (gap + slack)) return Infinity;
    return (Number.isNaN(distance) ? UNKNOWN_DRIVE : distance / topSpeed) + gap / 4;
  }

  private sectionTime(a: Sighting, b: Sighting): number | undefined {
    if (this.sections.size === 0 || a.camera < 0 || b.camera < 0) return undefined;
    return this.sections.get(a.camera * MAX_CAMERAS + b.camera);
  }
}

/** Reads of one time go by their values, so that the order of the input has no say. */
export function comparePlaces(names: readonly string[], a: Sighting, b: Sighting): number {
  const byName = a.camera === b.camera ? 0 : compareText(names[a.camera] ?? '', names[b.camera] ?? '');
  return byName || a.x - b.x || a.y - b.y || 0;
}

/** Whether two reads of one vehicle are of one passage, whatever their ids. */
export const isRepeat = (a: Sighting, b: Sighting): boolean =>
  a.time === b.time && a.camera === b.camera && (Number.isNaN(a.x) || (a.x === b.x && a.y === b.y));

/** Keeps the least of the names that a number has, so that the order of the input has no say. */
export function noteLeast(names: Map<number, string>, number: number, name: string): void {
  if (!(names.get(number)! <= name)) names.set(number, name);
}
