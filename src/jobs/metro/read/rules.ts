import { foldName } from '../../../columns/spelling.js';
import { DAY } from '../../../columns/time/units.js';
import { valuesOf } from '../../../command/spec.js';
import { usageError } from '../../../errors.js';
import { type MetroOptions, TRIPS } from '../specs.js';
import { ENTRY_WORDS, EXIT_WORDS } from './tables.js';

export const ENTRY = 0;
export const EXIT = 1;
export const NOT_METRO = 2;
/** A metro tap whose price tells which kind it is. */
export const PRICED = 3;

/** A ride by another mode, which has no exit. */
export const BOARDING = 4;

export interface TripRules {
  readonly maxTrip: number;
  readonly dayStart: number;
  /** Whether a trip must end on the service day it began. */
  readonly closesAtNight: boolean;
}

export function parseTripRules(options: MetroOptions): TripRules {
  const { maxTrip, dayStart } = valuesOf(TRIPS, options);
  return { maxTrip, dayStart: dayStart === 'none' ? 0 : dayStart, closesAtNight: dayStart !== 'none' };
}

/** The service day of a time on the local clock, counted from 1970. */
export const serviceDay = (wall: number, { dayStart }: TripRules): number =>
  Math.floor((wall - dayStart) / DAY);

/** Folds a type word. A sign is kept, since some exports write 1 and -1. */
export const foldType = (word: string): string => (/^\s*-\d/.test(word) ? word.trim() : foldName(word));

/** The kind of tap that each folded word means. The user's words override the usual ones. */
export function typeWords({ entry = [], exit = [] }: MetroOptions): Map<string, number> {
  const [entries, exits] = [entry, exit].map((words) => [words].flat().map((word) => foldType(String(word))));
  const both = entries.find((word) => exits.includes(word));
  if (both !== undefined) throw usageError(`--entry and --exit both name "${both}". Give it to one of them.`);
  const meaning = (words: string[], kind: number): [string, number][] =>
    words.map((word) => [foldType(word), kind]);
  return new Map([
    ...meaning(ENTRY_WORDS, ENTRY),
    ...meaning(EXIT_WORDS, EXIT),
    ...meaning(entries, ENTRY),
    ...meaning(exits, EXIT),
  ]);
}
