import type { Chunks } from '../io/chunks.js';
import type { OutputFile } from '../io/output-file.js';
import type { OpenContext, ReadOptions, SinkContext } from './context.js';
import type { VectorOptions, VectorSource } from './features/source.js';
import type { Sink } from './sink.js';
import type { PeekedFile, Text, TextHints } from './source.js';

// What an entry of the registry is made of.

/** What a job wants of a table. A format heeds what bears on it. */
export interface TableRequest extends ReadOptions, TextHints {
  /** Only the first rows will be looked at. */
  readonly onlyHeads?: boolean;
  /** Whether a sheet has the wanted columns. */
  readonly hasRoles: (text: Text) => boolean;
  /** With `--from` or `--to`: their span, and the time of each first row beside its values in some columns. */
  readonly periodOf?: (
    text: Text,
    columns: readonly string[],
  ) => { span: readonly [number, number]; sample: { partition: string; time: number }[] } | undefined;
  /** The prefix that a side file's sheet has in `sheet`. */
  readonly sheetPrefix?: string;
  /** A lone column is lines of text, and no table. */
  readonly mayBeLines?: boolean;
  readonly decimal?: string;
  /** Line breaks in a sheet's cells become spaces. */
  readonly onOneLine?: boolean;
  /** Cells to the right of the table must not be dropped. */
  readonly wholeRows?: boolean;
  readonly learnsTypes?: boolean;
}

/** A workbook may give several tables, one a sheet. */
export type TableReader = (context: OpenContext, file: PeekedFile, request: TableRequest) => Promise<Text[]>;

export type LayerReader = (
  context: OpenContext,
  file: PeekedFile,
  options: VectorOptions,
) => Promise<VectorSource[]>;

export type Writer = (context: SinkContext, file: OutputFile, rawText?: boolean) => Sink;

/** What a file is known by. */
export interface Signs {
  /** Without the ending of a compression. */
  readonly name: string;
  /** The first bytes, as Latin-1. */
  readonly start: string;
  /** The names in it, if it is a zip archive. */
  readonly members: readonly string[];
  readonly wanted: 'table' | 'layer';
}

/** The code that reads or writes a format is loaded only when a file needs it. */
type Lazy<Code> = () => Promise<Code>;

export interface Format {
  readonly name: string;
  /** In lower case, the usual one first. They choose the format of an output. */
  readonly extensions: readonly string[];
  /** How its files begin, as Latin-1. A format with neither this nor `recognises` goes by its extensions. */
  readonly magic?: RegExp;
  /** A further test, where the first bytes do not tell. */
  readonly recognises?: (signs: Signs) => boolean;
  /** It is text, and so is written with `.gz` too. */
  readonly isText?: boolean;
  /** It has sheets. Other programs give text its extensions, so that a spreadsheet will open it. */
  readonly isWorkbook?: boolean;
  /** The extensions of the files that belong with it, and are no data of their own. */
  readonly parts?: readonly string[];

  /** Of a compression. */
  readonly expand?: Lazy<(chunks: Chunks, name: string) => Chunks>;
  /** It is an archive, whose members are read as a folder's files are. */
  readonly isArchive?: boolean;
  /** Without it, a layer of points stands for a table. */
  readonly table?: Lazy<TableReader>;
  /** Without it, a table with WKT in one column stands for a layer. */
  readonly layer?: Lazy<LayerReader>;
  readonly writeTable?: Writer;
  readonly writeLayer?: Lazy<Writer>;
  /** What to do with a format that is known and not read. */
  readonly remedy?: string;
}

/** A file whose format is known. It is neither compressed nor an archive. */
export interface FoundFile extends PeekedFile {
  readonly format: Format;
}
