import { mapped } from '../../columns/arrays.js';
import { inputError } from '../../errors.js';
import { strictDecoder } from '../../io/encoding.js';
import type { Field, Value } from '../features/layer.js';
import { encodingOfLanguage } from './code-pages.js';
import { damaged } from '../features/source.js';
import type { FileWindow } from '../features/window.js';

interface Column extends Field {
  readonly start: number;
  readonly end: number;
}

const [DELETED, END_OF_FIELDS, SPACE] = [0x2a, 0x0d, 0x20];
const FIELD_BYTES = 32;

function typeOf(letter: string, decimals: number): Field['type'] {
  if (letter === 'N' || letter === 'F') return decimals === 0 ? 'integer' : 'decimal';
  return letter === 'L' ? 'boolean' : letter === 'D' ? 'date' : 'text';
}

function parseCell({ type }: Column, text: string): Value {
  if (type === 'text') return text;
  if (type === 'boolean') return /^[ty]/i.test(text) ? true : /^[fn]/i.test(text) ? false : null;
  if (type === 'date')
    return /^(?!0+$)\d{8}$/.test(text) ? `${text.slice(0, 4)}-${text.slice(4, 6)}-${text.slice(6)}` : null;
  const number = Number(text.replace(',', '.'));
  if (!Number.isFinite(number)) return null;
  return type === 'integer' && !Number.isSafeInteger(number) && /^-?\d+$/.test(text) ? text : number;
}

/** The attribute table of a Shapefile. */
export interface DbfLayout {
  readonly name: string;
  readonly path: string;
  /** Undefined if nothing names one. The text must then be UTF-8. */
  readonly encoding?: string;
  readonly count: number;
  /** Of the first row. */
  readonly start: number;
  readonly rowBytes: number;
  readonly columns: Column[];
}

/** `named` outranks the table's language byte, which outranks `assumed`. */
export function readDbfLayout(file: FileWindow, named?: string, assumed?: string): DbfLayout {
  const { name, path } = file;
  const head = file.read(0, FIELD_BYTES);
  const table: DbfLayout = {
    name,
    path,
    encoding: named ?? encodingOfLanguage(head[29]) ?? assumed,
    count: head.readUInt32LE(4),
    start: head.readUInt16LE(8),
    rowBytes: head.readUInt16LE(10),
    columns: [],
  };
  if (table.start + table.count * table.rowBytes > file.size) throw damaged(name, 'table');
  const [header, reader] = [file.read(0, table.start), new DbfReader(table)];
  for (
    let at = FIELD_BYTES, start = 1;
    at + FIELD_BYTES <= header.length && header[at] !== END_OF_FIELDS;
    at += FIELD_BYTES
  ) {
    table.columns.push({
      name: reader.text(header, at, Math.min(at + 11, header.indexOf(0, at))),
      type: typeOf(String.fromCharCode(header[at + 11]), header[at + 17]),
      start,
      end: (start += header[at + 16]),
    });
    if (start > table.rowBytes) throw damaged(name, 'table');
  }
  return table;
}

export class DbfReader {
  private decode: ReturnType<typeof strictDecoder>;

  constructor(private readonly table: DbfLayout) {
    this.decode = strictDecoder(table.encoding ?? 'utf-8');
  }

  /** Undefined for a row that is marked as deleted. */
  row(bytes: Buffer, at: number): Value[] | undefined {
    if (bytes[at] === DELETED) return undefined;
    return mapped(this.table.columns, (column) => {
      const text = this.text(bytes, at + column.start, at + column.end);
      return text === '' ? null : parseCell(column, text);
    });
  }

  text(bytes: Buffer, start: number, limit: number): string {
    let end = limit;
    while (end > start && (bytes[end - 1] === SPACE || bytes[end - 1] === 0)) end--;
    while (start < end && bytes[start] === SPACE) start++;
    let isAscii = true;
    for (let at = start; at < end && isAscii; at++) isAscii = bytes[at] < 0x80;
    if (isAscii) return bytes.toString('latin1', start, end);
    const cell = bytes.subarray(start, end);
    return this.decode(cell) ?? this.cutText(cell, end === limit);
  }

  /** Writers cut a long text where its cell ends, even inside a character. */
  private cutText(cell: Buffer, isFull: boolean): string {
    const { name, encoding: named } = this.table;
    const encoding = named ?? 'utf-8';
    this.decode = strictDecoder(encoding);
    const text = isFull ? strictDecoder(encoding)(cell, true) : undefined;
    // The é of a Western code page looks like the start of a character in UTF-8.
    if (text !== undefined && (named !== undefined || /\P{ASCII}/u.test(text))) return text;
    throw inputError(
      `${name}: this is not ${encoding.toUpperCase()} text${named ? '' : ', and no .cpg file names its encoding'}. ` +
        `Name it, as in --encoding ${encoding === 'utf-8' ? 'gbk' : 'utf-8'} or --encoding windows-1252.`,
    );
  }
}
