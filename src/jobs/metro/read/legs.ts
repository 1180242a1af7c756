import type { Clock } from '../../../columns/time/clock.js';
import { serviceDay, type TripRules } from './rules.js';
import { UNKNOWN_STATION } from './stations.js';

export const ORIGIN_INFERRED = 1;
export const DESTINATION_INFERRED = 2;
export const INFERRED_WORDS = ['', 'origin', 'destination'];

/** Stands for the record of a tap that is missing. */
export const NO_RECORD = -1;

export type TripColumns = Pick<
  Legs,
  'count' | 'origins' | 'destinations' | 'entered' | 'exited' | 'inferred' | 'gates'
>;

/** One card's would-be trips, in time order. A missing tap has the time NaN and an unknown station. */
export class Legs {
  count = 0;
  origins = new Uint16Array(0);
  destinations = new Uint16Array(0);
  entered = new Float64Array(0);
  exited = new Float64Array(0);
  inferred = new Uint8Array(0);
  /** Of the entries, where the input has them. */
  gates = new Uint16Array(0);
  /** The input rows that each leg is made of. */
  entryRecords = new Int32Array(0);
  exitRecords = new Int32Array(0);

  /** Empties the list, and makes room for this many legs. */
  reset(capacity: number): void {
    this.count = 0;
    if (capacity <= this.origins.length) return;
    const size = Math.ceil(1.25 * capacity);
    [this.origins, this.destinations] = [new Uint16Array(size), new Uint16Array(size)];
    [this.entered, this.exited] = [new Float64Array(size), new Float64Array(size)];
    [this.entryRecords, this.exitRecords] = [new Int32Array(size), new Int32Array(size)];
    [this.inferred, this.gates] = [new Uint8Array(size), new Uint16Array(size)];
  }

  add(
    origin: number,
    entered: number,
    entryRecord: number,
    destination: number,
    exited: number,
    exitRecord: number,
  ): void {
    const leg = this.count++;
    this.origins[leg] = origin;
    this.entered[leg] = entered;
    this.entryRecords[leg] = entryRecord;
    this.inferred[leg] = 0;
    this.close(destination, exited, exitRecord);
  }

  /** Adds a leg that has only its entry so far. */
  open(origin: number, entered: number, record: number): void {
    this.add(origin, entered, record, UNKNOWN_STATION, NaN, NO_RECORD);
  }

  /** Gives the latest leg its exit. */
  close(destination: number, exited: number, record: number): void {
    const leg = this.count - 1;
    this.destinations[leg] = destination;
    this.exited[leg] = exited;
    this.exitRecords[leg] = record;
  }

  /** Copies a trip over an earlier leg. Its records are no longer needed. */
  move(from: number, to: number): void {
    if (from === to) return;
    this.origins[to] = this.origins[from];
    this.destinations[to] = this.destinations[from];
    this.entered[to] = this.entered[from];
    this.exited[to] = this.exited[from];
    this.inferred[to] = this.inferred[from];
    this.gates[to] = this.gates[from];
  }

  copy(): TripColumns {
    const { count } = this;
    return {
      count,
      origins: this.origins.slice(0, count),
      destinations: this.destinations.slice(0, count),
      entered: this.entered.slice(0, count),
      exited: this.exited.slice(0, count),
      inferred: this.inferred.slice(0, count),
      gates: this.gates.slice(0, count),
    };
  }

  /** Whether it has a tap whose station is known. */
  hasStation(leg: number): boolean {
    return (
      (Number.isNaN(this.entered[leg]) ? this.destinations : this.origins)[leg] !== UNKNOWN_STATION &&
      !Number.isNaN(this.knownTime(leg))
    );
  }

  /** The time of entry or, where that tap is missing, of exit. */
  knownTime(leg: number): number {
    return Number.isNaN(this.entered[leg]) ? this.exited[leg] : this.entered[leg];
  }
}

/** The first reason for which a leg is not a trip, or undefined if it is one. */
export function faultOf(legs: Legs, leg: number, rules: TripRules, clock: Clock): string | undefined {
  const entered = legs.entered[leg];
  const exited = legs.exited[leg];
  if (Number.isNaN(entered) && legs.inferred[leg] !== ORIGIN_INFERRED) return 'unpaired';
  if (Number.isNaN(exited) && legs.inferred[leg] !== DESTINATION_INFERRED) return 'unpaired';
  if (exited < entered) return 'exit_before_entry';
  if (legs.origins[leg] === UNKNOWN_STATION || legs.destinations[leg] === UNKNOWN_STATION)
    return 'unknown_station';
  if (legs.origins[leg] === legs.destinations[leg]) return 'same_station';
  if (exited - entered > rules.maxTrip) return 'too_long';
  if (!rules.closesAtNight || Number.isNaN(exited - entered)) return undefined;
  return serviceDay(clock.local(entered), rules) === serviceDay(clock.local(exited), rules)
    ? undefined
    : 'different_days';
}
