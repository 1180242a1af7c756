import { pack, unpack, unpackEach } from '../../../columns/block.js';
import { mix, viewOf } from '../../../columns/bytes.js';
import { IntList } from '../../../columns/lists.js';
import { record } from '../../../columns/record.js';
import { accumulate } from '../../../columns/sort.js';
import { Texts } from '../../../columns/texts.js';
import { Clock } from '../../../columns/time/clock.js';
import { Intervals } from '../../../columns/time/intervals.js';
import { HOUR, MINUTE, SECOND } from '../../../columns/time/units.js';
import { kernel, type Task } from '../../../engine/engine.js';
import type { RowFormat } from '../../../formats/encode/encoder.js';
import { ROWS, SortedWriter } from '../../../formats/encode/sorted.js';
import { CellSender } from '../../../table/cells.js';
import type { Tally } from '../../../table/rejects.js';
import { addPeak, addToProfile, noPeaks, type Peaks } from '../peaks.js';
import { CardTrips, type TripParams, type TripsResult } from '../read/card-trips.js';
import { Assigner, PARTS } from './assign.js';
import { learnModel, sampleOf } from './learn.js';
import { type Model, Terms } from './model.js';
import type { Network } from './network.js';
import { StepLoads } from './step-loads.js';

const TRIP = record({ origin: 'uint16', destination: 'uint16', entered: 'float64', exited: 'float64' });
/** The trips of so long a time go to one task, which then has few intervals to hold. */
const SPELL = 3 * HOUR;

/** One trip in `sampled` is also sent to be learned from. */
export const sendTrips = kernel<TripParams & { partitions: number; sampled: number }, TripsResult>(
  import.meta.url,
  'sendTrips',
  (params) => {
    const [cardTrips, sender] = [new CardTrips(params), new CellSender(params.partitions)];
    return (task) => {
      const sample = new IntList();
      sender.clear();
      const result = cardTrips.forEach(task, (_cards, _card, trips) => {
        const { origins, destinations, entered, exited } = trips;
        for (let trip = 0; trip < trips.count; trip++) {
          const buffer = sender.bufferFor((trips.knownTime(trip) / SPELL) | 0);
          const at = buffer.extend(TRIP.bytes);
          TRIP.origin.set(buffer.view, at, origins[trip]);
          TRIP.destination.set(buffer.view, at, destinations[trip]);
          TRIP.entered.set(buffer.view, at, entered[trip]);
          TRIP.exited.set(buffer.view, at, exited[trip]);
          // The trip itself seeds the draw, so the sample does not depend on ids, threads or row order.
          const pair = (origins[trip] << 16) | destinations[trip];
          const seconds = (exited[trip] - entered[trip]) / SECOND;
          if (
            !(seconds >= 0) ||
            (mix(((entered[trip] / SECOND) | 0) ^ mix(pair + seconds)) >>> 1) % params.sampled !== 0
          )
            continue;
          sample.push(pair);
          sample.push(Math.round(seconds));
        }
      });
      sender.emit(task, 'trips');
      task.emit('sample', 0, pack({ trips: sample.contents() }));
      return result;
    };
  },
);

/** Returns the seconds of each step. */
export const learnTimes = kernel<Network, number[]>(import.meta.url, 'learnTimes', (network) => (task) => {
  const model = learnModel(
    network,
    sampleOf(
      Array.from(unpackEach<{ trips: Int32Array }>(task.blocks('sample')), ({ trips }) => trips.slice()),
    ),
  );
  task.emit('model', 0, pack<Model>(model));
  return new Terms(network).ofStep.map((term) => model.times[term]);
});

interface Loads {
  minute: number;
  parts: Float64Array;
}

/** The entries and exits of a task's trips, in seconds. Those of one pair of stations lie together, as they have the same routes. */
function byPair(task: Task, stations: number): { starts: Int32Array; times: Float64Array } {
  const [starts, times] = [
    new Int32Array(stations * stations + 1),
    new Float64Array((2 * task.size('trips')) / TRIP.bytes),
  ];
  const pairAt = (view: DataView, at: number): number =>
    TRIP.origin.get(view, at) * stations + TRIP.destination.get(view, at);
  for (const block of task.blocks('trips'))
    for (let at = 0, view = viewOf(block); at < block.length; at += TRIP.bytes)
      starts[pairAt(view, at) + 1]++;
  accumulate(starts);
  const next = starts.slice();
  for (const block of task.blocks('trips')) {
    for (let at = 0, view = viewOf(block); at < block.length; at += TRIP.bytes) {
      const to = 2 * next[pairAt(view, at)]++;
      times[to] = TRIP.entered.get(view, at) / SECOND;
      times[to + 1] = TRIP.exited.get(view, at) / SECOND;
    }
  }
  return { starts, times };
}

