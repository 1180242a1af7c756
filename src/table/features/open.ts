import { inputError } from '../../errors.js';
import type { OpenContext } from '../../formats/context.js';
import { sidecarsOf } from '../../formats/features/sidecars.js';
import type { Reader, VectorOptions, VectorSource } from '../../formats/features/source.js';
import { findFiles } from '../../formats/find-files.js';
import { bareLine, openGeoJson } from '../../formats/geojson/read.js';
import { withAllKeys } from '../../formats/json/json-keys.js';
import { rowsAsLines } from '../../formats/json/json.js';
import { parseRecord } from '../../formats/json/line-rows.js';
import { openText } from '../../formats/source.js';
import { encodingNamed } from '../../io/encoding.js';
import type { InputFile } from '../../io/files.js';
import { lacking } from '../../io/partitions.js';
import { decompressed, namingErrors, peek, toUtf8 } from '../../io/streams.js';
import { checkMap } from '../heading/roles.js';
import { pathsOf } from '../open.js';
import type { Input } from '../spec.js';
import { openWktTable, WKT_TABLE } from './wkt-table.js';

/** By how a file begins, in Latin-1. */
const BINARY: [start: string, load: () => Promise<Reader>][] = [
  ["\0\0'\n", async () => (await import('../../formats/shapefile/read.js')).readShapefile],
  ['PK\x03\x04', async () => (await import('./zipped.js')).readZip],
  ['SQLite format 3', async () => (await import('../../formats/geopackage/read.js')).readGeoPackage],
  ['fgb\x03', async () => (await import('../../formats/flatgeobuf/read.js')).readFlatGeobuf],
  ['PAR1', async () => (await import('../../formats/geoparquet/read.js')).readGeoParquet],
];
const BINARY_NAME = /\.(shp|zip|gpkg|fgb|(geo)?parquet)$/i;
const DATA_NAME = /\.(shp|zip|xlsx|gpkg|fgb|(geo)?parquet|(geo|nd)?json\w*|[ct]sv|wkt)(\.gz|\.zst)?$/i;
const SIDECAR_NAME = /\.(shx|dbf|prj|cpg|csvt|sbn|sbx|qix|qml|atx|xml)$/i;
const LINES_NAME = /\.(geojson[ls]|geojsonseq|jsonl|ndjson)(\.\w+)?$/i;
const JSON_NAME = /\.(geo|nd)?json\w*(\.\w+)?$/i;
const HEAD_BYTES = 2 ** 18;

/** Looks at the start of a file, and gives it back to be read from its start. */
async function withStart(file: InputFile): Promise<{ head: Buffer; file: InputFile }> {
  const raw = await peek(namingErrors(file.name, file.read()), HEAD_BYTES);
  if (file.size !== undefined) await raw.close();
  return { head: raw.head, file: file.size === undefined ? { ...file, read: () => raw.chunks } : file };
}

async function openFile(
  context: OpenContext,
  given: InputFile,
  options: VectorOptions,
): Promise<VectorSource[]> {
  const { name } = given;
  if (name.endsWith('.shx') || name.endsWith('.dbf'))
    throw inputError(`${name}: this is a part of a Shapefile. Name its .shp file.`);
  const { head, file } = await withStart(given);
  const binary = BINARY.find(([start]) => head.toString('latin1', 0, start.length) === start);
  if (binary) return (await binary[1]())(context, file, options);
  if (head.toString('latin1', 0, 15) === 'citytrace store')
    throw inputError(`${name}: this is a parcel store. Name it with --store.`);
  if (BINARY_NAME.test(name))
    throw inputError(
      `${name}: the file is empty or damaged, or not what its name says. Copy or export it again.`,
    );

  const encoding = encodingNamed(
    options.encoding ?? (JSON_NAME.test(name) ? undefined : options.assumedEncoding),
  );
  const { head: start, file: plain } = await withStart({
    ...file,
    read: () => decompressed(name, file.read()),
  });
  const opening = bareLine(new TextDecoder(encoding).decode(start.subarray(0, HEAD_BYTES)));
  if (/^(\{|\[\s*[{\]])/.test(opening) && !/^\[?\s*\{[^{]*"(geometry|wkt)"\s*:\s*"/i.test(opening)) {
    const first = parseRecord(bareLine(opening.split('\n', 1)[0]));
    const byLine = LINES_NAME.test(name) || (first !== undefined && !('features' in first));
    return [await openGeoJson(context, name, toUtf8(name, plain.read(), encoding), byLine)];
  }
  const text = await openText(file.size === undefined ? plain : file, encoding, context, WKT_TABLE);
  if (!('head' in text)) throw inputError(`${name}: only text can be read compressed. Unpack it first.`);
  const source = openWktTable(await withAllKeys(context, text), await sidecarsOf(context, file), options);
  if (source || LINES_NAME.test(name))
    return [source ?? (await openGeoJson(context, name, rowsAsLines([]), true))];
  throw inputError(`${name}: the file is empty: it has no features. Check the export that made it.`);
}

function withFolderFields(source: VectorSource, { folderColumns }: InputFile): VectorSource {
  const more = lacking(
    source.fields.map(({ name }) => name),
    folderColumns,
  );
  if (more.length === 0) return source;
  return {
    ...source,
    fields: [...source.fields, ...more.map(([name]) => ({ name, type: 'text' as const }))],
    folderValues: more.map(([, value]) => value || null),
  };
}

/** The files that an input names. A Shapefile's other parts, which a folder or a glob brings along, are not among them. */
async function findVectorFiles(context: OpenContext, paths: readonly string[]): Promise<InputFile[]> {
  const found = await findFiles(paths, context.signal, context.remote);
  await context.claimInputs(found);
  const main = found.filter(({ name, inFolder }) =>
    inFolder ? DATA_NAME.test(name) : !SIDECAR_NAME.test(name),
  );
  return main.length > 0 ? main : found;
}

/** Opens files of features, or features in memory as GeoJSON objects. */
export async function openVectors(
  context: OpenContext,
  input: Input,
  options: VectorOptions,
): Promise<VectorSource[]> {
  checkMap([WKT_TABLE], options.map);
  const paths = pathsOf(input);
  if (!paths) {
    const features = 'type' in (input as object) ? [input] : (input as Iterable<object>);
    return [await openGeoJson(context, 'features', rowsAsLines(features), true)];
  }
  const sources: VectorSource[] = [];
  for (const file of await findVectorFiles(context, paths)) {
    context.signal?.throwIfAborted();
    for (const source of await openFile(context, file, options)) sources.push(withFolderFields(source, file));
  }
  return sources;
}
