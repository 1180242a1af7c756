import { MINUTE, SECOND } from '../../../columns/time/units.js';
import type { Distance } from '../../../geo/distance.js';
import type { Fixes } from '../read/fixes.js';

// A clock that is written more coarsely than the vehicle reports gives several true fixes one time.

type Places = Pick<Fixes, 'times' | 'xs' | 'ys'>;

/** Fewer times than this do not show that sharing a second is the rule. */
const TIMES_TO_JUDGE = 5;

/** The unit to which a track's times were cut, or 0. It is in order, with no repeats, and some of its fixes share a time. */
export function coarseTick({ times }: Places, track: Int32Array): number {
  let moments = 1;
  for (let at = 1; at < track.length; at++) if (times[track[at]] > times[track[at - 1]]) moments++;
  const areWhole = (tick: number): boolean => track.every((fix) => times[fix] % tick === 0);
  if (areWhole(MINUTE)) return MINUTE;
  return moments >= TIMES_TO_JUDGE && track.length >= 1.5 * moments && areWhole(SECOND) ? SECOND : 0;
}

/** How a vehicle's rows came. Fixes are numbered in that order. */
export type Listing = 'oldest first' | 'newest first' | 'shuffled';

/** Orders the fixes of each time as the input does or, if that is shuffled, by how far the vehicle has come. */
export function orderTies(
  { times, xs, ys }: Places,
  distance: Distance,
  track: Int32Array,
  listing: Listing,
): void {
  for (let from = 0, to = 1; from < track.length; from = to++) {
    while (to < track.length && times[track[to]] === times[track[from]]) to++;
    if (to - from === 1) continue;
    const tied = track.subarray(from, to);
    if (listing === 'oldest first') tied.sort();
    else if (listing === 'newest first') tied.sort().reverse();
    else {
      const [other, sign] = from > 0 ? [track[from - 1], 1] : [track[to], -1];
      const away = (fix: number): number => distance(xs[other], ys[other], xs[fix], ys[fix]);
      tied.sort((a, b) => sign * (away(a) - away(b)));
    }
  }
}
