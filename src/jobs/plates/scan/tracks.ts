import type { Texts } from '../../../columns/texts.js';
import type { Sighting } from '../network.js';

/** Some vehicles' reads. Those of vehicle `v` are `starts[v] .. starts[v + 1]`, in time order. */
export interface Tracks {
  keys: Texts;
  starts: Int32Array;
  times: Float64Array;
  cameras: Int32Array;
  /** Each of these is empty if the input has no such thing. */
  looks: Int32Array;
  xs: Float64Array;
  ys: Float64Array;
}

export const newSighting = (): Sighting => ({ time: NaN, camera: 0, x: NaN, y: NaN, looks: 0 });

export function sightingAt(
  { times, cameras, looks, xs, ys }: Tracks,
  at: number,
  into = newSighting(),
): Sighting {
  into.time = times[at];
  into.camera = cameras[at];
  if (looks.length > 0) into.looks = looks[at];
  if (xs.length > 0) {
    into.x = xs[at];
    into.y = ys[at];
  }
  return into;
}
