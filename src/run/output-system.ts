import { inputError, usageError } from '../errors.js';
import type { OutputColumn } from '../formats/encode/encoder.js';
import type { Crs } from '../geo/crs-plain.js';
import { isInDegrees, WGS84 } from '../geo/crs.js';
import { type DatumShiftOptions, datumShiftOf } from '../geo/datum-shift.js';
import type { Path } from '../geo/geometry.js';
import { movePositions, planReprojection, type Reprojection } from '../geo/reprojection.js';
import { placedCrs } from '../table/values/system.js';

/** How a job's positions are written. It is plain data. */
export interface OutputSystem {
  /** They are `x` and `y`, and not `lon` and `lat`. */
  readonly planar: boolean;
  /** That of `--to-crs`, and the way there from WGS 84. */
  readonly crs?: Crs;
  readonly move?: Reprojection;
}

/** `planar` says that the job's own positions are metres on an unknown grid. */
export function outputSystemOf(
  options: DatumShiftOptions & { toCrs?: string | number },
  planar: boolean,
  inputFlag = '--crs',
): OutputSystem {
  const crs = placedCrs('--to-crs', options.toCrs);
  if (!crs) return { planar };
  if (planar)
    throw usageError(
      `--to-crs needs the system of the input's x and y. Name it, as in ${inputFlag} EPSG:4547.`,
    );
  const move = planReprojection('the answer', WGS84, crs, datumShiftOf(options));
  return { planar: !isInDegrees(crs), crs, move };
}

const ON_PLANE: Record<string, string> = { lon: 'x', lat: 'y' };

/** Names the columns of positions, such as `lon` and `start_lat`, as the system has them. */
export const inSystem = (columns: readonly OutputColumn[], { planar, crs }: OutputSystem): OutputColumn[] =>
  columns.map((column) => {
    const name = column.name.replace(/(?<=^|_)(lon|lat)$/, (axis) => ON_PLANE[axis]);
    return name === column.name ? column : { ...column, name: planar ? name : column.name, crs };
  });

export const lineColumn = ({ planar, crs }: OutputSystem): OutputColumn => ({
  name: ' line',
  type: 'line',
  planar,
  crs,
});

/** Moves positions to the output's system. Any that is NaN stays so. */
export function showPositions(
  { move }: OutputSystem,
  xs: Float64Array,
  ys: Float64Array,
  count: number,
): void {
  if (move && movePositions(move, xs, ys, count) > 0)
    throw inputError(`Cannot move ${move.subject}: a position lies outside it. Choose another --to-crs.`);
}

export function shownPath(system: OutputSystem, path: Path): Path {
  if (!system.move) return path;
  const axes = [0, 1].map((axis) => Float64Array.from(path.filter((_, at) => at % 2 === axis)));
  showPositions(system, axes[0], axes[1], path.length / 2);
  return path.map((_, at) => axes[at % 2][at >> 1]);
}
