import { combine, mix } from '../../../columns/bytes.js';

const MOST = 1000;

/**
 * One position for each of some squares of about 50 m, so that a depot counts no more than a street. It keeps the
 * squares of the lowest hashes, and so does not depend on how the input was divided.
 */
export class PositionSample {
  private byHash = new Map<number, [x: number, y: number]>();
  private highest = Infinity;
  private readonly side: number;

  constructor(planar: boolean) {
    this.side = planar ? 50 : 0.0005;
  }

  add(x: number, y: number): void {
    const hash = mix(combine(mix(Math.floor(x / this.side) | 0), Math.floor(y / this.side) | 0));
    if (hash > this.highest || this.byHash.has(hash)) return;
    if (this.byHash.set(hash, [x, y]).size < 2 * MOST) return;
    const kept = this.lowest();
    [this.byHash, this.highest] = [new Map(kept), kept[MOST - 1][0]];
  }

  /** As x, y, x, y… */
  positions(): number[] {
    return this.lowest().flatMap(([, position]) => position);
  }

  private lowest(): [hash: number, position: [number, number]][] {
    return [...this.byHash].sort(([a], [b]) => a - b).slice(0, MOST);
  }
}
