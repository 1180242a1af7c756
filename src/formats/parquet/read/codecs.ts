import { brotliDecompressSync, gunzipSync } from 'node:zlib';
import { bufferOf, copyInto, copyOf } from '../../../columns/bytes.js';
import { wasm } from '../../../columns/workspace.js';
import { inputError } from '../../../errors.js';
import { printable } from '../../../wording.js';

/** Fills `target` from `source`, both in the workspace. False, or an error, if it does not fill it exactly. */
export type Inflate = (source: Uint8Array, target: Uint8Array) => boolean;

const endOf = ({ byteOffset, length }: Uint8Array): number => byteOffset + length;

const inWorkspace =
  (routine: typeof wasm.unsnappy): Inflate =>
  (source, target) =>
    routine(source.byteOffset, endOf(source), target.byteOffset, endOf(target)) === endOf(target);

const copying =
  (inflate: (source: Uint8Array, size: number) => Uint8Array): Inflate =>
  (source, target) => {
    const bytes = inflate(copyOf(source), target.length);
    return bytes.length === target.length && copyInto(target, 0, bytes) >= 0;
  };

const unlz4 = inWorkspace(wasm.unlz4);

/** Hadoop puts two lengths before each block. Some old writers left them out. */
const unlz4OfHadoop: Inflate = (source, target) => {
  let [at, filled] = [0, 0];
  while (at + 8 < source.length) {
    const [size, stored] = [bufferOf(source).readUInt32BE(at), bufferOf(source).readUInt32BE(at + 4)];
    if (!unlz4(source.subarray(at + 8, (at += 8 + stored)), target.subarray(filled, filled + size))) break;
    filled += size;
  }
  return filled === target.length || unlz4(source, target);
};

const CODECS: Record<string, (() => Inflate | Promise<Inflate>) | undefined> = {
  SNAPPY: () => inWorkspace(wasm.unsnappy),
  LZ4_RAW: () => unlz4,
  LZ4: () => unlz4OfHadoop,
  GZIP: () => copying((source, size) => gunzipSync(source, { maxOutputLength: size })),
  BROTLI: () => copying((source, size) => brotliDecompressSync(source, { maxOutputLength: size })),
  ZSTD: async () => copying(await (await import('../../../io/archives/zstd.js')).zstdDecompressor()),
};

/** Undefined for pages that are not compressed. */
export async function loadCodec(name: string, codec: string): Promise<Inflate | undefined> {
  if (codec === 'UNCOMPRESSED') return undefined;
  const load = CODECS[codec];
  if (load) return load();
  throw inputError(
    `${name}: this Parquet file is compressed with ${printable(String(codec))}. Export it with Snappy or zstd.`,
  );
}
