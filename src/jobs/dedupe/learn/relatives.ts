import { sum } from '../../../columns/sort.js';
import { BLANK, LEVELS, SWAPPED } from './levels.js';
import type { ColumnModel } from './model.js';
import { isFamilyName } from './own-columns.js';

// The people of a household share an address and a telephone, and the firms of a building share its number. A model
// that takes columns to be independent would call them duplicates. So such sets of columns are looked for.

type Columns = readonly (Pick<ColumnModel, 'column' | 'kind'> & { isOwn: boolean })[];
type Chance = (levels: Int8Array) => number;

export interface Suspected {
  readonly shared: number[];
  /** The names in which they differ, though less than strangers do. */
  readonly free: number[];
  /** The pairs that agree in just those columns. */
  readonly patterns: { levels: Int8Array; count: number }[];
  /** How many of them would pass for matches. */
  size: number;
}

/** Names that are closer than this are no more common among relatives and neighbours than among strangers. */
export const ALIKE = 0.7;
const MOST_KINDS = 4;
/** Of the pairs that would pass for matches. */
const LEAST_SHARE = 0.005;

export const ownOf = (columns: Columns): number[] => [...columns.keys()].filter((at) => columns[at].isOwn);

/** The commonest sets of columns in which likely matches agree, though they differ in their own. */
export function relativesAmong(
  columns: Columns,
  patterns: Readonly<Suspected['patterns']>,
  asMatch: Chance,
): Suspected[] {
  const [own, found] = [ownOf(columns), new Map<string, Suspected>()];
  const needed = own.length > 2 && columns.some(({ kind }) => kind === 'date') ? 2 : 1;
  const names = own.filter((at) => columns[at].kind === 'name');
  const given = names.filter((at) => !isFamilyName(columns[at].column));
  let matches = 0;
  for (const pattern of patterns) {
    const { levels, count } = pattern;
    const size = count * asMatch(levels);
    matches += size;
    const differs = (column: number): boolean =>
      levels[column] !== BLANK &&
      columns[column].kind !== 'distance' &&
      LEVELS[columns[column].kind][levels[column]].closeness < (columns[column].isOwn ? ALIKE : 0.5);
    const differing = own.filter(differs).length;
    if (size < 0.01 * count || differing < needed) continue;
    // Relatives share a surname and not a given name. The reverse is someone who has married.
    const isKept = (at: number): boolean => levels[at] !== BLANK && levels[at] !== SWAPPED && !differs(at);
    if (given.length > 0 && given.every(isKept) && names.some(differs)) continue;
    // A blank says nothing, so it goes with its kind: one's own columns differ, and others are shared.
    const shared = [...columns.keys()].filter(
      (column) => !differs(column) && (levels[column] !== BLANK || !own.includes(column)),
    );
    const suspected = found.get(String(shared)) ?? {
      shared,
      free: names.filter((at) => !shared.includes(at)),
      patterns: [],
      size: 0,
    };
    suspected.patterns.push(pattern);
    suspected.size += size;
    if (shared.length > 0) found.set(String(shared), suspected);
  }
  return [...found.values()]
    .filter(({ size }) => size >= LEAST_SHARE * matches)
    .sort((a, b) => b.size - a.size)
    .slice(0, MOST_KINDS);
}

/** Whether they are far more than the matches that would differ so by chance errors. */
export const isBorneOut = ({ patterns, size }: Suspected, asMatch: Chance): boolean =>
  sum(patterns.map(({ levels, count }) => count * asMatch(levels))) < 0.25 * size;
