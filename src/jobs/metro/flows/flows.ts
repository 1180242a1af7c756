import { record } from '../../../columns/record.js';
import { sum } from '../../../columns/sort.js';
import { Texts } from '../../../columns/texts.js';
import { HOUR, MINUTE } from '../../../columns/time/units.js';
import type { Grouping } from '../../../table/time/periods.js';
import { columnsOf, settle, valuesOf } from '../../../command/spec.js';
import { kernel } from '../../../engine/engine.js';
import { usageError } from '../../../errors.js';
import type { OutputColumn, RowFormat } from '../../../formats/encode/encoder.js';
import { SortedWriter } from '../../../formats/encode/sorted.js';
import { reportsOf } from '../../../report/report.js';
import type { Result } from '../../../run/options.js';
import { lineColumn, outputSystemOf, shownPath } from '../../../run/output-system.js';
import { runJob } from '../../../run/run.js';
import { cellPartitions, CellSender, gatherCells, quantileOf } from '../../../table/cells.js';
import type { Input } from '../../../table/spec.js';
import { hourOf, periodColumns, periodFinder, stepOf, writePeriod } from '../../../table/time/periods.js';
import { listSome, plural } from '../../../wording.js';
import { CardTrips, type TripParams, type TripsResult } from '../read/card-trips.js';
import { reportOutside, reportUnlisted, whyNoTrips } from '../read/findings.js';
import { groupTrips, loadTaps } from '../read/load.js';
import { reportNetwork, reportPublished, stationsIn, type Tallies } from '../report/network.js';
import { METRO_FLOWS, type MetroFlowsOptions } from '../specs.js';
import { inZones } from './zones.js';

export interface Flow {
  /** Of the entry, from 0 to 23. */
  hour?: number;
  /** The service day. */
  day?: string;
  /** Of the service day, from 1 for Monday to 7 for Sunday. */
  weekday?: number;
  /** The time of day at which the interval of the entry starts, as `08:15`. */
  time?: string;
  origin: string;
  destination: string;
  trips: number;
  /** Null if no trip of the cell has both its times. */
  median_minutes: number | null;
  [percentile: `p${string}_minutes`]: number | null;
}

/** The fields before the duration are the key of the trip's cell. */
const TRIP = record({ period: 'int32', route: 'int32', duration: 'float64' });

export const sendDurations = kernel<TripParams & { by: Grouping[]; partitions: number }, TripsResult>(
  import.meta.url,
  'sendDurations',
  (params) => {
    const [cardTrips, sender, periodOf] = [
      new CardTrips(params),
      new CellSender(params.partitions),
      periodFinder(params.by, params.rules.dayStart),
    ];
    const hasPeriods = params.by.length > 0;
    return (task) => {
      sender.clear();
      const result = cardTrips.forEach(task, (_cards, _card, trips) => {
        for (let trip = 0; trip < trips.count; trip++) {
          const period = hasPeriods ? periodOf(cardTrips.clock.local(trips.knownTime(trip))) : 0;
          const route = (trips.origins[trip] << 16) | trips.destinations[trip];
          const buffer = sender.bufferFor(route + Math.imul(period, 0x9e3779b1));
          const at = buffer.extend(TRIP.bytes);
          TRIP.period.set(buffer.view, at, period);
          TRIP.route.set(buffer.view, at, route);
          TRIP.duration.set(buffer.view, at, trips.exited[trip] - trips.entered[trip]);
        }
      });
      sender.emit(task, 'trips');
      return result;
    };
  },
);

interface Writing {
  readonly format: RowFormat;
  readonly stations: string[];
  readonly positions: (number[] | undefined)[];
  readonly by: Grouping[];
  readonly percentiles: number[];
  readonly minCount: number;
  readonly tallies: boolean;
}

/** From the origin to the destination, or empty if they are one or either has no position. */
const desireLine = (from?: number[], to?: number[]): number[] =>
  from && to && from !== to ? [...from, ...to] : [];

export const writeFlows = kernel<
  Writing,
  { cells: number; suppressed_cells: number; suppressed_trips: number } & Tallies
