import { pack } from '../../../columns/block.js';
import { Components } from '../../../columns/components.js';
import { DoubleList, IntList } from '../../../columns/lists.js';
import { kernel } from '../../../engine/engine.js';
import { type CellParams, joinCell } from '../join/cell-join.js';
import { type Entries, NO_RECORD } from '../join/entries.js';
import { groupCountOf, type Rule, strideOf } from '../join/rule.js';

/** Just enough pairs to connect the duplicates of a cell. */
export interface Links {
  /** Two rows a link. */
  ends: Int32Array;
  /** The coordinates of linked rows, by which clusters are measured. */
  rows: Int32Array;
  values: Float64Array;
}

export const NO_LINKS: Links = {
  ends: new Int32Array(0),
  rows: new Int32Array(0),
  values: new Float64Array(0),
};

/** Under votes, even a pair may be any distance apart. */
const measuresWidth = (rule: Rule): boolean => groupCountOf(rule) === 1;

export const linkDuplicates = kernel<CellParams, { distances: number[] }>(
  import.meta.url,
  'linkDuplicates',
  (params) => (task) => {
    const { rule } = params;
    const [ends, rows, values] = [new IntList(), new IntList(), new DoubleList()];
    const components = new Components();
    const [stride, dimensions] = [strideOf(rule), measuresWidth(rule) ? rule.dimensions : 0];
    const known = new WeakMap<Entries, Uint8Array>();

    /** The row that stands for an entry. The first time, its other rows are linked to that one. */
    const rowOf = (entries: Entries, entry: number): number => {
      const { records, first, next } = entries;
      const row = records.rows[first[entry]];
      if (!known.has(entries)) known.set(entries, new Uint8Array(entries.count));
      if (known.get(entries)![entry]) return row;
      known.get(entries)![entry] = 1;
      for (let record = next[first[entry]]; record !== NO_RECORD; record = next[record]) {
        ends.push(row);
        ends.push(records.rows[record]);
      }
      if (dimensions > 0) rows.push(row);
      for (let axis = 0; axis < dimensions; axis++) values.push(records.values[stride * first[entry] + axis]);
      return row;
    };

    const distances = joinCell(task, params, {
      components,
      identical: rowOf,
      near(own, entry, others, other) {
        components.join(entry, others.base + other);
        for (const row of [rowOf(own, entry), rowOf(others, other)]) ends.push(row);
      },
    });
    task.emit(
      'links',
      0,
      pack<Links>({ ends: ends.contents(), rows: rows.contents(), values: values.contents() }),
    );
    return { distances };
  },
);
