import { unpackEach } from '../../../columns/block.js';
import { ByteBuffer } from '../../../columns/bytes.js';
import { foldName } from '../../../columns/spelling.js';
import type { Texts } from '../../../columns/texts.js';
import { copyIn, newInts, wasm } from '../../../columns/workspace.js';
import { kernel } from '../../../engine/engine.js';
import { BatchEncoder } from '../../../formats/encode/batch-encoder.js';
import type { OutputColumn, RowFormat } from '../../../formats/encode/encoder.js';
import { ROWS } from '../../../formats/encode/sorted.js';
import type { Source } from '../../../table/plan.js';
import type { ClusterNumbers } from '../emit/clusters.js';

// `clusters` and `unique` give the input's rows back.

/** JSON that goes out as JSON stays `objects`, so that its values keep their types. */
export type Keeps = 'nothing' | 'cells' | 'objects';

/** Every cell of a piece's rows, row after row; or each row's object. */
export interface WholeRows {
  source: number;
  cells: Texts;
}

export interface MergedColumns {
  readonly columns: OutputColumn[];
  /** For each file, the column that each of its cells goes to. */
  readonly places: number[][];
}

/** The columns of all the files, in order of first appearance. No two get one name, or a `reserved` one. */
export function mergeColumns(sources: readonly Source[], reserved: readonly string[]): MergedColumns {
  const columns: OutputColumn[] = [];
  const [byName, taken] = [new Map<string, number[]>(), new Set(reserved)];
  const add = (given: string): number => {
    let name = reserved.includes(given.toLowerCase()) ? `${given}_input` : given;
    for (let number = 2; taken.has(name.toLowerCase()); number++) name = `${given}_${number}`;
    taken.add(name.toLowerCase());
    return columns.push({ name, type: 'text', isCarried: true }) - 1;
  };
  // Columns that play one role are one column, whatever each file calls them.
  const byRole = new Map<string, number>();
  const places = sources.map(({ plan: { header, cells } }) => {
    const roles = Object.entries(cells);
    const own = header.map((_, cell) => byRole.get(roles.find((role) => role[1] === cell)?.[0] ?? '') ?? -1);
    const used = new Set(own);
    header.forEach((given, cell) => {
      if (own[cell] >= 0) return;
      const name = given || `column_${cell + 1}`;
      const namesakes = byName.get(foldName(name)) ?? [];
      own[cell] = namesakes.find((column) => !used.has(column)) ?? namesakes[namesakes.push(add(name)) - 1];
      byName.set(foldName(name), namesakes);
      used.add(own[cell]);
    });
    for (const [role, cell] of roles) byRole.set(role, own[cell]);
    return own;
  });
  return { columns, places };
}

interface WriteParams {
  readonly format: RowFormat;
  readonly places: readonly (readonly number[])[];
  /** Otherwise all rows are written, and the last column is their cluster. */
  readonly onlyFirst: boolean;
}

/** So many cells are laid out at a time. */
const BATCH_CELLS = 2 ** 16;

/** Returns how many cells were given a `'`. */
export const writeWholeRows = kernel<WriteParams, number>(
  import.meta.url,
  'writeWholeRows',
  ({ format, places, onlyFirst }) =>
    (task) => {
      const [{ source, cells }] = unpackEach<WholeRows>(task.blocks('cells'));
      const [{ numbers }] = unpackEach<ClusterNumbers>(task.blocks('numbers'));
      const capacity = Math.ceil(BATCH_CELLS / format.columns.length);
      wasm.reset();
      const base = copyIn(cells.bytes).byteOffset;
      const blanks = (): Int32Array => newInts(capacity).fill(base);
      const columns = format.columns
        .slice(0, onlyFirst ? undefined : -1)
        .map(() => ({ starts: blanks(), ends: blanks() }));
      const filled = places[source].map((place) => columns[place]);
      const [order, clusters] = [newInts(capacity), newInts(capacity)];
      const encoder = new BatchEncoder(format, onlyFirst ? columns : [...columns, clusters]);
      const written = encoder.collector(cells.bytes.length + cells.count + 12 * numbers.length);
      for (let row = 0; row < numbers.length;) {
        let count = 0;
        for (; row < numbers.length && count < capacity; row++) {
          if (onlyFirst && numbers[row] < 0) continue;
          for (let i = 0, cell = filled.length * row; i < filled.length; i++, cell++) {
            filled[i].starts[count] = base + cells.starts[cell];
            filled[i].ends[count] = base + cells.starts[cell + 1];
          }
          clusters[count] = Math.abs(numbers[row]);
          order[count] = count++;
        }
        written.add(order, 0, count);
      }
      if (written.parts().length > 0) task.emit(ROWS, task.partition, written.parts());
      return encoder.takeGuarded();
    },
);

export const writeObjects = kernel<WriteParams, number>(
  import.meta.url,
  'writeObjects',
  ({ onlyFirst }) =>
    (task) => {
      const [{ cells }] = unpackEach<WholeRows>(task.blocks('cells'));
      const [{ numbers }] = unpackEach<ClusterNumbers>(task.blocks('numbers'));
      const out = new ByteBuffer(cells.bytes.length);
      numbers.forEach((number, row) => {
        if (onlyFirst && number < 0) return;
        const object = cells.string(row);
        const comma = /^\{\s*\}$/.test(object) ? '' : ',';
        out.appendText(
          onlyFirst ? `${object}\n` : `${object.slice(0, -1)}${comma}"cluster":${Math.abs(number)}}\n`,
        );
      });
      if (out.length > 0) task.emit(ROWS, task.partition, [out.contents()]);
      return 0;
    },
);
