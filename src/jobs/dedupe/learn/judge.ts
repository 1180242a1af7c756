import { combine, mix } from '../../../columns/bytes.js';
import { Texts } from '../../../columns/texts.js';
import { kernel } from '../../../engine/engine.js';
import { type Match, MatchList } from '../emit/matches.js';
import { Keys, NO_KEY, type Pass } from './keys.js';
import { type Comparing, Meeting } from './meet.js';
import { type Model, probabilityOf, Scorer, weightOf } from './model.js';
import { Prospects } from './prospects.js';
import { DOUBT_REACH, type Doubtful, Doubts } from './review.js';

// The two things that are done with the pairs that meet: counting their patterns to learn from, and judging them.

interface CountParams extends Comparing {
  readonly passes: readonly Pass[];
  /** Leaves out the pairs that it gives no chance. */
  readonly rough?: Model;
}

const NO_CHANCE = -14;

/** The count of each pattern: a character for each level plus one, and then the passes that have the pair, in digits. */
export const countPatterns = kernel<CountParams, Map<string, number>>(
  import.meta.url,
  'countPatterns',
  (params) => {
    const { passes, vocabularies, rough, rowsInPart } = params;
    const [meeting, scorer] = [new Meeting(params), rough && new Scorer(rough)];
    const [ofFirst, ofSecond] = [new Keys(passes, vocabularies), new Keys(passes, vocabularies)];
    // The model is learned from levels alone, so a rare value must not keep a pair that a common one would lose.
    const plain = { levels: meeting.levels, commonness: meeting.commonness.map(() => NaN) };
    return (task) => {
      const counts = new Map<string, number>();
      meeting.forEach(task, rowsInPart, () => {
        if (scorer && scorer.score(plain) < NO_CHANCE) return;
        const [first, second] = [ofFirst.of(meeting.comparer.a), ofSecond.of(meeting.comparer.b)];
        let [pattern, shared] = ['', 0];
        for (let pass = 0; pass < passes.length; pass++)
          if (first[pass] === second[pass] && first[pass] !== NO_KEY) shared |= 1 << pass;
        for (const level of meeting.levels) pattern += String.fromCharCode(level + 1);
        pattern += shared;
        counts.set(pattern, (counts.get(pattern) ?? 0) + 1);
      });
      return counts;
    };
  },
);

export const pairKey = (a: number, b: number): string => `${a} ${b}`;

interface JudgeParams extends Comparing {
  readonly model: Model;
  readonly minProbability: number;
  /** By `pairKey`. These are not judged. */
  readonly decided: ReadonlySet<string>;
  /** Those of them that match. */
  readonly accepted: readonly (Match & { ids: readonly string[] })[];
  /** How many pairs are wanted for review. */
  readonly reviewed: number;
}

export interface Judged {
  readonly candidates: number;
  readonly pairs: number;
  /** The decided pairs that were among the candidates. */
  readonly met: string[];
  readonly doubtful: Doubtful[];
}

/** The weight only settles ties between pairs that are both all but certain. */
const gainOf = (weight: number): number => probabilityOf(weight) + 1e-9 * weight;

export const judgePairs = kernel<JudgeParams, Judged>(import.meta.url, 'judgePairs', (params) => {
  const { model, minProbability, decided, accepted, reviewed, rowsInPart } = params;
  const least = Math.min(weightOf(minProbability), reviewed > 0 ? -DOUBT_REACH : Infinity) - 1e-6;
  const scorer = new Scorer(model);
  const meeting = new Meeting(params, new Prospects(scorer, least));
  const decidedRows = new Set(Array.from(decided, (key) => parseInt(key)));
  return (task) => {
    const [matches, doubts, met] = [new MatchList(task), new Doubts(reviewed), [] as string[]];
    let candidates = 0;
    meeting.forEach(task, rowsInPart, () => {
      const { first, firstPlace, second, secondPlace, distance } = meeting;
      const a = first.rows[firstPlace];
      const b = second.rows[secondPlace];
      candidates++;
      if (decidedRows.has(a) && decided.has(pairKey(a, b))) return void met.push(pairKey(a, b));
      const weight = meeting.isHopeless ? -Infinity : scorer.score(meeting, least);
      if (weight < least) return;
      const probability = probabilityOf(weight);
      if (reviewed > 0) doubts.offer({ a, b, weight, distance, lot: mix(combine(a, b)) });
      if (probability < minProbability) return;
      matches.add(
        { a, b, distance, probability, gain: gainOf(weight) },
        first.ids,
        firstPlace,
        second.ids,
        secondPlace,
      );
    });
    for (const match of accepted) {
      const ids = Texts.from(match.ids);
      if (Math.floor(match.b / rowsInPart) === task.partition) matches.add(match, ids, 0, ids, 1);
    }
    return { candidates, pairs: matches.send(), met, doubtful: doubts.kept() };
  };
});
