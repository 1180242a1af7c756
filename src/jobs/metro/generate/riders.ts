import { Random } from '../../../columns/random.js';
import type { City } from './city.js';

export const KINDS = ['commuter', 'night_shift', 'occasional'];
const [COMMUTER, NIGHT_SHIFT, OCCASIONAL] = [0, 1, 2];

/** Which of their trips the members of a group make together. */
export const SHARING = ['', 'all', 'mornings', 'some_days'];
const [ALL, MORNINGS, SOME_DAYS] = [1, 2, 3];

const HOUR = 3600;
/** Companions pass a gate within this many seconds of their leader's plan, either way. */
const JITTER = 15;

/** Seconds are counted from the midnight of the day planned. */
export type OnTrip = (origin: number, destination: number, entered: number, exited: number) => void;

/** Everyone's habits. A companion's are those of the group's first card, its leader. */
export class Riders {
  readonly kinds: Uint8Array;
  readonly homes: Uint8Array;
  readonly works: Uint8Array;
  /** From 1; 0 for those who ride alone. */
  readonly groups: Int32Array;
  readonly sharing: Uint8Array;
  groupCount = 0;
  private readonly leaders: Int32Array;
  private readonly leaveHome: Int32Array;
  private readonly hoursAway: Float32Array;

  constructor(
    readonly count: number,
    private readonly city: City,
    private readonly seed: number,
  ) {
    [this.kinds, this.homes, this.works, this.sharing] = Array.from(
      { length: 4 },
      () => new Uint8Array(count),
    );
    [this.groups, this.leaders, this.leaveHome] = Array.from({ length: 3 }, () => new Int32Array(count));
    this.hoursAway = new Float32Array(count);
    const random = new Random(seed, 1);
    for (let card = 0; card < count;) {
      const wanted = card === 0 || random.chance(0.01) ? (random.chance(0.75) ? 2 : 3 + random.below(3)) : 1;
      const size = Math.min(wanted, count - card);
      const kind =
        size > 1 || random.chance(0.54) ? COMMUTER : random.chance(0.05) ? NIGHT_SHIFT : OCCASIONAL;
      const sharing = size === 1 ? 0 : card === 0 || random.chance(0.7) ? ALL : MORNINGS + random.below(2);
      const home = city.home(random);
      const hour = kind === NIGHT_SHIFT ? random.around(21, 0.3) : random.around(8, 0.55);
      const end = card + size;
      this.kinds.fill(kind, card, end);
      this.homes.fill(home, card, end);
      this.works.fill(city.destinationFrom(home, random), card, end);
      this.leaders.fill(card, card, end);
      this.leaveHome.fill(hour * HOUR, card, end);
      this.hoursAway.fill(random.around(10.3, 0.5), card, end);
      this.groups.fill(size > 1 ? ++this.groupCount : 0, card, end);
      this.sharing.fill(sharing, card, end);
      card = end;
    }
  }

  commutes(card: number): boolean {
    return this.kinds[card] !== OCCASIONAL;
  }

  /** A card's trips on one day, in time order. Day 0 is a Saturday. */
  plan(card: number, day: number, onTrip: OnTrip): void {
    const own = new Random(this.seed, 2, card, day);
    const leader = this.leaders[card];
    const sharing = this.sharing[card];
    const group = sharing === 0 ? own : new Random(this.seed, 3, leader, day);
    const apart = sharing === SOME_DAYS && group.chance(0.4);
    const random = apart ? own : group;
    const ride = (origin: number, destination: number, planned: number, chooser: Random): number => {
      const entered = Math.round(planned);
      const exited = entered + this.city.seconds(origin, destination, chooser);
      const jitter = (): number => (sharing === 0 ? 0 : own.below(2 * JITTER + 1) - JITTER);
      onTrip(origin, destination, entered + jitter(), exited + jitter());
      return exited;
    };
    const [home, work, kind] = [this.homes[card], this.works[card], this.kinds[card]];
    const isWorkday = (when: number): boolean => when >= 0 && when % 7 > 1;

    if (kind === NIGHT_SHIFT) {
      const worksNight = (night: number): boolean =>
        isWorkday(night) && new Random(this.seed, 4, card, night).chance(0.92);
      const morning = Math.max(5.6 * HOUR, this.leaveHome[card] + (this.hoursAway[card] - 24) * HOUR);
      if (worksNight(day - 1)) ride(work, home, own.around(morning + 900, 300), own);
      if (worksNight(day)) ride(home, work, own.around(this.leaveHome[card], 300), own);
    } else if (kind === COMMUTER && isWorkday(day) && random.chance(0.92)) {
      ride(home, work, random.around(this.leaveHome[card], 420), random);
      const evening = sharing === MORNINGS ? own : random;
      const leaves = evening.around(this.leaveHome[card] + this.hoursAway[card] * HOUR, 1500);
      if (evening.chance(0.08)) {
        const stop = this.city.destinationFrom(work, evening);
        const arrives = ride(work, stop, leaves, evening);
        if (stop !== home) ride(stop, home, arrives + HOUR * (0.5 + 1.5 * evening.next()), evening);
      } else ride(work, home, leaves, evening);
    } else {
      const leisure = sharing === MORNINGS ? own : random;
      if (!leisure.chance(kind === COMMUTER ? 0.16 : 0.125)) return;
      const place = this.city.destinationFrom(home, leisure);
      const arrives = ride(home, place, leisure.around(13.5 * HOUR, 2 * HOUR), leisure);
      if (leisure.chance(0.8)) ride(place, home, arrives + HOUR * (0.5 + 4 * leisure.next()), leisure);
    }
  }
}
