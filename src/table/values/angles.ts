// Longitudes and latitudes as people and receivers spell them: with a hemisphere, minutes and seconds.

export type Axis = 'lon' | 'lat';

/** What a file shows of one column of longitudes or latitudes. */
export interface AnglePlan {
  readonly axis: Axis;
  /** Its header says south or west. */
  readonly isNegative: boolean;
  /** How many parts are run together with the degrees: 1 in NMEA's `ddmm.mmmm`, and 2 in `ddmmss`. */
  readonly packedParts: number;
  /** Its column of hemispheres is filled, so a number beside an empty cell might lie in either. */
  readonly needsHemisphere: boolean;
}

export interface Hemisphere {
  readonly axis: Axis;
  readonly sign: 1 | -1;
}

const HEMISPHERES = new Map(
  (
    [
      ['lat', 1, 'n north 北 北纬 北緯'],
      ['lat', -1, 's south 南 南纬 南緯'],
      ['lon', 1, 'e east 东 東 东经 東經 東経'],
      ['lon', -1, 'w west 西 西经 西經 西経'],
    ] as const
  ).flatMap(([axis, sign, words]) =>
    words.split(' ').map((word): [string, Hemisphere] => [word, { axis, sign }]),
  ),
);

export const hemisphereNamed = (word: string): Hemisphere | undefined =>
  HEMISPHERES.get(word.toLowerCase()) ?? HEMISPHERES.get(word.normalize('NFKC').toLowerCase());

const WORD = `(${[...HEMISPHERES.keys()].sort((a, b) => b.length - a.length).join('|')})`;
const WITH_HEMISPHERE = new RegExp(`^${WORD}? ?([+-]?) ?(\\d.*?) ?${WORD}?$`, 'i');
const PART = String.raw`(\d+(?:\.\d+)?)`;
const PARTS = new RegExp(`^${PART}(?: ?° ?|[ :-]|$)(?:${PART}(?: ?' ?|[ :-]|$)(?:${PART} ?"?)?)?$`);
/** No spelling of an angle is longer. */
const LONGEST = 48;

/** With the marks that keyboards and word processors offer turned into `°`, `'` and `"`. */
const withPlainMarks = (written: string): string =>
  written
    .replace(/[º˚度]|deg/g, '°')
    .replace(/[′’‘´`分]/g, "'")
    .normalize('NFKC')
    .replace(/''|′′|[“”〃秒]/g, '"')
    .replace(/\s+/g, ' ')
    .replace(/(\d) ?d ?([\d.]+) ?m(?: ?([\d.]+) ?s)?/, "$1°$2'$3")
    .replace('−', '-')
    .replaceAll(',', '.');

export interface WrittenAngle {
  /** Degrees, and perhaps minutes and seconds. */
  readonly parts: number[];
  readonly hasMinus: boolean;
  readonly hemisphere?: Hemisphere;
}

/** Undefined if the text is no angle. */
export function splitAngle(written: string): WrittenAngle | undefined {
  if (written.length > LONGEST) return undefined;
  const [, before, sign, digits = '', after] = WITH_HEMISPHERE.exec(withPlainMarks(written)) ?? [];
  const parts = PARTS.exec(digits)?.slice(1).filter(Boolean).map(Number);
  const word = before || after;
  // With no hemisphere, 12-05-30 is more likely a date.
  if (!parts || (before && after) || (!word && digits.includes('-'))) return undefined;
  return { parts, hasMinus: sign === '-', hemisphere: word ? hemisphereNamed(word) : undefined };
}

export function unpackParts(value: number, packedParts: number): number[] {
  const parts = [value];
  while (parts.length <= packedParts) parts.splice(0, 1, Math.floor(parts[0] / 100), parts[0] % 100);
  return parts;
}

/** NaN unless only the last part has a fraction. Rounding may have made 60 of 59.99. */
export function degreesOf(parts: readonly number[]): number {
  if (parts.length === 1) return parts[0];
  const [degrees, minutes, seconds = 0] = parts;
  if (minutes > 60 || seconds > 60 || !parts.slice(0, -1).every(Number.isInteger)) return NaN;
  // A tenth of a millimetre, so that 33°27′ is written as 33.45.
  return Math.round((degrees + minutes / 60 + seconds / 3600) * 1e9) / 1e9;
}

/**
 * Signed degrees, or NaN. `beside` is the row's cell in the column of hemispheres. A minus stands whatever
 * the hemisphere: -70.66°E and -70.66 W are both written for the west.
 */
export function signedDegrees(angle: WrittenAngle, plan: AnglePlan, beside?: string): number {
  const { parts, hasMinus } = angle;
  const size = degreesOf(parts.length === 1 ? unpackParts(parts[0], plan.packedParts) : parts);
  const named = beside ? hemisphereNamed(beside) : undefined;
  const hemisphere = angle.hemisphere ?? named;
  if (hemisphere && (hemisphere.axis !== plan.axis || (named && named.sign !== hemisphere.sign))) return NaN;
  const isLacking = beside === '' ? plan.needsHemisphere : beside !== undefined;
  if (!hemisphere && isLacking && !hasMinus && size !== 0) return NaN;
  return hasMinus || (hemisphere ? hemisphere.sign < 0 : plan.isNegative) ? 0 - size : size;
}
