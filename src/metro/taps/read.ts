import { kernel } from '../../engine/engine.js';
import { KeyedWriter, type PayloadField } from '../../table/keyed.js';
import {
  type Coded,
  PieceReader,
  type ReadParams,
  type ReadResult,
  type TablePiece,
} from '../../table/reader.js';
import { type Cells, isEmpty } from '../../table/rows.js';
import type { TimeColumn } from '../../table/time/column.js';
import { DAY } from '../../table/units.js';
import { newBytes } from '../../table/workspace.js';
import { LAYOUTS, type MetroLayout } from './layouts.js';
import { INFERRED_WORDS, ORIGIN_INFERRED } from './legs.js';
import { ENTRY, EXIT, foldType, NOT_METRO, PRICED } from './rules.js';
import { MAX_STATIONS, tooManyStations } from './stations.js';

/** The payloads of the records that travel to each card's partition: where each field is, and the size. */
export const TAP = { time: 0, station: 8, kind: 10, bytes: 11 } as const;
export const TRIP = { entered: 0, exited: 8, origin: 16, destination: 18, inferred: 20, bytes: 21 } as const;

export const RECORDS = 'records';

export interface ReadTapsParams extends ReadParams {
  readonly partitions: number;
  readonly types: Map<string, number>;
  /** Keeps tickets whose id names a journey and not a person. */
  readonly keepsSingleJourneys: boolean;
}

export interface ReadTapsResult extends ReadResult {
  /** The spellings of stations, by the numbers that this piece's records use. */
  readonly stations: string[];
  /** The first few types that are neither entries nor exits. */
  readonly otherTypes: string[];
  readonly lacksEntries: boolean;
}

const TYPES_TO_NAME = 20;

function readStations(column: Coded, { plan }: TablePiece): void {
  column.read();
  if (column.dictionary.count > MAX_STATIONS) throw tooManyStations(plan.name);
}

export const readTaps = kernel<ReadTapsParams, ReadTapsResult, TablePiece>(
  import.meta.url,
  'readTaps',
  (params) => (task, piece) => {
    const reader = new PieceReader(task, piece, params);
    const [cards, times, stations, types] = [
      reader.cells('card'),
      reader.times('time'),
      reader.coded('station'),
      reader.coded('type'),
    ];
    const kinds = newBytes(reader.rows.capacity);
    const writer = new KeyedWriter(
      task,
      reader,
      cards,
      [
        [times.values, 8],
        [stations.codes, 2],
        [kinds, 1],
      ],
      params.partitions,
    );
    const layout: Partial<MetroLayout> = LAYOUTS[piece.plan.layout ?? ''] ?? {};
    const layoutKinds = new Map([
      [layout.entry, ENTRY],
      [layout.exit, EXIT],
      [layout.pricedType, PRICED],
    ]);
    const checkLayout = layoutCheck(reader, layout, params, kinds);
    const kindOfType: number[] = [];
    const otherTypes: string[] = [];
    const kindOf = (word: string): number => {
      const kind = params.types.get(foldType(word)) ?? layoutKinds.get(word) ?? NOT_METRO;
      if (kind === NOT_METRO && otherTypes.length < TYPES_TO_NAME) otherTypes.push(word);
      return kind;
    };
    while (reader.next()) {
      types.read();
      types.dictionary.explain(kindOfType, kindOf);
      times.read();
      checkTaps(reader, cards, times, types.codes, kindOfType, kinds);
      checkLayout();
      readStations(stations, piece);
      writer.addBatch();
    }
    writer.emit(RECORDS);
    return {
      ...reader.finish(),
      stations: stations.dictionary
        .newTexts()
        .strings()
        .map((name) => name.replace(layout.stationPrefix ?? '', '')),
      otherTypes,
      lacksEntries: false,
    };
  },
);

