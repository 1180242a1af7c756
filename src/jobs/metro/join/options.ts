import { type OptionsOf, valuesOf } from '../../../command/spec.js';
import { usageError } from '../../../errors.js';
import { type Criterion, parseThreshold } from '../../setjoin/measure.js';
import { PAIRS } from '../specs.js';
import { type MatchRule } from './rides.js';

type PairOptions = OptionsOf<typeof PAIRS>;

export function parseCriterion({ threshold, minShared = 1 }: PairOptions): Criterion {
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
  const { match, tolerance, slot } = valuesOf(PAIRS, options);
  if (match === 'together') {
    if (options.slot !== undefined) {
      throw usageError('--slot does not apply to --match together. Use --tolerance, or add --match slots.');
    }
    return { match, tolerance: tolerance!, slot: 0 };
  }
  if (options.tolerance !== undefined)
    throw usageError(`--tolerance does not apply to --match ${match}. Use --slot.`);
  return { match, tolerance: 0, slot: slot! };
}
