import { textOf } from '../../columns/bytes.js';
import { inputError } from '../../errors.js';
import type { Chunks } from '../../io/chunks.js';
import { encodingNamed, knownEncoding } from '../../io/encoding.js';
import { mostExpanded } from '../../io/expansion.js';
import { spool } from '../../io/spool.js';
import { toUtf8 } from '../../io/streams.js';
import { findFiles } from '../find-files.js';
import type { TableReader } from '../format.js';
import type { Sheet, SheetCells } from '../workbook/cells.js';
import { sheetsAsTexts } from '../workbook/sheets.js';

// Many systems export a web page under the name .xls, since a spreadsheet opens it. Each table in it is a sheet.
// It is seldom well-formed, so an XML parser will not do.

const MAX_TOKEN_CHARACTERS = 2 ** 24;
const MAX_TABLES = 1000;
/** What is not shown, a tag, or text. */
const TOKEN =
  /<!--[^]*?(?:-->|$)|<(script|style)\b[^]*?(?:<\/\1\s*>|$)|<([/!?]?[a-z[][^\s/>]*)((?:=\s*"[^"<]*"|[^>])*)(?:>|$)|[^][^<]*/gi;
const ENTITIES: Record<string, string> = {
  ...{ amp: '&', lt: '<', gt: '>', quot: '"', apos: "'", nbsp: '\xa0', middot: '·', deg: '°' },
  ...{ ldquo: '“', rdquo: '”', lsquo: '‘', rsquo: '’', mdash: '—', ndash: '–', hellip: '…' },
};

interface Token {
  /** In lower case, and with its slash if it closes. Empty for text. */
  readonly tag: string;
  /** A tag's attributes, or the text. */
  readonly text: string;
  /** The innermost table that it lies in or begins, from 1. */
  readonly table?: number;
}

async function* tokensOf(name: string, chunks: Chunks): AsyncGenerator<Token[]> {
  const open: number[] = [];
  let [held, tables] = ['', 0];
  const tokensIn = (matches: RegExpMatchArray[]): Token[] =>
    matches.flatMap(([whole, hidden, found = '', attributes]) => {
      if (hidden || whole.startsWith('<!--')) return [];
      const tag = found.toLowerCase();
      if (tag === 'table') open.push(++tables);
      return { tag, text: tag ? attributes : whole, table: tag === '/table' ? open.pop() : open.at(-1) };
    });
  for await (const chunk of chunks) {
    const matches = [...(held + textOf(chunk)).matchAll(TOKEN)];
    // The last one may go on in the next chunk.
    held = matches.pop()?.[0] ?? '';
    if (held.length > MAX_TOKEN_CHARACTERS)
      throw inputError(
        `${name}: the HTML has a tag or a text of over 16 MiB. Check the export that made it.`,
      );
    yield tokensIn(matches);
  }
  yield tokensIn([...held.matchAll(TOKEN)]);
  if (open.length > 0) throw inputError(`${name}: the HTML is cut short within a table. Export it again.`);
}

const withEntitiesRead = (text: string): string =>
  text.replace(/&(?:#(x[\da-f]+|\d+)|(\w+));/gi, (whole, digits?: string, word = '') => {
    const code = Number(`0${digits}`);
    if (code > 0 && code <= 0x10ffff) return String.fromCodePoint(code);
    return Object.hasOwn(ENTITIES, word as string) ? ENTITIES[word as string] : whole;
  });

const spanIn = (attributes: string, pattern: RegExp): number =>
  Math.min(Number(pattern.exec(attributes)?.[1]) || 1, 2 ** 16);

async function* readTable(
  tokens: AsyncIterable<Token[]>,
  wanted: number,
  out: SheetCells,
): AsyncGenerator<void> {
  /** By column, the last row that a cell covers. */
  const covered: number[] = [];
  let [row, next, isInRow] = [0, 0, false];
  let cell: { column: number; text: string } | undefined;
  const startRow = (): void => {
    out.startRow(++row);
    [next, isInRow] = [0, true];
  };
  for await (const batch of tokens) {
    for (const { tag, text, table } of batch) {
      if (table !== wanted) continue;
      if (!/^\/?(t[dhr]|table)$/.test(tag)) {
        if (cell) cell.text += tag === 'br' ? '\n' : tag ? '' : text.replace(/[\t\r\n ]+/g, ' ');
        continue;
      }
      if (cell) out.addText(cell.column, withEntitiesRead(cell.text).trim());
      cell = undefined;
      if (tag === '/table') return;
      if (tag === 'tr') startRow();
      else if (tag === '/tr') isInRow = false;
      else if (tag === 'td' || tag === 'th') {
        if (!isInRow) startRow();
        while (covered[next] >= row) next++;
        const lastRow = row + spanIn(text, /rowspan\s*=\W*(\d+)/i) - 1;
        cell = { column: next, text: '' };
        out.addMerge(next, row, lastRow);
        for (let left = spanIn(text, /colspan\s*=\W*(\d+)/i); left > 0; left--) covered[next++] = lastRow;
      }
    }
    yield;
  }
}

export const readHtml: TableReader = async (context, file, request) => {
  const { name, head } = file;
  const stated = /<meta[^>]+charset\s*=\W*([\w-]+)/i.exec(head.toString('latin1', 0, 2 ** 14))?.[1];
  const encoding = encodingNamed(request.encoding ?? (stated && knownEncoding(stated)));
  // It is read once to count its tables, and again for each.
  const [page] = await findFiles([(await spool(context, toUtf8(name, file.read(), encoding))).path]);
  const tokens = (): AsyncIterable<Token[]> => tokensOf(name, toUtf8(name, page.read(), 'utf-8'));
  const sheets: Sheet[] = [];
  for await (const batch of tokens()) {
    for (const { table } of batch.filter(({ tag }) => tag === 'table'))
      sheets.push({
        name: `Table${table}`,
        isHidden: false,
        read: (out) => readTable(tokens(), table!, out),
      });
    if (sheets.length > MAX_TABLES)
      throw inputError(`${name}: the page has over 1,000 tables. Save the one that you need as CSV.`);
  }
  if (sheets.length === 0)
    throw inputError(
      `${name}: this is a web page (HTML) with no table. Export or download the data again, as CSV or xlsx.`,
    );
  const book = { name, sheets, spelling: { countsFrom1904: false }, mostBytes: mostExpanded(page.size!) };
  return sheetsAsTexts(context, book, file, request);
};
