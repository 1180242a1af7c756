import { byteAt, copyText } from '../memory';

// Snappy's and LZ4's blocks. Each routine returns where its output ends, or -1 if the block is damaged.

/** Repeats the bytes that begin `distance` back. It writes up to 16 bytes past their end. */
function repeat(to: i32, distance: i32, length: i32): void {
  if (distance >= 16) copyText(to, to - distance, length);
  else if (distance >= 8)
    for (let at = to; at < to + length; at += 8) store<u64>(at, load<u64>(at - distance));
  else for (let at = to; at < to + length; at++) store<u8>(at, byteAt(at - distance));
}

/** For each first byte of an element of Snappy: the bytes that it gives, those that it takes, and the top of its distance. */
const TAGS = <i32>memory.data(4 * 256);

function describeTags(): void {
  for (let tag: i32 = 0; tag < 256; tag++) {
    const kind = tag & 3;
    const size = kind == 3 ? 255 : kind == 1 ? 4 + ((tag >> 2) & 7) : (tag >> 2) + 1;
    const top = kind == 1 ? (tag & 0xe0) << 3 : 0;
    store<u32>(TAGS + 4 * tag, size | ((1 + (kind == 0 ? size : kind)) << 8) | (top << 16));
  }
}

export function unsnappy(at: i32, end: i32, start: i32, limit: i32): i32 {
  let to = start;
  while (at < end && byteAt(at++) >= 0x80);
  if (load<u32>(TAGS) == 0) describeTags();
  while (at < end) {
    // Short texts and short copies alternate at random, so one path without a branch takes both.
    while (at < end - 32 && to < limit - 16) {
      const word = load<u32>(at);
      const entry = load<u32>(TAGS + 4 * (word & 0xff));
      const isCopy = -(<i32>((word & 3) != 0));
      const back = (entry >> 16) + ((word >> 8) & (((<u32>1) << (8 * (word & 3))) - 1));
      const size = entry & 0xff;
      if ((<i32>(size > 16)) | (isCopy & ((<i32>(back < size)) | (<i32>(back > <u32>(to - start)))))) break;
      v128.store(to, v128.load(at + 1 + (isCopy & (to - back - at - 1))));
      to += size;
      at += (entry >> 8) & 0xff;
    }
    const tag = <i32>byteAt(at);
    const kind = tag & 3;
    const next = load<u32>(at + 1);
    let length = (tag >> 2) + 1;
    if (kind == 0) {
      if (length > 60) {
        at += length - 60;
        length = 1 + (next & ((<u32>-1) >> (8 * (64 - length))));
      }
      if (<u32>length > <u32>max(0, min(end - ++at, limit - to))) return -1;
      to = inline.always(copyText(to, at, length));
      at += length;
      continue;
    }
    let distance = select<u32>(next & 0xffff, next, kind == 2);
    distance = select<u32>(((tag & 0xe0) << 3) | (next & 0xff), distance, kind == 1);
    length = select<i32>(4 + ((tag >> 2) & 7), length, kind == 1);
    at += 1 + kind + <i32>(kind == 3);
    if (distance - 1 >= <u32>(to - start) || length > limit - to) return -1;
    repeat(to, distance, length);
    to += length;
  }
  return at == end ? to : -1;
}

export function unlz4(at: i32, end: i32, start: i32, limit: i32): i32 {
  let to = start;
  while (at < end) {
    const token = <i32>byteAt(at++);
    let length = token >> 4;
    for (let more = length == 15; more && at < end; more = byteAt(at++) == 255) length += byteAt(at);
    if (<u32>length > <u32>min(end - at, limit - to)) return -1;
    to = copyText(to, at, length);
    if ((at += length) == end) break;
    const distance = <u32>load<u16>(at);
    at += 2;
    length = 4 + (token & 15);
    for (let more = length == 19; more && at < end; more = byteAt(at++) == 255) length += byteAt(at);
    if (distance - 1 >= <u32>(to - start) || <u32>length > <u32>(limit - to)) return -1;
    repeat(to, distance, length);
    to += length;
  }
  return at == end ? to : -1;
}
