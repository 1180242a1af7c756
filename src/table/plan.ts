import { bufferOf, textOf } from '../columns/bytes.js';
import type { TextSource } from '../engine/engine.js';
import { inputError, oneOf } from '../errors.js';
import type { ReadOptions } from '../formats/context.js';
import { HIVE_DELIMITER } from '../formats/delimited/hive.js';
import type { Dialect } from '../formats/delimited/scanner.js';
import type { Text } from '../formats/source.js';
import { type CellSelection, isTypedTable } from '../formats/typed-table.js';
import { isInDegrees } from '../geo/crs.js';
import type { Reprojection } from '../geo/reprojection.js';
import { decodeLines, markLength } from '../io/encoding.js';
import { findHeading, type Heading, requireRoles, type Wanted } from './heading/header.js';
import { findNamedColumns, type NamedColumn } from './heading/named-columns.js';
import type { NumberOptions } from './spec.js';
import type { TimePlan } from './time/parser.js';
import { planTimes, type TimeOptions } from './time/settle.js';
import { planAngles } from './values/angle-columns.js';
import type { AnglePlan } from './values/angles.js';
import type { IdPlan } from './values/id-column.js';
import { idEvidenceOf } from './values/ids.js';
import { type DecimalMark, planDecimals, planSheetDecimals } from './values/numbers.js';
import { placedCrs, planMove, type SystemOptions } from './values/system.js';

/** All that a task needs in order to read a piece of one file. */
export interface TablePlan {
  readonly name: string;
  readonly syntax: 'delimited' | 'json' | 'lines' | 'arrays';
  readonly shape: string;
  readonly layout?: string;
  readonly encoding: string;
  readonly dialect: Dialect;
  readonly header: readonly string[];
  /** The values of the header's last columns, which the file's folders give. */
  readonly constants: readonly string[];
  /** Each role's cell. */
  readonly cells: Readonly<Record<string, number>>;
  /** The roles whose cells are ids. */
  readonly idRoles: Readonly<Record<string, IdPlan>>;
  /** The bytes and lines before the first row, apart from a byte-order mark, which Spark takes off. */
  readonly preamble: number;
  readonly preambleLines: number;
  readonly times: TimePlan;
  readonly decimal: DecimalMark;
  /** The roles whose cells are longitudes or latitudes. */
  readonly angles?: Readonly<Record<string, AnglePlan>>;
  /** The way from its positions to WGS 84, where a flag or a layout names their system. */
  readonly move?: Reprojection;
  readonly wholeRows?: boolean;
}

export interface Source
  extends Omit<TextSource<TablePlan>, 'content'>, Pick<Text, 'content' | 'readableAgain' | 'zone'> {
  /** Of a typed table: the rows that come before the data, and those that alone can matter. */
  readonly skip: number;
  readonly only?: CellSelection['only'];
  /** Each role's cells in the first rows. */
  readonly sample: Readonly<Record<string, string[]>>;
}

export interface OpenOptions extends ReadOptions, TimeOptions, NumberOptions, SystemOptions {
  layer?: string;
  /** The flag that gave `layer`, for messages. */
  layerFlag?: string;
  planar?: boolean;
  /** Every cell of every row is to be read, and none may be lost. */
  wholeRows?: boolean;
  named?: readonly NamedColumn[];
  layout?: string;
  pseudonymize?: boolean;
  /** Line breaks in a sheet's cells become spaces. */
  onOneLine?: boolean;
}

