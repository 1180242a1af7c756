import { Texts } from '../../columns/texts.js';
import { twoDigits } from '../../columns/time/calendar.js';
import { MINUTE } from '../../columns/time/units.js';
import { columnsOf, settle } from '../../command/spec.js';
import { kernel } from '../../engine/engine.js';
import type { RowFormat } from '../../formats/encode/encoder.js';
import { SortedWriter } from '../../formats/encode/sorted.js';
import { reportsOf } from '../../report/report.js';
import type { Result } from '../../run/options.js';
import { runJob } from '../../run/run.js';
import type { Input } from '../../table/spec.js';
import { plural } from '../../wording.js';
import { PatternFinder } from './commute-pattern.js';
import { CardTrips, countRoute, type TripParams, type TripsResult } from './read/card-trips.js';
import { whyNoTrips } from './read/findings.js';
import { groupTrips, loadTaps } from './read/load.js';
import { reportNetwork } from './report/network.js';
import { METRO_COMMUTES, type MetroCommutesOptions } from './specs.js';

export interface Commute {
  card: string;
  home: string;
  work: string;
  /** Service days with a trip to work and back. */
  commute_days: number;
  /** Service days with any trip. */
  days: number;
  /** The median time of entry, as `08:05`. */
  leaves_home: string | null;
  leaves_work: string | null;
}

export const writeCommutes = kernel<TripParams & { format: RowFormat; minDays: number }, TripsResult>(
  import.meta.url,
  'writeCommutes',
  (params) => {
    const cardTrips = new CardTrips(params);
    const finder = new PatternFinder(params.rules, cardTrips.clock, params.minDays);
    const stations = Texts.from(params.stations);
    const minutes = Texts.from(
      Array.from({ length: 1440 }, (_, n) => `${twoDigits(Math.floor(n / 60))}:${twoDigits(n % 60)}`),
    );
    return (task) => {
      const writer = new SortedWriter(task, params.format);
      const { key, row } = writer;
      let commuters = 0;
      const result = cardTrips.forEach(task, (cards, card, trips, survey) => {
        const pattern = finder.find(trips);
        if (!pattern) return;
        key.text(cards, card);
        row
          .text(cards, card)
          .text(stations, pattern.home)
          .text(stations, pattern.work)
          .integer(pattern.commuteDays)
          .integer(pattern.days);
        for (const time of [pattern.leavesHome, pattern.leavesWork])
          row.text(minutes, Number.isNaN(time) ? undefined : Math.floor(time / MINUTE));
        row.end();
        writer.add();
        commuters++;
        if (survey) countRoute(survey.commutes, pattern.home, pattern.work);
      });
      writer.close();
      return {
        ...result,
        counts: { ...result.counts, commuters, no_pattern: result.counts.cards - commuters },
      };
    };
  },
);

/** Each commuter's home and work stations, ordered by card. */
export async function metroCommutes(
  input: Input,
  given: MetroCommutesOptions = {},
): Promise<Result<Commute>> {
  const options = settle(METRO_COMMUTES, given);
  const { minDays } = options;
  return runJob(
    options,
    async (run) => {
      const loaded = await loadTaps(run, input, options);
      const format = run.format(columnsOf(METRO_COMMUTES));
      const written = await groupTrips(run, loaded, writeCommutes, {
        format,
        minDays,
        surveys: run.report !== undefined,
      });
      const { counts } = run.ledger;
      counts.commuters ??= 0;
      counts.no_pattern ??= 0;
      const noPattern = `no card goes to one station and back on ${plural(minDays, 'day')}. Lower --min-days, or give more days of taps.`;
      if (counts.commuters === 0)
        run.notes.push(`The table is empty: ${counts.trips === 0 ? whyNoTrips(run) : noPattern}`);
      reportNetwork(run, loaded, written.results, { command: 'commutes', input });
      return { format, rows: run.sorted([written]) };
    },
    { reports: reportsOf(METRO_COMMUTES) },
  );
}
