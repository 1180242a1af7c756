import { Random } from '../../../columns/random.js';
import { firstWhere } from '../../../columns/sort.js';
import { rideTimes } from './lines.js';

const FIRST_CHARACTERS = [...'青云松柳石金银白红新长永安'];
const SECOND_CHARACTERS = [...'湖桥岭塘港园门溪坪湾林田岗'];

/** Draws from a list in which the k-th item is chosen in proportion to 1 / (k + flatness). */
function skewedChoice(items: number[], flatness: number): (random: Random) => number {
  let total = 0;
  const upTo = items.map((_, rank) => (total += 1 / (rank + flatness)));
  return (random) => {
    const drawn = random.next() * total;
    return items[firstWhere(0, items.length - 1, (at) => upTo[at] > drawn)];
  };
}

function shuffled(count: number, random: Random): number[] {
  const items = Array.from({ length: count }, (_, item) => item);
  for (let i = count - 1; i > 0; i--) {
    const other = random.below(i + 1);
    [items[i], items[other]] = [items[other], items[i]];
  }
  return items;
}

/** A made-up network. A few stations draw much of the work and the outings. */
export class City {
  readonly names = FIRST_CHARACTERS.flatMap((first) => SECOND_CHARACTERS.map((second) => first + second));
  readonly home: (random: Random) => number;
  private readonly centre: (random: Random) => number;
  readonly kilometres: [number, number][];
  private readonly onLines?: number[][];

  /** With `homes`, everyone lives at so many stations. Without lines, trains go straight. */
  constructor(seed: number, homes: number | undefined, hasLines: boolean) {
    const random = new Random(seed, 0);
    this.kilometres = this.names.map(() => [random.around(0, 8), random.around(0, 5)]);
    this.onLines = hasLines ? rideTimes(this.kilometres) : undefined;
    this.home = skewedChoice(shuffled(this.names.length, random).slice(0, homes), 15);
    this.centre = skewedChoice(shuffled(this.names.length, random), 3);
  }

  destinationFrom(origin: number, random: Random): number {
    for (;;) {
      const station = this.centre(random);
      if (station !== origin) return station;
    }
  }

  /** Gate to gate: the ride, and a wait for the train. At most 75 minutes. */
  seconds(origin: number, destination: number, random: Random): number {
    return Math.round(this.ride(origin, destination) + 240 + 300 * random.next());
  }

  /** When someone comes out who takes the first train. All who take it alight together, and some walk faster. */
  exitByTrain(
    origin: number,
    destination: number,
    entered: number,
    headway: number,
    lateness: number,
    random: Random,
  ): number {
    const first = 37 * origin + lateness;
    const leaves = first + headway * Math.ceil((entered + 20 + 40 * random.next() - first) / headway);
    return Math.round(leaves + this.ride(origin, destination) + 60 + 55 * Math.exp(random.around(0, 0.45)));
  }

  private ride(origin: number, destination: number): number {
    if (this.onLines) return Math.min(this.onLines[origin][destination], 3900);
    const [from, to] = [this.kilometres[origin], this.kilometres[destination]];
    return Math.min(100 * Math.sqrt((from[0] - to[0]) ** 2 + (from[1] - to[1]) ** 2), 3900);
  }
}
