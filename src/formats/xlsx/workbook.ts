import { posix } from 'node:path';
import { TextList, type Texts } from '../../columns/texts.js';
import { inputError } from '../../errors.js';
import type { ZipEntry } from '../../io/archives/zip.js';
import type { Chunks } from '../../io/chunks.js';
import { toUtf8 } from '../../io/streams.js';
import { readXml, type XmlReader } from '../xml.js';
import { NOTE_PREFIX, type Noted, unescapeCell } from './format.js';
import { type NumberStyle, styleOf } from './numbers.js';

export interface Sheet {
  readonly name: string;
  readonly isHidden: boolean;
  /** Its XML. */
  read(): Chunks;
}

/** The parts of an xlsx file that its sheets refer to. */
export interface Workbook {
  readonly name: string;
  readonly sheets: Sheet[];
  readonly strings: Texts;
  readonly styles: NumberStyle[];
  readonly countsFrom1904: boolean;
  readonly noted: Noted;
}

const BOOK = 'xl/workbook.xml';

const partOf = (entries: readonly ZipEntry[], path: string): ZipEntry | undefined =>
  entries.find(({ name }) => name.toLowerCase() === path.toLowerCase());

/** Gathers a cell's text from its runs, without the readings that may be set above them. */
export class RichText implements XmlReader {
  private text = '';
  private inReading = false;

  open(tag: string): void {
    if (tag === 'rPh') this.inReading = true;
  }

  close(tag: string, text: string): void {
    if (tag === 'rPh') this.inReading = false;
    else if (tag === 't' && !this.inReading && this.text.length < 2 ** 24) this.text += text;
  }

  take(): string {
    const { text } = this;
    this.text = '';
    return unescapeCell(text);
  }
}

export async function readWorkbook(
  name: string,
  entries: readonly ZipEntry[],
  signal?: AbortSignal,
): Promise<Workbook> {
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
        read: () => toUtf8(name, part.read(), 'utf-8'),
      });
    },
  });

  const [strings, rich] = [new TextList(), new RichText()];
  await parse(pathOf('sharedStrings'), {
    open: (tag) => rich.open(tag),
    close: (tag, text) => (tag === 'si' ? strings.addString(rich.take()) : rich.close(tag, text)),
  });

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
  return { name, sheets, strings: strings.texts(), styles, countsFrom1904, noted };
}
