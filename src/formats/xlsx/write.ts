import { createReadStream } from 'node:fs';
import { utf8 } from '../../columns/bytes.js';
import { parseOffset } from '../../columns/time/calendar.js';
import { Clock } from '../../columns/time/clock.js';
import { DAY } from '../../columns/time/units.js';
import { inputError } from '../../errors.js';
import { zipOf } from '../../io/archives/zip.js';
import type { Chunks, RowChunks } from '../../io/chunks.js';
import type { OutputFile } from '../../io/output-file.js';
import { spool } from '../../io/spool.js';
import { formatCount, printable } from '../../wording.js';
import type { WorkContext } from '../context.js';
import type { OutputColumn } from '../encode/encoder.js';
import { MAX_COLUMNS } from '../limits.js';
import { EPOCH, escapeCell, FIRST_TRUE_DAY, MAX_ROWS, type Noted } from './format.js';
import { DECLARATION, fixedParts, sheetPath, SPREADSHEET, STYLE, styleOfDecimals } from './package.js';
import type { Sheet } from './sheet-rows.js';

const MAX_CELL_LENGTH = 32_767;
const OTHER_FORMATS = 'Write .csv or .parquet instead.';

type Kind = 'text' | 'number' | 'date';

const KINDS: Record<OutputColumn['type'], Kind> = {
  text: 'text',
  line: 'text',
  integer: 'number',
  decimal: 'number',
  seconds: 'number',
  date: 'date',
  time: 'date',
};
const WIDTHS: Record<Kind, number> = { text: 20, number: 14, date: 24 };

const TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d:\d\d(?:\.\d{3})?)(Z|[+-][\d:]+)?)?$/;

