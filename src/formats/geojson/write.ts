import { bufferOf, utf8 } from '../../columns/bytes.js';
import type { Crs } from '../../geo/crs-plain.js';
import { toWkt } from '../../geo/crs-text.js';
import { codeOf, isSameCrs, WGS84 } from '../../geo/crs.js';
import type { Chunks, RowChunks } from '../../io/chunks.js';
import { moveToWgs84 } from '../features/encoder.js';
import type { Layer } from '../features/layer.js';
import { layerSink } from '../features/positions.js';
import type { Writer } from '../format.js';

/** The member of 2008, which GDAL still reads. A null one says that the system is not known. */
function crsMember(crs: Crs | undefined): string {
  if (!crs) return '"crs":null,';
  if (crs.code === WGS84.code || (isSameCrs(crs, WGS84) && (codeOf(crs) ?? WGS84.code) === WGS84.code))
    return '';
  const name = codeOf(crs) ? `urn:ogc:def:crs:EPSG::${codeOf(crs)}` : toWkt(crs);
  return `"crs":${JSON.stringify({ type: 'name', properties: { name } })},`;
}

const SLICE_BYTES = 2 ** 16;

async function* featureCollection({ crs }: Layer, rows: RowChunks): Chunks {
  yield utf8(`{"type":"FeatureCollection",${crsMember(crs)}"features":[`);
  let lead = '\n';
  for await (const chunk of rows) {
    // In slices, since one feature may be very long.
    for (let at = 0; at < chunk.length; at += SLICE_BYTES) {
      const text = bufferOf(chunk).toString('latin1', at, at + SLICE_BYTES);
      const endsLine = text.endsWith('\n');
      yield Buffer.from(lead + (endsLine ? text.slice(0, -1) : text).replaceAll('\n', ',\n'), 'latin1');
      lead = endsLine ? ',\n' : '';
    }
  }
  yield utf8('\n]}\n');
}

export const geoJsonSink: Writer = ({ signal }, file) =>
  layerSink(
    () => ({ syntax: 'jsonl', lacksM: file.name }),
    (layer, rows) => file.write(featureCollection(layer, rows), signal),
  );

export const geoJsonLinesSink: Writer = ({ notes, signal }, file) =>
  layerSink(
    (layer, shift) => ({
      syntax: 'jsonl',
      move: moveToWgs84(file.name, layer, shift, notes),
      lacksM: file.name,
    }),
    (_, rows) => file.write(rows, signal),
  );
