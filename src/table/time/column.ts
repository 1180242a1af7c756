import { type Cells, type Coded, isTyped, type Rows, type TypedCells } from '../../columns/rows.js';
import { DAY } from '../../columns/time/units.js';
import { CellDictionary, newBytes, newDoubles, newInts, wasm } from '../../columns/workspace.js';
import { parsePlainNumbers } from '../values/numbers.js';
import { ORDINARY_TIMES, type TimeParser } from './parser.js';
import type { Period } from './settle.js';
import { HALF, TIME_OF_DAY } from './spellings.js';

/** What the text around a clock means: the wall time of its midnight, and its offset or NaN. */
interface Surroundings {
  readonly midnight: number;
  readonly offset: number;
}

const NOT_PLAIN: Surroundings = { midnight: NaN, offset: NaN };
/** A clock with nothing around it. */
const NO_DATE: Surroundings = { midnight: NaN, offset: NaN };

const HAS_HALF = new RegExp(HALF, 'i');
const CLOCK_OF_DATE = new RegExp(`(?:[ T]|\\s*(?:${HALF})\\s*)\\d\\d?:.*$`, 'i');

/** Databases write a date as its midnight. */
const withoutClock = (date: string): string => date.normalize('NFKC').replace(CLOCK_OF_DATE, '');

/** A column of times. Plain clocks are read in `assembly/times.ts`, and all else by the parser's patterns. */
export class TimeColumn {
  /** For each row of the batch: its time or NaN, and 1 if that lies outside `--from` and `--to`. */
  readonly values: Float64Array;
  readonly outside: Uint8Array;
  private readonly codes: Int32Array;
  /** 1 for the rows that were moved to the next day. */
  private readonly daysOn: Uint8Array;
  private readonly dictionary = new CellDictionary();
  private readonly surroundings: Surroundings[] = [];
  private readonly dateSurroundings: Surroundings[] = [];
  private hasSeenText = false;
  private last = { text: '', midnight: NaN, offset: NaN };

  constructor(
    private readonly rows: Rows,
    readonly cells: Cells,
    private readonly dates: Coded | undefined,
    private readonly parser: TimeParser,
    private readonly period: Period,
  ) {
    this.values = newDoubles(rows.capacity);
    this.outside = newBytes(rows.capacity).fill(0);
    this.daysOn = new Uint8Array(rows.capacity);
    this.codes = newInts(rows.capacity);
  }

  read(): void {
    const { rows, cells, codes, values, outside, dates, parser, surroundings, dateSurroundings } = this;
    const { from, to } = this.period;
    if (isTyped(cells) && cells.kind !== 'number') return this.readTyped(cells);
    if (parser.allowsSplitting && !isTyped(cells)) {
      const { address } = this.dictionary;
      wasm.splitTimes(
        address,
        cells.starts.byteOffset,
        cells.ends.byteOffset,
        rows.count,
        codes.byteOffset,
        values.byteOffset,
      );
      this.dictionary.explain(surroundings, (text) => (text === '' ? NO_DATE : this.around(text)));
      if (dates && surroundings.includes(NO_DATE)) {
        dates.read();
        dates.dictionary.explain(dateSurroundings, (date) => this.around(`${withoutClock(date)} `));
      }
    } else codes.fill(-1);
    const { epoch } = parser;
    if (epoch) parsePlainNumbers(rows, cells, '.', values);

    const isBounded = from.time > -Infinity || to.time < Infinity;
    const hasZone = parser.plan.zone !== undefined;
    const [earliest, latest] = ORDINARY_TIMES;
    if (isBounded) outside.fill(0);
    this.daysOn.fill(0);
    const mayBePlain = !epoch && !hasZone && !isBounded;
    let lastNumber = NaN;
    for (let row = mayBePlain ? this.addMidnights() : 0, count = rows.count; row < count; row++) {
      // A log in time order has many rows of one number.
      if (values[row] === lastNumber) {
        values[row] = values[row - 1];
        outside[row] = outside[row - 1];
        continue;
      }
      lastNumber = epoch ? values[row] : NaN;
      let around = codes[row] < 0 ? NOT_PLAIN : surroundings[codes[row]];
      if (around === NO_DATE && dates) around = dateSurroundings[dates.codes[row]];
      let wall = epoch ? parser.wallOfNumber(values[row]) : around.midnight + values[row];
      let offset = epoch ? parser.offset : around.offset;
      if (Number.isNaN(wall)) {
        ({ midnight: wall, offset } = this.byPattern(row));
        lastNumber = NaN;
      }
      const isPlain = !hasZone && wall > earliest && wall < latest && Number.isNaN(offset);
      const time = (values[row] = isPlain ? wall : parser.stored(wall, offset));
      if (isBounded && this.isOutside(wall, time)) outside[row] = 1;
    }
  }

