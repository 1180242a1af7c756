import { Random } from '../../../columns/random.js';
import { clamp, groupByKey } from '../../../columns/sort.js';
import type { RoadNetwork } from '../../../geo/roads/network.js';
import { RoadWalk } from './road-walk.js';
import type { Timetable } from './timetable.js';

const CITY_METRES = 30_000;
const TOP_SPEED = 22;
export const LAST_SECOND = 25 * 3600;

interface Car {
  readonly vehicle: number;
  readonly end: number;
  readonly parksFrom: number;
  readonly parksUntil: number;
  waitsUntil: number;
  x: number;
  y: number;
  east: number;
  north: number;
  speed: number;
}

export type Report = (vehicle: number, second: number, x: number, y: number, speed: number) => void;

/** Cars on given roads, or else on a grid of streets. They wait at traffic lights, and are moved a second at a time. */
export class Traffic {
  second = 0;
  cars: Car[] = [];
  private readonly random: Random;
  private readonly departures: { starts: Int32Array; order: Int32Array };
  /** Where each vehicle was left. */
  private readonly places: Float64Array;
  private readonly walk?: RoadWalk;

  constructor(
    private readonly timetable: Timetable,
    seed: number,
    roads?: RoadNetwork,
  ) {
    const random = (this.random = new Random(seed, 2));
    this.departures = groupByKey(timetable.starts, LAST_SECOND);
    this.places = Float64Array.from({ length: 2 * timetable.ids.count }, () =>
      random.around(CITY_METRES / 2, CITY_METRES / 8),
    );
    this.walk = roads && new RoadWalk(roads, timetable.ids.count, new Random(seed, 4));
  }

  /** The most fixes that the next second can have. */
  get nextCount(): number {
    const { starts } = this.departures;
    return this.cars.length + starts[this.second + 1] - starts[this.second];
  }

  step(report: Report): void {
    const { cars, second, places } = this;
    const { starts, order } = this.departures;
    for (let at = starts[second]; at < starts[second + 1]; at++) cars.push(this.depart(order[at]));
    let driving = 0;
    for (const car of cars) {
      report(car.vehicle, second, car.x, car.y, car.speed);
      if (second + 1 < car.end) this.drive((cars[driving++] = car));
      else places.set([car.x, car.y], 2 * car.vehicle);
    }
    cars.length = driving;
    this.second++;
  }

  private depart(trip: number): Car {
    const { vehicles, points, parked } = this.timetable;
    const vehicle = vehicles[trip];
    const parksFrom = this.second + ((points[trip] - parked[trip]) >> 1);
    const [east, north] = [
      [1, 0],
      [0, 1],
      [-1, 0],
      [0, -1],
    ][this.random.below(4)];
    const [x, y] = this.walk?.drive(vehicle, 0) ?? this.places.subarray(2 * vehicle);
    const end = this.second + points[trip];
    return {
      vehicle,
      end,
      parksFrom,
      parksUntil: parksFrom + parked[trip],
      waitsUntil: 0,
      x,
      y,
      east,
      north,
      speed: 0.5,
    };
  }

  private drive(car: Car): void {
    const { second, random } = this;
    const chance = random.next();
    if (second < car.waitsUntil || (second >= car.parksFrom && second < car.parksUntil)) car.speed = 0;
    else if (chance < 0.004) car.waitsUntil = second + 5 + random.below(25);
    else if (chance < 0.012)
      [car.east, car.north] = chance < 0.008 ? [car.north, -car.east] : [-car.north, car.east];
    else car.speed = clamp(car.speed + 3 * chance - 1.2, 3, TOP_SPEED);
    if (this.walk) return void ([car.x, car.y] = this.walk.drive(car.vehicle, car.speed));
    // Streets are not quite straight.
    car.x += car.speed * (car.east + 0.03 * chance * car.north);
    car.y += car.speed * (car.north + 0.03 * chance * car.east);
  }
}
