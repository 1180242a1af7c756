import { DoubleList, IntList } from '../../../columns/lists.js';

/** The roads under a stretch of a trip. It is filled again for the next. */
export class Route {
  /** By leg: its arc, and the metres along that between which it was driven. */
  readonly arcs = new IntList();
  readonly froms = new DoubleList();
  readonly tos = new DoubleList();
  /** When the vehicle had come how far. Neither ever falls. */
  readonly times = new DoubleList();
  readonly metres = new DoubleList();
  /** The length of all legs. */
  length = 0;

  clear(): void {
    for (const list of [this.arcs, this.froms, this.tos, this.times, this.metres]) list.length = 0;
    this.length = 0;
  }

  enter(arc: number, offset: number): void {
    this.arcs.push(arc);
    this.froms.push(offset);
    this.tos.push(offset);
  }

  /** How far along its arc the last leg has come. */
  get offset(): number {
    return this.tos.values[this.tos.length - 1];
  }

  driveTo(offset: number): void {
    if (offset <= this.offset) return;
    this.length += offset - this.offset;
    this.tos.values[this.tos.length - 1] = offset;
  }

  pass(time: number, metres: number): void {
    this.times.push(time);
    this.metres.push(metres);
  }
}
