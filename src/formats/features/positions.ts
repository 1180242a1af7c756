import { ByteBuffer, copyBytes } from '../../columns/bytes.js';
import { MINUTE, SECOND } from '../../columns/time/units.js';
import { WGS84 } from '../../geo/crs.js';
import type { Chunks, RowChunks } from '../../io/chunks.js';
import { BinaryRows } from '../encode/binary-rows.js';
import { NO_TEXT, type OutputColumn, RowEncoder, type RowFormat } from '../encode/encoder.js';
import { featureFormat, type Sink } from '../sink.js';
import { FeatureEncoder, type FeatureFormat } from './encoder.js';
import type { Field, Layer } from './layer.js';
import { HEAD_BYTES, LEAD_BYTES, NULL, NUMBER, recordsIn, TEXT, WKB } from './records.js';

// A table with positions, as features. Its geometry is its `line` column, or else its position. A line is x, y, x,
// y… as doubles, and rows before its own that have nothing else are its first parts.

const [POINT, LINE] = [1, 2];
const CHUNK_BYTES = 2 ** 19;

const fieldOf = ({ name, type }: OutputColumn): Field => ({
  name,
  type: type === 'integer' ? type : type === 'decimal' || type === 'seconds' ? 'decimal' : 'text',
});

function layerOf(columns: readonly OutputColumn[]): Layer {
  const line = columns.find(({ type }) => type === 'line');
  const planar = line?.planar ?? !columns.some(({ name, type }) => name === 'lon' && type === 'decimal');
  const fields = columns.filter((column) => column !== line).map(fieldOf);
  return { fields, crs: planar ? undefined : WGS84, geometry: line ? 'LineString' : 'Point', isFlat: true };
}

/** Where the seconds are in `2018-09-01T08:00:00`. */
const SECONDS_AT = 17;
const ZEROS = 0x3030;
/** More than the text of a time takes, or any cell but a text. */
const CELL_ROOM = 64;

/** Spells times as text formats do. Neighbouring rows are mostly of one minute, whose text is kept. */
class TimeSpeller {
  readonly text = new ByteBuffer();
  private readonly encoder: RowEncoder;
  private minute = NaN;

  constructor(zone?: string) {
    this.encoder = new RowEncoder(this.text, {
      syntax: 'csv',
      columns: [{ name: '', type: 'time' }],
      zone,
      guard: false,
    });
  }

  spell(time: number): void {
    const { text } = this;
    const minute = Math.floor(time / MINUTE);
    const seconds = ((time - minute * MINUTE) / SECOND) | 0;
    const isWhole = minute * MINUTE + seconds * SECOND === time;
    const digits = ZEROS + 256 * ((seconds / 10) | 0) + (seconds % 10);
    if (isWhole && minute === this.minute) return text.view.setUint16(SECONDS_AT, digits);
    text.length = 0;
    this.encoder.time(time).end();
    // Less the line end.
    text.length--;
    // Old offsets from UTC have seconds of their own.
    this.minute = isWhole && text.view.getUint16(SECONDS_AT) === digits ? minute : NaN;
  }
}

/** Turns binary rows into records. It makes room for a row at once, as millions of them may come. */
class PositionEncoder {
  readonly out = new ByteBuffer();
  private readonly areTexts: boolean[];
  private readonly times: (TimeSpeller | undefined)[];
  private readonly x: number;
  private readonly y: number;
  private readonly line?: ByteBuffer;

  constructor({ columns, zone }: RowFormat, { fields, crs, geometry }: Layer) {
    this.areTexts = columns.slice(0, fields.length).map(({ type }) => type === 'text');
    this.times = columns.map(({ type }) => (type === 'time' ? new TimeSpeller(zone) : undefined));
    [this.x, this.y] = (crs ? ['lon', 'lat'] : ['x', 'y']).map((axis) =>
      columns.findIndex(({ name }) => name === axis),
    );
    if (geometry === 'LineString') this.line = new ByteBuffer();
  }

  add({ values, starts, view: row }: BinaryRows): void {
    const { out, areTexts, times, line } = this;
    const count = areTexts.length;
    if (line) {
      line.append(row, starts[count], starts[count] + values[count]);
      if (Number.isNaN(values[0])) return;
    }
    const wkbBytes = line ? 9 + line.length : 21;
    let room = wkbBytes + CELL_ROOM * (count + 1);
    for (let column = 0; column < count; column++) if (areTexts[column]) room += values[column] | 0;
    const start = out.extend(room);
    const { view } = out;
    view.setInt32(start + 4, HEAD_BYTES, true);
    let at = writeLead(view, start + HEAD_BYTES, WKB, wkbBytes);
    view.setUint8(at, 1);
    view.setInt32(at + 1, line ? LINE : POINT, true);
    if (line) {
      view.setInt32(at + 5, line.length / 16, true);
      copyBytes(line.view, 0, line.length, view, at + 9);
      line.length = 0;
    } else {
      view.setFloat64(at + 5, values[this.x], true);
      view.setFloat64(at + 13, values[this.y], true);
    }
    at += wkbBytes;
    for (let column = 0; column < count; column++) {
      const value = values[column];
      const time = times[column];
      if (areTexts[column] ? value === NO_TEXT : Number.isNaN(value)) view.setUint8(at++, NULL);
      else if (areTexts[column] || time) {
        time?.spell(value);
        const length = time ? time.text.length : value | 0;
        at = writeLead(view, at, TEXT, length) + length;
        copyBytes(time ? time.text.view : row, time ? 0 : starts[column], length, view, at - length);
      } else {
        view.setUint8(at, NUMBER);
        view.setFloat64(at + 1, value, true);
        at += 9;
      }
    }
    view.setInt32(start, at - start, true);
    out.length = at;
  }
}

function writeLead(view: DataView, at: number, tag: number, length: number): number {
  view.setUint8(at, tag);
  view.setInt32(at + 1, length, true);
  return at + LEAD_BYTES;
}

async function* recordsOfRows(format: RowFormat, layer: Layer, chunks: RowChunks): Chunks {
  const encoder = new PositionEncoder(format, layer);
  const { out } = encoder;
  const fill = (rows: BinaryRows): boolean => {
    while (out.length < CHUNK_BYTES && rows.next()) encoder.add(rows);
    return out.length >= CHUNK_BYTES;
  };
  for await (const chunk of chunks)
    for (const rows = new BinaryRows(chunk, format.columns); fill(rows); out.length = 0) yield out.contents();
  if (out.length > 0) yield out.contents();
}

async function* textOfRecords(format: FeatureFormat, records: Chunks): Chunks {
  const out = new ByteBuffer();
  const encoder = new FeatureEncoder(out, format);
  for await (const chunk of records) {
    for (const record of recordsIn(chunk))
      encoder.add({ geometry: record.geometry(), values: record.values() });
    yield out.contents();
    out.length = 0;
  }
}

/** The sink of a format that holds only features. It takes a table with positions too. */
export function layerSink(
  rules: NonNullable<Sink['rules']>,
  write: (layer: Layer, features: RowChunks) => Promise<void>,
): Sink {
  const sink: Sink = {
    format: (columns, zone) => ({ syntax: 'binary', columns, zone, guard: false, geographic: true }),
    rules,
    write(format, rows) {
      if ('layer' in format) return write(format.layer, rows);
      const wanted = featureFormat(sink, layerOf(format.columns));
      const records = recordsOfRows(format, wanted.layer, rows);
      return write(wanted.layer, wanted.syntax === 'binary' ? records : textOfRecords(wanted, records));
    },
  };
  return sink;
}
