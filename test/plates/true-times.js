import { City, madeUpRoads } from '../../dist/jobs/plates/generate/city.js';
import { driveDay } from '../../dist/jobs/plates/generate/traffic.js';

const FIRST_DAY = Date.UTC(2023, 11, 4);

/** For a row of `plates times`, the median of all the generator's drives in its interval of so many hours, if it has any. */
export function trueTimes({ vehicles, days, seed }, hours) {
  const [roads, cells] = [madeUpRoads(seed), new Map()];
  const city = new City(roads);
  const cameras = { clockErrors: new Int32Array(roads.cameras.length), missed: 0.1, repeats: 0.01 };
  for (let day = 0; day < days; day++) {
    driveDay(city, vehicles, day, seed, cameras, (from, to, second, taken) => {
      const key = `${[from, to].map((site) => roads.cameras[city.cameras[site]])},${Math.floor((24 * day + second / 3600) / hours)}`;
      if (!cells.get(key)?.push(taken)) cells.set(key, [taken]);
    });
  }
  return ({ from, to, time }) => {
    const times = cells
      .get(`${from},${to},${(Date.parse(`${time}Z`) - FIRST_DAY) / 3_600_000 / hours}`)
      ?.sort((a, b) => a - b);
    return times && (times[(times.length - 1) >> 1] + times[times.length >> 1]) / 2;
  };
}
