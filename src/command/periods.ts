// The options that cut time into periods.
import { DAY, MINUTE } from '../columns/time/units.js';
import { usageError } from '../errors.js';
import type { Grouping } from '../table/time/periods.js';
import * as kinds from './kinds.js';
import { option } from './spec.js';
import * as type from './types.js';

export const INTERVAL = type.refusing(
  type.positive(type.DURATION),
  (length, given) =>
    (length > DAY || length % MINUTE > 0) && `${given}: give whole minutes, and at most 24h.`,
);

const PERIODS = ['hour', 'day', 'weekday'] as const;

export const wordsIn = (given: string | number | readonly (string | number)[]): string[] =>
  [given]
    .flat()
    .flatMap((one) => String(one).split(/[,，\s]+/))
    .filter(Boolean);

const GROUPINGS: type.OptionType<string | readonly string[], Grouping[]> = {
  ...type.words('periods', kinds.string),
  offers: PERIODS,
  parse(flag, given) {
    const by = [
      ...new Set(
        wordsIn(given).map((word): Grouping => {
          const period = PERIODS.find((name) => name === word.toLowerCase());
          if (period ?? /^\d/.test(word)) return period ?? INTERVAL.parse!(flag, word);
          throw usageError(`${flag} ${word}: give hour, day, weekday, or an interval such as 15m.`);
        }),
      ),
    ];
    if (by.filter((one) => one !== 'day' && one !== 'weekday').length <= 1) return by;
    throw usageError(`${flag} ${wordsIn(given).join()}: give hour or one interval, not both.`);
  },
};

export const BY = option(GROUPINGS, 'add leading columns: day, weekday, and hour or an interval such as 15m');

export const MIN_COUNT = option(type.count(0), 'leave out cells with fewer trips, for publication', {
  default: 1,
});
