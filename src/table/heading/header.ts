import { bufferOf, textOf, utf8 } from '../../columns/bytes.js';
import { sum } from '../../columns/sort.js';
import { inputError } from '../../errors.js';
import { HIVE_DELIMITER, isHiveText } from '../../formats/delimited/hive.js';
import { loadText, Scanner } from '../../formats/delimited/scanner.js';
import { cellText, parseRecord } from '../../formats/json/line-rows.js';
import { MAX_COLUMNS } from '../../formats/limits.js';
import type { Text } from '../../formats/source.js';
import { type FolderColumns, lacking } from '../../io/partitions.js';
import type { Layout, TableSpec } from '../spec.js';
import {
  bestMatch,
  columnIn,
  knownNames,
  matchRoles,
  missingColumn,
  type RoleMap,
  type RoleMatch,
} from './roles.js';
import { mayBeStacked, MOST_HEADER_ROWS, stackedNames } from './stacked-header.js';

const DELIMITERS = ',\t;| ';
/** How far down a header may be, below titles and notes. */
const HEADER_ROWS = 50;
const SAMPLE_ROWS = 200;
/** It may hold a digit, as `x1` does. A missing value is no name. */
const NAME_OF_NUMBERS = /^(?!(nan?|n\/a|null|none)$)\p{L}/iu;

/** How a table is laid out, as found from its first rows. */
export interface Heading extends RoleMatch {
  readonly layout?: string;
  /** Column names; the first row's cells if there is no header. */
  readonly header: string[];
  readonly delimiter: number;
  /** The lines before the first row of data. */
  readonly skipLines: number;
  readonly headerLine?: string;
  readonly sample: string[][];
  /** The rows that the header was joined from. */
  readonly stack?: string[][];
  /** The values of the last columns, which are the folders' and not the file's. */
  readonly constants?: string[];
}

export interface Wanted {
  readonly spec: TableSpec;
  readonly map: RoleMap;
  readonly layout?: string;
  readonly folderColumns?: FolderColumns;
}

interface SampleRow {
  readonly cells: string[];
  readonly text: string;
  readonly line: number;
  readonly nextLine: number;
}

function sampleRows(head: Uint8Array, delimiter: number, newline: number): SampleRow[] {
  let [width, cells] = [1, 1];
  for (let at = 0, lines = 0; at < head.length && lines < SAMPLE_ROWS; at++) {
    if (head[at] === newline) [cells, lines] = [1, lines + 1];
    else if (head[at] === delimiter) width = Math.max(width, ++cells);
  }
  // Twice over, since a quoted line break spreads a row's cells over lines.
  width = Math.min(2 * width, MAX_COLUMNS + 1);
  const used = Array.from({ length: width }, (_, cell) => cell);
  const scanner = new Scanner(loadText([head], newline), { delimiter, newline, width, used }, true);
  const [{ lines, rowStarts, rowEnds, cellCounts }, base] = [scanner, scanner.text.byteOffset];
  const rows: SampleRow[] = [];
  while (rows.length < SAMPLE_ROWS && scanner.next()) {
    for (let row = 0; row < scanner.count && rows.length < SAMPLE_ROWS; row++) {
      const text = textOf(head, rowStarts[row] - base, rowEnds[row] - base);
      const cells = used.slice(0, cellCounts[row]).map((cell) => scanner.string(scanner.cells(cell), row));
      rows.push({
        cells,
        text,
        line: lines[row],
        nextLine: lines[row] + text.split(String.fromCharCode(newline)).length,
      });
    }
  }
  return delimiter === 0x20 ? withoutEndSpaces(rows) : rows;
}

/** A space at the end of each line makes no column. */
function withoutEndSpaces(rows: SampleRow[]): SampleRow[] {
  const filled = rows.map(({ cells }) => cells.findLastIndex(Boolean) + 1);
  // A row of data may have an empty last cell, where others have a value.
  const widthOf = (at: number): number => (/\d/.test(rows[at].text) ? Math.max(...filled) : filled[at]);
  return rows.map((row, at) => ({ ...row, cells: row.cells.slice(0, widthOf(at)) }));
}

