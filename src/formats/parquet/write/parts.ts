import { clamp, inLots, sum } from '../../../columns/sort.js';
import { type Engine, kernel } from '../../../engine/engine.js';
import type { Chunks, RowChunks } from '../../../io/chunks.js';
import { type OutputFolder, writePart } from '../../../io/output-folder.js';
import type { RowFormat } from '../../encode/encoder.js';
import { dealByRange } from '../../encode/ranges.js';
import { inOrderOfKeys, mergeSorted, ROWS } from '../../encode/sorted.js';
import { layerSink } from '../../features/positions.js';
import { encodeGeoParquet, type GeoTable, geoTableOf, rulesFor } from '../../geoparquet/write.js';
import { type Held, isHeld } from '../../held-rows.js';
import type { Sink } from '../../sink.js';
import { parquetOfRows } from './rows.js';

// A folder of Parquet files. In the order of their names, they hold the rows that one file would.

const [SMALLEST_PART, LARGEST_PART] = [2 ** 16, 2 ** 27];

type Encoding = { format: RowFormat } | { geo: GeoTable };

const encode = (encoding: Encoding, rows: RowChunks): Chunks =>
  'geo' in encoding ? encodeGeoParquet(encoding.geo, rows) : parquetOfRows(encoding.format, rows);

export const writeParts = kernel<{ encoding: Encoding; draft: string; isSorted: boolean; firstPart: number }>(
  import.meta.url,
  'writeParts',
  ({ encoding, draft, isSorted, firstPart }) =>
    (task) => {
      const rows = isSorted ? mergeSorted(inOrderOfKeys(task.blocks(ROWS)), () => {}) : task.blocks(ROWS);
      return writePart(draft, firstPart + task.partition, encode(encoding, rows));
    },
);

async function writeHeld(
  engine: Engine,
  { datasets, isSorted }: Held,
  encoding: Encoding,
  draft: string,
): Promise<number> {
  const partBytes = clamp(engine.limits.taskMemory / 2, SMALLEST_PART, LARGEST_PART);
  const isOnePart = sum(datasets.flatMap(({ sizes }) => sizes)) <= partBytes;
  const inTurn = isOnePart
    ? [datasets]
    : (isSorted ? [await dealByRange(engine, datasets, partBytes)] : datasets).map((dataset) => [dataset]);
  let parts = 0;
  for (const rows of inTurn) {
    const tasks = isOnePart ? [] : inLots(rows[0].sizes, partBytes);
    const { results } = await engine.group(
      'write',
      writeParts,
      { encoding, draft, isSorted, firstPart: parts },
      { inputs: { [ROWS]: rows }, taskOf: (partition) => tasks[partition] ?? 0 },
    );
    parts += results.length;
  }
  return parts;
}

export async function writeFolder(
  engine: Engine,
  folder: OutputFolder,
  encoding: Encoding,
  rows: RowChunks,
): Promise<void> {
  const held = isHeld(rows) && (await rows.hold());
  const parts = held && (await folder.writeByTasks((draft) => writeHeld(engine, held, encoding, draft)));
  // Even an empty answer has its columns.
  if (!parts) await writePart(folder.draft, 0, encode(encoding, held ? [] : rows));
}

export const layerFolderSink = (engine: Engine, folder: OutputFolder): Sink =>
  layerSink(rulesFor(folder.name), (layer, records) =>
    writeFolder(engine, folder, { geo: geoTableOf(folder.name, layer) }, records),
  );
