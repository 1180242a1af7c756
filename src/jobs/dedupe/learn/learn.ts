import { clamp, sum } from '../../../columns/sort.js';
import type { Dataset } from '../../../engine/engine.js';
import { inputError } from '../../../errors.js';
import type { Run } from '../../../run/run.js';
import { partitionCount } from '../../../table/keyed.js';
import { formatCount } from '../../../wording.js';
import { forEachSubspace, type Job } from '../job.js';
import { listKeys, MOST_WITH_KEY, pairByRule, pairKeys } from './candidates.js';
import { addTo, estimate, firstModel, type Pattern, type Population } from './estimate.js';
import { impliedColumns } from './implied.js';
import { countPatterns } from './judge.js';
import type { Pass } from './keys.js';
import { spellingOf } from './kinds.js';
import { LEVELS } from './levels.js';
import { type Comparing, sendGuests, spellProfiles } from './meet.js';
import { type Model, probabilityOf, resized, Scorer } from './model.js';
import { choosePasses, countOfPasses, type Found, missedShare, planPasses } from './passes.js';
import { cellsOf, spelledProfiles } from './profile.js';
import { fetchProfiles, randomPairs, withoutCrowds } from './survey.js';
import { vocabulariesOf } from './vocabulary.js';
import type { Records } from '../read/records.js';

// `--learn`, up to the point where the model and the candidates are known.

const [SAMPLED_RECORDS, CELLS_FOR_KIND, TRAINING_PAIRS] = [25_000, 500, 200_000];

/** The profiles, spelled and in their partitions, and all that is needed to compare them. */
export interface Prepared {
  readonly comparing: Comparing;
  readonly profiles: Dataset[];
  readonly sample: Records;
}

export async function prepare(
  run: Run,
  { rule, loaded }: Job,
  columns: number,
  saved?: Model,
): Promise<Prepared> {
  const { scans, pieceRows, total } = loaded;
  const share = Math.min(1, SAMPLED_RECORDS / total);
  const raw = await fetchProfiles(run, rule, loaded, [share, share]);
  const step = Math.ceil(raw.rows.length / (10 * CELLS_FOR_KIND));
  const cells = Array.from({ length: Math.ceil(raw.rows.length / step) }, (_, at) =>
    cellsOf(raw.texts, at * step),
  );
  const spellings = Array.from({ length: columns }, (_, column) => {
    const filled = cells.map((own) => own[column]).filter(Boolean);
    const own = spellingOf(filled.filter((_, at) => at % Math.ceil(filled.length / CELLS_FOR_KIND) === 0));
    return saved ? { ...own, kind: saved.columns[column].kind as typeof own.kind } : own;
  });
  const sample = withoutCrowds(rule, columns, { ...raw, texts: spelledProfiles(raw.texts, spellings) });
  const bytes = sum(scans.flatMap((scan) => scan.output('profiles').sizes));
  const parts = clamp(bytes / Math.min(run.limits.taskMemory / 4, 2 ** 24), 2 * run.limits.threads, 1024);
  const parting = {
    rowsInPart: Math.ceil(pieceRows.at(-1)!.at(-1)! / parts),
    firstOtherRow: pieceRows.at(1)?.[0] ?? 0,
  };
  const profiles: Dataset[] = [];
  for (const [source, scan] of scans.entries()) {
    const params = { rule, spellings, ...parting, firstRowOfPiece: pieceRows[source] };
    const stage = await run.engine.group('learn', spellProfiles, params, {
      inputs: { profiles: scan.output('profiles') },
    });
    profiles.push(stage.output('profiles'));
  }
  const vocabularies = vocabulariesOf(sample.texts, columns, share);
  const sameShares = spellings.map((_, column) => vocabularies[column].sameShare);
  const implied =
    saved?.columns.map(({ impliedBy = [] }) =>
      impliedBy.map((name) => saved.columns.findIndex(({ column }) => column === name)),
    ) ?? impliedColumns(sample.texts, sameShares, total);
  const traits = spellings.map((spelling, column) => ({ ...spelling, impliedBy: implied[column] }));
  return { comparing: { rule, traits, vocabularies, ...parting }, profiles, sample };
}

