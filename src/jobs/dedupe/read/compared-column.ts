import { IdColumn } from '../../../table/values/id-column.js';
import type { IdEvidence } from '../../../table/values/ids.js';
import type { Cells, Rows } from '../../../columns/rows.js';
import { newInts } from '../../../columns/workspace.js';

/**
 * A column of `--same` or `--like` as it is compared: what is no id is empty, and `70012.0` is `70012`.
 * It has ends of its own, since the rows are given back as they came.
 */
export class ComparedColumn implements Cells {
  readonly starts: Int32Array;
  readonly ends: Int32Array;
  private readonly ids: IdColumn;

  constructor(
    rows: Rows,
    private readonly written: Cells,
    evidence: IdEvidence,
  ) {
    [this.starts, this.ends] = [written.starts, newInts(rows.capacity)];
    this.ids = new IdColumn(rows, this, { ...evidence, orEmpty: true });
  }

  read(): void {
    this.ends.set(this.written.ends);
    this.ids.check();
  }
}
