import { foldName } from '../../../columns/spelling.js';
import { timeOfDay } from '../../../columns/time/calendar.js';
import { DAY } from '../../../columns/time/units.js';
import { parseDuration, positive } from '../../../command/units.js';
import { usageError } from '../../../errors.js';
import type { ReadOptions } from '../../../formats/context.js';
import type { ReportOptions, RunOptions } from '../../../run/options.js';
import type { Input } from '../../../table/spec.js';
import type { TimeOptions } from '../../../table/time/settle.js';
import { ENTRY_WORDS, EXIT_WORDS } from './tables.js';

/** How taps become trips, in every `metro` command. */
export interface MetroOptions extends ReportOptions, RunOptions, ReadOptions, TimeOptions {
  /** A known public layout. */
  layout?: 'shenzhen' | 'hangzhou' | 'shanghai';
  /** Further words for an entry in the `type` column. */
  entry?: string | readonly string[];
  /** Further words for an exit. */
  exit?: string | readonly string[];
  /** A table of `station`, with optional `alias`, that corrects misspelt names. */
  stations?: Input;
  /** The encoding of `stations`, if it is not that of the taps. */
  stationsEncoding?: string;
  /** The default is `4h`. */
  maxTrip?: string;
  /** When a service day starts, or `none`. The default is `04:00`. */
  dayStart?: string;
  /** Fills a trip's missing end from the card's own habits, where the evidence is strong. */
  impute?: boolean;
  /** Replaces card ids in all outputs by a keyed hash. The key is the environment's `CITYTRACE_KEY`. */
  pseudonymize?: boolean;
}

export const TRIP_DEFAULTS = { maxTrip: '4h', dayStart: '04:00' };

export const ENTRY = 0;
export const EXIT = 1;
export const NOT_METRO = 2;
/** A metro tap whose price tells which kind it is. */
export const PRICED = 3;

export interface TripRules {
  readonly maxTrip: number;
  readonly dayStart: number;
  /** Whether a trip must end on the service day it began. */
  readonly closesAtNight: boolean;
}

export function parseTripRules({ maxTrip, dayStart }: typeof TRIP_DEFAULTS): TripRules {
  const closesAtNight = String(dayStart).toLowerCase() !== 'none';
  const [, hour, minute, second = 0] = /^(\d\d?):(\d\d)(?::(\d\d))?$/.exec(dayStart) ?? [];
  const start = closesAtNight ? timeOfDay(Number(hour), Number(minute), Number(second)) : 0;
  if (!(start < DAY)) throw usageError(`--day-start ${dayStart}: give a time of day such as 04:00, or none.`);
  return {
    maxTrip: positive('--max-trip', parseDuration('--max-trip', maxTrip)),
    dayStart: start,
    closesAtNight,
  };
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
