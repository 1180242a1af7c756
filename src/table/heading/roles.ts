import { foldName } from '../../columns/spelling.js';
import { type CitytraceError, inputError, usageError } from '../../errors.js';
import { listSome } from '../../wording.js';
import type { Shape, TableSpec } from '../spec.js';

export type RoleMap = Readonly<Record<string, string | number>>;

export interface RoleMatch {
  readonly shape: Shape;
  /** Each role's cell, from 0. */
  readonly cells: Record<string, number>;
  readonly missing: string[];
  /** How many roles were found by a name, which shows that the row is a header. */
  readonly named: number;
}

const foldedNames = new WeakMap<readonly string[], string[]>();

function usualNames(role: string, names: readonly string[]): string[] {
  if (!foldedNames.has(names)) foldedNames.set(names, names.map(foldName));
  return [...foldedNames.get(names)!, foldName(role)];
}

const prefixOf = ({ prefix }: TableSpec): string => (prefix ? `${prefix}.` : '');

export const roleNames = (spec: TableSpec): string[] => [
  ...new Set(spec.shapes.flatMap((shape) => Object.keys(shape.roles))),
];

/** Every name that would give a column a role, folded. */
export const knownNames = ({ shapes }: TableSpec, map: RoleMap): Set<string> =>
  new Set([
    ...shapes.flatMap(({ roles }) =>
      Object.entries(roles).flatMap(([role, { names }]) => usualNames(role, names)),
    ),
    ...Object.values(map).map((column) => foldName(String(column))),
  ]);

/** The entries of `--map` that are meant for this table. */
export function mapFor(spec: TableSpec, map: RoleMap = {}): RoleMap {
  const prefix = prefixOf(spec);
  return Object.fromEntries(
    roleNames(spec).flatMap((role) => (prefix + role in map ? [[role, map[prefix + role]]] : [])),
  );
}

export function checkMap(specs: readonly TableSpec[], map: RoleMap = {}): void {
  const roles = [...new Set(specs.flatMap((spec) => roleNames(spec).map((role) => prefixOf(spec) + role)))];
  const unknown = Object.keys(map).find((role) => !roles.includes(role));
  if (unknown !== undefined) {
    throw usageError(`--map: there is no role "${unknown}". The roles are: ${roles.join(', ')}.`);
  }
}

/** A number past the last column can only be a name, such as a year. */
const isPosition = (header: readonly string[], column: string): boolean =>
  /^\d+$/.test(column) && Number(column) <= header.length;

/** The cell of a column given by its name or by its number from 1, or -1. */
export function columnIn(header: readonly string[], column: string): number {
  if (isPosition(header, column)) return Number(column) - 1;
  return header.includes(column) ? header.indexOf(column) : header.map(foldName).indexOf(foldName(column));
}

export function matchRoles(header: readonly string[], shape: Shape, map: RoleMap): RoleMatch {
  const folded = header.map(foldName);
  const cells: Record<string, number> = {};
  const missing: string[] = [];
  let named = 0;
  const roles = Object.entries(shape.roles);
  // Mapped roles choose first, so that a usual name cannot take their column.
  for (const [role, column] of Object.entries(map).filter(([role]) => role in shape.roles)) {
    const cell = columnIn(header, String(column));
    if (cell < 0) missing.push(role);
    else cells[role] = cell;
    if (!isPosition(header, String(column)) && cell >= 0) named++;
  }
  for (const [role, { names, optional }] of roles) {
    const usual = usualNames(role, names);
    if (role in map) {
      if (/^\d+$/.test(String(map[role])) && usual.includes(folded[cells[role]])) named++;
      continue;
    }
    const taken = Object.values(cells);
    const cell = usual.map((name) => folded.indexOf(name)).find((at) => at >= 0 && !taken.includes(at));
    if (cell !== undefined) [cells[role], named] = [cell, named + 1];
    else if (!optional) missing.push(role);
  }
  return { shape, cells, missing, named };
}

/** The first shape whose roles are all there, or else the one that comes closest. */
export function bestMatch(header: readonly string[], all: readonly Shape[], map: RoleMap): RoleMatch {
  const shapes = all.filter((shape) => !shape.layoutOnly);
  const takesMap = shapes.filter((shape) => Object.keys(map).every((role) => role in shape.roles));
  const matches = (takesMap.length > 0 ? takesMap : shapes).map((shape) => matchRoles(header, shape, map));
  return matches.reduce((best, match) =>
    match.missing.length < (match.shape.lastResort ? Math.min(1, best.missing.length) : best.missing.length)
      ? match
      : best,
  );
}

export function missingColumn(
  name: string,
  header: readonly string[],
  { shape, missing, cells, named }: RoleMatch,
  spec: TableSpec,
  map: RoleMap,
): CitytraceError {
  const prefix = prefixOf(spec);
  const has = `${named > 0 ? 'The header has' : 'The first row is'}: ${listSome(header, 40)}.`;
  const mapped = missing.find((role) => role in map);
  if (mapped && shape.roles[mapped].flag) {
    const other = prefix && `, or if this file calls it otherwise, add --map ${prefix}${map[mapped]}=COLUMN`;
    return inputError(
      `${name}: no column "${map[mapped]}" for ${shape.roles[mapped].flag}. ${has}\n` +
        `Give one of these names or a number from 1${other}.`,
    );
  }
  if (mapped) {
    return inputError(
      `${name}: no column "${map[mapped]}" for "${mapped}". ${has}\n` +
        `Name one of these with --map ${prefix}${mapped}=COLUMN`,
    );
  }
  const free = header.filter((_, cell) => !Object.values(cells).includes(cell));
  // The column left over is a fair guess only in a header of just the needed roles.
  const needed = Object.values(shape.roles).filter((role) => !role.optional).length;
  const isPlain =
    named > 0 && Object.keys(map).length === 0 && header.length === needed && missing.length === 1;
  const guess = isPlain && /^[\p{L}\d_]+$/u.test(free[0] ?? '') ? free[0] : 'COLUMN';
  return inputError(
    `${name}: no column for ${missing.map((role) => `"${role}"`).join(', ')}. ${has}\n` +
      `Name ${missing.length === 1 ? 'it' : 'them'} with --map ` +
      missing.map((role) => `${prefix}${role}=${guess}`).join(',') +
      (named > 0 ? '' : ' (a name, or a number from 1)') +
      (named === 0 && spec.layouts && !prefix
        ? `, or give a --layout: ${Object.keys(spec.layouts).join(', ')}`
        : ''),
  );
}
