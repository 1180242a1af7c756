import { ByteBuffer } from '../../columns/bytes.js';
import { WGS84 } from '../../geo/crs.js';
import type { Chunks, RowChunks } from '../../io/chunks.js';
import { BinaryRows } from '../encode/binary-rows.js';
import { NO_TEXT, type OutputColumn, RowEncoder, type RowFormat } from '../encode/encoder.js';
import { featureFormat, type Sink } from '../sink.js';
import { FeatureEncoder, type FeatureFormat } from './encoder.js';
import type { Field, Layer } from './layer.js';
import {
  appendValue,
  beginCell,
  beginRecord,
  endCell,
  endRecord,
  NULL,
  recordsIn,
  TEXT,
  WKB,
} from './records.js';

// A table with positions, as features. Its geometry is its `line` column, or else its position. A line is x, y, x,
// y… as doubles, and rows before its own that have nothing else are its first parts.

const [POINT, LINE] = [1, 2];
const CHUNK_BYTES = 2 ** 18;

const fieldOf = ({ name, type }: OutputColumn): Field => ({
  name,
  type: type === 'integer' ? type : type === 'decimal' || type === 'seconds' ? 'decimal' : 'text',
});

function layerOf(columns: readonly OutputColumn[]): Layer {
  const line = columns.find(({ type }) => type === 'line');
  const planar = line?.planar ?? !columns.some(({ name, type }) => name === 'lon' && type === 'decimal');
  const fields = columns.filter((column) => column !== line).map(fieldOf);
  return { fields, crs: planar ? undefined : WGS84, geometry: line ? 'LineString' : 'Point' };
}

/** Turns binary rows into records. */
class PositionEncoder {
  readonly out = new ByteBuffer();
  private readonly types: OutputColumn['type'][];
  private readonly x: number;
  private readonly y: number;
  private readonly line?: ByteBuffer;
  private readonly times: RowEncoder;

  constructor({ columns, zone }: RowFormat, { fields, crs, geometry }: Layer) {
    this.types = columns.slice(0, fields.length).map(({ type }) => type);
    [this.x, this.y] = (crs ? ['lon', 'lat'] : ['x', 'y']).map((axis) =>
      columns.findIndex(({ name }) => name === axis),
    );
    if (geometry === 'LineString') this.line = new ByteBuffer();
    this.times = new RowEncoder(this.out, {
      syntax: 'csv',
      columns: [{ name: '', type: 'time' }],
      zone,
      guard: false,
    });
  }

  add(row: BinaryRows): void {
    const { out, types, line } = this;
    const { values, starts, view } = row;
    if (line) {
      line.append(view, starts[types.length], starts[types.length] + values[types.length]);
      if (Number.isNaN(values[0])) return;
    }
    const record = beginRecord(out, []);
    this.addGeometry(values);
    for (let column = 0; column < types.length; column++) {
      const [type, value] = [types[column], values[column]];
      if (type !== 'text' && type !== 'time') appendValue(out, value);
      else if (type === 'text' ? value === NO_TEXT : Number.isNaN(value)) out.push(NULL);
      else {
        const cell = beginCell(out, TEXT);
        if (type === 'text') out.append(view, starts[column], starts[column] + value);
        else this.addTime(value);
        endCell(out, cell);
      }
    }
    endRecord(out, record);
  }

  private addGeometry(values: Float64Array): void {
    const { out, line } = this;
    const cell = beginCell(out, WKB);
    out.extend(line ? 9 : 21);
    const { view } = out;
    view.setUint8(cell, 1);
    view.setUint32(cell + 1, line ? LINE : POINT, true);
    if (line) {
      view.setUint32(cell + 5, line.length / 16, true);
      out.appendAll(line.contents());
      line.length = 0;
    } else {
      view.setFloat64(cell + 5, values[this.x], true);
      view.setFloat64(cell + 13, values[this.y], true);
    }
    endCell(out, cell);
  }

  /** As a row of one cell, less its line end. */
  private addTime(time: number): void {
    this.times.time(time).end();
    this.out.length--;
  }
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
