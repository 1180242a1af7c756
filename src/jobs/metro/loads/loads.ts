import { columnsOf, settle, valuesOf } from '../../../command/spec.js';
import { inputError } from '../../../errors.js';
import { reportsOf } from '../../../report/report.js';
import type { Result } from '../../../run/options.js';
import { runJob } from '../../../run/run.js';
import { cellPartitions } from '../../../table/cells.js';
import { pathsOf } from '../../../table/open.js';
import { addTally } from '../../../table/rejects.js';
import type { Input } from '../../../table/spec.js';
import { listSome } from '../../../wording.js';
import { joinPeaks } from '../peaks.js';
import { reportOutside, whyNoTrips } from '../read/findings.js';
import { groupTrips, loadTaps } from '../read/load.js';
import { stationKey, UNKNOWN_STATION } from '../read/stations.js';
import { reportLoads } from '../report/loads.js';
import { METRO_LOADS, type MetroLoadsOptions, TRANSFER_COLUMNS } from '../specs.js';
import { NETWORK, readNetwork } from './network-file.js';
import { networkOf, reachOf } from './network.js';
import { assignTrips, learnTimes, sendTrips, TRANSFERS, writeLoads } from './stages.js';

export interface SectionLoad {
  line: string;
  from: string;
  to: string;
  /** The start of the interval in which the passengers leave `from`. */
  time: string;
  /** With fractions, where a trip is shared among routes. */
  passengers: number;
}

/** Times are learned from about so many trips. */
const TRIPS_TO_LEARN_FROM = 100_000;

/** The passengers on each section in each interval, in the order of the network and then of time. */
export async function metroLoads(input: Input, given: MetroLoadsOptions): Promise<Result<SectionLoad>> {
  const options = settle(METRO_LOADS, given);
  const { every, minCount } = valuesOf(METRO_LOADS.options, options);
  return runJob(
    options,
    async (run) => {
      const { engine, ledger, notes } = run;
      const transfersSink =
        options.transfers === undefined ? undefined : run.sideSink('--transfers', options.transfers);
      const [name, runs] = [
        pathsOf(options.network)?.[0] ?? 'The network',
        await readNetwork(run, options.network, options),
      ];
      // A fault in it should show before the taps are read.
      networkOf(name, runs, new Map());
      const loaded = await loadTaps(run, input, options, {
        keepsSingleJourneys: true,
        otherTables: [NETWORK],
        hidesSomeStations: true,
      });
      const [network, { stations, zone, shape }] = [networkOf(name, runs, loaded.known), loaded.params];
      const ofStation = Uint16Array.from(
        stations,
        (station) => network.byKey.get(stationKey(station)) ?? UNKNOWN_STATION,
      );
      if (stations.length > 0 && ofStation.every((station) => station === UNKNOWN_STATION))
        throw inputError(
          `${name}: it has none of the input's stations, such as ${listSome(stations, 3)}. Its own are such as ${listSome(network.stations, 3)}.\n` +
            'Give the network of this city, or a table of station and alias as --stations.',
        );

      const places = { ofStation, reason: 'outside_network', reach: reachOf(network) };
      const [partitions, sampled] = [
        cellPartitions(run.limits, loaded.records),
        Math.max(1, Math.ceil(ledger.kept / (shape === 'taps' ? 2 : 1) / TRIPS_TO_LEARN_FROM)),
      ];
      const sent = await groupTrips(run, { ...loaded, params: { ...loaded.params, places } }, sendTrips, {
        partitions,
        sampled,
      });
      reportOutside(
        run,
        sent.results,
        stations,
        'outside the network',
        'Add them to it, or list them as aliases in --stations.',
      );
      if (ledger.rejected.no_route)
        notes.push(
          `The lines of ${name} do not all join up. Check that an interchange has one name on all its lines; --rejects lists the trips.`,
        );
      const learned = await engine.group('times', learnTimes, network, {
        inputs: { sample: sent.output('sample') },
      });
      const assigned = await engine.group(
        'routes',
        assignTrips,
        { network, every, zone, partitions },
        {
          inputs: { trips: sent.output('trips') },
          broadcast: { model: learned.output('model') },
          consumes: true,
        },
      );
      sent.output('trips').release();

      const [format, transfersFormat] = [
        run.format(columnsOf(METRO_LOADS), zone),
        transfersSink?.format(columnsOf({ columns: TRANSFER_COLUMNS }), zone),
      ];
      const written = await engine.group(
        'loads',
        writeLoads,
        { network, every, minCount, format, transfersFormat },
        { inputs: { loads: assigned.output('loads') } },
      );
      Object.assign(ledger.counts, { cells: 0, suppressed_cells: 0 });
      for (const { counts } of written.results) addTally(ledger.counts, counts);
      await transfersSink?.write(transfersFormat!, run.sorted([written], TRANSFERS));
      if (ledger.counts.cells === 0)
        notes.push(
          `The table is empty: ${ledger.counts.trips > 0 ? `no load reaches ${minCount}. Lower --min-count.` : whyNoTrips(run)}`,
        );
      const peaks = joinPeaks(
        every,
        written.results.map((result) => result.peaks),
      );
      ofStation.forEach(
        (station, own) =>
          station === UNKNOWN_STATION || (network.positions[station] ??= loaded.positions[own]),
      );
      reportLoads(
        run,
        { network, zone, seconds: learned.results.at(0) ?? [] },
        { input, peaks, every, minCount },
      );
      return { format, rows: run.sorted([written]) };
    },
    { reports: reportsOf(METRO_LOADS) },
  );
}
