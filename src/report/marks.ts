import { sum } from '../columns/sort.js';
import { RADIANS } from '../geo/distance.js';
import { type Box, boxOf, type Path, type Polygon } from '../geo/geometry.js';
import type { Say } from '../language/say.js';
import type { MapLayer, MapView, Mark } from './model.js';

/** A mark in the map's own coordinates. */
export interface Drawn extends Omit<Mark, 'paths'> {
  readonly paths: Path[];
}

export type DrawnLayer = Omit<MapLayer, 'items'> & { items: Drawn[] };

/** The path without the vertices that lie within a distance of the one before, and with at most so many. */
export function thinned(path: Path, most: number): Path {
  if (path.length <= 2 * most) return path;
  const [minX, minY, maxX, maxY] = boxOf([[path]]);
  for (let reach = Math.max(maxX - minX, maxY - minY) / (2 * most); ; reach *= 1.5) {
    const kept = path.slice(0, 2);
    for (let at = 2; at < path.length - 2; at += 2)
      if (Math.abs(path[at] - kept[kept.length - 2]) + Math.abs(path[at + 1] - kept[kept.length - 1]) > reach)
        kept.push(path[at], path[at + 1]);
    if (kept.length < 2 * most) return [...kept, ...path.slice(-2)];
  }
}

/** A line in degrees that takes the short way across 180°, with longitudes beyond it. */
export function unbroken(path: Path): Path {
  const own = [...path];
  for (let at = 2; at < own.length; at += 2) own[at] -= 360 * Math.round((own[at] - own[at - 2]) / 360);
  return own;
}

const BENDS = 10;

/** A curve between two places that bows to its right, so that the way back does not hide it. */
export function bowed(ends: Path, planar: boolean, bow = 0.15): Path {
  const [x, y, toX, toY] = planar ? ends : unbroken(ends);
  const [east, north, stretch] = [toX - x, toY - y, planar ? 1 : Math.cos(y * RADIANS)];
  return Array.from({ length: BENDS + 1 }, (_, at) => {
    const aside = (4 * bow * at * (BENDS - at)) / BENDS ** 2;
    return [
      x + (east * at) / BENDS + (aside * north) / stretch,
      y + (north * at) / BENDS - aside * east * stretch,
    ];
  }).flat();
}

const boxOfLayers = (layers: readonly DrawnLayer[]): Box =>
  boxOf(layers.flatMap(({ items }) => items.map(({ paths }) => paths)));

const withPaths = (layer: DrawnLayer, change: (path: Path) => Path): DrawnLayer => ({
  ...layer,
  items: layer.items.map((mark) => ({ ...mark, paths: mark.paths.map(change) })),
});

/** A path that begins at a western longitude, a full turn further east. */
export const eastwards = (path: Path): Path =>
  path[0] < 0 ? path.map((value, at) => (at % 2 ? value : value + 360)) : path;

function widthOf(layers: readonly DrawnLayer[]): number {
  const [minX, , maxX] = boxOfLayers(layers);
  return maxX - minX;
}

/** What lies on both sides of 180° is drawn together, east of it. */
function aroundDateLine(given: DrawnLayer[]): DrawnLayer[] {
  const layers = given.map((layer) => (layer.shape === 'line' ? withPaths(layer, unbroken) : layer));
  if (widthOf(layers) <= 180) return layers;
  const moved = layers.map((layer) => withPaths(layer, eastwards));
  return widthOf(moved) <= 180 ? moved : layers;
}

/** About 10 cm, or finer on a small plane of unknown units. */
const stepFor = ([minX, minY, maxX, maxY]: Box, planar: boolean): number =>
  planar ? Math.min(0.1, 10 ** Math.floor(Math.log10(Math.max(maxX - minX, maxY - minY) || 1) - 5)) : 1e-6;

/** Undefined if there is nothing to draw. */
export function mapOf(planar: boolean, given: DrawnLayer[]): MapView | undefined {
  const filled = given.filter(({ items }) => items.length > 0);
  if (filled.length === 0) return undefined;
  const layers = planar ? filled : aroundDateLine(filled);
  const box = boxOfLayers(layers);
  const step = stepFor(box, planar);
  const packed = (path: Path): number[] =>
    path.map((value, at) => Math.round(value / step) - Math.round((path[at - 2] ?? 0) / step));
  return { kind: 'map', planar, step, box, layers: layers.map((layer) => withPaths(layer, packed)) };
}

/** For a page's `grounds`. */
export const groundOf = (planar: boolean, layer: DrawnLayer): MapView[] =>
  [mapOf(planar, [layer]) ?? []].flat();

/** For the outlines of all the zones together. */
const OUTLINE_VERTICES = 60_000;

export function zonesLayer(
  say: Say,
  zones: readonly { name: string; parts: readonly Polygon[] }[],
): DrawnLayer {
  const vertices = Math.max(8, Math.floor(OUTLINE_VERTICES / sum(zones.map(({ parts }) => parts.length))));
  const items = zones.map(({ name, parts }) => ({
    paths: parts.map(([shell]) => thinned(shell, vertices)),
    label: name,
    cells: [name],
  }));
  return { name: say('Zones'), shape: 'outline', tone: 'muted', columns: [say('Zone')], items };
}
