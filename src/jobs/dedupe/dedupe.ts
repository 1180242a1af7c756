import { sum } from '../../columns/sort.js';
import { columnsOf, settle, valuesOf } from '../../command/spec.js';
import type { Dataset, Stage } from '../../engine/engine.js';
import type { OutputColumn } from '../../formats/encode/encoder.js';
import { ROWS } from '../../formats/encode/sorted.js';
import { heldRows } from '../../formats/held-rows.js';
import { reportsOf } from '../../report/report.js';
import type { Result } from '../../run/options.js';
import { type Answer, type Run, runJob } from '../../run/run.js';
import { partitionCount } from '../../table/keyed.js';
import type { Source } from '../../table/plan.js';
import type { Input } from '../../table/spec.js';
import { formatCount, plural } from '../../wording.js';
import { type ClusterFacts, numberClusters, WIDE } from './emit/clusters.js';
import { breaksChains, forEachSubspace, type Job } from './job.js';
import { subspacesOf } from './join/apriori.js';
import { type CellParams, workingFactor } from './join/cell-join.js';
import type { Rule } from './join/rule.js';
import { readModel } from './learn/model-file.js';
import { linkDuplicates } from './emit/links.js';
import { assignMatches, linkMatches, listMatches, type Matched, writeMatches } from './emit/matches.js';
import { listMerged } from './emit/merged.js';
import { parseRule, withModel } from './options.js';
import { findPairs, type PairCounts, type PairSettings, tooManyPairs } from './emit/pairs.js';
import { loadRecords } from './read/load.js';
import { openSources, rolesOf } from './read/open.js';
import { type Keeps, mergeColumns, writeObjects, writeWholeRows } from './read/whole-rows.js';
import { CLUSTERS_SHOWN, type Deduped, reportDuplicates } from './report/report.js';
import { DEDUPE, type DedupeOptions } from './specs.js';
import { gatherClusters, sieveClusters } from './emit/unique.js';

export interface DuplicatePair {
  /** Ids as text, or else the numbers of the rows from 1. */
  a: string | number;
  b: string | number;
  /** Under `learn` without `within`, it is null. */
  distance: number;
  /** Under `learn`. */
  probability?: number;
}

/** A row of the input: an object as it was, or else its cells as text. Under `clusters`, `cluster` is a number. */
export type DedupedRow = Record<string, unknown>;

function whyNoDuplicates({ ledger }: Run, { loaded: { total }, roles }: Job): string {
  if (ledger.rows === 0) return 'the input has no rows.';
  if (total === 0)
    return 'no row has all the values that are compared. --rejects lists those that lack a number.';
  if (roles.learn.length > 0)
    return 'no two records are likely enough to be one. --review lists the likeliest, and a lower --min-probability lets them in.';
  return 'no two records are that close. Try a greater --within or a lower --like.';
}

type Clusters = Pick<Deduped, 'numbered' | 'distances'>;

async function numberLinked(
  run: Run,
  { emit, rule, loaded }: Job,
  links: Dataset[],
): Promise<Clusters['numbered']> {
  const { pieceRows } = loaded;
  const spared = emit === 'unique' && rule.across ? pieceRows[1][0] : 0;
  const params = { rule, pieceRows, spared, listed: run.report ? CLUSTERS_SHOWN : 0 };
  const numbered = await run.engine.group('cluster', numberClusters, params, {
    inputs: { links },
    taskOf: () => 0,
  });
  for (const dataset of links) dataset.release();
  return numbered;
}

interface Clustering {
  readonly link: (params: CellParams, cells: Record<string, Dataset[]>) => Promise<void>;
  readonly finish: () => Promise<Clusters>;
}

/** Gathers the links of each subspace's cells, and then numbers the clusters that they make. */
function clustering(run: Run, job: Job): Clustering {
  const [links, distances] = [job.loaded.scans.map((scan) => scan.output('links')), [] as number[][]];
  return {
    async link(params, inputs) {
      const stage = await run.engine.group('join', linkDuplicates, params, { inputs });
      links.push(stage.output('links'));
      for (const result of stage.results) distances.push(result.distances);
    },
    finish: async () => ({ numbered: await numberLinked(run, job, links), distances }),
  };
}

/** Divides connected clusters, so that each is a kept row and those that are dropped for it. */
async function withoutChains(run: Run, job: Job, connected: Clusters): Promise<Clusters> {
  const { rule, subspaces, loaded } = job;
  const records = loaded.scans[0].output('records');
  const { largest = 0, duplicates = 0 } = connected.numbered.results.at(0) ?? {};
  if (largest <= 2) {
    records.release();
    return connected;
  }
  const bytes = sum(records.sizes) * Math.min(1, (2 * duplicates) / loaded.total);
  const partitions = partitionCount(workingFactor(rule) * bytes, run.limits);
  const gathered = await run.engine.group(
    'unique',
    gatherClusters,
    { rule, partitions, firstRowOfPiece: loaded.pieceRows[0] },
    { inputs: { records, numbers: connected.numbered.output('numbers0') } },
  );
  for (const used of [records, connected.numbered]) used.release();
  const inputs = { records: gathered.output('records') };
  const sieved = await run.engine.group('unique', sieveClusters, { rule, subspaces }, { inputs });
  gathered.release();
  return {
    numbered: await numberLinked(run, job, [sieved.output('links')]),
    distances: sieved.results.map((result) => result.distances),
  };
}

