import { sum } from '../../../columns/sort.js';
import { columnsOf, settle, valuesOf } from '../../../command/spec.js';
import type { Dataset } from '../../../engine/engine.js';
import { usageError } from '../../../errors.js';
import type { Sink } from '../../../formats/sink.js';
import { offsetNamed } from '../../../geo/crs-plain.js';
import { type Box, boxOf } from '../../../geo/geometry.js';
import { reportsOf } from '../../../report/report.js';
import type { Result } from '../../../run/options.js';
import { lineColumn } from '../../../run/output-system.js';
import { type Run, runJob } from '../../../run/run.js';
import { cellPartitions } from '../../../table/cells.js';
import type { Input } from '../../../table/spec.js';
import { LAYOUTS } from '../read/layouts.js';
import { columnsFor, openFixes } from '../read/open.js';
import { ROAD_ROLES } from '../read/road-roles.js';
import { readRoads, ROADS } from '../read/roads.js';
import { reportMatches } from '../report/match.js';
import { SURVEYED } from '../report/road-survey.js';
import { SPEED_COLUMNS, TRACES_MATCH, type TracesMatchOptions } from '../specs.js';
import { groupTracks, type ScannedTracks, scanTracks } from '../tracks/by-vehicle.js';
import { accountForTrips, tripRulesOf } from '../tracks/trip-account.js';
import { requireFit } from './fit.js';
import { PASSES, writeSpeeds } from './speeds.js';
import { matchTrips } from './stage.js';

/** One road of a trip. Its times are numbers for the seconds of a simulation. */
export interface RoadDriven {
  trip: number;
  vehicle: string;
  road: string;
  entered: string | number;
  left: string | number;
  /** What was driven of it. */
  length_m: number;
}

async function writeSpeedTable(
  run: Run,
  sink: Sink,
  { opened, zone }: ScannedTracks,
  passes: Dataset,
  roads: Dataset,
): Promise<void> {
  const format = sink.format(columnsOf({ columns: SPEED_COLUMNS }, opened.timeType), zone);
  const options = { inputs: { [PASSES]: passes }, broadcast: { [ROADS]: roads } };
  const written = await run.engine.group('speeds', writeSpeeds, { format }, options);
  run.ledger.counts.speed_cells = sum(written.results);
  await sink.write(format, run.sorted([written]));
}

/** Where more than this share of the fixes is on no road, the cause is not a few gaps in the map. */
const USUALLY_UNMATCHED = 0.25;

function explainUnmatched({ ledger, notes }: Run, boxes: Box[]): void {
  const { unmatched = 0 } = ledger.rejected;
  const share = unmatched / (ledger.kept + unmatched);
  if (!(share > USUALLY_UNMATCHED)) return;
  const [fixes, roads] = boxes.map((box) => box.map((value) => Number(value.toPrecision(7))).join());
  notes.push(
    `${ledger.counts.passes === 0 ? 'The table is empty: ' : ''}${Math.round(100 * share)}% of the fixes fit no road. They lie in about ${fixes}, and the roads in ${roads}. ` +
      'If those overlap, check the coordinate systems, which way one-way roads are drawn, and that roads share a vertex where they meet; or try a wider --radius.',
  );
}

/** Puts each trip on the roads. The rows are ordered by vehicle and time. */
export async function tracesMatch(input: Input, given: TracesMatchOptions): Promise<Result<RoadDriven>> {
  const options = settle(TRACES_MATCH, given);
  const { radius, every } = valuesOf(TRACES_MATCH.options, options);
  if (options.every !== undefined && options.speeds === undefined)
    throw usageError('--every is the interval of the speeds. Add --speeds FILE.');
  return runJob(
    options,
    async (run) => {
      const speeds = options.speeds === undefined ? undefined : run.sideSink('--speeds', options.speeds);
      const opened = await openFixes(run, input, options, { split: options, sideTables: [ROAD_ROLES] });
      const [{ planar }, { shown }] = [opened.params, opened];
      const { network, box, offset } = await readRoads(run, options.roads, options, { planar, radius });
      const scanned = await scanTracks(run, opened, options, { samples: true });
      const fixes = offsetNamed(String(options.crs ?? LAYOUTS[opened.sources[0]?.plan.layout ?? '']?.crs));
      if (!planar) await requireFit(run, scanned.sample, network, { fixes, roads: offset });

      const lines = run.format([]).geographic ? [lineColumn(shown)] : [];
      const format = run.format([...columnsFor(opened, TRACES_MATCH), ...lines], scanned.zone);
      const params = {
        ...{ format, shown, rules: tripRulesOf(opened, options), surveys: run.report !== undefined },
        speeds: speeds && {
          every,
          zone: scanned.zone,
          partitions: cellPartitions(run.limits, scanned.records),
        },
      };
      const stage = await groupTracks(run, scanned, 'trips', matchTrips, params, { [ROADS]: network });
      accountForTrips(run, options);
      explainUnmatched(run, [boxOf([[scanned.sample]]), box]);
      if (speeds) await writeSpeedTable(run, speeds, scanned, stage.output(PASSES), network);
      await reportMatches(run, input, scanned, stage.output(SURVEYED), network);
      return { format, rows: run.sorted([stage]) };
    },
    { geographic: true, reports: reportsOf(TRACES_MATCH) },
  );
}