/** The folders' columns follow the row's own, but their names do not show that it is a header. */
function matchRow(cells: string[], wanted: Wanted): RoleMatch & { layout?: string } {
  const more = lacking(cells, wanted.folderColumns).map(([name]) => name);
  const match = matchCells([...cells, ...more], cells.join(','), wanted);
  const inFolders = Object.values(match.cells).filter((cell) => cell >= cells.length);
  return { ...match, named: Math.max(0, match.named - inFolders.length) };
}

/** Matches against the layout that was asked for or that the row shows, or else against usual names. */
function matchCells(
  cells: string[],
  row: string,
  { spec, map, layout }: Wanted,
): RoleMatch & { layout?: string } {
  const layouts = spec.layouts ?? {};
  const name = layout ?? Object.keys(layouts).find((key) => layouts[key].firstRow?.test(row));
  if (name === undefined) return bestMatch(cells, spec.shapes, map);
  const own = spec.shapes.filter((candidate) => candidate.name === layouts[name].shape);
  const shape = [...own, ...spec.shapes].find(({ roles }) => Object.keys(map).every((role) => role in roles));
  const chosen = shape ?? spec.shapes[0];
  return { ...matchRoles(cells, chosen, { ...mapOf(layouts[name], cells), ...map }), layout: name };
}

/** A header that has the layout's own names may have them in any order. */
function mapOf({ map, columns = [] }: Layout, cells: string[]): RoleMap {
  const named = Object.entries(map).map(
    ([role, column]) => [role, columns[Number(column) - 1] ?? column] as const,
  );
  const isThere = ([, name]: (typeof named)[number]): boolean =>
    typeof name === 'string' && columnIn(cells, name) >= 0;
  return named.every(isThere) ? Object.fromEntries(named) : map;
}

/** The most usual number of cells in a row, which a title or a note does not have. */
function usualWidth(rows: SampleRow[]): number {
  const counts = new Map<number, number>();
  for (const { cells } of rows) counts.set(cells.length, (counts.get(cells.length) ?? 0) + 1);
  return [...counts].reduce((best, entry) => (entry[1] >= best[1] ? entry : best), [0, 0])[0];
}

/** A header shows itself by words, more often than numbers, above columns whose other cells nearly all have a digit. */
function isHeader([first, ...below]: SampleRow[], { cells, shape }: RoleMatch): boolean {
  const ofNumbers = Object.keys(cells)
    .filter((role) => shape.roles[role].number)
    .map((role) => cells[role]);
  const votes = first.cells.map((text, cell) => {
    if (!(below.filter((row) => /\d/.test(row.cells[cell] ?? '')).length > 0.9 * below.length)) return 0;
    return (ofNumbers.includes(cell) ? NAME_OF_NUMBERS : /^\D+$/).test(text)
      ? 1
      : -Number(/^[\d.,:/ -]*\d$/.test(text));
  });
  return sum(votes) > 0;
}

/** The ways to read several of the first rows as one header. */
function stackedHeadings(rows: SampleRow[], delimiter: number, wanted: Wanted): Heading[] {
  const headings: Heading[] = [];
  for (let at = 0; at < Math.min(rows.length, HEADER_ROWS); at++) {
    for (let end = at + 2; end <= Math.min(rows.length, at + MOST_HEADER_ROWS); end++) {
      const stack = rows.slice(at, end).map(({ cells }) => cells);
      if (rows[end - 2].nextLine !== rows[end - 1].line || !mayBeStacked(stack)) break;
      const header = stackedNames(stack, knownNames(wanted.spec, wanted.map));
      const [skipLines, headerLine] = [rows[end - 1].nextLine, rows[at].text];
      const sample = rows.slice(end).map(({ cells }) => cells);
      headings.push({ ...matchRow(header, wanted), delimiter, header, skipLines, headerLine, sample, stack });
    }
  }
  return headings;
}