/** Splits our own CSV into rows, wherever its chunks are cut. */
function csvSplitter(): (chunk: Uint8Array) => string[][] {
  const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
  const cell = /(?:"([^"]*(?:""[^"]*)*)"|([^",\n]*))([,\n])/y;
  let [held, row] = ['', [] as string[]];
  return (chunk) => {
    const [text, rows] = [held + decoder.decode(chunk, { stream: true }), [] as string[][]];
    let end = (cell.lastIndex = 0);
    for (let found; (found = cell.exec(text)); end = cell.lastIndex) {
      row.push(found[2] ?? found[1].replaceAll('""', '"'));
      if (found[3] === ',') continue;
      rows.push(row);
      row = [];
    }
    held = text.slice(end);
    return rows;
  };
}

/** What a cell that was carried through from the input can be without loss. Long whole numbers may be ids. */
function kindOfCarried(text: string): Kind {
  if (TIME.test(text)) return 'date';
  return /^-?(\d{1,8}|\d+\.\d+)$/.test(text) && String(Number(text)) === text ? 'number' : 'text';
}

/** Checks that the rows fit a sheet as they pass, and learns the kinds of the carried columns. */
class Survey {
  rows = 0;
  private readonly seen: (Kind | undefined)[] = [];

  constructor(
    private readonly name: string,
    private readonly columns: readonly OutputColumn[],
  ) {
    if (columns.length > MAX_COLUMNS)
      throw inputError(
        `${name}: a sheet holds ${formatCount(MAX_COLUMNS)} columns, and the result has more. ${OTHER_FORMATS}`,
      );
  }

  get kinds(): Kind[] {
    return this.columns.map(({ type }, at) => this.seen[at] ?? KINDS[type]);
  }

  async *of(chunks: RowChunks): Chunks {
    const split = csvSplitter();
    for await (const chunk of chunks) {
      for (const row of split(chunk)) this.add(row);
      yield chunk;
    }
  }

  private add(row: string[]): void {
    const { name, columns, seen } = this;
    if (++this.rows >= MAX_ROWS)
      throw inputError(
        `${name}: a sheet holds ${formatCount(MAX_ROWS - 1)} rows, and the result has more. ${OTHER_FORMATS}`,
      );
    row.forEach((text, at) => {
      if (text.length > MAX_CELL_LENGTH) {
        throw inputError(
          `${name}: a cell holds ${formatCount(MAX_CELL_LENGTH)} characters, and the ${printable(columns[at].name)} of row ${this.rows} has more. ${OTHER_FORMATS}`,
        );
      }
      if (!columns[at].isCarried || text === '' || seen[at] === 'date') return;
      // Dates stay dates beside words. Numbers beside words may be codes.
      const kind = kindOfCarried(text);
      if (kind === 'date' || seen[at] !== 'text') seen[at] = kind;
    });
  }
}

/** The count of days and its style, unless reading those would not give this time back. */
function dayCount(text: string, clock: Clock): [days: number, style: number] | undefined {
  const [, date, time, offset] = TIME.exec(text) ?? [];
  const iso = `${date}T${time ?? '00:00:00'}`;
  const wall = 1000 * Date.parse(`${iso}Z`);
  const days = (wall - EPOCH) / DAY;
  if (!(days >= FIRST_TRUE_DAY) || !new Date(wall / 1000).toISOString().startsWith(iso)) return undefined;
  if (time === undefined) return [days, STYLE.date];
  const isOnClock =
    offset === undefined
      ? clock.zone === undefined
      : clock.zone !== undefined && clock.instant(wall) === wall - parseOffset(offset);
  return isOnClock ? [days, time.includes('.') ? STYLE.milliseconds : STYLE.time] : undefined;
}

/** What follows the cell's reference. A text is never a formula. */
function cellXml(text: string, kind: Kind, clock: Clock, decimals?: number): string {
  if (kind === 'number' && decimals) return ` s="${styleOfDecimals(decimals)}"><v>${Number(text)}</v></c>`;
  // A spreadsheet keeps 15 digits of a whole number, and unless told otherwise shows and exports only 11.
  if (kind === 'number' && Number.isFinite(Number(text)) && !/^-?\d{16,}$/.test(text))
    return `${/^-?\d{12,}$/.test(text) ? ` s="${STYLE.digits}"` : ''}><v>${Number(text)}</v></c>`;
  const [days, style] = (kind === 'date' && dayCount(text, clock)) || [];
  if (days !== undefined) return ` s="${style}"><v>${days}</v></c>`;
  return ` s="${STYLE.text}" t="inlineStr"><is><t xml:space="preserve">${escapeCell(text)}</t></is></c>`;
}

const letterOf = (column: number): string =>
  (column < 26 ? '' : letterOf(Math.floor(column / 26) - 1)) + String.fromCharCode(65 + (column % 26));

async function* sheetXml(
  csv: string,
  columns: Sheet['columns'],
  { kinds, rows }: Survey,
  clock: Clock,
): Chunks {
  const names = columns.map(({ name }) => name);
  const letters = names.map((_, column) => letterOf(column));
  let number = 0;
  const rowXml = (cells: string[]): string => {
    let xml = `<row r="${++number}">`;
    cells.forEach((text, at) => {
      if (text !== '')
        xml += `<c r="${letters[at]}${number}"${cellXml(text, number === 1 ? 'text' : kinds[at], clock, columns[at].decimals)}`;
    });
    return `${xml}</row>`;
  };
  const widths = kinds.map(
    (kind, at) =>
      `<col min="${at + 1}" max="${at + 1}" width="${Math.max(WIDTHS[kind], columns[at].decimals ? 2 * names[at].length + 2 : 0)}" customWidth="1"/>`,
  );
  yield utf8(
    `${DECLARATION}<worksheet ${SPREADSHEET}><dimension ref="A1:${letters.at(-1)}${rows + 1}"/>` +
      '<sheetViews><sheetView workbookViewId="0"><pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>' +
      `<cols>${widths.join('')}</cols><sheetData>${rowXml(names)}`,
  );
  const split = csvSplitter();
  for await (const chunk of createReadStream(csv))
    yield utf8(
      split(chunk as Buffer)
        .map(rowXml)
        .join(''),
    );
  yield utf8('</sheetData></worksheet>');
}

/** Nothing is written until all of it is known to fit. */
export async function writeWorkbook(
  context: WorkContext,
  file: OutputFile,
  sheets: readonly Sheet[],
  noted: Noted,
): Promise<void> {
  const parts: Parameters<typeof zipOf>[0] = {};
  const names = sheets.map(({ name }) => name);
  for (const [part, xml] of Object.entries(fixedParts(names, noted))) parts[part] = [utf8(DECLARATION + xml)];
  for (const [at, { columns, rows }] of sheets.entries()) {
    const survey = new Survey(file.name, columns);
    const { path } = await spool(context, survey.of(rows));
    parts[sheetPath(at)] = sheetXml(path, columns, survey, new Clock(noted.timezone));
  }
  await file.write(zipOf(parts), context.signal);
}
