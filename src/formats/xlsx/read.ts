import { posix } from 'node:path';
import { TextList } from '../../columns/texts.js';
import { Clock } from '../../columns/time/clock.js';
import { inputError } from '../../errors.js';
import { openZip, type ZipEntry } from '../../io/archives/zip.js';
import { seekable } from '../../io/spool.js';
import { toUtf8 } from '../../io/streams.js';
import type { TableReader } from '../format.js';
import type { Sheet, Workbook } from '../workbook/cells.js';
import { type NumberStyle, styleOf } from '../workbook/numbers.js';
import { sheetsAsTexts } from '../workbook/sheets.js';
import { readXml, type XmlReader } from '../xml.js';
import { NOTE_PREFIX, unescapeCell } from './format.js';
import { RichText, SheetReader } from './sheet.js';

const BOOK = 'xl/workbook.xml';

const partOf = (entries: readonly ZipEntry[], path: string): ZipEntry | undefined =>
  entries.find(({ name }) => name.toLowerCase() === path.toLowerCase());

async function readWorkbook(
  name: string,
  entries: readonly ZipEntry[],
  signal?: AbortSignal,
): Promise<Omit<Workbook, 'mostBytes'>> {
  const parse = async (path: string | undefined, reader: XmlReader): Promise<void> => {
    const part = partOf(entries, path ?? '');
    if (!part) return;
    for await (const _ of readXml(name, toUtf8(name, part.read(), 'utf-8'), reader)) signal?.throwIfAborted();
  };

  const links = new Map<string, { kind: string; path: string }>();
  await parse('xl/_rels/workbook.xml.rels', {
    open(_, { Id, Type = '', Target = '' }) {
      links.set(Id, { kind: posix.basename(Type), path: posix.resolve('/xl', Target).slice(1) });
    },
  });
  const pathOf = (kind: string): string | undefined =>
    [...links.values()].find((link) => link.kind === kind)?.path;

  const sheets: Sheet[] = [];
  let countsFrom1904 = false;
  await parse(BOOK, {
    open(tag, attributes) {
      if (tag === 'workbookPr') countsFrom1904 ||= /^(1|true)$/.test(attributes.date1904);
      if (tag !== 'sheet') return;
      const link = links.get(Object.entries(attributes).find(([key]) => key.endsWith(':id'))?.[1] ?? '');
      if (link && link.kind !== 'worksheet') return;
      const part = link && partOf(entries, link.path);
      if (!part) throw inputError(`${name}: the workbook is damaged: a sheet is missing. Save it again.`);
      sheets.push({
        name: unescapeCell(attributes.name ?? ''),
        isHidden: /hidden/i.test(attributes.state),
        read: (cells) =>
          readXml(name, toUtf8(name, part.read(), 'utf-8'), new SheetReader(cells, texts, styles)),
      });
    },
  });

  const [strings, rich] = [new TextList(), new RichText()];
  await parse(pathOf('sharedStrings'), {
    open: (tag) => rich.open(tag),
    close: (tag, text) => (tag === 'si' ? strings.addString(rich.take()) : rich.close(tag, text)),
  });

  const texts = strings.texts();

  const [styles, codes] = [[] as NumberStyle[], new Map<string, string>()];
  let inCells = false;
  await parse(pathOf('styles'), {
    open(tag, { numFmtId, formatCode }) {
      if (tag === 'numFmt') codes.set(numFmtId, formatCode);
      else if (tag === 'cellXfs') inCells = true;
      else if (tag === 'xf' && inCells) styles.push(styleOf(Number(numFmtId), codes.get(numFmtId)));
    },
    close: (tag) => void (inCells &&= tag !== 'cellXfs'),
  });

  const noted: Record<string, string> = {};
  let property = '';
  await parse('docProps/custom.xml', {
    open: (tag, attributes) => void (tag === 'property' && (property = attributes.name ?? '')),
    close(tag, text) {
      if (tag === 'lpwstr' && property.startsWith(NOTE_PREFIX))
        noted[property.slice(NOTE_PREFIX.length)] = text;
    },
  });
  const { timezone: zone, crs } = noted;
  return { name, sheets, zone, crs, spelling: { countsFrom1904, clock: zone ? new Clock(zone) : undefined } };
}

export const readXlsx: TableReader = async (context, file, request) => {
  const { entries, mostBytes } = await openZip(
    file.name,
    await seekable(context, file),
    undefined,
    file.mostBytes,
  );
  const book = await readWorkbook(file.name, entries, context.signal);
  return sheetsAsTexts(context, { ...book, mostBytes }, file, request);
};
