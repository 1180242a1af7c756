import { hashText, intern } from './dictionary';
import { allocate, allocateZeroed, byteAt, copyText, item, setItem } from './memory';

// A record is a key's length and bytes, a payload of fixed size, and some texts, each after its length.
// A block is the number of its piece, then records.

/** Keys this long have their length in the four bytes that follow. */
const LONG_KEY: i32 = 255;

/** The fields of a partition's buffer. */
const START = 0;
const END = 4;
const LIMIT = 8;
const BUFFER: i32 = 12;

export function newPartitions(count: i32, capacity: i32, piece: i32): i32 {
  const buffers = allocate(BUFFER * count);
  for (let buffer = buffers; buffer < buffers + BUFFER * count; buffer += BUFFER) {
    const start = allocate(4 + capacity);
    store<i32>(start, piece);
    store<i32>(buffer, start, START);
    store<i32>(buffer, start + 4, END);
    store<i32>(buffer, start + 4 + capacity, LIMIT);
  }
  return buffers;
}

function grow(buffer: i32, more: i32): void {
  const length = load<i32>(buffer, END) - load<i32>(buffer, START);
  const start = allocate(2 * length + more);
  memory.copy(start, load<i32>(buffer, START), length);
  store<i32>(buffer, start, START);
  store<i32>(buffer, start + length, END);
  store<i32>(buffer, start + 2 * length + more, LIMIT);
}

/**
 * Adds the kept rows to the buffers of their keys' partitions. `fields` has three numbers for each
 * column of the payload: where it is, the size of its items, and how many bytes of each to keep.
 * `texts` has three for each text: its starts, its ends, and how far past them it lies.
 */
export function appendRecords(
  buffers: i32,
  partitions: i32,
  keyStarts: i32,
  keyEnds: i32,
  kept: i32,
  count: i32,
  fields: i32,
  fieldCount: i32,
  texts: i32,
  textCount: i32,
): void {
  for (let row: i32 = 0; row < count; row++) {
    if (byteAt(kept + row) == 0) continue;
    const key = item(keyStarts, row);
    const length = item(keyEnds, row) - key;
    // High bits choose the partition, as the low ones are to find the key within it.
    const buffer = buffers + BUFFER * ((inline.always(hashText(key, length)) >> 20) & (partitions - 1));
    let most = 5 + length + 8 * fieldCount;
    for (let text = texts; text < texts + 12 * textCount; text += 12)
      most += 4 + item(item(text, 1), row) - item(item(text, 0), row);
    if (load<i32>(buffer, END) + most > load<i32>(buffer, LIMIT)) grow(buffer, most);

    let at = load<i32>(buffer, END);
    store<u8>(at++, min(length, LONG_KEY));
    if (length >= LONG_KEY) {
      store<i32>(at, length);
      at += 4;
    }
    at = inline.always(copyText(at, key, length));
    for (let field = fields; field < fields + 12 * fieldCount; field += 12) {
      store<u64>(at, load<u64>(item(field, 0) + row * item(field, 1)));
      at += item(field, 2);
    }
    for (let text = texts; text < texts + 12 * textCount; text += 12) {
      const start = item(item(text, 0), row);
      store<i32>(at, item(item(text, 1), row) - start);
      at = inline.always(copyText(at + 4, start + item(text, 2), load<i32>(at)));
    }
    store<i32>(buffer, at, END);
  }
}

function keyLength(record: i32): i32 {
  return byteAt(record) == LONG_KEY ? load<i32>(record + 1) : byteAt(record);
}

function keyOf(record: i32): i32 {
  return record + (byteAt(record) == LONG_KEY ? 5 : 1);
}

function afterTexts(at: i32, count: i32): i32 {
  for (; count > 0; count--) at += 4 + load<i32>(at);
  return at;
}

/** Keeps only the records whose keys belong to one of several passes. Returns the block's new length. */
export function keepPass(
  block: i32,
  length: i32,
  payloadBytes: i32,
  textCount: i32,
  pass: i32,
  passes: i32,
): i32 {
  let to = block + 4;
  for (let record = to; record < block + length;) {
    const size = afterTexts(keyOf(record) + keyLength(record) + payloadBytes, textCount) - record;
    if (((hashText(keyOf(record), keyLength(record)) * 0x7feb352d) >>> 12) % passes == pass) {
      memory.copy(to, record, size);
      to += size;
    }
    record += size;
  }
  return to - block;
}

/** Lists the number of each record's key, and the offset of its payload. Returns how many there are. */
export function readRecords(
  block: i32,
  length: i32,
  payloadBytes: i32,
  textCount: i32,
  dictionary: i32,
  keys: i32,
  payloads: i32,
): i32 {
  let count: i32 = 0;
  for (let record = block + 4; record < block + length; count++) {
    const payload = keyOf(record) + keyLength(record);
    setItem(keys, count, inline.always(intern(dictionary, keyOf(record), keyLength(record))));
    setItem(payloads, count, payload - block);
    record = afterTexts(payload + payloadBytes, textCount);
  }
  return count;
}

/** Replaces each record's key by its place when records are grouped by key. Returns where each key's begin. */
export function placeRecords(keys: i32, count: i32, keyCount: i32): i32 {
  // Placing a key's records moves its start to the next key's, so the starts are kept one place up.
  const starts = allocateZeroed(4 * (keyCount + 2));
  for (let i: i32 = 0; i < count; i++)
    setItem(starts, item(keys, i) + 2, item(starts, item(keys, i) + 2) + 1);
  for (let key: i32 = 2; key <= keyCount; key++)
    setItem(starts, key, item(starts, key) + item(starts, key - 1));
  for (let i: i32 = 0; i < count; i++) {
    const place = item(starts, item(keys, i) + 1);
    setItem(starts, item(keys, i) + 1, place + 1);
    setItem(keys, i, place);
  }
  return starts;
}

/** Copies the double at `base` plus each payload's offset to its record's place in a column. */
export function gatherDoubles(base: i32, payloads: i32, places: i32, count: i32, column: i32): void {
  for (let i: i32 = 0; i < count; i++)
    store<f64>(column + 8 * item(places, i), load<f64>(base + item(payloads, i)));
}

/** Notes at each record's place where one of its texts lies. `base` plus a payload's offset is its end. */
export function gatherTexts(
  base: i32,
  payloads: i32,
  places: i32,
  count: i32,
  text: i32,
  starts: i32,
  ends: i32,
): void {
  for (let i: i32 = 0; i < count; i++) {
    const at = afterTexts(base + item(payloads, i), text);
    setItem(starts, item(places, i), at + 4);
    setItem(ends, item(places, i), at + 4 + load<i32>(at));
  }
}
