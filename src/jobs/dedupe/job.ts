import { sum } from '../../columns/sort.js';
import type { Dataset, Stage } from '../../engine/engine.js';
import type { Run } from '../../run/run.js';
import type { Source } from '../../table/plan.js';
import type { Input } from '../../table/spec.js';
import type { Subspace } from './join/apriori.js';
import { type CellParams, workingFactor } from './join/cell-join.js';
import { planCuts } from './join/cells.js';
import type { Rule } from './join/rule.js';
import { scatterRecords } from './join/scatter.js';
import type { Fields } from './options.js';
import type { Loaded } from './read/load.js';
import type { DedupeOptions } from './specs.js';

/** What a run compares, and how. */
export interface Job {
  readonly input: Input;
  readonly emit: NonNullable<DedupeOptions['emit']>;
  readonly rule: Rule;
  readonly roles: Fields;
  readonly opened: Source[][];
  readonly loaded: Loaded;
  readonly subspaces: readonly Subspace[];
}

/** Across two sources no duplicate is itself dropped, so there are no chains to break. */
export const breaksChains = ({ emit, rule }: Job): boolean => emit === 'unique' && !rule.across;

/** For each subspace, scatters the records into cells and has them joined. */
export async function forEachSubspace(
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
