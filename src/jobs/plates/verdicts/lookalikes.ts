import { combine } from '../../../columns/bytes.js';
import { SECOND } from '../../../columns/time/units.js';
import { JOURNEY_GAP, type Network, type Sighting } from '../network.js';
import { haveNoLookInCommon } from '../read/looks.js';

/** Characters that cameras take for each other. */
export const CONFUSABLE = ['8B', '0DOQ', '1I', '2Z', '5S', '6G'];

const PLAIN = new Map(CONFUSABLE.flatMap((group) => [...group].map((character) => [character, group[0]])));

/** The same for plates that differ only in confusable characters. */
export const outlineOf = (plate: string): string =>
  plate.replace(/[BDOQIZSG]/g, (character) => PLAIN.get(character)!);

/** Whether one character is changed, added or dropped, at most. */
function areOneOff(a: string, b: string): boolean {
  let [front, back] = [0, 0];
  const shorter = Math.min(a.length, b.length);
  while (front < shorter && a[front] === b[front]) front++;
  while (front + back < shorter && a.at(-1 - back) === b.at(-1 - back)) back++;
  return front + back + 1 >= Math.max(a.length, b.length);
}

export const lookAlike = (a: string, b: string): boolean => areOneOff(a, b) || outlineOf(a) === outlineOf(b);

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

/** A plate with so many reads is a car of its own, and not just another's misreads. */
const ESTABLISHED = 8;
/** The neighbours of a misread may be misreads too, so a look-alike need not fit quite as well. */
const ALLOWANCE = 1.25;
/** In a crowded city some look-alike is always loosely near, so none counts past this many times the read's own fit. */
const LOOSE = 2;
/** What going by way of a read may add to a look-alike's route: this factor, and this driving time. */
const DETOUR = 1.5;
const DETOUR_TIME = 5 * SECOND;

/** A car may go this many times as fast as it does elsewhere on its journey, and clocks differ by a few seconds. */
const SPURT = 1.5;
const JITTER = 10 * SECOND;

/** Whether the car of `rival` was too far off, at its own pace, just before or after the read. */
function hasAlibi(network: Network, read: Sighting, rival: readonly Sighting[], split: number): boolean {
  const paceOf = (a?: Sighting, b?: Sighting): number =>
    (a && b && b.time - a.time <= JOURNEY_GAP && network.leastTime(a, b) / (b.time - a.time + JITTER)) || 0;
  const usual = Math.max(...rival.map((to, at) => paceOf(rival[at - 1], to)));
  return usual > 0 && Math.max(paceOf(rival[split - 1], read), paceOf(read, rival[split])) > SPURT * usual;
}

/** `possible`: the look-alike could have been there. `likely`: it explains the read better than its own plate does. */
export type Explanation = 'none' | 'possible' | 'likely';

/**
 * How well a look-alike plate explains a read. Its reads about that time are `rival`, out of `total`. It is
 * likely if the read fills a gap in that plate's journey, or fits its end about as well as `ownFit`.
 */
export function explanationOf(
  network: Network,
  read: Sighting,
  ownFit: number,
  rival: readonly Sighting[],
  total = rival.length,
): Explanation {
  const split = rival.filter(({ time }) => time <= read.time).length;
  const [before, after] = [rival[split - 1], rival[split]] as (Sighting | undefined)[];
  const costIn = before ? network.linkCost(before, read) : Infinity;
  const costOut = after ? network.linkCost(read, after) : Infinity;
  const [nearest, cost] = costIn <= costOut ? [before!, costIn] : [after!, costOut];
  if (cost === Infinity || haveNoLookInCommon(read, nearest)) return 'none';
  if (hasAlibi(network, read, rival, split)) return 'none';
  if (cost > LOOSE * ownFit) return 'possible';
  if (costIn + costOut < Infinity) {
    const byWayOf = network.leastTime(before!, read) + network.leastTime(read, after!);
    if (!(byWayOf > DETOUR * network.leastTime(before!, after!) + DETOUR_TIME)) return 'likely';
  }
  const isReal = total >= ESTABLISHED || fitAmong(network, nearest, rival) < Infinity;
  return isReal && cost < ALLOWANCE * ownFit ? 'likely' : 'possible';
}

/** A plate that is taken for another so often, and in this share of its reads, is muddy or bent. */
const HABIT = 6;
const HABIT_SHARE = 0.12;

/** Which explanations to accept from a look-alike of `total` reads, given how many are likely. */
export function acceptedFrom(likely: number, total: number): Explanation[] {
  // One that shadows this plate, and is read less often, is this plate misread and not the other way round.
  if (likely > total) return [];
  return likely >= Math.max(HABIT, HABIT_SHARE * total) ? ['likely', 'possible'] : ['likely'];
}

/**
 * Whether a look-alike of `total` reads is so muddy that whole journeys of its are read as this plate. It was seen with a
 * few of the reads, and `all` of them are those, or at its own cameras, or have its look.
 */
export const isMuddy = (likely: number, all: number, total: number): boolean =>
  likely >= 2 && total >= 5 && all <= 2 * total;
