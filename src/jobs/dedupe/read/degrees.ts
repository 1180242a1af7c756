import { foldName } from '../../../columns/spelling.js';
import { usageError } from '../../../errors.js';
import { LAT_NAMES, LON_NAMES } from '../../../table/heading/position-names.js';
import type { TablePlan } from '../../../table/plan.js';

// Longitudes and latitudes among columns that are compared as plain numbers.

/** The name itself or one of its words, as in `pickup_lon`, `startLat` and `起点经度`. */
function isNamed(names: readonly string[], column: string): boolean {
  const words = [column, ...column.split(/[^\p{L}]+|(?<=\p{Ll})(?=\p{Lu})|(?=[经纬]度)/u)].map(foldName);
  return names.some((name) => words.includes(foldName(name)));
}

/** Which of the roles `on` are a longitude and a latitude, if the file has both among them. */
export function degreeAxesOf({ header, cells }: TablePlan, on: readonly string[]): number[] | undefined {
  const axes = [LON_NAMES, LAT_NAMES].map((names) =>
    on.findIndex((role) => isNamed(names, header[cells[role]] ?? '')),
  );
  return axes.includes(-1) || axes[0] === axes[1] ? undefined : axes;
}

/** `--within 25` could be metres, kilometres or degrees, unless the user has given the degrees a scale. */
export function requireUnit(
  plan: TablePlan,
  on: readonly string[],
  hasScale: readonly boolean[],
  within: number,
): void {
  const axes = degreeAxesOf(plan, on);
  if (!axes || within === 0 || axes.every((axis) => hasScale[axis])) return;
  const [lon, lat] = axes.map((axis) => plan.header[plan.cells[on[axis]]]);
  throw usageError(
    `--within ${within} has no unit, and "${lon}" and "${lat}" are a place. For metres, write --on ${lon},${lat} --within ${within}m. ` +
      `To compare them as plain numbers, give each a scale, as in ${lon}:1,${lat}:1.`,
  );
}
