import type { Random } from '../../../columns/random.js';
import type { Path } from '../../../geo/geometry.js';
import { metresEast, metresNorth } from '../../../geo/roads/lines.js';
import { extendAlong, type RoadNetwork } from '../../../geo/roads/network.js';

const NOISE_METRES = 4;

/** Drivers mostly go straight on, and turn back only where they must. */
const likingOf = (cosine: number): number => (cosine > 0.8 ? 8 : cosine > -0.7 ? 1 : 1e-6);

/** Moves vehicles along roads at random. */
export class RoadWalk {
  private readonly arcs: Int32Array;
  private readonly offsets: Float64Array;

  constructor(
    private readonly network: RoadNetwork,
    vehicles: number,
    private readonly random: Random,
  ) {
    const open = [...network.isOpen.keys()].filter((arc) => network.isOpen[arc]);
    this.arcs = Int32Array.from({ length: vehicles }, () => open[random.below(open.length)]);
    this.offsets = new Float64Array(vehicles);
  }

  /** Returns where its receiver then says that it is. At the end of a one-way road that leads nowhere, it stays. */
  drive(vehicle: number, metres: number): [lon: number, lat: number] {
    const [{ network, random }, path] = [this, [] as Path];
    let [arc, offset] = [this.arcs[vehicle], this.offsets[vehicle] + metres];
    for (let next; offset > network.lengths[arc >> 1] && (next = this.turnFrom(arc)) >= 0; arc = next)
      offset -= network.lengths[arc >> 1];
    offset = Math.min(offset, network.lengths[arc >> 1]);
    [this.arcs[vehicle], this.offsets[vehicle]] = [arc, offset];
    extendAlong(path, network, arc, offset, offset);
    const [lon, lat] = path;
    return [
      lon + random.around(0, NOISE_METRES) / metresEast(false, lat),
      lat + random.around(0, NOISE_METRES) / metresNorth(false),
    ];
  }

  private turnFrom(arc: number): number {
    const { turnStarts, turnArcs, turnCosines } = this.network;
    let [chosen, total] = [-1, 0];
    for (let turn = turnStarts[arc]; turn < turnStarts[arc + 1]; turn++) {
      const liking = likingOf(turnCosines[turn]);
      if (this.random.chance(liking / (total += liking))) chosen = turnArcs[turn];
    }
    return chosen;
  }
}
