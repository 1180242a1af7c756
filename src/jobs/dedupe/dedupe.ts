import { sum } from '../../columns/sort.js';
import { columnsOf, settle, valuesOf } from '../../command/spec.js';
import type { Dataset, Stage } from '../../engine/engine.js';
import { ROWS } from '../../formats/encode/sorted.js';
import { reportsOf } from '../../report/report.js';
import type { Result } from '../../run/options.js';
import { type Answer, type Run, runJob } from '../../run/run.js';
import { partitionCount } from '../../table/keyed.js';
import type { Source } from '../../table/plan.js';
import type { Input } from '../../table/spec.js';
import { formatCount, plural } from '../../wording.js';
import { type ClusterFacts, numberClusters, WIDE } from './emit/clusters.js';
import { type Subspace, subspacesOf } from './join/apriori.js';
import { type CellParams, workingFactor } from './join/cell-join.js';
import { planCuts } from './join/cells.js';
import type { Rule } from './join/rule.js';
import { scatterRecords } from './join/scatter.js';
import { linkDuplicates } from './emit/links.js';
import { parseRule } from './options.js';
import { findPairs, type PairCounts } from './emit/pairs.js';
import { type Loaded, loadRecords } from './read/load.js';
import { openSources, rolesOf } from './read/open.js';
import { type Keeps, mergeColumns, writeObjects, writeWholeRows } from './read/whole-rows.js';
import { CLUSTERS_SHOWN, type Deduped, reportDuplicates } from './report/report.js';
import { DEDUPE, type DedupeOptions } from './specs.js';
import { gatherClusters, sieveClusters } from './emit/unique.js';

export interface DuplicatePair {
  /** Ids as text, or else the numbers of the rows from 1. */
  a: string | number;
  b: string | number;
  distance: number;
}

/** A row of the input: an object as it was, or else its cells as text. Under `clusters`, `cluster` is a number. */
export type DedupedRow = Record<string, unknown>;

/** What a run compares, and how. */
interface Job extends Pick<Deduped, 'input' | 'emit' | 'rule' | 'roles' | 'opened' | 'loaded'> {
  readonly subspaces: readonly Subspace[];
}

/** Across two sources no duplicate is itself dropped, so there are no chains to break. */
const breaksChains = ({ emit, rule }: Job): boolean => emit === 'unique' && !rule.across;

/** For each subspace, scatters the records into cells and has them joined. */
async function forEachSubspace(
  run: Run,
  job: Job,
  join: (params: CellParams, cells: Record<string, Dataset[]>) => Promise<unknown>,
): Promise<void> {
  const { rule, subspaces, loaded } = job;
  const { scans, pieceRows, total, sample } = loaded;
  const records = scans.map((scan) => scan.output('records'));
  const { threads, taskMemory } = run.limits;
  const capacity = (total * taskMemory) / (workingFactor(rule) * sum(records.flatMap(({ sizes }) => sizes)));
  for (const subspace of subspaces) {
    const cuts = planCuts(rule, subspace.axes, sample, { total, capacity, threads });
    const stages: Stage<void>[] = [];
    for (const [source, dataset] of records.entries()) {
      const params = { rule, cuts, firstRowOfPiece: pieceRows[source], onlyGuests: source > 0 };
      stages.push(await run.engine.group('cells', scatterRecords, params, { inputs: { records: dataset } }));
      if (subspace === subspaces.at(-1) && !breaksChains(job)) dataset.release();
    }
    const [own, guests] = ['own', 'guests'].map((name) => stages.map((stage) => stage.output(name)));
    await join({ rule, subspace }, { own, guests });
    for (const stage of stages) stage.release();
  }
}

