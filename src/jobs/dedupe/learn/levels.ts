import type { Kind } from './kinds.js';

// How far two cells agree. Each kind of column has its levels, the closest first.

export interface Level {
  readonly name: string;
  /** Until the data says otherwise: its share of the pairs that match, and of those that do not. */
  readonly m: number;
  readonly u: number;
  /** From 1 for equal cells to 0. */
  readonly closeness: number;
}

export const BLANK = -1;
export const [SAME, SWAPPED, ONE_TYPO, TWO_TYPOS, FIRST_OWN] = [0, 1, 2, 3, 4];
/** A name's similarity is cut into tenths. The lowest is `different`. */
export const TENTHS = 10;
export const OTHER_NUMBER = FIRST_OWN + TENTHS;
/** Each is this many times as far as the one before, and the last ends at `--within`. */
export const [DISTANCES, DISTANCE_STEP] = [12, 1.6];

const level = (name: string, m: number, u: number, closeness: number): Level => ({
  name,
  m,
  u,
  closeness,
});

const SHARED = [
  level('same', 0.6, 0.002, 1),
  level('swapped', 0.01, 0.0005, 0.9),
  level('one typo', 0.1, 0.002, 0.9),
  level('two typos', 0.03, 0.002, 0.75),
];
const DIFFERENT = level('different', 0.05, 0.9, 0);

const SIMILAR = Array.from({ length: TENTHS - 1 }, (_, rank) => {
  const percent = 90 - 10 * rank;
  const m = percent >= 50 ? 0.03 : 0.01;
  return level(`${percent}% alike`, m, 0.001 * 2.1 ** rank, percent / 100 + 0.05);
});

const FAR = Array.from({ length: DISTANCES }, (_, rank) => {
  const share = DISTANCE_STEP ** (rank + 1 - DISTANCES);
  const percent = Number((100 * share).toPrecision(2));
  return level(
    `within ${percent}% of the limit`,
    1 / (1 + rank / 4),
    share ** 1.5,
    1 - rank / (DISTANCES - 1),
  );
});

export const LEVELS: Record<Kind | 'distance', readonly Level[]> = {
  name: [...SHARED, ...SIMILAR, DIFFERENT, level('another number', 0.005, 0.02, 0)],
  number: [...SHARED, level('within 2%', 0.03, 0.01, 0.8), level('within 10%', 0.02, 0.04, 0.5), DIFFERENT],
  date: [...SHARED, level('same year', 0.01, 0.02, 0.3), DIFFERENT],
  code: [...SHARED, level('one has the other', 0.02, 0.001, 0.7), DIFFERENT],
  distance: FAR,
};

export function distanceLevel(distance: number, within: number): number {
  const below = Math.floor(Math.log(within / distance) / Math.log(DISTANCE_STEP));
  return below < DISTANCES ? Math.min(DISTANCES - 1, DISTANCES - 1 - below) : 0;
}
