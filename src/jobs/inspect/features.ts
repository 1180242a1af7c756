import type { OpenContext } from '../../formats/context.js';
import type { SourceFeature } from '../../formats/features/layer.js';
import { featuresOf, type VectorSource } from '../../formats/features/source.js';
import type { FoundFile } from '../../formats/format.js';
import { nameOf } from '../../geo/crs.js';
import { BadGeometry, vertexCount } from '../../geo/geometry.js';
import { layersOf } from '../../table/features/open.js';
import { pointTable } from '../../table/features/points.js';
import { plural } from '../../wording.js';
import { commandFor, type Inspection, SHOWN_ROWS } from './inspection.js';
import { FEATURES, ROADS } from './kinds.js';
import type { InspectOptions } from './specs.js';
import { bestFit, inspectTable } from './table.js';

function describeGeometry(feature: SourceFeature): string {
  try {
    const geometry = feature.geometry();
    return geometry ? plural(vertexCount(geometry.parts), 'point') : '';
  } catch (error) {
    if (error instanceof BadGeometry) return error.message;
    throw error;
  }
}

async function firstRows(source: VectorSource): Promise<string[][]> {
  const rows: string[][] = [];
  for await (const features of featuresOf(source)) {
    for (const feature of features()) {
      const values = feature.values();
      rows.push([...source.fields.map((_, at) => String(values[at] ?? '')), describeGeometry(feature)]);
      if (rows.length === SHOWN_ROWS) return rows;
    }
  }
  return rows;
}

export async function inspectFeatures(
  context: OpenContext,
  file: FoundFile,
  path: string,
  options: InspectOptions & { sheet?: string },
): Promise<Inspection> {
  const [source] = await layersOf(context, file, options);
  const { layer, encoding, sheet, map } = options;
  const format = `${file.format.name} features in ${source.crs ? nameOf(source.crs) : 'no named coordinate system'}`;
  const rows = await firstRows(source);
  if (file.format.layer && rows.some((row) => row.at(-1) === plural(1, 'point'))) {
    const text = { ...(await pointTable(source, options, context.notes)), folderColumns: file.folderColumns };
    return { ...inspectTable(path, text, bestFit(text, options), options), format };
  }
  const kind = source.isNetwork ? ROADS : FEATURES;
  return {
    file: source.name,
    format,
    columns: [...source.fields.map(({ name }) => name), 'geometry'],
    holds: kind.name,
    roles: {},
    missing: [],
    rows,
    notes: source.crs ? [] : ['To measure areas, name its coordinate system with --crs.'],
    next: commandFor(kind.command(''), path, {
      layer,
      encoding,
      sheet,
      map: map && `geometry=${map.geometry}`,
    }),
  };
}
