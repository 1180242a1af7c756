import { bufferOf } from '../../../columns/bytes.js';
import { type Cells, FAULTS, isEmpty, type RowReader, Rows, type TypedCells } from '../../../columns/rows.js';
import { sum } from '../../../columns/sort.js';
import { Texts } from '../../../columns/texts.js';
import {
  CellDictionary,
  intsIn,
  newBytes,
  newInts,
  NOWHERE,
  Scratch,
  wasm,
} from '../../../columns/workspace.js';
import { openerOf } from '../../../engine/splits.js';
import type { CellSelection } from '../../typed-table.js';
import { type CellFiller, fillerOf } from './cells.js';
import { pageLoader, type PagesOf } from './pages.js';
import type { ParquetPart } from './part.js';

export interface TablePart extends ParquetPart, Pick<CellSelection, 'skip' | 'only'> {
  /** The bytes that its rows would have as text. */
  readonly size: number;
}

/** The rows of a split. A cell is spelled only if a job asks for its text. */
class ParquetRows extends Rows {
  private readonly fillers: CellFiller[];
  private readonly narrow?: () => void;
  private readonly joined = new Scratch();
  private readonly allCells: Int32Array;

  constructor(
    pagesOf: PagesOf,
    private readonly part: TablePart,
    private readonly keepsLines: boolean,
  ) {
    super(part.size, [...part.columns.keys()]);
    this.fillers = this.used.map((cell, at) =>
      fillerOf(this, this.columns[at], part.columns.get(cell)!, pagesOf),
    );
    this.allCells = intsIn(this.columns.flatMap(({ starts, ends }) => [starts.byteOffset, ends.byteOffset]));
    this.lineCount = Math.min(part.rows, Math.max(0, part.skip - part.firstRow));
    this.narrow = part.only && this.narrowing(part.only);
    for (const list of [this.rowStarts, this.rowEnds]) list.fill(NOWHERE);
    for (const filler of this.fillers) filler.isText ||= keepsLines;
  }

  next(): boolean {
    const { fillers, part } = this;
    for (this.count = 0; this.count === 0 && this.lineCount < part.rows;) {
      const first = this.lineCount;
      this.lineCount = Math.min(
        first + this.capacity,
        part.rows,
        ...fillers.map((filler) => filler.reach(first)),
      );
      wasm.numberLines(this.lines.byteOffset, first, (this.count = this.lineCount - first));
      bufferOf(new Uint8Array(this.flags.buffer, this.flags.byteOffset, 4 * this.count)).fill(0);
      this.narrow?.();
      if (this.count === 0) continue;
      for (const filler of fillers) filler.fill();
      if (
        this.columns.every(({ starts, ends }) =>
          wasm.mayHaveEmptyCell(starts.byteOffset, ends.byteOffset, this.count),
        )
      )
        this.keepOnly((row) => !this.columns.every((cells) => isEmpty(cells, row)));
    }
    if (this.keepsLines && this.count > 0) this.joinLines();
    this.seeAll();
    this.flagHeaders();
    return this.count > 0;
  }

  override cells(column: number | undefined): Cells {
    const filler = this.fillers[this.used.indexOf(column!)] as CellFiller | undefined;
    if (filler && !filler.isText) {
      filler.isText = true;
      if (this.count > 0) filler.fill();
      this.seeAll();
    }
    return super.cells(column);
  }

  override typed(column: number | undefined): TypedCells | undefined {
    return this.fillers[this.used.indexOf(column!)]?.typed?.();
  }

  override intern(cells: Cells, dictionary: CellDictionary, wanted: Uint8Array, codes: Int32Array): void {
    if (!this.fillers[this.columns.indexOf(cells)]?.intern?.(dictionary, wanted, codes))
      super.intern(cells, dictionary, wanted, codes);
  }

  override line(row: number): string {
    const cells: string[] = [];
    this.fillers.forEach((filler, at) => (cells[this.used[at]] = filler.textAt(row)));
    return cells.join(',');
  }

  private narrowing({ cell, texts }: NonNullable<TablePart['only']>): () => void {
    const [cells, filler, dictionary] = [
      this.cells(cell),
      this.fillers[this.used.indexOf(cell)],
      new CellDictionary(),
    ];
    dictionary.numbersOf(Texts.from(texts));
    const [wanted, all, codes, { lines }] = [
      dictionary.count,
      newBytes(this.capacity).fill(1),
      newInts(this.capacity),
      this,
    ];
    return () => {
      filler.fill();
      this.intern(cells, dictionary, all, codes);
      let kept = 0;
      for (let row = 0, count = this.count; row < count; row++)
        if (codes[row] < wanted) lines[kept++] = lines[row];
      this.count = kept;
    };
  }

  private joinLines(): void {
    const { columns, count, joined } = this;
    joined.clear();
    // Every byte may be a quote, and each cell has two more and a comma.
    const room = joined.bytes(
      sum(
        columns.map(
          ({ starts, ends }) => 2 * wasm.bytesOfCells(starts.byteOffset, ends.byteOffset, count) + 3 * count,
        ),
      ),
    );
    const lists = [room, this.rowStarts, this.rowEnds].map((list) => list.byteOffset);
    wasm.joinCells(this.allCells.byteOffset, columns.length, count, ...lists);
  }

  /** A file that was made from joined CSV files has their headers among its rows, and so only columns of text. */
  private flagHeaders(): void {
    const columns = [...this.part.columns.values()];
    if (columns.length < 2 || !columns.every(({ leaves }) => leaves[0]?.kind === 'text')) return;
    const [{ bytes, count }, { starts, ends }, name] = [this, this.columns[0], Buffer.from(columns[0].name)];
    for (let row = 0; row < count; row++) {
      if (ends[row] - starts[row] !== name.length || bytes[starts[row]] !== name[0]) continue;
      if (columns.every((column, at) => this.string(this.columns[at], row) === column.name))
        this.flags[row] = FAULTS.repeated_header;
    }
  }
}

export async function openPart(part: TablePart): Promise<RowReader> {
  const load = await pageLoader(part);
  return (bytes, keepsLines) => new ParquetRows(load(bytes), part, keepsLines);
}

export const ROWS_OPENER = openerOf(import.meta.url);
