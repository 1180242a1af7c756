import { RADIANS } from '../../../geo/distance.js';
import type { Path } from '../../../geo/geometry.js';
import type { Say } from '../../../language/say.js';
import { groundOf } from '../../../report/marks.js';
import type { MapView } from '../../../report/model.js';

/** Stations with a position, by line. */
export type Lines = ReadonlyMap<string, readonly number[][]>;

/** Beyond this it is no metro's line. */
const MOST_STATIONS = 200;

/** The shortest links that join them all. A list need not be in running order, and a line may branch. */
function linksOf(stations: readonly number[][]): Path[] {
  const stretch = Math.cos(stations[0][1] * RADIANS);
  const apart = (a: number[], b: number[]): number => Math.hypot((a[0] - b[0]) * stretch, a[1] - b[1]);
  const [links, waiting] = [[] as Path[], stations.slice(1).map((own) => ({ own, nearest: stations[0] }))];
  while (waiting.length > 0) {
    const { own, nearest } = waiting.sort((a, b) => apart(b.own, b.nearest) - apart(a.own, a.nearest)).pop()!;
    links.push([...nearest, ...own]);
    for (const other of waiting)
      if (apart(other.own, own) < apart(other.own, other.nearest)) other.nearest = own;
  }
  return links;
}

export const linesGround = (say: Say, lines: Lines): MapView[] =>
  groundOf(false, {
    name: say('Lines'),
    shape: 'line',
    tone: 'third',
    items: [...lines.values()]
      .filter(({ length }) => length > 1 && length <= MOST_STATIONS)
      .map((stations) => ({ paths: linksOf(stations), weight: 0.3 })),
  });
