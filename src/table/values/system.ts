import { inputError, usageError } from '../../errors.js';
import type { Crs } from '../../geo/crs-plain.js';
import { crsNamed, isInDegrees, nameOf, projectionOf, WGS84 } from '../../geo/crs.js';
import { type DatumShiftOptions, datumShiftOf } from '../../geo/datum-shift.js';
import { isOnEarth } from '../../geo/distance.js';
import { isUsedNear } from '../../geo/proj/shifts.js';
import { movedPosition, planReprojection, type Reprojection } from '../../geo/reprojection.js';
import { X_NAMES, Y_NAMES } from '../heading/position-names.js';
import type { Shape, TableSpec } from '../spec.js';
import { type NumberPlan, readNumber } from './numbers.js';

// A table names no coordinate system, so a flag or its layout does. Jobs work in WGS 84, and move positions there
// as they read them.

export interface SystemOptions extends DatumShiftOptions {
  readonly crs?: string | number;
  /** The flag that gave it, for messages. */
  readonly crsFlag?: string;
}

/** Stops at a local grid, which leads nowhere. */
export function placedCrs(flag: string, given: string | number | undefined): Crs | undefined {
  const crs = crsNamed(flag, given);
  if (!crs || projectionOf(crs)) return crs;
  throw usageError(
    `${flag} ${given}: this grid is not placed on the Earth. Leave it out; for x and y in metres, add --planar.`,
  );
}

const GRID_NAMES: Record<string, readonly string[] | undefined> = { lon: X_NAMES, lat: Y_NAMES };

/** Where the system is named, `x` and `y` leave no doubt, and serve for the roles `lon` and `lat`. */
export const withGridNames = (spec: TableSpec): TableSpec => ({
  ...spec,
  shapes: spec.shapes.map((shape) => ({
    ...shape,
    roles: Object.fromEntries(
      Object.entries(shape.roles).map(([name, role]) => [
        name,
        { ...role, names: [...role.names, ...(GRID_NAMES[name] ?? [])] },
      ]),
    ),
  })),
});

/** Those of the first rows. */
function firstPositions(
  { roles }: Shape,
  sample: Readonly<Record<string, string[]>>,
  { name, decimal }: Pick<NumberPlan, 'name' | 'decimal'>,
): number[][] {
  const [xs, ys] = [
    ['lon', 'x'],
    ['lat', 'y'],
  ].map((names) => {
    const role = Object.keys(sample).find((one) => names.includes(roles[one].axis ?? one));
    return (sample[role ?? ''] ?? []).map((text) => readNumber(text, decimal, name));
  });
  return xs.map((x, row) => [x, ys[row]]).filter(([x, y]) => x && y);
}

/** Stops if most of the positions cannot be on the grid, as when a surveyor's `X` is the northing. */
function checkGrid(name: string, flag: string, crs: Crs, move: Reprojection, positions: number[][]): void {
  const mostly = (holds: (x: number, y: number) => boolean): boolean =>
    2 * positions.filter(([x, y]) => holds(x, y)).length > positions.length;
  const isOnGrid = (x: number, y: number): boolean => isUsedNear(crs, movedPosition(move, x, y));
  if (mostly(isOnEarth))
    throw inputError(
      `${name}: its positions look like degrees, but ${nameOf(crs)} is a grid. Leave out ${flag}, or name their own system, such as gcj02.`,
    );
  if (positions.length === 0 || mostly(isOnGrid)) return;
  const remedy = mostly((x, y) => isOnGrid(y, x))
    ? 'They fit the other way round: x must be the easting and y the northing. Swap the columns with --map.'
    : `Check ${flag}: eastings that begin with the number of their zone have a code of their own.`;
  throw inputError(
    `${name}: positions such as ${positions[0].join(', ')} lie far from where ${nameOf(crs)} is used. ${remedy}`,
  );
}

/** The way from a table's system to WGS 84. */
export function planMove(
  crs: Crs,
  shape: Shape,
  sample: Readonly<Record<string, string[]>>,
  plan: Pick<NumberPlan, 'name' | 'decimal'>,
  options: SystemOptions,
): Reprojection {
  const move = planReprojection(plan.name, crs, WGS84, datumShiftOf(options));
  if (!isInDegrees(crs))
    checkGrid(plan.name, options.crsFlag ?? '--crs', crs, move, firstPositions(shape, sample, plan));
  return move;
}
