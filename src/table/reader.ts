import { bufferOf } from '../columns/bytes.js';
import { type Cells, type Coded, faultOf, type RowReader, type Rows } from '../columns/rows.js';
import { CellDictionary, copyIn, newBytes, newInts } from '../columns/workspace.js';
import type { Piece, PieceResult, Task } from '../engine/engine.js';
import { decodePiece, flagBadLines } from '../formats/delimited/bad-lines.js';
import { loadText, Scanner } from '../formats/delimited/scanner.js';
import { JsonRows, LineRows } from '../formats/json/line-rows.js';
import { markLength } from '../io/encoding.js';
import { printable } from '../wording.js';
import type { TablePlan } from './plan.js';
import { RejectLog, type Tally } from './rejects.js';
import { TimeColumn } from './time/column.js';
import { type TimeEvidence, TimeParser } from './time/parser.js';
import { parsePeriod, type Period } from './time/settle.js';
import { IdColumn } from './values/id-column.js';
import { explainNoIds, type IdReason, isIdReason } from './values/ids.js';
import { NumberColumn } from './values/numbers.js';
import { pseudonym } from './values/pseudonym.js';

export type TablePiece = Piece<TablePlan>;

/** What every kernel that reads a table is given. */
export interface ReadParams {
  readonly period: Period;
  /** Whether rejected rows are to be listed as well as counted. */
  readonly listRejects: boolean;
  /** Any cell of a bad row might hold an id, so a row is then shown only as the pseudonym of this role. */
  readonly conceal?: { role: string; key: string };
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
  /** Says why some ids were rejected. */
  readonly idNote?: string;
}

function rowsOf(text: Uint8Array, plan: TablePlan, final: boolean): Rows {
  const { syntax, dialect } = plan;
  if (syntax === 'delimited') return new Scanner(text, dialect, final);
  if (syntax === 'json') return new JsonRows(text, plan);
  return new LineRows(text, dialect.newline);
}

/** One piece of a table, as a kernel sees it: batches of columns by role, and the account of their rows. */
export class PieceReader {
  readonly rows: Rows;
  /** For each row of the batch, 1 until it is rejected. */
  readonly kept: Uint8Array;
  /** Unquoting alters the text, so rejects are listed from a copy that lies this far on. */
  readonly rawShift: number = 0;
  readonly listsRejects: boolean;
  private readonly ids: [role: string, column: IdColumn][];
  private readonly rejects: RejectLog;
  private readonly parser: TimeParser;
  private badLines: number[] = [];
  private count = 0;
  private unparsed = 0;
  private setAside = 0;
  private firstUnparsed: ReadResult['firstUnparsed'];

  constructor(
    private readonly task: Pick<Task, 'partition' | 'emit'>,
    private readonly piece: TablePiece,
    private readonly params: ReadParams,
  ) {
    const { plan, bytes, first, carry, final, part } = piece;
    this.listsRejects = params.listRejects;
    if (part) this.rows = (part as RowReader)(bytes, params.listRejects);
    else {
      const { parts, badLines } = decodePiece(
        bytes.subarray(first ? markLength(bytes) + plan.preamble : 0),
        plan.encoding,
        plan.dialect.newline,
        carry,
      );
      const text = loadText(parts, plan.dialect.newline);
      this.badLines = badLines.map((line) => text.byteOffset + line);
      this.rawShift = params.listRejects || plan.wholeRows ? copyIn(text).byteOffset - text.byteOffset : 0;
      this.rows = rowsOf(text, plan, final);
    }
    plan.constants.forEach((value, at) => this.rows.addConstant(plan.dialect.width + at, value));
    this.kept = newBytes(this.rows.capacity);
    this.rejects = new RejectLog(task, params.listRejects);
    this.parser = new TimeParser(plan.times);
    this.ids = Object.entries(plan.idRoles).map(([role, how]) => [
      role,
      new IdColumn(this.rows, this.cells(role), how),
    ]);
  }

  /** The first cell that has cost its row, for being no id. */
  get firstNoId(): { column: string; reason: IdReason; id: string } | undefined {
    const { header, cells } = this.piece.plan;
    const faults = this.ids.flatMap(([role, { firstFault }]) =>
      firstFault ? [{ ...firstFault, column: header[cells[role]] }] : [],
    );
    return faults.sort((a, b) => a.line - b.line).at(0);
  }

