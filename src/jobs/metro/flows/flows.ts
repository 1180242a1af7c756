import { viewOf } from '../../../columns/bytes.js';
import { IntList } from '../../../columns/lists.js';
import { median, quantile } from '../../../columns/median.js';
import { record } from '../../../columns/record.js';
import { accumulate, sum } from '../../../columns/sort.js';
import { Dictionary, Texts } from '../../../columns/texts.js';
import { HOUR, MINUTE } from '../../../columns/time/units.js';
import { columnsOf, settle, valuesOf } from '../../../command/spec.js';
import { kernel, type Task } from '../../../engine/engine.js';
import { usageError } from '../../../errors.js';
import type { OutputColumn, RowFormat } from '../../../formats/encode/encoder.js';
import { SortedWriter } from '../../../formats/encode/sorted.js';
import { reportsOf } from '../../../report/report.js';
import type { Result } from '../../../run/options.js';
import { runJob } from '../../../run/run.js';
import type { Input } from '../../../table/spec.js';
import { listSome, plural } from '../../../wording.js';
import { cellPartitions, CellSender } from '../cells.js';
import { CardTrips, type TripParams, type TripsResult } from '../read/card-trips.js';
import { reportOutside, reportUnlisted, whyNoTrips } from '../read/findings.js';
import { groupTrips, loadTaps } from '../read/load.js';
import { reportNetwork, reportPublished, stationsIn, type Tallies } from '../report/network.js';
import { type Grouping, METRO_FLOWS, type MetroFlowsOptions } from '../specs.js';
import { hourOf, periodColumns, periodFinder, stepOf, writePeriod } from './periods.js';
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
      periodFinder(params.by, params.rules),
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

/** The cells of a partition, with the durations of cell `c` at `starts[c] .. ends[c]`. */
function gatherCells(task: Task): {
  keys: Texts;
  trips: Int32Array;
  starts: Int32Array;
  ends: Int32Array;
  durations: Float64Array;
} {
  const [cells, cellOfTrip] = [new Dictionary(), new IntList()];
  for (const block of task.blocks('trips')) {
    for (let at = 0, view = viewOf(block); at < block.length; at += TRIP.bytes)
      cellOfTrip.push(cells.intern(view, at, at + TRIP.duration.offset));
  }
  const starts = new Int32Array(cells.count + 1);
  for (let trip = 0; trip < cellOfTrip.length; trip++) starts[cellOfTrip.values[trip] + 1]++;
  const trips = starts.slice(1);
  accumulate(starts);
  const [ends, durations] = [starts.slice(), new Float64Array(cellOfTrip.length)];
  let trip = 0;
  for (const block of task.blocks('trips')) {
    for (let at = 0, view = viewOf(block); at < block.length; at += TRIP.bytes, trip++) {
      const duration = TRIP.duration.get(view, at);
      if (!Number.isNaN(duration)) durations[ends[cellOfTrip.values[trip]]++] = duration;
    }
  }
  return { keys: cells.texts(), trips, starts, ends, durations };
}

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
function desireLine(from?: number[], to?: number[]): Texts {
  const { buffer, byteLength } = Float64Array.from(from && to && from !== to ? [...from, ...to] : []);
  return new Texts(new Uint8Array(buffer), Int32Array.of(0, byteLength));
}

export const writeFlows = kernel<
  Writing,
  { cells: number; suppressed_cells: number; suppressed_trips: number } & Tallies
>(import.meta.url, 'writeFlows', ({ format, stations, positions, by, percentiles, minCount, tallies }) => {
  const [names, hasHours] = [Texts.from(stations), HOUR % stepOf(by) === 0];
  return (task) => {
    const { keys, trips, starts, ends, durations } = gatherCells(task);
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
      row.decimal(median(durations, starts[cell], ends[cell]) / MINUTE, 2);
      for (const percent of percentiles)
        row.decimal(quantile(durations, starts[cell], ends[cell], percent / 100) / MINUTE, 2);
      if (format.geographic) row.text(desireLine(positions[route >>> 16], positions[route & 0xffff]), 0);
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
      const { geographic } = run.format([]);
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
      ] = [loaded, cellPartitions(run, loaded)];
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
        ...(geographic ? [{ name: ' line', type: 'line', planar: false } as const] : []),
      ]);
      const params = {
        format,
        stations,
        positions,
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
      const shown = stationsIn(written.results, stations);
      const unplaced = geographic ? stations.filter((name, at) => !positions[at] && shown.has(name)) : [];
      if (unplaced.length > 0)
        run.notes.push(
          `The flows at these stations have no line, as --stations has no position for them: ${listSome(unplaced)}.`,
        );
      if (isGuarded) {
        reportUnlisted(
          run,
          loaded.unlisted?.filter((name) => shown.has(name)),
        );
        reportPublished(run, loaded, written.results, input, minCount);
      } else reportNetwork(run, loaded, sent.results, { command: 'flows', input });
      return { format, rows: run.sorted([written]) };
    },
    { geographic: true, reports: reportsOf(METRO_FLOWS) },
  );
}
