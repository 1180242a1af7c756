import { inputError, usageError } from '../errors.js';
import { type Crs, WGS84_DATUM } from './crs-plain.js';
import { countsAsWgs84, datumKey, nameOf, systemOf } from './crs.js';
import { type DatumShift, helmertSteps } from './datum-shift.js';
import { BadGeometry, boxOf, type Geometry, type Path } from './geometry.js';
import { areaOfOwnShift, registeredShifts, type Shift, shiftFor, type Shifts, WORLD } from './proj/shifts.js';
import { backwards, following, type Step } from './proj/steps.js';
import { type Datum, haveOneEllipsoid } from './proj/system.js';

/** The way from one system to another: to degrees, through any shifts of datum, and to the grid. It is plain data. */
export interface Reprojection {
  readonly toDegrees: readonly Step[];
  readonly shifts: readonly Shifts[];
  readonly fromDegrees: readonly Step[];
  /** What is moved, from what and to what, for messages. */
  readonly subject: string;
  readonly datums: string;
}

const REMEDY =
  "Give your survey bureau's parameters with --datum-shift dx,dy,dz or dx,dy,dz,rx,ry,rz,scale, or accept the error with --datum-shift none.";

const unknownShift = ({ subject, datums }: Pick<Reprojection, 'subject' | 'datums'>, place = ''): Error =>
  inputError(
    `Cannot move ${subject}: no shift is known between the datums ${datums}${place}, and with none, positions may be 100 m wrong or more.\n${REMEDY}`,
  );

const everywhere = (name: string, steps: Step[]): Shift => ({ name, steps, area: WORLD, accuracy: 0 });

/** Zeros on another ellipsoid only say that the writer knew no shift. */
const hasOwnShift = (datum: Datum): boolean =>
  datum.shift !== undefined && (datum.shift.some(Boolean) || haveOneEllipsoid(datum, WGS84_DATUM));

/** Between a datum and WGS 84, either way. */
function shiftsOf(datum: Datum, isToIt: boolean): Shifts {
  const [from, to] = isToIt ? [WGS84_DATUM, datum] : [datum, WGS84_DATUM];
  if (!hasOwnShift(datum)) return registeredShifts(from, to);
  const own = everywhere('the shift in its definition', helmertSteps(datum.shift!, from, to, isToIt));
  // Older tools wrote one of the register's shifts into every file, wherever its data lay.
  const area = areaOfOwnShift(datum);
  if (!area) return { known: [own] };
  const { known, uncovered } = registeredShifts(from, to);
  return { known: [{ ...own, area }, ...known], uncovered };
}

function givenShifts(given: DatumShift, from: Datum, to: Datum, names: string): Shifts[] {
  if (!given.parameters) return [{ known: [everywhere('no shift of datum', [])] }];
  const isReversed = countsAsWgs84(from);
  const key = (isReversed ? [to, from] : [from, to]).map(datumKey).join(' to ');
  given.usedFor ??= { key, names };
  if (given.usedFor.key !== key)
    throw usageError(
      `--datum-shift gives one shift, but this run needs two: between ${given.usedFor.names}, and between ${names}. Take one step at a time, with an output that keeps its system, such as .gpkg.`,
    );
  return [{ known: [everywhere('--datum-shift', helmertSteps(given.parameters, from, to, isReversed))] }];
}

function shiftsBetween(from: Datum, to: Datum): Shifts[] {
  if (![from, to].some((datum) => countsAsWgs84(datum) || hasOwnShift(datum)))
    return [registeredShifts(from, to)];
  return [from, to].flatMap((datum, side) => (countsAsWgs84(datum) ? [] : [shiftsOf(datum, side === 1)]));
}

