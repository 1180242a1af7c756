import { HOUR, MINUTE } from '../../../columns/time/units.js';
import type { Track } from '../scan/track.js';
import { classOf, FIRST_STOP, type Steps } from './steps.js';

// Divides a plate's reads between its cars, and strays: other cars whose plates were misread as this one.

export const STRAY = 2;

/**
 * `one` car has the plate all along. After a `change`, such as a sale, a tow or new paint, it may start anywhere and
 * look otherwise, once. `two` cars have it side by side.
 */
export type Story = 'one' | 'change' | 'two';

/** The logarithm of how rare a change is. */
const CHANGE = -3;
const NONE = -1;
/** So many of the best divisions so far are followed, if they are within so much of the best. */
const [BEAM, BEAM_WIDTH] = [6, 10];

/** A car that was just read is far likelier to be read next than one that is parked. */
const urgeOf = ({ times }: Track, last: number, at: number): number =>
  1 / (MINUTE + Math.min(2 * HOUR, last === NONE ? Infinity : times[at] - times[last]));

/** The logarithm of the chance that a read is of the car last read at `own`, and not of that last read at `other`. */
export function turnOf(track: Track, story: Story, own: number, other: number, at: number): number {
  if (story === 'two') return -Math.log1p(urgeOf(track, other, at) / urgeOf(track, own, at));
  if (own > other || other === NONE) return 0;
  return story === 'change' && own === NONE && classOf(track.times[at] - track.times[other]) >= FIRST_STOP
    ? CHANGE
    : -Infinity;
}

/** The logarithm of the chance that a read is a stray. */
export function strayOf({ times, count }: Track, steps: Steps, at: number): number {
  const gap = Math.min(
    at > 0 ? times[at] - times[at - 1] : Infinity,
    at + 1 < count ? times[at + 1] - times[at] : Infinity,
  );
  // A stray makes two far steps.
  return steps.model.farLifts[classOf(gap)] - Math.LN2;
}

interface Path {
  /** By car, its last read. */
  readonly lasts: readonly [number, number];
  readonly score: number;
  readonly car: number;
  readonly before?: Path;
}

/** For each read its car, 0 or 1, or `STRAY`: the likeliest division. `looks` has each car's `lookLifts`. */
export function divide(
  track: Track,
  steps: Steps,
  story: Story,
  looks: readonly Float64Array[],
  beam = BEAM,
): Uint8Array {
  let paths: Path[] = [{ lasts: [NONE, NONE], score: 0, car: NONE }];
  // The first car of `one` is car 0, and so is that of two that look alike.
  const isSymmetric = story === 'one' || looks[0] === looks[1];
  for (let at = 0; at < track.count; at++) {
    const next: Path[] = [];
    let best = -Infinity;
    const offer = (before: Path, car: number, first: number, second: number, score: number): void => {
      if (!(score > best - (beam < Infinity ? BEAM_WIDTH : Infinity))) return;
      best = Math.max(best, score);
      const twin = next.findIndex(({ lasts }) => lasts[0] === first && lasts[1] === second);
      if (twin < 0 || next[twin].score < score)
        next[twin < 0 ? next.length : twin] = { lasts: [first, second], score, car, before };
    };
    for (const path of paths) {
      const { lasts, score } = path;
      const latest = Math.max(lasts[0], lasts[1]);
      for (let car = 0; car < (isSymmetric && latest === NONE ? 1 : 2); car++) {
        const [own, turn] = [lasts[car], turnOf(track, story, lasts[car], lasts[1 - car], at)];
        if (turn === -Infinity) continue;
        const lift = own === NONE ? 0 : steps.lift(track, own, at);
        offer(
          path,
          car,
          car === 0 ? at : lasts[0],
          car === 0 ? lasts[1] : at,
          score + turn + lift + looks[car][at],
        );
      }
      offer(path, STRAY, lasts[0], lasts[1], score + strayOf(track, steps, at));
    }
    paths = next.sort((a, b) => b.score - a.score).slice(0, beam);
  }
  const cars = new Uint8Array(track.count);
  for (let at = track.count - 1, path = paths[0]; at >= 0; path = path.before!) cars[at--] = path.car;
  return cars;
}
