import { ByteBuffer } from '../../columns/bytes.js';
import { bytesAt, intsIn, useCallbacks, wasm } from '../../columns/workspace.js';
import { WGS84 } from '../../geo/crs.js';
import type { Chunks, RowChunks } from '../../io/chunks.js';
import { BinaryRows } from '../encode/binary-rows.js';
import { type OutputColumn, RowEncoder, type RowFormat } from '../encode/encoder.js';
import { featureFormat, type Sink } from '../sink.js';
import { FeatureEncoder, type FeatureFormat } from './encoder.js';
import type { Field, Layer } from './layer.js';
import { recordsIn } from './records.js';
import { inSlices } from './slices.js';

// A table with positions, as features. Its geometry is its `line` column, or else its position. A line is x, y, x,
// y… as doubles, and rows before its own that have nothing else are its first parts. An empty one is no geometry.

/** As in `assembly/write/features.ts`. */
const KINDS: Partial<Record<OutputColumn['type'], number>> = { time: 1, text: 2, line: 3 };
/** More than a record's head, or a cell, adds to a row. */
const CELL_ROOM = 48;
const CELLS_A_SLICE = 2 ** 15;

const fieldOf = ({ name, type }: OutputColumn): Field => ({
  name,
  type: type === 'integer' ? type : type === 'decimal' || type === 'seconds' ? 'decimal' : 'text',
});

const hasDegrees = (columns: readonly OutputColumn[]): boolean =>
  columns.some(({ name, type }) => name === 'lon' && type === 'decimal');

function layerOf(columns: readonly OutputColumn[]): Layer {
  const line = columns.find(({ type }) => type === 'line');
  const planar = line?.planar ?? !hasDegrees(columns);
  const fields = columns.filter((column) => column !== line).map(fieldOf);
  const chosen = columns.find(({ crs }) => crs)?.crs;
  const system = chosen ? { crs: chosen, isCrsChosen: true } : { crs: planar ? undefined : WGS84 };
  return { fields, ...system, geometry: line ? 'LineString' : 'Point', isFlat: true };
}

/** Puts the parts of each line in front of the rest, which is in the last cell of its row. */
async function* withWholeLines(columns: readonly OutputColumn[], chunks: RowChunks): Chunks {
  const [line, out, last] = [new ByteBuffer(), new ByteBuffer(), columns.length - 1];
  for await (const chunk of chunks) {
    const rows = new BinaryRows(chunk, columns);
    for (let start = 0, end; rows.next(); start = end) {
      line.append(rows.view, rows.starts[last], (end = rows.starts[last] + Math.max(0, rows.values[last])));
      if (Number.isNaN(rows.values[0])) continue;
      out.append(rows.view, start, rows.starts[last]);
      out.view.setInt32(out.length - 4, line.length, true);
      out.appendAll(line.contents());
      line.length = 0;
    }
    yield out.contents();
    out.length = 0;
  }
}

async function* recordsOfRows({ columns, zone }: RowFormat, { geometry }: Layer, chunks: RowChunks): Chunks {
  const [x, y] = (hasDegrees(columns) ? ['lon', 'lat'] : ['x', 'y']).map((axis) =>
    columns.findIndex(({ name }) => name === axis),
  );
  const [count, out, text] = [columns.length, new ByteBuffer(), new ByteBuffer()];
  const times = new RowEncoder(text, {
    syntax: 'csv',
    columns: [{ name: '', type: 'time' }],
    zone,
    guard: false,
  });
  let memory: Uint8Array;
  const spellTime = (time: number, at: number): number => {
    text.length = 0;
    times.time(time).end();
    // Less the line end.
    for (let i = 0; i < text.length - 1; i++) memory[at + i] = text.bytes[i];
    return at + text.length - 1;
  };
  const convert = (start: number, end: number): number => {
    const most = Math.ceil(CELLS_A_SLICE / count);
    const [records, cells] = [end - start + most * (count + 1) * CELL_ROOM, 4 * count].map((size) =>
      wasm.allocate(size),
    );
    const kinds = intsIn(columns.flatMap(({ type }) => [KINDS[type] ?? 0, 0, 0, 0]));
    memory = bytesAt(0, kinds.byteOffset);
    useCallbacks({ spellTime });
    const stop = wasm.recordsOfRows(start, end, most, records, kinds.byteOffset, count, x, y, cells);
    out.appendAll(bytesAt(records, wasm.featuresMade()));
    return stop;
  };
  for await (const chunk of geometry === 'Point' ? chunks : withWholeLines(columns, chunks)) {
    for (const slices = inSlices(chunk, convert); !slices.next().done; out.length = 0) yield out.contents();
  }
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
