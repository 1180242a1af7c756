import { createReadStream } from 'node:fs';
import { extname, parse } from 'node:path';
import type { Feature, Field, Layer, Position } from '../geo/features.js';
import { encodeGeoJson } from '../geo/geojson.js';
import type { OutputColumn } from './encoder.js';
import type { OutputFile } from './output-file.js';
import type { ParquetContext } from './parquet.js';
import type { RowChunks, Sink } from './sink.js';
import { linesOf } from './streams.js';

type Encode = (layer: Layer, context: ParquetContext) => AsyncIterable<Uint8Array>;

const ENCODERS: Record<string, Encode> = {
  '.geojson': encodeGeoJson,
  async *'.fgb'(layer) {
    yield* (await import('../geo/flatgeobuf.js')).encodeFlatGeobuf(layer);
  },
  async *'.gpkg'(layer, { temp }) {
    const path = temp.newFile('.gpkg');
    await (await import('../geo/geopackage.js')).writeGeoPackage(path, layer);
    yield* createReadStream(path);
  },
};

export const isGeographic = (name: string): boolean => extname(name).toLowerCase() in ENCODERS;

const fieldOf = ({ name, type }: OutputColumn): Field => ({
  name,
  type: type === 'integer' ? type : type === 'decimal' || type === 'seconds' ? 'decimal' : 'text',
});

/** The rows' `line` column is their geometry, or else their position is. */
function layerOf(name: string, columns: readonly OutputColumn[], rows: RowChunks): Layer {
  const line = columns.find((column) => column.type === 'line');
  const planar =
    line?.planar ?? !columns.some((column) => column.name === 'lon' && column.type === 'decimal');
  const [x, y] = planar ? ['x', 'y'] : ['lon', 'lat'];
  const featureOf = (json: string): Feature => {
    const properties = JSON.parse(json) as Feature['properties'];
    const positions: unknown = line ? properties[line.name] : [[properties[x], properties[y]]];
    if (line) delete properties[line.name];
    return { positions: positions as Position[], properties };
  };
  async function* batches(): AsyncGenerator<Feature[]> {
    for await (const lines of linesOf(rows)) yield lines.map(featureOf);
  }
  const fields = columns.filter((column) => column !== line).map(fieldOf);
  return { name, geometry: line ? 'LineString' : 'Point', planar, fields, batches: batches() };
}

export function geoSink(context: ParquetContext, file: OutputFile): Sink {
  const { name, ext } = parse(file.name);
  return {
    format: (columns, zone) => ({ syntax: 'jsonl', columns, zone, guard: false, geographic: true }),
    write: ({ columns }, rows) =>
      file.write(ENCODERS[ext.toLowerCase()](layerOf(name, columns, rows), context), context.signal),
  };
}
