import { foldName } from '../../columns/spelling.js';
import { inputError } from '../../errors.js';
import type { Shape } from '../spec.js';
import { type AnglePlan, type Axis, degreesOf, hemisphereNamed, splitAngle, unpackParts } from './angles.js';

// Finds, from a table's header and first rows, how its longitudes and latitudes are to be read.

/** The key under which a plan has the cell of a role's hemispheres. */
export const hemisphereRole = (role: string): string => `hemisphere of ${role}`;

/** Likewise for the cells of its minutes and its seconds. */
export const partRoles = (role: string): string[] => [`minutes of ${role}`, `seconds of ${role}`];

const AXIS = '(lat|latitude|lon|lng|long|longitude|纬度|经度)?';
const PART_NAMES = ['m|mins?|minutes?|分', 'secs?|seconds?|s|秒'].map(
  (part) => new RegExp(`^${AXIS}\\(?(${part})\\)?$`),
);
/** These hold N, S, E and W too. */
const COURSE_NAMES = /heading|course|bearing|wind|travel|航向|行驶|风向/;
const SIDE = '(hem|hemi|hemisphere|dir|direction|ref|ind|indicator|sign|flag|ns|ew|方向|半球|标识|标志)';
const HEMISPHERE_NAMES: Record<Axis, RegExp> = {
  lat: new RegExp(
    `^((n/?s|s/n|north/?south|南/?北纬?)${SIDE}?|(gps)?(lat|latitude|纬度)${SIDE}|hemisphere)$`,
  ),
  lon: new RegExp(`^((e/?w|w/e|east/?west|东/?西经?)${SIDE}?|(gps)?(lon|lng|long|longitude|经度)${SIDE})$`),
};
const NEGATIVE_NAMES: Record<Axis, RegExp> = {
  lat: /南[纬緯]|([([°]|deg|degrees)s(outh)?[)\]]?$/,
  lon: /西[经經]|([([°]|deg|degrees)w(est)?[)\]]?$/,
};
const LARGEST: Record<Axis, number> = { lon: 180, lat: 90 };

interface Table {
  readonly shape: Shape;
  readonly cells: Readonly<Record<string, number>>;
  readonly header: readonly string[];
}

interface AngleColumn {
  readonly role: string;
  readonly axis: Axis;
  readonly cell: number;
}

const angleColumns = ({ shape, cells }: Table): AngleColumn[] =>
  Object.entries(cells).flatMap(([role, cell]) => {
    const axis = shape.roles[role].axis ?? role;
    return axis === 'lon' || axis === 'lat' ? [{ role, axis, cell }] : [];
  });

/** The columns right after an angle's that are named as its minutes and seconds. */
function namedParts(header: readonly string[], { cell }: AngleColumn): number[] {
  const count = PART_NAMES.findIndex((name, at) => !name.test(foldName(header[cell + 1 + at] ?? '')));
  return [cell + 1, cell + 2].slice(0, count < 0 ? undefined : count);
}

/** `lat_min` may be a minimum and `min` a time, but not after each of two columns of whole degrees. */
function findParts({ header }: Table, columns: AngleColumn[], rows: string[][]): number[][] {
  // Under a merged cell, the name is in the next row.
  const names = header.map((name, cell) => name || (rows[0]?.[cell] ?? ''));
  const parts = columns.map((column) => namedParts(names, column));
  const isSplit = columns.every(
    ({ cell }, at) => parts[at].length > 0 && !rows.some((row) => /[.,]\d*[1-9]/.test(row[cell] ?? '')),
  );
  return isSplit ? parts : columns.map(() => []);
}

/** The columns that may hold an angle's hemispheres, for their name or for their place. */
function candidates({ header, cells }: Table, column: AngleColumn): Record<'named' | 'near', number[]> {
  const { axis, cell } = column;
  const last = namedParts(header, column).at(-1) ?? cell;
  const free = [...header.keys()].filter((other) => !Object.values(cells).includes(other));
  // A table with two places has two such columns for each axis.
  free.sort((a, b) => Math.abs(a - cell - 0.25) - Math.abs(b - cell - 0.25));
  return {
    named: free.filter((other) => HEMISPHERE_NAMES[axis].test(foldName(header[other]))),
    near: free.filter(
      (other) => other >= cell - 2 && other <= last + 2 && !COURSE_NAMES.test(foldName(header[other])),
    ),
  };
}