/** The inputs of a stage in which some pairs meet. */
export async function meetingOf(
  run: Run,
  { comparing, profiles }: Prepared,
  pairs: Dataset[],
  share = 1,
): Promise<{ profiles: Dataset[]; guests: Dataset }> {
  const params = { rule: comparing.rule, rowsInPart: comparing.rowsInPart, share };
  const stage = await run.engine.group('candidates', sendGuests, params, { inputs: { profiles, pairs } });
  return { profiles, guests: stage.output('guests') };
}

interface Counted extends Pattern, Found {
  /** How many pairs were met. */
  readonly met: number;
}

/** In an order that does not depend on the tasks. `chanceOf` gives the chance that a pair with these passes was drawn. */
async function patternsOf(
  run: Run,
  inputs: Awaited<ReturnType<typeof meetingOf>>,
  params: Comparing & { passes: readonly Pass[]; rough?: Model },
  chanceOf: (passes: number) => number,
): Promise<Counted[]> {
  const counts = new Map<string, number>();
  for (const own of (await run.engine.group('learn', countPatterns, params, { inputs })).results)
    for (const [pattern, count] of own) counts.set(pattern, (counts.get(pattern) ?? 0) + count);
  inputs.guests.release();
  const columns = params.traits.length + Number(params.rule.dimensions > 0);
  return [...counts.keys()].sort().map((pattern) => {
    const [passes, met] = [Number(pattern.slice(columns)), counts.get(pattern)!];
    return {
      levels: new Int8Array(columns).map((_, at) => pattern.charCodeAt(at) - 1),
      passes,
      met,
      count: met / chanceOf(passes),
    };
  });
}

/** Patterns that differ only in their passes are one to the model. They follow each other. */
function byLevels(counted: readonly Counted[]): Pattern[] {
  const patterns: { levels: Int8Array; count: number }[] = [];
  for (const { levels, count } of counted) {
    if (patterns.at(-1)?.levels.every((level, at) => level === levels[at])) patterns.at(-1)!.count += count;
    else patterns.push({ levels, count });
  }
  return patterns;
}

export interface Learned {
  readonly model: Model;
  readonly pairs: Dataset[];
  /** The share of the matches that are thought not to be among the pairs. */
  readonly missed: number;
}

type Columns = Population['columns'];

/** The candidates are all the pairs that the rule allows, and they are all that the model speaks of. */
export async function learnWithinRule(
  run: Run,
  job: Job,
  prepared: Prepared,
  columns: Columns,
  most: number,
  saved?: Model,
): Promise<Learned> {
  const [{ comparing }, pairs, records] = [prepared, [] as Dataset[], job.loaded.total];
  let count = 0;
  const check = (more: number): void => {
    if ((count += more) > most)
      throw inputError(
        `There are more than ${formatCount(most)} pairs to compare. Narrow them with a smaller --within, or with --same or --like; or raise --max-pairs.`,
      );
  };
  const { rowsInPart, firstOtherRow } = comparing;
  await forEachSubspace(run, job, async (params, inputs) => {
    const stage = await run.engine.group(
      'join',
      pairByRule,
      { ...params, rowsInPart, firstOtherRow, most },
      { inputs, check },
    );
    pairs.push(stage.output('pairs'));
  });
  const total = Math.max(1, count);
  if (saved) return { model: resized(saved, total / records), pairs, missed: 0 };
  const share = Math.min(1, TRAINING_PAIRS / total);
  const patterns = await patternsOf(
    run,
    await meetingOf(run, prepared, pairs, share),
    { ...comparing, passes: [] },
    () => share,
  );
  const tallies = columns.map(({ kind }) => new Float64Array(LEVELS[kind].length));
  for (const { levels, met } of patterns) addTo(tallies, levels, met);
  return {
    model: estimate({ columns, records, pairs: total, tallies, sampled: share * total }, patterns),
    pairs,
    missed: 0,
  };
}

