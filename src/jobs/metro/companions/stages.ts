import { pack, unpack, unpackEach } from '../../../columns/block.js';
import { mix } from '../../../columns/bytes.js';
import { IntList } from '../../../columns/lists.js';
import { tuple } from '../../../columns/record.js';
import { firstWhere, groupsOf, pickRecords } from '../../../columns/sort.js';
import { type Broadcast, kernel } from '../../../engine/engine.js';
import { CardTrips, type TripParams, type TripsResult } from '../read/card-trips.js';
import { BUNCHED } from './bunches.js';
import { Gaps } from './gaps.js';
import { Habits, type Surprises } from './habits.js';
import {
  dayOf,
  hasEntry,
  joinJourneys,
  type JourneyColumns,
  JourneyList,
  type Journeys,
  originOf,
  pickJourneys,
  secondOf,
} from './journeys.js';
import { type CityFacts, learnFacts } from './facts.js';
import { ENTRY, stationOf } from './lanes.js';
import { LeadFinder } from './leads.js';
import { countTraffic, type Traffic } from './traffic.js';

export interface JourneysResult extends TripsResult {
  readonly partition: number;
}

const [FOR_FACTS, FOR_TRAFFIC] = [0, 1];

/** One card in `every` is in the sample. */
export const makeJourneys = kernel<TripParams & { every: number }, JourneysResult>(
  import.meta.url,
  'makeJourneys',
  (params) => {
    const cardTrips = new CardTrips(params);
    const list = new JourneyList(params.rules, cardTrips.clock);
    return (task) => {
      list.clear();
      const result = cardTrips.forEach(task, (cards, card, trips) => list.add(cards, card, trips));
      const [journeys, sampled] = [list.journeys(), new IntList()];
      const { cards, starts } = journeys;
      for (let card = 0; card < cards.count; card++)
        if (cards.hash(card) % params.every === 0)
          for (let at = starts[card]; at < starts[card + 1]; at++) sampled.push(at);
      if (cards.count > 0) task.emit('journeys', task.partition, pack<Journeys>(journeys));
      const sample = pack<JourneyColumns>(pickJourneys(journeys, sampled.contents()));
      for (const purpose of [FOR_FACTS, FOR_TRAFFIC]) task.emit('sample', purpose, sample);
      return { ...result, partition: task.partition };
    };
  },
);

export const learnCity = kernel<null, CityFacts | undefined>(import.meta.url, 'learnCity', () => (task) => {
  const sample = joinJourneys([...unpackEach<JourneyColumns>(task.blocks('sample'))]);
  if (task.partition === FOR_FACTS) return learnFacts(sample);
  task.emit('traffic', 0, pack<Traffic>(countTraffic(sample)));
  return undefined;
});

/** The cards of one partition, which are numbered from `first`. */
export type Part = Journeys & Surprises & { first: number };

export interface City {
  readonly facts: CityFacts;
  readonly dayStart: number;
  /** Cards are numbered through. Each partition's begin at its number here. */
  readonly firstCards: Int32Array;
  /** One card in so many is moved, to see what chance gives. */
  readonly movedEvery: number;
}

export const habitsOf = ({ facts }: City, broadcast: Broadcast): Habits =>
  new Habits(unpack<Traffic>(broadcast('traffic')[0]), facts);

const STATION_PARTITIONS = 256;

/** Calls `onGroup` with the entries of each key that occurs. */
function splitEntries(
  entries: Int32Array,
  keyOf: (station: number) => number,
  onGroup: (key: number, entries: Int32Array) => void,
): void {
  const { width, route } = ENTRY;
  const keys = new Int32Array(entries.length / width);
  for (let at = 0; at < keys.length; at++) keys[at] = keyOf(originOf(entries[width * at + route]));
  for (const [key, places] of groupsOf(keys, STATION_PARTITIONS))
    onGroup(key, places.length === keys.length ? entries : pickRecords(entries, width, places));
}

