import { basename } from 'node:path';
import type { Split } from '../../engine/engine.js';
import { inputError } from '../../errors.js';
import { crsOf } from '../../geo/crs.js';
import type { InputFile } from '../../io/files.js';
import { seekable } from '../../io/spool.js';
import type { OpenContext } from '../context.js';
import { chooseLayer, damaged, type VectorOptions, type VectorSource } from '../features/source.js';
import { FileWindow } from '../features/window.js';
import type { LayerReader } from '../format.js';
import { Cursor } from './cursor.js';
import { opener, type RowRange } from './decode.js';
import { fieldsOf, FORMAT, layoutOf, objectIdName, readRow, rowsIn, type TableLayout } from './table.js';

// Reads a layer of an Esri File Geodatabase. The catalogue lists the tables, and a table's number there names its files.

/** A position takes about a third of the bytes that it does in other formats. */
const PACKING = 3;

class Geodatabase {
  constructor(
    private readonly context: OpenContext,
    readonly name: string,
    private readonly files: readonly InputFile[],
  ) {}

  find(table: number, extension: string): InputFile | undefined {
    const wanted = `a${table.toString(16).padStart(8, '0')}.${extension}`;
    return this.files.find(({ name }) => basename(name).toLowerCase() === wanted);
  }

  async open(table: number, extension: string): Promise<FileWindow> {
    const file = this.find(table, extension);
    if (!file) throw damaged(this.name, FORMAT);
    return new FileWindow(await seekable(this.context, file), this.name, FORMAT);
  }

  /** The users' tables, with their numbers. */
  async tables(): Promise<[name: string, number: number][]> {
    const [table, index] = [await this.open(1, 'gdbtable'), await this.open(1, 'gdbtablx')];
    const layout = layoutOf(table);
    if (!layout) throw damaged(this.name, FORMAT);
    return Array.from(rowsIn(table, index), ([id, start, end]): [string, number] => [
      String(readRow(new Cursor(table.read(start + 4, end - start - 4)), layout).values[0]),
      id,
    ]).filter(([name]) => !name.startsWith('GDB_'));
  }
}

function* splitsOf(
  table: FileWindow,
  index: FileWindow,
  common: Omit<RowRange, 'ids'>,
  size: number,
): Generator<Split> {
  let [ranges, ids, bytes] = [[] as [number, number][], [] as RowRange['ids'], 0];
  const split = (): Split => ({
    content: { path: table.path, ranges },
    part: { ...common, ids },
    opener,
    size: bytes,
  });
  try {
    for (const [id, start, end] of rowsIn(table, index)) {
      if (ranges.at(-1)?.[1] === start) ranges.at(-1)![1] = end;
      else ranges.push([start, end]);
      if (ids.at(-1)?.[1] === id - 1) ids.at(-1)![1] = id;
      else ids.push([id, id]);
      if ((bytes += PACKING * (end - start)) < size) continue;
      yield split();
      [ranges, ids, bytes] = [[], [], 0];
    }
  } catch (error) {
    throw error instanceof RangeError ? damaged(common.name, FORMAT) : error;
  }
  if (bytes > 0) yield split();
}

interface OpenTable {
  readonly number: number;
  readonly table: FileWindow;
  readonly layout: TableLayout;
}

/** The tables with a geometry, by name. One that is compressed or lost is listed too, so that no other is taken for it. */
async function layersIn(database: Geodatabase, wanted?: string): Promise<Map<string, OpenTable | undefined>> {
  const layers = new Map<string, OpenTable | undefined>();
  const tables = await database.tables();
  // From an archive, each table that is looked into is first unpacked.
  const named = tables.filter(([name]) => name.toLowerCase() === wanted?.toLowerCase());
  for (const [name, number] of named.length > 0 ? named : tables) {
    const table = database.find(number, 'gdbtable') && (await database.open(number, 'gdbtable'));
    const layout = table && layoutOf(table);
    if (!table || layout?.grid) layers.set(name, table && { number, table, layout: layout! });
  }
  return layers;
}

async function openLayer(database: Geodatabase, options: VectorOptions): Promise<VectorSource> {
  const { name } = database;
  const layers = await layersIn(database, options.layer);
  const chosen = chooseLayer(name, [...layers.keys()], options);
  const { number, table, layout } = layers.get(chosen) ?? {};
  if (!table)
    throw inputError(
      `${name}: the layer ${chosen} is compressed, or its file is missing. Uncompress it in ArcGIS, or copy the whole folder again.`,
    );
  const index = await database.open(number!, 'gdbtablx');
  // The object id only numbers the rows, so it is no attribute unless it is asked for.
  const id = objectIdName(layout!);
  const showsId = id !== undefined && id.toLowerCase() === options.id?.toLowerCase();
  const common = { name, layout: layout!, showsId, keepsZm: options.keepsZm === true };
  return {
    name,
    fields: [...(showsId ? [{ name: id, type: 'integer' } as const] : []), ...fieldsOf(layout!)],
    crs: crsOf(layout!.grid!.wkt),
    estimatedSize: PACKING * table.size,
    splits: (size) => splitsOf(table, index, common, size),
  };
}

export const readFileGdb: LayerReader = async (context, file, options) => {
  if (!file.isGeodatabase)
    throw inputError(
      `${file.name}: this is a part of a ${FORMAT}. Name its whole .gdb folder, or a zip of that.`,
    );
  const database = new Geodatabase(context, file.name, file.neighbours!);
  try {
    return [await openLayer(database, options)];
  } catch (error) {
    throw error instanceof RangeError ? damaged(database.name, FORMAT) : error;
  }
};
