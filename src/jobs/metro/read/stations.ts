import { compareText } from '../../../columns/bytes.js';
import { type CitytraceError, inputError } from '../../../errors.js';
import { OFFSET_SYSTEMS, WGS84 } from '../../../geo/crs-plain.js';
import { isOnEarth } from '../../../geo/distance.js';
import { movedPosition, planReprojection } from '../../../geo/reprojection.js';
import type { SideRow } from '../../../table/side-file.js';
import { isNullWord, whyNoId, withoutZeroFraction } from '../../../table/values/ids.js';
import { formatCount, printable } from '../../../wording.js';

/** Stations are 16-bit numbers, in the order of their names. */
export const UNKNOWN_STATION = 0xffff;
export const MAX_STATIONS = 65_000;

export const tooManyStations = (name: string): CitytraceError =>
  inputError(
    `${name}: more than ${formatCount(MAX_STATIONS)} station names. Name the right column with --map station=COLUMN`,
  );

const SUFFIX = /(?<=[^站])站+$/;

/** What the spellings of one station have in common. Empty for an unknown station. */
export function stationKey(name: string): string {
  const key = name
    .normalize('NFKC')
    .replace(/(?<=\d)\s+(?=\d)/g, '_')
    .replace(/[\s\p{Cf}]/gu, '')
    .replace(SUFFIX, '');
  // By way of capitals, where ß is SS.
  return key === '-' ? '' : withoutZeroFraction(key).toLowerCase().toUpperCase().toLowerCase();
}

/** What makes a spelling the worse one to print, the gravest first. */
const BLEMISHES: ((name: string) => boolean)[] = [
  (name) => SUFFIX.test(name),
  (name) => /[！-～]|\p{Cf}|[^\S ]| {2}/u.test(name.replace(/[（）]/g, '')),
  (name) => name === name.toLowerCase(),
  (name) => name === name.toUpperCase(),
];

function compareSpellings(a: string, b: string): number {
  const telling = BLEMISHES.find((has) => has(a) !== has(b));
  return telling ? Number(telling(a)) - Number(telling(b)) : a.length - b.length || compareText(a, b);
}

/** The printed name for each key in a stations file. */
export function knownStations(rows: readonly SideRow[]): Map<string, string> {
  const named = rows.filter(({ values }) => stationKey(values.station) !== '');
  const printed = new Map<string, string>();
  for (const { values } of named) {
    if (!printed.has(stationKey(values.station))) printed.set(stationKey(values.station), values.station);
  }
  const known = new Map(printed);
  for (const { values, place } of named) {
    const name = printed.get(stationKey(values.station))!;
    for (const alias of values.alias
      .split(/[|;；、]/)
      .filter((alias) => !isNullWord(alias.trim()))
      .map(stationKey)
      .filter(Boolean)) {
      const other = known.get(alias) ?? name;
      if (other !== name) {
        throw inputError(
          printable(`${place}: "${alias}" cannot mean both ${other} and ${name}. Remove one of them.`, 400),
        );
      }
      known.set(alias, name);
    }
  }
  return known;
}

export interface Stations {
  readonly names: string[];
  /** For each piece, the station of each of its spellings. */
  readonly ofPiece: Uint16Array[];
  /** Names that the stations file lacks. */
  readonly unlisted: string[];
}

/** Numbers the stations, given the spellings that each piece of the input has met. Those in `withheld` are unknown. */
export function resolveStations(
  spellings: readonly string[][],
  known: ReadonlyMap<string, string>,
  withheld: readonly string[] = [],
): Stations {
  const withheldKeys = new Set(withheld.map(stationKey));
  const keyIn = (spelling: string): string => {
    const key = stationKey(spelling);
    return !known.has(key) && (whyNoId(spelling) || withheldKeys.has(key)) ? '' : key;
  };
  const keyOf = new Map([...new Set(spellings.flat())].map((spelling) => [spelling, keyIn(spelling)]));
  const nameOfKey = new Map<string, string>();
  for (const [spelling, key] of keyOf) {
    const [name, best] = [withoutZeroFraction(spelling.trim()), nameOfKey.get(key)];
    if (key !== '' && (best === undefined || compareSpellings(name, best) < 0)) nameOfKey.set(key, name);
  }
  const unlisted = [...nameOfKey].flatMap(([key, name]) => (known.has(key) ? [] : [name])).sort(compareText);
  for (const key of nameOfKey.keys()) if (known.has(key)) nameOfKey.set(key, known.get(key)!);
  const names = [...new Set(nameOfKey.values())].sort(compareText);
  if (names.length > MAX_STATIONS) throw tooManyStations('The input');
  const numbers = new Map<string | undefined, number>(names.map((name, number) => [name, number]));
  const stationOf = (spelling: string): number =>
    numbers.get(nameOfKey.get(keyOf.get(spelling)!)) ?? UNKNOWN_STATION;
  return { names, unlisted, ofPiece: spellings.map((list) => Uint16Array.from(list, stationOf)) };
}

/** Amap's JSON, which is known by its key for a position, is in GCJ-02. */
const FROM_AMAP = planReprojection("Amap's stations", OFFSET_SYSTEMS.gcj02, WGS84);

/** In WGS 84: from `lon` and `lat`, or from both in `position`. */
export function positionIn({
  values: { position, lon: x = '', lat: y = '' },
  columns,
  move = columns.position === 'sl' ? FROM_AMAP : undefined,
}: Pick<SideRow, 'values' | 'columns' | 'move'>): number[] | undefined {
  const [east, north] = (position ? position.split(',') : [x, y]).map((text) =>
    parseFloat(text.replace(',', '.')),
  );
  const [lon, lat] = movedPosition(move, east, north);
  return isOnEarth(lon, lat) && (lon !== 0 || lat !== 0) ? [lon, lat] : undefined;
}

export function positionsOf(names: readonly string[], rows: readonly SideRow[]): (number[] | undefined)[] {
  const known = new Map<string, number[] | undefined>();
  for (const row of rows) {
    const key = stationKey(row.values.station);
    known.set(key, known.get(key) ?? positionIn(row));
  }
  return names.map((name) => known.get(stationKey(name)));
}

/** By line, the positions of its stations. */
export function linesOf(rows: readonly SideRow[]): Map<string, number[][]> {
  const lines = new Map<string, number[][]>();
  for (const row of rows) {
    const [{ values, columns }, position] = [row, positionIn(row)];
    // Amap's `r` lists the lines of an interchange. In another file it may be anything.
    if (!position || !values.line || (columns.line === 'r' && columns.position !== 'sl')) continue;
    for (const line of values.line.split('|'))
      (lines.get(line) ?? lines.set(line, []).get(line)!).push(position);
  }
  return lines;
}