/** An entry's card is twice its number, and one more if it is to be moved. */
function entriesOf(
  { cards, starts, routes, times, durations, ofTap, ofRoute }: Journeys & Surprises,
  first: number,
  movedEvery: number,
): Int32Array {
  const entries = new Int32Array(ENTRY.width * routes.length);
  let to = 0;
  for (let card = 0; card < cards.count; card++) {
    const marked = 2 * (first + card) + Number(mix(cards.hash(card)) % movedEvery === 0);
    for (let at = starts[card]; at < starts[card + 1]; at++) {
      if (!hasEntry(routes[at])) continue;
      entries[to + ENTRY.card] = marked;
      entries[to + ENTRY.day] = dayOf(times[at]);
      entries[to + ENTRY.second] = secondOf(times[at]);
      entries[to + ENTRY.route] = routes[at];
      entries[to + ENTRY.facts] = ofTap[at] | (ofRoute[at] << 8) | (durations[at] << 16);
      to += ENTRY.width;
    }
  }
  return entries.subarray(0, to);
}

/** Gives each journey its surprises, and sends its entry to its station. */
export const judgeJourneys = kernel<City>(import.meta.url, 'judgeJourneys', (city, broadcast) => {
  const habits = habitsOf(city, broadcast);
  return (task) => {
    const [journeys] = unpackEach<Journeys>(task.blocks('journeys'));
    const [judged, first] = [{ ...journeys, ...habits.surprises(journeys) }, city.firstCards[task.partition]];
    task.emit('judged', task.partition, pack<Part>({ ...judged, first }));
    splitEntries(
      entriesOf(judged, first, city.movedEvery),
      (station) => station % STATION_PARTITIONS,
      (partition, entries) => task.emit('entries', partition, pack({ entries })),
    );
  };
});

/** A pair to be tested. A moved card's number is complemented. */
export const LEAD = tuple('a', 'b');

export const partitionOf = (firstCards: Int32Array, card: number): number =>
  firstWhere(0, firstCards.length, (at) => firstCards[at] > card) - 1;

/** Sends each lead to the partition of its second card, and a card that enters in bunches to its own. */
export const findLeads = kernel<City>(import.meta.url, 'findLeads', ({ facts, firstCards }) => {
  const gaps = new Gaps(facts);
  const finder = new LeadFinder(gaps, (card) => card % 2 === 1);
  return (task) => {
    const [all, leads, bunched] = [new Int32Array(task.size('entries') / 4), new IntList(), new IntList()];
    let length = 0;
    for (const { entries } of unpackEach<{ entries: Int32Array }>(task.blocks('entries'))) {
      all.set(entries, length);
      length += entries.length;
    }
    function search(number: number, entries: Int32Array): void {
      const station = stationOf(entries, gaps);
      station.bunching.forEach((steps, card) => {
        if (steps > 0)
          for (const value of [station.cards[card] >> 1, number * STATION_PARTITIONS + task.partition, steps])
            bunched.push(value);
      });
      finder.find(station, (own, other, isMoved) => {
        leads.push(isMoved ? ~(own >> 1) : Math.min(own, other) >> 1);
        leads.push((isMoved ? other : Math.max(own, other)) >> 1);
      });
    }
    splitEntries(all.subarray(0, length), (station) => (station / STATION_PARTITIONS) | 0, search);
    for (const [name, { values, length }, width, card] of [
      ['leads', leads, LEAD.width, LEAD.b],
      ['bunched', bunched, BUNCHED.width, BUNCHED.card],
    ] as const) {
      const partitions = new Int32Array(length / width).map((_, at) =>
        partitionOf(firstCards, values[width * at + card]),
      );
      for (const [partition, places] of groupsOf(partitions, firstCards.length))
        task.emit(name, partition, pack({ list: pickRecords(values, width, places) }));
    }
  };
});
