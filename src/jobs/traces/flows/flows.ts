import { columnsOf, settle, valuesOf } from '../../../command/spec.js';
import { inputError, usageError } from '../../../errors.js';
import { reportsOf } from '../../../report/report.js';
import type { Result } from '../../../run/options.js';
import { lineColumn } from '../../../run/output-system.js';
import { type Run, runJob } from '../../../run/run.js';
import { cellPartitions } from '../../../table/cells.js';
import { addTally } from '../../../table/rejects.js';
import type { Input } from '../../../table/spec.js';
import { periodColumns } from '../../../table/time/periods.js';
import { settleLocalZone } from '../../../table/time/settle.js';
import { plural } from '../../../wording.js';
import { type OpenedFixes, openFixes } from '../read/open.js';
import { statusCell } from '../read/split-column.js';
import { LISTED_FLOWS, reportFlows } from '../report/flows.js';
import { TRACES_FLOWS, type TracesFlowsOptions } from '../specs.js';
import { groupTracks, scanTracks } from '../tracks/by-vehicle.js';
import { accountForTrips, tripRulesOf } from '../tracks/trip-account.js';
import type { PlaceRules } from './places.js';
import { sendTrips, SENT, writeFlows } from './stages.js';

export interface VehicleFlow {
  /** Of the trip's start, from 0 to 23. */
  hour?: number;
  day?: string;
  /** From 1 for Monday to 7 for Sunday. */
  weekday?: number;
  /** The time of day at which the interval starts, as `08:15`. */
  time?: string;
  /** A zone's name, or the centre of a cell. */
  origin: string;
  destination: string;
  trips: number;
  median_minutes: number;
  median_m: number;
}

async function readPlaces(
  run: Run,
  { params: { planar }, shown }: OpenedFixes,
  options: TracesFlowsOptions,
): Promise<PlaceRules> {
  if (!options.zones) return { planar, shown, side: valuesOf(TRACES_FLOWS.options, options).grid! };
  const { readZones } = await import('../../../table/features/zones.js');
  const zones = await readZones(run, options.zones, options, planar);
  if (zones.length === 0)
    throw inputError('--zones: the layer has no polygon. Check the export that made it.');
  return { planar, shown, zones: zones.map(({ name, shape }) => ({ name, parts: shape.parts })) };
}

function explainFlows(
  { ledger: { counts }, notes }: Run,
  { sources }: OpenedFixes,
  options: TracesFlowsOptions,
): void {
  if (counts.trips === 0) return;
  if (counts.outside_trips === counts.trips)
    notes.push('The table is empty: no trip has both its ends in a zone. Check --crs and --zones-crs.');
  else if (counts.cells === 0)
    notes.push(`The table is empty: no cell has ${plural(options.minCount!, 'trip')}. Lower --min-count.`);
  const [{ plan }] = sources;
  const status = statusCell(plan);
  if (status !== undefined && !options.occupied)
    notes.push(
      `These are all the vehicles' trips. If "${plan.header[status]}" shows a passenger, --occupied counts only the rides.`,
    );
}

/** The origin-destination matrix of vehicles' trips, ordered by period, origin and destination. */
export async function tracesFlows(
  input: Input,
  given: TracesFlowsOptions = {},
): Promise<Result<VehicleFlow>> {
  const options = settle(TRACES_FLOWS, given);
  const { by = [], minCount } = valuesOf(TRACES_FLOWS.options, options);
  if ((options.zones === undefined) === (options.grid === undefined))
    throw usageError('Say what to count between, with one of --zones FILE and --grid 500m.');
  return runJob(
    options,
    async (run) => {
      const opened = await openFixes(run, input, options, { split: options });
      if (opened.timeType === 'seconds' && by.some((period) => period === 'day' || period === 'weekday'))
        throw usageError('--by: the times have no date, so give hour or an interval such as 15m.');
      const places = await readPlaces(run, opened, options);
      const scanned = await scanTracks(run, opened, options);
      const sent = await groupTracks(run, scanned, 'trips', sendTrips, {
        places,
        by,
        rules: tripRulesOf(opened, options),
        localZone:
          by.length > 0 ? settleLocalZone(scanned.times, opened.params.period, opened.timezone) : undefined,
        partitions: cellPartitions(run.limits, scanned.records),
      });
      accountForTrips(run, options);
      const { geographic } = run.format([]);
      const format = run.format([
        ...periodColumns(by, geographic),
        ...columnsOf(TRACES_FLOWS),
        ...(geographic ? [lineColumn(opened.shown)] : []),
      ]);
      const params = { places, by, format, minCount, listed: run.report ? LISTED_FLOWS : 0 };
      const written = await run.engine.group('flows', writeFlows, params, {
        inputs: { [SENT]: sent.output(SENT) },
      });
      Object.assign(run.ledger.counts, { cells: 0, suppressed_cells: 0, suppressed_trips: 0 });
      for (const { counts } of written.results) addTally(run.ledger.counts, counts);
      explainFlows(run, opened, options);
      reportFlows(run, input, places, written.results, minCount);
      return { format, rows: run.sorted([written]) };
    },
    { geographic: true, reports: reportsOf(TRACES_FLOWS) },
  );
}
