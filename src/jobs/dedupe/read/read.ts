import { pack } from '../../../columns/block.js';
import { DoubleList, IntList } from '../../../columns/lists.js';
import { hashBytes } from '../../../columns/bytes.js';
import { Random } from '../../../columns/random.js';
import { TextList } from '../../../columns/texts.js';
import { kernel, type Task } from '../../../engine/engine.js';
import { movePositions } from '../../../geo/reprojection.js';
import { noPositions, notePosition, type PositionEvidence } from '../../../table/values/degrees.js';
import { type IdEvidence, whyNoId } from '../../../table/values/ids.js';
import type { NumberColumn } from '../../../table/values/numbers.js';
import { PieceReader, type ReadParams, type ReadResult, type TablePiece } from '../../../table/reader.js';
import { type Cells, faultOf, isGeometryFault, isEmpty } from '../../../columns/rows.js';
import { CELL_END, KEY_PART_END } from '../learn/profile.js';
import { foldText } from '../text/fold.js';
import { ComparedColumn } from './compared-column.js';
import { degreeAxesOf } from './degrees.js';
import { type Links, NO_LINKS } from '../emit/links.js';
import type { Fields } from '../options.js';
import { contentHashes, type Records, someRecords } from './records.js';
import { keySpacingOf, LARGEST_VALUE, type Rule, strideOf, writePlace } from '../join/rule.js';
import type { Keeps, WholeRows } from './whole-rows.js';

export interface ReadRecordsParams extends ReadParams {
  readonly rule: Rule;
  readonly roles: Fields;
  readonly keeps: Keeps;
  /** By file and role: what the first cells of `--same` and `--like` show. */
  readonly evidence: readonly Record<string, IdEvidence>[];
  /** One record is sampled for every so many bytes of input. */
  readonly bytesPerSample: number;
}

export interface ReadRecordsResult extends ReadResult {
  /** The rows that have a number, the records among them, and the kept rows with no text to compare. */
  readonly numbered: number;
  readonly records: number;
  readonly blank: number;
  /** Some records, each as its numbers and then its hash. */
  readonly sample: Float64Array;
  readonly positions: PositionEvidence;
}

/** Past this size, numbers that are further apart than the distance may be read as one double. */
const greatestExactOf = (within: number, scale: number): number =>
  Math.min(LARGEST_VALUE, Math.max(Number.MAX_SAFE_INTEGER / scale, within / Number.EPSILON));

/** False if a value is missing or too large. */
function copyScaled(
  from: Float64Array,
  count: number,
  scale: number,
  greatest: number,
  to: Float64Array,
  at: number,
  stride: number,
): boolean {
  for (let row = 0; row < count; row++, at += stride) {
    to[at] = from[row] / scale + 0;
    if (!(Math.abs(to[at]) <= greatest)) return false;
  }
  return true;
}

/** Turns the rows of a piece into records. */
class RecordReader {
  private readonly table: PieceReader;
  private readonly numbers: NumberColumn[];
  private readonly same: ComparedColumn[];
  private readonly likes: ComparedColumn[];
  private readonly learned: ComparedColumn[];
  private readonly profiles = new TextList();
  /** By axis. */
  private readonly greatestExact: number[];
  /** The axes of longitude and latitude, if there are such. */
  private readonly degreeAxes?: number[];
  private readonly id?: Cells;
  private readonly allCells: Cells[];
  private readonly rows = new IntList();
  private readonly values = new DoubleList();
  private readonly texts = new TextList();
  private readonly ids = new TextList();
  private readonly wholeRows = new TextList();
  private readonly positions = noPositions();
  /** Whether a record is only its numbers as they stand. */
  private readonly isPlain: boolean;
  private numbered = 0;
  private blank = 0;

  constructor(
    private readonly task: Task,
    private readonly piece: TablePiece,
    private readonly params: ReadRecordsParams,
  ) {
    const { on, same, like, learn, id } = params.roles;
    const table = (this.table = new PieceReader(task, piece, params));
    this.numbers = on.map((role) => table.numbers(role));
    [this.same, this.likes, this.learned] = [same, like, learn].map((roles) =>
      roles.map(
        (role) => new ComparedColumn(table.rows, table.cells(role), params.evidence[piece.source][role]),
      ),
    );
    const { onSphere, within, scales } = params.rule;
    this.greatestExact = scales.map((scale) => greatestExactOf(within, scale));
    this.degreeAxes = onSphere ? [0, 1] : degreeAxesOf(piece.plan, on);
    this.id = id === undefined ? undefined : table.cells(id);
    this.allCells = piece.plan.wholeRows ? piece.plan.header.map((_, cell) => table.rows.cells(cell)) : [];
    this.isPlain =
      !this.degreeAxes &&
      params.keeps === 'nothing' &&
      same.length + like.length + learn.length === 0 &&
      !this.id;
  }

