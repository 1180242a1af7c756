import { bufferOf, textOf } from '../columns/bytes.js';
import type { RemoteFiles, TextSource } from '../engine/engine.js';
import { inputError, usageError } from '../errors.js';
import { findFiles, type InputFile } from './files.js';
import { findHeading, findJsonHeading, type Heading, requireRoles, type Wanted } from './header.js';
import type { ParquetContext } from './parquet.js';
import { type Narrowing, parquetAsText } from './parquet-text.js';
import { mapFor } from './roles.js';
import type { Dialect } from './scanner.js';
import { decodeLines, encodingNamed, markLength, openText, type Text, textOfRows } from './source.js';
import type { Input, ReadOptions, TableSpec } from './spec.js';
import type { TimePlan } from './time/parser.js';
import { planTimes, type TimeOptions } from './time/settle.js';
import { oneOf } from './units.js';

/** All that a task needs in order to read a piece of one file. */
export interface TablePlan {
  readonly name: string;
  readonly syntax: 'delimited' | 'json' | 'lines' | 'arrays';
  readonly shape: string;
  readonly layout?: string;
  readonly encoding: string;
  readonly dialect: Dialect;
  readonly header: readonly string[];
  /** Each role's cell. */
  readonly cells: Readonly<Record<string, number>>;
  /** The bytes and lines before the first row, apart from a byte-order mark, which Spark takes off. */
  readonly preamble: number;
  readonly preambleLines: number;
  readonly times: TimePlan;
}

export interface Source extends TextSource<TablePlan> {
  readonly readableAgain: boolean;
  readonly zone?: string;
  readonly unread?: number;
}

export interface OpenOptions extends ReadOptions, TimeOptions {
  layout?: string;
  rejects?: string;
  narrow?: Narrowing;
}

export interface OpenContext extends ParquetContext {
  readonly notes: string[];
  /** Sees the files before any is read. */
  readonly claimInputs: (files: readonly InputFile[]) => Promise<void>;
  readonly remote?: RemoteFiles;
}

function pathsOf(input: Input): readonly string[] | undefined {
  if (typeof input === 'string') return [input];
  if (input === null || typeof input !== 'object') throw usageError('Give a path, a list of paths, or rows.');
  const isPaths = Array.isArray(input) && input.length > 0 && input.every((item) => typeof item === 'string');
  return isPaths ? input : undefined;
}

/** Finds out how each file of an input is to be read, and fails early on those that cannot be. */
export async function openTable(
  context: OpenContext,
  input: Input,
  spec: TableSpec,
  options: OpenOptions,
): Promise<Source[]> {
  const layouts = Object.keys(spec.layouts ?? {});
  const layout = options.layout === undefined ? undefined : oneOf('--layout', options.layout, layouts);
  const wanted = { spec, layout, map: mapFor(spec, options.map) };
  const encoding = encodingNamed(options.encoding);
  const paths = pathsOf(input);
  if (!paths) {
    const source = planText(await textOfRows(input as Iterable<object>), wanted, options);
    return source ? [source] : [];
  }

  const files = await findFiles(paths, context.signal, context.remote);
  await context.claimInputs(files);
  const sources: Source[] = [];
  const empty: string[] = [];
  // A key's rows may be spread over files, so only a lone file can be narrowed.
  const parquetOptions = {
    allColumns: options.rejects !== undefined,
    narrow: files.length === 1 ? options.narrow : undefined,
  };
  for (const file of files) {
    context.signal?.throwIfAborted();
    const opened = await openText(file, encoding, context, spec.jsonPaths);
    const text =
      'parquet' in opened
        ? await parquetAsText(context, file.name, opened.parquet, wanted, parquetOptions)
        : opened;
    const source = planText(text, wanted, options);
    if (source) sources.push(source);
    else empty.push(file.name);
  }
  if (sources.length === 0) {
    throw inputError(`${empty[0]}: the file is empty: it has no rows. Check the export that made it.`);
  }
  if (empty.length > 0) context.notes.push(`Passed over ${empty.length} empty file(s), such as ${empty[0]}.`);
  return sources;
}

/** Undefined for a file with nothing in it. */
function planText(text: Text, wanted: Wanted, options: OpenOptions): Source | undefined {
  const { name, newline, encoding, byRecord } = text;
  const mark = markLength(text.head);
  const head = decodeLines(name, text.head.subarray(mark), encoding);
  if (textOf(head).trim() === '') return undefined;
  const heading = (text.syntax === 'json' ? findJsonHeading : findHeading)(head, newline, wanted);
  const plainSyntax =
    wanted.spec.orLines && !(heading?.missing.length === 0) && plainSyntaxOf(text, heading, wanted);
  if (!plainSyntax) {
    if (!heading) throw inputError(`${name}: found no rows. It should be delimited text, or JSON objects.`);
    requireRoles(name, heading, wanted);
  }

  const { cells, header, skipLines, sample, shape } = plainSyntax ? PLAIN_LINES : heading!;
  let end = mark;
  for (let line = 0; line < skipLines; line++) {
    end = bufferOf(text.head).indexOf(newline, end) + 1 || text.head.length;
  }
  const timeCells = Object.keys(cells).flatMap((role) => (shape.roles[role].time ? [cells[role]] : []));
  const timeSamples = sample.flatMap((row) => timeCells.flatMap((cell) => row[cell] || []));
  const plan: TablePlan = {
    name,
    syntax: plainSyntax || text.syntax,
    shape: shape.name,
    layout: heading?.layout,
    encoding,
    dialect: {
      delimiter: heading?.delimiter ?? 0,
      newline,
      width: header.length,
      used: Object.values(cells),
      header: heading?.headerLine,
      rawText: options.rawText || byRecord,
      byRecord,
    },
    header,
    cells,
    preamble: end - mark,
    preambleLines: byRecord ? 0 : skipLines,
    times: planTimes(timeSamples, options),
  };
  const { content, gzipFile, estimatedSize, readableAgain, zone, unread } = text;
  return {
    name,
    content,
    gzipFile,
    estimatedSize,
    newline,
    readableAgain,
    zone,
    unread,
    preamble: end,
    plan,
  };
}

const PLAIN_LINES: Pick<Heading, 'cells' | 'header' | 'skipLines' | 'sample' | 'shape'> = {
  cells: {},
  header: [],
  skipLines: 0,
  sample: [],
  shape: { name: 'lines', roles: {} },
};

/** How to read a file without the header, unless something shows that it was meant as a table. */
function plainSyntaxOf(
  text: Text,
  heading: Heading | undefined,
  { map }: Wanted,
): 'lines' | 'arrays' | undefined {
  if (text.syntax === 'json') return heading ? undefined : 'arrays';
  const looksLikeTable = heading && heading.delimiter !== 0x20 && heading.header.length > 1;
  const saysTable = /\.[ct]sv(\.\w+)?$/i.test(text.name) || Object.keys(map).length > 0 || heading?.named;
  return text.byRecord || (looksLikeTable && saysTable) ? undefined : 'lines';
}
