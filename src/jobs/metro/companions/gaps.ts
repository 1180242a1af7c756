import { mix } from '../../../columns/bytes.js';
import { firstWhere, sum } from '../../../columns/sort.js';
import type { CityFacts } from './facts.js';

// What the seconds between two taps say, on the clock that the data has.

/** Two journeys meet if they enter so few seconds apart, or so few if they also have one destination. */
const [AT_GATES, ON_ROUTE] = [20, 60];
/** The median seconds between companions who keep close, and between those who straggle. */
export const PACES = [4, 12];
/** Strangers' gaps at the exit, where the data has too few to tell. They weigh as much as so many pairs. */
const [STRANGERS_PACE, PRIOR_PAIRS] = [40, 300];
/** What is left of the evidence of an entry, however far apart the exits are. */
const PARTED = 0.03;
/** The share of companions who choose gates side by side. The others choose as strangers do. */
const SIDE_BY_SIDE = 0.5;
/** Long enough to part companions, and too short to change who else is about. */
const SHIFT = 150;
export const DRAWS = 256;

/** The chance in a second of a gap between two taps, by the ticks between them. Cutting times blurs it over a tick each way. */
function gapDensities(median: number, tick: number, count: number): Float64Array {
  // Twice the integral of the share of gaps that are below a number of seconds.
  const integral = (seconds: number): number =>
    Math.abs(seconds) - median * Math.log1p(Math.abs(seconds) / median);
  return Float64Array.from({ length: count }, (_, ticks) => {
    const [before, at, after] = [-1, 0, 1].map((step) => integral((ticks + step) * tick));
    return (before - 2 * at + after) / (2 * tick * tick);
  });
}

export class Gaps {
  readonly tick: number;
  /** In seconds. */
  readonly atGates: number;
  readonly onRoute: number;
  /** How far one card is moved, to see what chance alone gives. */
  readonly shift: number;
  /** By pace and whole seconds: the chance in a second of that gap between companions' taps. */
  readonly entries: Float64Array[];
  /** By pace and ticks: how much likelier that gap at the exit is for companions than for strangers who entered together. */
  readonly exits: Float64Array[];
  /** Strangers' gaps at the exit, in ticks, each as likely as the others. */
  readonly strangers: Int32Array;

  /** How much likelier companions are than strangers to take gates that are apart, and side by side. */
  readonly gates: number[];

  constructor({ tick, exitGaps, gatePairs }: CityFacts) {
    const beside = (gatePairs[1] + PRIOR_PAIRS / 2) / (sum(gatePairs) + PRIOR_PAIRS);
    this.gates = [1 - SIDE_BY_SIDE, 1 - SIDE_BY_SIDE + SIDE_BY_SIDE / beside];
    this.tick = tick;
    [this.atGates, this.onRoute] = [AT_GATES, ON_ROUTE].map((seconds) => seconds - (seconds % tick));
    this.shift = tick * Math.max(3, Math.ceil(SHIFT / tick));
    const count = exitGaps.length;
    const shares = (median: number): Float64Array => {
      const near = gapDensities(median, tick, count).map(
        (density, ticks) => density * tick * (ticks > 0 ? 2 : 1),
      );
      return near.fill(1 - sum(near.subarray(0, -1)), -1);
    };
    const strangers = shares(STRANGERS_PACE).map(
      (share, ticks) => (exitGaps[ticks] + PRIOR_PAIRS * share) / (sum(exitGaps) + PRIOR_PAIRS),
    );
    this.entries = PACES.map((median) => {
      const byTicks = gapDensities(median, tick, ON_ROUTE + 1);
      return byTicks.map((_, seconds) => byTicks[Math.round(seconds / tick)]);
    });
    this.exits = PACES.map((median) =>
      shares(median)
        .map((share, ticks) => PARTED + ((1 - PARTED) * share) / strangers[ticks])
        .fill(PARTED, -1),
    );
    let total = 0;
    const upTo = strangers.map((share) => (total += share));
    this.strangers = Int32Array.from({ length: DRAWS }, (_, draw) =>
      firstWhere(0, count - 1, (ticks) => upTo[ticks] >= (draw + 0.5) / DRAWS),
    );
  }

  exitTicks(seconds: number): number {
    return Math.min(this.exits[0].length - 1, Math.round(Math.abs(seconds) / this.tick));
  }
}

/** A moved journey has missed its train, so its gap at the exit is drawn from strangers', by these two numbers. */
export const lotOf = (time: number): number => mix(time | 0) & (DRAWS - 1);
export const drawOf = (movedLot: number, otherLot: number): number =>
  (movedLot + 37 * otherLot) & (DRAWS - 1);
