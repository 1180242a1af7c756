import { ByteBuffer, textOf, viewOf } from '../columns/bytes.js';
import type { Piece, PieceResult, Task } from '../engine/engine.js';
import { JsonRows, LineRows } from './line-rows.js';
import type { TablePlan } from './open.js';
import { RejectLog, type Tally } from './rejects.js';
import type { Rows } from './rows.js';
import { Scanner } from './scanner.js';
import { decodeLines } from './source.js';
import { type TimeEvidence, TimeParser } from './time/parser.js';
import type { Period } from './time/settle.js';

export type TablePiece = Piece<TablePlan>;

/** What every kernel that reads a table is given. */
export interface ReadParams {
  readonly period: Period;
  /** Whether rejected rows are to be listed as well as counted. */
  readonly listRejects: boolean;
}

/** What every kernel that reads a table returns. */
export interface ReadResult extends PieceResult {
  readonly source: number;
  readonly lines: number;
  readonly rows: number;
  readonly rejected: Tally;
  /** Rows that could not be parsed, and rows that a job set aside without parsing them. */
  readonly unparsed: number;
  readonly setAside: number;
  readonly firstUnparsed?: { line: number; reason: string; text: string };
  readonly times: TimeEvidence;
}

function rowsOf(text: Uint8Array, { syntax, dialect, header }: TablePlan, final: boolean): Rows {
  if (syntax === 'delimited') return new Scanner(text, dialect, final);
  if (syntax === 'json') return new JsonRows(text, dialect.newline, header, dialect.used);
  return new LineRows(text, dialect.newline);
}

/** One piece of a table, as a kernel sees it: rows by role, their times, and the account of them. */
export class PieceReader {
  readonly rows: Rows;
  /** The piece as it was written. Unquoting alters it, so it is a copy when rejects are listed. */
  readonly raw: DataView;
  private readonly rejects: RejectLog;
  private readonly times: TimeParser;
  private readonly joined = new ByteBuffer();
  private count = 0;
  private unparsed = 0;
  private setAside = 0;
  private firstUnparsed: ReadResult['firstUnparsed'];

  constructor(
    private readonly task: Pick<Task, 'partition' | 'emit'>,
    protected readonly piece: TablePiece,
    private readonly params: ReadParams,
  ) {
    const { plan, bytes, first, carry, final } = piece;
    let text = decodeLines(plan.name, bytes.subarray(first ? plan.preamble : 0), plan.encoding);
    if (carry) text = Buffer.concat([carry, text]);
    text = new Uint8Array(text.buffer, text.byteOffset, text.length);
    this.raw = viewOf(params.listRejects ? text.slice() : text);
    this.rows = rowsOf(text, plan, final);
    this.rejects = new RejectLog(task, params.listRejects);
    this.times = new TimeParser(plan.times);
  }

  /** A role's cell. A role that the file lacks has a cell that is always empty. */
  cell(role: string): number {
    return this.piece.plan.cells[role] ?? this.rows.starts.length - 1;
  }

  /** Moves to the next row that has its cells. */
  next(): boolean {
    const { rows } = this;
    while (rows.next()) {
      this.count++;
      if (rows.fault === undefined) return true;
      this.rejectUnparsed(rows.fault);
    }
    return false;
  }

  /** The time in a cell, or NaN. A time of day alone takes its date from `dateCell`. */
  time(cell: number, dateCell: number): number {
    const { bytes, view, starts, ends } = this.rows;
    const [start, end] = [starts[cell], ends[cell]];
    if (starts[dateCell] === ends[dateCell] || start === end || !isTimeOfDay(bytes, start, end)) {
      return this.times.parse(bytes, view, start, end);
    }
    const { joined } = this;
    joined.length = 0;
    joined.append(view, starts[dateCell], dateEnd(bytes, starts[dateCell], ends[dateCell]));
    joined.push(0x20);
    if (end - start <= 6 && bytes.subarray(start, end).every(isDigit)) {
      // HHMMSS, from which a numeric column drops the leading zeros.
      joined.appendText(
        textOf(bytes, start, end)
          .padStart(6, '0')
          .replace(/(..)(..)(..)/, '$1:$2:$3'),
      );
    } else joined.append(view, start, end);
    return this.times.parse(joined.bytes, joined.view, 0, joined.length);
  }

  /** Whether the time just read lies within `--from` and `--to`. */
  inPeriod(time: number): boolean {
    const { from, to } = this.params.period;
    const wall = time + (this.times.offset || 0);
    return (from.onWall ? wall : time) >= from.time && (to.onWall ? wall : time) < to.time;
  }

  reject(reason: string): void {
    const { line, rowStart, rowEnd } = this.rows;
    this.rejects.add(reason, this.task.partition, line, this.raw, rowStart, rowEnd);
  }

  /** Rejects a row of a kind that the job does not read. It says nothing about the layout. */
  rejectOtherKind(reason: string): void {
    this.setAside++;
    this.reject(reason);
  }

  /** Rejects a row that cannot be parsed. Too many of these stop the run. */
  rejectUnparsed(reason: string): void {
    const { line, rowStart, rowEnd } = this.rows;
    const { buffer, byteOffset } = this.raw;
    this.unparsed++;
    this.firstUnparsed ??= {
      line,
      reason,
      text: textOf(new Uint8Array(buffer, byteOffset + rowStart, Math.min(rowEnd - rowStart, 1000))),
    };
    this.reject(reason);
  }

  finish(): ReadResult {
    return {
      source: this.piece.source,
      lines: this.rows.lines,
      unfinished: this.rows.unfinished,
      rows: this.count,
      rejected: this.rejects.finish(),
      unparsed: this.unparsed,
      setAside: this.setAside,
      firstUnparsed: this.firstUnparsed,
      times: this.times.evidence,
    };
  }
}

const isDigit = (byte: number): boolean => byte >= 0x30 && byte <= 0x39;

/** Short, or with a colon or a Chinese 上午, 时 or 点 where a date would still be in its first number. */
const isTimeOfDay = (bytes: Uint8Array, start: number, end: number): boolean =>
  end - start <= 6 || [0, 1, 2].some((i) => (i > 0 && bytes[start + i] === 0x3a) || bytes[start + i] >= 0x80);

/** Databases write a date as its midnight. The date ends before that. */
function dateEnd(bytes: Uint8Array, start: number, end: number): number {
  let colon = start;
  while (colon < end && bytes[colon] !== 0x3a) colon++;
  if (colon === end) return end;
  while (colon > start && isDigit(bytes[colon - 1])) colon--;
  return Math.max(start, colon - 1);
}
