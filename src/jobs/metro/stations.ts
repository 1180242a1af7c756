import { viewOf } from '../../columns/bytes.js';
import { Counter, countOf, forEachCount } from '../../columns/counter.js';
import { record } from '../../columns/record.js';
import { Texts } from '../../columns/texts.js';
import { Clock } from '../../columns/time/clock.js';
import { Intervals } from '../../columns/time/intervals.js';
import { MINUTE } from '../../columns/time/units.js';
import { columnsOf, settle, valuesOf } from '../../command/spec.js';
import { kernel } from '../../engine/engine.js';
import type { RowFormat } from '../../formats/encode/encoder.js';
import { SortedWriter } from '../../formats/encode/sorted.js';
import { reportsOf } from '../../report/report.js';
import type { Result } from '../../run/options.js';
import { runJob } from '../../run/run.js';
import { cellPartitions, CellSender } from '../../table/cells.js';
import { groupRecords } from '../../table/keyed.js';
import { addTally, RejectLog, type Tally } from '../../table/rejects.js';
import type { Input } from '../../table/spec.js';
import { addPeak, addToProfile, joinPeaks, noPeaks, type Peaks } from './peaks.js';
import { cardsOf, legReaderOf, recordShapeOf, rejecter, type TripParams } from './read/card-trips.js';
import { reportUnlisted, whyNoTrips } from './read/findings.js';
import { Legs, NO_RECORD } from './read/legs.js';
import { loadTaps } from './read/load.js';
import { RECORDS } from './read/records.js';
import { UNKNOWN_STATION } from './read/stations.js';
import { reportStations } from './report/stations.js';
import { METRO_STATIONS, type MetroStationsOptions } from './specs.js';

export interface StationCount {
  station: string;
  /** The start of the interval. */
  time: string;
  /** Null where `minCount` hides it. */
  entries: number | null;
  exits: number | null;
}

/** `gates` is twice the station, and one more for an exit. */
const TAP = record({ minute: 'int32', gates: 'int32' });

export const sendTaps = kernel<
  TripParams & { every: number; partitions: number },
  { rejected: Tally; counts: Tally }
>(import.meta.url, 'sendTaps', (params) => {
  const [reader, legs, sender] = [legReaderOf(params), new Legs(), new CellSender(params.partitions)];
  const intervals = new Intervals(params.every, new Clock(params.zone));
  return (task) => {
    const [log, taps] = [new RejectLog(task, params.listRejects), [0, 0]];
    function send(station: number, time: number, isExit: number): boolean {
      if (station === UNKNOWN_STATION || Number.isNaN(time)) return false;
      const minute = Math.round(intervals.startOf(time) / MINUTE);
      const buffer = sender.bufferFor(minute);
      const at = buffer.extend(TAP.bytes);
      TAP.minute.set(buffer.view, at, minute);
      TAP.gates.set(buffer.view, at, 2 * station + isExit);
      taps[isExit]++;
      return true;
    }
    sender.clear();
    for (const groups of groupRecords(task, RECORDS, recordShapeOf(params))) {
      const [{ keys, starts }, reject] = [
        groups,
        rejecter(params, log, groups, cardsOf(params, groups, params.listRejects)),
      ];
      let card = 0;
      const onRepeat = (repeat: number): void => reject(card, repeat, 'duplicate');
      reader.load(groups);
      for (; card < keys.count; card++) {
        // Taps with no card are those of different people, so none repeats another.
        const step = keys.byteLength(card) === 0 ? 1 : starts[card + 1] - starts[card];
        for (let first = starts[card]; first < starts[card + 1]; first += step) {
          reader.read(first, first + step, legs, onRepeat);
          for (let leg = 0; leg < legs.count; leg++) {
            const entry = legs.entryRecords[leg];
            const exit = legs.exitRecords[leg];
            const hasEntered = send(legs.origins[leg], legs.entered[leg], 0);
            const hasExited = send(legs.destinations[leg], legs.exited[leg], 1);
            // A row of trips is kept for either of its ends.
            if (entry !== NO_RECORD && !hasEntered && (exit !== NO_RECORD || !hasExited))
              reject(card, entry, 'unknown_station');
            if (exit !== NO_RECORD && !hasExited) reject(card, exit, 'unknown_station');
          }
        }
      }
    }
    sender.emit(task, 'taps');
    return { rejected: log.finish(), counts: { entries: taps[0], exits: taps[1] } };
  };
});

