import { inputError } from '../../errors.js';
import { isOnEarth } from '../../geo/distance.js';
import { plural } from '../../wording.js';

/** What positions show of their units and their order. */
export interface PositionEvidence {
  /** Those that are valid as longitude and latitude, those valid only the other way round, and the rest. */
  onEarth: number;
  swapped: number;
  beyond: number;
}

export const noPositions = (): PositionEvidence => ({ onEarth: 0, swapped: 0, beyond: 0 });

/** Returns whether the position is valid in degrees. */
export function notePosition(evidence: PositionEvidence, x: number, y: number): boolean {
  if (!isOnEarth(x, y)) {
    evidence[isOnEarth(y, x) ? 'swapped' : 'beyond']++;
    return false;
  }
  // Receivers with no signal report 0,0 in any system.
  if (x !== 0 || y !== 0) evidence.onEarth++;
  return true;
}

export const mergePositions = (all: readonly PositionEvidence[]): PositionEvidence =>
  all.reduce(
    (a, b) => ({
      onEarth: a.onEarth + b.onEarth,
      swapped: a.swapped + b.swapped,
      beyond: a.beyond + b.beyond,
    }),
    noPositions(),
  );

export const areMostlyBeyond = ({ onEarth, swapped, beyond }: PositionEvidence): boolean =>
  beyond > onEarth + swapped;

/** For messages: the file, and the names or numbers of its two position columns. */
export interface PositionColumns {
  readonly file: string;
  readonly x: string;
  readonly y: string;
}

/** As `x_m` and `x(m)` are. */
export const isNamedInMetres = ({ x }: PositionColumns): boolean => /[_(]m\)?$/i.test(x);

export const mayBeDegrees = ({ onEarth, swapped, beyond }: PositionEvidence): boolean =>
  beyond < onEarth + swapped;

/** Stops if most `x` and `y` could be degrees. */
export function requireMetres(
  { file, x, y }: PositionColumns,
  evidence: PositionEvidence,
  prefix = '',
): void {
  if (!mayBeDegrees(evidence)) return;
  const { onEarth, swapped } = evidence;
  const [lon, lat] = swapped > onEarth ? [y, x] : [x, y];
  const remedy = `For degrees add --map ${prefix}lon=${lon},${prefix}lat=${lat}, and for metres add --planar.`;
  throw inputError(`${file}: "${x}" and "${y}" could be degrees or metres. ${remedy}`);
}

/** Stops if most positions are not degrees, or not in that order. Returns a note if only some are swapped. */
export function checkDegrees(
  { file, x, y }: PositionColumns,
  evidence: PositionEvidence,
  prefix = '',
): string[] {
  const { onEarth, swapped } = evidence;
  const remedy = (a: string, b: string): string =>
    x === y ? 'Put them in two columns.' : `Add --map ${prefix}${a}=${x},${prefix}${b}=${y}`;
  if (areMostlyBeyond(evidence)) {
    throw inputError(
      `${file}: most positions are out of range for degrees. Are they metres? ${remedy('x', 'y')}`,
    );
  }
  if (swapped > onEarth) {
    throw inputError(
      `${file}: most latitudes are beyond 90, so latitude and longitude seem to be swapped. ${remedy('lat', 'lon')}`,
    );
  }
  if (swapped === 0) return [];
  return [
    `Latitude and longitude seem to be swapped in ${plural(swapped, 'row')}, rejected as out_of_range.`,
  ];
}
