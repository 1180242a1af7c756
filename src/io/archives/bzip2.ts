import type { Chunks } from '../chunks.js';

// bzip2 packs a block in four steps: runs of a byte are shortened, the bytes are permuted by the Burrows-Wheeler
// transform, each is replaced by its place in a move-to-front list, and those places get Huffman codes.
// They are undone here in the opposite order.

const STREAM_MAGIC = 0x425a68;
const [BLOCK_MAGIC, END_MAGIC] = [0x314159265359, 0x177245385090];
const LONGEST_CODE = 20;
/** So many symbols in a row have one table of codes. */
const GROUP_SYMBOLS = 50;
const LOOKUP_BITS = 10;
/** No block is longer, so one is never left half decoded for want of input. */
const MOST_PACKED_BYTES = (900_000 * LONGEST_CODE) / 8 + 2 ** 17;

const CRC_TABLE = Int32Array.from({ length: 256 }, (_, byte) => {
  let crc = byte << 24;
  for (let bit = 0; bit < 8; bit++) crc = (crc << 1) ^ (crc < 0 ? 0x04c11db7 : 0);
  return crc;
});

function checksumOf(bytes: Uint8Array): number {
  let crc = -1;
  for (let at = 0; at < bytes.length; at++) crc = (crc << 8) ^ CRC_TABLE[(crc >>> 24) ^ bytes[at]];
  return ~crc;
}

const broken = (): Error => new Error('a block cannot be decoded');

/** Reads bits, the highest of each byte first. */
class Bits {
  /** Four zeros follow the input, so that a look ahead stays within it. */
  private bytes = Buffer.alloc(4);
  private at = 0;

  get bytesLeft(): number {
    return this.bytes.length - 4 - (this.at >>> 3);
  }

  append(chunks: Uint8Array[]): void {
    this.bytes = Buffer.concat([this.bytes.subarray(this.at >>> 3, -4), ...chunks, new Uint8Array(4)]);
    this.at &= 7;
  }

  /** Up to 24 bits. */
  peek(count: number): number {
    const { bytes, at } = this;
    const first = at >>> 3;
    const word = (bytes[first] << 24) | (bytes[first + 1] << 16) | (bytes[first + 2] << 8) | bytes[first + 3];
    return (word << (at & 7)) >>> (32 - count);
  }

  skip(count: number): void {
    if ((this.at += count) > 8 * (this.bytes.length - 4)) throw new Error('it ends within a block');
  }

  take(count: number): number {
    const value = this.peek(count);
    this.skip(count);
    return value;
  }

  takeChecksum(): number {
    return (this.take(16) << 16) | this.take(16);
  }

  skipToByte(): void {
    this.skip(-this.at & 7);
  }
}

/** A canonical Huffman code, from the lengths of its symbols' codes. */
class Code {
  /** The symbols in the order of their codes. */
  private readonly symbols: number[] = [];
  /** By length: the first code that is too high for it, and what to add to a code for its place in `symbols`. */
  private readonly limits = new Int32Array(LONGEST_CODE + 1);
  private readonly shifts = new Int32Array(LONGEST_CODE + 1);
  /** By its first bits, a short code's symbol times 32, plus its length. */
  private readonly lookup = new Uint16Array(2 ** LOOKUP_BITS);

  constructor(lengths: readonly number[]) {
    for (let length = 1, code = 0; length <= LONGEST_CODE; length++, code *= 2) {
      this.shifts[length] = this.symbols.length - code;
      const spare = LOOKUP_BITS - length;
      for (let symbol = -1; (symbol = lengths.indexOf(length, symbol + 1)) >= 0; code++) {
        this.symbols.push(symbol);
        if (spare >= 0) this.lookup.fill(32 * symbol + length, code << spare, (code + 1) << spare);
      }
      this.limits[length] = code;
    }
  }

  read(bits: Bits): number {
    const short = this.lookup[bits.peek(LOOKUP_BITS)];
    if (short !== 0) {
      bits.skip(short & 31);
      return short >> 5;
    }
    for (let length = LOOKUP_BITS + 1; length <= LONGEST_CODE; length++)
      if (bits.peek(length) < this.limits[length])
        return this.symbols[bits.take(length) + this.shifts[length]];
    throw broken();
  }
}

function moveToFront(list: Uint8Array, place: number): number {
  const value = list[place];
  for (; place > 0; place--) list[place] = list[place - 1];
  return (list[0] = value);
}

function readUsedBytes(bits: Bits): Uint8Array {
  const [ranges, used] = [bits.take(16), [] as number[]];
  for (let byte = 0; byte < 256; byte++)
    if (ranges & (0x8000 >> (byte >> 4)) && bits.take(1)) used.push(byte);
  return Uint8Array.from(used);
}

