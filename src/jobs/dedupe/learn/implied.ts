import { combine } from '../../../columns/bytes.js';
import type { Texts } from '../../../columns/texts.js';
import { equalPairs } from './keys.js';
import { Profile } from './profile.js';

// Two records with one postcode have one town too, and that is no further evidence.

/** A value must be shared by so many records, or it is duplicates that make its column seem to imply the others. */
const LEAST_SHARERS = 10;
/** A column of so few values, such as a sex, adds little when it agrees, and tells much when it does not. */
const MOST_SAME_SHARE = 0.3;

/** For each column, the finer ones whose agreement mostly brings its own. `sameShares` is by column. */
export function impliedColumns(sample: Texts, sameShares: readonly number[], records: number): number[][] {
  const [profile, columns] = [new Profile(sameShares.length), [...sameShares.keys()]];
  const hashes = columns.map(() => new Int32Array(sample.count));
  for (let record = 0; record < sample.count; record++) {
    profile.load(sample, record);
    for (const column of columns) hashes[column][record] = profile.hashes[column];
  }
  const isCommon = (column: number): boolean =>
    sameShares[column] * records >= LEAST_SHARERS && sameShares[column] <= MOST_SAME_SHARE;
  function implies(fine: number, coarse: number): boolean {
    if (!isCommon(fine) || !isCommon(coarse) || (sameShares[fine] - sameShares[coarse] || fine - coarse) >= 0)
      return false;
    const [finer, coarser] = [
      hashes[fine].filter((hash, at) => hash !== 0 && hashes[coarse][at] !== 0),
      hashes[coarse].filter((hash, at) => hash !== 0 && hashes[fine][at] !== 0),
    ];
    const both = finer.map((hash, at) => combine(hash, coarser[at]));
    return 2 * equalPairs(both) > equalPairs(finer);
  }
  return columns.map((coarse) => columns.filter((fine) => implies(fine, coarse)));
}
