import { unpack } from '../../../columns/block.js';
import { copyOf } from '../../../columns/bytes.js';
import { Random } from '../../../columns/random.js';
import { sum } from '../../../columns/sort.js';
import { midnight } from '../../../columns/time/calendar.js';
import { SECOND } from '../../../columns/time/units.js';
import { copyIn, newDoubles, newInts, wasm } from '../../../columns/workspace.js';
import { columnsOf, settle } from '../../../command/spec.js';
import { usageError } from '../../../errors.js';
import { BatchEncoder } from '../../../formats/encode/batch-encoder.js';
import { type OutputColumn, rowChunks, type RowFormat } from '../../../formats/encode/encoder.js';
import { EARTH_RADIUS, RADIANS } from '../../../geo/distance.js';
import type { Result } from '../../../run/options.js';
import { type Run, runJob } from '../../../run/run.js';
import type { Input } from '../../../table/spec.js';
import type { Fix } from '../convert.js';
import { readRoads, type RoadOptions, type Roads } from '../read/roads.js';
import { GENERATE_TRACES, type GenerateTracesOptions } from '../specs.js';
import { Timetable } from './timetable.js';
import { LAST_SECOND, Traffic } from './traffic.js';

const BATCH_ROWS = 2 ** 17;
const REPEATED_SHARE = 0.001;

/** How a layout writes seconds from midnight, and metres from the south-west corner of the city. */
const FRAMES = {
  degrees: {
    zero: midnight(2018, 9, 3),
    west: 113.9,
    south: 22.45,
    perEast: 1 / (EARTH_RADIUS * RADIANS * Math.cos(22.6 * RADIANS)),
    perNorth: 1 / (EARTH_RADIUS * RADIANS),
  },
  // Cars on roads have degrees already.
  roads: { zero: midnight(2018, 9, 3), west: 0, south: 0, perEast: 1, perNorth: 1 },
  cologne: { zero: 0, west: 0, south: 0, perEast: 1, perNorth: 1 },
};

const column = (name: string, type: OutputColumn['type'] = 'decimal'): OutputColumn => ({ name, type });

function truthChunks(
  { ids, vehicles, starts, points, parked }: Timetable,
  zero: number,
  format: RowFormat,
): Generator<Uint8Array> {
  let number = 0;
  return rowChunks(vehicles.length, format, (trip, row) => {
    number = vehicles[trip] === vehicles[trip - 1] ? number + 1 : 1;
    const start = zero + starts[trip] * SECOND;
    row
      .integer(number)
      .text(ids, vehicles[trip])
      .time(start)
      .time(start + (points[trip] - 1) * SECOND);
    row.integer(points[trip]).integer(parked[trip]).end();
  });
}

/** The fixes of the next seconds, as many as fit a batch. */
function nextChunk(
  traffic: Traffic,
  { ids }: Timetable,
  layout: keyof typeof FRAMES,
  format: RowFormat,
  dirt: Random,
): { bytes: Uint8Array; rows: number } {
  const { zero, west, south, perEast, perNorth } = FRAMES[layout];
  const capacity = BATCH_ROWS + 2 * traffic.nextCount;
  wasm.reset();
  const base = copyIn(ids.bytes).byteOffset;
  const [times, xs, ys, speeds] = [0, 0, 0, 0].map(() => newDoubles(capacity));
  const [starts, ends, order] = [newInts(capacity), newInts(capacity), newInts(2 * capacity)];
  let [count, rows] = [0, 0];
  while (traffic.second < LAST_SECOND && count + traffic.nextCount <= capacity) {
    traffic.step((vehicle, second, x, y, speed) => {
      starts[count] = base + ids.starts[vehicle];
      ends[count] = base + ids.starts[vehicle + 1];
      times[count] = zero + second * SECOND;
      xs[count] = Math.round((west + x * perEast) * 1e6) / 1e6;
      ys[count] = Math.round((south + y * perNorth) * 1e6) / 1e6;
      speeds[count] = Math.round(speed * 100) / 100;
      if (dirt.chance(REPEATED_SHARE)) order[rows++] = count;
      order[rows++] = count++;
    });
  }
  const first = layout === 'cologne' ? [times, { starts, ends }] : [{ starts, ends }, times];
  const written = new BatchEncoder(format, [...first, xs, ys, speeds]).collector(64 * rows);
  written.add(order, 0, rows);
  return { bytes: Buffer.concat(written.parts()), rows };
}

async function fetchRoads(run: Run, input: Input, options: RoadOptions): Promise<Roads | undefined> {
  // The radius is that of the search for loose ends.
  const { network } = await readRoads(run, input, options, { planar: false, radius: 5 });
  for await (const block of run.engine.ordered([network])) return unpack<Roads>(copyOf(block));
  return undefined;
}

/** A made-up day of traffic in time order, with a fix every second. The same options give the same bytes. */
export async function generateTraces(given: GenerateTracesOptions = {}): Promise<Result<Fix>> {
  const options = settle(GENERATE_TRACES, given);
  const { vehicles, seed } = options;
  if (options.roads && options.layout)
    throw usageError('--layout cologne has metres, and roads have degrees. Give one of the two.');
  const layout = options.roads ? 'roads' : options.layout === undefined ? 'degrees' : 'cologne';
  const timeType = layout === 'cologne' ? 'seconds' : 'time';
  const [vehicle, time] = [column('vehicle', 'text'), column('time', timeType)];

  return runJob(options, async (run) => {
    const truth = options.truth === undefined ? undefined : run.sideSink('--truth', options.truth);
    let format = run.format(
      layout === 'cologne'
        ? [time, vehicle, column('x'), column('y'), column('speed')]
        : columnsOf(GENERATE_TRACES),
    );
    if (layout === 'cologne' && options.output !== undefined) {
      if (format.syntax !== 'csv')
        throw usageError('--layout cologne is plain text. End the name of the output in .txt or .tr.');
      format = { ...format, syntax: 'spaces' };
    }
    const roads = options.roads ? await fetchRoads(run, options.roads, options) : undefined;
    const timetable = new Timetable(vehicles, seed);
    const truthFormat = truth?.format([
      ...[column('trip', 'integer'), vehicle, column('start', timeType), column('end', timeType)],
      ...[column('points', 'integer'), column('parked_s', 'integer')],
    ]);
    await truth?.write(truthFormat!, truthChunks(timetable, FRAMES[layout].zero, truthFormat!));

    const { counts } = run.ledger;
    Object.assign(counts, { vehicles, trips: timetable.starts.length, fixes: 0 });
    function* rows(): Generator<Uint8Array> {
      const [traffic, dirt, total] = [
        new Traffic(timetable, seed, roads),
        new Random(seed, 3),
        sum(timetable.points),
      ];
      while (traffic.second < LAST_SECOND) {
        const chunk = nextChunk(traffic, timetable, layout, format, dirt);
        counts.fixes += chunk.rows;
        run.progress({ stage: 'write', fraction: Math.min(1, counts.fixes / total) });
        yield chunk.bytes;
      }
    }
    return { format, rows: rows() };
  });
}
