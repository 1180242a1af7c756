import { createReadStream } from 'node:fs';
import { utf8 } from '../columns/bytes.js';
import { lineTooLong, MAX_LINE_BYTES, type TextSource } from '../engine/engine.js';
import type { Crs } from '../geo/crs-plain.js';
import type { Chunks } from '../io/chunks.js';
import type { InputFile } from '../io/files.js';
import type { FolderColumns } from '../io/partitions.js';
import { namingErrors, peek } from '../io/streams.js';
import { findFiles } from './find-files.js';
import { rowsAsLines } from './json/json.js';
import type { Lines, TypedTable } from './typed-table.js';
import type { ColumnTypes } from './workbook/column-types.js';

/** A table as it is opened: lines of text, or typed columns with their first rows as text. */
export interface Text extends Pick<TextSource<unknown>, 'name' | 'gzipFile' | 'estimatedSize' | 'newline'> {
  readonly content: Lines | TypedTable;
  readonly syntax: 'delimited' | 'json';
  /** The first lines, as they are in `content`. */
  readonly head: Uint8Array;
  /** The encoding of `content`. */
  readonly encoding: string;
  /** That of the file, if a byte order mark gave it. */
  readonly marked?: string;
  readonly readableAgain: boolean;
  /** Nothing follows `head`. */
  readonly isAllHead?: boolean;
  /** Of JSON that is longer than `head`, all the keys. */
  readonly keys?: Keys;
  readonly folderColumns?: FolderColumns;
  /** By column of a sheet, the last row with a formula whose result was not saved. */
  readonly uncomputed?: ReadonlyMap<number, number>;
  /** Made from a file without lines. */
  readonly byRecord?: boolean;
  /** The zone that the file says its times belong to. */
  readonly zone?: string;
  /** Likewise its coordinate system. */
  readonly crs?: string;
  /** Made from a layer, whose positions have been moved from its own system or from the one given for it. */
  readonly isPlaced?: boolean;
  /** Of a layer whose positions stay in metres, their grid. */
  readonly grid?: Crs;
  /** The sheet of a workbook that it was made from. Each row of that is a record. */
  readonly sheet?: string;
  /** The sheet had split its rows into cells, so only commas part them. */
  readonly hasCells?: boolean;
  /** It is a layer as well, with a column of geometry. */
  readonly holdsFeatures?: boolean;
  readonly types?: ColumnTypes;
}

const HEAD_BYTES = 2 ** 18;
const [LF, CR] = utf8('\n\r');
/** A guess, which only sets how finely work is divided. */
const UNKNOWN_SIZE = 2 ** 30;

/** A file that has been looked into. It is read from its start all the same. */
export interface PeekedFile extends InputFile {
  /** Without the ending of a compression. */
  readonly plainName: string;
  readonly head: Buffer;
  /** The `.gz` file, if this is nothing but its expansion. */
  readonly gzipFile?: Text['gzipFile'];
}

/** A file is read afresh each time. A pipe is replayed from what has been peeked at. */
export async function peeked<File extends InputFile>(file: File): Promise<File & { head: Buffer }> {
  const open = (): Chunks => namingErrors(file.name, file.read());
  const start = await peek(open(), HEAD_BYTES);
  if (file.size !== undefined) await start.close();
  const head = start.head.subarray(0, HEAD_BYTES);
  return { ...file, head, read: file.size === undefined ? () => start.chunks : open };
}

/** Reads the first lines of a stream that can be opened again, or else keeps it open. */
export async function withHead(
  file: InputFile,
): Promise<
  Pick<Text, 'head' | 'newline' | 'readableAgain' | 'estimatedSize' | 'isAllHead'> & { content: () => Chunks }
> {
  const open = (): Chunks => file.read();
  const hasLineEnd = (bytes: Buffer): boolean => bytes.includes(LF) || bytes.includes(CR);
  let start = await peek(open(), HEAD_BYTES);
  let head = start.head.subarray(0, HEAD_BYTES);
  if (!start.whole && !hasLineEnd(head)) ({ head } = start = await peek(start.chunks, MAX_LINE_BYTES));
  const whole = start.whole && head.length === start.head.length;
  if (!whole && !hasLineEnd(head)) throw lineTooLong(file.name);
  const lines = (byte: number): number => head.subarray(0, 4096).filter((other) => other === byte).length;
  const newline = lines(CR) > 2 * lines(LF) + 1 || (head.includes(CR) && !head.includes(LF)) ? CR : LF;
  const readableAgain = file.size !== undefined;
  if (readableAgain) await start.close();
  return {
    head: whole ? head : head.subarray(0, head.lastIndexOf(newline) + 1),
    isAllHead: whole,
    newline,
    readableAgain,
    estimatedSize: whole ? head.length : file.size === undefined ? UNKNOWN_SIZE : 6 * file.size,
    content: readableAgain ? open : () => start.chunks,
  };
}

/** A CSV file of our own making, which stands for the file `name`. */
export async function convertedText(name: string, path: string): Promise<Text> {
  const [{ size }] = await findFiles([path]);
  const start = await withHead({ name, size, read: () => createReadStream(path) });
  const content = { path, size: size! };
  return {
    ...start,
    name,
    content,
    estimatedSize: size!,
    newline: LF,
    syntax: 'delimited',
    encoding: 'utf-8',
    byRecord: true,
  };
}

export async function textOfRows(rows: Iterable<unknown> | AsyncIterable<unknown>): Promise<Text> {
  const name = 'rows';
  const size = Array.isArray(rows) ? 16 * rows.length : undefined;
  return {
    name,
    syntax: 'json',
    encoding: 'utf-8',
    ...(await withHead({ name, size, read: () => rowsAsLines(rows) })),
  };
}

/** A format of a job's own, which is known by the file's name or its start, and turned into CSV with a header. */
export interface Converter {
  readonly names?: RegExp;
  readonly start?: RegExp;
  readonly toCsv: (
    name: string,
    bytes: AsyncIterable<Uint8Array>,
    encoding: string,
  ) => AsyncIterable<Uint8Array>;
}

/** Each key, with the start of its first value. */
export type Keys = Map<string, string>;

/** What a job knows of its own files. */
export interface TextHints {
  /** Where else a JSON document may keep its rows, such as `$.l.*.st.*`. */
  readonly jsonPaths?: readonly string[];
  readonly converters?: readonly Converter[];
}
