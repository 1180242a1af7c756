import { createReadStream } from 'node:fs';
import { DoubleList, IntList } from '../../columns/lists.js';
import { firstWhere } from '../../columns/sort.js';
import { inputError } from '../../errors.js';
import { WGS84 } from '../../geo/crs-plain.js';
import { geometryOf, type Path } from '../../geo/geometry.js';
import type { Chunks } from '../../io/chunks.js';
import { seekable } from '../../io/spool.js';
import { chunksOfRows, type Row } from '../features/records.js';
import { spoolRecords } from '../features/spooled.js';
import type { LayerReader } from '../format.js';
import { isOpenToCars, oneWayOf } from './driving.js';
import type { ElementReader, ElementVisitor } from './elements.js';

// An extract is a layer of the roads that are open to cars. It is read twice, for the ways and then for their
// nodes, so that memory goes only to those.

const FIELDS = [
  { name: 'road', type: 'integer' },
  { name: 'oneway', type: 'text' },
  { name: 'highway', type: 'text' },
  { name: 'name', type: 'text' },
] as const;

type Visit = (visitor: ElementVisitor) => Promise<void>;

interface Ways {
  readonly values: Row[2][];
  /** Way `w` has the nodes `starts[w] .. starts[w + 1]`. */
  readonly starts: Int32Array;
  readonly nodes: Float64Array;
}

async function waysOf(visit: Visit): Promise<Ways> {
  const [values, starts, all] = [[] as Row[2][], IntList.of(0), new DoubleList()];
  await visit({
    way(id, tags, nodes) {
      if (!isOpenToCars(tags)) return;
      values.push([id, oneWayOf(tags), tags.get('highway')!, tags.get('name') ?? null]);
      for (const node of nodes) all.push(node);
      starts.push(all.length);
    },
  });
  return { values, starts: starts.contents(), nodes: all.contents() };
}

/** The position of a node, or NaN if the file lacks it. */
async function positionsOf(visit: Visit, nodes: Float64Array): Promise<(node: number) => Float64Array> {
  const ids = nodes.slice().sort();
  const xy = new Float64Array(2 * ids.length).fill(NaN);
  const placeOf = (node: number): number => firstWhere(0, ids.length, (at) => ids[at] >= node);
  await visit({
    node(id, lon, lat) {
      const at = placeOf(id);
      if (ids[at] === id) xy.set([lon, lat], 2 * at);
    },
  });
  return (node) => xy.subarray(2 * placeOf(node)).subarray(0, 2);
}

/** A way that leaves the extract and comes back is several lines. */
function* rowsOf(
  { values, starts, nodes }: Ways,
  positionOf: (node: number) => Float64Array,
): Generator<Row> {
  for (let way = 0; way < values.length; way++) {
    const paths: Path[] = [[]];
    for (let at = starts[way]; at < starts[way + 1]; at++) {
      const position = positionOf(nodes[at]);
      if (Number.isNaN(position[0] + position[1])) paths.push([]);
      else paths[paths.length - 1].push(position[0], position[1]);
    }
    const parts = paths.filter((path) => path.length > 2).map((path) => [path]);
    if (parts.length > 0) yield [[way + 1], geometryOf(parts.length > 1 ? 5 : 2, parts), values[way]];
  }
}

export const roadsReader =
  (read: ElementReader): LayerReader =>
  async (context, file) => {
    const [{ name }, path] = [file, await seekable(context, file)];
    async function* chunks(): Chunks {
      for await (const chunk of createReadStream(path, { highWaterMark: 2 ** 20 })) {
        context.signal?.throwIfAborted();
        yield chunk;
      }
    }
    const visit: Visit = (visitor) => read(name, chunks(), visitor);
    const ways = await waysOf(visit);
    const rows = rowsOf(ways, await positionsOf(visit, ways.nodes));
    const { size, splits } = await spoolRecords(context, chunksOfRows(rows));
    if (size === 0)
      throw inputError(
        ways.values.length > 0
          ? `${name}: it has roads, but not their nodes. Export it with them.`
          : `${name}: it has no road that is open to cars. Check the export that made it.`,
      );
    return [{ name, fields: FIELDS, crs: WGS84, isFlat: true, isNetwork: true, estimatedSize: size, splits }];
  };