/** Whether it has more roles than the header of one row, or the same ones and names for columns that had none. */
function improves({ stack, ...stacked }: Heading, single: Heading): boolean {
  const fit = ({ missing, named }: Heading): number => (missing.length === 0 ? 1e9 : 0) + named;
  if (stacked.named === 0 || fit(stacked) !== fit(single))
    return stacked.named > 0 && fit(stacked) > fit(single);
  const level = stack!.indexOf(single.header);
  if (level < 0 || stack![0].filter(Boolean).length < 2) return false;
  // Below the roles' names there must be no values, or that row is data.
  const isBare = (row: string[]): boolean =>
    Object.values(single.cells).every((cell) => !row[cell] || row[cell] === single.header[cell]);
  return (
    stack!.slice(level + 1).every(isBare) && stacked.header.some((name, at) => name && !single.header[at])
  );
}

function headingWith(head: Uint8Array, delimiter: number, newline: number, wanted: Wanted): Heading[] {
  const rows = sampleRows(head, delimiter, newline);
  const singles = singleHeadings(rows, delimiter, wanted);
  const [best] = [...singles].sort((a, b) => rank(b) - rank(a));
  if (!best || delimiter === 0x20) return singles;
  const better = stackedHeadings(rows, delimiter, wanted).filter((stacked) => improves(stacked, best));
  // Of equals, the one that takes in no title.
  const height = ({ stack }: Heading): number => stack!.length;
  better.sort((a, b) => rank(b) - rank(a) || height(a) - height(b));
  return better.length > 0 ? [better[0]] : singles;
}

function singleHeadings(rows: SampleRow[], delimiter: number, wanted: Wanted): Heading[] {
  const width = usualWidth(rows);
  const matches = rows.slice(0, HEADER_ROWS).map((row) => matchRow(row.cells, wanted));
  const heading = (at: number, hasHeader: boolean): Heading => ({
    ...matches[at],
    delimiter,
    header: rows[at].cells,
    skipLines: hasHeader ? rows[at].nextLine : rows[at].line,
    headerLine: hasHeader ? rows[at].text : undefined,
    sample: rows.slice(hasHeader ? at + 1 : at).map((row) => row.cells),
  });
  // Where one role will do, a title or a note may have its name too. The header has two names, or fills its row.
  // Among such rows it is the first, since joined files have several.
  const claims = matches.map(({ missing, named }, at) => {
    if (missing.length > 0 || named === 0) return 0;
    return named > 1 ? 3 : 1 + Number(2 * rows[at].cells.filter(Boolean).length > width);
  });
  if (claims.some(Boolean)) return [heading(claims.indexOf(Math.max(...claims)), true)];

  // Columns given by number.
  const numbered = matches.findIndex(({ missing, cells, layout }, at) => {
    if (wanted.spec.layouts?.[layout ?? '']?.title?.test(rows[at].text)) return false;
    const filled = Object.values(cells).filter((cell) => rows[at].cells[cell] !== '').length;
    return (
      missing.length === 0 &&
      rows[at].cells.length >= width &&
      filled >= Math.min(2, width, Object.keys(cells).length)
    );
  });
  if (numbered >= 0) {
    if (matches[numbered].layout === undefined) {
      if (isHeader(rows.slice(numbered), matches[numbered])) return [heading(numbered, true)];
      // Rows above that lack a cell are rows all the same. A title has only one.
      const title = rows.slice(0, numbered).findLastIndex(({ cells }) => cells.filter(Boolean).length < 2);
      const first = rows.slice(title + 1, numbered).every(({ text }) => /\d/.test(text))
        ? title + 1
        : numbered;
      return [{ ...heading(first, false), ...matches[numbered], header: rows[numbered].cells }];
    }
    // Faulty rows above the one that showed the layout are rows all the same.
    let first = numbered;
    while (first > 0 && rows[first - 1].cells.length === width && /\d\d/.test(rows[first - 1].text)) first--;
    return [{ ...heading(first, false), ...matches[numbered], header: rows[numbered].cells }];
  }
  return matches.flatMap((match, at) =>
    match.named > 0 || rows[at].cells.length === width ? [heading(at, true)] : [],
  );
}

