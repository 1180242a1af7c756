import { IntList } from '../../../columns/lists.js';
import { sequence } from '../../../columns/sort.js';
import { TextList, type Texts } from '../../../columns/texts.js';
import type { Clock } from '../../../columns/time/clock.js';
import { SECOND } from '../../../columns/time/units.js';
import type { TripColumns } from '../read/legs.js';
import type { TripRules } from '../read/rules.js';
import { UNKNOWN_STATION } from '../read/stations.js';

/** Cards' trips and lone taps, each card's in the order of their first taps. An end with no tap has an unknown station. */
export interface Journeys {
  cards: Texts;
  starts: Int32Array;
  /** The origin, shifted by 16 bits, and the destination. */
  routes: Int32Array;
  /** Of the first tap, in whole seconds on the local clock, from the start of the service day of 1970-01-01. */
  times: Float64Array;
  /** The seconds to the last tap. */
  durations: Uint16Array;
  /** The number of the entry's gate. */
  gates: Uint16Array;
}

export const DAY_SECONDS = 86_400;
const LONGEST = 0xffff;

export const originOf = (route: number): number => route >>> 16;
export const destinationOf = (route: number): number => route & 0xffff;
export const hasEntry = (route: number): boolean => originOf(route) !== UNKNOWN_STATION;
export const hasExit = (route: number): boolean => destinationOf(route) !== UNKNOWN_STATION;

/** A station's entry gates, or its exit gates. */
export const entryGates = (route: number): number => 2 * originOf(route);
export const exitGates = (route: number): number => 2 * destinationOf(route) + 1;
export const firstGates = (route: number): number => (hasEntry(route) ? entryGates(route) : exitGates(route));

export const dayOf = (time: number): number => Math.floor(time / DAY_SECONDS) | 0;
export const secondOf = (time: number): number => (time - DAY_SECONDS * dayOf(time)) | 0;

/** Day 0 was a Thursday. */
export const isWeekend = (day: number): boolean => (((day + 5) % 7) + 7) % 7 < 2;

export class JourneyList {
  /** For the card last added, each journey's trip. */
  sources: Int32Array = new Int32Array(0);
  private readonly cards = new TextList();
  private readonly starts = IntList.of(0);
  private columns = allocate(0);
  private count = 0;

  constructor(
    private readonly rules: TripRules,
    private readonly clock: Clock,
  ) {}

  clear(): void {
    this.cards.clear();
    this.starts.length = 1;
    this.count = 0;
  }

  add(cards: Texts, card: number, trips: TripColumns): void {
    const [start, { count, entered, exited }] = [this.count, trips];
    if (start + count > this.columns.routes.length)
      this.columns = allocate(2 * (start + count), this.columns);
    const firstTap = (trip: number): number => (Number.isNaN(entered[trip]) ? exited[trip] : entered[trip]);
    const secondAt = (time: number): number =>
      Math.floor((this.clock.local(time) - this.rules.dayStart) / SECOND);
    const { routes, times, durations, gates } = this.columns;
    this.sources = sequence(count);
    for (let pass = 0, isInOrder = false; !isInOrder; pass++) {
      // The local clock runs back once a year.
      if (pass > 0) this.sources.sort((a, b) => secondAt(firstTap(a)) - secondAt(firstTap(b)) || a - b);
      isInOrder = true;
      for (let at = start; at < start + count; at++) {
        const trip = this.sources[at - start];
        const origin = Number.isNaN(entered[trip]) ? UNKNOWN_STATION : trips.origins[trip];
        routes[at] =
          (origin << 16) | (Number.isNaN(exited[trip]) ? UNKNOWN_STATION : trips.destinations[trip]);
        times[at] = secondAt(firstTap(trip));
        gates[at] = trips.gates[trip];
        // NaN is stored as 0.
        durations[at] = Math.min(
          LONGEST,
          Math.floor(exited[trip] / SECOND) - Math.floor(entered[trip] / SECOND),
        );
        if (at > start && times[at] < times[at - 1]) isInOrder = false;
      }
    }
    this.cards.addFrom(cards, card);
    this.starts.push((this.count += count));
  }

  journeys(): Journeys {
    const [{ routes, times, durations, gates }, { count }] = [this.columns, this];
    return {
      cards: this.cards.texts(),
      starts: this.starts.contents(),
      routes: routes.subarray(0, count),
      times: times.subarray(0, count),
      durations: durations.subarray(0, count),
      gates: gates.subarray(0, count),
    };
  }
}

export type JourneyColumns = Omit<Journeys, 'cards' | 'starts'>;

const COLUMNS = ['routes', 'times', 'durations', 'gates'] as const;

function allocate(size: number, old?: JourneyColumns): JourneyColumns {
  const columns = {
    routes: new Int32Array(size),
    times: new Float64Array(size),
    durations: new Uint16Array(size),
    gates: new Uint16Array(size),
  };
  if (old) for (const name of COLUMNS) columns[name].set(old[name]);
  return columns;
}

/** The journeys at these places. */
export function pickJourneys(
  { routes, times, durations, gates }: JourneyColumns,
  places: Int32Array,
): JourneyColumns {
  const picked = allocate(places.length);
  for (let at = 0; at < places.length; at++) {
    picked.routes[at] = routes[places[at]];
    picked.times[at] = times[places[at]];
    picked.durations[at] = durations[places[at]];
    picked.gates[at] = gates[places[at]];
  }
  return picked;
}

export function joinJourneys(parts: readonly JourneyColumns[]): JourneyColumns {
  const all = allocate(parts.reduce((count, { routes }) => count + routes.length, 0));
  parts.reduce((at, part) => {
    for (const name of COLUMNS) all[name].set(part[name], at);
    return at + part.routes.length;
  }, 0);
  return all;
}
