import { utf8 } from '../../../columns/bytes.js';
import type { Cells, Coded } from '../../../columns/rows.js';
import { CellDictionary, copyIn, newInts } from '../../../columns/workspace.js';
import type { Task } from '../../../engine/engine.js';
import { inputError } from '../../../errors.js';
import type { BatchColumn } from '../../../formats/encode/batch-encoder.js';
import type { TablePlan } from '../../../table/plan.js';
import { PieceReader, type ReadParams, type ReadResult, type TablePiece } from '../../../table/reader.js';
import type { TimeColumn } from '../../../table/time/column.js';
import { noPositions, notePosition, type PositionEvidence } from '../../../table/values/degrees.js';
import type { NumberColumn } from '../../../table/values/numbers.js';
import { printable } from '../../../wording.js';
import type { FileFacts, Fixes } from './fixes.js';
import { OTHER_VEHICLE } from './formats/gpx-tracks.js';
import { ClueFinder, type Clues } from './hidden-vehicles.js';
import { type Filters, isInBox } from './options.js';
import { type Positions, positionsOf } from './positions.js';

export interface ReadFixesParams extends ReadParams {
  readonly planar: boolean;
  readonly filters: Filters;
  readonly files: readonly FileFacts[];
  /** The roles of other columns that go along with each fix. */
  readonly carried: readonly string[];
}

export interface ReadFixesResult extends ReadResult {
  readonly positions: PositionEvidence;
  /** Kept fixes whose speed is neither a number nor empty. */
  readonly badSpeeds: number;
  readonly clues?: Clues;
}

function constantCells(text: string, count: number): Cells {
  const { byteOffset, length } = copyIn(utf8(text));
  return { starts: newInts(count).fill(byteOffset), ends: newInts(count).fill(byteOffset + length) };
}

const unknownUnit = ({ name, header, cells }: TablePlan): Error =>
  inputError(
    `${name}: "${printable(header[cells.speed])}" names no unit, and the positions do not show which it has. ` +
      'Add --speed-unit m/s, km/h, mph or knots.',
  );

/** Reads a piece as batches of fixes, and rejects those that are faulty or filtered out. */
export class FixReader {
  readonly table: PieceReader;
  readonly vehicles: Cells;
  readonly fixes: Fixes;
  private readonly file: FileFacts;
  private readonly times: TimeColumn;
  private readonly positions: Positions;
  private readonly speeds: NumberColumn;
  private readonly evidence = noPositions();
  private badSpeeds = 0;
  private readonly ids: CellDictionary;
  private readonly idCodes: Int32Array;
  private readonly isWanted: boolean[] = [];
  private readonly clueFinder?: ClueFinder;
  /** The overlapping tracks of GPX, and the ids that they get. */
  private readonly others?: Coded;
  private readonly otherIds: Uint8Array[] = [];

  constructor(
    task: Pick<Task, 'partition' | 'emit'>,
    private readonly piece: TablePiece,
    private readonly params: ReadFixesParams,
  ) {
    const table = (this.table = new PieceReader(task, piece, params));
    const { vehicle, suspects } = (this.file = params.files[piece.source]);
    this.vehicles =
      vehicle === undefined ? table.cells('vehicle') : constantCells(vehicle, table.rows.capacity);
    this.times = table.times('time');
    const { xs, ys } = (this.positions = positionsOf(table, piece.plan));
    this.speeds = table.numbers('speed');
    const carried = params.carried.map((role) => table.cells(role));
    this.fixes = { times: this.times.values, xs, ys, speeds: this.speeds.values, carried };
    this.ids = new CellDictionary();
    this.idCodes = newInts(table.rows.capacity);
    if (suspects) this.clueFinder = new ClueFinder(table, suspects, params.planar);
    if (OTHER_VEHICLE in piece.plan.cells) this.others = table.coded(OTHER_VEHICLE);
  }

  /** The columns of `traces convert`. Positions that it does not move keep their spelling. */
  outputColumns(movesPositions: boolean): BatchColumn[] {
    const { times, xs, ys, speeds, carried } = this.fixes;
    const [x = xs, y = ys] = (movesPositions ? [] : this.positions.columns).map((column) => column.spelled());
    return [
      this.vehicles,
      times,
      x,
      y,
      this.file.speedUnit === 1 ? this.speeds.spelled() : speeds,
      ...carried,
    ];
  }

  next(): boolean {
    const { table, ids } = this;
    if (!table.next()) return false;
    this.times.read();
    this.positions.read();
    this.speeds.read();
    if (this.others) this.nameOthers(this.others);
    const pattern = this.params.filters.vehicles;
    if (pattern) {
      table.rows.intern(this.vehicles, ids, table.kept, this.idCodes);
      ids.explain(this.isWanted, (id) => pattern.test(id));
    }
    this.check();
    this.clueFinder?.addBatch(this.fixes);
    return true;
  }

  finish(): ReadFixesResult {
    return {
      ...this.table.finish(),
      positions: this.evidence,
      badSpeeds: this.badSpeeds,
      clues: this.clueFinder?.clues,
    };
  }

  private nameOthers(others: Coded): void {
    const { otherIds, vehicles, file } = this;
    others.read();
    others.dictionary.explain(otherIds, (name) =>
      copyIn(utf8(name ? `${file.vehicle}/${name}` : file.vehicle!)),
    );
    for (let row = 0; row < this.table.rows.count; row++) {
      const { byteOffset, length } = otherIds[others.codes[row]];
      vehicles.starts[row] = byteOffset;
      vehicles.ends[row] = byteOffset + length;
    }
  }

  private check(): void {
    const { table, evidence, isWanted, idCodes } = this;
    const { times, xs, ys, speeds } = this.fixes;
    const { starts, ends } = this.vehicles;
    const { planar, filters } = this.params;
    const { moving, box, vehicles } = filters;
    const { outside } = this.times;
    const { speedUnit } = this.file;
    const speedCells = this.speeds.cells;
    for (let row = 0, count = table.rows.count; row < count; row++) {
      const x = xs[row];
      const y = ys[row];
      if (starts[row] === ends[row]) table.rejectUnparsed(row, 'missing_vehicle');
      else if (Number.isNaN(times[row])) this.times.reject(table, row);
      else if (Number.isNaN(x + y)) table.rejectUnparsed(row, 'bad_position');
      else if (!notePosition(evidence, x, y) && !planar) table.reject(row, 'out_of_range');
      else if (x === 0 && y === 0 && !planar) table.reject(row, 'zero_position');
      else if (
        outside[row] === 1 ||
        (moving && speeds[row] === 0) ||
        (box && !isInBox(box, x, y)) ||
        (vehicles && !isWanted[idCodes[row]])
      )
        table.reject(row, 'filtered');
      else if (Number.isNaN(speeds[row]))
        this.badSpeeds += Number(speedCells.starts[row] < speedCells.ends[row]);
      else if (speedUnit !== 1 && speeds[row] !== 0) {
        if (Number.isNaN(speedUnit)) throw unknownUnit(this.piece.plan);
        speeds[row] = Math.round(speeds[row] * speedUnit * 1e6) / 1e6;
      }
    }
  }
}
