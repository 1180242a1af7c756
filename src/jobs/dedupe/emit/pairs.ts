import { type Dataset, kernel, type Stage } from '../../../engine/engine.js';
import { type CitytraceError, inputError } from '../../../errors.js';
import type { RowFormat } from '../../../formats/encode/encoder.js';
import { SortedWriter } from '../../../formats/encode/sorted.js';
import type { Run } from '../../../run/run.js';
import { formatCount } from '../../../wording.js';
import { type CellParams, joinRecordPairs } from '../join/cell-join.js';
import type { Entries } from '../join/entries.js';
import type { Rule } from '../join/rule.js';

// So that too large an answer is refused before it is written, a cell writes only a few pairs for each
// record, and just counts the rest. If the total is within the limit, a second round writes those.

export interface PairSettings {
  readonly format: RowFormat;
  readonly maxPairs: number;
  /** Where the rows of the second source begin, or 0. */
  readonly firstOtherRow: number;
}

interface PairParams extends CellParams, PairSettings {
  /** In the second round: how many pairs each cell wrote in the first. */
  readonly written?: Record<number, number>;
}

export interface PairCounts {
  readonly cell: number;
  readonly pairs: number;
  readonly written: number;
  /** Only the first round gives them. */
  readonly distances?: number[];
}

export const tooManyPairs = (maxPairs: number): CitytraceError =>
  inputError(
    `There are more than ${formatCount(maxPairs)} pairs. Use --emit clusters or --emit unique, which list no pairs; ` +
      'or narrow the rule with --within, --same or --like; or raise --max-pairs.',
  );

/** Centimetres, or else enough to tell distances well below the limit apart. */
export function placesOf({ onSphere, within }: Rule): number {
  return onSphere ? 2 : within > 0 && within < 0.001 ? 9 : 6;
}

export const writePairs = kernel<PairParams, PairCounts>(
  import.meta.url,
  'writePairs',
  (params) => (task) => {
    const { rule, format, maxPairs, firstOtherRow } = params;
    const writer = new SortedWriter(task, format);
    const places = placesOf(rule);
    const from = params.written?.[task.partition] ?? 0;
    const most = params.written
      ? Infinity
      : Math.min(task.memory, task.size('own') + task.size('guests')) / 8;
    let [pairs, written] = [0, 0];

    /** Counts some pairs, and says whether this round writes them. */
    const admit = (count: number): boolean => {
      if ((pairs += count) > maxPairs) throw tooManyPairs(maxPairs);
      if (pairs <= most) written = pairs;
      return pairs > from && pairs <= most;
    };
    const writeId = ({ records: { rows, ids } }: Entries, record: number, firstRow: number): void => {
      writer.key.integer(rows[record]);
      if (ids.count > 0) writer.row.text(ids, record);
      else writer.row.integer(rows[record] - firstRow + 1);
    };
    const write = (a: Entries, recordA: number, b: Entries, recordB: number, distance: number): void => {
      writeId(a, recordA, 0);
      writeId(b, recordB, firstOtherRow);
      writer.row.decimal(distance, places).end();
      writer.add();
    };
    const distances = joinRecordPairs(task, params, admit, write);
    writer.close();
    return { cell: task.partition, pairs, written, distances: params.written ? undefined : distances };
  },
);

/** Writes the pairs of some cells, and adds them to the run's count. */
export async function findPairs(
  run: Run,
  params: CellParams & PairSettings,
  cells: Record<string, Dataset[]>,
): Promise<Stage<PairCounts>[]> {
  const { counts } = run.ledger;
  const check = ({ pairs }: PairCounts): void => {
    if ((counts.pairs += pairs) > params.maxPairs) throw tooManyPairs(params.maxPairs);
  };
  const first = await run.engine.group('join', writePairs, params, { inputs: cells, check });
  const unfinished = first.results.filter(({ pairs, written }) => written < pairs);
  if (unfinished.length === 0) return [first];
  const written = Object.fromEntries(unfinished.map((result) => [result.cell, result.written]));
  const only = (dataset: Dataset): Dataset => dataset.only(unfinished.map(({ cell }) => cell));
  const inputs = { own: cells.own.map(only), guests: cells.guests.map(only) };
  return [first, await run.engine.group('join', writePairs, { ...params, written }, { inputs })];
}