/** The code of each group of symbols. */
function readCodes(bits: Bits, symbols: number): Code[] {
  const order = Uint8Array.from({ length: bits.take(3) }, (_, table) => table);
  const tables = Array.from({ length: bits.take(15) }, () => {
    let place = 0;
    while (bits.take(1)) place++;
    if (place >= order.length) throw broken();
    return moveToFront(order, place);
  });
  const codes = Array.from(order, () => {
    let length = bits.take(5);
    const lengths = Array.from({ length: symbols }, () => {
      while (bits.take(1)) length += bits.take(1) ? -1 : 1;
      if (length < 1 || length > LONGEST_CODE) throw broken();
      return length;
    });
    return new Code(lengths);
  });
  return tables.map((table) => codes[table]);
}

/** Fills `block` with the transformed bytes, and gives how many there are. */
function readSymbols(bits: Bits, block: Uint32Array): number {
  const recent = readUsedBytes(bits);
  const end = recent.length + 1;
  let [length, run, digit] = [0, 0, 1];
  for (const code of readCodes(bits, end + 1)) {
    for (let left = GROUP_SYMBOLS; left > 0; left--) {
      const symbol = code.read(bits);
      // Symbols 0 and 1 are the digits 1 and 2 of a number in base two: how often the last byte comes again.
      if (symbol < 2) {
        run += digit * (symbol + 1);
        digit *= 2;
        if (length + run > block.length) throw broken();
        continue;
      }
      for (digit = 1; run > 0; run--) block[length++] = recent[0];
      if (symbol === end) return length;
      if (length === block.length) throw broken();
      block[length++] = moveToFront(recent, symbol - 1);
    }
  }
  throw broken();
}

/** Puts above each byte the place of the one that follows it in the text. This undoes the transform. */
function link(block: Uint32Array): void {
  const starts = new Int32Array(257);
  for (let at = 0; at < block.length; at++) starts[block[at] + 1]++;
  for (let byte = 1; byte < 256; byte++) starts[byte] += starts[byte - 1];
  for (let at = 0; at < block.length; at++) block[starts[block[at] & 255]++] |= at << 8;
}

/** Follows the links. After four equal bytes comes the number of further ones. */
function withRunsExpanded(block: Uint32Array, origin: number): Uint8Array {
  let text = Buffer.allocUnsafe(block.length + 2 ** 16);
  let [length, equal, last, entry] = [0, 0, -1, block[origin]];
  for (let left = block.length; left > 0; left--) {
    entry = block[entry >>> 8];
    const byte = entry & 255;
    if (equal === 4) {
      if (length + byte + left > text.length) text = Buffer.concat([text], 2 * text.length);
      for (let copies = byte; copies > 0; copies--) text[length++] = last;
      equal = 0;
    } else {
      equal = byte === last ? equal + 1 : 1;
      text[length++] = last = byte;
    }
  }
  return text.subarray(0, length);
}

function readBlock(bits: Bits, room: Uint32Array): Uint8Array {
  if (bits.take(1)) throw new Error('it has a randomised block, as only the oldest bzip2 wrote');
  const origin = bits.take(24);
  const block = room.subarray(0, readSymbols(bits, room));
  if (origin >= block.length) throw broken();
  link(block);
  return withRunsExpanded(block, origin);
}

/** Several streams may follow each other, as pbzip2 and Hadoop write them. */
export async function* bunzip2(chunks: Chunks): Chunks {
  const bits = new Bits();
  /** Both are those of the current stream, and there is no room between streams. */
  let [room, combined] = [undefined as Uint32Array | undefined, 0];
  let spare: Uint32Array | undefined;
  function* decodeDownTo(bytesLeft: number): Generator<Uint8Array> {
    while (bits.bytesLeft > bytesLeft) {
      if (!room) {
        const [magic, level] = [bits.take(24), bits.take(8) - 0x30];
        if (magic !== STREAM_MAGIC || level < 1 || level > 9) throw new Error('other bytes follow a stream');
        [room, combined] = [(spare ??= new Uint32Array(900_000)).subarray(0, 100_000 * level), 0];
      }
      const [magic, checksum] = [2 ** 24 * bits.take(24) + bits.take(24), bits.takeChecksum()];
      if (magic !== BLOCK_MAGIC && magic !== END_MAGIC) throw broken();
      const text = magic === BLOCK_MAGIC ? readBlock(bits, room) : undefined;
      if (checksum !== (text ? checksumOf(text) : combined))
        throw new Error('it does not match its checksum');
      combined = ((combined << 1) | (combined >>> 31)) ^ checksum;
      if (text) yield text;
      else {
        room = undefined;
        bits.skipToByte();
      }
    }
  }
  let [held, heldBytes] = [[] as Uint8Array[], 0];
  for await (const chunk of chunks) {
    held.push(chunk);
    if ((heldBytes += chunk.length) < 2 ** 19) continue;
    bits.append(held);
    [held, heldBytes] = [[], 0];
    yield* decodeDownTo(MOST_PACKED_BYTES);
  }
  bits.append(held);
  yield* decodeDownTo(0);
  if (room) throw new Error('it ends within a stream');
}