export const assignTrips = kernel<{ network: Network; every: number; zone?: string; partitions: number }>(
  import.meta.url,
  'assignTrips',
  ({ network, every, zone, partitions }, broadcast) => {
    const [assigner, stations] = [
      new Assigner(network, unpack<Model>(broadcast('model')[0])),
      network.stations.length,
    ];
    const loads = new StepLoads(network.from.length, new Intervals(every, new Clock(zone)));
    return (task) => {
      function flush(): void {
        loads.forEach((minute, parts) =>
          task.emit('loads', (mix(minute) >>> 1) % partitions, pack<Loads>({ minute, parts })),
        );
        task.commit();
        loads.clear();
      }
      loads.clear();
      const { starts, times } = byPair(task, stations);
      for (let pair = 0; pair + 1 < starts.length; pair++) {
        if (starts[pair] === starts[pair + 1]) continue;
        assigner.add(
          (Math.floor(pair / stations) << 16) | (pair % stations),
          times.subarray(2 * starts[pair], 2 * starts[pair + 1]),
          loads,
        );
        if (loads.bytes > Math.max(2 ** 20, task.memory / 4)) flush();
      }
      flush();
    };
  },
);

export const TRANSFERS = 'transfers';

interface Writing {
  readonly network: Network;
  readonly every: number;
  readonly minCount: number;
  readonly format: RowFormat;
  readonly transfersFormat?: RowFormat;
}

/** The peaks are by step, and in parts of passengers. */
export const writeLoads = kernel<Writing, { counts: Tally; peaks: Peaks }>(
  import.meta.url,
  'writeLoads',
  ({ network, every, minCount, format, transfersFormat }) => {
    const { from, to, stationOf, lineOf, sectionCount } = network;
    const [stations, lines, intervals] = [
      Texts.from(network.stations),
      Texts.from(network.lines),
      new Intervals(every, new Clock(format.zone)),
    ];
    return (task) => {
      const [totals, peaks, counts] = [
        new Map<number, Float64Array>(),
        noPeaks(intervals),
        { cells: 0, suppressed_cells: 0 },
      ];
      for (const { minute, parts } of unpackEach<Loads>(task.blocks('loads'))) {
        const total = totals.get(minute) ?? totals.set(minute, new Float64Array(parts.length)).get(minute)!;
        for (let step = 0; step < parts.length; step++) total[step] += parts[step];
      }
      function write(output: string, rowFormat: RowFormat | undefined, first: number, end: number): void {
        const writer = rowFormat && new SortedWriter(task, rowFormat, output);
        for (const [minute, parts] of totals) {
          const time = minute * MINUTE;
          for (let step = first; step < end; step++) {
            if (parts[step] === 0) continue;
            const isShown = parts[step] >= minCount * PARTS;
            if (output === ROWS) counts[isShown ? 'cells' : 'suppressed_cells']++;
            if (!isShown) continue;
            addPeak(peaks, step, { total: parts[step], most: parts[step], time });
            if (output === ROWS) addToProfile(peaks, intervals, time, parts[step]);
            if (!writer) continue;
            const { key, row } = writer;
            key.integer(step).number(minute);
            if (output === ROWS)
              row
                .text(lines, lineOf[from[step]])
                .text(stations, stationOf[from[step]])
                .text(stations, stationOf[to[step]]);
            else
              row
                .text(stations, stationOf[from[step]])
                .text(lines, lineOf[from[step]])
                .text(lines, lineOf[to[step]]);
            row
              .time(time)
              .decimal(parts[step] / PARTS, 3)
              .end();
            writer.add();
          }
        }
        writer?.close();
      }
      write(ROWS, format, 0, sectionCount);
      write(TRANSFERS, transfersFormat, sectionCount, from.length);
      return { counts, peaks };
    };
  },
);
