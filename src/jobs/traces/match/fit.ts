import { unpack } from '../../../columns/block.js';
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
/** In metres from a road: a place that is on it, and one that is clearly not. */
const [ON_ROAD, OFF_ROAD] = [15, 30];
/** Fewer places could fit by chance: of all the fixes, and of some vehicles among others. */
const [LEAST_PLACES, LEAST_OF_SOME] = [10, 50];

const moved = (path: Path, from: Offset, to: Offset): Path => {
  const plain = from ? withoutOffset(from, path) : path;
  return to ? withOffset(to, plain) : plain;
};

/** For each path, the metres from each of its positions to a road, or Infinity. */
export const measureFits = kernel<{ paths: Path[] }, number[][]>(
  import.meta.url,
  'measureFits',
  ({ paths }) =>
    (task) => {
      const [block] = task.blocks(ROADS);
      const nearby = new Nearby(unpack<Roads>(block));
      return paths.map((path) =>
        Array.from({ length: path.length / 2 }, (_, at) =>
          nearby.distanceFrom(path[2 * at], path[2 * at + 1]),
        ),
      );
    },
);

const isFarMore = (count: number, other: number): boolean => count > 3 * other + 2 * Math.sqrt(count);

/** Stops if far more of the fixes would be on the roads, were either in another of China's systems. */
export async function requireFit(
  run: Run,
  sample: Path,
  roads: Dataset,
  systems: { fixes: Offset; roads: Offset },
): Promise<void> {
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
  const [present, ...alternatives] = results[0];
  const movedOnto = (from: number[], to: number[]): number =>
    from.filter((metres, at) => metres > OFF_ROAD && to[at] < ON_ROAD).length;
  const gains = alternatives.map((other) => movedOnto(present, other));
  const [most, now] = [Math.max(...gains), present.filter((metres) => metres < ON_ROAD).length];
  const found = `Of ${present.length} places with fixes, ${now} are on a road, and ${most} others would be if\n`;
  const lost = movedOnto(alternatives[gains.indexOf(most)], present);
  if (most >= Math.max(LEAST_PLACES, present.length / 20) && isFarMore(most, lost)) {
    const remedies = readings.filter((_, at) => gains[at] >= 0.9 * most).map(({ remedy }) => `  ${remedy}`);
    throw inputError(
      `The fixes and the roads seem to be in different coordinate systems. ${found}${remedies.join(', or if\n')}`,
    );
  }
  // The worst reading shows what chance gives.
  if (most >= Math.max(LEAST_OF_SOME, now / 4) && isFarMore(most, Math.min(...gains)))
    throw inputError(
      `The vehicles seem to be in different coordinate systems. ${found}  ${readings[gains.indexOf(most)].remedy} to those vehicles alone. --vehicles chooses some.`,
    );
}
