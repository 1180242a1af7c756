import { sum } from '../../../columns/sort.js';
import { Texts } from '../../../columns/texts.js';
import { columnsOf, settle, valuesOf } from '../../../command/spec.js';
import { kernel } from '../../../engine/engine.js';
import type { RowFormat } from '../../../formats/encode/encoder.js';
import { SortedWriter } from '../../../formats/encode/sorted.js';
import { reportsOf } from '../../../report/report.js';
import type { Result } from '../../../run/options.js';
import { runJob } from '../../../run/run.js';
import { RejectLog, type Tally } from '../../../table/rejects.js';
import type { Input } from '../../../table/spec.js';
import { formatCount, plural } from '../../../wording.js';
import { whyNoTrips } from '../read/findings.js';
import { loadTaps } from '../read/load.js';
import { RECORDS } from '../read/records.js';
import { addToOverview, noOverview, type Overview, reportJourneys } from '../report/journeys.js';
import { METRO_JOURNEYS, type MetroJourneysOptions, PER_RIDE } from '../specs.js';
import { inferExits } from './infer.js';
import { journeysOf, type LinkRules } from './link.js';
import { CardRides, isKnown, type Ride, type RideParams } from './rides.js';
import { addVotes, nearStationsOf, surveyRides } from './survey.js';

/** A journey or, with `perRide`, one of its rides. */
export interface Journey {
  /** From 1 for each card. */
  journey: number;
  card: string;
  origin: string | null;
  destination: string | null;
  entered: string;
  /** Null where the exit was not recorded. */
  exited: string | null;
  rides?: number;
  /** Those of its rides, joined by `+`. */
  modes?: string | null;
  mode?: string | null;
  inferred?: 'destination' | null;
}

/** A mode records exits if this share of its rides has one. */
const RECORDING = 0.85;

type Params = RideParams & { format: RowFormat; links: LinkRules; perRide: boolean };

export const writeJourneys = kernel<Params, { rejected: Tally; counts: Tally; overview?: Overview }>(
  import.meta.url,
  'writeJourneys',
  (params, broadcast) => {
    const [cardRides, near, stations] = [
      new CardRides(params),
      nearStationsOf(broadcast),
      Texts.from(params.stations),
    ];
    return (task) => {
      const [writer, log] = [new SortedWriter(task, params.format), new RejectLog(task, params.listRejects)];
      const [counts, overview] = [
        { cards: 0, rides: 0, journeys: 0, no_exit: 0, inferred: 0 },
        params.surveys ? noOverview() : undefined,
      ];
      const { key, row } = writer;
      cardRides.forEach(task, log, (cards, card, rides) => {
        inferExits(rides, near, cardRides.clock);
        function begin(number: number, first: Ride, last: Ride): void {
          row.integer(number).text(cards, card);
          for (const stop of [first.origin, last.destination])
            row.text(stations, isKnown(stop) ? stop : undefined);
          row.time(first.entered).time(last.exited);
        }
        key.text(cards, card);
        journeysOf(rides, params.links).forEach((journey, before) => {
          const modes = journey.some(({ service }) => service.mode !== '')
            ? journey.map(({ service }) => service.mode || '?').join('+')
            : '';
          for (const ride of journey) {
            counts.no_exit += Number(ride.isInferred || !isKnown(ride.destination));
            counts.inferred += Number(ride.isInferred);
            if (!params.perRide) continue;
            begin(before + 1, ride, ride);
            row
              .string(ride.service.mode)
              .string(ride.isInferred ? 'destination' : '')
              .end();
          }
          if (!params.perRide) {
            begin(before + 1, journey[0], journey[journey.length - 1]);
            row.integer(journey.length).string(modes).end();
          }
          counts.journeys++;
          if (overview) addToOverview(overview, journey, modes, cardRides.clock);
        });
        writer.add();
        counts.cards++;
        counts.rides += rides.length;
      });
      writer.close();
      return { rejected: log.finish(), counts, overview };
    };
  },
);

/** Joins each card's rides by all modes into journeys, ordered by card and time. */
export async function metroJourneys(
  input: Input,
  given: MetroJourneysOptions = {},
): Promise<Result<Journey>> {
  const options = settle(METRO_JOURNEYS, given);
  const [{ maxTransfer }, { perRide = false }] = [valuesOf(METRO_JOURNEYS.options, options), options];
  return runJob(
    options,
    async (run) => {
      const { engine, ledger, notes } = run;
      const loaded = await loadTaps(run, input, options, { keepsAllModes: true });
      const [params, inputs] = [
        { ...loaded.params, servicesOfPiece: loaded.servicesOfPiece },
        { [RECORDS]: loaded.records },
      ];
      const surveyed = await engine.group('stops', surveyRides, params, { inputs });
      const votes = (
        await engine.group('stops', addVotes, null, { inputs: { votes: surveyed.output('votes') } })
      ).output('votes');
      surveyed.release();
      const total = (mode: string, which: number): number =>
        sum(surveyed.results.map((modes) => modes.get(mode)?.[which] ?? 0));
      const modes = new Set(surveyed.results.flatMap((some) => [...some.keys()]));
      const links = {
        maxTransfer,
        recording: [...modes].filter((mode) => total(mode, 1) >= RECORDING * total(mode, 0)),
      };

      const format = run.format(columnsOf(perRide ? { columns: PER_RIDE } : METRO_JOURNEYS), params.zone);
      const settings = { ...params, format, links, perRide, surveys: run.report !== undefined };
      const written = await engine.group('journeys', writeJourneys, settings, {
        inputs,
        broadcast: { votes },
        consumes: true,
      });
      const counts = Object.assign(ledger.counts, {
        cards: 0,
        rides: 0,
        journeys: 0,
        no_exit: 0,
        inferred: 0,
      });
      run.account(written);
      if (counts.rides === 0) notes.push(`The table is empty: ${whyNoTrips(run, 'ride')}`);
      else if (counts.no_exit > 0)
        notes.push(
          `Inferred where ${formatCount(counts.inferred)} of the ${plural(counts.no_exit, 'ride')} with no exit ended.${perRide ? '' : ' --per-ride marks them.'}`,
        );
      reportJourneys(
        run,
        loaded,
        input,
        written.results.map(({ overview }) => overview!),
      );
      return { format, rows: run.sorted([written]) };
    },
    { reports: reportsOf(METRO_JOURNEYS) },
  );
}
