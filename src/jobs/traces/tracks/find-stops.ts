import { withSlack } from '../../../geo/distance.js';
import type { Tracks } from './tracks.js';

export interface StopRule {
  readonly gap: number;
  readonly radius: number;
  readonly minDuration: number;
}

/** Calls `onStop` with each stop of the track `order[start .. end]`, as a range of `order`. */
export function findStops(
  { order, fixes: { times, xs, ys }, distance }: Tracks,
  start: number,
  end: number,
  { gap, radius, minDuration }: StopRule,
  onStop: (from: number, to: number) => void,
): void {
  const limit = withSlack(radius);
  const isNear = (a: number, b: number): boolean =>
    distance(xs[order[a]], ys[order[a]], xs[order[b]], ys[order[b]]) <= limit;
  let [silence, due] = [start, start];
  for (let first = start; first < end;) {
    if (silence <= first) {
      for (silence = first + 1; silence < end && times[order[silence]] - times[order[silence - 1]] < gap;)
        silence++;
    }
    // A stop must include the first fix that would make it long enough, so that one is tried first.
    while (due < silence && times[order[due]] - times[order[first]] < minDuration) due++;
    let next = first + 1;
    if (due < silence && isNear(first, due)) while (next < silence && isNear(first, next)) next++;
    if (next > due && due < silence) {
      onStop(first, next);
      first = next;
    } else first++;
  }
}