  /** The usual rows, in a loop that calls nothing and so boxes no number. Returns the first that needs more. */
  private addMidnights(): number {
    const { codes, values, surroundings } = this;
    const [earliest, latest] = ORDINARY_TIMES;
    const { count } = this.rows;
    for (let row = 0; row < count; row++) {
      if (codes[row] < 0) return row;
      const { midnight, offset } = surroundings[codes[row]];
      const wall = midnight + values[row];
      if (!(wall > earliest && wall < latest && Number.isNaN(offset))) return row;
      values[row] = wall;
    }
    return count;
  }

  private readTyped(cells: TypedCells): void {
    const { values, outside, parser } = this;
    const { from, to } = this.period;
    const isBounded = from.time > -Infinity || to.time < Infinity;
    const offset = cells.kind === 'instant' ? 0 : NaN;
    const isAsStored = offset === 0 || parser.plan.zone === undefined;
    const [earliest, latest] = ORDINARY_TIMES;
    cells.read(values);
    if (
      isAsStored &&
      !isBounded &&
      this.hasSeenText &&
      wasm.areBetween(values.byteOffset, this.rows.count, earliest, latest)
    )
      return;
    for (let row = 0, count = this.rows.count; row < count; row++) {
      let wall = values[row];
      // The parser sees one time as text, and so learns what kind they all are.
      const isPlain = wall > earliest && wall < latest && this.hasSeenText;
      if (!isPlain) {
        wall = this.byPattern(row).midnight;
        this.hasSeenText ||= !Number.isNaN(wall);
      }
      if (!isPlain || !isAsStored) values[row] = parser.stored(wall, offset);
      if (isBounded) outside[row] = Number(this.isOutside(wall, values[row]));
    }
  }

  /** Rejects a row whose value is NaN. Only a time that cannot be read at all speaks against the layout. */
  reject(
    reader: Record<'reject' | 'rejectUnparsed', (row: number, reason: string) => void>,
    row: number,
  ): void {
    const { midnight: wall, offset } = this.byPattern(row);
    if (Number.isNaN(wall)) reader.rejectUnparsed(row, 'bad_time');
    else reader.reject(row, this.parser.faultOf(wall + DAY * this.daysOn[row], offset));
  }

  /** Reads the row's clock on the next date, which is not 24 hours later where the clocks change. */
  moveToNextDay(row: number): void {
    const { midnight: wall, offset } = this.byPattern(row);
    this.daysOn[row] = 1;
    this.values[row] = this.parser.stored(wall + DAY, offset);
    this.outside[row] = Number(this.isOutside(wall + DAY, this.values[row]));
  }

  /** Whether the row's cell is a time of day, which takes its date from another column. */
  borrowsDate(row: number): boolean {
    return this.dates !== undefined && TIME_OF_DAY.test(this.rows.string(this.cells, row).normalize('NFKC'));
  }

  private isOutside(wall: number, time: number): boolean {
    const { from, to } = this.period;
    return (from.onWall ? wall : time) < from.time || (to.onWall ? wall : time) >= to.time;
  }

  private around(text: string): Surroundings {
    const [, before, after = ''] = /^([^:]*[ T])(?::(Z|[+-][\d:]+))?$/.exec(text) ?? [];
    // Words for morning and afternoon change what the clock means.
    if (before === undefined || HAS_HALF.test(before.normalize('NFKC'))) return NOT_PLAIN;
    return { midnight: this.parser.wall(`${before}00:00:00${after}`), offset: this.parser.offset };
  }

  /** The whole wall time stands in place of the midnight. Logs often repeat a time, so the last is kept. */
  private byPattern(row: number): Surroundings {
    let text = this.rows.string(this.cells, row);
    const date = this.dates && text !== '' ? this.rows.string(this.dates.cells, row) : '';
    if (date !== '' && TIME_OF_DAY.test((text = text.normalize('NFKC')))) {
      if (this.parser.plan.secondsOfDay && /^\d+$/.test(text))
        text = [+text / 3600, (+text / 60) % 60, +text % 60]
          .map((part) => String(Math.floor(part)).padStart(2, '0'))
          .join(':');
      // HHMMSS, from which a numeric column drops the leading zeros.
      if (/^\d+$/.test(text)) text = text.padStart(6, '0').replace(/(..)(..)(..)/, '$1:$2:$3');
      text = `${withoutClock(date)} ${text}`;
    }
    if (text !== this.last.text)
      this.last = { text, midnight: this.parser.wall(text), offset: this.parser.offset };
    return this.last;
  }
}