/** What a layout adds to the checks of each batch. */
function layoutCheck(
  reader: PieceReader,
  layout: Partial<MetroLayout>,
  params: ReadTapsParams,
  kinds: Uint8Array,
): () => void {
  const { pricedType, singleJourney } = layout;
  if (pricedType === undefined && (singleJourney === undefined || params.keepsSingleJourneys))
    return () => {};
  const column = reader.coded(pricedType === undefined ? 'pay_type' : 'price');
  const numbers: number[] = [];
  return () => {
    column.read();
    column.dictionary.explain(numbers, (text) => (text === '' ? NaN : Number(text.replace(',', '.'))));
    for (let row = 0; row < reader.rows.count; row++) {
      if (reader.kept[row] === 0) continue;
      const number = numbers[column.codes[row]];
      if (pricedType === undefined) {
        if (number === singleJourney) reader.reject(row, 'single_journey');
      } else if (kinds[row] === PRICED) {
        if (Number.isNaN(number)) reader.rejectUnparsed(row, 'bad_price');
        kinds[row] = number === 0 ? ENTRY : EXIT;
      }
    }
  };
}

function checkTaps(
  reader: PieceReader,
  cards: Cells,
  times: TimeColumn,
  types: Int32Array,
  kindOfType: number[],
  kinds: Uint8Array,
): void {
  const { starts, ends } = cards;
  const { values, outside } = times;
  for (let row = 0, count = reader.rows.count; row < count; row++) {
    if ((kinds[row] = kindOfType[types[row]]) === NOT_METRO) reader.rejectOtherKind(row, 'not_metro');
    else if (starts[row] === ends[row]) reader.rejectUnparsed(row, 'missing_card');
    else if (Number.isNaN(values[row])) reader.rejectUnparsed(row, 'bad_time');
    else if (outside[row] === 1) reader.reject(row, 'filtered');
  }
}

export const readTrips = kernel<ReadTapsParams, ReadTapsResult, TablePiece>(
  import.meta.url,
  'readTrips',
  (params) => (task, piece) => {
    const reader = new PieceReader(task, piece, params);
    const [cards, entered, exited] = [reader.cells('card'), reader.times('entered'), reader.times('exited')];
    const [origins, marks] = [reader.coded('origin'), reader.coded('inferred')];
    const destinations = reader.coded('destination', origins.dictionary);
    const inferred = newBytes(reader.rows.capacity);
    const payload: PayloadField[] = [
      [entered.values, 8],
      [exited.values, 8],
      [origins.codes, 2],
      [destinations.codes, 2],
      [inferred, 1],
    ];
    const writer = new KeyedWriter(task, reader, cards, payload, params.partitions);
    const endOfMark: number[] = [];
    let lacksEntries = false;
    while (reader.next()) {
      for (const column of [entered, exited, marks]) column.read();
      marks.dictionary.explain(endOfMark, (word) => Math.max(0, INFERRED_WORDS.indexOf(word.toLowerCase())));
      for (let row = 0; row < reader.rows.count; row++) {
        inferred[row] = endOfMark[marks.codes[row]];
        const noEntry = Number.isNaN(entered.values[row]);
        const noExit = Number.isNaN(exited.values[row]);
        // Two clocks beside one date: an exit that seems earlier is after midnight.
        if (exited.values[row] < entered.values[row] && exited.borrowsDate(row)) exited.values[row] += DAY;
        if (isEmpty(cards, row)) reader.rejectUnparsed(row, 'missing_card');
        else if (
          (noEntry && (noExit || !isEmpty(entered.cells, row))) ||
          (noExit && !isEmpty(exited.cells, row))
        ) {
          reader.rejectUnparsed(row, 'bad_time');
        } else if (entered.outside[row] === 1 || exited.outside[row] === 1) reader.reject(row, 'filtered');
        else lacksEntries ||= noEntry && inferred[row] === ORIGIN_INFERRED;
      }
      readStations(origins, piece);
      readStations(destinations, piece);
      writer.addBatch();
    }
    writer.emit(RECORDS);
    return {
      ...reader.finish(),
      stations: origins.dictionary.newTexts().strings(),
      otherTypes: [],
      lacksEntries,
    };
  },
);