function whyNoDuplicates({ ledger }: Run, { total }: Loaded): string {
  if (ledger.rows === 0) return 'the input has no rows.';
  if (total === 0)
    return 'no row has all the values that are compared. --rejects lists those that lack a number.';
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
  const numbered = await run.engine.group('cluster', numberClusters, params, { inputs: { links }, tasks: 1 });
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

async function listPairs(run: Run, job: Job, maxPairs: number): Promise<Answer> {
  const { loaded, roles } = job;
  const format = run.format(
    columnsOf(DEDUPE).map((column) =>
      column.type === 'text' && roles.id === undefined ? { ...column, type: 'integer' } : column,
    ),
  );
  const settings = { format, maxPairs, firstOtherRow: loaded.pieceRows.at(1)?.[0] ?? 0 };
  const [stages, clusters] = [[] as Stage<PairCounts>[], run.report && clustering(run, job)];
  run.ledger.counts.pairs = 0;
  await forEachSubspace(run, job, async (params, cells) => {
    stages.push(...(await findPairs(run, { ...params, ...settings }, cells)));
    await clusters?.link(params, cells);
  });
  if (run.ledger.counts.pairs === 0) run.notes.push(`There are no pairs: ${whyNoDuplicates(run, loaded)}`);
  const distances = stages.flatMap(({ results }) =>
    results.flatMap((result) => (result.distances ? [result.distances] : [])),
  );
  if (clusters) await reportDuplicates(run, { ...job, ...(await clusters.finish()), distances });
  return { format, rows: run.sorted(stages) };
}

function chainWarning({ onSphere }: Rule, { wide, widest }: ClusterFacts): string {
  const width = formatCount(Number(widest.width.toPrecision(3))) + (onSphere ? 'm' : '');
  return (
    `Chains of near records have made ${plural(wide, 'cluster')} more than ${WIDE} times as wide as --within. ` +
    `Cluster ${widest.cluster} has ${plural(widest.size, 'row')}, two of them ${width} apart. ` +
    'Lower --within, or add --same or --like. --emit unique follows no chains.'
  );
}

async function listRows(run: Run, job: Job): Promise<Answer> {
  const { engine, ledger } = run;
  const { rule, loaded, opened } = job;
  const [{ scans }, onlyFirst] = [loaded, job.emit === 'unique'];
  const { link, finish } = clustering(run, job);
  await forEachSubspace(run, job, link);
  const connected = await finish();
  const { numbered, distances } = breaksChains(job) ? await withoutChains(run, job, connected) : connected;
  const facts = numbered.results.at(0);
  const { clusters = 0, duplicates = 0, largest = 0 } = facts ?? {};
  Object.assign(ledger.counts, { clusters, duplicates, largest_cluster: largest });
  if (facts?.wide && !onlyFirst) run.notes.push(chainWarning(rule, facts));
  if (duplicates === 0) run.notes.push(`There are no duplicates: ${whyNoDuplicates(run, loaded)}`);
  await reportDuplicates(run, { ...job, numbered, distances });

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
  return { format, rows: inOrder() };
}

function keepsOf(run: Run, sources: readonly Source[], emit: string): Keeps {
  if (emit === 'pairs') return run.report ? 'cells' : 'nothing';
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
  options: DedupeOptions & { emit: 'clusters' | 'unique' },
): Promise<Result<DedupedRow>>;
export function dedupe(
  input: Input,
  options: DedupeOptions & { emit?: 'pairs' },
): Promise<Result<DuplicatePair>>;
export function dedupe(input: Input, options: DedupeOptions): Promise<Result<DuplicatePair | DedupedRow>>;
export async function dedupe(input: Input, given: DedupeOptions = {}): Promise<Result<unknown>> {
  const { emit, maxPairs } = valuesOf(DEDUPE.options, given);
  const options = { on: defaultColumns(input, given), ...settle(DEDUPE, given), emit };
  const { rule, fields } = parseRule(options);
  return runJob(
    options,
    async (run) => {
      const opened = await openSources(run, input, options, rule, fields);
      const roles = { ...rolesOf(rule, fields), ...(emit !== 'pairs' && { id: undefined }) };
      const loaded = await loadRecords(run, opened, rule, roles, keepsOf(run, opened.flat(), emit));
      const job = { input, emit, rule, roles, opened, loaded, subspaces: subspacesOf(rule, loaded.sample) };
      return emit === 'pairs' ? listPairs(run, job, maxPairs) : listRows(run, job);
    },
    { reports: reportsOf(DEDUPE) },
  );
}
