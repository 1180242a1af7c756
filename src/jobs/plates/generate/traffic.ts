import { IntList } from '../../../columns/lists.js';
import { Random } from '../../../columns/random.js';
import type { City } from './city.js';

export const DAY_SECONDS = 86_400;

/** Roads are this much longer than the straight line. */
const WINDING = 1.25;
const TAXI_SHARE = 0.01;
/** Trips end before the day does, with room for a wrong clock. */
const LAST_SECOND = DAY_SECONDS - 1200;

export interface Cameras {
  /** By camera: the seconds that its clock is ahead. */
  readonly clockErrors: Int32Array;
  readonly missed: number;
  readonly repeats: number;
}

/** Three lists: each read's second of the day, its vehicle and its site. */
export type DayReads = Record<'seconds' | 'vehicles' | 'sites', IntList>;

/** When a vehicle sets out, and where to. It ends its day at home. */
function tripsOf(
  city: City,
  home: number,
  work: number,
  isTaxi: boolean,
  day: number,
  random: Random,
): [hour: number, to: number][] {
  const errand = (hour: number): [number, number] => [hour, city.destination(home, random)];
  if (isTaxi)
    return [...Array.from({ length: 14 }, (_, trip) => errand(6 + trip + random.next())), [21, home]];
  if (day % 7 < 5 && random.chance(0.7)) {
    const leaves = random.around(17.8, 0.9);
    return [
      [random.around(7.7, 0.7), work],
      ...(random.chance(0.25) ? [errand(leaves)] : []),
      [leaves + random.next(), home],
    ];
  }
  const leaves = 7 + 12 * random.next();
  return random.chance(0.6) ? [errand(leaves), [leaves + 3 * random.next(), home]] : [];
}

/** One day's reads, vehicle by vehicle. `onDrive` is told the truth of each drive between two sites. */
export function driveDay(
  city: City,
  vehicles: number,
  day: number,
  seed: number,
  { clockErrors, missed, repeats }: Cameras,
  onDrive?: (from: number, to: number, second: number, taken: number) => void,
): DayReads {
  const reads = { seconds: new IntList(), vehicles: new IntList(), sites: new IntList() };
  for (let vehicle = 0; vehicle < vehicles; vehicle++) {
    const [habits, random] = [new Random(seed, 2, vehicle), new Random(seed, 3, vehicle, day)];
    const home = habits.below(city.cameras.length);
    let [site, second] = [home, 0];
    const pass = (): void => {
      for (let copy = 0; copy === 0 ? !random.chance(missed) : random.chance(repeats); copy++) {
        reads.seconds.push(Math.floor(second) + Math.min(copy, 3) + clockErrors[city.cameras[site]]);
        reads.vehicles.push(vehicle);
        reads.sites.push(site);
      }
    };
    for (const [hour, to] of tripsOf(
      city,
      home,
      city.destination(home, habits),
      habits.chance(TAXI_SHARE),
      day,
      random,
    )) {
      second = Math.max(hour * 3600, second + 300);
      const pace = 6 + 8 * random.next();
      while (site !== to) {
        const next = city.next(site, to, random);
        const metres = WINDING * city.distance(site, next);
        // Long stretches are open road, and short ones have traffic lights.
        const taken =
          metres / ((pace + Math.min(18, metres / 400)) * (0.8 + 0.4 * random.next())) +
          (random.chance(0.3) ? 60 * random.next() : 0);
        if (second + taken > LAST_SECOND) break;
        onDrive?.(site, next, second, taken);
        [site, second] = [next, second + taken];
        pass();
      }
    }
  }
  return reads;
}
