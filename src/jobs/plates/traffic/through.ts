import { quantile } from '../../../columns/median.js';
import { MINUTE } from '../../../columns/time/units.js';

/** A drive is held against so many that began about when it did, so that a jam is not taken for stops. */
const NEAR = 15;
/** The usual time is the one that this share of them beat. Most of the others may have stopped. */
const USUAL_SHARE = 1 / 3;
/** A car has stopped if it takes longer than so many times the usual, and a red light more. */
const [SLOWEST, RED_LIGHT] = [2, MINUTE];
/** One that takes less than this share of the usual, and a red light less, is two cars. */
const FASTEST = 1 / 3;

/** Of one section's times, in the order of their starts, which are of cars that drove straight through. */
export function areThrough(times: Float64Array): boolean[] {
  const near = new Float64Array(Math.min(NEAR, times.length));
  return Array.from(times, (time, at) => {
    const first = Math.max(0, Math.min(at - (NEAR >> 1), times.length - near.length));
    for (let one = 0; one < near.length; one++) near[one] = times[first + one];
    const usual = quantile(near, 0, near.length, USUAL_SHARE);
    return time <= SLOWEST * usual + RED_LIGHT && time >= FASTEST * (usual - RED_LIGHT);
  });
}
