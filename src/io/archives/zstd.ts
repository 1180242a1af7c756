import { Decompress } from 'fzstd';
import { bufferOf } from '../../columns/bytes.js';
import { inputError } from '../../errors.js';
import type { Chunks } from '../chunks.js';
import { Xxh64 } from './xxh64.js';

// Two libraries serve here. `zstddec` is zstd's own decoder and the faster, but in a stream it neither reports damage
// nor frees its window when stopped early, so it gets only bytes that are in memory whole. `fzstd` decodes a stream's
// blocks, but checks neither a frame's size nor its checksum. So the frames of a stream are walked here.

const [FRAME_MAGIC, SKIPPABLE_MAGIC] = [0xfd2fb528, 0x184d2a50];
const [SINGLE_SEGMENT, HAS_CHECKSUM] = [0x20, 0x04];
const REPEATED_BYTE_BLOCK = 1;
/** What the zstd command itself takes unasked. */
const MAX_WINDOW = 2 ** 27;
const MAX_WHOLE_BYTES = 2 ** 30;

/** Gives a stream's bytes in the amounts that are asked for. */
class ByteSupply {
  private readonly chunks: AsyncIterator<Uint8Array>;
  private held: Uint8Array = new Uint8Array(0);

  constructor(chunks: Chunks) {
    this.chunks = chunks[Symbol.asyncIterator]();
  }

  async hasMore(): Promise<boolean> {
    while (this.held.length === 0) {
      const next = await this.chunks.next();
      if (next.done) return false;
      this.held = next.value;
    }
    return true;
  }

  async take(length: number): Promise<Uint8Array> {
    const bytes = new Uint8Array(length);
    for (let filled = 0; filled < length;) {
      if (!(await this.hasMore())) throw new Error('it ends within a frame');
      const part = this.held.subarray(0, length - filled);
      bytes.set(part, filled);
      filled += part.length;
      this.held = this.held.subarray(part.length);
    }
    return bytes;
  }

  async skip(length: number): Promise<void> {
    for (; length > 0; length -= 2 ** 16) await this.take(Math.min(length, 2 ** 16));
  }

  close(): unknown {
    return this.chunks.return?.();
  }
}

const numberIn = (bytes: Uint8Array): number => bytes.reduceRight((value, byte) => 256 * value + byte, 0);

interface FrameHeader {
  readonly bytes: Uint8Array;
  readonly size?: number;
  readonly window: number;
  readonly hasChecksum: boolean;
}

async function readHeader(supply: ByteSupply, magic: Uint8Array): Promise<FrameHeader> {
  const [flags] = await supply.take(1);
  const isSingle = (flags & SINGLE_SEGMENT) !== 0;
  const sizeBytes = flags >> 6 ? 1 << (flags >> 6) : Number(isSingle);
  const rest = await supply.take(Number(!isSingle) + [0, 1, 2, 4][flags & 3] + sizeBytes);
  const size = sizeBytes ? numberIn(rest.subarray(-sizeBytes)) + (sizeBytes === 2 ? 256 : 0) : undefined;
  return {
    bytes: Uint8Array.of(...magic, flags, ...rest),
    size,
    window: isSingle ? size! : 2 ** (7 + (rest[0] >> 3)) * (8 + (rest[0] & 7)),
    hasChecksum: (flags & HAS_CHECKSUM) !== 0,
  };
}

async function* expandFrame(supply: ByteSupply, { bytes, size, hasChecksum }: FrameHeader): Chunks {
  const [hash, ready] = [new Xxh64(), [] as Uint8Array[]];
  let given = 0;
  const decoder = new Decompress((block) => {
    if (hasChecksum) hash.add(block);
    given += block.length;
    if (block.length > 0) ready.push(block);
  });
  for (let before = bytes, isLast = false; !isLast; before = new Uint8Array(0)) {
    const start = await supply.take(3);
    const fields = numberIn(start);
    isLast = (fields & 1) === 1;
    const length = ((fields >> 1) & 3) === REPEATED_BYTE_BLOCK ? 1 : fields >> 3;
    const block = await supply.take(length + (isLast && hasChecksum ? 4 : 0));
    decoder.push(Uint8Array.of(...before, ...start));
    decoder.push(block, isLast);
    if (isLast && hasChecksum && hash.lowHalf() !== bufferOf(block).readUInt32LE(length))
      throw new Error('it does not match its checksum');
    if (isLast && given !== (size ?? given)) throw new Error('it does not have its stated size');
    yield* ready.splice(0);
  }
}

export async function* unzstd(chunks: Chunks, name: string): Chunks {
  const supply = new ByteSupply(chunks);
  try {
    while (await supply.hasMore()) {
      const magic = await supply.take(4);
      if ((numberIn(magic) & ~15) === SKIPPABLE_MAGIC) {
        await supply.skip(numberIn(await supply.take(4)));
        continue;
      }
      if (numberIn(magic) !== FRAME_MAGIC) throw new Error('other bytes follow a frame');
      const header = await readHeader(supply, magic);
      if (header.window > MAX_WINDOW)
        throw inputError(
          `${name}: the zstd data needs a window of over 128 MiB. Pipe it in with zstd -dc --long=31.`,
        );
      yield* expandFrame(supply, header);
    }
  } finally {
    await supply.close();
  }
}

/**
 * Loads a function that expands frames in memory, and verifies their checksums. It throws if they are damaged, or
 * come to more than `size` or 1 GiB. Without `size`, they must not be empty.
 */
export async function zstdDecompressor(): Promise<(bytes: Uint8Array, size?: number) => Uint8Array> {
  const decoder = new (await import('zstddec')).ZSTDDecoder();
  await decoder.init();
  return (bytes, size) => {
    if (size === 0) return new Uint8Array(0);
    // The library gives nothing both for damage and for want of room.
    const most = Math.min(size ?? Infinity, MAX_WHOLE_BYTES);
    for (let room = size ?? 16 * bytes.length + 1024; room < 4 * most; room *= 4) {
      const expanded = decoder.decode(bytes, Math.min(room, most));
      if (expanded.length > 0) return expanded;
    }
    throw new Error('the zstd data is damaged, or too large');
  };
}
