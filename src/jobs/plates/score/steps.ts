import { firstWhere, sum } from '../../../columns/sort.js';
import { HOUR, MINUTE, SECOND } from '../../../columns/time/units.js';
import { MAX_CAMERAS, PLACE_HASHES } from '../network.js';
import type { Track } from '../scan/track.js';

// Where a car is read next, given where it was read last and how long ago. A step's lift is the logarithm of how many
// times as likely its camera is then, as for a read of any other car.

/** The gaps at which each class but the first begins. The last two are stops. */
const GAPS = [2 * MINUTE, 5 * MINUTE, 12 * MINUTE, 30 * MINUTE, 3 * HOUR];
export const CLASSES = GAPS.length + 1;
export const FIRST_STOP = 4;

export function classOf(gap: number): number {
  let number = 0;
  while (number < GAPS.length && gap >= GAPS[number]) number++;
  return number;
}

/** Distances under 100 m, then each 1.41 times the last, and those that are not known. */
export const BINS = 33;
const UNKNOWN = BINS - 1;

export const binOf = (squareMetres: number): number =>
  squareMetres === squareMetres ? 32 - Math.clz32(Math.min(squareMetres / 1e4, 2 ** 30)) : UNKNOWN;

const CAMERA_SPAN = PLACE_HASHES + MAX_CAMERAS;

/** Those from one camera in one class are next to each other. */
export const stepKey = (from: number, gapClass: number, to: number): number =>
  ((from + PLACE_HASHES) * CLASSES + gapClass) * CAMERA_SPAN + to + PLACE_HASHES;

export const keyOfStep = ({ cameras, times }: Track, from: number, to: number): number =>
  stepKey(cameras[from], classOf(times[to] - times[from]), cameras[to]);

export interface StepCounts {
  /** By class and bin. */
  readonly byDistance: Float64Array;
  /** By bin, for two reads of different cars. */
  readonly byChance: Float64Array;
  /** In order, with a step once for each vehicle that made it. */
  readonly keys: Float64Array;
}

/** Plain data, for tasks. */
export interface StepModel {
  /** By class and bin. */
  readonly distanceLifts: Float64Array;
  /** By class: the lift of a step to any far place, which is how often a read is another car's. */
  readonly farLifts: Float64Array;
  /** Each step that was made, in order, with its vehicles, and with those of all steps from its camera in its class before it. */
  readonly keys: Float64Array;
  readonly vehiclesBefore: Int32Array;
  /** By camera, its share of the steps' ends. */
  readonly shares: Map<number, number>;
}

/** With little data, steps are taken to be mostly short, and a stop to say little of where the car starts again. */
const PRIOR_STEPS = 200;
/** It takes more to show that misreads are common, or a clone in a small file would excuse itself. */
const PRIOR_FAR_STEPS = 5000;
/** With little data, so many pairs of reads are taken to lie in a city, at this root mean square distance. */
const [PRIOR_PAIRS, CITY_METRES] = [1000, 12_000];

function priorChance(bin: number): number {
  const beyond = (edge: number): number => (edge < 0 ? 1 : Math.exp((-1e4 * 2 ** edge) / CITY_METRES ** 2));
  return 1e-5 + (bin === UNKNOWN ? 0 : beyond(bin - 1) - beyond(bin));
}

function priorLiking(gapClass: number, bin: number): number {
  if (bin === UNKNOWN) return 1;
  const metres = bin === 0 ? 0 : 100 * 2 ** (bin / 2 - 0.25);
  return gapClass < FIRST_STOP
    ? 2e-5 + Math.exp((-metres * SECOND) / (12 * GAPS[gapClass]))
    : 0.1 + Math.exp(-metres / 4000);
}

function liftsOf(
  counts: Float64Array,
  chances: Float64Array,
  gapClass: number,
): { lifts: number[]; far: number } {
  const sharesWith = (weight: number, priorClass: number): Float64Array => {
    const prior = chances.map((chance, bin) => chance * priorLiking(priorClass, bin));
    return counts.map((count, bin) => (count + (weight * prior[bin]) / sum(prior)) / (sum(counts) + weight));
  };
  const shares = sharesWith(PRIOR_STEPS, gapClass);
  const wary = sharesWith(PRIOR_FAR_STEPS, gapClass < FIRST_STOP ? 0 : gapClass);
  let [farShare, farChance] = [0, 0];
  for (let bin = UNKNOWN - 1; bin >= 0 && farChance < (1 - chances[UNKNOWN]) / 4; bin--)
    [farShare, farChance] = [farShare + wary[bin], farChance + chances[bin]];
  const far = Math.min(1, farShare / farChance);
  return {
    lifts: Array.from(shares, (share, bin) => Math.log(Math.max(far, share / chances[bin]))),
    far: Math.log(far),
  };
}

