import { sum } from '../../../columns/sort.js';
import type { Track } from '../scan/track.js';
import { divide, type Story, STRAY, strayOf, turnOf } from './divide.js';
import type { Traffic } from './learn.js';
import { commonestLooks, differing, lookLifts, lookPrior, mergeLooks, secondLookRuns } from './looks.js';
import { classOf, FIRST_STOP, stepKey, Steps } from './steps.js';

// A plate's score is the natural logarithm of how many times better two cars explain its reads than one does.

export interface Scored {
  readonly score: number;
  /** By read, as `divide` gives them. */
  readonly cars: Uint8Array;
  readonly looks: readonly [number, number];
}

/** A car does again what it has done before about once in so many times more, however rare that is for others. */
const HABIT = 2;
/** The logarithm of the share of clones that copy the make and colour too, and of those that do not. */
const COPIES = -Math.LN2;
/** Of plates whose jumps add up to less, nearly none is a case. A taxi gathers many strays. */
const leastSurprise = (reads: number): number => 8 + reads / 50 + Math.min(reads / 10, (reads / 100) ** 2);
const CONFLICT_SURPRISE = 12;
/** A taxi drives unlike the cars that the steps were learned from, and each odd step favours two cars a little. */
function allowanceOf({ cameras, count }: Track): number {
  const kinds = new Set<number>();
  for (let at = 1; at < count; at++) kinds.add(stepKey(cameras[at - 1], 0, cameras[at]));
  return 0.12 * Math.max(0, kinds.size - 100);
}
/** A step is a jump if its lift is lower. */
export const JUMP = -1;

/** The logarithms of how well a division explains the places, which car is read when, and the looks. */
interface Fit {
  readonly places: number;
  readonly total: number;
  readonly cars: Uint8Array;
  readonly looks: readonly [number, number];
}

export class Scorer {
  readonly steps: Steps;

  constructor(private readonly traffic: Traffic) {
    this.steps = new Steps(traffic.steps);
  }

  /** Quick, and true of nearly every plate that could score well: it jumps about, or shows a second look. */
  mayBeTwo(track: Track): boolean {
    mergeLooks(this.traffic.looks, track);
    let [surprise, jumps] = [0, 0];
    for (let at = 1, last = 0; at < track.count; at++) {
      const own = this.surpriseOf(track, last, at);
      const isLone = own > 0 && at + 1 < track.count && this.surpriseOf(track, last, at + 1) === 0;
      surprise += isLone ? own / 3 : own;
      if (own > 0) jumps += own === CONFLICT_SURPRISE ? 2 : 1;
      if (!isLone) last = at;
    }
    return (
      (jumps >= 2 && surprise >= leastSurprise(track.count)) || secondLookRuns(track) >= 2 + track.count / 50
    );
  }

  /** `least` is the lowest score that is of any interest. A lower one may be too high. */
  score(track: Track, least: number): Scored {
    this.steps.forget(track);
    mergeLooks(this.traffic.looks, track);
    const [first, second] = commonestLooks(track);
    const lifts = new Map(
      [first, second ?? first].map((look) => [look, lookLifts(this.traffic.looks, track, look)]),
    );
    const fitOf = (story: Story, looks: readonly [number, number]): Fit => {
      const own = looks.map((look) => lifts.get(look)!);
      return this.fit(track, story, looks, own, divide(track, this.steps, story, own));
    };
    const pairs = [[first, first] as const, ...(second === undefined ? [] : [[first, second] as const])];
    const bestOf = (story: Story): Fit =>
      pairs.map((looks) => fitOf(story, looks)).reduce((a, b) => (b.total > a.total ? b : a));
    const two = bestOf('two');
    const mostByLooks = sum(
      differing(...two.looks).map((attribute) => this.traffic.looks[attribute].mostEvidence),
    );
    const against = (one: Fit): number =>
      Math.min(
        two.total - one.total,
        Math.max(mostByLooks > 0 ? 0 : -Infinity, two.places - one.places) + mostByLooks,
      );
    let score = isSeenTwice(track, two) ? against(fitOf('one', pairs[0])) : -Infinity;
    const allowance = allowanceOf(track);
    if (score >= least + allowance) score = Math.min(score, two.total - bestOf('change').total);
    return { score: score - allowance, cars: two.cars, looks: two.looks };
  }

  private surpriseOf(track: Track, from: number, to: number): number {
    if (track.conflicts(from, to)) return CONFLICT_SURPRISE;
    const lift = this.steps.roughLift(track, from, to);
    return lift < JUMP ? -lift : 0;
  }

  /** Unlike the search, it lets each car have habits: a jump that it makes every day is one piece of evidence. */
  private fit(
    track: Track,
    story: Story,
    looks: Fit['looks'],
    lifts: readonly Float64Array[],
    cars: Uint8Array,
  ): Fit {
    const [{ steps }, { cameras, times }, lasts, made] = [this, track, [-1, -1], new Map<number, number>()];
    const count = (key: number): number => made.set(key, (made.get(key) ?? 0) + 1).get(key)! - 1;
    let [places, rest, strays] = [0, lookPrior(this.traffic.looks, looks[0]), 0];
    if (story !== 'one' && looks[0] !== 0)
      rest += COPIES + (looks[0] === looks[1] ? 0 : lookPrior(this.traffic.looks, looks[1]));
    cars.forEach((car, at) => {
      const withHabit = (lift: number, again: number, all: number): number =>
        Math.log((again / steps.shareOf(cameras[at]) + HABIT * Math.exp(lift)) / (all + HABIT));
      if (car === STRAY) {
        // A plate that has had strays has a look-alike that is often misread.
        const chance = Math.min(-Math.LN2, strayOf(track, steps, at) + Math.log(strays + 1));
        places += chance + withHabit(0, count(-1 - stepKey(0, 0, cameras[at])), strays++);
        return;
      }
      const own = lasts[car];
      let turn = turnOf(track, story, own, lasts[1 - car], at);
      const latest = Math.max(own, lasts[1 - car]);
      if (story === 'two' && latest >= 0) {
        // The cars may take their turns by habit too.
        const after = stepKey(
          cameras[latest],
          2 * cars[latest] + Number(classOf(times[at] - times[latest]) >= FIRST_STOP),
          0,
        );
        turn = Math.log(
          (count(after + 0.25 + car / 8) + HABIT * Math.exp(turn)) / (count(after + 0.75) + HABIT),
        );
      }
      rest += turn + lifts[car][at];
      lasts[car] = at;
      if (own < 0) return;
      const kind = 2 * car + Number(classOf(times[at] - times[own]) >= FIRST_STOP);
      const key = stepKey(cameras[own], kind, cameras[at]);
      places += withHabit(
        steps.lift(track, own, at),
        count(key),
        count(stepKey(cameras[own], kind, 0) + 0.5),
      );
    });
    return { places, total: places + rest, cars, looks };
  }
}

/** A second car that only one camera sees may be that camera's fault, unless it looks otherwise. */
function isSeenTwice({ cameras }: Track, { cars, looks }: Fit): boolean {
  const least = looks[0] === looks[1] ? 2 : 1;
  return [0, 1].every(
    (car) => new Set(cameras.subarray(0, cars.length).filter((_, at) => cars[at] === car)).size >= least,
  );
}
