import { isEmpty } from '../../../columns/rows.js';
import { newBytes, newDoubles } from '../../../columns/workspace.js';
import { kernel } from '../../../engine/engine.js';
import { KeyedWriter } from '../../../table/keyed.js';
import { PieceReader, type TablePiece } from '../../../table/reader.js';
import { durationColumn } from './durations.js';
import { gateColumn } from './gates.js';
import { INFERRED_WORDS, ORIGIN_INFERRED } from './legs.js';
import { ServiceColumn } from './modes.js';
import { readStations, type ReadTapsParams, type ReadTapsResult, RECORDS, tripRecord } from './records.js';

/** Reads a row a ride: with a time of exit, with a duration, or with neither. */
export const readTrips = kernel<ReadTapsParams, ReadTapsResult, TablePiece>(
  import.meta.url,
  'readTrips',
  (params) => (task, piece) => {
    const [reader, { plan }] = [new PieceReader(task, piece, params), piece];
    const sharesDate = !('exit_date' in plan.cells);
    const [cards, entered] = [reader.cells('card'), reader.times('entered')];
    const exited =
      'exited' in plan.cells ? reader.times('exited', sharesDate ? 'date' : 'exit_date') : undefined;
    const durations =
      'duration' in plan.cells
        ? durationColumn(reader, plan.name, params.durationUnits[piece.source])
        : undefined;
    const exits = exited?.values ?? newDoubles(reader.rows.capacity).fill(NaN);
    const [origins, marks] = [reader.coded('origin'), reader.coded('inferred')];
    const destinations = reader.coded('destination', origins.dictionary);
    const inferred = newBytes(reader.rows.capacity);
    const gates = gateColumn(reader, params.hasGates);
    const services = new ServiceColumn(reader, plan, params.modes, params.hasServices);
    const writer = new KeyedWriter(task, reader, params.partitions, {
      key: cards,
      payload: tripRecord(params),
      columns: {
        entered: entered.values,
        exited: exits,
        origin: origins.codes,
        destination: destinations.codes,
        inferred,
        gate: gates.numbers,
        service: services.numbers,
      },
    });
    const endOfMark: number[] = [];
    const checksModes = services.varies && !params.hasServices;
    let lacksEntries = false;
    while (reader.next()) {
      for (const column of [entered, exited, durations, marks, services]) column?.read();
      marks.dictionary.explain(endOfMark, (word) => Math.max(0, INFERRED_WORDS.indexOf(word.toLowerCase())));
      for (let row = 0; row < reader.rows.count; row++) {
        inferred[row] = endOfMark[marks.codes[row]];
        if (durations) exits[row] = entered.values[row] + durations.values[row];
        // Two clocks beside one date: an exit that seems earlier is after midnight.
        else if (sharesDate && exits[row] < entered.values[row] && exited?.borrowsDate(row))
          exited.moveToNextDay(row);
        const noEntry = Number.isNaN(entered.values[row]);
        const noExit = Number.isNaN(exits[row]);
        if (checksModes && !services.isMetro(row)) reader.rejectOtherKind(row, 'not_metro');
        else if (isEmpty(cards, row) && !params.countsTaps) reader.rejectUnparsed(row, 'missing_card');
        else if (noEntry && (noExit || !isEmpty(entered.cells, row))) entered.reject(reader, row);
        else if (noExit && exited && !isEmpty(exited.cells, row)) exited.reject(reader, row);
        else if (exits[row] === -Infinity) reader.rejectUnparsed(row, 'bad_duration');
        else if (entered.outside[row] === 1 || exited?.outside[row] === 1) reader.reject(row, 'filtered');
        else lacksEntries ||= noEntry && inferred[row] === ORIGIN_INFERRED;
      }
      readStations(origins, piece);
      readStations(destinations, piece);
      gates.read();
      writer.addBatch();
    }
    writer.emit(RECORDS);
    return {
      ...reader.finish(),
      stations: origins.dictionary.newTexts().strings(),
      services: params.hasServices ? services.list : [],
      otherTypes: [],
      otherModes: [...services.unknown],
      kinds: [],
      lacksEntries,
    };
  },
);
