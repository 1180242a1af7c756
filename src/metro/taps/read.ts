import { Dictionary } from '../../columns/texts.js';
import { kernel, type Task } from '../../engine/engine.js';
import { KeyedWriter } from '../../table/keyed.js';
import { PieceReader, type ReadParams, type ReadResult, type TablePiece } from '../../table/reader.js';
import { INFERRED_WORDS } from './legs.js';
import { foldType, NOT_METRO } from './rules.js';
import { MAX_STATIONS, tooManyStations } from './stations.js';

/** The payloads of the records that travel to each card's partition: where each field is, and the size. */
export const TAP = { time: 0, station: 8, kind: 10, bytes: 11 } as const;
export const TRIP = { entered: 0, exited: 8, origin: 16, destination: 18, inferred: 20, bytes: 21 } as const;

export const RECORDS = 'records';

export interface ReadTapsParams extends ReadParams {
  readonly partitions: number;
  readonly types: Map<string, number>;
}

export interface ReadTapsResult extends ReadResult {
  /** The spellings of stations, by the numbers that this piece's records use. */
  readonly stations: string[];
  /** The first few types that are neither entries nor exits. */
  readonly otherTypes: string[];
  readonly lacksEntries: boolean;
}

const TYPES_TO_NAME = 20;

/** What reading taps and reading trips have in common. */
class MetroReader extends PieceReader {
  readonly card = this.cell('card');
  private readonly stations = new Dictionary();

  station(cell: number): number {
    const { view, starts, ends } = this.rows;
    const station = this.stations.intern(view, starts[cell], ends[cell]);
    if (station >= MAX_STATIONS) throw tooManyStations(this.piece.plan.name);
    return station;
  }

  finishWith(writer: KeyedWriter, task: Task, found: Partial<ReadTapsResult>): ReadTapsResult {
    writer.emit(task, RECORDS);
    return {
      ...this.finish(),
      stations: this.stations.texts().strings(),
      otherTypes: [],
      lacksEntries: false,
      ...found,
    };
  }
}

export const readTaps = kernel<ReadTapsParams, ReadTapsResult, TablePiece>(
  import.meta.url,
  'readTaps',
  (params) => {
    const writer = new KeyedWriter(params.partitions, {
      payloadBytes: TAP.bytes,
      listRejects: params.listRejects,
    });
    return (task, piece) => {
      const reader = new MetroReader(task, piece, params);
      const [types, kinds, otherTypes] = [new Dictionary(), [] as number[], [] as string[]];
      const kindOf = (word: string): number => {
        const kind = params.types.get(foldType(word)) ?? NOT_METRO;
        if (kind === NOT_METRO && otherTypes.length < TYPES_TO_NAME) otherTypes.push(word);
        return kind;
      };
      writer.begin(task.partition);
      addTaps(reader, writer, types, kinds, kindOf);
      return reader.finishWith(writer, task, { otherTypes });
    };
  },
);

function addTaps(
  reader: MetroReader,
  writer: KeyedWriter,
  types: Dictionary,
  kinds: number[],
  kindOf: (word: string) => number,
): void {
  const { rows, card } = reader;
  const [timeCell, dateCell, stationCell, typeCell] = ['time', 'date', 'station', 'type'].map((role) =>
    reader.cell(role),
  );
  while (reader.next()) {
    const type = types.intern(rows.view, rows.starts[typeCell], rows.ends[typeCell]);
    if (type === kinds.length) kinds.push(kindOf(rows.string(typeCell)));
    if (kinds[type] === NOT_METRO) {
      reader.rejectOtherKind('not_metro');
      continue;
    }
    const time = reader.time(timeCell, dateCell);
    if (rows.isEmpty(card)) reader.rejectUnparsed('missing_card');
    else if (Number.isNaN(time)) reader.rejectUnparsed('bad_time');
    else if (!reader.inPeriod(time)) reader.reject('filtered');
    else {
      const station = reader.station(stationCell);
      const at = writer.add(reader, card);
      writer.view.setFloat64(at + TAP.time, time, true);
      writer.view.setUint16(at + TAP.station, station, true);
      writer.view.setUint8(at + TAP.kind, kinds[type]);
    }
  }
}

export const readTrips = kernel<ReadTapsParams, ReadTapsResult, TablePiece>(
  import.meta.url,
  'readTrips',
  (params) => {
    const writer = new KeyedWriter(params.partitions, {
      payloadBytes: TRIP.bytes,
      listRejects: params.listRejects,
    });
    return (task, piece) => {
      const reader = new MetroReader(task, piece, params);
      writer.begin(task.partition);
      return reader.finishWith(writer, task, { lacksEntries: addTrips(reader, writer) });
    };
  },
);

/** True if some trip has no time of entry. */
function addTrips(reader: MetroReader, writer: KeyedWriter): boolean {
  const { rows, card } = reader;
  const roles = ['entered', 'exited', 'origin', 'destination', 'inferred', 'date'];
  const [enteredCell, exitedCell, originCell, destinationCell, inferredCell, dateCell] = roles.map((role) =>
    reader.cell(role),
  );
  let lacksEntries = false;
  while (reader.next()) {
    const inferred = rows.isEmpty(inferredCell)
      ? 0
      : Math.max(0, INFERRED_WORDS.indexOf(rows.string(inferredCell).toLowerCase()));
    const noEntry = rows.isEmpty(enteredCell);
    const noExit = rows.isEmpty(exitedCell);
    const entered = reader.time(enteredCell, dateCell);
    const entryInPeriod = noEntry || reader.inPeriod(entered);
    const exited = reader.time(exitedCell, dateCell);
    if (rows.isEmpty(card)) reader.rejectUnparsed('missing_card');
    else if (
      (Number.isNaN(entered) && !noEntry) ||
      (Number.isNaN(exited) && !noExit) ||
      (noEntry && noExit)
    ) {
      reader.rejectUnparsed('bad_time');
    } else if (!entryInPeriod || !(noExit || reader.inPeriod(exited))) reader.reject('filtered');
    else {
      const origin = reader.station(originCell);
      const destination = reader.station(destinationCell);
      const at = writer.add(reader, card);
      writer.view.setFloat64(at + TRIP.entered, entered, true);
      writer.view.setFloat64(at + TRIP.exited, exited, true);
      writer.view.setUint16(at + TRIP.origin, origin, true);
      writer.view.setUint16(at + TRIP.destination, destination, true);
      writer.view.setUint8(at + TRIP.inferred, inferred);
      lacksEntries ||= noEntry;
    }
  }
  return lacksEntries;
}