/** Undefined for a file with nothing in it. */
export function planText(text: Text, wanted: Wanted, options: OpenOptions): Source | undefined {
  const { name, newline, encoding, byRecord } = text;
  const mark = markLength(text.head);
  const head = decodeLines(name, text.head.subarray(mark), encoding);
  if (textOf(head).trim() === '') return undefined;
  const heading = headingOf(head, text, wanted);
  const plainSyntax = wanted.spec.orLines && plainSyntaxOf(text, heading, wanted);
  if (!plainSyntax) {
    if (!heading) throw inputError(`${name}: found no rows. It should be delimited text, or JSON objects.`);
    requireRoles(name, heading, wanted, options.pseudonymize);
  } else if (heading && mayBePairs(heading)) {
    throw inputError(
      `${name}: this may be a table of two columns, or one set a line. ` +
        'For a table, add --map id=1,token=2. For sets, put spaces between the tokens.',
    );
  }

  const {
    cells: roleCells,
    header,
    skipLines,
    sample: rows,
    shape,
    constants = [],
  } = plainSyntax ? PLAIN_LINES : heading!;
  const width = header.length - constants.length;
  const hasNames = text.syntax === 'json' || heading?.headerLine !== undefined;
  const layout = wanted.spec.layouts?.[heading?.layout ?? ''];
  const names = hasNames
    ? header
    : header.map((own, cell) => (cell >= width ? own : (layout?.columns?.[cell] ?? `column_${cell + 1}`)));
  const crs = text.isPlaced ? undefined : placedCrs(options.crsFlag ?? '--crs', options.crs);
  const { angles, cells: angleCells } = planAngles(
    name,
    { shape, cells: crs && !isInDegrees(crs) ? {} : roleCells, header: names },
    rows,
  );
  const cells = { ...roleCells, ...angleCells, ...findNamedColumns(name, names, options.named ?? []) };
  let end = mark;
  for (let line = 0; line < skipLines; line++) {
    end = bufferOf(text.head).indexOf(newline, end) + 1 || text.head.length;
  }
  const sample = Object.fromEntries(
    Object.entries(roleCells).map(([role, cell]) => [role, rows.map((row) => row[cell] ?? '')]),
  );
  const samplesOf = (kind: 'time' | 'number'): string[] =>
    Object.keys(sample).flatMap((role) => (shape.roles[role][kind] ? sample[role].filter(Boolean) : []));
  const maySeconds =
    !('date' in cells) && Object.values(shape.roles).some(({ time }) => time === 'orSeconds');
  const plan: TablePlan = {
    name,
    syntax: plainSyntax || text.syntax,
    shape: shape.name,
    layout: heading?.layout,
    encoding,
    dialect: {
      delimiter: heading?.delimiter ?? 0,
      newline,
      width,
      used: (options.wholeRows ? [...header.keys()] : Object.values(cells)).filter((cell) => cell < width),
      header: heading?.headerLine,
      rawText: options.rawText || byRecord,
      byRecord,
    },
    header: names,
    constants,
    wholeRows: options.wholeRows,
    cells,
    angles,
    idRoles: Object.fromEntries(
      Object.keys(roleCells)
        .filter((role) => shape.roles[role].id)
        .map((role) => [
          role,
          shape.roles[role].id === 'orEmpty'
            ? { orEmpty: true }
            : { ...idEvidenceOf(sample[role]), orNone: shape.roles[role].id === 'orNone' },
        ]),
    ),
    preamble: end - mark,
    preambleLines:
      text.sheet === undefined ? (byRecord ? 0 : skipLines) : recordsIn(text.head.subarray(0, end)),
    times: planTimes(name, samplesOf('time'), options, maySeconds, sample.date),
    decimal:
      options.decimal === undefined
        ? text.hasCells
          ? planSheetDecimals(name, samplesOf('number'))
          : planDecimals(samplesOf('number'), heading?.delimiter ?? 0)
        : MARKS[oneOf('--decimal', options.decimal, ['point', 'comma'])],
  };
  if (text.uncomputed) requireComputed(text.uncomputed, plan);
  const { content, gzipFile, estimatedSize, readableAgain, zone } = text;
  return {
    name,
    content,
    gzipFile,
    estimatedSize,
    newline,
    readableAgain,
    zone,
    skip: isTypedTable(content) ? Math.max(0, recordsIn(text.head.subarray(0, end)) - 1) : 0,
    sample,
    preamble: end,
    plan: crs ? { ...plan, move: planMove(crs, shape, sample, plan, options) } : plan,
  };
}

