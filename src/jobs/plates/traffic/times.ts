import { viewOf } from '../../../columns/bytes.js';
import { median, quantile } from '../../../columns/median.js';
import { sum } from '../../../columns/sort.js';
import { Texts } from '../../../columns/texts.js';
import { Clock } from '../../../columns/time/clock.js';
import { Intervals } from '../../../columns/time/intervals.js';
import { SECOND } from '../../../columns/time/units.js';
import { columnsOf, settle, valuesOf } from '../../../command/spec.js';
import { kernel, type Task } from '../../../engine/engine.js';
import type { RowFormat } from '../../../formats/encode/encoder.js';
import { SortedWriter } from '../../../formats/encode/sorted.js';
import { reportsOf } from '../../../report/report.js';
import type { Result } from '../../../run/options.js';
import { runJob } from '../../../run/run.js';
import { cellPartitions } from '../../../table/cells.js';
import type { Tally } from '../../../table/rejects.js';
import type { Input } from '../../../table/spec.js';
import { MAX_CAMERAS } from '../network.js';
import { parseRule } from '../options.js';
import { openReads } from '../read/open.js';
import { busiest, reportTimes, type TimedSection } from '../report/traffic.js';
import { type CheckedParams, checkReads, readRecords } from '../scan/checked.js';
import { carriedBy } from '../scan/records.js';
import { PLATES_TIMES, type PlatesTimesOptions } from '../specs.js';
import { DRIVE, DRIVES, listDrives } from './drives.js';
import { areThrough } from './through.js';

export interface TravelTime {
  from: string;
  to: string;
  /** The start of the interval in which the vehicles passed `from`. */
  time: string | number;
  vehicles: number;
  median_s: number;
  p85_s: number;
  /** In a straight line, at the median time. */
  speed_kmh: number | null;
}

/** A camera that fewer of the cars from another go on to is not its successor. Misreads make such pairs. */
const LEAST_SHARE = 0.005;

interface Drive {
  readonly start: number;
  readonly time: number;
  readonly vehicle: number;
  readonly metres: number;
}

/** Each pair of cameras in a partition, with its drives in the order of their starts, and its share of those from its first camera. */
function* sectionsIn(task: Task): Generator<{ from: number; to: number; drives: Drive[]; share: number }> {
  const view = viewOf(Buffer.concat([...task.blocks(DRIVES)]));
  const [byPair, leaving] = [new Map<number, number[]>(), new Map<number, number>()];
  for (let at = 0; at < view.byteLength; at += DRIVE.bytes) {
    const pair = DRIVE.from.get(view, at) * MAX_CAMERAS + DRIVE.to.get(view, at);
    if (!byPair.get(pair)?.push(at)) byPair.set(pair, [at]);
  }
  const fromOf = (pair: number): number => Math.floor(pair / MAX_CAMERAS);
  for (const [pair, { length }] of byPair)
    leaving.set(fromOf(pair), length + (leaving.get(fromOf(pair)) ?? 0));
  for (const [pair, places] of byPair) {
    const drives = places.map((at) => ({
      start: DRIVE.start.get(view, at),
      time: DRIVE.time.get(view, at),
      vehicle: DRIVE.vehicle.get(view, at),
      metres: DRIVE.metres.get(view, at),
    }));
    drives.sort((a, b) => a.start - b.start || a.time - b.time);
    yield {
      from: fromOf(pair),
      to: pair % MAX_CAMERAS,
      drives,
      share: drives.length / leaving.get(fromOf(pair))!,
    };
  }
}

function measure(drives: readonly Drive[]): {
  vehicles: number;
  seconds: number;
  slow: number;
  speed: number;
} {
  const [times, metres, { length }] = [
    new Float64Array(drives.length),
    new Float64Array(drives.length),
    drives,
  ];
  drives.forEach((drive, at) => ([times[at], metres[at]] = [drive.time / SECOND, drive.metres]));
  const seconds = median(times, 0, length);
  return {
    vehicles: new Set(drives.map(({ vehicle }) => vehicle)).size,
    seconds,
    slow: quantile(times, 0, length, 0.85),
    speed: seconds > 0 && !metres.includes(NaN) ? (3.6 * median(metres, 0, length)) / seconds : NaN,
  };
}