/** Both systems must have a projection. Stops if their datums differ and no shift is known. */
export function planReprojection(name: string, from: Crs, to: Crs, given?: DatumShift): Reprojection {
  const [source, target] = [systemOf(from)!, systemOf(to)!];
  const [first, second] = [source.datum!, target.datum!];
  const subject = `${name} from ${nameOf(from)} to ${nameOf(to)}`;
  const datums = [first, second].map((datum) => datum.name || '(unnamed)').join(' and ');
  const shifts =
    datumKey(first) === datumKey(second)
      ? []
      : given
        ? givenShifts(given, first, second, datums)
        : shiftsBetween(first, second);
  if (shifts.some(({ known }) => known.length === 0)) throw unknownShift({ subject, datums });
  return { toDegrees: source.toDegrees, shifts, fromDegrees: backwards(target.toDegrees), subject, datums };
}

/** For a note. */
export function describeReprojection({ subject, shifts }: Reprojection): string {
  const ways = shifts.map(({ known: [{ name, accuracy }, ...others] }) =>
    others.length > 0
      ? 'the registered datum shift that suits each place'
      : name + (accuracy > 0 ? `, which is good to ${accuracy} m` : ''),
  );
  return `Reprojected ${subject}${ways.length > 0 ? `, by ${[...new Set(ways)].join(' and ')}` : ''}.`;
}

const along = (steps: readonly Step[], parts: Path[][]): Path[][] =>
  parts.map((part) => part.map((path) => following(steps, path)));

/** Moves each vertex. Stops if no shift is known for the place where the feature lies. */
export function reproject(reprojection: Reprojection, geometry: Geometry): Geometry {
  const degrees = along(reprojection.toDegrees, geometry.parts);
  const steps = reprojection.shifts.flatMap((shifts) => {
    const box = boxOf(degrees);
    const shift = shiftFor(shifts, box);
    if (shift) return shift.steps;
    throw unknownShift(reprojection, ` at longitude ${box[0].toFixed(2)}, latitude ${box[1].toFixed(2)}`);
  });
  return { ...geometry, parts: along([...steps, ...reprojection.fromDegrees], degrees) };
}

/** To about a millimetre, so that a position which is moved there and back is written as it was. */
const rounded = (value: number): number =>
  Math.abs(value) <= 360 ? Math.round(value * 1e8) / 1e8 : Math.round(value * 1e3) / 1e3;

/** Undefined if one of them lies outside either system. */
function movedTogether(reprojection: Reprojection, path: Path): Path | undefined {
  try {
    return reproject(reprojection, { dimension: 0, isMulti: false, parts: [[path]] }).parts[0][0];
  } catch (error) {
    if (error instanceof BadGeometry) return undefined;
    throw error;
  }
}

/** Receivers with no signal report 0,0 in any system, and the jobs know it by that. */
const isPosition = (x: number, y: number): boolean => !Number.isNaN(x + y) && (x !== 0 || y !== 0);

/** NaN for a position outside either system. */
export function movedPosition(reprojection: Reprojection | undefined, x: number, y: number): number[] {
  if (!reprojection || !isPosition(x, y)) return [x, y];
  return movedTogether(reprojection, [x, y])?.map(rounded) ?? [NaN, NaN];
}

/** The same for the first rows of two columns, in place. Returns how many have become NaN. */
export function movePositions(
  reprojection: Reprojection,
  xs: Float64Array,
  ys: Float64Array,
  count: number,
): number {
  const path: Path = [];
  for (let row = 0; row < count; row++) if (isPosition(xs[row], ys[row])) path.push(xs[row], ys[row]);
  // The shift between two datums may depend on the place.
  const isOneWay = reprojection.shifts.length === 0;
  const moved = isOneWay ? movedTogether(reprojection, path) : undefined;
  let lost = 0;
  for (let row = 0, at = 0; row < count; row++) {
    if (!isPosition(xs[row], ys[row])) continue;
    if (moved) {
      xs[row] = rounded(moved[at++]);
      ys[row] = rounded(moved[at++]);
    } else [xs[row], ys[row]] = movedPosition(reprojection, xs[row], ys[row]);
    if (Number.isNaN(xs[row])) lost++;
  }
  return lost;
}
