import type { RecordLayout } from '../../../columns/record.js';
import { Dictionary, type Texts } from '../../../columns/texts.js';
import { Clock } from '../../../columns/time/clock.js';
import { HOUR } from '../../../columns/time/units.js';
import type { Task } from '../../../engine/engine.js';
import { groupRecords, type Groups, type RecordShape } from '../../../table/keyed.js';
import { RejectLog, type Tally } from '../../../table/rejects.js';
import { pseudonyms } from '../../../table/values/pseudonym.js';
import { NO_GATE } from './gates.js';
import { Imputer } from './impute.js';
import { faultOf, Legs, NO_RECORD, type TripColumns } from './legs.js';
import { type LegReader, TapPairer } from './pairing.js';
import { type Extras, RECORDS, tapRecord, tripRecord } from './records.js';
import type { TripRules } from './rules.js';
import { UNKNOWN_STATION } from './stations.js';
import { TripSorter } from './trip-rows.js';

/** What a kernel needs in order to turn its partition's records into trips. */
export interface TripParams extends Extras {
  readonly shape: 'taps' | 'trips';
  readonly rules: TripRules;
  readonly zone?: string;
  readonly stations: string[];
  readonly stationsOfPiece: Uint16Array[];
  readonly listRejects: boolean;
  /** Replaces ids by pseudonyms under this key. */
  readonly key?: string;
  /** Fills missing ends, and tests itself on one known end in so many. */
  readonly imputeTestEvery?: number;
  /** The cards whose trips are to be returned. */
  readonly watched: readonly string[];
  /** Keeps a tap with no partner, as a trip that lacks an end. */
  readonly keepsLoneTaps?: boolean;
  /** Trips are given between these, in place of stations. */
  readonly places?: Places;
  /** Counts the trips for a report. */
  readonly surveys?: boolean;
}

/** The zones that stations lie in, or the stations of a network. */
export interface Places {
  /** By station. A trip with an end that has `UNKNOWN_STATION` here is rejected for `reason`. */
  readonly ofStation: Uint16Array;
  readonly reason: string;
  /** By origin and destination, 0 where there is no way between two places. */
  readonly reach?: Uint8Array[];
}

/** Routes are their origin, shifted by 16 bits, and their destination. */
export interface Survey {
  readonly hours: number[];
  readonly routes: Map<number, number>;
  /** From home to work, for `commutes` to fill in. */
  readonly commutes: Map<number, number>;
}

/** Takes a time on the local clock. */
export function countHour(hours: number[], wall: number): void {
  hours[((Math.floor(wall / HOUR) % 24) + 24) % 24]++;
}

export function countRoute(routes: Map<number, number>, origin: number, destination: number): void {
  const route = (origin << 16) | destination;
  routes.set(route, (routes.get(route) ?? 0) + 1);
}

export interface TripsResult {
  readonly rejected: Tally;
  readonly counts: Tally;
  readonly watched: [id: string, trips: TripColumns][];
  readonly survey?: Survey;
  /** Whether any row that made no trip has an exit. */
  readonly hasExits?: boolean;
  /** The stations that have cost a trip, for being in no place. */
  readonly outside?: number[];
}

export const recordShapeOf = (
  params: Pick<TripParams, 'shape' | 'listRejects'> & Extras,
): RecordShape & { payload: RecordLayout<'gate' | 'service'> } => ({
  payload: (params.shape === 'taps' ? tapRecord : tripRecord)(params),
  listRejects: params.listRejects,
});

/** The ids as outputs show them, unless they are not needed. */
export const cardsOf = ({ key }: TripParams, { keys }: Groups, areNeeded = true): Texts =>
  key !== undefined && areNeeded ? pseudonyms(key, keys) : keys;

/** Rejects a card's records. Under pseudonyms, only its own is listed. */
export const rejecter =
  (
    { key, listRejects }: TripParams,
    log: RejectLog,
    groups: Groups,
    cards: Texts,
  ): ((card: number, record: number, reason: string) => void) =>
  (card, record, reason) =>
    groups.reject(log, record, reason, key !== undefined && listRejects ? cards.string(card) : undefined);

export const legReaderOf = ({
  shape,
  stationsOfPiece,
}: Pick<TripParams, 'shape' | 'stationsOfPiece'>): LegReader =>
  new (shape === 'taps' ? TapPairer : TripSorter)(stationsOfPiece);

/** `trips` holds the trips of `cards[card]` in time order, until the next call. */
export type OnCard = (cards: Texts, card: number, trips: Legs, survey?: Survey) => void;

/** The first half of every `metro` kernel that follows reading: each card's trips, by the rules. */
export class CardTrips {
  readonly clock: Clock;
  private readonly shape: ReturnType<typeof recordShapeOf>;
  private readonly reader: LegReader;
  private readonly watched: Dictionary;
  private readonly legs = new Legs();
  private loneTaps = 0;
  private hasExits = false;
  private readonly outside = new Set<number>();

