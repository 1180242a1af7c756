import { createReadStream } from 'node:fs';
import { textOf, utf8 } from '../columns/bytes.js';
import { lineTooLong, MAX_LINE_BYTES, type TextSource } from '../engine/engine.js';
import { inputError } from '../errors.js';
import type { Chunks } from '../io/chunks.js';
import { markedEncoding, wrongEncoding } from '../io/encoding.js';
import type { InputFile } from '../io/files.js';
import type { FolderColumns } from '../io/partitions.js';
import { seekable } from '../io/spool.js';
import { compressionOf, decompressed, namingErrors, peek, toUtf8 } from '../io/streams.js';
import type { WorkContext } from './context.js';
import { findFiles } from './find-files.js';
import { documentAsLines, rowsAsLines } from './json/json.js';
import { parseRecord } from './json/line-rows.js';
import type { ColumnTypes } from './xlsx/column-types.js';

/** A file brought to the one form that engines read: lines of text. */
export interface Text extends Pick<
  TextSource<unknown>,
  'name' | 'content' | 'gzipFile' | 'estimatedSize' | 'newline'
> {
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
  /** The sheet of a workbook that it was made from. Each row of that is a record. */
  readonly sheet?: string;
  /** The sheet had split its rows into cells, so only commas part them. */
  readonly hasCells?: boolean;
  readonly types?: ColumnTypes;
  /** Rows of the file that have been left out, as they cannot matter. */
  readonly unread?: number;
}

const HEAD_BYTES = 2 ** 18;
const [LF, CR] = utf8('\n\r');
/** A guess, which only sets how finely work is divided. */
const UNKNOWN_SIZE = 2 ** 30;
const UNREADABLE: [magic: string, what: string, remedy: string][] = [
  ['d0cf11e0', 'an xls file or a workbook with a password', 'Save it as xlsx with no password, or as CSV.'],
  ['fd377a58', 'an xz file', 'Unpack it, or pipe it in with xzcat.'],
  ['377abcaf', 'a 7z file', 'Unpack it.'],
  ['52617221', 'a rar file', 'Unpack it.'],
];

/** Reads the first lines of a stream that can be opened again, or else keeps it open. */
async function withHead(
  file: Pick<InputFile, 'name' | 'size'>,
  open: () => Chunks,
): Promise<
  Pick<Text, 'head' | 'newline' | 'readableAgain' | 'estimatedSize' | 'isAllHead'> & { content: () => Chunks }
> {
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

/** Whether text that starts like this is a JSON array, pages of rows, JSON Lines, or not JSON. */
function jsonKind(name: string, start: string): 'array' | 'pages' | 'lines' | undefined {
  const text = start.trimStart();
  if (/^\[\s*([{[]|\]\s*$)/.test(text)) return 'array';
  if (/^\[(\s*"[^\n]*"\s*|[\d\s,.-]+)\][^\S\n]*(\n|$)/.test(text)) return 'lines';
  const named = /\.(jsonl|ndjson)(\.\w+)?$/i.test(name);
  if (!/^\{\s*"/.test(text) || /^\{\s*"[^"]*"\s*[^\s:]/.test(text)) return named ? 'lines' : undefined;
  if (/"(data|rows|records)"\s*:\s*\[\s*[{\]]/.test(text)) return 'pages';
  const [first, ...rest] = text.split('\n', 2);
  const flat = Object.values(parseRecord(first) ?? { none: [] }).every((value) => !Array.isArray(value));
  return named || flat || (parseRecord(first) && rest[0]?.trim()) ? 'lines' : 'pages';
}

/** Opens a text file. A Parquet file or a workbook gives its path instead. */
export async function openText(
  file: InputFile,
  encoding: string,
  context: WorkContext,
  { jsonPaths, converters }: TextHints,
): Promise<Text | { parquet: string } | { workbook: string }> {
  const { name, size } = file;
  // A file is read afresh each time. A pipe is replayed from what has been peeked at.
  let open = (): Chunks => namingErrors(name, file.read());
  const look = async (): Promise<Buffer> => {
    const start = await peek(open(), 2 ** 16);
    if (size === undefined) open = () => start.chunks;
    else await start.close();
    return start.head;
  };
  let steps = 0;
  const through = (step: (chunks: Chunks) => Chunks): void => {
    const before = open;
    open = () => step(before());
    steps++;
  };

  let start = await look();
  const path = (): Promise<string> => seekable(context, { name, size: steps ? undefined : size, read: open });
  if (start.toString('latin1', 0, 5) === 'PAR1\x15' || /\.parquet$/i.test(name))
    return { parquet: await path() };
  const isGzip = compressionOf(start)?.format === 'gzip' && name.endsWith('.gz');
  if (compressionOf(start)) {
    through((chunks) => decompressed(name, chunks));
    start = await look();
  }
  if (start.toString('latin1', 0, 4) === 'PK\x03\x04') return { workbook: await path() };
  const marked = markedEncoding(start);
  encoding = marked ?? encoding;
  const converter = converters?.find(({ names }) => names.test(name.replace(/\.(gz|zst)$/i, '')));
  if (converter) {
    through((chunks) => converter.toCsv(name, chunks, encoding));
    const converted = await withHead(file, open);
    return { ...converted, name, encoding: 'utf-8', syntax: 'delimited', newline: LF, byRecord: true };
  }
  const unreadable = UNREADABLE.find(([magic]) => start.toString('hex', 0, 4) === magic);
  if (unreadable) throw inputError(`${name}: this is ${unreadable[1]}, not text. ${unreadable[2]}`);
  if (encoding === 'utf-8' && start.subarray(0, 4).includes(0)) throw wrongEncoding(name, encoding);
  // Almost any bytes can be decoded as UTF-16, but there a line end has a zero, and a lone line a byte-order mark.
  if (encoding.startsWith('utf-16') && !marked && start.includes(LF) && !start.includes(0))
    throw wrongEncoding(name, encoding);

  // Pieces are cut at line ends and decoded one by one, which these cannot be.
  if (encoding.startsWith('utf-16') || (encoding !== 'utf-8' && /^\s*[[{]/.test(textOf(start)))) {
    const from = encoding;
    through((chunks) => toUtf8(name, chunks, from));
    [start, encoding] = [await look(), 'utf-8'];
  }
  const json = jsonKind(name, textOf(start, 0, 2 ** 16));
  if (json === 'array' || json === 'pages') {
    through((chunks) => documentAsLines(name, toUtf8(name, chunks, 'utf-8'), json === 'array', jsonPaths));
  }
  const text = {
    name,
    encoding,
    marked,
    syntax: json ? 'json' : 'delimited',
    folderColumns: file.folderColumns,
    ...(await withHead(file, open)),
  } as const;
  if (size === undefined) return text;
  if (steps === 0) return { ...text, content: { path: name, size }, estimatedSize: size };
  return isGzip && steps === 1 ? { ...text, gzipFile: { path: name, size } } : text;
}

/** A CSV file of our own making, which stands for the file `name`. */
export async function convertedText(name: string, path: string): Promise<Text> {
  const [{ size }] = await findFiles([path]);
  const start = await withHead({ name, size }, () => createReadStream(path));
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
    ...(await withHead({ name, size }, () => rowsAsLines(rows))),
  };
}

/** A format of a job's own, which is known by the file's name and turned into CSV with a header. */
export interface Converter {
  readonly names: RegExp;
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
