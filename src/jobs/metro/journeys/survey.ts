import { pack, unpackEach } from '../../../columns/block.js';
import { Counter, forEachCount } from '../../../columns/counter.js';
import { MINUTE } from '../../../columns/time/units.js';
import { type Broadcast, kernel } from '../../../engine/engine.js';
import { RejectLog } from '../../../table/rejects.js';
import { CardRides, isKnown, modeOf, type Ride, type RideParams } from './rides.js';

// What all the cards show together: which modes record exits, and which station each stop is near.

/** A boarding so soon after an entry to the metro is a transfer from it. */
export const AFTER_METRO = 90 * MINUTE;
/** To alight, and enter the metro so soon, shows the nearest station. That counts so many times as much as a guess from a return trip. */
const [WALK, SEEN] = [15 * MINUTE, 4];

/** By ride, the card's next by metro. */
export function nextByMetro(rides: readonly Ride[]): (Ride | undefined)[] {
  const next = new Array<Ride | undefined>(rides.length);
  for (let at = rides.length - 2; at >= 0; at--)
    next[at] = rides[at + 1].service.isMetro ? rides[at + 1] : next[at + 1];
  return next;
}

function voteForStations(rides: readonly Ride[], votes: Counter): void {
  const onward = nextByMetro(rides);
  for (let at = 0; at + 1 < rides.length; at++) {
    const [ride, next, back] = [rides[at], rides[at + 1], onward[at]];
    if (ride.service.isMetro === next.service.isMetro || !isKnown(next.origin)) continue;
    const hasWalked = isKnown(ride.destination) && next.entered - ride.exited <= WALK;
    if (next.service.isMetro) {
      if (hasWalked) votes.add(ride.destination, next.origin, SEEN);
    } else if (hasWalked) votes.add(next.origin, ride.destination, SEEN);
    else if (
      next.entered - ride.entered <= AFTER_METRO &&
      back &&
      back.day <= ride.day + 1 &&
      isKnown(back.origin) &&
      back.origin !== ride.origin
    )
      votes.add(next.origin, back.origin);
  }
}

/** Returns, by mode, how many rides there are, and how many of them have a time of exit. */
export const surveyRides = kernel<RideParams, Map<string, [rides: number, exits: number]>>(
  import.meta.url,
  'surveyRides',
  (params) => {
    const cardRides = new CardRides({ ...params, key: undefined });
    return (task) => {
      const [modes, votes] = [new Map<string, [number, number]>(), new Counter()];
      cardRides.forEach(task, new RejectLog(task, false), (_cards, _card, rides) => {
        for (const { service, exited } of rides) {
          const counts =
            modes.get(modeOf(service)) ?? modes.set(modeOf(service), [0, 0]).get(modeOf(service))!;
          counts[0]++;
          counts[1] += Number(!Number.isNaN(exited));
        }
        voteForStations(rides, votes);
      });
      task.emit('votes', 0, pack({ table: votes.table }));
      return modes;
    };
  },
);

export const addVotes = kernel<null>(import.meta.url, 'addVotes', () => (task) => {
  const votes = new Counter();
  for (const { table } of unpackEach<{ table: Int32Array }>(task.blocks('votes')))
    forEachCount(table, (stop, station, count) => votes.add(stop, station, count));
  task.emit('votes', 0, pack({ table: votes.table }));
});

/** By stop: the few stations with most votes, and the share of each. */
export type NearStations = ReadonlyMap<number, [station: number, share: number][]>;

const MOST_NEAR = 4;

export function nearStationsOf(broadcast: Broadcast): NearStations {
  const byStop = new Map<number, [number, number][]>();
  for (const { table } of unpackEach<{ table: Int32Array }>(broadcast('votes')))
    forEachCount(table, (stop, station, count) =>
      (byStop.get(stop) ?? byStop.set(stop, []).get(stop)!).push([station, count]),
    );
  for (const [stop, votes] of byStop) {
    // One vote is kept back for a station that nobody has shown.
    const total = votes.reduce((all, [, count]) => all + count, 1);
    byStop.set(
      stop,
      votes
        .sort((a, b) => b[1] - a[1] || a[0] - b[0])
        .slice(0, MOST_NEAR)
        .map(([station, count]) => [station, count / total]),
    );
  }
  return byStop;
}
