import { mkdirSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { aligned } from '../../columns/block.js';
import { sum } from '../../columns/sort.js';
import { CitytraceError } from '../../errors.js';
import type { Chunks, RowChunks } from '../../io/chunks.js';
import { spool } from '../../io/spool.js';
import { writeFromTask } from '../../io/task-file.js';
import type { TempFolder } from '../../io/temp.js';
import { type Dataset, type Engine, kernel } from '../engine.js';
import { bytesOf } from '../splits.js';
import type { BlockFile } from './protocol.js';
import type { Session } from './session.js';

/** Below this, a broadcast is not worth a stage of its own, and passes through the driver. */
const SMALL_BYTES = 2 ** 23;

async function* padded(blocks: RowChunks, lengths: number[]): Chunks {
  for await (const block of blocks) {
    lengths.push(block.length);
    yield block;
    if (block.length % 8 !== 0) yield new Uint8Array(aligned(block.length) - block.length);
  }
}

export function readBlockFile({ path, lengths }: BlockFile): Uint8Array[] {
  const bytes = bytesOf({ path, ranges: [[0, sum(lengths.map(aligned))]] });
  let at = 0;
  return lengths.map((length) => bytes.subarray(at, (at += aligned(length)) - aligned(length) + length));
}

export const publish = kernel<{ folder: string }, BlockFile>(
  import.meta.url,
  'publish',
  ({ folder }) =>
    async (task) => {
      const lengths: number[] = [];
      await writeFromTask(folder, String(task.partition), padded(task.blocks('blocks'), lengths));
      return { path: `${folder}/${task.partition}`, lengths };
    },
);

/** Puts a dataset where every task can read it. */
export async function broadcastFiles(
  engine: Engine,
  session: Session,
  temp: TempFolder,
  blocks: Dataset,
): Promise<BlockFile[]> {
  if (sum(blocks.sizes) > SMALL_BYTES) {
    const [staged, here] = [await session.newStagingFolder(), resolve(temp.newFile(''))];
    if (staged === undefined) mkdirSync(here);
    try {
      return (await engine.group('broadcast', publish, { folder: staged ?? here }, { inputs: { blocks } }))
        .results;
    } catch (error) {
      // A cluster with no file system of its own may not share this machine's folder either.
      if (staged !== undefined || !(error instanceof CitytraceError)) throw error;
    }
  }
  const lengths: number[] = [];
  const { path } = await spool({ temp }, padded(engine.ordered([blocks]), lengths));
  await session.call('ship', { path: resolve(path) });
  return [{ path: basename(path), lengths }];
}
