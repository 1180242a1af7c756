import { createReadStream } from 'node:fs';
import { inputError } from '../../errors.js';
import { boundedBy, overExpanded } from '../../io/expansion.js';
import type { InputFile } from '../../io/files.js';
import { spool } from '../../io/spool.js';
import { listSome, printable } from '../../wording.js';
import type { OpenContext, ReadOptions } from '../context.js';
import type { TableRequest } from '../format.js';
import { convertedText, type Text } from '../source.js';
import { type Sheet, SheetCells, type Workbook } from './cells.js';
import { ColumnTypes } from './column-types.js';
import { sheetAsCsv } from './csv.js';
import { withMergesFilled } from './merges.js';

/** A sheet's name cannot hold a colon, so one sets off a side file's flag: `stations:Sheet2`. */
function namesFor(prefix: string, sheet: ReadOptions['sheet'] = []): string[] {
  const given = [sheet].flat().map(String);
  return given
    .filter((name) => name.slice(0, name.indexOf(':') + 1) === prefix)
    .map((name) => name.slice(prefix.length));
}

const namesOf = (sheets: readonly { name: string }[]): string =>
  listSome(
    sheets.map(({ name }) => name),
    40,
  );

function sheetNamed({ name, sheets }: Workbook, given: string): Sheet {
  const sheet =
    sheets.find((one) => one.name.trim().toLowerCase() === given.trim().toLowerCase()) ??
    sheets[Number(given) - 1];
  if (sheet) return sheet;
  throw inputError(
    `${name}: it has no sheet "${printable(given)}". Give --sheet a number from 1, or one of: ${namesOf(sheets)}`,
  );
}

/** The sheets that were asked for, or else the only one with the wanted columns, as text. */
export async function sheetsAsTexts(
  context: OpenContext,
  book: Workbook,
  { name, folderColumns }: InputFile,
  request: TableRequest,
): Promise<Text[]> {
  const { sheet, decimal, onlyHeads, learnsTypes } = request;
  const bounded = boundedBy(book.mostBytes, () => overExpanded(name));
  const convert = async (sheets: readonly Sheet[], onlyHeads = false): Promise<Text[]> => {
    const texts: Text[] = [];
    for (const one of sheets) {
      const cells = new SheetCells(book, decimal === 'comma', learnsTypes ? new ColumnTypes() : undefined);
      let csv = await spool(context, bounded(sheetAsCsv(one, cells, { ...request, onlyHeads })));
      const { merges, isLines, uncomputed, types } = cells;
      if (merges.length > 0 && !isLines)
        csv = await spool(context, bounded(withMergesFilled(createReadStream(csv.path), merges)));
      const text = await convertedText(sheets.length > 1 ? `${name}[${one.name}]` : name, csv.path);
      const { zone, crs } = book;
      texts.push({
        ...text,
        sheet: one.name,
        hasCells: !isLines,
        uncomputed,
        folderColumns,
        types,
        zone,
        crs,
      });
    }
    return texts;
  };

  const prefix = request.sheetPrefix ? `${request.sheetPrefix}:` : '';
  const names = namesFor(prefix, sheet);
  for (const given of names) context.usedSheets?.add(prefix + given);
  const named = [...new Set(names.map((given) => sheetNamed(book, given)))];
  if (named.length > 0) return convert(named, onlyHeads);
  const visible = book.sheets.filter(({ isHidden }) => !isHidden);
  if (visible.length === 0) throw inputError(`${name}: the workbook shows no sheet. Name one with --sheet.`);
  if (visible.length === 1 || onlyHeads) return convert(visible, onlyHeads);

  const heads = await convert(visible, true);
  const filled = visible.filter((_, at) => heads[at].head.length > 0);
  if (filled.length <= 1) return convert([filled[0] ?? visible[0]]);
  const fitting = visible.filter((_, at) => request.hasRoles(heads[at]));
  if (fitting.length !== 1) {
    throw inputError(
      `${name}: ${fitting.length > 1 ? 'several sheets have' : 'none of its sheets has'} the needed columns. ` +
        `Choose with --sheet ${prefix}NAME, once for each: ${namesOf(fitting.length > 1 ? fitting : filled)}`,
    );
  }
  context.notes.push(
    `Read the sheet ${namesOf(fitting)} of ${name}, and not ${namesOf(filled.filter((one) => one !== fitting[0]))}.`,
  );
  return convert(fitting);
}
