import { inputError } from '../../errors.js';
import { mayBeDegrees, requireMetres } from '../../table/values/degrees.js';
import { findHeading, type Heading, type Wanted } from '../../table/heading/header.js';
import { planText, type Source } from '../../table/plan.js';
import { LAT_NAMES, LON_NAMES } from '../../table/heading/position-names.js';
import { columnIn, type RoleMap, roleNames } from '../../table/heading/roles.js';
import { explainNoIds, idEvidenceOf, whyNoId } from '../../table/values/ids.js';
import { decodeLines, markLength } from '../../io/encoding.js';
import type { Text } from '../../formats/source.js';
import { firstPositions, positionColumns, settleCoordinates } from '../traces/read/coordinates.js';
import { attempt, commandFor, type Inspection, SHOWN_ROWS } from './inspection.js';
import { ANY_TABLE, type Fit, type Kind, KINDS, LISTS } from './kinds.js';
import type { InspectOptions } from './specs.js';
import { firstTime } from './time.js';

const DELIMITERS: Record<string, string> = {
  ',': 'commas',
  '\t': 'tabs',
  ';': 'semicolons',
  '|': 'bars',
  ' ': 'spaces',
  '\x01': "Hive's \\x01",
};

function headingOf(text: Text, wanted: Wanted): Heading | undefined {
  const head = decodeLines(text.name, text.head.subarray(markLength(text.head)), text.encoding);
  return findHeading(head, text, wanted);
}

const scoreOf = ({ heading: { missing, layout, cells } }: Fit): number =>
  (missing.length > 0 ? -missing.length / 2 : layout ? 200 : 100) + Object.keys(cells).length;

/** The kind whose roles the file has most of, if it has all or nearly all. */
export function bestFit(text: Text, { map = {}, layout }: InspectOptions): Fit | undefined {
  const fitsOf = (kind: Kind): Fit[] => {
    const wanted = { spec: kind.spec, map, layout: layout?.toLowerCase() };
    const takesFlags =
      Object.keys(map).every((role) => roleNames(kind.spec).includes(role)) &&
      (wanted.layout === undefined || wanted.layout in (kind.spec.layouts ?? {}));
    const heading = takesFlags ? headingOf(text, wanted) : undefined;
    return heading ? [{ kind, wanted, heading }] : [];
  };
  const [best] = KINDS.flatMap(fitsOf).sort((a, b) => scoreOf(b) - scoreOf(a));
  if (best && (best.heading.missing.length === 0 || Object.keys(map).length > 0 || layout)) return best;
  const isNear = best && Object.keys(best.heading.cells).length > best.heading.missing.length;
  const list = LISTS.flatMap((kind) =>
    fitsOf(kind).filter(
      ({ heading: { missing, header, cells, layout } }) =>
        missing.length === 0 &&
        (layout || Object.values(cells).some((cell) => kind.telling.test(header[cell]))),
    ),
  ).at(0);
  // A table with times is no list, and one without is no log.
  return isNear && ('time' in best.heading.cells || 'entered' in best.heading.cells) ? best : list;
}

function formatOf(
  text: Text,
  { delimiter, headerLine, skipLines }: Heading,
  encoding = text.encoding,
): string {
  if (text.syntax === 'json') return 'JSON objects';
  if (text.byRecord && text.sheet === undefined) return 'records';
  const place = headerLine === undefined ? 'no header' : `the header on row ${skipLines}`;
  if (text.sheet !== undefined) return `the sheet ${text.sheet}, with ${place}`;
  return `${encoding.toUpperCase()} text separated by ${DELIMITERS[String.fromCharCode(delimiter)]}, with ${place}`;
}

/** For a file that has the roles of no job. */
function otherKind(heading: Heading): { name?: string; command: () => string } {
  const has = (names: string[]): boolean => names.some((name) => columnIn(heading.header, name) >= 0);
  if (has(LON_NAMES) && has(LAT_NAMES))
    return { name: 'places', command: () => 'dedupe FILE --within 25m -o pairs.csv' };
  if (heading.delimiter === 0x20)
    return { name: 'perhaps sets, one a line', command: () => 'setjoin FILE --threshold 0.8 -o pairs.csv' };
  return { command: () => 'dedupe FILE --same COLUMN -o pairs.csv' };
}

