import { bufferOf } from '../../../columns/bytes.js';
import type { Cells, Coded } from '../../../columns/rows.js';
import { newBytes, newInts, wasm } from '../../../columns/workspace.js';
import type { Task } from '../../../engine/engine.js';
import { movePositions } from '../../../geo/reprojection.js';
import { PieceReader, type ReadParams, type ReadResult, type TablePiece } from '../../../table/reader.js';
import type { TimeColumn } from '../../../table/time/column.js';
import { noPositions, notePosition, type PositionEvidence } from '../../../table/values/degrees.js';
import type { NumberColumn } from '../../../table/values/numbers.js';
import type { Read } from '../conflict-rows.js';
import { cameraAt, noteLeast } from '../network.js';
import { COLOUR_SHIFT, hashOfLook, isUnsure, UNSURE } from './looks.js';
import { foldPlate, foldType, KEY_SEPARATOR, LATIN_OF, MAX_PART_BYTES, whyNoPlate } from './plate.js';
import { POSITION_ROLES } from './tables.js';

export interface ReadPlatesParams extends ReadParams {
  readonly planar: boolean;
  /** Even a read with a position must name its camera. */
  readonly needsCamera?: boolean;
  /** The only cameras whose reads are of use, if reads have no positions of their own. */
  readonly knownCameras?: ReadonlySet<string>;
}

export interface ReadPlatesResult extends ReadResult {
  /** The name for each of this piece's camera codes. */
  readonly cameras: string[];
  /** The same for plate types. Spellings of one type have one name. */
  readonly types: string[];
  readonly positions: PositionEvidence;
  /** A spelling of each make and colour, as it is in a read's `looks`. */
  readonly lookNames: Map<number, string>;
}

/** With room for a copy that runs over. */
const PLATE_BYTES = MAX_PART_BYTES + 18;
/** The roles that are shown, or passed on, as they were written. */
export const DETAILS = ['direction', 'make', 'colour', 'confidence'];

const MAX_ID_BYTES = 1024;

let knowsLetters = false;

function teachLetters(): void {
  for (const [capital, latin] of LATIN_OF)
    for (const letter of [capital, capital.toLowerCase()])
      wasm.addPlateLetter(letter.charCodeAt(0), latin.charCodeAt(0));
  knowsLetters = true;
}

/** Reads a piece as batches of plate reads, and rejects those that are of no use. */
export class PlateReader {
  readonly table: PieceReader;
  /** Folded. */
  readonly plates: Cells;
  readonly types: Coded;
  readonly times: TimeColumn;
  /** Its codes are as `Sighting.camera`, but count within the piece. */
  readonly cameras: Coded;
  readonly cameraNames: string[] = [];
  readonly looks: Int32Array;
  readonly ids: Cells;
  /** Empty, or the two coordinates. */
  readonly positions: NumberColumn[];
  private readonly written: Cells;
  private readonly plateBytes: Uint8Array;
  private readonly typeNames: string[] = [];
  /** By type, what follows the plate in a key. Undefined for a text that is too long to be a type. */
  private readonly keyEnds: (string | undefined)[] = [];
  private readonly isKnown: boolean[] = [];
  private readonly lookColumns: { column: Coded; hashes: number[]; shift: number }[];
  private readonly confidences?: NumberColumn;
  private readonly evidence = noPositions();
  private readonly lookNames = new Map<number, string>();

  constructor(
    task: Pick<Task, 'partition' | 'emit'>,
    private readonly piece: TablePiece,
    private readonly params: ReadPlatesParams,
  ) {
    const table = (this.table = new PieceReader(task, piece, params));
    const [{ capacity }, { cells, shape }] = [table.rows, piece.plan];
    if (!knowsLetters) teachLetters();
    [this.written, this.ids] = ['plate', 'read'].map((role) => table.cells(role));
    this.types = table.coded('plate_type');
    this.plateBytes = newBytes(PLATE_BYTES * capacity);
    this.plates = { starts: newInts(capacity), ends: newInts(capacity) };
    for (let row = 0; row < capacity; row++)
      this.plates.starts[row] = this.plateBytes.byteOffset + PLATE_BYTES * row;
    table.rows.seeAll();
    this.times = table.times('time');
    this.cameras = table.coded('camera');
    this.positions = (POSITION_ROLES[shape] ?? []).map((role) => table.numbers(role));
    this.looks = newInts(capacity);
    this.lookColumns = Object.entries({ make: 0, colour: COLOUR_SHIFT })
      .filter(([role]) => role in cells)
      .map(([role, shift]) => ({ column: table.coded(role), hashes: [], shift }));
    if ('confidence' in cells) this.confidences = table.numbers('confidence');
  }

