import { sum } from '../../../columns/sort.js';
import type { Texts } from '../../../columns/texts.js';
import { GRAM_BITS, gramsOf, newGrams, Profile } from './profile.js';

/** How common a column's values and n-grams are. It is plain data, from a sample of the records. */
export interface Vocabulary {
  /** By a value's hash, the share of other records that have it. */
  readonly shares: Map<number, number>;
  /** The same for any value that is not listed. */
  readonly rareShare: number;
  /** The chance that two cells which are not blank are equal. */
  readonly sameShare: number;
  /** By slot: the square of the n-gram's inverse document frequency. */
  readonly gramWeights: Float32Array;
}

/** A few records say little of what is rare, so they are taken to be among so many more. */
export const UNSEEN_RECORDS = 30;

function sharesOf(counts: Map<number, number>, sampled: number): Omit<Vocabulary, 'gramWeights'> {
  const [all, filled] = [[...counts.values()], sum(counts.values())];
  const [once, twice] = [1, 2].map((times) => all.filter((count) => count === times).length);
  // Two of a value's records may be the pair that is being judged.
  const common = [...counts].filter(([, count]) => count > 2);
  return {
    shares: new Map(common.map(([hash, count]) => [hash, (count - 2 * sampled) / (filled + UNSEEN_RECORDS)])),
    // By Good and Turing, those seen twice tell how common the ones are that were hardly seen.
    rareShare: Math.max(
      0.5 / (filled / sampled + UNSEEN_RECORDS),
      ((1 - sampled) * 2 * twice) / (filled * (once + 2 * twice) + 1),
    ),
    sameShare: sum(all.map((count) => count * (count - 1))) / Math.max(1, filled * (filled - 1)),
  };
}

/** For each column, and then for `--same`. `sampled` is the share of all records that the sample has. */
export function vocabulariesOf(sample: Texts, columns: number, sampled: number): Vocabulary[] {
  const [profile, grams] = [new Profile(columns), newGrams()];
  const tallies = Array.from({ length: columns + 1 }, () => ({
    values: new Map<number, number>(),
    records: new Float32Array(2 ** GRAM_BITS),
    latest: new Int32Array(2 ** GRAM_BITS).fill(-1),
  }));
  for (let record = 0; record < sample.count; record++) {
    const { hashes } = profile.load(sample, record);
    tallies.forEach(({ values, records, latest }, column) => {
      if (hashes[column] === 0) return;
      values.set(hashes[column], (values.get(hashes[column]) ?? 0) + 1);
      for (let at = column < columns ? gramsOf(profile, column, grams) - 1 : -1; at >= 0; at--) {
        if (latest[grams[at]] !== record) records[grams[at]]++;
        latest[grams[at]] = record;
      }
    });
  }
  return tallies.map(({ values, records }) => {
    const all = sum(values.values()) + 2;
    // An n-gram that only one record has is most likely a typo, and no more telling than one that two share.
    return {
      ...sharesOf(values, sampled),
      gramWeights: records.map((count) => Math.log(all / Math.max(1.5, count)) ** 2),
    };
  });
}

/** The base-2 logarithm of the share of other records that have a value. */
export const commonnessOf = ({ shares, rareShare }: Vocabulary, hash: number): number =>
  Math.log2(shares.get(hash) ?? rareShare);