async function pairsByKeys(
  run: Run,
  { comparing, profiles }: Prepared,
  passes: readonly Pass[],
  share: number,
  records: number,
): Promise<{ pairs: Dataset[]; crowded: number }> {
  const { vocabularies, rowsInPart, firstOtherRow } = comparing;
  const partitions = partitionCount(24 * records * passes.length * share, run.limits);
  const keyed = await run.engine.group(
    'keys',
    listKeys,
    { passes, vocabularies, share, partitions },
    { inputs: { profiles } },
  );
  const paired = await run.engine.group(
    'keys',
    pairKeys,
    { rowsInPart, firstOtherRow, across: comparing.rule.across },
    { inputs: { keys: keyed.output('keys') }, consumes: true },
  );
  keyed.release();
  return { pairs: [paired.output('pairs')], crowded: sum(paired.results) };
}

/** With no rule, the candidates are the pairs that share a key. A sample of many passes trains the model, and chooses among them. */
export async function learnByKeys(
  run: Run,
  { loaded }: Job,
  prepared: Prepared,
  columns: Columns,
  saved?: Model,
): Promise<Learned> {
  const { comparing, sample } = prepared;
  const sizes = loaded.scans.map(({ results }) => sum(results.map(({ records }) => records)));
  const [records, keyShare] = [
    loaded.total,
    comparing.rule.hasKey ? comparing.vocabularies.at(-1)!.sameShare || 1 : 1,
  ];
  const all = Math.max(1, sizes.length > 1 ? sizes[0] * sizes[1] : (records * (records - 1)) / 2);
  const population = {
    columns,
    records,
    pairs: Math.max(1, all * keyShare),
    ...randomPairs(comparing, sample),
  };
  const planned = planPasses(sample.texts, comparing.vocabularies, records, all, keyShare);
  const passes = planned.map(({ pass }) => pass);
  const cost = sum(planned.map(({ pairs }) => pairs));
  const share = records <= SAMPLED_RECORDS ? 1 : Math.min(1, TRAINING_PAIRS / cost);
  const trial = await pairsByKeys(run, prepared, passes, share, records);
  const given = saved && resized(saved, population.pairs / records);
  const patterns = await patternsOf(
    run,
    await meetingOf(run, prepared, trial.pairs),
    { ...comparing, passes, rough: firstModel(population) },
    (shared) => 1 - (1 - share) ** Math.max(1, countOfPasses(shared)),
  );
  const learned = estimate(population, byLevels(patterns));

  // The passes go by what this data shows, so that a saved model meets the candidates that it met when it was learned.
  const [scorer, commonness] = [new Scorer(learned), new Float64Array(columns.length).fill(NaN)];
  const matches = patterns.filter(
    ({ levels }) => probabilityOf(scorer.score({ levels, commonness }, 0)) >= 0.5,
  );
  const chosen =
    share === 1
      ? [...passes.keys()]
      : choosePasses(planned, matches, records, sum(matches.map(({ met }) => met)));
  const { pairs, crowded } =
    share === 1
      ? trial
      : await pairsByKeys(
          run,
          prepared,
          chosen.map((pass) => passes[pass]),
          1,
          records,
        );
  if (crowded > 0 && crowded >= (chosen.length * MOST_WITH_KEY) / 2)
    run.notes.push(
      `Where more than ${MOST_WITH_KEY} records share a key, each was compared only with some of the others. Copies of one record still make one cluster, but not all their pairs are listed.`,
    );
  return { model: given ?? learned, pairs, missed: passes.length > 1 ? missedShare(matches, chosen) : 0 };
}
