import { textOf } from '../../../../columns/bytes.js';
import { foldName } from '../../../../columns/spelling.js';
import { lineTooLong, MAX_LINE_BYTES } from '../../../../engine/engine.js';
import { inputError } from '../../../../errors.js';
import { CsvLines } from '../../../../formats/delimited/csv-lines.js';
import type { Converter } from '../../../../formats/source.js';
import { toUtf8, wholeLines } from '../../../../io/streams.js';

// Porto's taxis have a row a trip: its start in Unix seconds, and a list of its positions, one every 15 s.

const SECONDS_A_FIX = 15;
const OWN = ['taxi_id', 'timestamp', 'polyline', 'missing_data'].map(foldName);
/** The columns of the fixes, which show the layout. The trip's others follow. */
const PORTO_COLUMNS = ['TAXI_ID', 'polyline_time', 'lon', 'lat'];

const HEADER = /^(?=.*\bpolyline\b)(?=.*\btaxi[ _]?id\b)[^{]/im;

/** No cell but the list holds a delimiter. */
function cellsOf(line: string, delimiter: string): string[] {
  const [open, close] = [line.indexOf('['), line.lastIndexOf(']') + 1];
  const bare = open < 0 ? line : `${line.slice(0, open)}[${close > open ? line.slice(close) : ''}`;
  return bare.split(delimiter).map((quoted) => {
    const cell = quoted.trim().replace(/^"|"$/g, '');
    return cell === '[' ? line.slice(open, Math.max(open, close)) : cell;
  });
}

function rowWriter(name: string, header: string, rows: CsvLines): (line: string) => void {
  const delimiter = /[,;\t|]/.exec(header)?.[0] ?? ',';
  const names = cellsOf(header.replace(/^\ufeff/, ''), delimiter);
  const [taxi, start, list, missing] = OWN.map((own) => names.map(foldName).indexOf(own));
  if (Math.min(taxi, start, list) < 0)
    throw inputError(`${name}: a table of polylines needs the columns TAXI_ID, TIMESTAMP and POLYLINE.`);
  const others = [...names.keys()].filter((cell) => ![taxi, start, list].includes(cell));
  rows.add([...PORTO_COLUMNS, ...others.map((cell) => names[cell])]);
  return (line) => {
    const cells = cellsOf(line, delimiter);
    if (line === header || cells.every((cell) => cell === '')) return;
    const rest = others.map((cell) => cells[cell] ?? '');
    // Where positions are missing, the times of the others are not known.
    const began = /^true$/i.test(cells[missing] ?? '') ? NaN : Number(cells[start] || NaN);
    const step = began > 1e11 ? 1000 * SECONDS_A_FIX : SECONDS_A_FIX;
    (cells[list] ?? '').split(/\]\s*,\s*\[/).forEach((pair, at) => {
      const [lon, lat = ''] = pair.replace(/[[\]\s]/g, '').split(',');
      const time = Number.isNaN(began) ? '' : String(began + step * at);
      rows.add([cells[taxi] ?? '', time, lon, lat, ...rest]);
    });
  };
}

export const PORTO: Converter = {
  start: HEADER,
  async *toCsv(name, bytes, encoding) {
    const rows = new CsvLines();
    const refuse = (): never => {
      throw lineTooLong(name);
    };
    let write: ((line: string) => void) | undefined;
    for await (const lines of wholeLines(toUtf8(name, bytes, encoding), MAX_LINE_BYTES, refuse)) {
      for (const line of textOf(lines).split(/[\r\n]+/)) {
        if (write) write(line);
        else if (HEADER.test(line)) write = rowWriter(name, line, rows);
      }
      yield rows.take();
    }
  },
};
