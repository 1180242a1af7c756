import { isOffsetName, withOffset, withoutOffset } from '../china.js';
import { BadGeometry, type Path } from '../geometry.js';
import { type Library, library } from './library.js';

/**
 * A pipeline of PROJ's, which runs without the database, or the name of one of China's offsets, which it takes off.
 * It is plain data, so it can go to any task.
 */
export interface Step {
  readonly pipeline: string;
  readonly direction: 1 | -1;
}

export const forwards = (pipeline: string): Step[] =>
  pipeline === '+proj=noop' ? [] : [{ pipeline, direction: 1 }];

export const backwards = (steps: readonly Step[]): Step[] =>
  steps.map(({ pipeline, direction }) => ({ pipeline, direction: -direction as 1 | -1 })).reverse();

const POSITIONS_A_CALL = 4096;
const POSITION_BYTES = 16;
const MOST_PIPELINES = 1024;

let prepared: { proj: Library; buffer: number; pipelines: Map<string, number> } | undefined;

function handleOf(pipeline: string): number {
  const { proj, pipelines } = prepared!;
  let handle = pipelines.get(pipeline);
  if (handle !== undefined) return handle;
  if (pipelines.size >= MOST_PIPELINES) {
    for (const old of pipelines.values()) proj.module._proj_destroy(old);
    pipelines.clear();
  }
  const text = proj.module.stringToNewUTF8(pipeline);
  handle = proj.module._proj_create(proj.context, text);
  proj.module._free(text);
  pipelines.set(pipeline, handle);
  return handle;
}

function throughProj(steps: readonly Step[], path: Path): Path | undefined {
  const proj = library();
  const { module } = proj;
  if (prepared?.proj !== proj)
    prepared = { proj, buffer: module._malloc(POSITIONS_A_CALL * POSITION_BYTES), pipelines: new Map() };
  const { buffer } = prepared;
  const [first, moved] = [buffer / 8, [] as Path];
  for (let start = 0; start < path.length; start += 2 * POSITIONS_A_CALL) {
    const length = Math.min(path.length - start, 2 * POSITIONS_A_CALL);
    let heap = module.HEAPF64;
    for (let at = 0; at < length; at++) heap[first + at] = path[start + at];
    const [x, y] = [buffer, buffer + 8].map((address) => [address, POSITION_BYTES, length / 2]);
    for (const { pipeline, direction } of steps) {
      const handle = handleOf(pipeline);
      if (!handle) return undefined;
      module._proj_trans_generic(handle, direction, ...x, ...y, 0, 0, 0, 0, 0, 0);
    }
    // The memory may have grown.
    heap = module.HEAPF64;
    for (let at = 0; at < length; at++) {
      if (!Number.isFinite(heap[first + at])) return undefined;
      moved.push(heap[first + at]);
    }
  }
  return moved;
}

/** The path after the steps. Undefined if they cannot place one of its positions. */
export function tryFollowing(steps: readonly Step[], path: Path | undefined): Path | undefined {
  if (steps.length === 0 || !path) return path;
  const [{ pipeline, direction }] = steps;
  if (isOffsetName(pipeline))
    return tryFollowing(steps.slice(1), (direction > 0 ? withoutOffset : withOffset)(pipeline, path));
  const offset = steps.findIndex((step) => isOffsetName(step.pipeline));
  if (offset < 0) return throughProj(steps, path);
  return tryFollowing(steps.slice(offset), throughProj(steps.slice(0, offset), path));
}

export function following(steps: readonly Step[], path: Path): Path {
  const moved = tryFollowing(steps, path);
  if (!moved) throw new BadGeometry('bad_position');
  return moved;
}
