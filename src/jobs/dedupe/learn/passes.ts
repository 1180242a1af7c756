import { Random } from '../../../columns/random.js';
import { sum } from '../../../columns/sort.js';
import type { Texts } from '../../../columns/texts.js';
import { MOST_WITH_KEY } from './candidates.js';
import { type Clue, ClueFinder, equalPairs, keyOf, type Pass, seedsFor } from './keys.js';
import { Profile } from './profile.js';
import type { Vocabulary } from './vocabulary.js';

// Plans the passes. Each takes as few clues as keep its pairs within a budget, and those that earlier passes have not
// relied on. Once some matches are known, the passes that add next to nothing are dropped.

export interface Planned {
  readonly pass: Pass;
  /** About how many pairs it gives. */
  readonly pairs: number;
}

/** A pair's passes are the bits of a whole number. */
export const MOST_PASSES = 30;
export const countOfPasses = (passes: number): number => passes.toString(2).replaceAll('0', '').length;
const [MOST_CLUES, LEAST_BUDGET, IMAGINED] = [6, 50_000, 600];
/** What is assumed of a match's cell: that it is the same, or else alike, and then that a clue survives. */
const [STAYS_SAME, STAYS_ALIKE, CLUE_SURVIVES] = [0.65, 0.65, 0.55];

/** A sample's values of the clues, each record's followed by its salt. */
class ClueSample {
  private readonly values: Int32Array;
  private readonly keys: Int32Array;
  private readonly width: number;

  constructor(sample: Texts, clues: readonly Clue[], vocabularies: readonly Vocabulary[]) {
    const [finder, profile] = [new ClueFinder(clues, vocabularies), new Profile(vocabularies.length - 1)];
    this.width = clues.length + 1;
    [this.values, this.keys] = [new Int32Array(sample.count * this.width), new Int32Array(sample.count)];
    for (let record = 0; record < sample.count; record++) {
      this.values.set(finder.find(profile.load(sample, record)), record * this.width);
      this.values[(record + 1) * this.width - 1] = profile.hashes[profile.columns];
    }
  }

  isBlank(record: number, clue: number): boolean {
    return this.values[record * this.width + clue] === 0;
  }

  /** The share of all pairs that agree in the clues. */
  shareOf(clues: readonly number[], isSalted = true): number {
    const { keys, values, width } = this;
    for (let record = 0; record < keys.length; record++)
      keys[record] = keyOf(values, record * width, clues, isSalted ? values[(record + 1) * width - 1] : 0);
    return (0.5 + equalPairs(keys)) / Math.max(1, (keys.length * (keys.length - 1)) / 2);
  }
}

/** For each of some made-up matches, which clues it keeps. */
function imagineMatches(clues: readonly Clue[], sample: ClueSample, records: number): boolean[][] {
  const random = new Random(1);
  return Array.from({ length: IMAGINED }, () => {
    const pair = [random.below(records), random.below(records)];
    let [isSame, isAlike] = [false, false];
    return clues.map(({ seed }, clue) => {
      if (seed === 0) [isSame, isAlike] = [random.chance(STAYS_SAME), random.chance(STAYS_ALIKE)];
      const isKept = isSame || (seed > 0 && isAlike && random.chance(CLUE_SURVIVES));
      return isKept && !pair.some((record) => sample.isBlank(record, clue));
    });
  });
}