const noCounts = (): Tally => ({ sections: 0, cells: 0, drives: 0, stopped_drives: 0, doubtful_drives: 0 });

export const writeTimes = kernel<
  CheckedParams & { every: number; format: RowFormat },
  { rejected: Tally; counts: Tally; sections: TimedSection[] }
>(import.meta.url, 'writeTimes', ({ names, zone, every, format }) => {
  const [texts, intervals] = [Texts.from(names), new Intervals(every, new Clock(zone))];
  return (task) => {
    const [writer, counts, sections] = [new SortedWriter(task, format), noCounts(), [] as TimedSection[]];
    for (const { from, to, drives: all, share } of sectionsIn(task)) {
      if (share < LEAST_SHARE) {
        counts.doubtful_drives += all.length;
        continue;
      }
      const isThrough = areThrough(Float64Array.from(all.map(({ time }) => time)));
      const drives = all.filter((_, at) => isThrough[at]);
      const starts = drives.map(({ start }) => intervals.startOf(start));
      for (let first = 0, end = 0; first < drives.length; first = end) {
        while (starts[end] === starts[first]) end++;
        const { vehicles, seconds, slow, speed } = measure(drives.slice(first, end));
        writer.key.text(texts, from).text(texts, to).number(starts[first]);
        writer.row.text(texts, from).text(texts, to).time(starts[first]).integer(vehicles);
        writer.row.decimal(seconds, 1).decimal(slow, 1).decimal(speed, 1).end();
        writer.add();
        counts.cells++;
      }
      counts.drives += drives.length;
      counts.stopped_drives += all.length - drives.length;
      if (drives.length > 0) sections.push({ from, to, drives: drives.length, ...measure(drives) });
    }
    writer.close();
    return {
      rejected: {},
      counts: { ...counts, sections: sections.length },
      sections: busiest(sections, names),
    };
  };
});

/** Travel times between successive cameras, ordered by their names and by time. */
export async function platesTimes(input: Input, given: PlatesTimesOptions = {}): Promise<Result<TravelTime>> {
  const options = settle(PLATES_TIMES, given);
  const [rule, { gap, every }] = [parseRule(options), valuesOf(PLATES_TIMES.options, options)];
  return runJob(
    options,
    async (run) => {
      const opened = await openReads(run, input, options, true);
      const carried = { ...carriedBy(opened), ids: false };
      const scanned = await readRecords(run, opened, { carried });
      const { tracks, params, explain } = await checkReads(run, opened, scanned, rule, carried);
      explain();
      const partitions = cellPartitions(run.limits, tracks);
      const listed = await run.engine.group(
        'drives',
        listDrives,
        { ...params, gap, partitions },
        { inputs: { tracks } },
      );
      tracks.release();
      const format = run.format(columnsOf(PLATES_TIMES, opened.timeType), scanned.zone);
      const inputs = { [DRIVES]: listed.output(DRIVES) };
      const written = await run.engine.group('times', writeTimes, { ...params, every, format }, { inputs });
      Object.assign(run.ledger.counts, noCounts(), {
        doubtful_drives: sum(listed.results.map(({ doubtful }) => doubtful)),
      });
      run.account(written);
      if (run.ledger.counts.cells === 0 && run.ledger.kept > 0)
        run.notes.push('The table is empty: no vehicle drove from one camera to another within --gap.');
      reportTimes(
        run,
        input,
        params,
        listed.results,
        written.results.flatMap(({ sections }) => sections),
      );
      return { format, rows: run.sorted([written]) };
    },
    { reports: reportsOf(PLATES_TIMES) },
  );
}