  get idNote(): ReadResult['idNote'] {
    const { firstNoId, piece, params } = this;
    if (!firstNoId) return undefined;
    const { column, reason, id } = firstNoId;
    return explainNoIds(piece.plan.name, column, reason, params.conceal ? undefined : printable(id));
  }

  cells(role: string): Cells {
    return this.rows.cells(this.piece.plan.cells[role]);
  }

  coded(role: string, dictionary = new CellDictionary()): Coded {
    const [cells, codes] = [this.cells(role), newInts(this.rows.capacity)];
    return { cells, dictionary, codes, read: () => this.rows.intern(cells, dictionary, this.kept, codes) };
  }

  numbers(role: string): NumberColumn {
    const typed = this.rows.typed?.(this.piece.plan.cells[role]);
    return new NumberColumn(
      this.rows,
      typed?.kind === 'number' ? typed : this.cells(role),
      this.piece.plan,
      role,
    );
  }

  /** A time of day alone takes its date from the role `date`. */
  times(role: string, dateRole = 'date'): TimeColumn {
    const dates = dateRole in this.piece.plan.cells ? this.coded(dateRole) : undefined;
    const typed = this.rows.typed?.(this.piece.plan.cells[role]);
    const fits =
      typed &&
      (typed.kind === 'number' ? this.parser.epoch : this.parser.allowsSplitting && !this.parser.epoch);
    return new TimeColumn(this.rows, fits ? typed : this.cells(role), dates, this.parser, this.params.period);
  }

  /** Moves to the next batch, whose rows all have their cells. */
  next(): boolean {
    if (!this.nextWithFaults()) return false;
    this.rows.dropFaults((row, fault) =>
      isIdReason(fault) ? this.rejectOtherKind(row, fault) : this.rejectUnparsed(row, fault),
    );
    // A typed array fills shared memory a byte at a time.
    bufferOf(this.kept).fill(1);
    return true;
  }

  /** Like `next`, but it is left to the caller to reject the rows with a fault. */
  nextWithFaults(): boolean {
    if (!this.rows.next()) return false;
    this.count += this.rows.count;
    this.rows.fillConstants();
    if (this.badLines.length > 0) this.badLines = flagBadLines(this.rows, this.badLines);
    for (const [, column] of this.ids) column.check();
    return true;
  }

  reject(row: number, reason: string): void {
    const { view, lines, rowStarts, rowEnds } = this.rows;
    this.kept[row] = 0;
    if (this.params.conceal && this.params.listRejects) {
      return this.rejects.addAs(reason, this.task.partition, lines[row], this.concealed(row));
    }
    this.rejects.add(
      reason,
      this.task.partition,
      lines[row],
      view,
      rowStarts[row] + this.rawShift,
      rowEnds[row] + this.rawShift,
    );
  }

  /** Rejects a row of a kind that the job does not read. It says nothing about the layout. */
  rejectOtherKind(row: number, reason: string): void {
    this.setAside++;
    this.reject(row, reason);
  }

  /** Rejects a row that cannot be parsed. Too many of these stop the run. */
  rejectUnparsed(row: number, reason: string): void {
    const { lines } = this.rows;
    this.unparsed++;
    if (lines[row] < (this.firstUnparsed?.line ?? Infinity)) {
      const text = this.params.conceal
        ? '(withheld under --pseudonymize)'
        : this.rows.line(row).slice(0, 1000);
      this.firstUnparsed = { line: lines[row], reason, text };
    }
    this.reject(row, reason);
  }

  finish(): ReadResult {
    return {
      source: this.piece.source,
      lines: this.rows.lineCount,
      unfinished: this.rows.unfinished,
      rows: this.count,
      rejected: this.rejects.finish(),
      unparsed: this.unparsed,
      setAside: this.setAside,
      firstUnparsed: this.firstUnparsed,
      times: this.parser.evidence,
      idNote: this.idNote,
    };
  }

  private concealed(row: number): string {
    const { role, key } = this.params.conceal!;
    const id = faultOf(this.rows.flags[row]) ? '' : this.rows.string(this.cells(role), row);
    return id && pseudonym(key, id);
  }
}

/** For text that is read on the spot and not in a job's task: no period applies, and no reject is listed. */
export const plainReader = (piece: Omit<TablePiece, 'source'>): PieceReader =>
  new PieceReader(
    { partition: 0, emit: () => {} },
    { ...piece, source: 0 },
    { period: parsePeriod({}), listRejects: false },
  );
