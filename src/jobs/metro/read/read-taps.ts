import { compareText } from '../../../columns/bytes.js';
import { kernel } from '../../../engine/engine.js';
import { KeyedWriter } from '../../../table/keyed.js';
import { PieceReader, type TablePiece } from '../../../table/reader.js';
import type { Cells } from '../../../columns/rows.js';
import type { TimeColumn } from '../../../table/time/column.js';
import { newBytes } from '../../../columns/workspace.js';
import { BlankStations } from './blank-stations.js';
import { gateColumn } from './gates.js';
import { LAYOUTS, type MetroLayout } from './layouts.js';
import { ServiceColumn } from './modes.js';
import {
  readStations,
  type ReadTapsParams,
  type ReadTapsResult,
  RECORDS,
  tapRecord,
  TYPES_TO_NAME,
} from './records.js';
import { BOARDING, ENTRY, EXIT, foldType, NOT_METRO, PRICED } from './rules.js';
import { OTHER_WORDS, RIDE_WORDS } from './tables.js';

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
    const gates = gateColumn(reader, params.hasGates);
    const layout: Partial<MetroLayout> = LAYOUTS[piece.plan.layout ?? ''] ?? {};
    const services = new ServiceColumn(reader, piece.plan, params.modes, params.hasServices);
    const blanks =
      params.countsTaps && 'gate' in piece.plan.cells
        ? new BlankStations(reader, stations, layout.stationOfGate)
        : undefined;
    const writer = new KeyedWriter(task, reader, params.partitions, {
      key: cards,
      payload: tapRecord(params),
      columns: {
        time: times.values,
        station: stations.codes,
        kind: kinds,
        gate: gates.numbers,
        service: services.numbers,
      },
    });
    const layoutKinds = new Map([
      [layout.entry, ENTRY],
      [layout.exit, EXIT],
      [layout.pricedType, PRICED],
    ]);
    const checkLayout = layoutCheck(reader, layout, params, kinds);
    const [kindOfType, typeWords]: [number[], string[]] = [[], []];
    const otherTypes: string[] = [];
    const kindOf = (word: string): number => {
      const kind = params.types.get(foldType(word)) ?? layoutKinds.get(word) ?? NOT_METRO;
      typeWords.push(word);
      if (kind === NOT_METRO && params.hasServices && RIDE_WORDS.test(word)) return BOARDING;
      if (kind === NOT_METRO && word !== '' && !OTHER_WORDS.test(word)) {
        // The least, not the first, so that what is named does not depend on where pieces are cut.
        if (otherTypes.length < TYPES_TO_NAME || compareText(word, otherTypes.at(-1)!) < 0) {
          otherTypes.push(word);
          otherTypes.sort(compareText).splice(TYPES_TO_NAME);
        }
      }
      return kind;
    };
    /** A boarding is an entry whose mode is its type. */
    function takeBoardings(): void {
      for (let row = 0; row < reader.rows.count; row++) {
        if (kinds[row] !== BOARDING || reader.kept[row] === 0) continue;
        const route = layout.hasRouteForStop
          ? reader.rows.string(stations.cells, row)
          : services.list[services.numbers[row]].route;
        services.numbers[row] = services.numberOf(typeWords[types.codes[row]], route);
        kinds[row] = ENTRY;
      }
    }
    while (reader.next()) {
      types.read();
      types.dictionary.explain(kindOfType, kindOf);
      times.read();
      services.read();
      checkTaps(
        reader,
        params.countsTaps ? undefined : cards,
        times,
        types.codes,
        kindOfType,
        kinds,
        params.hasServices || !services.varies ? undefined : services,
      );
      checkLayout();
      if (params.hasServices) takeBoardings();
      readStations(stations, piece);
      blanks?.read();
      gates.read();
      writer.addBatch();
    }
    writer.emit(RECORDS);
    return {
      ...reader.finish(),
      stations: (blanks?.spellings ?? stations.dictionary.newTexts().strings()).map((name) =>
        name.replace(layout.stationPrefix ?? '', ''),
      ),
      gates: blanks?.findings(),
      services: params.hasServices
        ? services.list.map((one) => ({ ...one, hasNoStop: layout.hasRouteForStop && !one.isMetro }))
        : [],
      otherModes: [...services.unknown],
      otherTypes,
      kinds: [...new Set(kindOfType)],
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

/** Without `cards`, a tap needs none. With `modes`, it must be the metro's. */
function checkTaps(
  reader: PieceReader,
  cards: Cells | undefined,
  times: TimeColumn,
  types: Int32Array,
  kindOfType: number[],
  kinds: Uint8Array,
  modes?: ServiceColumn,
): void {
  const { values, outside } = times;
  for (let row = 0, count = reader.rows.count; row < count; row++) {
    if ((kinds[row] = kindOfType[types[row]]) === NOT_METRO || modes?.isMetro(row) === false)
      reader.rejectOtherKind(row, 'not_metro');
    else if (cards && cards.starts[row] === cards.ends[row]) reader.rejectUnparsed(row, 'missing_card');
    else if (Number.isNaN(values[row])) times.reject(reader, row);
    else if (outside[row] === 1) reader.reject(row, 'filtered');
  }
}
