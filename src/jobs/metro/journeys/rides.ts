import type { Texts } from '../../../columns/texts.js';
import { Clock } from '../../../columns/time/clock.js';
import type { Task } from '../../../engine/engine.js';
import { groupRecords, type Groups } from '../../../table/keyed.js';
import type { RejectLog } from '../../../table/rejects.js';
import { cardsOf, legReaderOf, recordShapeOf, rejecter, type TripParams } from '../read/card-trips.js';
import { DESTINATION_INFERRED, Legs, NO_RECORD } from '../read/legs.js';
import type { Service } from '../read/modes.js';
import { RECORDS } from '../read/records.js';
import { serviceDay } from '../read/rules.js';
import { UNKNOWN_STATION } from '../read/stations.js';

export interface RideParams extends TripParams {
  readonly servicesOfPiece: Service[][];
}

/** A boarding, by any mode. */
export interface Ride {
  readonly service: Service;
  readonly day: number;
  readonly origin: number;
  readonly entered: number;
  /** NaN if the exit was not recorded. */
  readonly exited: number;
  destination: number;
  isInferred: boolean;
}

export const isKnown = (station: number): boolean => station !== UNKNOWN_STATION;

/** One mode, however it is spelled. */
export const modeOf = ({ isMetro, mode }: Service): string => (isMetro ? 'metro' : mode.toLowerCase());

/** Gives each card's rides, in time order. */
export class CardRides {
  readonly clock: Clock;
  private readonly legs = new Legs();

  constructor(private readonly params: RideParams) {
    this.clock = new Clock(params.zone);
  }

  forEach(task: Task, log: RejectLog, onCard: (cards: Texts, card: number, rides: Ride[]) => void): void {
    const [{ params, legs }, reader] = [this, legReaderOf(this.params)];
    for (const groups of groupRecords(task, RECORDS, recordShapeOf(params))) {
      const [cards, services] = [cardsOf(params, groups), this.servicesOf(groups)];
      const reject = rejecter(params, log, groups, cards);
      reader.load(groups);
      for (let card = 0; card < cards.count; card++) {
        reader.read(groups.starts[card], groups.starts[card + 1], legs, (record) =>
          reject(card, record, 'duplicate'),
        );
        const rides: Ride[] = [];
        for (let leg = 0; leg < legs.count; leg++) {
          const ride = this.rideOf(
            leg,
            services,
            (record, reason) => record === NO_RECORD || reject(card, record, reason),
          );
          if (ride) rides.push(ride);
        }
        if (rides.length > 0) onCard(cards, card, rides);
      }
    }
  }

  private rideOf(
    leg: number,
    services: Service[],
    reject: (record: number, reason: string) => unknown,
  ): Ride | undefined {
    const [{ legs }, { rules }] = [this, this.params];
    const [entry, exit, entered] = [legs.entryRecords[leg], legs.exitRecords[leg], legs.entered[leg]];
    const service = services[entry];
    // Taps that are hours apart, or of two modes, belong to two rides.
    const isBroken =
      exit !== NO_RECORD &&
      (entry === NO_RECORD ||
        modeOf(services[exit]) !== modeOf(service) ||
        legs.exited[leg] - entered > rules.maxTrip);
    if (isBroken) reject(exit, 'unpaired');
    const [destination, exited] = isBroken
      ? [UNKNOWN_STATION, NaN]
      : [legs.destinations[leg], legs.exited[leg]];
    const faults: [boolean, string][] = [
      [Number.isNaN(entered), 'unpaired'],
      [exited < entered, 'exit_before_entry'],
      [isKnown(destination) && destination === legs.origins[leg] && service.isMetro, 'same_station'],
      [exited - entered > rules.maxTrip, 'too_long'],
    ];
    const fault = faults.find(([applies]) => applies)?.[1];
    if (fault) {
      for (const record of isBroken ? [entry] : [entry, exit]) reject(record, fault);
      return undefined;
    }
    const origin = service.hasNoStop ? UNKNOWN_STATION : legs.origins[leg];
    return {
      service,
      day: serviceDay(this.clock.local(entered), rules),
      origin,
      entered,
      exited,
      destination,
      isInferred: legs.inferred[leg] === DESTINATION_INFERRED,
    };
  }

  /** By record. */
  private servicesOf({ batches, count }: Groups): Service[] {
    const [services, { service }] = [new Array<Service>(count), recordShapeOf(this.params).payload];
    for (const { piece, view, payloads, places } of batches)
      places.forEach(
        (place, at) =>
          (services[place] = this.params.servicesOfPiece[piece][service.get(view, payloads[at])]),
      );
    return services;
  }
}
