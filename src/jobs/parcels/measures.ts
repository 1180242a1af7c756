import { valuesOf } from '../../command/spec.js';
import { inputError, usageError } from '../../errors.js';
import { type AreaOf, ellipsoidalArea, planarArea } from '../../geo/area.js';
import type { Crs } from '../../geo/crs-plain.js';
import { isInDegrees, nameOf, type Projection, projectionOf, systemOf } from '../../geo/crs.js';
import type { Box } from '../../geo/geometry.js';
import { printable } from '../../wording.js';
import { type AreaOptions, AREAS } from './specs.js';

export interface AreaRule {
  /** Missing where the grid is not placed on the Earth. */
  readonly projection?: Projection;
  /** For planar areas, the metres in the grid's unit. */
  readonly metres?: number;
  readonly least: number;
}

export function parseNumbers(flag: string, given: string | readonly number[], names: string): number[] {
  const numbers =
    typeof given === 'string'
      ? given
          .trim()
          .split(/\s*[,，]\s*|\s+/)
          .map((text) => (text === '' ? NaN : Number(text)))
      : [...given];
  if (numbers.length === names.split(',').length && numbers.every(Number.isFinite)) return numbers;
  throw usageError(`${flag} ${String(given)}: give the numbers ${names}.`);
}

export function parseBox(flag: string, given: string | readonly number[]): Box {
  const box = parseNumbers(flag, given, 'minX,minY,maxX,maxY') as Box;
  if (box[0] <= box[2] && box[1] <= box[3]) return box;
  throw usageError(`${flag} ${String(given)}: the smaller numbers come first: minX,minY,maxX,maxY.`);
}

/** Stops where areas would not be square metres. `patchCrs` tells the unit of a grid that has no name. */
export function areaRuleFor(
  options: AreaOptions,
  { name, crs }: { name: string; crs?: Crs },
  patchCrs: Crs | undefined,
  notes: string[],
): AreaRule {
  const { area, minArea: least } = valuesOf(AREAS, options);
  const isPlanar = area === 'planar';
  if (!crs && isPlanar && !isInDegrees(patchCrs)) {
    const metres = systemOf(patchCrs)?.metres;
    if (!metres)
      notes.push(`${name} names no coordinate system, so --area planar takes its unit for a metre.`);
    return { metres: metres ?? 1, least };
  }
  const [system, projection] = [systemOf(crs), projectionOf(crs)];
  if (!system) {
    const cause = crs
      ? `The coordinate system of ${name}, ${printable(nameOf(crs))}, is not known`
      : `${name} names no coordinate system`;
    throw inputError(
      `${cause}, so its positions could be degrees, metres or feet.\nName the system with --crs, such as --crs EPSG:4326, or a local grid's unit with --crs metres.`,
    );
  }
  if (isPlanar && system.metres === undefined)
    throw usageError(
      `--area planar: ${name} is in degrees, so it has no grid to measure on. Leave --area out for square metres on the ellipsoid.`,
    );
  return { projection, metres: isPlanar || !projection ? system.metres : undefined, least };
}

export const areaMeasure = ({ projection, metres }: AreaRule): AreaOf =>
  metres === undefined ? ellipsoidalArea(projection!) : planarArea(metres);

export const roundArea = (squareMetres: number): number => Math.round(squareMetres * 100) / 100;
