import { statSync } from 'node:fs';
import { Readable } from 'node:stream';
import { crc32 } from 'node:zlib';
import type { Entry, RandomAccessReader, ZipFile } from 'yauzl';
import { CitytraceError, errorMessage, inputError } from '../../errors.js';
import { formatCount } from '../../wording.js';
import type { Chunks } from '../chunks.js';
import { encodingNamed, lenientDecoder, strictDecoder } from '../encoding.js';
import { mostExpanded, overExpanded } from '../expansion.js';
import { readAt } from '../read-at.js';

const MAX_ENTRIES = 100_000;
const LOCAL_HEADER_BYTES = 30;
const CHUNK_BYTES = 2 ** 16;
/** Windows packs large files with Deflate64, and 7-Zip offers the rest. */
const OTHER_METHODS: Record<number, string | undefined> = {
  9: 'Deflate64',
  12: 'bzip2',
  14: 'LZMA',
  93: 'zstd',
  95: 'xz',
  98: 'PPMd',
};

export interface ZipEntry {
  readonly name: string;
  readonly size: number;
  read(): Chunks;
}

const broken = (name: string, error: unknown): Error =>
  error instanceof CitytraceError
    ? error
    : inputError(
        `${name}: the archive cannot be read (${errorMessage(error)}). It is damaged or has a password: copy it again, with none.`,
        error,
      );

/** No checksum covers the list of files, and a changed name would hide one. But each file repeats its name. */
function checkName(path: string, { fileName, relativeOffsetOfLocalHeader: start }: Entry): void {
  const listed = (fileName as unknown as Buffer).toString('latin1');
  const header = Buffer.alloc(LOCAL_HEADER_BYTES + listed.length);
  readAt(path, start, header);
  const own = header.toString('latin1', LOCAL_HEADER_BYTES);
  if (header.readUInt16LE(26) !== listed.length || own.replaceAll('\\', '/') !== listed.replaceAll('\\', '/'))
    throw new Error('a file has two names');
}

/** Likewise a changed count would hide the last files. */
function checkCount(path: string, zip: ZipFile): void {
  const next = Buffer.alloc(4);
  readAt(path, Number(zip.readEntryCursor), next);
  if (next.toString('latin1') === 'PK\x01\x02') throw new Error('it lists more files than it counts');
}

/** The last chunk waits for the verdict, so that a small file's damage is named before its reader trips on it. */
async function* checked(chunks: Chunks, expected: number): Chunks {
  let held: Uint8Array | undefined;
  let checksum = 0;
  for await (const chunk of chunks) {
    if (held) yield held;
    checksum = crc32((held = chunk), checksum);
  }
  if (checksum !== expected) throw new Error('a file does not match its checksum');
  if (held) yield held;
}

/** Many programs do not mark a name as UTF-8, and Windows writes that of its own language. */
function nameOf({ fileName }: Entry, encoding?: string): string {
  const bytes = fileName as unknown as Buffer;
  for (const tried of ['utf-8', encodingNamed(encoding), 'gb18030']) {
    const name = strictDecoder(tried)(bytes);
    if (name !== undefined) return name;
  }
  return lenientDecoder('cp850')(bytes);
}

function* rangeOf(path: string, start: number, end: number): Generator<Uint8Array> {
  for (let at = start; at < end; at += CHUNK_BYTES) {
    const bytes = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, end - at));
    yield bytes.subarray(0, readAt(path, at, bytes));
  }
}

/** Holds no file open between reads, since a run may have thousands of archives. */
function readerOf(Reader: typeof RandomAccessReader, path: string): RandomAccessReader {
  return new (class extends Reader {
    override _readStreamForRange(start: number, end: number): Readable {
      return Readable.from(rangeOf(path, start, end), { objectMode: false });
    }

    override read(
      buffer: Buffer,
      offset: number,
      length: number,
      position: number,
      done: (error: Error | null, count?: number) => void,
    ): void {
      try {
        process.nextTick(done, null, readAt(path, position, buffer.subarray(offset, offset + length)));
      } catch (error) {
        process.nextTick(done, error);
      }
    }
  })();
}

/** The files in a zip archive. Their names are never used as paths. `encoding` is tried on names that are not UTF-8. */
export async function openZip(
  name: string,
  path: string,
  encoding?: string,
  mostBytes = mostExpanded(statSync(path).size),
): Promise<{ entries: ZipEntry[]; mostBytes: number }> {
  const { default: yauzl } = await import('yauzl');
  const zip = await yauzl
    .fromRandomAccessReaderPromise(readerOf(yauzl.RandomAccessReader, path), statSync(path).size, {
      autoClose: false,
      decodeStrings: false,
      lazyEntries: true,
    })
    .catch((error) => Promise.reject(broken(name, error)));
  async function* read(entry: Entry): Chunks {
    const method = OTHER_METHODS[entry.compressionMethod];
    if (method)
      throw inputError(
        `${name}: the archive is compressed with ${method}, which is not read. Unpack it first.`,
      );
    try {
      yield* checked(await zip.openReadStreamPromise(entry), entry.crc32);
    } catch (error) {
      throw broken(name, error);
    }
  }
  const entries: ZipEntry[] = [];
  const listed: Entry[] = [];
  try {
    if (zip.entryCount > MAX_ENTRIES)
      throw inputError(
        `${name}: the archive has over ${formatCount(MAX_ENTRIES)} files. Unpack the ones you need.`,
      );
    await new Promise((resolve, reject) => {
      zip.on('error', reject).on('end', resolve);
      zip.on('entry', (entry: Entry) => {
        const entryName = nameOf(entry, encoding).replaceAll('\\', '/');
        entries.push({ name: entryName, size: entry.uncompressedSize, read: () => read(entry) });
        listed.push(entry);
        zip.readEntry();
      });
      zip.readEntry();
    });
    // The reader holds each entry to its stated size.
    if (entries.reduce((total, { size }) => total + size, 0) > mostBytes) throw overExpanded(name);
    checkCount(path, zip);
    for (const entry of listed) checkName(path, entry);
  } catch (error) {
    throw broken(name, error);
  }
  return { entries, mostBytes };
}

/** An archive of streams, which are read in turn. The same contents give the same bytes. */
export async function* zipOf(files: Record<string, Chunks | Iterable<Uint8Array>>): Chunks {
  const { default: yazl } = await import('yazl');
  const zip = new yazl.ZipFile();
  const output = zip.outputStream as Readable;
  zip.on('error', (error: Error) => output.destroy(error));
  for (const [name, chunks] of Object.entries(files)) {
    const stream = Readable.from(chunks, { objectMode: false }).on('error', (error) => output.destroy(error));
    zip.addReadStream(stream, name, {
      mtime: new Date(1980, 0, 1),
      forceDosTimestamp: true,
      compressionLevel: 3,
    });
  }
  zip.end();
  yield* output;
}
