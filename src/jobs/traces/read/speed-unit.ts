import { MINUTE, SECOND } from '../../../columns/time/units.js';
import { SPEED_UNITS } from '../../../command/units.js';
import { distanceFor } from '../../../geo/distance.js';
import { firstPieces } from '../../../table/pieces.js';
import type { Source } from '../../../table/plan.js';
import { parsePeriod } from '../../../table/time/settle.js';
import { FixReader, type ReadFixesParams } from './fix-reader.js';

// Finds the unit of speeds that name none, from how fast the positions of the first rows move.

const UNITS = (['m/s', 'km/h', 'mph', 'knots'] as const).map((name) => SPEED_UNITS[name]);
/** A fleet's file may hold many rows before any vehicle's second. The second look is taken only then. */
const LOOKS = [2 ** 18, 2 ** 23];
const [FEW_STEPS, ENOUGH_STEPS] = [3, 30];
/** So many files are judged each by itself. The rest go by what these show together. */
const OWN_VERDICTS = 16;
const MOST_FILES = 1000;
/** A shorter step is mostly noise, and a longer one mostly bends. */
const [LEAST_METRES, LONGEST_STEP] = [20, 5 * MINUTE];

interface Anchor {
  readonly time: number;
  readonly x: number;
  readonly y: number;
  readonly speed: number;
}

/** The unit in m/s, or NaN. Each ratio is a step's speed by its positions, over the speed written. */
function unitShownBy(ratios: readonly number[]): number {
  const sorted = Float64Array.from(ratios).sort();
  const [low, median, high] = [0.25, 0.5, 0.75].map((share) => sorted[Math.floor(share * sorted.length)]);
  const within = (least: number, most: number): number[] =>
    UNITS.filter((unit) => median >= least * unit && median <= most * unit);
  // Bends make steps short, so knots look like miles an hour unless the steps agree closely.
  const loosely = within(0.7, 1.2);
  const fitting = loosely.length > 1 && high <= 1.12 * low ? within(0.94, 1.06) : loosely;
  return fitting.length === 1 ? fitting[0] : NaN;
}

/** `anchors` has each vehicle's last fix. Undefined if no row has a speed. */
function ratiosIn(reader: FixReader, planar: boolean, anchors: Map<string, Anchor>): number[] | undefined {
  const [{ times, xs, ys, speeds }, { rows, kept }] = [reader.fixes, reader.table];
  const distance = distanceFor(planar);
  let ratios: number[] | undefined;
  while (reader.next()) {
    for (let row = 0; row < rows.count; row++) {
      if (!kept[row] || Number.isNaN(speeds[row])) continue;
      ratios ??= [];
      const vehicle = rows.string(reader.vehicles, row);
      const fix = { time: times[row], x: xs[row], y: ys[row], speed: speeds[row] };
      const from = anchors.get(vehicle);
      const ticks = from ? Math.abs(fix.time - from.time) : Infinity;
      const isSteady = from && Math.max(from.speed, fix.speed) < 2 * Math.min(from.speed, fix.speed);
      if (isSteady && ticks <= LONGEST_STEP) {
        const metres = distance(from.x, from.y, fix.x, fix.y);
        if (metres < LEAST_METRES || ticks < 2 * SECOND) continue;
        ratios.push((metres * SECOND) / ticks / ((from.speed + fix.speed) / 2));
      }
      anchors.set(vehicle, fix);
    }
  }
  return ratios;
}

/** Gives each file whose `speedUnit` is NaN the one that its positions show, if they show one. */
export async function settleSpeedUnits(
  given: readonly Source[],
  params: ReadFixesParams,
): Promise<{ sources: Source[]; params: ReadFixesParams }> {
  const sources = [...given];
  const open = [...sources.keys()].filter((at) => Number.isNaN(params.files[at].speedUnit));
  // Filters have no say, so that a fix has one speed whichever others are asked for.
  const asWritten: ReadFixesParams = {
    ...params,
    period: parsePeriod({}),
    listRejects: false,
    filters: { moving: false },
    files: params.files.map(({ vehicle }) => ({ vehicle, speedUnit: 1 })),
  };
  const [own, anchors] = [new Map<number, number>(), new Map<string, Anchor>()];
  let pooled: number[] = [];
  for (const [looked, at] of open.slice(0, MOST_FILES).entries()) {
    if (looked >= OWN_VERDICTS && pooled.length >= ENOUGH_STEPS) break;
    let ratios: number[] | undefined;
    for (const size of looked < OWN_VERDICTS ? LOOKS : LOOKS.slice(0, 1)) {
      const { pieces, whole, source } = await firstPieces(sources[at], size);
      sources[at] = source;
      if (size > LOOKS[0]) anchors.clear();
      const found = pieces.map((piece) =>
        ratiosIn(
          new FixReader({ partition: 0, emit: () => {} }, { ...piece, source: at }, asWritten),
          params.planar,
          anchors,
        ),
      );
      ratios = found.every((some) => some !== undefined) ? found.flat() : undefined;
      if (whole || !ratios || ratios.length >= ENOUGH_STEPS) break;
    }
    const unit = unitShownBy(ratios ?? []);
    if (ratios && ratios.length >= (Number.isNaN(unit) ? ENOUGH_STEPS : FEW_STEPS)) own.set(at, unit);
    pooled = pooled.concat(ratios ?? []);
  }
  // Files that are known to differ say nothing of another.
  const shared = new Set(own.values()).size > 1 ? NaN : unitShownBy(pooled);
  const files = params.files.map((file, at) =>
    Number.isNaN(file.speedUnit) ? { ...file, speedUnit: own.get(at) ?? shared } : file,
  );
  return { sources, params: { ...params, files } };
}
