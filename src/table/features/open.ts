import { inputError } from '../../errors.js';
import type { OpenContext } from '../../formats/context.js';
import { sidecarsOf } from '../../formats/features/sidecars.js';
import type { VectorOptions, VectorSource } from '../../formats/features/source.js';
import type { FoundFile } from '../../formats/format.js';
import { openGeoJson } from '../../formats/geojson/read.js';
import { rowsAsLines } from '../../formats/json/json.js';
import { findInputs, unpacked } from '../../formats/open.js';
import { formatNamed, unpackedName } from '../../formats/registry.js';
import type { InputFile } from '../../io/files.js';
import { lacking } from '../../io/partitions.js';
import { checkMap, mapFor } from '../heading/roles.js';
import { pathsOf, textsOf } from '../open.js';
import type { Input } from '../spec.js';
import { openWktTable, WKT_TABLE } from './wkt-table.js';

/** A folder of features often holds styles and notes too, so only the names of known formats count there. */
function isFeatureName(name: string): boolean {
  const plain = unpackedName(name);
  const format = formatNamed(plain);
  return format ? !format.remedy && /\.(?!(txt|tr)$)\w+$/i.test(plain) : /\.wkt$/i.test(plain);
}

/** A file as a layer. A workbook may give several, one a sheet. */
export async function layersOf(
  context: OpenContext,
  file: FoundFile,
  options: VectorOptions,
): Promise<VectorSource[]> {
  const { name, plainName, format } = file;
  if (format.layer) return (await format.layer())(context, file, options);
  const encoding = options.encoding ?? (/json\w*$/i.test(plainName) ? undefined : options.assumedEncoding);
  const wanted = { spec: { ...WKT_TABLE, prefix: options.sheetPrefix }, map: mapFor(WKT_TABLE, options.map) };
  const texts = await textsOf(context, file, wanted, { ...options, encoding, learnsTypes: true });
  const sidecars = format.isText ? await sidecarsOf(context, file) : {};
  const sources = texts.flatMap((text) => openWktTable(text, sidecars, options) ?? []);
  if (sources.length > 0) return sources;
  throw inputError(
    `${name}: the ${format.isWorkbook ? 'sheet' : 'file'} is empty: it has no features. Check the export that made it.`,
  );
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
  const asked = { ...options, wanted: 'layer', isData: isFeatureName } as const;
  for (const given of await findInputs(context, paths, asked))
    for await (const file of unpacked(context, given, asked))
      for (const source of await layersOf(context, file, options))
        sources.push(withFolderFields(source, file));
  return sources;
}
