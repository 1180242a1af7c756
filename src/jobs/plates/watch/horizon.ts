import { distanceFor } from '../../../geo/distance.js';
import type { Network, Sighting } from '../network.js';

/** Where reads bring their own positions, the next may be anywhere. It is taken to be within this of all others. */
const LEAST_WIDTH = 500_000;

/** How long after a read some other could still conflict with it. */
export class Horizon {
  time = 0;
  private origin?: [number, number];

  constructor(
    private readonly network: Network,
    private readonly hasPositions: boolean,
  ) {
    const { positions, sections } = network.roads;
    this.time = sections.reduce((most, section) => Math.max(most, section[2]), 0);
    for (const own of positions) for (let at = 0; at < own.length; at += 2) this.cover(own[at], own[at + 1]);
  }

  /** Returns whether the read lies so far out that the horizon has grown. */
  widenFor({ x, y }: Sighting): boolean {
    return this.hasPositions && this.time < this.cover(x, y);
  }

  private cover(x: number, y: number): number {
    const { roads, rule } = this.network;
    const origin = (this.origin ??= [x, y]);
    const radius = distanceFor(roads.planar)(origin[0], origin[1], x, y);
    const width = Math.max(2 * radius, this.hasPositions ? LEAST_WIDTH : 0);
    return (this.time = Math.max(this.time, width / rule.topSpeed));
  }
}