  readBatch(): boolean {
    const { table, allCells } = this;
    if (!table.nextWithFaults()) return false;
    const { flags, cellCounts, count } = table.rows;
    for (const column of [...this.numbers, ...this.same, ...this.likes, ...this.learned]) column.read();
    const { move } = this.piece.plan;
    if (move) movePositions(move, this.numbers[0].values, this.numbers[1].values, count);
    this.values.reserve(count * strideOf(this.params.rule));
    if (this.isPlain && this.addPlainBatch()) return true;
    for (let row = 0; row < count; row++) {
      let fault = flags[row] === 0 ? undefined : faultOf(flags[row]);
      // The cells that a short row lacks are empty.
      if (fault === 'bad_field_count' && cellCounts[row] < this.piece.plan.dialect.width) fault = undefined;
      if (fault !== undefined) table.rejectUnparsed(row, fault);
      else if (this.readValues(row)) this.addRecord(row);
      if (fault === 'repeated_header') continue;
      if (this.params.keeps === 'objects') this.keepObject(row, fault !== undefined);
      else if (allCells.length > 0) this.keepWhole(row, fault !== undefined && !isGeometryFault(fault));
      this.numbered++;
    }
    return true;
  }

  finish(): ReadRecordsResult {
    const { task, piece, numbered, blank, positions } = this;
    const records = {
      rows: this.rows.contents(),
      values: this.values.contents(),
      texts: this.texts.texts(),
      ids: this.ids.texts(),
    };
    const { rule } = this.params;
    // With `--learn` and no rule, nothing is joined by these.
    if (records.rows.length > 0 && (this.learned.length === 0 || rule.dimensions + rule.likes.length > 0))
      task.emit('records', task.partition, pack<Records>(records));
    if (records.rows.length > 0 && this.learned.length > 0) {
      const values = new Float64Array((rule.dimensions + 1) * records.rows.length);
      for (let record = 0; rule.dimensions > 0 && record < records.rows.length; record++)
        values.set(
          records.values.subarray(strideOf(rule) * record, strideOf(rule) * record + rule.dimensions),
          (rule.dimensions + 1) * record,
        );
      task.emit(
        'profiles',
        task.partition,
        pack<Records>({ ...records, values, texts: this.profiles.texts() }),
      );
    }
    if (this.params.keeps !== 'nothing' && numbered > 0) {
      task.emit(
        'cells',
        task.partition,
        pack<WholeRows>({ source: piece.source, cells: this.wholeRows.texts() }),
      );
      // Rows need their clusters even if no record is joined.
      task.emit('links', 0, pack<Links>(NO_LINKS));
    }
    const sample = sampleOf(
      this.params.rule,
      records,
      this.table.rows.size / this.params.bytesPerSample,
      task.partition,
    );
    return { ...this.table.finish(), numbered, records: records.rows.length, blank, sample, positions };
  }

  /** Takes a batch a column at a time. False, with nothing added, if any row has something amiss. */
  private addPlainBatch(): boolean {
    const { flags, count } = this.table.rows;
    const { numbers, values, rows } = this;
    for (let row = 0; row < count; row++) if (flags[row] !== 0) return false;
    for (let axis = 0; axis < numbers.length; axis++) {
      const [scale, greatest] = [this.params.rule.scales[axis], this.greatestExact[axis]];
      if (
        !copyScaled(
          numbers[axis].values,
          count,
          scale,
          greatest,
          values.values,
          values.length + axis,
          numbers.length,
        )
      )
        return false;
    }
    values.length += count * numbers.length;
    for (let row = 0; row < count; row++) rows.push(this.numbered++);
    return true;
  }