/** A plain list in a partition's folder is a plain list still. */
function headingOf(head: Uint8Array, text: Text, wanted: Wanted): Heading | undefined {
  const heading = findHeading(head, text, wanted);
  if (!wanted.spec.orLines || !heading?.constants?.length) return heading;
  const isTable = heading.missing.length === 0 && (heading.named > 0 || Object.keys(wanted.map).length > 0);
  return isTable ? heading : findHeading(head, { ...text, folderColumns: [] }, wanted);
}

function requireComputed(lastRows: ReadonlyMap<number, number>, plan: TablePlan): void {
  for (const [column, row] of lastRows) {
    if (row <= plan.preambleLines || !(plan.dialect.used.includes(column) || plan.syntax === 'lines'))
      continue;
    throw inputError(
      `${plan.name}: column ${column + 1} has formulas with no saved result, as in row ${row}. Open it in a spreadsheet and save it.`,
    );
  }
}

const recordsIn = (csv: Uint8Array): number =>
  textOf(csv)
    .replace(/"[^"]*"/g, '')
    .split('\n').length - 1;

const MARKS = { point: '.', comma: ',' } as const;

const PLAIN_LINES: Pick<Heading, 'cells' | 'header' | 'skipLines' | 'sample' | 'shape' | 'constants'> = {
  cells: {},
  header: [],
  skipLines: 0,
  sample: [],
  shape: { name: 'lines', roles: {} },
};

const SPACE = 0x20;

const isEven = ({ header, sample }: Heading): boolean =>
  sample.filter((row) => row.length === header.length).length >= 0.9 * sample.length;

/** Two columns, of which the first may be ids. */
const mayBePairs = (heading: Heading): boolean =>
  heading.header.length === 2 &&
  heading.delimiter !== SPACE &&
  isEven(heading) &&
  [heading.header, ...heading.sample].every(([id]) => !id.includes(' '));

/** The values come first in each row, or after cells that all have a digit. */
function holdsValues({ cells, sample }: Heading): boolean {
  const [column] = Object.values(cells);
  return (
    column === 0 ||
    (sample.length > 0 && sample.every((row) => row.slice(0, column).every((cell) => /\d/.test(cell))))
  );
}

/** How to read a file that need not be a table, unless something shows that it is one. */
function plainSyntaxOf(
  text: Text,
  heading: Heading | undefined,
  { spec, map }: Wanted,
): 'lines' | 'arrays' | undefined {
  if (text.syntax === 'json') return heading ? undefined : 'arrays';
  if (!heading) return 'lines';
  const hasRoles = heading.missing.length === 0;
  const hasColumns = heading.delimiter !== SPACE && heading.header.length > 1;
  const isSheet = text.sheet !== undefined;
  const isHive = heading.delimiter === HIVE_DELIMITER;
  if ((text.byRecord && !isSheet) || isHive || Object.keys(map).length > 0) return undefined;
  // A line of a plain list may have a role's name among its words, as "Central Station" has.
  const mayBeValue = spec.orLines === 'values' && heading.delimiter === SPACE && heading.named === 1;
  if (mayBeValue && !(isEven(heading) && holdsValues(heading))) return 'lines';
  if (spec.orLines === 'values' || (isSheet && isEven(heading)) || /\.[ct]sv(\.\w+)?$/i.test(text.name))
    return hasRoles || hasColumns ? undefined : 'lines';
  // Any line of words may hold "set" and "item", so a header must have rows of its own shape below it.
  const isTable =
    heading.delimiter === SPACE
      ? heading.skipLines === 1 && heading.header.length === 2
      : heading.header.length > 1;
  return hasRoles && isTable && isEven(heading) ? undefined : 'lines';
}

/** Whether the files' times are seconds of a simulation. */
export function areSeconds(sources: readonly Source[]): boolean {
  const timed = sources.filter(({ sample }) => sample.time.length > 0);
  const [seconds, dates] = [true, false].map((kind) =>
    timed.find(({ plan }) => (plan.times.format === 'seconds') === kind),
  );
  if (seconds && dates) {
    throw inputError(
      `${dates.name} has dates, but ${seconds.name} has seconds with no date. Run them apart, or add --time-format.`,
    );
  }
  return seconds !== undefined;
}
