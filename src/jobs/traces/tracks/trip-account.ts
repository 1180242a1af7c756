import type { Settled } from '../../../command/spec.js';
import type { Run } from '../../../run/run.js';
import { plural } from '../../../wording.js';
import { type OpenedFixes, whyNoFixes } from '../read/open.js';
import type { TRIPS } from '../specs.js';
import type { TripRules } from './cut-trips.js';

// What the commands that cut trips do before and after.

type TripOptions = Settled<typeof TRIPS>;

export const tripRulesOf = (
  { split }: OpenedFixes,
  { minPoints, flicker, occupied }: TripOptions,
): TripRules => ({
  minPoints,
  split,
  flicker,
  onlyOccupied: occupied === true,
});

function whyNoTrips(run: Run, { gap, minPoints }: TripOptions): string {
  const { counts, rejected } = run.ledger;
  if (counts.vehicles === 0) return whyNoFixes(run);
  if (rejected.not_occupied > 0) return 'no trip had a passenger. Check the column of --split-on.';
  if (counts.vehicles > 1 && counts.vehicles === rejected.short_trip)
    return 'each vehicle has just one fix. If that column numbers the rows, name the right one with --map vehicle=COLUMN';
  return `no vehicle has ${plural(minPoints, 'point')} in a row less than ${gap} apart. Try a longer --gap or a lower --min-points.`;
}

/** Works out the share of the distance that taxis drove empty, and explains an answer with no trip. */
export function accountForTrips(run: Run, options: TripOptions): void {
  const { counts } = run.ledger;
  const { empty_m: empty = 0, occupied_m: occupied = 0, unknown_status_m: unknown = 0 } = counts;
  // Where many words are not known, the column is some other status.
  if (empty + occupied > 10 * unknown)
    counts.empty_share = Math.round((1e4 * empty) / (empty + occupied)) / 1e4;
  else
    for (const name of ['empty_m', 'occupied_m', 'occupied_trips', 'unknown_status_m']) delete counts[name];
  if (counts.trips === 0) run.notes.push(`The table is empty: ${whyNoTrips(run, options)}`);
}
