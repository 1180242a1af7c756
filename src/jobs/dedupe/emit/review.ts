import { type OutputColumn, rowChunks } from '../../../formats/encode/encoder.js';
import type { Sink } from '../../../formats/sink.js';
import type { Run } from '../../../run/run.js';
import type { Job } from '../job.js';
import { fetchRows } from '../read/fetch-rows.js';
import type { Match } from './matches.js';
import { placesOf } from './pairs.js';

/** Each pair with an empty `match`, and then the two cells of each column side by side, those of `--learn` first. */
export async function writeReview(
  run: Run,
  job: Job,
  sink: Sink,
  pairs: readonly Omit<Match, 'gain'>[],
): Promise<void> {
  const { rule, roles, loaded } = job;
  const { columns, columnOf, rows } = await fetchRows(run, job, {
    rows: pairs.flatMap(({ a, b }) => [a, b]),
  });
  const cells = new Map(rows.map(({ row, cells }) => [row, cells]));
  const id = roles.id === undefined ? undefined : columnOf(roles.id);
  const shown = [...new Set([...roles.learn.map(columnOf), ...columns.keys()])].filter(
    (column) => column !== id,
  );
  const text = (name: string): OutputColumn => ({ name, type: 'text' });
  const format = sink.format([
    ...['a', 'b', 'match'].map(text),
    ...['probability', ...(rule.dimensions > 0 ? ['distance'] : [])].map((name): OutputColumn => ({
      name,
      type: 'decimal',
    })),
    ...shown.flatMap((column) => ['a', 'b'].map((side) => text(`${side}.${columns[column].name}`))),
  ]);
  const firstRows = [0, loaded.pieceRows.at(1)?.[0] ?? 0];
  await sink.write(
    format,
    rowChunks(pairs.length, format, (at, row) => {
      const { a, b, probability, distance } = pairs[at];
      [a, b].forEach((own, side) =>
        row.string(id === undefined ? String(own - firstRows[side] + 1) : cells.get(own)![id]),
      );
      row.empty().decimal(probability, 3);
      if (rule.dimensions > 0) row.decimal(distance, placesOf(rule));
      for (const column of shown) row.string(cells.get(a)![column]).string(cells.get(b)![column]);
      row.end();
    }),
  );
  run.ledger.counts.review = pairs.length;
}
