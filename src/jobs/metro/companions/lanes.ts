import { IntList } from '../../../columns/lists.js';
import { tuple } from '../../../columns/record.js';
import { countEach, groupByKey, pick, rankedOrder } from '../../../columns/sort.js';
import { newInts } from '../../../columns/workspace.js';
import { inputError } from '../../../errors.js';
import { bunchingByCard } from './bunches.js';
import { closedUp } from './facts.js';
import { type Gaps, lotOf } from './gaps.js';
import { DAY_SECONDS, destinationOf, hasExit } from './journeys.js';

// One station's entries, laid out so that each lies beside those that it can meet.

/** A journey as it travels to its station. `facts` has the two surprises, a byte each, and the duration above them. */
export const ENTRY = tuple('card', 'day', 'second', 'route', 'facts');

export interface Station {
  /** Each card's number in the city, and where its entries begin. */
  readonly cards: Int32Array;
  readonly starts: Int32Array;
  /** By card: the steps of surprise that its entries have lost. */
  readonly bunching: Uint8Array;
  /** The entries, from the earliest. */
  readonly byTime: Int32Array;
  /** By entry. */
  readonly destinations: Int32Array;
  /** By entry, as `OWN`. */
  readonly own: Int32Array;
}

/** `facts` has the surprise, the reach plus one and the lot, a byte each. `assembly/meetings.ts` reads it. */
const PLACE = tuple('time', 'card', 'facts', 'exit');
/** `surprises` has those at the gates and on the route, and the lot. */
const OWN = tuple('time', 'card', 'surprises', 'exit');

/** More would not fit the workspace. */
const MOST_ENTRIES = 60e6;

/** Takes entries in which each card's lie together. Cards of like hours become neighbours, and so work in the same memory. */
export function stationOf(entries: Int32Array, gaps: Gaps): Station {
  const [runs, hours, count] = [new IntList(), new IntList(), entries.length / ENTRY.width];
  if (count > MOST_ENTRIES)
    throw inputError(
      `A station has over ${MOST_ENTRIES / 1e6} million entries. Take a shorter period, with --from and --to.`,
    );
  for (let at = 0; at < entries.length;) {
    const [start, card] = [at, entries[at + ENTRY.card]];
    let seconds = 0;
    for (; at < entries.length && entries[at + ENTRY.card] === card; at += ENTRY.width)
      seconds += entries[at + ENTRY.second];
    runs.push(start);
    hours.push(Math.floor((seconds * ENTRY.width) / (at - start) / 60));
  }
  runs.push(entries.length);
  const { order } = groupByKey(hours.contents(), DAY_SECONDS / 60);
  const [cards, starts] = [new Int32Array(order.length), new Int32Array(order.length + 1)];
  const [days, seconds, destinations] = [new Int32Array(count), new Int32Array(count), new Int32Array(count)];
  const own = new Int32Array(OWN.width * count);
  for (let card = 0, entry = 0; card < order.length; starts[++card] = entry) {
    const start = runs.values[order[card]];
    cards[card] = entries[start + ENTRY.card];
    for (let at = start; at < runs.values[order[card] + 1]; at += ENTRY.width, entry++) {
      const facts = entries[at + ENTRY.facts];
      days[entry] = entries[at + ENTRY.day];
      seconds[entry] = entries[at + ENTRY.second];
      destinations[entry] = destinationOf(entries[at + ENTRY.route]);
      own[OWN.width * entry + OWN.card] = card;
      own[OWN.width * entry + OWN.surprises] =
        (facts & 0xffff) | (lotOf(days[entry] * DAY_SECONDS + seconds[entry]) << 16);
      own[OWN.width * entry + OWN.exit] = facts >>> 16;
    }
  }
  const times = closedUp(days, seconds);
  const [byTime, owners] = [rankedOrder(times), new Int32Array(count)];
  for (let entry = 0; entry < count; entry++) owners[entry] = own[OWN.width * entry + OWN.card];
  const bunching = bunchingByCard(gaps, pick(times, byTime), pick(owners, byTime), cards.length);
  for (let entry = 0, at = 0; entry < count; entry++, at += OWN.width) {
    const steps = bunching[owners[entry]];
    const surprises = own[at + OWN.surprises];
    own[at + OWN.time] = times[entry];
    own[at + OWN.exit] += times[entry];
    own[at + OWN.surprises] -=
      Math.min(steps, surprises & 0xff) | (Math.min(steps, (surprises >> 8) & 0xff) << 8);
  }
  return { cards, starts, bunching, byTime, destinations, own };
}

