import { unpackEach } from '../../../columns/block.js';
import { compareText } from '../../../columns/bytes.js';
import { Dictionary, Texts } from '../../../columns/texts.js';
import { kernel } from '../../../engine/engine.js';
import type { Clock } from '../../../columns/time/clock.js';
import { DESTINATION_INFERRED, ORIGIN_INFERRED, type TripColumns } from '../read/legs.js';
import { Matcher } from './matching.js';
import { type MatchRule, RideList, type Rides, sameRide } from './rides.js';

/** A trip as it is shown, or under `points` one end of it. A missing time is NaN. */
export interface Shown {
  readonly origin?: number;
  readonly destination?: number;
  readonly entered: number;
  readonly exited: number;
  readonly inferred: number;
}

export interface Evidence {
  readonly a?: Shown;
  readonly b?: Shown;
  /** For a shared trip, its place in `sharedRides`. */
  readonly pair?: number;
}

/** Two cards' rides in a form that can be sent to a kernel. */
type PairRides = Omit<Rides, 'cards'> & { ids: string[] };

function show(trips: TripColumns, source: number, asTap: boolean): Shown {
  const trip = asTap ? source >> 1 : source;
  const entry = { origin: trips.origins[trip], entered: trips.entered[trip] };
  const exit = { destination: trips.destinations[trip], exited: trips.exited[trip] };
  const inferred = trips.inferred[trip];
  if (!asTap) return { ...entry, ...exit, inferred };
  return source & 1
    ? { ...exit, entered: NaN, inferred: inferred & DESTINATION_INFERRED }
    : { ...entry, exited: NaN, inferred: inferred & ORIGIN_INFERRED };
}

const timeOf = (shown?: Shown): number =>
  !shown ? Infinity : Number.isNaN(shown.entered) ? shown.exited : shown.entered;

/** Matches the rides of two cards, as the join does, and lists them in time order. */
export function lineUp(
  cards: readonly { id: string; trips: TripColumns }[],
  rule: MatchRule,
  clock: Clock,
): { lines: Evidence[]; rides: PairRides; sharedRides: [number, number][] } {
  const ids = cards.map(({ id }) => id);
  const list = new RideList(rule, clock);
  const shown = cards.flatMap(({ trips }, side) => {
    list.add(Texts.from(ids), side, trips);
    const { starts } = list.rides();
    return [...list.sources.subarray(0, starts[side + 1] - starts[side])].map((source) =>
      show(trips, source, rule.match === 'points'),
    );
  });
  const rides = list.rides();
  // Where several matchings are largest, the one shown must not depend on which card was named first.
  const [first, second] = compareText(ids[0], ids[1]) < 0 ? [0, 1] : [1, 0];
  const sharedRides = [...new Matcher(rule).pairs(rides, first, rides, second)].flatMap(
    (partner, ride): [number, number][] => {
      const both = [rides.starts[first] + ride, rides.starts[second] + partner];
      return partner < 0 ? [] : [[Math.min(...both), Math.max(...both)]];
    },
  );
  const matched = new Set(sharedRides.flat());
  const lines: Evidence[] = [
    ...sharedRides.map(([a, b], pair) => ({ a: shown[a], b: shown[b], pair })),
    ...shown.flatMap((one, ride) =>
      matched.has(ride) ? [] : [ride < rides.starts[1] ? { a: one } : { b: one }],
    ),
  ];
  const earliest = ({ a, b }: Evidence): number => Math.min(timeOf(a), timeOf(b));
  const { starts, routes, entries, exits, inferred } = rides;
  return {
    lines: lines.sort((x, y) => earliest(x) - earliest(y)),
    rides: { ids, starts, routes, entries, exits, inferred },
    sharedRides,
  };
}

/** For each shared trip, the other cards that have a trip which matches either card's. */
export const countOthers = kernel<
  { rule: MatchRule; rides: PairRides; sharedRides: [number, number][] },
  Int32Array
>(import.meta.url, 'countOthers', ({ rule, rides, sharedRides }) => {
  const own = { ...rides, cards: Texts.from(rides.ids) };
  const named = Dictionary.of(rides.ids);
  const onRoute = new Map<number, number[]>();
  sharedRides.forEach(([ride], pair) => {
    if (!onRoute.has(own.routes[ride])) onRoute.set(own.routes[ride], []);
    onRoute.get(own.routes[ride])!.push(pair);
  });
  return (task) => {
    const [others] = unpackEach<Rides>(task.blocks('rides'));
    const counts = new Int32Array(sharedRides.length);
    const lastCard = new Int32Array(sharedRides.length).fill(-1);
    for (let card = 0; card < others.cards.count; card++) {
      if (named.has(others.cards, card)) continue;
      for (let ride = others.starts[card]; ride < others.starts[card + 1]; ride++) {
        const pairs = onRoute.get(others.routes[ride]);
        if (!pairs) continue;
        for (const pair of pairs) {
          if (
            lastCard[pair] === card ||
            !sharedRides[pair].some((one) => sameRide(rule, own, one, others, ride))
          )
            continue;
          lastCard[pair] = card;
          counts[pair]++;
        }
      }
    }
    return counts;
  };
});