/** `pairs` is how many all the records make, and `keyShare` the share of those that `--same` leaves. */
export function planPasses(
  profiles: Texts,
  vocabularies: readonly Vocabulary[],
  records: number,
  pairs: number,
  keyShare: number,
): Planned[] {
  const everyPair = [{ pass: [], pairs: pairs * keyShare }];
  if (records <= MOST_WITH_KEY) return everyPair;
  const columns = vocabularies.length - 1;
  const seeds = seedsFor(columns);
  const clues = Array.from({ length: columns * (seeds + 1) }, (_, at) => ({
    column: Math.floor(at / (seeds + 1)),
    seed: at % (seeds + 1),
  }));
  const sample = new ClueSample(profiles, clues, vocabularies);
  const budget = Math.max(LEAST_BUDGET, records);
  const bitsOf = (some: number[]): number => Math.max(0, -Math.log2(sample.shareOf(some, false)));
  const bits = clues.map((_, clue) => bitsOf([clue]));
  /** By column, what a second and a third of its n-grams add. */
  const echoes = Array.from({ length: columns }, (_, column) => {
    const sums = [1, 2, 3].map((count) =>
      bitsOf(Array.from({ length: Math.min(count, seeds) }, (_, at) => column * (seeds + 1) + 1 + at)),
    );
    return [sums[1] - sums[0], sums[2] - sums[1]];
  });
  function gainOf(clue: number, chosen: readonly number[]): number {
    const before = chosen.filter((other) => clues[other].column === clues[clue].column).length;
    return before === 0 ? bits[clue] : echoes[clues[clue].column][Math.min(1, before - 1)];
  }
  const needed = Math.max(0.1, Math.log2((pairs * keyShare) / budget));
  const [imagined, planned] = [imagineMatches(clues, sample, profiles.count), new Map<string, Planned>()];
  /** Of each match: it counts for less with each pass that has it. */
  const worths = imagined.map(() => 1);

  /** The clue that loses the least for the bits that it gives. */
  function bestClue(
    chosen: readonly number[],
    kept: readonly number[],
    lacking: number,
    isWhole: boolean,
  ): number | undefined {
    let [best, least] = [undefined as number | undefined, Infinity];
    const all = sum(kept.map((match) => worths[match]));
    clues.forEach(({ column, seed }, clue) => {
      if (isWhole && seed > 0) return;
      if (
        chosen.some(
          (other) => other === clue || (clues[other].column === column && seed * clues[other].seed === 0),
        )
      )
        return;
      const left = sum(kept.map((match) => (imagined[match][clue] ? worths[match] : 0)));
      const cost = (0.05 + Math.log(all / left)) / Math.min(lacking, gainOf(clue, chosen));
      if (cost < least) [best, least] = [clue, cost];
    });
    return best;
  }

  for (let tries = 0; tries < 3 * MOST_PASSES && planned.size < MOST_PASSES; tries++) {
    const chosen: number[] = [];
    let [kept, lacking, cost, checks] = [[...imagined.keys()], needed, Infinity, 0];
    while (chosen.length < MOST_CLUES) {
      // Only whole values give the same key when they have changed columns.
      const clue = bestClue(chosen, kept, lacking, tries % 2 === 0);
      if (clue === undefined) break;
      lacking -= gainOf(clue, chosen);
      chosen.push(clue);
      kept = kept.filter((match) => imagined[match][clue]);
      if (lacking > 0) continue;
      // Columns such as a town and its postcode say the same. But many true duplicates make any pass costly, so it gets only two more tries.
      cost = pairs * sample.shareOf(chosen);
      if (cost < 5 * budget || checks++ === 2) break;
      [lacking, cost] = [Math.log2(cost / budget), Infinity];
    }
    if (chosen.length === 0) break;
    for (const match of kept) worths[match] /= 4;
    const pass = chosen.sort((a, b) => a - b).map((clue) => clues[clue]);
    planned.set(String(chosen), { pass, pairs: cost < Infinity ? cost : pairs * sample.shareOf(chosen) });
  }
  return planned.size > 0 ? [...planned.values()] : everyPair;
}

/** Some matches, and the passes that find them. */
export interface Found {
  readonly passes: number;
  readonly count: number;
}

/** A pass is worth its time if, for each pair that it gives a record, it finds this share of the matches that others do not. */
const LEAST_GAIN = 0.0005;
/** With fewer records, time counts for less. */
const MANY_RECORDS = 300_000;

/** The numbers of the passes to run. With few matches to go by, the first ones stay in any case. */
export function choosePasses(
  planned: readonly Planned[],
  found: readonly Found[],
  records: number,
  known: number,
): number[] {
  const chosen = known < 1000 ? [...planned.keys()].slice(0, MOST_PASSES / 2) : [];
  const all = sum(found.map(({ count }) => count));
  for (;;) {
    const left = found.filter(({ passes }) => !chosen.some((pass) => (passes >> pass) & 1));
    const gains = planned.map((_, pass) =>
      sum(left.map(({ passes, count }) => ((passes >> pass) & 1) * count)),
    );
    const worths = gains.map((gain, pass) => gain / (records + planned[pass].pairs));
    if (!worths.some((worth) => worth * Math.max(records, MANY_RECORDS) > LEAST_GAIN * all)) return chosen;
    chosen.push(worths.indexOf(Math.max(...worths)));
  }
}

/**
 * The share of all matches that the chosen passes miss. Those that no pass finds cannot be seen, but by Chao's estimator
 * of unseen species, those that just one or two find tell about how many they are.
 */
export function missedShare(found: readonly Found[], chosen: readonly number[]): number {
  const countOf = (holds: (passes: number) => boolean): number =>
    sum(found.map(({ passes, count }) => (holds(passes) ? count : 0)));
  const [once, twice] = [1, 2].map((times) => countOf((passes) => countOfPasses(passes) === times));
  const unseen = Math.max(0, once * (once - 1)) / (2 * (twice + 1));
  return (
    (unseen + countOf((passes) => !chosen.some((pass) => (passes >> pass) & 1))) /
    (unseen + countOf(() => true) || 1)
  );
}
