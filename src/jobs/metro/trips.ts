import { Texts } from '../../columns/texts.js';
import { columnsOf, settle } from '../../command/spec.js';
import { kernel } from '../../engine/engine.js';
import type { RowFormat } from '../../formats/encode/encoder.js';
import { SortedWriter } from '../../formats/encode/sorted.js';
import { reportsOf } from '../../report/report.js';
import type { Result } from '../../run/options.js';
import { runJob } from '../../run/run.js';
import type { Input } from '../../table/spec.js';
import { CardTrips, type TripParams, type TripsResult } from './read/card-trips.js';
import { whyNoTrips } from './read/findings.js';
import { INFERRED_WORDS } from './read/legs.js';
import { groupTrips, loadTaps } from './read/load.js';
import { serviceDay } from './read/rules.js';
import { reportNetwork } from './report/network.js';
import { METRO_TRIPS, type MetroOptions } from './specs.js';

export interface Trip {
  card: string;
  /** The service day. */
  day: string;
  origin: string;
  destination: string;
  /** Null where the tap is missing and that end is inferred. */
  entered: string | null;
  exited: string | null;
  inferred: 'origin' | 'destination' | null;
}

export const writeTrips = kernel<TripParams & { format: RowFormat }, TripsResult>(
  import.meta.url,
  'writeTrips',
  (params) => {
    const cardTrips = new CardTrips(params);
    const [stations, inferredWords] = [Texts.from(params.stations), Texts.from(INFERRED_WORDS)];
    return (task) => {
      const writer = new SortedWriter(task, params.format);
      const { key, row } = writer;
      const result = cardTrips.forEach(task, (cards, card, trips) => {
        key.text(cards, card);
        for (let trip = 0; trip < trips.count; trip++) {
          row.text(cards, card).date(serviceDay(cardTrips.clock.local(trips.knownTime(trip)), params.rules));
          row.text(stations, trips.origins[trip]).text(stations, trips.destinations[trip]);
          row.time(trips.entered[trip]).time(trips.exited[trip]);
          row.text(inferredWords, trips.inferred[trip] || undefined).end();
        }
        writer.add();
      });
      writer.close();
      return result;
    };
  },
);

/** Pairs each card's entries and exits into trips, ordered by card and time. */
export async function metroTrips(input: Input, given: MetroOptions = {}): Promise<Result<Trip>> {
  const options = settle(METRO_TRIPS, given);
  return runJob(
    options,
    async (run) => {
      const loaded = await loadTaps(run, input, options);
      const format = run.format(columnsOf(METRO_TRIPS), loaded.params.zone);
      const stage = await groupTrips(run, loaded, writeTrips, { format, surveys: run.report !== undefined });
      reportNetwork(run, loaded, stage.results, { command: 'trips', input });
      if (run.ledger.counts.trips === 0) run.notes.push(`The table is empty: ${whyNoTrips(run)}`);
      return { format, rows: run.sorted([stage]) };
    },
    { reports: reportsOf(METRO_TRIPS) },
  );
}