function pairSettings(run: Run, { loaded, roles }: Job): Omit<PairSettings, 'maxPairs'> {
  const columns = columnsOf(DEDUPE).map((column): OutputColumn =>
    column.type === 'text' && roles.id === undefined ? { ...column, type: 'integer' } : column,
  );
  if (roles.learn.length > 0) columns.push({ name: 'probability', type: 'decimal' });
  return { format: run.format(columns), firstOtherRow: loaded.pieceRows.at(1)?.[0] ?? 0 };
}

async function listPairs(run: Run, job: Job, maxPairs: number): Promise<Answer> {
  const settings = { ...pairSettings(run, job), maxPairs };
  const [stages, clusters] = [[] as Stage<PairCounts>[], run.report && clustering(run, job)];
  run.ledger.counts.pairs = 0;
  await forEachSubspace(run, job, async (params, cells) => {
    stages.push(...(await findPairs(run, { ...params, ...settings }, cells)));
    await clusters?.link(params, cells);
  });
  if (run.ledger.counts.pairs === 0) run.notes.push(`There are no pairs: ${whyNoDuplicates(run, job)}`);
  const distances = stages.flatMap(({ results }) =>
    results.flatMap((result) => (result.distances ? [result.distances] : [])),
  );
  if (clusters) await reportDuplicates(run, { ...job, ...(await clusters.finish()), distances });
  return { format: settings.format, rows: run.sorted(stages) };
}

/** The pairs of the rule, to be chosen among. */
async function matchByRule(run: Run, job: Job, maxPairs: number): Promise<Matched> {
  const matches: Dataset[] = [];
  let listed = 0;
  const check = (pairs: number): void => {
    if ((listed += pairs) > maxPairs) throw tooManyPairs(maxPairs);
  };
  await forEachSubspace(run, job, async (params, inputs) => {
    const stage = await run.engine.group('join', listMatches, { ...params, maxPairs }, { inputs, check });
    matches.push(stage.output('matches'));
  });
  return { matches, apart: [] };
}

async function oneToOne(run: Run, matched: Matched): Promise<Matched> {
  const stage = await run.engine.group(
    'assign',
    assignMatches,
    {},
    { inputs: { matches: matched.matches }, taskOf: () => 0 },
  );
  for (const dataset of matched.matches) dataset.release();
  return { ...matched, matches: [stage.output('matches')] };
}

async function clustersOfMatches(run: Run, job: Job, { matches, apart }: Matched): Promise<Clusters> {
  const params = { rule: job.rule, apart, breaksChains: breaksChains(job) };
  const linked = await run.engine.group('cluster', linkMatches, params, {
    inputs: { matches },
    taskOf: () => 0,
  });
  const links = [...job.loaded.scans, linked].map((stage) => stage.output('links'));
  return { numbered: await numberLinked(run, job, links), distances: linked.results };
}

async function clustersByRule(run: Run, job: Job): Promise<Clusters> {
  const { link, finish } = clustering(run, job);
  await forEachSubspace(run, job, link);
  const connected = await finish();
  return breaksChains(job) ? withoutChains(run, job, connected) : connected;
}

async function listMatched(run: Run, job: Job, matched: Matched): Promise<Answer> {
  const settings = { ...pairSettings(run, job), rule: job.rule };
  const written = await run.engine.group('write', writeMatches, settings, {
    inputs: { matches: matched.matches },
  });
  run.ledger.counts.pairs = sum(written.results);
  if (run.ledger.counts.pairs === 0) run.notes.push(`There are no pairs: ${whyNoDuplicates(run, job)}`);
  if (run.report)
    await reportDuplicates(run, {
      ...job,
      ...(await clustersOfMatches(run, job, matched)),
      learned: matched.learned,
    });
  return { format: settings.format, rows: run.sorted([written]) };
}

function chainWarning({ onSphere }: Rule, { wide, widest }: ClusterFacts): string {
  const width = formatCount(Number(widest.width.toPrecision(3))) + (onSphere ? 'm' : '');
  return (
    `Chains of near records have made ${plural(wide, 'cluster')} more than ${WIDE} times as wide as --within. ` +
    `Cluster ${widest.cluster} has ${plural(widest.size, 'row')}, two of them ${width} apart. ` +
    'Lower --within, or add --same or --like. --emit unique follows no chains.'
  );
}

