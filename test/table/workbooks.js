import { buffer } from 'node:stream/consumers';
import { zipOf } from '../../src/io/archives/zip.js';
import { fileWith } from '../support/files.js';

const escaped = (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('"', '&quot;');

/** A number with a built-in format's id, or with a format's code. */
export const styled = (value, format) => ({ value, format });

/** Days as a spreadsheet counts them. */
export const daysOf = (time) => Date.parse(`${time}Z`) / 86_400_000 + 25_569;

/** An xlsx file as a spreadsheet saves it: shared strings, and no empty cells or rows. `{ xml }` is a cell as it is. */
export async function workbookWith(
  sheets,
  { name = 'book.xlsx', hidden = [], date1904 = false, parts = {}, merges = [] } = {},
) {
  const [strings, formats] = [new Map(), new Map([[0, 0]])];
  const numberIn = (map, key) => map.get(key) ?? map.set(key, map.size).size - 1;
  const cellXml = (cell, reference) => {
    if (cell === '' || cell === undefined) return '';
    if (cell.xml) return `<c r="${reference}" ${cell.xml}</c>`;
    if (typeof cell === 'string') return `<c r="${reference}" t="s"><v>${numberIn(strings, cell)}</v></c>`;
    return `<c r="${reference}" s="${numberIn(formats, cell.format ?? 0)}"><v>${cell.value ?? cell}</v></c>`;
  };
  const rowXml = (cells, row) =>
    cells.length === 0
      ? ''
      : `<row r="${row + 1}">${cells.map((cell, at) => cellXml(cell, String.fromCharCode(65 + at) + (row + 1))).join('')}</row>`;
  const names = Object.keys(sheets);
  const files = Object.fromEntries(
    names.map((sheet, at) => [
      `xl/worksheets/s${at}.xml`,
      `<worksheet><sheetData>${sheets[sheet].map(rowXml).join('')}</sheetData>${merges.map((ref) => `<mergeCell ref="${ref}"/>`).join('')}</worksheet>`,
    ]),
  );
  const ids = [...formats.keys()].map((format, at) => (typeof format === 'string' ? 200 + at : format));
  const codes = [...formats].filter(([format]) => typeof format === 'string');
  const link = (id, kind, target) =>
    `<Relationship Id="${id}" Type="http://example.org/${kind}" Target="${target}"/>`;
  Object.assign(files, {
    'xl/workbook.xml': `<x:workbook><x:workbookPr date1904="${date1904}"/><x:sheets>${names
      .map(
        (sheet, at) =>
          `<x:sheet name="${escaped(sheet)}" r:id="s${at}"${hidden.includes(sheet) ? ' state="hidden"' : ''}/>`,
      )
      .join('')}</x:sheets></x:workbook>`,
    'xl/_rels/workbook.xml.rels': `<Relationships>${names.map((_, at) => link(`s${at}`, 'worksheet', `worksheets/s${at}.xml`)).join('')}${link('a', 'sharedStrings', '/xl/strings.xml')}${link('b', 'styles', 'styles.xml')}</Relationships>`,
    'xl/strings.xml': `<sst>${[...strings.keys()].map((text) => `<si><t>${escaped(text)}</t></si>`).join('')}</sst>`,
    'xl/styles.xml': `<styleSheet><numFmts>${codes.map(([code, at]) => `<numFmt numFmtId="${200 + at}" formatCode="${escaped(code)}"/>`).join('')}</numFmts><cellStyleXfs><xf numFmtId="14"/></cellStyleXfs><cellXfs>${ids.map((id) => `<xf numFmtId="${id}"/>`).join('')}</cellXfs></styleSheet>`,
    ...parts,
  });
  const zip = zipOf(
    Object.fromEntries(Object.entries(files).map(([path, xml]) => [path, [Buffer.from(xml)]])),
  );
  return fileWith(await buffer(zip), name);
}
