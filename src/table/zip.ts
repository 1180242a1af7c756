import { promisify } from 'node:util';
import type { Entry, Options, ZipFile } from 'yauzl';
import { CitytraceError, errorMessage, inputError } from '../errors.js';
import { encodingNamed, lenientDecoder } from './encoding.js';
import { mostExpanded, overExpanded } from './expansion.js';
import type { Chunks } from './streams.js';
import { formatCount } from './units.js';

const MAX_ENTRIES = 100_000;
const UTF8_NAME = 0x800;

export interface ZipEntry {
  readonly name: string;
  readonly size: number;
  read(): Chunks;
}

const broken = (name: string, error: unknown): Error =>
  error instanceof CitytraceError
    ? error
    : inputError(
        `${name}: the archive cannot be read (${errorMessage(error)}). Copy it again, with no password.`,
        error,
      );

/** The files in a zip archive. Their names are never used as paths. `encoding` is that of names not marked as UTF-8. */
export async function openZip(
  name: string,
  path: string,
  encoding?: string,
): Promise<{ entries: ZipEntry[]; mostBytes: number; close(): void }> {
  const { default: yauzl } = await import('yauzl');
  const zip = await promisify<string, Options, ZipFile>(yauzl.open)(path, {
    autoClose: false,
    decodeStrings: false,
    lazyEntries: true,
  }).catch((error) => Promise.reject(broken(name, error)));
  async function* read(entry: Entry): Chunks {
    try {
      yield* (await promisify<Entry, NodeJS.ReadableStream>(zip.openReadStream.bind(zip))(entry)) as Chunks;
    } catch (error) {
      throw broken(name, error);
    }
  }
  const entries: ZipEntry[] = [];
  const mostBytes = mostExpanded(zip.fileSize);
  try {
    if (zip.entryCount > MAX_ENTRIES)
      throw inputError(
        `${name}: the archive has over ${formatCount(MAX_ENTRIES)} files. Unpack the ones you need.`,
      );
    await new Promise((resolve, reject) => {
      zip.on('error', reject).on('end', resolve);
      zip.on('entry', (entry: Entry) => {
        const decode = lenientDecoder(
          entry.generalPurposeBitFlag & UTF8_NAME ? 'utf-8' : encodingNamed(encoding),
        );
        const entryName = decode(entry.fileName as unknown as Buffer).replaceAll('\\', '/');
        entries.push({ name: entryName, size: entry.uncompressedSize, read: () => read(entry) });
        zip.readEntry();
      });
      zip.readEntry();
    });
    // The reader holds each entry to its stated size.
    if (entries.reduce((total, { size }) => total + size, 0) > mostBytes) throw overExpanded(name);
  } catch (error) {
    zip.close();
    throw broken(name, error);
  }
  return { entries, mostBytes, close: () => zip.close() };
}

/** An archive of streams, which are read in turn. The same contents give the same bytes. */
export async function* zipOf(files: Record<string, Chunks | Iterable<Uint8Array>>): Chunks {
  const [{ default: yazl }, { Readable }] = await Promise.all([import('yazl'), import('node:stream')]);
  const zip = new yazl.ZipFile();
  const output = zip.outputStream as InstanceType<typeof Readable>;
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
