import { IntList } from '../../../columns/lists.js';
import { sequence, sortRange } from '../../../columns/sort.js';
import { TextList, type Texts } from '../../../columns/texts.js';
import type { Clock } from '../../../columns/time/clock.js';
import { DAY, MINUTE } from '../../../columns/time/units.js';
import { joinCards, pickCards } from '../card-columns.js';
import { DESTINATION_INFERRED, ORIGIN_INFERRED, type TripColumns } from '../read/legs.js';
import { ENTRY, EXIT } from '../read/rules.js';
import type { MetroSimilarOptions } from '../specs.js';

export type Match = NonNullable<MetroSimilarOptions['match']>;

export interface MatchRule {
  readonly match: Match;
  /** How far apart equal rides may be. Zero wherever times are cut to slots. */
  readonly tolerance: number;
  readonly slot: number;
  /** Whether any trip may lack its time of entry. */
  readonly lacksEntries: boolean;
}

/**
 * What cards are compared by. A ride is a trip, or under `points` one tap, with its times cut to
 * slots where the match has them; every match is then the same test. A card's rides are sorted by
 * entry, route and exit, with those that lack an entry last.
 */
export interface Rides {
  cards: Texts;
  starts: Int32Array;
  routes: Int32Array;
  entries: Float64Array;
  exits: Float64Array;
  inferred: Uint8Array;
}

const COLUMNS = ['routes', 'entries', 'exits', 'inferred'] as const;

export function sameRide(rule: MatchRule, a: Rides, i: number, b: Rides, j: number): boolean {
  if (a.routes[i] !== b.routes[j] || (a.inferred[i] !== 0 && b.inferred[j] !== 0)) return false;
  // A missing time is NaN, and so is never too far from another.
  const entriesApart = Math.abs(a.entries[i] - b.entries[j]);
  if (entriesApart > rule.tolerance) return false;
  return (
    (rule.match === 'routine' && entriesApart === 0) || !(Math.abs(a.exits[i] - b.exits[j]) > rule.tolerance)
  );
}

/** How many rides from this one, and before `end`, are copies of it. */
export function copiesFrom({ routes, entries, exits, inferred }: Rides, ride: number, end: number): number {
  let next = ride + 1;
  while (
    next < end &&
    entries[next] === entries[ride] &&
    routes[next] === routes[ride] &&
    exits[next] === exits[ride] &&
    inferred[next] === inferred[ride]
  ) {
    next++;
  }
  return next - ride;
}

export const pickRides = (rides: Rides, cards: Int32Array): Rides => pickCards(rides, COLUMNS, cards);

export const ridesOfParts = (parts: readonly Rides[]): Rides => joinCards(parts, COLUMNS);

/** One card in `every`, with its rides so much later that none could match a companion's. */
export function movedSample(rides: Rides, { tolerance, slot, match }: MatchRule, every: number): Rides {
  const shift = match === 'together' ? Math.max(3 * MINUTE, 2.5 * tolerance) : 2 * slot;
  const chosen = sequence(rides.cards.count).filter((card) => rides.cards.hash(card) % every === 0);
  const moved = pickRides(rides, chosen);
  // Where exits play no part, they are all 0.
  const movesExits = match === 'together' || match === 'slots';
  for (let ride = 0; ride < moved.routes.length; ride++) {
    moved.entries[ride] += shift;
    if (movesExits) moved.exits[ride] += shift;
  }
  return moved;
}

const orLast = (time: number): number => (Number.isNaN(time) ? Number.MAX_VALUE : time);

export class RideList {
  /** For the card last added, each ride's trip; under `points`, twice that, plus one for an exit. */
  sources = new Int32Array(0);
  private readonly cards = new TextList();
  private readonly starts = IntList.of(0);
  private columns = allocate(0);
  private spare = allocate(0);
  private order = new Int32Array(0);
  private count = 0;

  constructor(
    private readonly rule: MatchRule,
    private readonly clock: Clock,
  ) {}

  clear(): void {
    this.cards.clear();
    this.starts.length = 1;
    this.count = 0;
  }

