import { compareText } from '../../columns/bytes.js';
import { sum } from '../../columns/sort.js';

// A camera with a wrong clock or position conflicts for a far greater share of its plates than others do.

const LEAST_PLATES = 5;
const LEAST_SHARE = 0.02;
/** If all cameras conflict more than this, all are wrong. */
const MOST_USUAL_SHARE = 0.05;

/** Of `seen` plates, `hit` conflicted there. */
export function isFaulty(hit: number, seen: number, usualShare: number): boolean {
  const expected = seen * Math.min(usualShare, MOST_USUAL_SHARE);
  return hit >= Math.max(LEAST_PLATES, LEAST_SHARE * seen, 3 * expected + 4 * Math.sqrt(expected));
}

export interface CameraTally {
  readonly camera: number;
  readonly name: string;
  readonly seen: number;
  /** Two numbers a conflict: its plate, and the other camera. A plate's conflicts are together. */
  readonly conflicts: number[];
}

export interface FaultyCamera {
  readonly camera: number;
  readonly name: string;
  readonly hit: number;
  readonly seen: number;
}

/** Blames the worst camera first, so that its neighbours are not blamed for the conflicts that it causes. */
export function findFaulty(tallies: readonly CameraTally[]): FaultyCamera[] {
  const faulty = new Map<number, FaultyCamera>();
  const platesHit = ({ conflicts }: CameraTally): number => {
    let [plates, last] = [0, NaN];
    for (let at = 0; at < conflicts.length; at += 2) {
      if (conflicts[at] !== last && !faulty.has(conflicts[at + 1]))
        [plates, last] = [plates + 1, conflicts[at]];
    }
    return plates;
  };
  const ranked = tallies
    .map((tally) => ({ ...tally, hit: platesHit(tally) }))
    .sort(
      (a, b) =>
        b.hit / (b.seen + 10) - a.hit / (a.seen + 10) || compareText(a.name, b.name) || a.camera - b.camera,
    );
  const usual = ranked.slice(Math.ceil(ranked.length / 5));
  const usualShare = sum(usual.map(({ hit }) => hit)) / sum(usual.map(({ seen }) => seen)) || 0;
  for (const tally of ranked) {
    const [{ camera, name, seen }, hit] = [tally, platesHit(tally)];
    if (isFaulty(hit, seen, usualShare)) faulty.set(camera, { camera, name, hit, seen });
  }
  return [...faulty.values()];
}
