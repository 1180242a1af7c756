import { settle } from '../../command/spec.js';
import { kernel } from '../../engine/engine.js';
import { sum } from '../../columns/sort.js';
import { inputError } from '../../errors.js';
import type { Result } from '../../run/options.js';
import { type OutputSystem, showPositions } from '../../run/output-system.js';
import { liveRows } from '../../run/rows.js';
import { runJob } from '../../run/run.js';
import { BatchEncoder } from '../../formats/encode/batch-encoder.js';
import type { RowFormat } from '../../formats/encode/encoder.js';
import type { TablePiece } from '../../table/reader.js';
import { ROWS } from '../../formats/encode/sorted.js';
import type { Input } from '../../table/spec.js';
import { evidenceOf, mergeEvidence, settleZone } from '../../table/time/settle.js';
import { newInts } from '../../columns/workspace.js';
import { FixReader, type ReadFixesParams, type ReadFixesResult } from './read/fix-reader.js';
import { keptColumns, withKept } from './read/keep.js';
import { columnsFor, openFixes, scanFixes, whyNoFixes } from './read/open.js';
import { TRACES_CONVERT, type TracesConvertOptions } from './specs.js';

/** It has `lon` and `lat`, or else `x` and `y`; and any kept columns, as text. */
export interface Fix {
  vehicle: string;
  /** A number for the seconds of a simulation. */
  time: string | number;
  lon?: number;
  lat?: number;
  x?: number;
  y?: number;
  /** In m/s. */
  speed: number | null;
  [kept: string]: string | number | null | undefined;
}

export const convertFixes = kernel<
  ReadFixesParams & { format: RowFormat; shown: OutputSystem },
  ReadFixesResult & { guarded: number },
  TablePiece
>(import.meta.url, 'convertFixes', (params) => (task, piece) => {
  const reader = new FixReader(task, piece, params);
  const { rows, kept } = reader.table;
  const encoder = new BatchEncoder(params.format, reader.outputColumns(params.shown.move !== undefined));
  const order = newInts(rows.capacity);
  const written = encoder.collector(Math.ceil(1.2 * rows.size));
  while (reader.next()) {
    let count = 0;
    for (let row = 0; row < rows.count; row++) {
      order[count] = row;
      count += kept[row];
    }
    if (params.shown.move) {
      const { xs, ys } = reader.fixes;
      for (let row = 0; row < rows.count; row++) if (!kept[row]) xs[row] = NaN;
      showPositions(params.shown, xs, ys, rows.count);
    }
    written.add(order, 0, count);
  }
  const parts = written.parts();
  if (parts.length > 0) task.emit(ROWS, task.partition, parts);
  return { ...reader.finish(), guarded: encoder.takeGuarded() };
});

/** A clean table of fixes, in input order. */
export async function tracesConvert(input: Input, given: TracesConvertOptions = {}): Promise<Result<Fix>> {
  const options = settle(TRACES_CONVERT, given);
  const kept = keptColumns(options);
  return runJob(
    options,
    async (run) => {
      const opened = await openFixes(run, input, options, { named: kept, needsSpeeds: true });
      const { sources, params } = opened;
      const first = mergeEvidence(
        sources.map(({ plan, sample }) =>
          evidenceOf(plan.times, sample.time.slice(0, sources.length > 100 ? 2 : undefined)),
        ),
      );
      const columns = withKept(columnsFor(opened, TRACES_CONVERT), kept, sources[0]);
      const format = run.format(columns, settleZone(first, params.period, opened.timezone));
      // Rows wait for the end only where the end may change what they mean.
      const mustWait = opened.inDoubt || sources.some(({ plan }) => plan.times.yearLast === 'open');

      const rows = liveRows(run.engine, async (drain) => {
        const { scan, zone } = await scanFixes(
          run,
          opened,
          convertFixes,
          { format, shown: opened.shown },
          mustWait ? undefined : drain,
        );
        if (zone !== format.zone)
          throw inputError('Only later times have an offset from UTC. Name the zone, as in --timezone UTC.');
        run.guarded += sum(scan.results.map((result) => result.guarded));
        run.ledger.counts.fixes = run.ledger.kept;
        if (run.ledger.kept === 0) run.notes.push(`The table is empty: ${whyNoFixes(run)}`);
        return scan.output(ROWS);
      });
      return { format, rows, isLive: true };
    },
    { geographic: true },
  );
}
