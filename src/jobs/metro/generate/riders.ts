import { Random } from '../../../columns/random.js';
import { SECOND } from '../../../columns/time/units.js';
import type { City } from './city.js';

export const KINDS = ['commuter', 'night_shift', 'occasional'];
const [COMMUTER, NIGHT_SHIFT, OCCASIONAL] = [0, 1, 2];

/** Which of their trips the members of a group make together. */
export const SHARING = ['', 'all', 'mornings', 'some_days', 'weekends', 'parting'];
const [ALL, MORNINGS, SOME_DAYS, WEEKENDS, PARTING] = [1, 2, 3, 4, 5];

const HOUR = 3600;
/** Companions pass a gate within this many seconds of their leader's plan, either way. */
const JITTER = 15;

/** The share of riders who go to matches, and where those are played. */
const [FANS, STADIUM] = [0.08, 0];

/** Seconds are counted from the midnight of the day planned. `gate` is from 0 to 1, along the row of gates. */
export type OnTrip = (
  origin: number,
  destination: number,
  entered: number,
  exited: number,
  gate: number,
) => void;

export interface RiderSettings {
  readonly seed: number;
  readonly days: number;
  readonly couples?: number;
  /** In microseconds. */
  readonly companionGap?: number;
  readonly headway?: number;
  readonly matches?: number;
  readonly gates?: number;
}

/** Everyone's habits. A companion's are those of the group's first card, its leader. */
export class Riders {
  readonly kinds: Uint8Array;
  readonly homes: Uint8Array;
  readonly works: Uint8Array;
  /** From 1; 0 for those who ride alone. */
  readonly groups: Int32Array;
  readonly sharing: Uint8Array;
  groupCount = 0;
  private readonly seed: number;
  private readonly leaders: Int32Array;
  private readonly leaveHome: Int32Array;
  private readonly hoursAway: Float32Array;

  constructor(
    readonly count: number,
    private readonly city: City,
    private readonly settings: RiderSettings,
  ) {
    const { seed, couples } = settings;
    this.seed = seed;
    [this.kinds, this.homes, this.works, this.sharing] = Array.from(
      { length: 4 },
      () => new Uint8Array(count),
    );
    [this.groups, this.leaders, this.leaveHome] = Array.from({ length: 3 }, () => new Int32Array(count));
    this.hoursAway = new Float32Array(count);
    const random = new Random(seed, 1);
    for (let card = 0; card < count;) {
      const wanted =
        card === 0 || random.chance(couples === undefined ? 0.01 : couples / 2.4)
          ? random.chance(0.75)
            ? 2
            : 3 + random.below(3)
          : 1;
      const size = Math.min(wanted, count - card);
      const isVaried = size > 1 && couples !== undefined;
      const commutes = isVaried ? random.chance(0.85) : size > 1 || random.chance(0.54);
      const kind = commutes ? COMMUTER : !isVaried && random.chance(0.05) ? NIGHT_SHIFT : OCCASIONAL;
      const sharing = size === 1 ? 0 : this.sharingOf(card, kind, random);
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
      for (card++; card < end; card++) {
        if (sharing >= WEEKENDS) this.works[card] = city.destinationFrom(home, random);
        if (sharing === WEEKENDS) this.leaveHome[card] = HOUR * random.around(8, 0.55);
      }
    }
  }

  private sharingOf(leader: number, kind: number, random: Random): number {
    if (this.settings.couples !== undefined) return kind === COMMUTER ? ALL + random.below(5) : ALL;
    return leader === 0 || random.chance(0.7) ? ALL : MORNINGS + random.below(2);
  }

  commutes(card: number): boolean {
    return this.kinds[card] !== OCCASIONAL;
  }

  /** A card's trips on one day, in time order. Day 0 is a Saturday. */
  plan(card: number, day: number, onTrip: OnTrip): void {
    const own = new Random(this.seed, 2, card, day);
    const { days, matches = 0 } = this.settings;
    const hasMatch = Math.floor(((day + 1) * matches) / days) > Math.floor((day * matches) / days);
    const isFan = hasMatch && this.homes[card] !== STADIUM && new Random(this.seed, 7, card).chance(FANS);
    if (!isFan) return this.planUsual(card, day, own, onTrip);
    let last = 0;
    this.planUsual(card, day, own, (...trip) => {
      last = trip[3];
      onTrip(...trip);
    });
    const leaves = Math.round(21.75 * HOUR + 480 * Math.exp(own.around(0, 0.55)));
    if (last < leaves && own.chance(0.85))
      onTrip(
        STADIUM,
        this.homes[card],
        leaves,
        this.exitOf(STADIUM, this.homes[card], leaves, day, own),
        own.next(),
      );
  }

  private exitOf(origin: number, destination: number, entered: number, day: number, random: Random): number {
    const {
      city,
      seed,
      settings: { headway },
    } = this;
    if (headway === undefined) return entered + city.seconds(origin, destination, random);
    const lateness = new Random(seed, 8, origin, day, Math.floor(entered / HOUR)).around(0, 20);
    return city.exitByTrain(origin, destination, entered, headway / SECOND, lateness, random);
  }

  /** The seconds between a companion's tap and the leader's plan. */
  private jitter(card: number, own: Random): number {
    const { companionGap } = this.settings;
    if (companionGap === undefined) return own.below(2 * JITTER + 1) - JITTER;
    const gap = (companionGap / SECOND) * Math.exp(own.around(0, 0.9));
    return card === this.leaders[card] ? 0 : Math.round(own.chance(0.5) ? gap : -gap);
  }

  private planUsual(card: number, day: number, own: Random, onTrip: OnTrip): void {
    const leader = this.leaders[card];
    const sharing = this.sharing[card];
    const group = sharing === 0 ? own : new Random(this.seed, 3, leader, day);
    const apart = sharing === SOME_DAYS ? group.chance(0.4) : sharing === WEEKENDS && day % 7 > 1;
    const onlyMornings = sharing === MORNINGS || sharing === PARTING;
    const random = apart ? own : group;
    const ride = (origin: number, destination: number, planned: number, chooser: Random): number => {
      const entered = Math.round(planned);
      const exited = this.exitOf(origin, destination, entered, day, chooser);
      const jitter = (): number => (sharing === 0 ? 0 : this.jitter(card, own));
      const gate = this.settings.gates ? (chooser.next() + (own.chance(0.3) ? own.next() : 0)) % 1 : 0;
      onTrip(origin, destination, entered + jitter(), exited + jitter(), gate);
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
      const evening = onlyMornings ? own : random;
      const leaves = evening.around(this.leaveHome[card] + this.hoursAway[card] * HOUR, 1500);
      if (evening.chance(0.08)) {
        const stop = this.city.destinationFrom(work, evening);
        const arrives = ride(work, stop, leaves, evening);
        if (stop !== home) ride(stop, home, arrives + HOUR * (0.5 + 1.5 * evening.next()), evening);
      } else ride(work, home, leaves, evening);
    } else {
      const leisure = onlyMornings ? own : random;
      if (!leisure.chance(sharing === WEEKENDS && !apart ? 0.4 : kind === COMMUTER ? 0.16 : 0.125)) return;
      const place = this.city.destinationFrom(home, leisure);
      const arrives = ride(home, place, leisure.around(13.5 * HOUR, 2 * HOUR), leisure);
      if (leisure.chance(0.8)) ride(place, home, arrives + HOUR * (0.5 + 4 * leisure.next()), leisure);
    }
  }
}
