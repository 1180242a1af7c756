import { MINUTE } from '../../../columns/time/units.js';
import type { Network, Sighting } from '../network.js';
import { differingLooks, UNSURE } from '../read/looks.js';

export type Verdict = 'clone' | 'misread' | 'camera' | 'unclear';

/** The counts of a summary, in their order there. */
export const NO_CONFLICTS = { conflicts: 0, clone: 0, misread: 0, camera: 0, unclear: 0 } as const;

/** What speaks against some reads. */
export interface Doubts {
  readonly isFaulty: (read: Sighting) => boolean;
  /** The look-alike plates that explain it better, each by some number of its own. */
  readonly rivalsOf: (read: Sighting) => readonly number[];
}

/** Journeys that are this much too far apart in time are not one car that a few odd reads have torn in two. */
const CLEAR_SHORTFALL = MINUTE;

/** What another make or colour adds to the cost of a link. */
const OTHER_LOOKS = MINUTE;
/** A read must fit one journey this many times better than the other. Otherwise the two cannot be told apart. */
const CLEAR_FIT = 1.25;
/** A journey is a look-alike's if that explains this share of it, and leaves fewer than so many reads. */
const MOST_MISREADS = 5;
const EXPLAINED_SHARE = 0.5;

/** Grows a journey from each of two reads, back and then forward. A read joins the one that it fits best. */
function journeysAround(network: Network, reads: readonly Sighting[], at: number): Sighting[][] {
  const costOf = (a: Sighting, b: Sighting): number =>
    network.linkCost(a, b) + OTHER_LOOKS * differingLooks([a], [b]).length;
  const journeys = [[reads[at - 1]], [reads[at]]];
  for (const step of [-1, 1]) {
    const ends = [reads[at - 1], reads[at]];
    for (let next = step < 0 ? at - 2 : at + 1; next >= 0 && next < reads.length; next += step) {
      const read = reads[next];
      const costs = ends.map((end) => (step < 0 ? costOf(read, end) : costOf(end, read)));
      const side = Number(costs[1] < costs[0]);
      if (costs[1 - side] < CLEAR_FIT * costs[side]) break;
      if (costs[side] < Infinity) journeys[side].push((ends[side] = read));
    }
  }
  return journeys;
}

/** Whether it takes more than one wrong passage to make the conflict: it remains when either camera's reads go. */
function outlivesEitherRead(network: Network, reads: readonly Sighting[], at: number): boolean {
  const [from, to] = [reads[at - 1], reads[at]];
  const before = reads.slice(0, at).findLast(({ camera }) => camera !== from.camera);
  const after = reads.slice(at).find(({ camera }) => camera !== to.camera);
  if (!before) return false;
  const remains = (list: Sighting[]): boolean =>
    list.some(
      (read, i) => i > 0 && network.conflicts(list[i - 1], read) && !network.isMerelyFast(list[i - 1], read),
    );
  const near = reads.slice(Math.max(0, reads.indexOf(before) - 1), after && reads.indexOf(after) + 2);
  return [from, to].every((dropped) => remains(near.filter(({ camera }) => camera !== dropped.camera)));
}

/** The provisional verdict of `watch` on the conflict between `all[at - 1]` and `all[at]`, among a plate's reads about that time. */
export function weigh(
  network: Network,
  all: readonly Sighting[],
  at: number,
  { isFaulty, rivalsOf }: Doubts,
): Verdict {
  const [from, to] = [all[at - 1], all[at]];
  if (isFaulty(from) || isFaulty(to)) return 'camera';

  const isSound = (read: Sighting): boolean => !(read.looks & UNSURE || isFaulty(read));
  const reads = all.filter((read) => read === from || read === to || isSound(read));
  const journeys = journeysAround(network, reads, reads.indexOf(to));
  const isLookalikes = (journey: Sighting[]): boolean => {
    const rivals = journey.flatMap(rivalsOf);
    const explained = Math.max(0, ...rivals.map((rival) => rivals.filter((other) => other === rival).length));
    return explained >= EXPLAINED_SHARE * journey.length && journey.length - explained < MOST_MISREADS;
  };
  if (journeys.some(isLookalikes)) return 'misread';
  const counts = journeys.map((journey) => new Set(journey.filter(isSound).map(({ camera }) => camera)).size);
  const cameras = Math.min(...counts);
  const differing = differingLooks(journeys[0], journeys[1]);
  if (cameras < 2) return Math.max(...counts) >= 2 || cameras === 0 ? 'misread' : 'unclear';

  const outlives = outlivesEitherRead(network, reads, reads.indexOf(to));
  if (!outlives && (rivalsOf(from).length > 0 || rivalsOf(to).length > 0)) return 'misread';
  if (!outlives && network.isMerelyFast(from, to)) return 'unclear';
  const isClear = network.leastTime(from, to) - (to.time - from.time) >= CLEAR_SHORTFALL;
  const signs = [isClear, cameras >= 3, differing.length > 0, outlives];
  return signs.filter(Boolean).length >= 2 ? 'clone' : 'unclear';
}
