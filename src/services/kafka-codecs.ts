import { gunzipSync } from 'node:zlib';
import { bufferOf } from '../columns/bytes.js';

async function unsnappy(bytes: Buffer): Promise<Buffer> {
  const { uncompress } = await import('snappyjs');
  if (bytes.toString('latin1', 0, 8) !== '\x82SNAPPY\0') return uncompress(bytes);
  // Java frames its blocks.
  const blocks: Buffer[] = [];
  for (let at = 16, end; at < bytes.length; at = end)
    blocks.push(uncompress(bytes.subarray(at + 4, (end = at + 4 + bytes.readInt32BE(at)))));
  return Buffer.concat(blocks);
}

const [HAS_SIZE, HAS_BLOCK_SUMS, STORED] = [0x08, 0x10, 2 ** 31];

/** The frame is walked here, as the library misreads one whose blocks have checksums. */
async function unlz4(bytes: Buffer): Promise<Buffer> {
  const { decompressBlock } = (await import('lz4js')).default;
  const [flags, mostInBlock] = [bytes[4], 2 ** (8 + 2 * (bytes[5] >> 4))];
  let [out, length] = [Buffer.alloc(0), 0];
  for (let at = flags & HAS_SIZE ? 15 : 7, head; (head = bytes.readUInt32LE(at)) > 0;) {
    const [start, size] = [at + 4, head % STORED];
    // No byte of a block stands for more than 255.
    const room = length + Math.min(mostInBlock, 255 * size);
    if (room > out.length) out = Buffer.concat([out], room + length);
    if (head >= STORED) length += bytes.copy(out, length, start, start + size);
    else length = decompressBlock(bytes, out, start, size, length);
    at = start + size + (flags & HAS_BLOCK_SUMS ? 4 : 0);
  }
  return out.subarray(0, length);
}

/** What unpacks a batch's records, by the number in its attributes. */
export const CODECS: readonly ((bytes: Buffer) => Buffer | Promise<Buffer>)[] = [
  (bytes) => bytes,
  (bytes) => gunzipSync(bytes),
  unsnappy,
  unlz4,
  async (bytes) => bufferOf((await (await import('../io/archives/zstd.js')).zstdDecompressor())(bytes)),
];
