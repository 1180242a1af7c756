import { type Box, boxOf, type Path } from '../geo/geometry.js';
import type { Cell, MapLayer, MapView, Mark } from './model.js';

/** A mark in the map's own coordinates. */
export interface Drawn extends Omit<Mark, 'paths'> {
  readonly paths: Path[];
  readonly cells?: Cell[];
}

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

/** About 10 cm, or finer on a small plane of unknown units. */
const stepFor = ([minX, minY, maxX, maxY]: Box, planar: boolean): number =>
  planar ? Math.min(0.1, 10 ** Math.floor(Math.log10(Math.max(maxX - minX, maxY - minY) || 1) - 5)) : 1e-6;

/** Undefined if there is nothing to draw. */
export function mapOf(
  planar: boolean,
  given: (Omit<MapLayer, 'items'> & { items: Drawn[] })[],
): MapView | undefined {
  const layers = given.filter(({ items }) => items.length > 0);
  if (layers.length === 0) return undefined;
  const step = stepFor(boxOf(layers.flatMap(({ items }) => items.map(({ paths }) => paths))), planar);
  const packed = (path: Path): number[] =>
    path.map((value, at) => Math.round(value / step) - Math.round((path[at - 2] ?? 0) / step));
  return {
    kind: 'map',
    planar,
    step,
    layers: layers.map((layer) => ({
      ...layer,
      items: layer.items.map((mark) => ({ ...mark, paths: mark.paths.map(packed) })),
    })),
  };
}
