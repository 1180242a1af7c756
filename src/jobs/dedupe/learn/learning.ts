import { statSync } from 'node:fs';
import { utf8 } from '../../../columns/bytes.js';
import { sum } from '../../../columns/sort.js';
import { usageError } from '../../../errors.js';
import { findFiles } from '../../../formats/find-files.js';
import type { Run } from '../../../run/run.js';
import { DECIDED_GAIN, type Match, type Matched } from '../emit/matches.js';
import { tooManyPairs } from '../emit/pairs.js';
import { writeReview } from '../emit/review.js';
import type { Job } from '../job.js';
import type { DedupeOptions } from '../specs.js';
import { foldText } from '../text/fold.js';
import { type Judged, judgePairs, pairKey } from './judge.js';
import { digestOf, findLabelled, type Label, readLabels } from './labels.js';
import { learnByKeys, learnWithinRule, meetingOf, prepare, type Prepared } from './learn.js';
import { Meeting } from './meet.js';
import { modelText } from './model-file.js';
import { type Model, probabilityOf, rounded, Scorer, weightOf } from './model.js';
import { ownColumns } from './own-columns.js';
import { cellsOf, spelledProfiles } from './profile.js';
import { Doubts } from './review.js';
import { fetchProfiles } from './survey.js';
import { crossValidate, type Example, train } from './train.js';

// `--learn` as a whole: the model, the decided pairs, the matches, and the pairs for review.

/** A rule may allow so many times `--max-pairs` for comparing. */
const CANDIDATES_A_PAIR = 10;

interface DecidedPair extends Example, Omit<Match, 'probability' | 'gain'> {
  readonly ids: readonly string[];
  /** Whether the model speaks of such a pair. */
  readonly isInReach: boolean;
}

async function decidedPairs(
  run: Run,
  { rule, loaded }: Job,
  { comparing }: Prepared,
  labels: readonly Label[],
): Promise<DecidedPair[]> {
  if (labels.length === 0) return [];
  const wanted = [0, 1].map(
    (side) =>
      new Set(
        labels.flatMap(({ ids }) => (rule.across ? [ids[side]] : ids)).flatMap((id) => [id, `${id}.0`]),
      ),
  );
  const raw = await fetchProfiles(run, rule, loaded, wanted);
  const [records, meeting] = [
    { ...raw, texts: spelledProfiles(raw.texts, comparing.traits) },
    new Meeting(comparing),
  ];
  const named = comparing.traits.findIndex(({ kind }) => kind === 'name');
  const isAsShown = ({ shown }: Label, side: number, place: number): boolean =>
    !shown[side][named] || foldText(shown[side][named]).includes(foldText(cellsOf(raw.texts, place)[named]));
  return findLabelled(labels, records, comparing.firstOtherRow, run.notes, isAsShown).map(
    ({ places, isMatch }) => {
      const hasOneKey = meeting.setFirst(records, places[0]).meet(records, places[1]);
      const [{ levels, commonness, distance }, [a, b]] = [
        meeting,
        places.map((place) => records.rows[place]),
      ];
      const ids = records.ids.count > 0 ? places.map((place) => records.ids.string(place)) : [];
      return {
        a,
        b,
        ids,
        distance,
        isMatch,
        levels: levels.slice(),
        commonness: commonness.slice(),
        isInReach: hasOneKey && !(distance > rule.within),
      };
    },
  );
}

/** A decided match that was no candidate would not have been found, so it counts as missed. */
function measure(
  run: Run,
  decided: readonly DecidedPair[],
  chances: Map<DecidedPair, number>,
  met: Set<string>,
  cut: number,
): void {
  const found = decided.filter((pair) => met.has(pairKey(pair.a, pair.b)) && (chances.get(pair) ?? 0) >= cut);
  const [right, matches] = [found, decided].map((pairs) => pairs.filter(({ isMatch }) => isMatch).length);
  const shareOf = (all: number): number => Math.round((1e4 * right) / all) / 1e4;
  Object.assign(
    run.ledger.counts,
    { labels: decided.length },
    found.length > 0 && { precision: shareOf(found.length) },
    matches > 0 && { recall: shareOf(matches) },
  );
}

export interface Learning {
  readonly saved?: Model;
  /** The names of the columns. */
  readonly columns: readonly string[];
  readonly options: DedupeOptions & { minProbability: number; maxPairs: number; reviewPairs: number };
}

