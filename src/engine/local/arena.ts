/// <reference lib="es2024.sharedmemory" />
const MAX_PAGES = 32_768;
const GROWTH_BYTES = 2 ** 25;

export interface SharedArena {
  readonly memory: SharedArrayBuffer;
  readonly pageSize: number;
  /** One byte a page: 1 while it is in use. */
  readonly used: Uint8Array;
  readonly lock: Int32Array;
}

/** Left by the last run. The collector is slow to free it, and its pages are already touched. */
let spare: WeakRef<SharedArrayBuffer> | undefined;

export function retireArena({ memory }: SharedArena): void {
  spare = new WeakRef(memory);
}

function memoryOf(size: number): SharedArrayBuffer {
  const memory = spare?.deref();
  if (!memory || memory.maxByteLength < size) return new SharedArrayBuffer(0, { maxByteLength: size });
  spare = undefined;
  return memory;
}

/**
 * Shared memory that every thread allocates from. The garbage collector frees a shared buffer only
 * when all threads happen to have collected it, so one buffer is reused instead. It grows as it is used:
 * the system counts even untouched pages against a process that starts a child.
 */
export function createArena(size: number): SharedArena {
  const pageSize = Math.max(1, Math.ceil(size / MAX_PAGES / 64)) * 64;
  const pages = Math.floor(size / pageSize);
  try {
    return {
      memory: memoryOf(pages * pageSize),
      pageSize,
      used: new Uint8Array(new SharedArrayBuffer(pages)),
      lock: new Int32Array(new SharedArrayBuffer(4)),
    };
  } catch (error) {
    // More than the system will reserve: the rest spills.
    if (error instanceof RangeError && size > 2 ** 20) return createArena(size / 2);
    throw error;
  }
}

/** False if the system has no more to give. */
function growTo(memory: SharedArrayBuffer, length: number): boolean {
  try {
    if (length > memory.byteLength) memory.grow(Math.min(length + GROWTH_BYTES, memory.maxByteLength));
    return true;
  } catch {
    return false;
  }
}

/** The offset of the first free run of `size` bytes, now taken, or -1 if there is none. */
export function allocate({ memory, pageSize, used, lock }: SharedArena, size: number): number {
  const pages = Math.ceil(size / pageSize);
  while (Atomics.compareExchange(lock, 0, 0, 1) !== 0);
  let start = used.indexOf(0);
  while (start >= 0) {
    const next = used.subarray(start, start + pages).indexOf(1);
    if (next < 0) break;
    start = used.indexOf(0, start + next);
  }
  const fits = start >= 0 && start + pages <= used.length && growTo(memory, (start + pages) * pageSize);
  if (fits) used.fill(1, start, start + pages);
  Atomics.store(lock, 0, 0);
  return fits ? start * pageSize : -1;
}

export function free({ pageSize, used }: SharedArena, offset: number, size: number): void {
  used.fill(0, offset / pageSize, Math.ceil((offset + size) / pageSize));
}
