import type { Path } from '../../../geo/geometry.js';
import { extendAlong } from '../../../geo/roads/network.js';
import type { Roads } from '../read/roads.js';
import type { Route } from './route.js';

/** One road, driven from where the vehicle came onto it to where it left. It is filled again for the next. */
export class Pass {
  road = 0;
  isBackward = false;
  entered = 0;
  left = 0;
  metres = 0;
  /** Its legs of the route. */
  first = 0;
  end = 0;
}

/** A vehicle that only touches a road has not driven it. */
const LEAST_METRES = 0.005;

/** Visits a route's roads in order. A vehicle that waits at a junction is still on the road before it. */
export function forEachPass({ roadOf, lineOf }: Roads, route: Route, pass: Pass, visit: () => void): void {
  const [arcs, froms, tos, times, metres] = [
    route.arcs,
    route.froms,
    route.tos,
    route.times,
    route.metres,
  ].map(({ values }) => values);
  const [legs, lastMark] = [route.arcs.length, route.times.length - 1];
  let [driven, mark] = [0, 0];
  pass.left = times[0];
  for (let leg = 0; leg < legs;) {
    const arc = arcs[(pass.first = leg)];
    pass.road = roadOf[lineOf[arc >> 1]];
    pass.isBackward = (arc & 1) === 1;
    for (
      pass.metres = 0;
      leg < legs && (arcs[leg] & 1) === (arc & 1) && roadOf[lineOf[arcs[leg] >> 1]] === pass.road;
      leg++
    )
      pass.metres += tos[leg] - froms[leg];
    pass.end = leg;
    driven += pass.metres;
    if (pass.metres < LEAST_METRES) continue;
    while (mark < lastMark && metres[mark + 1] <= driven + LEAST_METRES) mark++;
    const share =
      mark < lastMark ? Math.max(0, driven - metres[mark]) / (metres[mark + 1] - metres[mark]) : 0;
    pass.entered = pass.left;
    // To the millisecond.
    pass.left = times[mark] + (share && 1000 * Math.floor((share * (times[mark + 1] - times[mark])) / 1000));
    visit();
  }
}

export function pathOf(roads: Roads, { arcs, froms, tos }: Route, first: number, end: number): Path {
  const path: Path = [];
  for (let leg = first; leg < end; leg++)
    if (tos.values[leg] > froms.values[leg])
      extendAlong(path, roads, arcs.values[leg], froms.values[leg], tos.values[leg]);
  return path;
}
