import { isUtf8 } from 'node:buffer';
import type { Cells, Rows, TypedCells } from '../../../columns/rows.js';
import { SpelledCells } from '../../../columns/spelled-cells.js';
import { type CellDictionary, Scratch, wasm } from '../../../columns/workspace.js';
import type { Pages, PagesOf } from './pages.js';
import { columnReader, nestedText, spellWithin } from './records.js';
import { type Column, isFlat } from './schema.js';
import { type Scalar, scalarsOf, spell } from './spelling.js';
import { listFor, type Values } from './values.js';

/** The types that `assembly/typed-cells.ts` reads, in its order. */
const PLAIN_TYPES = ['INT32', 'INT64', 'DOUBLE'];
const DIGITS_ROOM = 24;
const MICROSECOND_PLACES = 6;

/** Fills one column of a batch, for the rows that its `lines` name. */
export abstract class CellFiller {
  /** Whether a job reads the cells as text. If not, they only show which rows have a value. */
  isText = false;
  protected readonly spelled: SpelledCells;

  constructor(
    protected readonly rows: Rows,
    readonly cells: Cells,
  ) {
    this.spelled = new SpelledCells(cells, (row) => this.textAt(row).trim());
  }

  /** The line at which a batch that begins with this one must end. */
  abstract reach(line: number): number;
  abstract fill(): void;
  abstract textAt(row: number): string;
  typed?(): TypedCells | undefined;
  /** Like `Rows.intern`. False if it has no faster way. */
  intern?(dictionary: CellDictionary, wanted: Uint8Array, codes: Int32Array): boolean;
}

/** What has been worked out for one list of values. A dictionary's serves many pages. */
interface Learned {
  readonly values: Values;
  readonly scalar: (code: number) => Scalar;
  /** The values are UTF-8, and have been trimmed. */
  readonly isPlainText: boolean;
  readonly numbersIn: Map<CellDictionary, Int32Array>;
}

class FlatCells extends CellFiller {
  private last?: Learned;
  private readonly lists = new Scratch();
  private readonly digits = new Scratch();
  /** Its place in `PLAIN_TYPES`, or -1. */
  private readonly type: number;

  constructor(
    rows: Rows,
    cells: Cells,
    private readonly pages: Pages,
  ) {
    super(rows, cells);
    this.type = pages.leaf.isUnsigned ? -1 : PLAIN_TYPES.indexOf(pages.leaf.type);
  }

  reach(line: number): number {
    this.pages.require(line);
    return this.pages.end;
  }

  fill(): void {
    const [{ values, isPlainText }, { starts, ends }] = [this.choose(), this.cells];
    if (isPlainText) {
      wasm.pickTexts(values.starts!.byteOffset, values.ends!.byteOffset, starts.byteOffset, ends.byteOffset);
    } else if (!this.isText) wasm.pickPresence(starts.byteOffset, ends.byteOffset);
    else if (this.type >= 0 && this.pages.leaf.kind === 'integer') {
      this.digits.clear();
      const { byteOffset } = this.digits.bytes(DIGITS_ROOM * this.rows.count);
      wasm.pickDigits(values.bytes.byteOffset, this.type, byteOffset, starts.byteOffset, ends.byteOffset);
    } else this.spelled.fill(this.rows.count);
  }

  textAt(row: number): string {
    const { pages } = this;
    const slot = this.rows.lines[row] - pages.first;
    const code = pages.page.codes?.[slot] ?? slot;
    return code < 0 ? '' : spell(pages.leaf, this.learned.scalar(code));
  }

  override typed(): TypedCells | undefined {
    const { kind, scale, type } = this.pages.leaf;
    const isTime = kind === 'time' || kind === 'instant';
    const isNumber = kind === 'integer' || kind === 'float' || (kind === 'decimal' && scale <= 22);
    if (!(this.type >= 0 ? isTime || isNumber : type === 'FLOAT' || type === 'INT96')) return undefined;
    const finer = isTime ? scale - MICROSECOND_PLACES : scale;
    const [factor, divisor] = [10 ** Math.max(0, -finer), 10 ** Math.max(0, finer)];
    const read = (out: Float64Array): void => {
      const { bytes } = this.choose().values;
      if (type === 'INT96') return void wasm.pickInstants(bytes.byteOffset, out.byteOffset);
      if (type === 'FLOAT') return void wasm.pickFloats(bytes.byteOffset, out.byteOffset);
      wasm.pickNumbers(bytes.byteOffset, this.type, factor, divisor, isTime && divisor > 1, out.byteOffset);
    };
    return { ...this.cells, kind: isTime ? kind : 'number', read, text: (row) => this.textAt(row) };
  }

  override intern(dictionary: CellDictionary, wanted: Uint8Array, codes: Int32Array): boolean {
    const [{ values, numbersIn }, { starts, ends }] = [this.choose(), this.cells];
    if (!this.pages.page.codes) return false;
    if (!numbersIn.has(dictionary)) numbersIn.set(dictionary, listFor(values.count, this.lists, 0).fill(0));
    const lists = [starts, ends, wanted, numbersIn.get(dictionary)!, codes].map((list) => list.byteOffset);
    wasm.internCoded(dictionary.address, ...lists);
    return true;
  }

  private get learned(): Learned {
    const { name, leaf, page } = this.pages;
    const { values } = page;
    if (this.last?.values === values) return this.last;
    const { starts, ends, count, bytes } = values;
    const isPlainText = starts !== undefined && leaf.kind !== 'decimal' && isUtf8(bytes);
    if (isPlainText) wasm.trimTexts(starts.byteOffset, ends!.byteOffset, count);
    this.lists.clear();
    return (this.last = { values, scalar: scalarsOf(name, leaf, values), isPlainText, numbersIn: new Map() });
  }

  private choose(): Learned {
    const { learned, rows, pages } = this;
    wasm.choose(rows.lines.byteOffset, rows.count, pages.first, pages.page.codes?.byteOffset ?? 0);
    return learned;
  }
}

/** Lists, maps and structs, as text. */
class NestedCells extends CellFiller {
  private readonly read: ReturnType<typeof columnReader>;
  private texts: string[] = [];
  private first = 0;

  constructor(rows: Rows, cells: Cells, column: Column, pagesOf: PagesOf) {
    super(rows, cells);
    this.read = columnReader(column, pagesOf, spellWithin);
  }

  reach(line: number): number {
    for (let passed = this.first + this.texts.length; passed < line; passed++) this.read();
    [this.first, this.texts] = [line, []];
    return Infinity;
  }

  fill(): void {
    this.spelled.fill(this.rows.count);
  }

  textAt(row: number): string {
    const at = this.rows.lines[row] - this.first;
    while (this.texts.length <= at) {
      const value = this.read();
      this.texts.push(value === null ? '' : nestedText(value));
    }
    return this.texts[at];
  }
}

export const fillerOf = (rows: Rows, cells: Cells, column: Column, pagesOf: PagesOf): CellFiller =>
  isFlat(column)
    ? new FlatCells(rows, cells, pagesOf(column.leaves[0]))
    : new NestedCells(rows, cells, column, pagesOf);