  add(cards: Texts, card: number, trips: TripColumns): void {
    const start = this.count;
    const most = 2 * trips.count;
    if (most > this.sources.length) {
      [this.sources, this.order] = [new Int32Array(2 * most), new Int32Array(2 * most)];
      this.spare = allocate(2 * most);
    }
    if (start + most > this.columns.routes.length) this.columns = allocate(2 * (start + most), this.columns);
    if (this.rule.match === 'points') this.addTaps(trips);
    else this.addTrips(trips);
    const { entries } = this.columns;
    let inOrder = start + 1;
    while (inOrder < this.count && entries[inOrder - 1] < entries[inOrder]) inOrder++;
    if (inOrder < this.count) this.sortFrom(start);
    this.cards.addFrom(cards, card);
    this.starts.push(this.count);
  }

  rides(): Rides {
    const { columns, count } = this;
    return {
      cards: this.cards.texts(),
      starts: this.starts.contents(),
      routes: columns.routes.subarray(0, count),
      entries: columns.entries.subarray(0, count),
      exits: columns.exits.subarray(0, count),
      inferred: columns.inferred.subarray(0, count),
    };
  }

  private sortFrom(start: number): void {
    const { columns, spare, order, sources } = this;
    const count = this.count - start;
    for (let i = 0; i < count; i++) copyRide(columns, start + i, spare, (order[i] = i));
    sortRange(order, 0, count, this.compare);
    for (let i = 0; i < count; i++) {
      copyRide(spare, order[i], columns, start + i);
      order[i] = sources[order[i]];
    }
    [this.sources, this.order] = [order, sources];
  }

  private readonly compare = (a: number, b: number): number => {
    const { routes, entries, exits, inferred } = this.spare;
    return (
      orLast(entries[a]) - orLast(entries[b]) ||
      routes[a] - routes[b] ||
      orLast(exits[a]) - orLast(exits[b]) ||
      inferred[a] - inferred[b] ||
      a - b
    );
  };

  private addTrips(trips: TripColumns): void {
    const { routes, entries, exits, inferred } = this.columns;
    const { sources, rule } = this;
    const { origins, destinations, entered, exited, count } = trips;
    const start = this.count;
    for (let trip = 0; trip < count; trip++) {
      sources[trip] = trip;
      routes[start + trip] = (origins[trip] << 16) | destinations[trip];
      entries[start + trip] = entered[trip];
      exits[start + trip] = exited[trip];
      inferred[start + trip] = trips.inferred[trip];
    }
    this.count += count;
    if (rule.match === 'together') return;
    // A routine's exit matters only against a trip that has no entry.
    const needsExits = rule.match !== 'routine' || rule.lacksEntries;
    for (let ride = start; ride < start + count; ride++) {
      entries[ride] = this.slotOf(entries[ride]);
      exits[ride] = needsExits ? this.slotOf(exits[ride]) : 0;
    }
  }

  private addTaps(trips: TripColumns): void {
    const { routes, entries, exits, inferred } = this.columns;
    const start = this.count;
    for (let source = 0; source < 2 * trips.count; source++) {
      const trip = source >> 1;
      const isExit = (source & 1) === 1;
      const time = isExit ? trips.exited[trip] : trips.entered[trip];
      if (Number.isNaN(time)) continue;
      const ride = this.count++;
      this.sources[ride - start] = source;
      routes[ride] = isExit ? (trips.destinations[trip] << 16) | EXIT : (trips.origins[trip] << 16) | ENTRY;
      entries[ride] = this.slotOf(time);
      exits[ride] = 0;
      inferred[ride] = trips.inferred[trip] & (isExit ? DESTINATION_INFERRED : ORIGIN_INFERRED);
    }
  }

  /** When the slot begins, on the local clock. */
  private slotOf(time: number): number {
    const { match, slot } = this.rule;
    if (Number.isNaN(time)) return time;
    const wall = this.clock.local(time);
    const midnight = Math.floor(wall / DAY) * DAY;
    return (match === 'routine' ? 0 : midnight) + Math.floor((wall - midnight) / slot) * slot;
  }
}

type RideColumns = Omit<Rides, 'cards' | 'starts'>;

function allocate(size: number, old?: RideColumns): RideColumns {
  const columns = {
    routes: new Int32Array(size),
    entries: new Float64Array(size),
    exits: new Float64Array(size),
    inferred: new Uint8Array(size),
  };
  if (old) for (const name of COLUMNS) columns[name].set(old[name]);
  return columns;
}

function copyRide(from: RideColumns, ride: number, to: RideColumns, place: number): void {
  to.routes[place] = from.routes[ride];
  to.entries[place] = from.entries[ride];
  to.exits[place] = from.exits[ride];
  to.inferred[place] = from.inferred[ride];
}
