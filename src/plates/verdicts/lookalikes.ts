import { combine } from '../../columns/bytes.js';
import { MINUTE } from '../../table/units.js';
import type { Network, Sighting } from '../network.js';

/** Characters that cameras take for each other. */
export const CONFUSABLE = ['8B', '0DOQ', '1I', '2Z', '5S', '6G'];

const PLAIN = new Map(CONFUSABLE.flatMap((group) => [...group].map((character) => [character, group[0]])));

/** The same for plates that differ only in confusable characters. */
export const outlineOf = (plate: string): string =>
  plate.replace(/[BDOQIZSG]/g, (character) => PLAIN.get(character)!);

/** Whether one character is changed, added or dropped, at most. */
export function areOneOff(a: string, b: string): boolean {
  let [front, back] = [0, 0];
  const shorter = Math.min(a.length, b.length);
  while (front < shorter && a[front] === b[front]) front++;
  while (front + back < shorter && a.at(-1 - back) === b.at(-1 - back)) back++;
  return front + back + 1 >= Math.max(a.length, b.length);
}

/** Hashes of an outline, whole and without each character. Outlines that are one off share one. */
export function shortenedHashes(outline: string): number[] {
  const hashes: number[] = [];
  for (let dropped = 0; dropped <= outline.length; dropped++) {
    let hash = 0;
    for (let at = 0; at < outline.length; at++)
      if (at !== dropped) hash = combine(hash, outline.charCodeAt(at));
    // Small enough for a Map to keep unboxed.
    hashes.push(hash >> 2);
  }
  return hashes;
}

/** How well a read fits the nearest of some others that are at other cameras. They are in time order. */
export function fitAmong(network: Network, read: Sighting, others: readonly Sighting[]): number {
  let least = Infinity;
  for (const other of others) {
    if (other.camera !== read.camera)
      least = Math.min(
        least,
        other.time <= read.time ? network.linkCost(other, read) : network.linkCost(read, other),
      );
  }
  return least;
}

/** A car is not read twice at one camera within this time, as two plates. */
const SAME_PASSAGE = MINUTE;
/** What going by way of a read may add to a look-alike's route: this factor, and this driving time. */
const DETOUR = 1.5;
const DETOUR_TIME = MINUTE / 2;

/**
 * Whether a read is better explained by a look-alike plate, whose reads about that time are `rival`:
 * it fills a gap in that plate's journey, or extends one that it fits better than `ownFit`.
 */
export function explains(
  network: Network,
  read: Sighting,
  ownFit: number,
  rival: readonly Sighting[],
): boolean {
  if (rival.some(({ camera, time }) => camera === read.camera && Math.abs(time - read.time) < SAME_PASSAGE))
    return ownFit === Infinity;
  const split = rival.filter(({ time }) => time <= read.time).length;
  const [before, after] = [rival[split - 1], rival[split]] as (Sighting | undefined)[];
  const [costIn, costOut] = [
    before ? network.linkCost(before, read) : Infinity,
    after ? network.linkCost(read, after) : Infinity,
  ];
  if (before && after && costIn + costOut < Infinity) {
    const byWayOf = network.leastTime(before, read) + network.leastTime(read, after);
    if (!(byWayOf > DETOUR * network.leastTime(before, after) + DETOUR_TIME)) return true;
  }
  // A look-alike that is seen only once is no traveller. It is more likely this plate, misread.
  const nearest = costIn <= costOut ? before : after;
  return Math.min(costIn, costOut) < ownFit && fitAmong(network, nearest!, rival) < Infinity;
}