export function inspectTable(
  file: string,
  text: Text,
  fit: Fit | undefined,
  options: InspectOptions,
): Inspection {
  const heading = fit?.heading ?? anyHeading(text);
  const { cells, missing, sample, shape } = heading;
  const notes: string[] = [];
  const source =
    fit && missing.length === 0 ? attempt(notes, () => planText(text, fit.wanted, options)) : undefined;
  const hasNames = text.syntax === 'json' || heading.headerLine !== undefined;
  const columns = [
    ...(source?.plan.header ?? heading.header.map((name, at) => (hasNames ? name : `column_${at + 1}`))),
  ];
  for (const cell of Object.keys(cells).flatMap((role) =>
    shape.roles[role].id === true ? [cells[role]] : [],
  ))
    notes.push(
      ...notesOnIds(
        text.name,
        columns[cell],
        sample.map((row) => row[cell] ?? ''),
      ),
    );
  if (heading.layout) notes.push(`It has the layout "${heading.layout}".`);
  const kind = fit?.kind ?? otherKind(heading);
  if (!fit && kind.name !== 'places')
    notes.push('No job knows these columns by their names. Give their roles with --map, or a --layout.');

  const prefix = fit?.kind.spec.prefix;
  const degrees = source && asDegrees(source, notes);
  const given = Object.entries(options.map ?? {}).filter(([role]) => !(degrees?.lon && /^[xy]$/.test(role)));
  const map = Object.fromEntries([
    ...given,
    ...Object.entries(degrees ?? {}),
    ...missing.map((role) => [role, 'COLUMN'] as const),
  ]);
  const timeFlags = { 'time-format': options.timeFormat, timezone: options.timezone };
  const time = source && firstTime(source, text.head, fit!, notes, timeFlags);
  const takesTimes = Object.values(shape.roles).some((role) => role.time);
  return {
    file: text.name,
    format: formatOf(text, heading, text.marked ?? options.encoding),
    columns,
    holds: kind.name,
    roles: Object.fromEntries(Object.entries(cells).map(([role, cell]) => [role, columns[cell]])),
    missing,
    time,
    rows: sample.slice(0, SHOWN_ROWS),
    notes,
    next: commandFor(kind.command(shape.name), file, {
      sheet: text.sheet && (prefix ? `${prefix}:${text.sheet}` : text.sheet),
      map: Object.entries(map)
        .map(([role, column]) => `${prefix ? `${prefix}.` : ''}${role}=${column}`)
        .join(),
      layout: options.layout,
      layer: options.layer,
      'datum-shift': options.datumShift?.toString(),
      [prefix ? `${prefix}-encoding` : 'encoding']: options.encoding,
      decimal: Object.values(shape.roles).some(({ number }) => number) ? options.decimal : undefined,
      ...(takesTimes && timeFlags),
    }),
  };
}

/** `x` and `y` that could well be degrees stop a run. The command to try takes them so. */
function asDegrees(source: Source, notes: string[]): RoleMap {
  if (source.plan.shape !== 'plane' || source.plan.layout === 'paper') return {};
  const { inDoubt } = settleCoordinates([source]);
  const [columns, first] = [positionColumns(source), firstPositions(source)];
  if (!inDoubt || !mayBeDegrees(first)) return {};
  attempt(notes, () => requireMetres(columns, first));
  return first.swapped > first.onEarth
    ? { lon: columns.y, lat: columns.x }
    : { lon: columns.x, lat: columns.y };
}

/** With no role to go by, the first row that is mostly filled is a header, unless it has a number in it. */
function anyHeading(text: Text): Heading {
  const heading = headingOf(text, { spec: ANY_TABLE, map: {} });
  if (!heading)
    throw inputError(`${text.name}: found no rows. It should be delimited text, or JSON objects.`);
  const rows = [heading.header, ...heading.sample];
  const filled = (row: string[]): number => row.filter(Boolean).length;
  const names = rows.find((row) => 2 * filled(row) > filled(rows.at(-1)!)) ?? [];
  if (text.syntax === 'json' || names.some((cell) => /^[\d.,:/ -]+$/.test(cell))) return heading;
  const roles = Object.fromEntries(names.filter(Boolean).map((name) => [name, { names: [] }]));
  const named = headingOf(text, { spec: { shapes: [{ name: 'table', roles }] }, map: {} })!;
  return { ...named, cells: {}, missing: [] };
}

function notesOnIds(file: string, column: string, ids: readonly string[]): string[] {
  const evidence = idEvidenceOf(ids);
  for (const id of ids) {
    const fault = whyNoId(id, evidence);
    if (fault && fault !== 'missing') return [explainNoIds(file, column, fault, id)];
  }
  return [];
}