export function stepModelOf({ byDistance, byChance, keys }: StepCounts): StepModel {
  const chances = byChance.map(
    (count, bin) => (count + PRIOR_PAIRS * priorChance(bin)) / (sum(byChance) + PRIOR_PAIRS),
  );
  const classes = Array.from({ length: CLASSES }, (_, gapClass) =>
    liftsOf(byDistance.subarray(gapClass * BINS, (gapClass + 1) * BINS), chances, gapClass),
  );
  const [firsts, shares] = [[] as number[], new Map<number, number>()];
  keys.forEach((key, at) => {
    if (key !== keys[at - 1]) firsts.push(at);
    const camera = (key % CAMERA_SPAN) - PLACE_HASHES;
    shares.set(camera, (shares.get(camera) ?? 0) + 1);
  });
  for (const [camera, count] of shares) shares.set(camera, (count + 1) / (keys.length + shares.size));
  return {
    distanceLifts: Float64Array.from(classes.flatMap(({ lifts }) => lifts)),
    farLifts: Float64Array.from(classes, ({ far }) => far),
    keys: Float64Array.from(firsts, (at) => keys[at]),
    vehiclesBefore: Int32Array.from([...firsts, keys.length]),
    shares,
  };
}

/** The steps from a camera outweigh what distance suggests once they are this many more than their kinds. */
const LEAST_WEIGHT = 10;
/** The lifts of steps over fewer reads are kept, since each story asks for them again. */
const KNOWN_SPAN = 64;

export class Steps {
  /** By camera and class, the range of its steps among the keys. */
  private readonly ranges = new Map<number, [start: number, end: number]>();
  /** The steps that the vehicle in hand gave to the counts. They must not vouch for it. */
  own: ReadonlySet<number> = new Set();
  private known = new Float64Array(0);

  constructor(readonly model: StepModel) {
    model.keys.forEach((key, at) => {
      const from = Math.floor(key / CAMERA_SPAN);
      this.ranges.set(from, [this.ranges.get(from)?.[0] ?? at, at + 1]);
    });
  }

  /** By distance alone, which is quick. */
  roughLift(track: Track, from: number, to: number): number {
    const gapClass = classOf(track.times[to] - track.times[from]);
    return this.model.distanceLifts[gapClass * BINS + binOf(track.squareBetween(from, to))];
  }

  shareOf(camera: number): number {
    return this.model.shares.get(camera) ?? 1 / (this.model.vehiclesBefore.at(-1)! + 10);
  }

  /** Call it before `lift` is given another track. */
  forget({ count }: Track): void {
    if (this.known.length < count * KNOWN_SPAN) this.known = new Float64Array(2 * count * KNOWN_SPAN);
    this.known.fill(NaN, 0, count * KNOWN_SPAN);
  }

  /** -Infinity if no car could make the step. */
  lift(track: Track, from: number, to: number): number {
    if (to - from >= KNOWN_SPAN) return this.liftOf(track, from, to);
    const slot = to * KNOWN_SPAN + to - from;
    return this.known[slot] === this.known[slot]
      ? this.known[slot]
      : (this.known[slot] = this.liftOf(track, from, to));
  }

  private liftOf(track: Track, from: number, to: number): number {
    if (track.conflicts(from, to)) return -Infinity;
    const { keys, vehiclesBefore, farLifts } = this.model;
    const [gapClass, rough] = [classOf(track.times[to] - track.times[from]), this.roughLift(track, from, to)];
    const key = stepKey(track.cameras[from], gapClass, track.cameras[to]);
    const range = this.ranges.get(Math.floor(key / CAMERA_SPAN));
    if (!range) return rough;
    const at = firstWhere(range[0], range[1], (one) => keys[one] >= key);
    const made =
      keys[at] === key ? vehiclesBefore[at + 1] - vehiclesBefore[at] - Number(this.own.has(key)) : 0;
    const weight = LEAST_WEIGHT + range[1] - range[0];
    const times =
      (made / this.shareOf(track.cameras[to]) + weight * Math.exp(rough)) /
      (vehiclesBefore[range[1]] - vehiclesBefore[range[0]] + weight);
    return Math.max(Math.log(times), farLifts[gapClass]);
  }
}