function rank({ missing, named, header, delimiter }: Heading): number {
  // Times and names hold spaces, so a space is the delimiter only where no other splits the row.
  // Nor does it split a name that is known, such as "station name".
  const cells = delimiter === 0x20 ? Math.min(header.length, named > 0 ? 0.5 : 1.5) : header.length;
  return (missing.length === 0 ? 1e9 : 0) + named * 1e6 + cells;
}

function bestHeading(
  head: Uint8Array,
  newline: number,
  wanted: Wanted,
  delimiters: string,
): Heading | undefined {
  let best: Heading | undefined;
  for (const [at, delimiter] of utf8(delimiters).entries()) {
    if (at > 0 && !bufferOf(head).includes(delimiter)) continue;
    for (const heading of headingWith(head, delimiter, newline, wanted)) {
      if (!best || rank(heading) > rank(best)) best = heading;
    }
    if (best?.missing.length === 0 && best.named > 1) break;
  }
  return best;
}

/** Finds the delimiter and the header. The result has `missing` roles if no row will do. */
export function findHeading(head: Uint8Array, text: Text, wanted: Wanted): Heading | undefined {
  const find = text.syntax === 'json' ? findJsonHeading : findDelimitedHeading;
  const heading = find(head, text, { ...wanted, folderColumns: text.folderColumns });
  const more = lacking(heading?.header ?? [], text.folderColumns);
  if (!heading || more.length === 0) return heading;
  const constants = more.map(([, value]) => value);
  return {
    ...heading,
    header: [...heading.header, ...more.map(([name]) => name)],
    sample: heading.sample.map((row) => [...heading.header.map((_, cell) => row[cell] ?? ''), ...constants]),
    constants,
  };
}

function findDelimitedHeading(
  head: Uint8Array,
  { name, newline, hasCells }: Text,
  wanted: Wanted,
): Heading | undefined {
  const delimiters = hasCells
    ? ','
    : isHiveText(textOf(head, 0, Math.min(head.length, 2 ** 16)))
      ? String.fromCharCode(HIVE_DELIMITER)
      : DELIMITERS;
  const best = bestHeading(head, newline, wanted, delimiters);
  if (best?.delimiter !== 0x20 || best.named > 0 || !/\.csv(\.\w+)?$/i.test(name)) return best;
  // A CSV file whose one column of text will do is not cut into words.
  const whole = bestHeading(head, newline, wanted, ',');
  const isText =
    whole?.missing.length === 0 && Object.keys(whole.cells).every((role) => !whole.shape.roles[role].number);
  return isText && !wanted.spec.orLines ? whole : best;
}

function findJsonHeading(head: Uint8Array, { newline, keys }: Text, wanted: Wanted): Heading | undefined {
  const records = textOf(head)
    .split(String.fromCharCode(newline))
    .map(parseRecord)
    .filter((record) => record !== undefined);
  if (records.length === 0) return undefined;
  const early = new Set(records.flatMap((record) => Object.keys(record)));
  const late = [...(keys ?? [])].filter(([key]) => !early.has(key));
  const header = [...early, ...late.map(([key]) => key)];
  const sample = [
    ...records.slice(0, SAMPLE_ROWS),
    ...(late.length > 0 ? [Object.fromEntries(late)] : []),
  ].map((record) => header.map((key) => cellText(record[key]).trim()));
  const match = matchRow(header, wanted);
  return { ...match, named: Math.max(1, match.named), header, delimiter: 0, skipLines: 0, sample };
}

export function requireRoles(name: string, heading: Heading, { spec, map }: Wanted, conceals = false): void {
  if (heading.header.length > MAX_COLUMNS) {
    throw inputError(`${name}: more than ${MAX_COLUMNS} columns. Check that its rows end in line breaks.`);
  }
  if (heading.missing.length > 0)
    throw missingColumn(
      name,
      conceals && heading.named === 0 ? ['(withheld under --pseudonymize)'] : heading.header,
      heading,
      spec,
      map,
    );
}
