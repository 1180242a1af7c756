import { record } from '../../../columns/record.js';
import { Clock } from '../../../columns/time/clock.js';
import { Intervals } from '../../../columns/time/intervals.js';
import { SECOND } from '../../../columns/time/units.js';
import { kernel, type Task } from '../../../engine/engine.js';
import type { RowFormat } from '../../../formats/encode/encoder.js';
import { SortedWriter } from '../../../formats/encode/sorted.js';
import { CellSender, gatherCells, quantileOf } from '../../../table/cells.js';
import { roadsIn } from '../read/roads.js';
import type { Pass } from './passes.js';

export const PASSES = 'passes';

/** `way` is twice the road, and 1 more for backward. `vehicle` is 1 in a vehicle's first pass of a cell, and else NaN. */
const PASS = record({ way: 'int32', time: 'float64', speed: 'float32', vehicle: 'float32' });

/** In km/h. A faster pass comes of noise in the fixes beside a short road. */
const FASTEST = 200;

export interface SpeedRules {
  readonly every: number;
  readonly zone?: string;
  readonly partitions: number;
}

/** Sends each pass to the cell of its road, its direction and the interval in which it began. */
export class SpeedSender {
  private readonly sender: CellSender;
  private readonly intervals: Intervals;
  /** The ways that the vehicle has driven in its latest interval. */
  private readonly driven = new Set<number>();
  private interval = NaN;

  constructor({ every, zone, partitions }: SpeedRules) {
    [this.sender, this.intervals] = [new CellSender(partitions), new Intervals(every, new Clock(zone))];
  }

  beginVehicle(): void {
    this.interval = NaN;
  }

  add({ road, isBackward, entered, left, metres }: Pass): void {
    const [way, time] = [2 * road + Number(isBackward), this.intervals.startOf(entered)];
    if (time !== this.interval) this.driven.clear();
    this.interval = time;
    const speed = (3.6 * metres * SECOND) / (left - entered);
    const buffer = this.sender.bufferFor(way);
    const at = buffer.extend(PASS.bytes);
    PASS.way.set(buffer.view, at, way);
    PASS.time.set(buffer.view, at, time + 0);
    PASS.speed.set(buffer.view, at, speed <= FASTEST ? speed : NaN);
    PASS.vehicle.set(buffer.view, at, this.driven.has(way) ? NaN : 1);
    this.driven.add(way);
  }

  emit(task: Task): void {
    this.sender.emit(task, PASSES);
  }
}

export const writeSpeeds = kernel<{ format: RowFormat }, number>(
  import.meta.url,
  'writeSpeeds',
  ({ format }, broadcast) => {
    const { names } = roadsIn(broadcast);
    return (task) => {
      const { keys, counts, measured } = gatherCells(task, PASSES, PASS, [PASS.speed, PASS.vehicle]);
      const [writer, [speeds, vehicles]] = [new SortedWriter(task, format), measured];
      const { key, row } = writer;
      for (let cell = 0; cell < counts.length; cell++) {
        const [way, time] = [
          PASS.way.get(keys.view, keys.starts[cell]),
          PASS.time.get(keys.view, keys.starts[cell]),
        ];
        key.integer(way).number(time);
        row
          .text(names, way >> 1)
          .string(way & 1 ? 'backward' : 'forward')
          .time(time);
        row.integer(vehicles.ends[cell] - vehicles.starts[cell]);
        row
          .decimal(quantileOf(speeds, cell, 0.5), 1)
          .decimal(quantileOf(speeds, cell, 0.15), 1)
          .end();
        writer.add();
      }
      writer.close();
      return counts.length;
    };
  },
);
