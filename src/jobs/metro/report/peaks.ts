import { HOUR, MINUTE } from '../../../columns/time/units.js';
import type { Section } from '../../../report/model.js';
import type { Report } from '../../../report/report.js';
import type { Input } from '../../../table/spec.js';
import type { Peaks } from '../peaks.js';

// What the reports of `stations` and `loads` share.

export interface Counted {
  readonly input: Input;
  readonly peaks: Peaks;
  readonly every: number;
  readonly minCount: number;
}

export const profileSection = (
  { say }: Report,
  { peaks, every }: Counted,
  title: string,
  unit: string,
): Section => ({
  title,
  caption: say`A bar for each ${every / MINUTE} minutes, with all days added up.`,
  view: {
    kind: 'histogram',
    x: say('Hour of the day'),
    y: unit,
    from: 0,
    width: every / HOUR,
    counts: peaks.profile.map(Math.round),
  },
});

/** Where cells are hidden, so is the account, from which a subtraction would give them. Returns the sentence that says so. */
export function hideAccount(report: Report, minCount: number): string {
  report.showsAccount = false;
  return report.say` Counts below ${minCount} are left out, so the totals on this page are lower than the truth.`;
}
