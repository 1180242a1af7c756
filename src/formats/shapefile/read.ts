import { readFileSync } from 'node:fs';
import type { Split } from '../../engine/engine.js';
import { inputError } from '../../errors.js';
import { encodingNamed } from '../../io/encoding.js';
import { isRemote } from '../../io/remote.js';
import { seekable } from '../../io/spool.js';
import { crsBeside, sidecarsOf } from '../features/sidecars.js';
import { damaged, type VectorOptions, type VectorSource } from '../features/source.js';
import type { LayerReader } from '../format.js';
import { FileWindow } from '../features/window.js';
import { encodingOfCpg } from './code-pages.js';
import { opener, type ShapeRange } from './decode.js';
import { type DbfLayout, readDbfLayout } from './read-dbf.js';

const HEADER_BYTES = 100;
const FILE_CODE = 9994;

const statedSize = (file: FileWindow): number => 2 * file.integer(24);

function* splitsOf(
  shapes: FileWindow,
  index: FileWindow | undefined,
  table: DbfLayout | undefined,
  keepsZm: boolean,
  size: number,
): Generator<Split> {
  // Editing in place leaves gaps between the shapes, which only the index knows of.
  const count = index && Math.floor((index.size - HEADER_BYTES) / 8);
  const end = statedSize(shapes);
  let [row, at] = [0, HEADER_BYTES];
  const hasMore = (): boolean => (count === undefined ? at < end : row < count) && row !== table?.count;
  while (hasMore()) {
    const [first, ranges] = [row, [] as [start: number, end: number, path?: string][]];
    for (let bytes = 0; bytes < size && hasMore(); row++) {
      const start = index ? 2 * index.integer(HEADER_BYTES + 8 * row) : at;
      at = start + 8 + 2 * shapes.integer(start + 4);
      if (at > shapes.size) throw damaged(shapes.name, 'Shapefile');
      if (ranges.at(-1)?.[1] === start) ranges.at(-1)![1] = at;
      else ranges.push([start, at]);
      bytes += at - start + (table?.rowBytes ?? 0);
    }
    if (table)
      ranges.push([table.start + first * table.rowBytes, table.start + row * table.rowBytes, table.path]);
    const part: ShapeRange = { firstRow: first + 1, count: row - first, table, keepsZm };
    yield { content: { path: shapes.path, ranges }, part, opener };
  }
  if (table && (count ?? row) !== table.count)
    throw inputError(
      `${shapes.name}: its .dbf has another number of rows than it has shapes. Copy or export all its files again.`,
    );
}

/** `parts` has the path of each file by its extension. */
export function openShapefile(
  name: string,
  parts: Record<string, string | undefined>,
  { encoding, assumedEncoding, keepsZm = false }: VectorOptions,
  notes: string[],
): VectorSource {
  const open = (extension: string): FileWindow | undefined =>
    parts[extension] === undefined
      ? undefined
      : new FileWindow(parts[extension], name.replace(/shp$/i, extension), 'Shapefile');
  const [shapes, index, dbf] = [open('shp')!, open('shx'), open('dbf')];
  if (shapes.size < HEADER_BYTES || shapes.integer(0) !== FILE_CODE) throw damaged(name, 'Shapefile');
  for (const file of [shapes, index])
    if (file && file.size < statedSize(file)) throw damaged(file.name, 'Shapefile');
  const named =
    encoding === undefined
      ? parts.cpg && encodingOfCpg(readFileSync(parts.cpg, 'utf8'))
      : encodingNamed(encoding);
  const table = dbf && readDbfLayout(dbf, named, assumedEncoding && encodingNamed(assumedEncoding));
  if (!table) notes.push(`${name} has no .dbf file beside it, so its features have no attributes.`);
  return {
    name,
    fields: table?.columns.map(({ name, type }) => ({ name, type })) ?? [],
    crs: crsBeside(parts),
    estimatedSize: shapes.size + (dbf?.size ?? 0),
    splits: (size) => splitsOf(shapes, index, table, keepsZm, size),
  };
}

export const readShapefile: LayerReader = async (context, file, options) => {
  if (isRemote(file.name) && !file.neighbours)
    throw inputError(
      `${file.name}: a Shapefile on a cluster must be one file. Zip it with its other parts, or use GeoParquet.`,
    );
  return [
    openShapefile(
      file.name,
      { ...(await sidecarsOf(context, file)), shp: await seekable(context, file) },
      options,
      context.notes,
    ),
  ];
};