  /** Writes the row's coordinates past the end of `values`, or rejects it. */
  private readValues(row: number): boolean {
    const { numbers, table, degreeAxes } = this;
    const { onSphere, scales } = this.params.rule;
    const { values, length } = this.values;
    let fault: string | undefined;
    for (let axis = 0; axis < numbers.length; axis++) {
      const value = numbers[axis].values[row];
      if (Number.isNaN(value)) {
        // Among numbers, "Na" and "Nan" are no names.
        const text = table.rows.string(numbers[axis].cells, row).toUpperCase();
        if (whyNoId(text)) table.reject(row, 'missing_value');
        else table.rejectUnparsed(row, 'bad_number');
        return false;
      }
      const size = Math.abs((values[length + axis] = onSphere ? value : value / scales[axis] + 0));
      if (!onSphere && size > this.greatestExact[axis])
        fault ??= size > LARGEST_VALUE ? 'out_of_range' : 'rounded_id';
    }
    if (onSphere && !notePosition(this.positions, values[length], values[length + 1])) fault = 'out_of_range';
    if (degreeAxes && values[length + degreeAxes[0]] === 0 && values[length + degreeAxes[1]] === 0)
      fault = 'zero_position';
    if (fault !== undefined) table.reject(row, fault);
    else if (onSphere) writePlace(values, length, values[length], values[length + 1]);
    return fault === undefined;
  }

  private addRecord(row: number): void {
    const { id, values } = this;
    if (this.likes.length + this.same.length > 0 && !this.addTexts(row)) return void this.blank++;
    values.length += strideOf(this.params.rule);
    this.rows.push(this.numbered);
    if (id) this.ids.add(this.table.rows.view, id.starts[row], id.ends[row]);
    if (this.learned.length > 0) this.addProfile(row);
  }

  private addProfile(row: number): void {
    const [{ view }, { buffer }] = [this.table.rows, this.profiles];
    for (const { starts, ends } of this.learned) {
      buffer.append(view, starts[row], ends[row]);
      buffer.push(CELL_END);
    }
    for (const { starts, ends } of this.same) {
      buffer.append(view, starts[row], ends[row]);
      buffer.push(KEY_PART_END);
    }
    buffer.push(CELL_END);
    this.profiles.close();
  }

  /** False, with nothing added, if one of them is blank or no id. */
  private addTexts(row: number): boolean {
    const { texts, same, values } = this;
    const [{ rows }, { rule }] = [this.table, this.params];
    const folded = this.likes.map((cells) => foldText(rows.string(cells, row)));
    if (folded.includes('') || same.some((cells) => isEmpty(cells, row))) return false;
    for (const text of folded) texts.addString(text);
    if (!rule.hasKey) return true;
    const { buffer } = texts;
    const start = buffer.length;
    for (const { starts, ends } of same) {
      buffer.append(rows.view, starts[row], ends[row]);
      // UTF-8 never uses this byte.
      buffer.push(0xff);
    }
    texts.close();
    values.values[values.length + rule.dimensions] =
      hashBytes(buffer.view, start, buffer.length) * keySpacingOf(rule);
    return true;
  }

  private keepObject(row: number, isFaulty: boolean): void {
    const { rows } = this.table;
    const line = rows.line(row).trim();
    this.wholeRows.addString(isFaulty ? JSON.stringify({ [this.piece.plan.header[0]]: line }) : line);
  }

  /** A row that cannot be split into its cells goes whole into the first. */
  private keepWhole(row: number, isFaulty: boolean): void {
    const { wholeRows, allCells } = this;
    const { rows, rawShift } = this.table;
    if (isFaulty) wholeRows.add(rows.view, rows.rowStarts[row] + rawShift, rows.rowEnds[row] + rawShift);
    for (let cell = Number(isFaulty); cell < allCells.length; cell++) {
      if (isFaulty) wholeRows.close();
      else wholeRows.add(rows.view, allCells[cell].starts[row], allCells[cell].ends[row]);
    }
  }
}

function sampleOf(rule: Rule, records: Records, wanted: number, seed: number): Float64Array {
  const [stride, total, random] = [strideOf(rule), records.rows.length, new Random(seed)];
  const count = Math.min(total, Math.floor(wanted + random.next()));
  const chosen = new Int32Array(count).map((_, i) => ((i + random.next()) * total) / count);
  const sample = new Float64Array((stride + 1) * count);
  const picked = someRecords(rule, records, chosen);
  contentHashes(rule, picked).forEach((hash, i) => {
    sample.set(picked.values.subarray(stride * i, stride * (i + 1)), (stride + 1) * i);
    sample[(stride + 1) * i + stride] = hash;
  });
  return sample;
}

export const readRecords = kernel<ReadRecordsParams, ReadRecordsResult, TablePiece>(
  import.meta.url,
  'readRecords',
  (params) => (task, piece) => {
    const reader = new RecordReader(task, piece, params);
    while (reader.readBatch());
    return reader.finish();
  },
);