>(import.meta.url, 'writeFlows', ({ format, stations, positions, by, percentiles, minCount, tallies }) => {
  const [names, hasHours] = [Texts.from(stations), HOUR % stepOf(by) === 0];
  return (task) => {
    const { keys, counts: trips, measured } = gatherCells(task, 'trips', TRIP, [TRIP.duration]);
    const writer = new SortedWriter(task, format);
    const { key, row } = writer;
    const counts = { cells: 0, suppressed_cells: 0, suppressed_trips: 0 };
    const [routes, hours] = [new Map<number, number>(), new Array<number>(24).fill(0)];
    trips.forEach((count, cell) => {
      if (count < minCount) {
        counts.suppressed_cells++;
        counts.suppressed_trips += count;
        return;
      }
      const period = TRIP.period.get(keys.view, keys.starts[cell]);
      const route = TRIP.route.get(keys.view, keys.starts[cell]);
      writePeriod(by, period, key, row);
      key.integer(route >>> 0);
      row
        .text(names, route >>> 16)
        .text(names, route & 0xffff)
        .integer(count);
      for (const percent of [50, ...percentiles])
        row.decimal(quantileOf(measured[0], cell, percent / 100) / MINUTE, 2);
      if (format.geographic) row.line(desireLine(positions[route >>> 16], positions[route & 0xffff]));
      row.end();
      writer.add();
      counts.cells++;
      if (tallies) routes.set(route, (routes.get(route) ?? 0) + count);
      if (hasHours) hours[hourOf(period)] += count;
    });
    writer.close();
    return { ...counts, routes, hours };
  };
});

/** The origin-destination matrix, ordered by period, origin and destination. */
export async function metroFlows(input: Input, given: MetroFlowsOptions = {}): Promise<Result<Flow>> {
  const options = settle(METRO_FLOWS, given);
  const { by = [], percentiles = [], minCount } = valuesOf(METRO_FLOWS.options, options);
  const isGuarded = minCount > 1;

  return runJob(
    options,
    async (run) => {
      const [{ geographic }, shown] = [run.format([]), outputSystemOf(options, false)];
      if ((geographic ?? options.zones) && !options.stations)
        throw usageError(
          `${geographic ? 'Desire lines need' : '--zones needs'} the stations' positions. Give --stations a file with longitudes and latitudes.`,
        );
      const zones =
        options.zones &&
        (await (await import('../../../table/features/zones.js')).readZones(run, options.zones, options));
      const read = await loadTaps(run, input, options, {
        keepsSingleJourneys: true,
        hidesSomeStations: isGuarded,
      });
      const loaded = zones ? inZones(read, zones) : read;
      const [
        {
          params: { stations },
          positions,
        },
        partitions,
      ] = [loaded, cellPartitions(run.limits, loaded.records)];
      if (geographic && stations.length > 0 && !positions.some(Boolean))
        throw usageError(
          `--stations has a position for none of the stations, such as ${listSome(stations, 3)}. Give it a file with their longitudes and latitudes.`,
        );
      const sent = await groupTrips(run, loaded, sendDurations, {
        by,
        partitions,
        surveys: run.report !== undefined && !isGuarded,
      });
      if (zones)
        reportOutside(
          run,
          sent.results,
          read.params.stations,
          'in no zone',
          'Give each a position in --stations, inside a zone.',
        );
      const format = run.format([
        ...periodColumns(by, geographic),
        ...columnsOf(METRO_FLOWS),
        ...percentiles.map((percent): OutputColumn => ({ name: `p${percent}_minutes`, type: 'decimal' })),
        ...(geographic ? [lineColumn(shown)] : []),
      ]);
      const params = {
        format,
        stations,
        positions: positions.map((position) => position && shownPath(shown, position)),
        by,
        percentiles,
        minCount,
        tallies: isGuarded || geographic === true,
      };
      const written = await run.engine.group('flows', writeFlows, params, {
        inputs: { trips: sent.output('trips') },
      });

      const { counts } = run.ledger;
      for (const name of ['cells', 'suppressed_cells', 'suppressed_trips'] as const)
        counts[name] = sum(written.results.map((result) => result[name]));
      if (counts.trips === 0) run.notes.push(`The table is empty: ${whyNoTrips(run)}`);
      else if (counts.cells === 0)
        run.notes.push(`The table is empty: no cell has ${plural(minCount, 'trip')}. Lower --min-count.`);
      const named = stationsIn(written.results, stations);
      const unplaced = geographic ? stations.filter((name, at) => !positions[at] && named.has(name)) : [];
      if (unplaced.length > 0)
        run.notes.push(
          `The flows at these stations have no line, as --stations has no position for them: ${listSome(unplaced)}.`,
        );
      if (isGuarded) {
        reportUnlisted(
          run,
          loaded.unlisted?.filter((name) => named.has(name)),
        );
        reportPublished(run, loaded, written.results, input, minCount);
      } else reportNetwork(run, loaded, sent.results, { command: 'flows', input });
      return { format, rows: run.sorted([written]) };
    },
    { geographic: true, reports: reportsOf(METRO_FLOWS) },
  );
}
