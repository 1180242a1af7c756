import { Random } from '../../../columns/random.js';
import { EARTH_RADIUS, RADIANS } from '../../../geo/distance.js';
import type { Roads } from '../network.js';

/** Roads join each site to the nearest in each of so many directions. */
const DIRECTIONS = 6;
const MADE_UP_CAMERAS = 600;

/** Sites on a map in metres, each with one camera, and the roads between them. */
export class City {
  readonly cameras: number[] = [];
  readonly positions: [number, number][] = [];
  private readonly xs: Float64Array;
  private readonly ys: Float64Array;
  private readonly neighbours: number[][] = [];

  constructor({ positions, planar }: Roads) {
    positions.forEach((own, camera) => {
      for (let at = 0; at < own.length; at += 2) {
        this.cameras.push(camera);
        this.positions.push([own[at], own[at + 1]]);
      }
    });
    const north = planar ? 1 : EARTH_RADIUS * RADIANS;
    const east = planar ? 1 : north * Math.cos(this.positions[0][1] * RADIANS);
    this.xs = Float64Array.from(this.positions, ([x]) => x * east);
    this.ys = Float64Array.from(this.positions, ([, y]) => y * north);
  }

  distance(a: number, b: number): number {
    return Math.sqrt((this.xs[a] - this.xs[b]) ** 2 + (this.ys[a] - this.ys[b]) ** 2);
  }

  /** Somewhere to go from a site: more often near than far. */
  destination(from: number, random: Random): number {
    const [a, b] = [random.below(this.xs.length), random.below(this.xs.length)];
    return this.distance(from, a) < this.distance(from, b) ? a : b;
  }

  /** The next site on the way: mostly the most direct, and always nearer. */
  next(from: number, to: number, random: Random): number {
    const left = this.distance(from, to);
    let [best, least] = [to, Infinity];
    for (const site of (this.neighbours[from] ??= this.findNeighbours(from))) {
      const [step, rest] = [this.distance(from, site), this.distance(site, to)];
      const waste = (step + rest - left) / step + 0.2 * random.next();
      if (rest < left && waste < least) [best, least] = [site, waste];
    }
    return best;
  }

  private findNeighbours(site: number): number[] {
    const nearest = new Map<number, number>();
    for (let other = 0; other < this.xs.length; other++) {
      // Cameras a few metres apart watch other lanes of one junction.
      if (this.distance(site, other) < 300) continue;
      const angle = Math.atan2(this.ys[other] - this.ys[site], this.xs[other] - this.xs[site]);
      const direction = Math.floor((angle / (2 * Math.PI) + 1) * DIRECTIONS) % DIRECTIONS;
      if (
        !nearest.has(direction) ||
        this.distance(site, other) < this.distance(site, nearest.get(direction)!)
      )
        nearest.set(direction, other);
    }
    return [...nearest.values()];
  }
}

/** Cameras that thin out from the middle of a city. */
export function madeUpRoads(seed: number): Roads {
  const random = new Random(seed, 0);
  const rounded = (value: number): number => Math.round(value * 1e6) / 1e6;
  const positions = Array.from({ length: MADE_UP_CAMERAS }, () => [
    rounded(random.around(114.5, 0.1)),
    rounded(random.around(38, 0.08)),
  ]);
  return {
    planar: false,
    cameras: positions.map((_, number) => `K${1001 + number}`),
    positions,
    sections: [],
  };
}
