import { createReadStream, createWriteStream, statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { utf8 } from '../../columns/bytes.js';
import { clamp, sum } from '../../columns/sort.js';
import { fileError, inputError } from '../../errors.js';
import { isRemote } from '../../io/remote.js';
import type { TempFolder } from '../../io/temp.js';
import type { FileRanges, Limits, MapSource, PieceResult, SplitSource, TextSource } from '../engine.js';
import { bytesOf } from '../splits.js';
import { encodeSplit, type FilePart, type MapSetup, type TaskReport } from './protocol.js';
import type { Session } from './session.js';
import { fileNumber, linesOfText } from './sql.js';

// How text reaches `map`. Spark splits each file at fixed offsets, and each task cuts its splits into
// pieces. Every split is given a range of piece numbers in advance, so tasks need not hear of each other.

const MB = 2 ** 20;
const LEAST_SPLIT_BYTES = 2 ** 14;
const FEW_FILES = 16;
const SMALL_FILE_BYTES = 8 * MB;
/** Spark cannot split gzip, so such a file is given piece numbers for this many times its size. */
const GZIP_EXPANSION = 200;
/** Parquet is split only between row groups. */
const LARGEST_ROW_GROUP = 256 * MB;
/** Names that Spark would pass over, take for compressed, or fail to parse. */
const AWKWARD_NAME = /^[._]|\._COPYING_$|\.(gz|gzip|bz2|deflate|lz4|snappy|zst|zstd|lzo)$|:/i;

export interface TextPlan {
  readonly lines: string;
  readonly setup: MapSetup;
  /** The source of each piece number. */
  readonly sourceOfPiece: number[];
}

interface Readable {
  readonly uri: string;
  readonly size: number;
  readonly isGzip: boolean;
  /** For Parquet. */
  readonly line?: string;
}

/** A text with a line for each split. Writing it fills `lineStarts`. */
function asText(
  session: Session,
  { splits, fetchingSplits, ...source }: SplitSource<unknown>,
  size: number,
): TextSource<unknown> & { lineStarts: number[] } {
  const lineStarts: number[] = [];
  async function* content(): AsyncGenerator<Uint8Array> {
    let written = 0;
    for await (const { content, part, opener } of fetchingSplits?.() ?? splits(size)) {
      const bytes =
        content instanceof Uint8Array || !isRemote(content.path)
          ? bytesOf(content)
          : await fetched(session, content);
      const text = encodeSplit({ bytes, part, opener });
      // Spark shares lines out by their bytes, so those that stand for much more are padded.
      const line = utf8(`${text.padEnd(fetchingSplits ? LEAST_SPLIT_BYTES : 0)}\n`);
      lineStarts.push(written);
      written += line.length;
      yield line;
    }
  }
  return { ...source, content, newline: 0x0a, preamble: 0, longestLine: Infinity, lineStarts };
}

async function fetched(session: Session, { path, ranges }: FileRanges): Promise<Uint8Array> {
  const parts: Uint8Array[] = [];
  for (const [start, end] of ranges)
    for await (const chunk of session.read(path, end, start)) parts.push(chunk);
  return Buffer.concat(parts);
}

/** What Spark cannot read where it lies is first written out as plain text, by this process. */
async function makeReadable(
  session: Session,
  { content, gzipFile, parquetFile }: TextSource<unknown>,
  temp: TempFolder,
): Promise<Readable> {
  const file = typeof content === 'function' ? (gzipFile ?? parquetFile) : content;
  if (
    file &&
    !/^\/(dev|proc)\//.test(file.path) &&
    !AWKWARD_NAME.test(basename(file.path).replace(file === gzipFile ? /\.gz$/ : '', ''))
  ) {
    const uri = isRemote(file.path) ? file.path : await session.share(resolve(file.path));
    return {
      uri,
      size: file.size,
      isGzip: file === gzipFile,
      line: file === parquetFile ? parquetFile.line : undefined,
    };
  }
  const path = resolve(temp.newFile('.txt'));
  const chunks =
    typeof content === 'function'
      ? content()
      : isRemote(content.path)
        ? session.read(content.path, content.size)
        : createReadStream(content.path);
  await pipeline(chunks, createWriteStream(path)).catch((error) => Promise.reject(fileError(path, error)));
  return { uri: await session.share(path), size: statSync(path).size, isGzip: false };
}

export async function planText(
  session: Session,
  view: string,
  given: readonly MapSource<unknown>[],
  limits: Limits,
  temp: TempFolder,
): Promise<TextPlan> {
  const estimated = sum(given.map((source) => source.estimatedSize));
  const size = Math.min(clamp(estimated / 16, MB / 2, 16 * MB), limits.taskMemory / 4);
  const sources = given.map((source): TextSource<unknown> & { lineStarts?: number[] } =>
    'splits' in source ? asText(session, source, size) : source,
  );
  const files: Readable[] = [];
  for (const source of sources) files.push(await makeReadable(session, source, temp));
  const least = sources.reduce((bytes, source) => Math.max(bytes, source.preamble + 8), LEAST_SPLIT_BYTES);
  const total = sum(files.map((file) => file.size));
  const splitBytes = Math.ceil(
    clamp(total / (2 * Math.max(2, await session.call<number>('cores'))), least, 128 * MB),
  );
  const pieceBytes = Math.ceil(
    clamp(limits.taskMemory / 4, Math.max(least, Math.min(total / 64, MB)), 32 * MB),
  );
  await session.set('spark.sql.files.maxPartitionBytes', splitBytes);
  // Naming its split on every line doubles the cost of the pipe, so only many small files share tasks.
  const severalSplits = files.length > FEW_FILES && total / files.length < SMALL_FILE_BYTES;
  await session.set(
    'spark.sql.files.openCostInBytes',
    severalSplits ? Math.ceil(splitBytes / 256) : splitBytes,
  );

  const numbers: number[] = [];
  const selects: string[] = [];
  // Files that are read alike share a view.
  const kinds = sources.map(({ newline, parquetFile }, source) =>
    files[source].line ? parquetFile!.schema : newline,
  );
  for (const kind of new Set(kinds)) {
    const chosen = [...sources.keys()].filter((source) => kinds[source] === kind);
    const [{ newline }, { line }] = [sources[chosen[0]], files[chosen[0]]];
    const values = {
      view: `${view}_${selects.length}`,
      line,
      paths: chosen.map((source) => files[source].uri),
      newline: String.fromCharCode(newline),
      number: fileNumber('path'),
    };
    (await session.call<number[]>('text', values)).forEach((number, i) => (numbers[chosen[i]] = number));
    selects.push(linesOfText(values.view, splitBytes, newline, severalSplits));
  }

  const [splits, sourceOfPiece] = [new Map<number, FilePart>(), [] as number[]];
  files.forEach(({ size, isGzip, line }, source) => {
    const textBytes = line ? Math.min(size, LARGEST_ROW_GROUP) : isGzip ? size : Math.min(size, splitBytes);
    const linesIn = new Int32Array(size / splitBytes + 1);
    for (const start of sources[source].lineStarts ?? []) linesIn[Math.floor(start / splitBytes)]++;
    for (let split = 0; split < (isGzip ? 1 : size / splitBytes); split++) {
      const pieces =
        3 + linesIn[split] + Math.ceil(((isGzip || line ? GZIP_EXPANSION : 1) * textBytes) / pieceBytes);
      if (splits.has(numbers[source] + split))
        throw inputError(`${sources[source].name}: Spark cannot tell it from another input. Rename it.`);
      splits.set(numbers[source] + split, {
        source,
        firstPiece: sourceOfPiece.length,
        pieces,
        startsFile: split === 0,
      });
      for (let piece = 0; piece < pieces; piece++) sourceOfPiece.push(source);
    }
  });
  const described = sources.map(({ name, newline, longestLine, plan, lineStarts, parquetFile }, source) => ({
    name,
    newline,
    longestLine,
    plan,
    holdsSplits: lineStarts !== undefined && !files[source].line,
    opener: files[source].line && parquetFile!.opener,
  }));
  const setup = { splits, sources: described, pieceBytes, carries: new Map(), finals: new Set<number>() };
  return { lines: selects.join(' UNION ALL '), setup, sourceOfPiece };
}

/**
 * Checks that each piece began where the one before it ended, and notes in the setup what the next
 * round must do differently. Returns the reports up to the first piece that has to be run again.
 */
export function settleCarries(
  { setup, sourceOfPiece }: TextPlan,
  reports: readonly TaskReport[],
): TaskReport[] {
  let sound = reports.length;
  let carry: Uint8Array | undefined;
  reports.forEach(({ task, result }, at) => {
    const used = setup.carries.get(task);
    const isLast = sourceOfPiece[reports[at + 1]?.task] !== sourceOfPiece[task];
    const unfinished = (result as PieceResult | undefined)?.unfinished;
    if (Buffer.compare(used ?? Buffer.of(), carry ?? Buffer.of()) !== 0 || (isLast && unfinished))
      sound = Math.min(sound, at);
    if (carry) setup.carries.set(task, carry);
    else setup.carries.delete(task);
    if (isLast) setup.finals.add(task);
    carry = isLast ? undefined : unfinished;
  });
  return reports.slice(0, sound);
}
