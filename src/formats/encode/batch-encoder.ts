import { ByteBuffer, copyInto, utf8, viewOf } from '../../columns/bytes.js';
import type { Cells, SpelledNumbers } from '../../columns/rows.js';
import { firstWhere } from '../../columns/sort.js';
import { isoDate, isoOffset } from '../../columns/time/calendar.js';
import { Clock } from '../../columns/time/clock.js';
import { DAY } from '../../columns/time/units.js';
import {
  copyIn,
  newBytes,
  type EncoderCallbacks,
  textAt,
  useCallbacks,
  wasm,
} from '../../columns/workspace.js';
import { asRowGroups } from '../parquet/write/rows.js';
import { leadsOf, RowEncoder, type RowFormat } from './encoder.js';

/** In the workspace. Times and seconds are microseconds, and integers are not negative. */
export type BatchColumn = Float64Array | Int32Array | Cells | SpelledNumbers;

// The layout of a field, as in `assembly/encoder.ts`.
const FIELD_BYTES = 96;
const DAY_AT = 24;
const KINDS = { decimal: 0, seconds: 1, time: 2, integer: 3, text: 4, none: 5 };

const CHUNK_BYTES = 2 ** 16;

function arraysOf(column: BatchColumn | Uint8Array): [ArrayBufferView, ArrayBufferView, Int32Array?] {
  if (ArrayBuffer.isView(column)) return [column, column];
  return 'numbers' in column ? [column.numbers, column.ends, column.starts] : [column.starts, column.ends];
}

/** Writes many rows at once from whole columns, several times as fast as a `RowEncoder`. */
export class BatchEncoder implements EncoderCallbacks {
  private readonly fields: Uint8Array;
  private out = newBytes(CHUNK_BYTES);
  private readonly cell = new ByteBuffer();
  private readonly cellEncoder: RowEncoder;
  private readonly clock: Clock;
  private readonly guardedAt: number[] = [];
  private readonly dates = new Map<number, Uint8Array>();

  constructor(
    private readonly format: RowFormat,
    columns: readonly BatchColumn[],
  ) {
    this.clock = new Clock(format.zone);
    this.cellEncoder = new RowEncoder(this.cell, format);
    const leads = leadsOf(format).map((lead) => copyIn(utf8(lead)));
    this.fields = newBytes(FIELD_BYTES * leads.length).fill(0);
    const view = viewOf(this.fields);
    leads.forEach((lead, i) => {
      const column = columns.at(i) ?? lead;
      const [values, ends, spelled] = arraysOf(column);
      const type = format.columns.at(i)?.type ?? 'none';
      const kind = type === 'integer' && column instanceof Float64Array ? 'decimal' : type;
      [
        KINDS[kind as keyof typeof KINDS],
        ...[values, ends, lead].map((array) => array.byteOffset),
        lead.length,
        spelled?.byteOffset ?? 0,
      ].forEach((value, word) => view.setInt32(FIELD_BYTES * i + 4 * word, value, true));
      view.setFloat64(FIELD_BYTES * i + DAY_AT, NaN, true);
    });
  }

  /** How many cells have been given a `'` since this was last asked. */
  takeGuarded(): number {
    const { guarded } = this.cellEncoder;
    this.cellEncoder.guarded = 0;
    return guarded;
  }

  /**
   * Encodes the rows `order[from .. to]`. `onChunk` gets whole rows, good until it returns, with the place
   * in `order` of the first.
   */
  encode(
    order: Int32Array,
    from: number,
    to: number,
    onChunk: (bytes: Uint8Array, first: number) => void,
  ): void {
    while (from < to) {
      const next = this.fill(order, from, to);
      if (next === from) this.out = newBytes(4 * this.out.length);
      else onChunk(this.out.subarray(0, wasm.encodedEnd() - this.out.byteOffset), from);
      from = next;
    }
  }

  /** Encodes rows end to end in the workspace. `size` is a guess at their bytes. The parts must go out as one chunk. */
  collector(size: number): { add(order: Int32Array, from: number, to: number): void; parts(): Uint8Array[] } {
    const parts: Uint8Array[] = [];
    this.out = newBytes(size);
    return {
      add: (order, from, to) => {
        while (from < to) {
          const next = this.fill(order, from, to);
          const length = wasm.encodedEnd() - this.out.byteOffset;
          if (length > 0) parts.push(this.out.subarray(0, length));
          this.out =
            next < to
              ? newBytes((size = Math.max(CHUNK_BYTES, next > from ? size >> 1 : 2 * size)))
              : this.out.subarray(length);
          from = next;
        }
      },
      parts: () => (this.format.takesRowGroups ? asRowGroups(this.format, parts) : parts),
    };
  }

  /** Encodes as many rows as fit in `out`, and returns the place of the first that did not. */
  private fill(order: Int32Array, from: number, to: number): number {
    const { fields, format, cellEncoder, out, guardedAt } = this;
    const [count, start, limit] = [fields.length / FIELD_BYTES, out.byteOffset, out.byteOffset + out.length];
    if (format.syntax === 'binary')
      return wasm.encodeBinaryRows(fields.byteOffset, count, order.byteOffset, from, to, start, limit);
    useCallbacks(this);
    const next = wasm.encodeRows(
      fields.byteOffset,
      count,
      cellEncoder.delimiter,
      format.syntax === 'jsonl',
      order.byteOffset,
      from,
      to,
      start,
      limit,
    );
    // A row that did not fit is written again, and must not be counted twice.
    while (guardedAt.length > 0) cellEncoder.guarded -= Number(guardedAt.pop()! >= wasm.encodedEnd());
    return next;
  }

  spellNumber(value: number, at: number): number {
    const text = String(value);
    const { out } = this;
    for (let i = 0; i < text.length; i++) out[at - out.byteOffset + i] = text.charCodeAt(i);
    return at + text.length;
  }

  spellText(start: number, end: number, at: number): number {
    const { out, cell, cellEncoder } = this;
    const { guarded } = cellEncoder;
    cell.length = 0;
    cellEncoder.bareText(textAt(start, end), 0);
    if (cellEncoder.guarded > guarded) this.guardedAt.push(at);
    return out.byteOffset + copyInto(out, at - out.byteOffset, cell.contents());
  }

  /** The stretch of the local day around a time in which the offset stays the same. */
  learnDay(time: number, address: number): void {
    const { clock, format, fields } = this;
    const offset = clock.offsetAt(time);
    const day = Math.floor((time + offset) / DAY);
    const midnight = day * DAY - offset;
    const holds = (other: number): boolean => clock.offsetAt(other) === offset;
    const from = holds(midnight) ? midnight : time;
    const until = holds(midnight + DAY - 1)
      ? midnight + DAY
      : time + firstWhere(0, midnight + DAY - time, (later) => !holds(time + later));

    const quote = format.syntax === 'jsonl' ? '"' : '';
    if (!this.dates.has(day)) this.dates.set(day, utf8(`${quote}${isoDate(day)}T`));
    const [before, after] = [
      this.dates.get(day)!,
      utf8((format.zone === undefined ? '' : isoOffset(offset)) + quote),
    ];
    const [view, at] = [viewOf(fields), address - fields.byteOffset];
    [from, until, midnight].forEach((value, i) => view.setFloat64(at + 8 * i, value, true));
    [before, after].forEach((text, i) => {
      fields.set(text, at + 24 + 16 * i);
      view.setInt32(at + 56 + 4 * i, text.length, true);
    });
  }
}
