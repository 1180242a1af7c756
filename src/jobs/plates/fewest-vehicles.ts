import { sequence } from '../../columns/sort.js';
import type { Network, Sighting } from './network.js';
import { differingLooks } from './read/looks.js';

// Each vehicle is a chain of reads with no conflict in it, so the most links make the fewest vehicles: a
// maximum matching. The likeliest links are made first, and undone only where that saves a vehicle.

const NONE = -1;
/** So many later reads are tried as the next of a journey. */
const AHEAD = 8;

/** For each of a plate's reads, which are in time order, its vehicle from 1. */
export function divideReads(network: Network, reads: readonly Sighting[]): number[] {
  const [next, previous] = [0, 0].map(() => new Int32Array(reads.length).fill(NONE));
  const link = (from: number, to: number): void => {
    next[from] = to;
    previous[to] = from;
  };
  const canLink = (from: number, to: number): boolean => !network.conflicts(reads[from], reads[to]);
  const differences = (from: number, to: number): number => differingLooks([reads[from]], [reads[to]]).length;

  const journeyLinks = reads.flatMap((read, from) =>
    reads
      .slice(from + 1, from + 1 + AHEAD)
      .map((other, ahead) => ({ from, to: from + 1 + ahead, cost: network.linkCost(read, other) }))
      .filter(({ to, cost }) => cost < Infinity && canLink(from, to) && differences(from, to) === 0),
  );
  for (const { from, to } of journeyLinks.sort((a, b) => a.cost - b.cost))
    if (next[from] === NONE && previous[to] === NONE) link(from, to);

  /** Finds `to` a read before it, by moving other links along if need be. */
  const augment = (to: number): void => {
    const wantedBy = new Map<number, number>();
    let untried = sequence(reads.length);
    for (const queue = [to]; queue.length > 0;) {
      const seeker = queue.shift()!;
      const possible = untried.filter((from) => from < seeker && canLink(from, seeker));
      for (const from of possible) wantedBy.set(from, seeker);
      const free = possible.findLast((from) => next[from] === NONE);
      for (let from = free ?? NONE; from !== NONE;) {
        const taker = wantedBy.get(from)!;
        const freed = previous[taker];
        link(from, taker);
        from = freed;
      }
      if (free !== undefined) return;
      for (const from of possible.reverse()) queue.push(next[from]);
      untried = untried.filter((from) => !wantedBy.has(from));
    }
  };

  // A car that has been parked starts again near where it stopped.
  const unlikelihood = (from: number, to: number): number =>
    1e9 * differences(from, to) + (network.distance(reads[from], reads[to]) || 0);
  const [parked, unplaced] = [new Set<number>(), [] as number[]];
  reads.forEach((_, to) => {
    if (previous[to] === NONE) {
      const [from] = [...parked]
        .filter((end) => canLink(end, to))
        .sort((a, b) => unlikelihood(a, to) - unlikelihood(b, to));
      if (parked.delete(from)) link(from, to);
      else unplaced.push(to);
    }
    if (next[to] === NONE) parked.add(to);
  });
  for (const to of unplaced) augment(to);

  const vehicles: number[] = [];
  let count = 0;
  for (const from of previous) vehicles.push(from === NONE ? ++count : vehicles[from]);
  return vehicles;
}
