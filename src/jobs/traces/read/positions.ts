import { movePositions } from '../../../geo/reprojection.js';
import { NumberColumn } from '../../../table/values/numbers.js';
import type { TablePlan } from '../../../table/plan.js';
import type { PieceReader } from '../../../table/reader.js';
import type { Cells, Rows } from '../../../columns/rows.js';
import { newDoubles, newInts } from '../../../columns/workspace.js';
import { LAYOUTS } from './layouts.js';
import { POSITION_ROLES } from './tables.js';

/** The coordinates of each row of a batch, or NaN. */
export interface Positions {
  readonly xs: Float64Array;
  readonly ys: Float64Array;
  /** Those of the two that are as the file has them. */
  readonly columns: NumberColumn[];
  read(): void;
}

const [SPACE, OPEN, CLOSE] = [0x20, 0x28, 0x29];

/** Finds the first two numbers of each `POINT (a b)`. Other cells leave them empty. */
function splitPoints({ bytes, count }: Rows, points: Cells, numbers: Cells[]): void {
  for (let row = 0; row < count; row++) {
    const end = points.ends[row] - 1;
    let at = points.starts[row];
    while (at < end && bytes[at++] !== OPEN);
    if (bytes[end] !== CLOSE || (bytes[points.starts[row]] | 0x20) !== 0x70) at = end;
    for (const { starts, ends } of numbers) {
      while (at < end && bytes[at] === SPACE) at++;
      starts[row] = at;
      while (at < end && bytes[at] !== SPACE) at++;
      ends[row] = at;
    }
  }
}

export function positionsOf(reader: PieceReader, plan: TablePlan): Positions {
  const { rows } = reader;
  if (plan.shape === 'road') {
    const along = reader.numbers('x');
    return {
      xs: along.values,
      ys: newDoubles(rows.capacity).fill(0),
      columns: [along],
      read: () => along.read(),
    };
  }
  const isPoint = plan.shape === 'point';
  const cells = POSITION_ROLES[plan.shape].map((role) =>
    isPoint ? { starts: newInts(rows.capacity), ends: newInts(rows.capacity) } : reader.cells(role),
  );
  const columns = cells.map(
    (numbers, at) => new NumberColumn(rows, numbers, plan, POSITION_ROLES[plan.shape][at]),
  );
  if (isPoint && LAYOUTS[plan.layout ?? '']?.latitudeFirst) columns.reverse();
  return {
    xs: columns[0].values,
    ys: columns[1].values,
    columns: plan.move ? [] : columns,
    read() {
      if (isPoint) splitPoints(rows, reader.cells('point'), cells);
      for (const column of columns) column.read();
      if (plan.move) movePositions(plan.move, columns[0].values, columns[1].values, rows.count);
    },
  };
}