function findHemispheres(table: Table, columns: AngleColumn[], rows: string[][]): (number | undefined)[] {
  const found = columns.map((column) => {
    const { named, near } = candidates(table, column);
    const filled = (cell: number): string[] => rows.map((row) => row[cell]).filter(Boolean);
    const fits = (cell: number): boolean =>
      filled(cell).filter((text) => hemisphereNamed(text)?.axis === column.axis).length >
      filled(cell).length / 2;
    return {
      named: named.find(fits) ?? named.find((cell) => filled(cell).length === 0),
      near: near.find(fits),
    };
  });
  // One column of N and S may be a direction of travel. With one of E and W too, it is not.
  const isPair = found.length === 2 && found.every(({ named, near }) => (named ?? near) !== undefined);
  return found.map(({ named, near }) => named ?? (isPair ? near : undefined));
}

/** Packed angles come with hemispheres, and most rows are too large for degrees or padded as NMEA pads them. */
function packedPartsOf(columns: AngleColumn[], rows: string[][], hasHemispheres: boolean): number {
  const places = rows
    .map((row) =>
      columns.map(({ cell, axis }) => ({ axis, text: row[cell], ...splitAngle(row[cell] ?? '') })),
    )
    .filter(
      (place) => place.every(({ parts }) => parts?.length === 1) && place.some(({ parts }) => parts![0]),
    );
  if (!hasHemispheres && !places.some((place) => place[0].hemisphere)) return 0;
  const fits = (packedParts: number): boolean =>
    places.filter((place) =>
      place.every(
        ({ axis, text, parts }) =>
          degreesOf(unpackParts(parts![0], packedParts)) <= LARGEST[axis] &&
          /\d+/.exec(text)![0].length <= 3 + 2 * packedParts,
      ),
    ).length >
    (packedParts === 0 ? 0.5 : 0.9) * places.length;
  return [0, 1, 2].find(fits) ?? 0;
}

function requireOwnAxes(file: string, { header }: Table, columns: AngleColumn[], rows: string[][]): void {
  for (const { axis, cell } of columns) {
    const axes = rows.map((row) => splitAngle(row[cell] ?? '')?.hemisphere?.axis);
    if (axes.filter((shown) => shown && shown !== axis).length <= rows.length / 2) continue;
    const [taken, held] = axis === 'lon' ? ['longitudes', 'latitudes'] : ['latitudes', 'longitudes'];
    throw inputError(
      `${file}: "${header[cell]}" was taken for ${taken}, but its hemispheres are those of ${held}. ` +
        'Name the two columns the other way round with --map.',
    );
  }
}

/** `cells` are the columns of hemispheres, minutes and seconds, which must be read too. */
export function planAngles(
  file: string,
  table: Table,
  rows: string[][],
): { angles: Record<string, AnglePlan>; cells: Record<string, number> } {
  const columns = angleColumns(table);
  const [angles, cells]: [Record<string, AnglePlan>, Record<string, number>] = [{}, {}];
  const beside = findHemispheres(table, columns, rows);
  const parts = findParts(table, columns, rows);
  const hasHemispheres = beside.some((cell) => cell !== undefined);
  const hasLetters = columns.some(({ cell }) => rows.some((row) => /[^\d.,-]/.test(row[cell] ?? '')));
  if (hasLetters) requireOwnAxes(file, table, columns, rows);
  const packedParts = hasHemispheres || hasLetters ? packedPartsOf(columns, rows, hasHemispheres) : 0;
  columns.forEach(({ role, axis, cell }, at) => {
    const side = beside[at];
    if (side !== undefined) cells[hemisphereRole(role)] = side;
    parts[at].forEach((part, place) => (cells[partRoles(role)[place]] = part));
    angles[role] = {
      axis,
      packedParts,
      isNegative: NEGATIVE_NAMES[axis].test(foldName(table.header[cell])),
      needsHemisphere: side !== undefined && rows.some((row) => row[side]),
    };
  });
  return { angles, cells };
}
