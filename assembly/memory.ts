// Memory is handed out in order, and taken back all at once when the next piece of work begins.

/** Throws, in `src/columns/workspace.ts`. */
declare function outOfMemory(): void;

/** Past the routines' fixed tables. */
const BASE = (<i32>__heap_base + 63) & ~63;
/** Loops load and store many bytes at a time, and so may run this far past the end of anything. */
const SLACK: i32 = 80;

let top: i32 = BASE;

export function reset(): void {
  top = BASE;
}

/** Takes back an allocation, and all that came after it. */
export function release(start: i32): void {
  top = start;
}

/** The bytes are not cleared. */
export function allocate(size: i32): i32 {
  const start = top;
  const end = (<u64>start + size + SLACK + 15) & ~(<u64>15);
  const missing = <i32>((end + 0xffff) >> 16) - memory.size();
  if (missing > 0 && memory.grow(max(missing, 64)) < 0) outOfMemory();
  top = <i32>end;
  return start;
}

export function allocateZeroed(size: i32): i32 {
  const start = allocate(size);
  memory.fill(start, 0, size);
  return start;
}

export function shrinkLast(start: i32, size: i32): void {
  top = start;
  allocate(size);
}

export function byteAt(at: i32): u32 {
  return load<u8>(at);
}

export function item(array: i32, index: i32): i32 {
  return load<i32>(array + (index << 2));
}

export function setItem(array: i32, index: i32, value: i32): void {
  store<i32>(array + (index << 2), value);
}

/** Returns where the copy ends. It writes up to 16 bytes past that. */
export function copyText(to: i32, from: i32, length: i32): i32 {
  v128.store(to, v128.load(from));
  for (let at: i32 = 16; at < length; at += 16) v128.store(to + at, v128.load(from + at));
  return to + length;
}