  next(): boolean {
    const { table, cameras, cameraNames, isKnown } = this;
    if (!table.next()) return false;
    this.times.read();
    for (const column of this.positions) column.read();
    const { move } = this.piece.plan;
    if (move) movePositions(move, this.positions[0].values, this.positions[1].values, table.rows.count);
    cameras.read();
    cameras.dictionary.explain(cameraNames, (name) => name);
    while (isKnown.length < cameraNames.length)
      isKnown.push(this.params.knownCameras?.has(cameraNames[isKnown.length]) ?? true);
    this.readTypes();
    wasm.foldPlates(
      this.written.starts.byteOffset,
      this.written.ends.byteOffset,
      table.rows.count,
      MAX_PART_BYTES,
      this.plateBytes.byteOffset,
      PLATE_BYTES,
      this.plates.ends.byteOffset,
    );
    this.check();
    this.readLooks();
    return true;
  }

  keyOf(row: number): string {
    return this.table.rows.string(this.plates, row) + this.keyEnds[this.types.codes[row]]!;
  }

  /** Its camera is the piece's code. */
  readOf(row: number): Read {
    const [xs, ys] = this.positions as (NumberColumn | undefined)[];
    return {
      time: this.times.values[row],
      camera: this.cameras.codes[row],
      x: xs?.values[row] ?? NaN,
      y: ys?.values[row] ?? NaN,
      looks: this.looks[row],
      id: this.table.rows.string(this.ids, row),
    };
  }

  detailsOf(row: number): string[] {
    return DETAILS.map((role) => this.table.rows.string(this.table.cells(role), row));
  }

  finish(): ReadPlatesResult {
    return {
      ...this.table.finish(),
      cameras: this.cameraNames,
      types: this.typeNames,
      positions: this.evidence,
      lookNames: this.lookNames,
    };
  }

  private readTypes(): void {
    const { types, typeNames, keyEnds } = this;
    types.read();
    types.dictionary.explain(typeNames, foldType);
    for (const type of typeNames.slice(keyEnds.length))
      keyEnds.push(Buffer.byteLength(type) > MAX_PART_BYTES ? undefined : KEY_SEPARATOR + type);
  }

  private check(): void {
    const { table, isKnown, ids, keyEnds } = this;
    const { values: times, outside } = this.times;
    const { codes, cells } = this.cameras;
    const [plateEnds, types] = [this.plates.ends, this.types.codes];
    const hasPositions = this.positions.length > 0;
    const needsCamera = !hasPositions || this.params.needsCamera === true;
    for (let row = 0, count = table.rows.count; row < count; row++) {
      if (plateEnds[row] === 0 && !this.foldUnusualPlate(row)) continue;
      if (keyEnds[types[row]] === undefined) table.rejectUnparsed(row, 'bad_plate');
      else if (Number.isNaN(times[row])) this.times.reject(table, row);
      else if (ids.ends[row] - ids.starts[row] > MAX_ID_BYTES) table.rejectUnparsed(row, 'bad_read');
      else if (hasPositions && !this.checkPosition(row)) continue;
      else if (needsCamera && cells.starts[row] === cells.ends[row])
        table.rejectUnparsed(row, 'missing_camera');
      else if (!hasPositions && !isKnown[codes[row]]) table.reject(row, 'unknown_camera');
      else if (outside[row] === 1) table.reject(row, 'filtered');
    }
  }

  private checkPosition(row: number): boolean {
    const { table, cameras } = this;
    const { planar } = this.params;
    const x = this.positions[0].values[row];
    const y = this.positions[1].values[row];
    if (Number.isNaN(x + y)) table.rejectUnparsed(row, 'bad_position');
    else if (!notePosition(this.evidence, x, y) && !planar) table.reject(row, 'out_of_range');
    else if (x === 0 && y === 0 && !planar) table.reject(row, 'zero_position');
    else if (cameras.cells.starts[row] === cameras.cells.ends[row]) cameras.codes[row] = cameraAt(x, y);
    return table.kept[row] === 1;
  }

  /** False if the row is rejected instead. */
  private foldUnusualPlate(row: number): boolean {
    const { table, plates } = this;
    const plate = foldPlate(table.rows.string(this.written, row));
    const fault = whyNoPlate(plate);
    if (fault) table.rejectOtherKind(row, fault);
    else if (Buffer.byteLength(plate) > MAX_PART_BYTES) table.rejectUnparsed(row, 'bad_plate');
    else plates.ends[row] = plates.starts[row] + bufferOf(this.plateBytes).write(plate, PLATE_BYTES * row);
    return table.kept[row] === 1;
  }

  private readLooks(): void {
    const { looks, confidences } = this;
    const { rows, kept } = this.table;
    looks.fill(0);
    for (const { column, hashes, shift } of this.lookColumns) {
      column.read();
      column.dictionary.explain(hashes, (name) => {
        const hash = hashOfLook(name);
        if (hash !== 0) noteLeast(this.lookNames, hash << shift, name);
        return hash;
      });
      for (let row = 0; row < rows.count; row++)
        if (kept[row]) looks[row] |= hashes[column.codes[row]] << shift;
    }
    confidences?.read();
    for (let row = 0; confidences && row < rows.count; row++)
      if (isUnsure(confidences.values[row])) looks[row] |= UNSURE;
  }
}