export const writeStations = kernel<
  { format: RowFormat; stations: string[]; every: number; minCount: number },
  { counts: Tally; peaks: Peaks }
>(import.meta.url, 'writeStations', ({ format, stations, every, minCount }) => {
  const [names, intervals] = [Texts.from(stations), new Intervals(every, new Clock(format.zone))];
  return (task) => {
    const [counter, writer, peaks] = [new Counter(), new SortedWriter(task, format), noPeaks(intervals)];
    for (const block of task.blocks('taps'))
      for (let at = 0, view = viewOf(block); at < block.length; at += TAP.bytes)
        counter.add(TAP.minute.get(view, at), TAP.gates.get(view, at));
    const counts = { cells: 0, suppressed_taps: 0 };
    /** NaN if it is hidden. */
    function shown(gates: number, time: number, count: number): number {
      if (count === 0) return 0;
      if (count >= minCount) addPeak(peaks, gates, { total: count, most: count, time });
      else counts.suppressed_taps += count;
      return count >= minCount ? count : NaN;
    }
    forEachCount(counter.table, (minute, gates, count) => {
      const other = countOf(counter.table, minute, gates ^ 1);
      if (gates % 2 === 1 && other > 0) return;
      const time = minute * MINUTE;
      const entries = shown(gates & ~1, time, gates % 2 === 0 ? count : 0);
      const exits = shown(gates | 1, time, gates % 2 === 0 ? other : count);
      if (!entries && !exits) return;
      writer.key.integer(gates >> 1).number(minute);
      writer.row
        .text(names, gates >> 1)
        .time(time)
        .integer(entries)
        .integer(exits)
        .end();
      writer.add();
      addToProfile(peaks, intervals, time, entries || 0);
      counts.cells++;
    });
    writer.close();
    return { counts, peaks };
  };
});

/** Each station's entries and exits in each interval, ordered by station and time. */
export async function metroStations(
  input: Input,
  given: MetroStationsOptions = {},
): Promise<Result<StationCount>> {
  const options = settle(METRO_STATIONS, given);
  const { every, minCount } = valuesOf(METRO_STATIONS.options, options);
  return runJob(
    options,
    async (run) => {
      const { engine, ledger, notes } = run;
      const loaded = await loadTaps(run, input, options, {
        countsTaps: true,
        keepsSingleJourneys: true,
        hidesSomeStations: true,
      });
      const { records, params } = loaded;
      const partitions = cellPartitions(run.limits, loaded.records);
      const sent = await engine.group(
        'taps',
        sendTaps,
        { ...params, every, partitions },
        { inputs: { [RECORDS]: records }, consumes: true },
      );
      records.release();
      Object.assign(ledger.counts, { entries: 0, exits: 0, cells: 0, suppressed_taps: 0 });
      run.account(sent);
      const format = run.format(columnsOf(METRO_STATIONS), params.zone);
      const written = await engine.group(
        'stations',
        writeStations,
        { format, stations: params.stations, every, minCount },
        { inputs: { taps: sent.output('taps') } },
      );
      for (const { counts } of written.results) addTally(ledger.counts, counts);
      const peaks = joinPeaks(
        every,
        written.results.map((result) => result.peaks),
      );
      const shown = new Set([...peaks.byPlace.keys()].map((gates) => params.stations[gates >> 1]));
      reportUnlisted(
        run,
        loaded.unlisted?.filter((name) => shown.has(name)),
      );
      if (ledger.counts.cells === 0)
        notes.push(
          `The table is empty: ${ledger.counts.suppressed_taps > 0 ? `no count reaches ${minCount}. Lower --min-count.` : whyNoTrips(run, 'tap')}`,
        );
      reportStations(run, loaded, { input, peaks, every, minCount });
      return { format, rows: run.sorted([written]) };
    },
    { reports: reportsOf(METRO_STATIONS) },
  );
}
