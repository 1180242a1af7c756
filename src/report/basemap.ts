import { sum } from '../columns/sort.js';
import { kernel } from '../engine/engine.js';
import type { Say } from '../language/say.js';
import { type Box, boxOf, joinBoxes, lengthOf, type Path } from '../geo/geometry.js';
import type { ReportOptions } from '../run/options.js';
import type { Run } from '../run/run.js';
import type { FeaturePiece } from '../table/features/plan.js';
import { type FeaturesRead, featureTask } from '../table/features/reader.js';
import { openSideLayer, type SideLayerOptions } from '../table/features/side-layer.js';
import { formatCount } from '../wording.js';
import { type Drawn, eastwards, mapOf, thinned } from './marks.js';
import type { MapView } from './model.js';

// `--basemap`: a layer, cut to the area that the maps show.

const [MOST_VERTICES, VERTICES_A_PATH, MOST_LABELS] = [150_000, 2000, 1500];
const NAMES = /^(name|label|.*_?name|名称|.*名称?|.*mc)$/i;
const MAIN_ROAD = /^(motorway|trunk|primary|secondary)$/;

interface Cut extends Drawn {
  readonly kind: 'point' | 'main' | 'line';
  readonly length: number;
}

/** The stretches of a path that touch the box. */
function within([minX, minY, maxX, maxY]: Box, path: Path): Path[] {
  const stretches: Path[] = [[]];
  for (let at = 0; at === 0 || at + 2 < path.length; at += 2) {
    const segment = path.slice(at, at + 4);
    const [left, bottom, right, top] = boxOf([[segment]]);
    const last = stretches.at(-1)!;
    if (left <= maxX && right >= minX && bottom <= maxY && top >= minY)
      last.push(...segment.slice(last.length > 0 ? 2 : 0));
    else if (last.length > 0) stretches.push([]);
  }
  return stretches.filter(({ length }) => length > 0);
}

const verticesOf = ({ paths }: Drawn): number => sum(paths.map(({ length }) => length / 2));

/** As many as fit, with points and main roads first, and then the longest. */
function foremost(cuts: Cut[]): Cut[] {
  const rankOf = ({ kind }: Cut): number => ['point', 'main', 'line'].indexOf(kind);
  cuts.sort(
    (a, b) =>
      rankOf(a) - rankOf(b) ||
      b.length - a.length ||
      a.paths[0][0] - b.paths[0][0] ||
      a.paths[0][1] - b.paths[0][1],
  );
  let room = MOST_VERTICES;
  return cuts.filter((cut) => (room -= verticesOf(cut) + 2) >= 0);
}

export const cutBasemap = kernel<
  { box: Box; name: number; highway: number },
  FeaturesRead & { cuts: Cut[]; count: number },
  FeaturePiece
>(import.meta.url, 'cutBasemap', ({ box, name, highway }) =>
  featureTask(false, (reader) => {
    let [cuts, count] = [[] as Cut[], 0];
    // Where the maps reach beyond 180°, so does what lies under them.
    const isBeyond = box[2] > 180 && box[2] <= 360;
    reader.forEach((geometry, record) => {
      const paths =
        geometry?.parts.flat().flatMap((path) => within(box, isBeyond ? eastwards(path) : path)) ?? [];
      if (paths.length === 0) return;
      const values = reader.values(record);
      cuts.push({
        paths: paths.map((path) => thinned(path, VERTICES_A_PATH)),
        label: String(values[name] ?? '').slice(0, 40) || undefined,
        kind:
          geometry!.dimension === 0
            ? 'point'
            : geometry!.dimension === 2 || MAIN_ROAD.test(String(values[highway]))
              ? 'main'
              : 'line',
        length: sum(paths.map(lengthOf)),
      });
      if (++count % MOST_VERTICES === 0) cuts = foremost(cuts);
    });
    return { ...reader.finish(), cuts: foremost(cuts), count };
  }),
);

/** A margin lets the reader see the surroundings, also on a wide screen. */
function areaOf(maps: readonly MapView[]): Box {
  const [minX, minY, maxX, maxY] = maps.map(({ box }) => box).reduce(joinBoxes);
  const margin = Math.max(maxX - minX, maxY - minY, maps[0].planar ? 1000 : 0.01) / 2;
  return [minX - margin, minY - margin, maxX + margin, maxY + margin];
}

/** Undefined, with a note in `notes`, where there is nothing to draw. */
export async function basemapUnder(
  run: Run,
  say: Say,
  options: ReportOptions & SideLayerOptions,
  maps: readonly MapView[],
  notes: string[],
): Promise<MapView | undefined> {
  const warn = (note: string): undefined => {
    run.notes.push(note);
    notes.push(say(note));
  };
  if (maps.length === 0) return warn('--basemap was not used, since this report has no map.');
  const [{ planar }, own] = [
    maps[0],
    { layer: options.basemapLayer, encoding: options.basemapEncoding, crs: options.basemapCrs },
  ];
  const { fields, sources } = await openSideLayer(run, 'basemap', options.basemap!, own, options, planar);
  const [name, highway] = [NAMES, /^(highway|fclass)$/i].map((names) =>
    fields.findIndex((field) => names.test(field.name)),
  );
  const { results } = await run.engine.map(
    'report',
    cutBasemap,
    { box: areaOf(maps), name, highway },
    sources,
  );
  const [cuts, count, named] = [
    foremost(results.flatMap((one) => one.cuts)),
    sum(results.map((one) => one.count)),
    new Set<string>(),
  ];
  if (count === 0)
    return warn(
      'Nothing of --basemap lies in the area of the maps. Check the file, or name its system with --basemap-crs.',
    );
  if (cuts.length < count)
    notes.push(
      say`The base map shows the largest ${formatCount(cuts.length)} of its ${formatCount(count)} features in this area.`,
    );
  const itemsOf = (wanted: Cut['kind']): Drawn[] =>
    cuts
      .filter(({ kind }) => kind === wanted)
      .map(({ paths, label }) => ({
        paths,
        label: label && named.size < MOST_LABELS && !named.has(label) && named.add(label) ? label : undefined,
        weight: wanted === 'main' ? 0.2 : 0,
      }));
  const [points, main, lines] = (['point', 'main', 'line'] as const).map(itemsOf);
  return mapOf(
    planar,
    [lines, main, points].map((items) => ({
      name: say('Base map'),
      shape: items === points ? 'point' : 'line',
      tone: 'muted',
      items,
    })),
  );
}