async function listRows(run: Run, job: Job, matched?: Matched): Promise<Answer> {
  const { engine, ledger } = run;
  const { rule, loaded, opened } = job;
  const [{ scans }, onlyFirst] = [loaded, job.emit === 'unique'];
  const { numbered, distances } = await (matched
    ? clustersOfMatches(run, job, matched)
    : clustersByRule(run, job));
  const facts = numbered.results.at(0);
  const { clusters = 0, duplicates = 0, largest = 0 } = facts ?? {};
  Object.assign(ledger.counts, { clusters, duplicates, largest_cluster: largest });
  if (facts?.wide && !onlyFirst) run.notes.push(chainWarning(rule, facts));
  if (duplicates === 0) run.notes.push(`There are no duplicates: ${whyNoDuplicates(run, job)}`);
  await reportDuplicates(run, { ...job, numbered, distances, learned: matched?.learned });
  if (job.emit === 'merged') return listMerged(run, job, numbered);

  const { columns, places } = mergeColumns(opened.flat(), onlyFirst ? [] : ['cluster']);
  const format = run.format(onlyFirst ? columns : [...columns, { name: 'cluster', type: 'integer' }]);
  const written: Dataset[] = [];
  for (const [source, scan] of scans.entries()) {
    const inputs = { cells: scan.output('cells'), numbers: numbered.output(`numbers${source}`) };
    const params = { format, onlyFirst, places: places.splice(0, opened[source].length) };
    const stage = await engine.group(
      'write',
      loaded.keeps === 'objects' ? writeObjects : writeWholeRows,
      params,
      { inputs },
    );
    inputs.cells.release();
    run.guarded += sum(stage.results);
    written.push(stage.output(ROWS));
  }
  async function* inOrder(): AsyncGenerator<Uint8Array> {
    for (const dataset of written) yield* engine.ordered([dataset]);
  }
  return { format, rows: heldRows(inOrder(), () => ({ datasets: written, isSorted: false })) };
}

function keepsOf(run: Run, sources: readonly Source[], { emit, review }: DedupeOptions): Keeps {
  if (emit === 'pairs') return (run.report ?? review) ? 'cells' : 'nothing';
  if (emit === 'merged') return 'cells';
  const canStay = ({ plan }: Source): boolean =>
    plan.syntax === 'json' &&
    plan.constants.length === 0 &&
    (emit === 'unique' || !plan.header.includes('cluster'));
  return run.format([]).syntax === 'jsonl' && sources.every(canStay) ? 'objects' : 'cells';
}

/** Arrays of numbers are compared on all their columns, unless the options name some. */
function defaultColumns(input: Input, { within }: DedupeOptions): number[] | undefined {
  const first: unknown = Array.isArray(input) && within !== undefined ? input[0] : undefined;
  return Array.isArray(first) || ArrayBuffer.isView(first)
    ? Array.from(first as unknown[], (_, at) => at + 1)
    : undefined;
}

/** Finds near-duplicate records. Pairs are ordered by their rows, and rows stay in input order. */
export function dedupe(
  input: Input,
  options: DedupeOptions & { emit: 'clusters' | 'unique' | 'merged' },
): Promise<Result<DedupedRow>>;
export function dedupe(
  input: Input,
  options: DedupeOptions & { emit?: 'pairs' },
): Promise<Result<DuplicatePair>>;
export function dedupe(input: Input, options: DedupeOptions): Promise<Result<DuplicatePair | DedupedRow>>;
export async function dedupe(input: Input, given: DedupeOptions = {}): Promise<Result<unknown>> {
  const { emit, maxPairs, minProbability, reviewPairs } = valuesOf(DEDUPE.options, given);
  const settled = { on: defaultColumns(input, given), ...settle(DEDUPE, given), emit };
  const saved = given.model === undefined ? undefined : readModel(given.model);
  const options = saved ? withModel(settled, saved) : settled;
  const { rule, fields } = parseRule(options);
  return runJob(
    options,
    async (run) => {
      const learning = {
        saved,
        columns: fields.learn,
        options: { ...options, maxPairs, minProbability, reviewPairs },
      };
      const learn =
        fields.learn.length > 0 && (await (await import('./learn/learning.js')).openLearning(run, learning));
      const opened = await openSources(run, input, options, rule, fields);
      const needsIds =
        emit === 'pairs' || emit === 'merged' || (options.labels ?? options.review) !== undefined;
      const roles = { ...rolesOf(rule, fields), ...(!needsIds && { id: undefined }) };
      const loaded = await loadRecords(run, opened, rule, roles, keepsOf(run, opened.flat(), options));
      const job = { input, emit, rule, roles, opened, loaded, subspaces: subspacesOf(rule, loaded.sample) };
      let matched = learn
        ? await learn(job)
        : options.oneToOne
          ? await matchByRule(run, job, maxPairs)
          : undefined;
      if (matched && options.oneToOne) matched = await oneToOne(run, matched);
      if (emit !== 'pairs') return listRows(run, job, matched);
      return matched ? listMatched(run, job, matched) : listPairs(run, job, maxPairs);
    },
    { reports: reportsOf(DEDUPE) },
  );
}