/** In a crowd, an entry reaches only so far that at most so many others lie on each side. */
const NEIGHBOURS = 32;
/** An instant with more entries says nothing. */
const MOST_AT_ONCE = 2000;
/** The time of the places that part the routes, and that end a lane. It is out of every reach. */
const WALL = -(2 ** 20);

/** Entries in the order in which they can meet: by time, or by destination and time. It lies in the workspace. */
export interface Lane {
  readonly places: Int32Array;
  /** By entry. */
  readonly placeOf: Int32Array;
}

/** `longest` is the reach in seconds, outside crowds. */
export function laneOf(
  { own, destinations, byTime }: Station,
  isByRoute: boolean,
  longest: number,
  tick: number,
): Lane {
  const { order, starts } = isByRoute
    ? byDestination(destinations, byTime)
    : { order: byTime, starts: [0, byTime.length] };
  const [places, placeOf] = [newInts(PLACE.width * (order.length + starts.length)), newInts(order.length)];
  let at = 0;
  for (let run = 1; run < starts.length; run++) {
    places[at + PLACE.time] = WALL;
    const from = (at += PLACE.width);
    for (let next = starts[run - 1]; next < starts[run]; next++, at += PLACE.width) {
      const entry = OWN.width * order[next];
      const surprises = own[entry + OWN.surprises];
      placeOf[order[next]] = at;
      places[at + PLACE.time] = own[entry + OWN.time];
      places[at + PLACE.card] = own[entry + OWN.card];
      places[at + PLACE.facts] = ((isByRoute ? surprises >> 8 : surprises) & 0xff) | (surprises & 0xff0000);
      places[at + PLACE.exit] = own[entry + OWN.exit];
    }
    if (!isByRoute || hasExit(destinations[order[starts[run - 1]]]))
      setReaches(places, from, at, longest, tick);
  }
  places[at + PLACE.time] = WALL;
  return { places, placeOf };
}

function byDestination(
  destinations: Int32Array,
  byTime: Int32Array,
): { order: Int32Array; starts: number[] } {
  const [order, starts] = [rankedOrder(destinations, byTime), [0]];
  const counts = countEach(destinations, 2 ** 16);
  for (let station = 0; station < counts.length; station++)
    if (counts[station] > 0) starts.push(starts.at(-1)! + counts[station]);
  return { order, starts };
}

/** A reach counts from the ends of its own instant, so that the order within that does not matter. */
function setReaches(places: Int32Array, from: number, to: number, longest: number, tick: number): void {
  const span = PLACE.width * NEIGHBOURS;
  for (let start = from, end = from; start < to; start = end) {
    const time = places[start + PLACE.time];
    while (end < to && places[end + PLACE.time] === time) end += PLACE.width;
    if (end - start > PLACE.width * MOST_AT_ONCE) continue;
    let reach = longest;
    if (start - span > from)
      reach = Math.min(reach, time - places[start - span - PLACE.width + PLACE.time] - 1);
    if (end + span < to) reach = Math.min(reach, places[end + span + PLACE.time] - time - 1);
    if (tick > 1) reach -= reach % tick;
    for (let at = start; at < end; at += PLACE.width) places[at + PLACE.facts] |= (reach + 1) << 8;
  }
}

/** By the number of each place, the first of its run that is at least so much later, or else the wall after them. */
export function laterPlaces(places: Int32Array, shift: number): Int32Array {
  const later = newInts(places.length / PLACE.width);
  for (let at = 0, ahead = 0; at < places.length; at += PLACE.width) {
    const time = places[at + PLACE.time];
    if (time === WALL) ahead = at + PLACE.width;
    else
      while (places[ahead + PLACE.time] !== WALL && places[ahead + PLACE.time] < time + shift)
        ahead += PLACE.width;
    later[at / PLACE.width] = ahead;
  }
  return later;
}
