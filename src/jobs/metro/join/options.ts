import { DAY } from '../../../columns/time/units.js';
import { parseDuration, positive, wholeNumber } from '../../../command/units.js';
import { oneOf, usageError } from '../../../errors.js';
import { type Criterion, parseThreshold } from '../../setjoin/measure.js';
import { type Match, MATCHES, type MatchRule } from './rides.js';

/** When two trips are the same, and when two cards are similar. */
export interface PairOptions {
  /** The least similarity. The default is 0.85, or none with `minShared`. */
  threshold?: number;
  /** Compares only cards with at least this many trips. The default is 4. */
  minTrips?: number;
  /** Asks for at least this many shared trips. */
  minShared?: number;
  /** The default is `together`. */
  match?: Match;
  /** For `together`: how far apart the entries, and the exits, may be. The default is `2m`. */
  tolerance?: string;
  /** For the other matches. The default is `10m`, and `30m` for `routine`. */
  slot?: string;
}

/** The defaults that apply beside the options given. */
export function pairDefaults(
  { match = 'together', minShared }: PairOptions,
  isRanking: boolean,
): PairOptions & { minTrips: number } {
  const chosen = oneOf('--match', match, MATCHES);
  const span = chosen === 'together' ? { tolerance: '2m' } : { slot: chosen === 'routine' ? '30m' : '10m' };
  return { match, ...span, threshold: isRanking || minShared !== undefined ? undefined : 0.85, minTrips: 4 };
}

export function parseCriterion({ threshold, minShared = 1, minTrips = 1 }: PairOptions): Criterion {
  wholeNumber('--min-trips', minTrips);
  wholeNumber('--min-shared', minShared);
  if (threshold === undefined)
    return { measure: 'overlap', threshold: { numerator: 1, denominator: 1 }, minShared };
  const advice = 'For every pair that shares a trip, use --min-shared 1';
  return { measure: 'jaccard', threshold: parseThreshold('jaccard', threshold, advice), minShared };
}

/** Under `points`, a missing tap is simply not compared. */
export const ruleFor = (
  match: Omit<MatchRule, 'lacksEntries'>,
  { lacksEntries }: { lacksEntries: boolean },
): MatchRule => ({
  ...match,
  lacksEntries: lacksEntries && match.match !== 'points',
});

export function parseMatch(options: PairOptions): Omit<MatchRule, 'lacksEntries'> {
  const match = oneOf('--match', options.match!, MATCHES);
  if (match === 'together') {
    if (options.slot !== undefined) {
      throw usageError('--slot does not apply to --match together. Use --tolerance, or add --match slots.');
    }
    return { match, tolerance: parseDuration('--tolerance', options.tolerance!), slot: 0 };
  }
  if (options.tolerance !== undefined)
    throw usageError(`--tolerance does not apply to --match ${match}. Use --slot.`);
  const slot = positive('--slot', parseDuration('--slot', options.slot!));
  if (slot > DAY)
    throw usageError(`--slot ${options.slot}: slots are counted from midnight, so give at most 24h.`);
  return { match, tolerance: 0, slot };
}
