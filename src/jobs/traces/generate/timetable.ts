import { IntList } from '../../../columns/lists.js';
import { Random } from '../../../columns/random.js';
import { TextList, type Texts } from '../../../columns/texts.js';

const HOUR = 3600;
/** Longer than any usual `--gap`. */
const LEAST_REST = 15 * 60;

/** Who drives when. A trip has a fix every second, and times are seconds from midnight. */
export class Timetable {
  readonly ids: Texts;
  /** By trip, in the order of vehicle and time. */
  readonly vehicles: Int32Array;
  readonly starts: Int32Array;
  readonly points: Int32Array;
  /** The seconds for which it parks with its receiver on, half-way. */
  readonly parked: Int32Array;

  constructor(count: number, seed: number) {
    const random = new Random(seed, 1);
    const ids = new TextList();
    const [vehicles, starts, points, parked] = [0, 0, 0, 0].map(() => new IntList());
    for (let vehicle = 0; vehicle < count; vehicle++) {
      // As in the Cologne trace, a few ids are not numbers.
      ids.addString(`${100_000 + vehicle}${random.chance(0.03) ? `_${random.below(10)}` : ''}`);
      let start = Math.round(
        random.chance(0.6) ? random.around(8 * HOUR, HOUR) : random.around(13 * HOUR, 2 * HOUR),
      );
      for (let left = 1 + random.below(3); left > 0; left--) {
        const stay = random.chance(0.04) ? 360 + random.below(300) : 0;
        const length = 20 + random.below(420) + stay;
        vehicles.push(vehicle);
        starts.push(start);
        points.push(length);
        parked.push(stay);
        start += length + LEAST_REST + random.below(2 * HOUR);
      }
    }
    this.ids = ids.texts();
    [this.vehicles, this.starts, this.points, this.parked] = [vehicles, starts, points, parked].map((list) =>
      list.contents(),
    );
  }
}
