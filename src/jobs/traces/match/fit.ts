import { unpack } from '../../../columns/block.js';
import { median } from '../../../columns/median.js';
import { type Dataset, kernel } from '../../../engine/engine.js';
import { inputError } from '../../../errors.js';
import { type OffsetName, withOffset, withoutOffset } from '../../../geo/china.js';
import type { Path } from '../../../geo/geometry.js';
import { Nearby } from '../../../geo/roads/nearby.js';
import type { Run } from '../../../run/run.js';
import { ROADS, type Roads } from '../read/roads.js';

// Fixes that are 500 m off still lie near some street of a city, and would be matched to the wrong ones.

/** Undefined stands for WGS 84, and for any system that has been moved there. */
type Offset = OffsetName | undefined;

const OFFSETS: Offset[] = [undefined, 'gcj02', 'bd09'];
/** With fewer places, chance could fit as well. */
const LEAST_PLACES = 10;
/** Of the median metres to a road: one that is good enough, and how many times better another must be. */
const [GOOD_FIT, FAR_BETTER] = [8, 2.5];

const moved = (path: Path, from: Offset, to: Offset): Path => {
  const plain = from ? withoutOffset(from, path) : path;
  return to ? withOffset(to, plain) : plain;
};

/** For each path, the median metres from its positions to a road, or Infinity. */
export const measureFits = kernel<{ paths: Path[] }, number[]>(
  import.meta.url,
  'measureFits',
  ({ paths }) =>
    (task) => {
      const [block] = task.blocks(ROADS);
      const nearby = new Nearby(unpack<Roads>(block));
      return paths.map((path) => {
        const distances = Float64Array.from({ length: path.length / 2 }, (_, at) =>
          nearby.distanceFrom(path[2 * at], path[2 * at + 1]),
        );
        return median(distances, 0, distances.length);
      });
    },
);

/** Stops if the fixes would lie far nearer to the roads, were either in another of China's systems. */
export async function requireFit(
  run: Run,
  sample: Path,
  roads: Dataset,
  systems: { fixes: Offset; roads: Offset },
): Promise<void> {
  if (sample.length < 2 * LEAST_PLACES) return;
  const others = (own: Offset): Offset[] => OFFSETS.filter((offset) => offset !== own);
  const readings = [
    ...others(systems.fixes).map((offset) => ({
      remedy: `the fixes are in ${offset ?? 'wgs84'}. Give --crs ${offset ?? 'wgs84'}`,
      path: moved(moved(sample, undefined, systems.fixes), offset, undefined),
    })),
    ...others(systems.roads).map((offset) => ({
      remedy: `the roads are in ${offset ?? 'wgs84'}. Give --roads-crs ${offset ?? 'wgs84'}`,
      path: moved(moved(sample, undefined, offset), systems.roads, undefined),
    })),
  ];
  const paths = [sample, ...readings.map(({ path }) => path)];
  const { results } = await run.engine.group('fit', measureFits, { paths }, { inputs: { [ROADS]: roads } });
  const [present, ...fits] = results[0];
  const best = Math.min(...fits);
  if (present <= GOOD_FIT || !(present > FAR_BETTER * best)) return;
  const remedies = readings.filter((_, at) => fits[at] <= best + 1).map(({ remedy }) => remedy);
  const now = present < Infinity ? `${Math.round(present)} m from a road` : 'near no road';
  throw inputError(
    `The fixes and the roads seem to be in different coordinate systems. A typical fix is ${now}, but would be within ${Math.ceil(best)} m of one if\n` +
      remedies.map((remedy) => `  ${remedy}`).join(', or if\n'),
  );
}
