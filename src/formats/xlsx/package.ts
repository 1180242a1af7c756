import { escapeCell, NOTE_PREFIX, type Noted } from './format.js';

// The fixed parts of a workbook.

const SCHEMAS = 'http://schemas.openxmlformats.org';
const OFFICE = `${SCHEMAS}/officeDocument/2006`;
const TYPES = 'application/vnd.openxmlformats';
export const DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n';
export const SPREADSHEET = `xmlns="${SCHEMAS}/spreadsheetml/2006/main"`;
const sheetName = (sheet: number): string => `worksheets/sheet${sheet + 1}.xml`;
export const sheetPath = (sheet: number): string => `xl/${sheetName(sheet)}`;

/** The cell formats, by their place in the styles. */
export const STYLE = { text: 1, digits: 2, date: 3, time: 4, milliseconds: 5 };
const DATE_CODES = ['yyyy\\-mm\\-dd', 'yyyy\\-mm\\-dd\\ hh:mm:ss', 'yyyy\\-mm\\-dd\\ hh:mm:ss.000'];
const DECIMALS = [2, 4, 6];
const OWN_CODES = [...DATE_CODES, ...DECIMALS.map((decimals) => (0).toFixed(decimals))];
export const styleOfDecimals = (decimals: number): number =>
  STYLE.milliseconds + 1 + DECIMALS.indexOf(decimals);
const [TEXT_FORMAT, DIGITS_FORMAT, FIRST_OWN_FORMAT] = [49, 1, 164];

const each = <Item>(items: readonly Item[], xml: (item: Item, at: number) => string): string =>
  items.map(xml).join('');

const relationships = (...links: [kind: string, target: string][]): string =>
  `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">` +
  each(
    links,
    ([kind, target], at) =>
      `<Relationship Id="rId${at + 1}" Type="${OFFICE}/relationships/${kind}" Target="${target}"/>`,
  ) +
  '</Relationships>';

const contentTypes = (sheets: readonly string[]): string =>
  `<Types xmlns="${SCHEMAS}/package/2006/content-types">` +
  `<Default Extension="rels" ContentType="${TYPES}-package.relationships+xml"/>` +
  '<Default Extension="xml" ContentType="application/xml"/>' +
  each(
    [
      ['xl/workbook.xml', 'spreadsheetml.sheet.main'],
      ...sheets.map((_, at) => [sheetPath(at), 'spreadsheetml.worksheet']),
      ['xl/styles.xml', 'spreadsheetml.styles'],
      ['docProps/custom.xml', 'custom-properties'],
    ],
    ([path, type]) => `<Override PartName="/${path}" ContentType="${TYPES}-officedocument.${type}+xml"/>`,
  ) +
  '</Types>';

const FORMATS = [0, TEXT_FORMAT, DIGITS_FORMAT, ...OWN_CODES.map((_, at) => FIRST_OWN_FORMAT + at)];
const STYLES =
  `<styleSheet ${SPREADSHEET}><numFmts count="${OWN_CODES.length}">` +
  each(OWN_CODES, (code, at) => `<numFmt numFmtId="${FIRST_OWN_FORMAT + at}" formatCode="${code}"/>`) +
  '</numFmts><fonts count="1"><font><sz val="11"/><name val="Calibri"/></font></fonts>' +
  '<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>' +
  '<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>' +
  '<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>' +
  `<cellXfs count="${FORMATS.length}">` +
  each(
    FORMATS,
    (id) => `<xf numFmtId="${id}" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>`,
  ) +
  '</cellXfs><cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>';

const properties = (noted: Noted): string =>
  `<Properties xmlns="${OFFICE}/custom-properties" xmlns:vt="${OFFICE}/docPropsVTypes">` +
  each(
    Object.entries({ format: '1', ...noted }).filter(([, value]) => value !== undefined),
    ([key, value], at) =>
      `<property fmtid="{D5CDD505-2E9C-101B-9397-08002B2CF9AE}" pid="${at + 2}" name="${NOTE_PREFIX}${key}">` +
      `<vt:lpwstr>${escapeCell(value)}</vt:lpwstr></property>`,
  ) +
  '</Properties>';

/** Each part's XML, by its path. */
export const fixedParts = (sheets: readonly string[], noted: Noted): Record<string, string> => ({
  '[Content_Types].xml': contentTypes(sheets),
  '_rels/.rels': relationships(
    ['officeDocument', 'xl/workbook.xml'],
    ['custom-properties', 'docProps/custom.xml'],
  ),
  'docProps/custom.xml': properties(noted),
  'xl/workbook.xml':
    `<workbook ${SPREADSHEET} xmlns:r="${OFFICE}/relationships"><bookViews><workbookView/></bookViews>` +
    `<sheets>${each(sheets, (name, at) => `<sheet name="${name}" sheetId="${at + 1}" r:id="rId${at + 1}"/>`)}</sheets></workbook>`,
  'xl/_rels/workbook.xml.rels': relationships(
    ...sheets.map((_, at): [string, string] => ['worksheet', sheetName(at)]),
    ['styles', 'styles.xml'],
  ),
  'xl/styles.xml': STYLES,
});