  constructor(private readonly params: TripParams) {
    this.clock = new Clock(params.zone);
    this.shape = recordShapeOf(params);
    this.reader = legReaderOf(params);
    this.watched = Dictionary.of(params.watched);
  }

  /** Calls `onCard` for each card of the task's partition that has a trip. */
  forEach(task: Task, onCard: OnCard): TripsResult {
    const { legs } = this;
    const { listRejects, imputeTestEvery, rules } = this.params;
    const log = new RejectLog(task, listRejects);
    const imputer =
      imputeTestEvery === undefined ? undefined : new Imputer(rules, this.clock, imputeTestEvery);
    const counts: Tally = { cards: 0, trips: 0 };
    [this.loneTaps, this.hasExits] = [0, false];
    this.outside.clear();
    const watched: TripsResult['watched'] = [];
    const survey = this.params.surveys
      ? { hours: new Array<number>(24).fill(0), routes: new Map(), commutes: new Map() }
      : undefined;
    let inferred = 0;
    for (const groups of groupRecords(task, RECORDS, this.shape)) {
      const cards = cardsOf(this.params, groups);
      let card = 0;
      const rejectOfCard = rejecter(this.params, log, groups, cards);
      const reject = (record: number, reason: string): void => rejectOfCard(card, record, reason);
      const onRepeat = (record: number): void => reject(record, 'duplicate');
      this.reader.load(groups);
      const gates = this.params.hasGates ? this.gatesOf(groups) : undefined;
      for (; card < cards.count; card++) {
        this.reader.read(groups.starts[card], groups.starts[card + 1], legs, onRepeat);
        imputer?.fill(legs);
        if (gates)
          for (let leg = 0; leg < legs.count; leg++)
            legs.gates[leg] = gates[legs.entryRecords[leg]] ?? NO_GATE;
        this.keepTrips(reject);
        if (this.watched.count > 0 && this.watched.has(cards, card))
          watched.push([cards.string(card), legs.copy()]);
        if (legs.count === 0) continue;
        counts.cards++;
        counts.trips += legs.count;
        if (imputer) for (let trip = 0; trip < legs.count; trip++) inferred += Math.sign(legs.inferred[trip]);
        if (survey) this.addTo(survey);
        onCard(cards, card, legs, survey);
      }
    }
    if (this.params.keepsLoneTaps)
      [counts.trips, counts.lone_taps] = [counts.trips - this.loneTaps, this.loneTaps];
    return {
      rejected: log.finish(),
      counts: imputer ? { ...counts, inferred, ...imputer.counts } : counts,
      watched,
      survey,
      hasExits: this.hasExits,
      outside: [...this.outside],
    };
  }

  private gatesOf({ batches, count }: Groups): Uint16Array {
    const [gates, { gate }] = [new Uint16Array(count), this.shape.payload];
    for (const { view, payloads, places } of batches)
      places.forEach((place, at) => (gates[place] = gate.get(view, payloads[at])));
    return gates;
  }

  private addTo({ hours, routes }: Survey): void {
    const { legs, clock } = this;
    for (let trip = 0; trip < legs.count; trip++) {
      countHour(hours, clock.local(legs.knownTime(trip)));
      countRoute(routes, legs.origins[trip], legs.destinations[trip]);
    }
  }

  /** Turns a trip's stations into places, or gives the reason that it cannot. */
  private place(leg: number, { ofStation, reason, reach }: Places): string | undefined {
    const { origins, destinations } = this.legs;
    const from = ofStation[origins[leg]];
    const to = ofStation[destinations[leg]];
    if (from === UNKNOWN_STATION) this.outside.add(origins[leg]);
    if (to === UNKNOWN_STATION) this.outside.add(destinations[leg]);
    if (from === UNKNOWN_STATION || to === UNKNOWN_STATION) return reason;
    if (reach?.[from][to] === 0) return from === to ? 'same_station' : 'no_route';
    origins[leg] = from;
    destinations[leg] = to;
    return undefined;
  }

  private keepTrips(reject: (record: number, reason: string) => void): void {
    const [{ legs, clock }, { rules, places }] = [this, this.params];
    let kept = 0;
    for (let leg = 0; leg < legs.count; leg++) {
      const fault = faultOf(legs, leg, rules, clock) ?? (places && this.place(leg, places));
      if (fault === undefined) {
        legs.move(leg, kept++);
        continue;
      }
      this.hasExits ||= !Number.isNaN(legs.exited[leg]);
      if (fault === 'unpaired' && this.params.keepsLoneTaps && legs.hasStation(leg)) {
        legs.move(leg, kept++);
        this.loneTaps++;
      } else {
        if (legs.entryRecords[leg] !== NO_RECORD) reject(legs.entryRecords[leg], fault);
        if (legs.exitRecords[leg] !== NO_RECORD) reject(legs.exitRecords[leg], fault);
      }
    }
    legs.count = kept;
  }
}
