// China's Gauss-Krüger zones, in which land is surveyed. An easting often has its zone's number in front.

export type ZoneDatum = 'CGCS2000' | "Xi'an 1980" | 'Beijing 1954';

export interface Zone {
  /** In degrees. */
  readonly width: 3 | 6;
  readonly number: number;
}

export interface ZoneSystem extends Zone {
  readonly datum: ZoneDatum;
  /** Whether eastings begin with the number. */
  readonly isPrefixed: boolean;
}

/** The numbers of the two widths do not overlap in China, so a number tells its width. */
const NUMBERS = { 6: [13, 23], 3: [25, 45] };

/** The EPSG code of the first zone of each width, with the number in front of the eastings and without. */
const FIRST_CODES: Record<ZoneDatum, Record<Zone['width'], [prefixed: number, bare: number]>> = {
  CGCS2000: { 6: [4491, 4502], 3: [4513, 4534] },
  "Xi'an 1980": { 6: [2327, 2338], 3: [2349, 2370] },
  'Beijing 1954': { 6: [21413, 21453], 3: [2401, 2422] },
};

const [WIDTHS, DATUMS] = [[3, 6] as const, Object.keys(FIRST_CODES) as ZoneDatum[]];
export const ZONE_METRES = 1e6;

export function zoneNumbered(number: number): Zone | undefined {
  const width = WIDTHS.find((one) => number >= NUMBERS[one][0] && number <= NUMBERS[one][1]);
  return width && Number.isInteger(number) ? { width, number } : undefined;
}

export const meridianOf = ({ width, number }: Zone): number => width * number - (width === 6 ? 3 : 0);

export const codeOfZone = ({ datum, width, number, isPrefixed }: ZoneSystem): number =>
  FIRST_CODES[datum][width][isPrefixed ? 0 : 1] + number - NUMBERS[width][0];

export function zoneOfCode(code: number): ZoneSystem | undefined {
  for (const datum of DATUMS) {
    for (const width of WIDTHS) {
      for (const [kind, first] of FIRST_CODES[datum][width].entries()) {
        const zone = zoneNumbered(code - first + NUMBERS[width][0]);
        if (zone?.width === width) return { ...zone, datum, isPrefixed: kind === 0 };
      }
    }
  }
  return undefined;
}

/** The zone whose number the easting begins with, if the position could then be in China. */
export function zoneAt(x: number, y: number): Zone | undefined {
  const isNearMeridian = Math.abs((x % ZONE_METRES) - ZONE_METRES / 2) < 4e5;
  return isNearMeridian && y > 3e5 && y < 6.1e6 ? zoneNumbered(Math.floor(x / ZONE_METRES)) : undefined;
}

/** The eastings settle the zone but not the datum, so the user chooses. */
export function zoneAdvice(zone: Zone, flag: string): string {
  const [usual, ...older] = DATUMS.map(
    (datum) => `EPSG:${codeOfZone({ ...zone, datum, isPrefixed: true })} for ${datum}`,
  );
  // Its eastings across China's east begin with 13 or 14 too.
  const mercator = zone.number <= 14 ? ' Web Mercator, which looks alike, is EPSG:3857.' : '';
  return (
    `Its eastings begin with ${zone.number}, which is the ${zone.width}° Gauss-Krüger zone about ${meridianOf(zone)}° E. ` +
    `Add ${flag} ${usual}, or else ${older.join(' or ')}.${mercator}`
  );
}
