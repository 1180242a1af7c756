import { TextList } from '../../../columns/texts.js';
import { whyNoId, withoutZeroFraction } from '../../../table/values/ids.js';
import { Comparer } from './compare.js';
import { distanceLevel, SAME } from './levels.js';
import type { Agreement, Scorer } from './model.js';
import { CELL_END, spelledProfiles } from './profile.js';
import type { Traits } from './kinds.js';
import { commonnessOf, type Vocabulary } from './vocabulary.js';

/** What a report needs in order to weigh a pair again. */
export interface Explaining {
  readonly comparing: { traits: readonly Traits[]; vocabularies: readonly Vocabulary[] };
  readonly scorer: Scorer;
  readonly minProbability: number;
  /** By `pairKey`, whether it matches. */
  readonly decided: ReadonlyMap<string, boolean>;
}

/** Compares two records by their cells as they came. `distance` is NaN without `--within`. */
export function agreementFinder(
  { comparing: { traits, vocabularies }, scorer }: Explaining,
  within: number,
): (pair: string[][], distance: number) => Agreement {
  const comparer = new Comparer(traits, vocabularies);
  return (pair, distance) => {
    const raw = new TextList();
    for (const cells of pair) {
      for (const cell of [...cells, '']) {
        if (!whyNoId(cell)) raw.buffer.appendText(withoutZeroFraction(cell));
        raw.buffer.push(CELL_END);
      }
      raw.close();
    }
    const [profiles, levels] = [
      spelledProfiles(raw.texts(), traits),
      new Int8Array(scorer.model.columns.length),
    ];
    const { hashes } = comparer.a.load(profiles, 0);
    comparer.b.load(profiles, 1);
    comparer.glance(levels);
    comparer.finish(levels);
    if (levels.length > traits.length) levels[traits.length] = distanceLevel(distance, within);
    const commonness = Float64Array.from(levels, (level, column) =>
      level === SAME && column < traits.length ? commonnessOf(vocabularies[column], hashes[column]) : NaN,
    );
    return { levels, commonness };
  };
}
