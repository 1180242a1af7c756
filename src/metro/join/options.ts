import { usageError } from '../../errors.js';
import { DAY, oneOf, parseDuration, positive } from '../../table/units.js';
import { type Match, MATCHES, type MatchRule } from './rides.js';

/** When two trips are the same. */
export interface MatchOptions {
  /** The default is `together`. */
  match?: Match;
  /** For `together`: how far apart the entries, and the exits, may be. The default is `2m`. */
  tolerance?: string;
  /** For the other matches. The default is `10m`, and `30m` for `routine`. */
  slot?: string;
}

/** The defaults that apply under the chosen match. */
export function matchDefaults({ match = 'together' }: MatchOptions): MatchOptions {
  const chosen = oneOf('--match', match, MATCHES);
  return {
    match,
    ...(chosen === 'together' ? { tolerance: '2m' } : { slot: chosen === 'routine' ? '30m' : '10m' }),
  };
}

export function parseMatch(options: MatchOptions): Omit<MatchRule, 'lacksEntries'> {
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
