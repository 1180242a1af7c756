import * as L from 'leaflet';
import type { MapLayer, MapView, Mark } from '../model.js';
import { colourOf } from './dom.js';

export type Shape = L.CircleMarker | L.Polyline<GeoJSON.Geometry>;

export function positionsOf(packed: readonly number[], step: number): L.LatLngTuple[] {
  const positions: L.LatLngTuple[] = [];
  for (let at = 0, x = 0, y = 0; at < packed.length; at += 2)
    positions.push([(y += packed[at + 1]) * step, (x += packed[at]) * step]);
  return positions;
}

export const radiusOf = ({ weight = 0 }: Mark): number => 3 + 7 * weight;
export const widthOf = ({ weight }: Mark): number => (weight === undefined ? 1.5 : 1 + 7 * weight);

export function shapeOf({ shape, tone, columns, items }: MapLayer, mark: Mark, step: number): Shape {
  const positions = mark.paths.map((path) => positionsOf(path, step));
  const style = {
    color: colourOf(tone),
    interactive: columns !== undefined && mark.cells !== undefined,
    smoothFactor: 0.5,
  };
  // Many marks are drawn faintly, so that where they crowd shows.
  const opacity = items.length > 200 ? 0.5 : 0.85;
  if (shape === 'point')
    return L.circleMarker(positions[0][0], {
      ...style,
      radius: radiusOf(mark),
      weight: 1,
      opacity,
      fillOpacity: opacity - 0.15,
    });
  if (shape === 'line')
    return L.polyline(positions, { ...style, weight: widthOf(mark), opacity: opacity - 0.15 });
  if (shape === 'outline') return L.polygon(positions, { ...style, weight: 1.5, fill: false });
  return L.polygon(positions, { ...style, weight: 0.8, fillOpacity: tone === 'muted' ? 0.15 : 0.5 });
}

/** What lies under the answer is pale, and takes no clicks. */
export function groundOf({ shape, tone, items }: MapLayer, { step }: MapView): Shape[] {
  const style = { color: colourOf(tone), interactive: false, opacity: 0.45 };
  const paths = items.flatMap((mark) => mark.paths.map((path) => positionsOf(path, step)));
  return shape === 'point'
    ? paths.map(([position]) =>
        L.circleMarker(position, { ...style, radius: 2, weight: 0, fillOpacity: 0.6 }),
      )
    : [L.polyline(paths, { ...style, weight: 0.7 + 4 * (items[0]?.weight ?? 0) })];
}

export const boundsOf = (shape: Shape): L.LatLngBounds =>
  'getBounds' in shape ? shape.getBounds() : L.latLngBounds([shape.getLatLng()]);
