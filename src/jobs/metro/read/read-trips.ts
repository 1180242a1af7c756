import { kernel } from '../../../engine/engine.js';
import { KeyedWriter } from '../../../table/keyed.js';
import { PieceReader, type TablePiece } from '../../../table/reader.js';
import { isEmpty } from '../../../columns/rows.js';
import { newBytes } from '../../../columns/workspace.js';
import { gateColumn } from './gates.js';
import { INFERRED_WORDS, ORIGIN_INFERRED } from './legs.js';
import { readStations, type ReadTapsParams, type ReadTapsResult, RECORDS, tripRecord } from './records.js';

export const readTrips = kernel<ReadTapsParams, ReadTapsResult, TablePiece>(
  import.meta.url,
  'readTrips',
  (params) => (task, piece) => {
    const reader = new PieceReader(task, piece, params);
    const sharesDate = !('exit_date' in piece.plan.cells);
    const [cards, entered] = [reader.cells('card'), reader.times('entered')];
    const exited = reader.times('exited', sharesDate ? 'date' : 'exit_date');
    const [origins, marks] = [reader.coded('origin'), reader.coded('inferred')];
    const destinations = reader.coded('destination', origins.dictionary);
    const inferred = newBytes(reader.rows.capacity);
    const gates = gateColumn(reader, params.hasGates);
    const writer = new KeyedWriter(task, reader, params.partitions, {
      key: cards,
      payload: tripRecord(params.hasGates),
      columns: {
        entered: entered.values,
        exited: exited.values,
        origin: origins.codes,
        destination: destinations.codes,
        inferred,
        gate: gates.numbers,
      },
    });
    const endOfMark: number[] = [];
    let lacksEntries = false;
    while (reader.next()) {
      for (const column of [entered, exited, marks]) column.read();
      marks.dictionary.explain(endOfMark, (word) => Math.max(0, INFERRED_WORDS.indexOf(word.toLowerCase())));
      for (let row = 0; row < reader.rows.count; row++) {
        inferred[row] = endOfMark[marks.codes[row]];
        // Two clocks beside one date: an exit that seems earlier is after midnight.
        if (sharesDate && exited.values[row] < entered.values[row] && exited.borrowsDate(row))
          exited.moveToNextDay(row);
        const noEntry = Number.isNaN(entered.values[row]);
        const noExit = Number.isNaN(exited.values[row]);
        if (isEmpty(cards, row)) reader.rejectUnparsed(row, 'missing_card');
        else if (noEntry && (noExit || !isEmpty(entered.cells, row))) entered.reject(reader, row);
        else if (noExit && !isEmpty(exited.cells, row)) exited.reject(reader, row);
        else if (entered.outside[row] === 1 || exited.outside[row] === 1) reader.reject(row, 'filtered');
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
      otherTypes: [],
      kinds: [],
      lacksEntries,
    };
  },
);
