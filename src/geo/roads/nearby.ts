import { DoubleList, IntList } from '../../columns/lists.js';
import { footOn, metresEast, metresNorth, squareTo } from './lines.js';
import type { RoadNetwork } from './network.js';
import { bucketAt } from './segment-grid.js';

/** The points within the network's radius at which its links come nearest to a position. A winding link may have several. */
export class Nearby {
  readonly links = new IntList();
  /** In metres: from the start of the link, and from the position. */
  readonly offsets = new DoubleList();
  readonly distances = new DoubleList();

  constructor(private readonly network: RoadNetwork) {}

  /** Returns how many there are. */
  find(x: number, y: number): number {
    const { network, links, offsets, distances } = this;
    const { xy, along, linkOf, tails, buckets, segments, radius } = network;
    const east = metresEast(network.planar === 1, y);
    const north = metresNorth(network.planar === 1);
    const bucket = bucketAt(network, x, y);
    links.length = offsets.length = distances.length = 0;
    for (let at = buckets[bucket], last = -1; at < buckets[bucket + 1]; at++) {
      if (segments[at] === last) continue;
      const vertex = (last = segments[at]);
      const foot = footOn(xy, vertex, x, y, east, north);
      const share = foot > 0 ? (foot < 1 ? foot : 1) : 0;
      const square = squareTo(xy, vertex, share, x, y, east, north);
      if (square > radius * radius) continue;
      const link = linkOf[vertex];
      const first = tails[2 * link];
      // A bend counts once, and only if the link leads away from the position on both sides of it.
      if (share === 1 && vertex + 1 < tails[2 * link + 1]) continue;
      if (share === 0 && vertex > first && footOn(xy, vertex - 1, x, y, east, north) < 1) continue;
      const metres =
        share === 1 ? along[vertex + 1] : along[vertex] + share * (along[vertex + 1] - along[vertex]);
      links.push(link);
      offsets.push(metres - along[first]);
      distances.push(Math.sqrt(square));
    }
    return links.length;
  }

  /** To the nearest road, or Infinity. */
  distanceFrom(x: number, y: number): number {
    this.find(x, y);
    return this.distances.contents().reduce((least, one) => Math.min(least, one), Infinity);
  }
}
