import { byteAt, copyText } from '../memory';

// Snappy's and LZ4's blocks. Each routine returns where its output ends, or -1 if the block is damaged.

/** Repeats the bytes that begin `distance` back. It writes up to 16 bytes past their end. */
function repeat(to: i32, distance: i32, length: i32): void {
  if (distance >= 16) copyText(to, to - distance, length);
  else if (distance >= 8)
    for (let at = to; at < to + length; at += 8) store<u64>(at, load<u64>(at - distance));
  else for (let at = to; at < to + length; at++) store<u8>(at, byteAt(at - distance));
}

export function unsnappy(at: i32, end: i32, start: i32, limit: i32): i32 {
  let to = start;
  while (at < end && byteAt(at++) >= 0x80);
  while (at < end) {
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
    if (<u32>length <= min<u32>(distance, 16)) v128.store(to, v128.load(to - distance));
    else repeat(to, distance, length);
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
