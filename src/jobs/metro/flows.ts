import { ByteBuffer, mix, viewOf } from '../../columns/bytes.js';
import { IntList } from '../../columns/lists.js';
import { median } from '../../columns/median.js';
import { record } from '../../columns/record.js';
import { accumulate, clamp, sum } from '../../columns/sort.js';
import { Dictionary, Texts } from '../../columns/texts.js';
import { DAY, HOUR, MINUTE } from '../../columns/time/units.js';
import { columnsOf, settle, valuesOf } from '../../command/spec.js';
import { kernel, type Task } from '../../engine/engine.js';
import type { OutputColumn, RowFormat } from '../../formats/encode/encoder.js';
import { SortedWriter } from '../../formats/encode/sorted.js';
import { reportsOf } from '../../report/report.js';
import type { Result } from '../../run/options.js';
import { runJob } from '../../run/run.js';
import type { Input } from '../../table/spec.js';
import { plural } from '../../wording.js';
import { CardTrips, type TripParams, type TripsResult } from './read/card-trips.js';
import { reportUnlisted, whyNoTrips } from './read/findings.js';
import { groupTrips, loadTaps } from './read/load.js';
import { serviceDay, type TripRules } from './read/rules.js';
import { reportNetwork, reportPublished, stationsIn, type Tallies } from './report/network.js';
import { METRO_FLOWS, type MetroFlowsOptions } from './specs.js';

export interface Flow {
  /** Of the entry, from 0 to 23. */
  hour?: number;
  /** The service day. */
  day?: string;
  /** Of the service day, from 1 for Monday to 7 for Sunday. */
  weekday?: number;
  origin: string;
  destination: string;
  trips: number;
  /** Null if no trip of the cell has both its times. */
  median_minutes: number | null;
}

type Period = NonNullable<MetroFlowsOptions['by']>;

const THURSDAY_1970 = 3;
const modulo = (value: number, base: number): number => value - base * Math.floor(value / base);
const PERIODS: Record<Period, (wall: number, rules: TripRules) => number> = {
  hour: (wall) => Math.floor(modulo(wall, DAY) / HOUR),
  day: serviceDay,
  weekday: (wall, rules) => modulo(serviceDay(wall, rules) + THURSDAY_1970, 7) + 1,
};

/** The fields before the duration are the key of the trip's cell. */
const TRIP = record({ period: 'int32', route: 'int32', duration: 'float64' });

export const sendDurations = kernel<TripParams & { by?: Period; partitions: number }, TripsResult>(
  import.meta.url,
  'sendDurations',
  (params) => {
    const { by, partitions, rules } = params;
    const cardTrips = new CardTrips(params);
    const buffers = Array.from({ length: partitions }, () => new ByteBuffer());
    return (task) => {
      for (const buffer of buffers) buffer.length = 0;
      const result = cardTrips.forEach(task, (_cards, _card, trips) => {
        for (let trip = 0; trip < trips.count; trip++) {
          const period = by ? PERIODS[by](cardTrips.clock.local(trips.knownTime(trip)), rules) : 0;
          const route = (trips.origins[trip] << 16) | trips.destinations[trip];
          const buffer = buffers[(mix(route + Math.imul(period, 0x9e3779b1)) >>> 1) % partitions];
          const at = buffer.extend(TRIP.bytes);
          TRIP.period.set(buffer.view, at, period);
          TRIP.route.set(buffer.view, at, route);
          TRIP.duration.set(buffer.view, at, trips.exited[trip] - trips.entered[trip]);
        }
      });
      buffers.forEach(
        (buffer, partition) => buffer.length > 0 && task.emit('trips', partition, [buffer.contents()]),
      );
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

export const writeFlows = kernel<
  { format: RowFormat; stations: string[]; by?: Period; minCount: number; tallies: boolean },
  { cells: number; suppressed_cells: number; suppressed_trips: number } & Tallies
>(import.meta.url, 'writeFlows', ({ format, stations, by, minCount, tallies }) => {
  const names = Texts.from(stations);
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
      key.number(period).integer(route >>> 0);
      if (by === 'day') row.date(period);
      else if (by) row.integer(period);
      row
        .text(names, route >>> 16)
        .text(names, route & 0xffff)
        .integer(count);
      row.decimal(median(durations, starts[cell], ends[cell]) / MINUTE, 2).end();
      writer.add();
      counts.cells++;
      if (tallies) routes.set(route, (routes.get(route) ?? 0) + count);
      if (by === 'hour') hours[period] += count;
    });
    writer.close();
    return { ...counts, routes, hours };
  };
});

/** The origin-destination matrix, ordered by period, origin and destination. */
export async function metroFlows(input: Input, given: MetroFlowsOptions = {}): Promise<Result<Flow>> {
  const options = settle(METRO_FLOWS, given);
  const { by, minCount } = valuesOf(METRO_FLOWS.options, options);
  const isGuarded = minCount > 1;

  return runJob(
    options,
    async (run) => {
      const loaded = await loadTaps(run, input, options, {
        keepsSingleJourneys: true,
        hidesSomeStations: isGuarded,
      });
      const partitions = clamp(
        Math.ceil((4 * sum(loaded.records.sizes)) / Math.min(run.limits.taskMemory, 2 ** 26)),
        run.limits.threads,
        1024,
      );
      const sent = await groupTrips(run, loaded, sendDurations, {
        by,
        partitions,
        surveys: run.report !== undefined && !isGuarded,
      });
      const leading: OutputColumn[] = by ? [{ name: by, type: by === 'day' ? 'date' : 'integer' }] : [];
      const format = run.format([...leading, ...columnsOf(METRO_FLOWS)]);
      const params = {
        format,
        stations: loaded.params.stations,
        by,
        minCount,
        tallies: isGuarded,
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
      if (isGuarded) {
        const shown = stationsIn(written.results, loaded.params.stations);
        reportUnlisted(
          run,
          loaded.unlisted?.filter((name) => shown.has(name)),
        );
        reportPublished(run, loaded, written.results, input, minCount);
      } else reportNetwork(run, loaded, sent.results, { command: 'flows', input });
      return { format, rows: run.sorted([written]) };
    },
    { reports: reportsOf(METRO_FLOWS) },
  );
}
