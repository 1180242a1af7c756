import { viewOf } from '../../columns/bytes.js';
import type { Split } from '../../engine/engine.js';
import type { Crs } from '../../geo/crs-plain.js';
import { crsOf, crsOfCode } from '../../geo/crs.js';
import { seekable } from '../../io/spool.js';
import { damaged } from '../features/source.js';
import type { LayerReader } from '../format.js';
import { FileWindow } from '../features/window.js';
import { type FeatureRange, NUMBERS, opener } from './decode.js';
import { COLUMN, CRS, DEFAULT_NODE_SIZE, HEADER, MAGIC } from './schema.js';
import { Table } from './table.js';

const FORMAT = 'FlatGeobuf file';
const NODE_BYTES = 40;

/** Of a packed R-tree, which has a root even over one feature. */
function indexBytes(features: number, nodeSize: number): number {
  if (features === 0 || nodeSize === 0) return 0;
  let [level, nodes] = [features, features];
  do nodes += level = Math.ceil(level / Math.max(2, nodeSize));
  while (level > 1);
  return NODE_BYTES * nodes;
}

function systemOf(crs: Table | undefined): Crs | undefined {
  if (!crs) return undefined;
  const code = crs.place(CRS.code) && crs.view.getInt32(crs.place(CRS.code), true);
  if (code && /^(epsg)?$/i.test(crs.text(CRS.org))) return crsOfCode(code);
  return crs.text(CRS.wkt) ? crsOf(crs.text(CRS.wkt)) : undefined;
}

export const readFlatGeobuf: LayerReader = async (context, input) => {
  const { name } = input;
  const file = new FileWindow(await seekable(context, input), name, FORMAT);
  try {
    const view = viewOf(file.read(MAGIC.length + 4, file.integer(MAGIC.length, true)));
    const header = new Table(view, 0);
    const [countAt, nodeSizeAt] = [header.place(HEADER.count), header.place(HEADER.nodeSize)];
    const count = countAt && Number(view.getBigUint64(countAt, true));
    const nodeSize = nodeSizeAt ? view.getUint16(nodeSizeAt, true) : DEFAULT_NODE_SIZE;
    const first = MAGIC.length + 4 + view.byteLength + indexBytes(count, nodeSize);
    if (first > file.size) throw damaged(name, FORMAT);
    const columns = header.tables(HEADER.columns);
    const [types, geometryType] = [columns.map((one) => one.byte(COLUMN.type)), header.byte(HEADER.type)];

    /** Only a feature's length tells where the next begins. */
    function* splits(size: number): Generator<Split> {
      let row = 0;
      for (let start = first, end; start < file.size; start = end) {
        const part: FeatureRange = { types, geometryType, firstRow: row + 1 };
        for (end = start; end < file.size && end - start < size; row++) end += 4 + file.integer(end, true);
        if (end > file.size) throw damaged(name, FORMAT);
        yield { content: { path: file.path, ranges: [[start, end]] }, part, opener };
      }
      if (row < count) throw damaged(name, FORMAT);
    }
    const fields = columns.map((column, at) => ({
      name: column.text(COLUMN.name),
      type: NUMBERS[types[at]]?.[0] ?? 'text',
    }));
    const crs = systemOf(header.table(HEADER.crs));
    return [{ name, fields, crs, estimatedSize: file.size - first, splits }];
  } catch (error) {
    throw error instanceof RangeError ? damaged(name, FORMAT) : error;
  }
};
