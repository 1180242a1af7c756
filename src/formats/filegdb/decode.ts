import { openerOf } from '../../engine/splits.js';
import { type Decode, decodedFeature } from '../features/decoder.js';
import { damaged } from '../features/source.js';
import { Cursor } from './cursor.js';
import { geometryOfShape } from './geometry.js';
import { FORMAT, readRow, type TableLayout } from './table.js';

/** What a task must know of its split, which is whole rows. */
export interface RowRange {
  readonly name: string;
  readonly layout: TableLayout;
  /** The rows' object ids, in runs. */
  readonly ids: [first: number, last: number][];
  /** The object id is the first value. */
  readonly showsId: boolean;
  readonly keepsZm: boolean;
}

export const opener = openerOf(import.meta.url);

export const openPart = ({ name, layout, ids, showsId, keepsZm }: RowRange): Decode =>
  function* (bytes) {
    const rows = new Cursor(bytes);
    const nextRow = (): ReturnType<typeof readRow> => {
      try {
        return readRow(new Cursor(rows.bytes, rows.skip(rows.integer(4)), rows.at), layout);
      } catch (error) {
        throw error instanceof RangeError ? damaged(name, FORMAT) : error;
      }
    };
    for (const [first, last] of ids) {
      for (let id = first; id <= last; id++) {
        const { values, shape } = nextRow();
        if (showsId) values.unshift(id);
        yield decodedFeature(
          id,
          () => shape && geometryOfShape(shape, layout.grid!, keepsZm),
          () => values,
        );
      }
    }
  };