/** Opens the outputs and reads the labels, before any long work. Gives the function that does that. */
export async function openLearning(
  run: Run,
  { saved, columns: names, options }: Learning,
): Promise<(job: Job) => Promise<Matched>> {
  const { minProbability, maxPairs, reviewPairs } = options;
  const modelFile =
    options.model !== undefined && !saved ? run.outputFile('--model', options.model) : undefined;
  if (options.review !== undefined && statSync(options.review, { throwIfNoEntry: false })?.size)
    throw usageError(
      `--review ${options.review} exists, and may hold your decisions. Name a new file, or delete that one.`,
    );
  const review = options.review === undefined ? undefined : run.sideSink('--review', options.review);
  if (saved) await run.claimInputs(await findFiles([options.model!]));
  const labels = await readLabels(run, options, names);
  if (saved && labels.length > 0 && saved.labels !== digestOf(labels))
    throw usageError(
      `--model ${options.model} exists, and was not trained on these --labels. To train on them, name a new file. To apply it as it is, leave --labels out.`,
    );

  return async (job) => {
    const { rule } = job;
    const prepared = await prepare(run, job, names.length, saved);
    const { comparing } = prepared;
    const own = ownColumns(names, comparing.traits, rule.dimensions > 0);
    const columns = [
      ...comparing.traits.map(({ kind, impliedBy }, at) => ({
        column: names[at],
        kind,
        isOwn: own[at],
        impliedBy: impliedBy.length > 0 ? impliedBy.map((fine) => names[fine]) : undefined,
      })),
      ...(rule.dimensions > 0 ? [{ column: '(distance)', kind: 'distance' as const, isOwn: false }] : []),
    ];
    if (columns.length === 1 && !saved && labels.length === 0)
      run.notes.push(
        'One column cannot tell namesakes apart, so all equal values were taken to match. Add more columns to --learn if you have them.',
      );
    const decided = await decidedPairs(run, job, prepared, labels);
    for (const scan of job.loaded.scans) scan.output('profiles').release();
    const learned =
      rule.dimensions + rule.likes.length > 0
        ? await learnWithinRule(run, job, prepared, columns, CANDIDATES_A_PAIR * maxPairs, saved)
        : await learnByKeys(run, job, prepared, columns, saved);
    const untrained = { ...learned.model, within: rule.dimensions > 0 ? String(options.within) : undefined };
    const examples = decided.filter(({ isInReach }) => isInReach);
    const model = saved
      ? untrained
      : rounded({
          ...(examples.length > 0 ? train(untrained, examples) : untrained),
          labels: digestOf(labels),
        });
    await modelFile?.write([utf8(modelText(model))]);

    const accepted = decided
      .filter(({ isMatch }) => isMatch)
      .map(({ a, b, ids, distance }) => ({ a, b, ids, distance, probability: 1, gain: DECIDED_GAIN }));
    const params = {
      ...comparing,
      model,
      minProbability,
      accepted,
      decided: new Set(decided.map(({ a, b }) => pairKey(a, b))),
      reviewed: review ? reviewPairs : 0,
    };
    let listed = 0;
    const check = ({ pairs }: Judged): void => {
      if ((listed += pairs) > maxPairs && job.emit === 'pairs') throw tooManyPairs(maxPairs);
    };
    const inputs = await meetingOf(run, prepared, learned.pairs);
    const judged = await run.engine.group('judge', judgePairs, params, { inputs, check });
    for (const dataset of [...learned.pairs, ...prepared.profiles, inputs.guests]) dataset.release();
    Object.assign(run.ledger.counts, {
      candidates: sum(judged.results.map(({ candidates }) => candidates)),
      missed_share: Number(learned.missed.toFixed(4)),
    });
    if (decided.length > 0 && !saved) {
      const chances = new Map(crossValidate(untrained, examples).map((chance, at) => [examples[at], chance]));
      measure(run, decided, chances, new Set(judged.results.flatMap(({ met }) => met)), minProbability);
    }
    if (review) {
      const doubts = new Doubts(reviewPairs);
      for (const { doubtful } of judged.results) for (const pair of doubtful) doubts.offer(pair);
      const chosen = doubts.chosen(Math.min(weightOf(minProbability), 20));
      await writeReview(
        run,
        job,
        review,
        chosen.map((pair) => ({ ...pair, probability: probabilityOf(pair.weight) })),
      );
    }
    return {
      matches: [judged.output('matches')],
      apart: decided.filter(({ isMatch }) => !isMatch).map(({ a, b }) => [a, b]),
      learned: {
        comparing,
        scorer: new Scorer(model),
        minProbability,
        decided: new Map(decided.map(({ a, b, isMatch }) => [pairKey(a, b), isMatch])),
      },
    };
  };
}
