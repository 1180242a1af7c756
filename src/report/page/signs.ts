import * as L from 'leaflet';
import type { MapLayer, Mark } from '../model.js';
import { colourOf, element, textWidth } from './dom.js';
import { positionsOf, radiusOf, widthOf } from './shapes.js';

// Labels and arrows keep their size, so they are laid out again whenever the view changes.

export interface Signed {
  readonly layer: MapLayer;
  readonly step: number;
  readonly isGround?: boolean;
}

const LABEL_HEIGHT = 16;
/** In pixels. A shorter line has no room for its arrow. */
const SHORTEST_ARROWED = 22;
/** There is at most one label for so many square pixels. */
const ROOM_A_LABEL = 7000;

const pointsOf = (map: L.Map, path: readonly number[], step: number): L.Point[] =>
  positionsOf(path, step).map((position) => map.latLngToContainerPoint(position));

/** The point that lies a share of the way along, the direction there, and the whole length. */
function along(points: readonly L.Point[], share: number): { at: L.Point; ahead: L.Point; length: number } {
  const steps = points.slice(1).map((point, at) => point.distanceTo(points[at]));
  const length = steps.reduce((all, step) => all + step, 0);
  let left = share * length;
  for (const [at, step] of steps.entries()) {
    const ahead = points[at + 1].subtract(points[at]).divideBy(step);
    if (step > 0 && left <= step + 1e-6) return { at: points[at].add(ahead.multiplyBy(left)), ahead, length };
    left -= step;
  }
  return { at: points[0], ahead: L.point(1, 0), length };
}

/** An arrowhead on the way, and for a trip also a ring at its start and a square at its end. */
export function arrowsOf(
  map: L.Map,
  { layer, step }: Signed,
  mark: Mark,
  colour = colourOf(layer.tone),
): L.Layer[] {
  const points = pointsOf(map, mark.paths[0], step);
  const { at, ahead, length } = along(points, 0.55);
  if (length < SHORTEST_ARROWED) return [];
  const style = { color: colour, weight: 1, fillOpacity: 0.9, interactive: false };
  const placeOf = (point: L.Point): L.LatLng => map.containerPointToLatLng(point);
  const [size, aside] = [3.5 + 0.9 * widthOf(mark), L.point(-ahead.y, ahead.x)];
  const head = [
    [1.2, 0],
    [-0.8, 0.8],
    [-0.8, -0.8],
  ].map(([forward, sideways]) =>
    at.add(ahead.multiplyBy(forward * size)).add(aside.multiplyBy(sideways * size)),
  );
  const arrow = L.polygon(head.map(placeOf), { ...style, color: '#fff', fillColor: colour });
  if (layer.direction !== 'trip') return [arrow];
  const end = L.latLngBounds([-3, 3].map((by) => placeOf(points.at(-1)!.add([by, by]))));
  return [
    arrow,
    L.circleMarker(placeOf(points[0]), { ...style, radius: 4, weight: 2, fillColor: '#fff' }),
    L.rectangle(end, { ...style, color: '#222' }),
  ];
}

const labelWidth = (text: string): number => textWidth(text) + 4;

/** The end of a long name often tells it from its neighbours. */
const shortened = (text: string): string =>
  labelWidth(text) > 160
    ? `${text.slice(0, (110 * text.length) / labelWidth(text))}…${text.slice(-5)}`
    : text;

/** Those of earlier layers and marks come first. One that would cover another is left out. */
export function labelsOf(map: L.Map, layers: readonly Signed[]): HTMLElement[] {
  const [size, labels, written] = [map.getSize(), [] as HTMLElement[], new Set<string>()];
  const frame = L.bounds([0, 0], size);
  // The buttons and the scale.
  const taken = [
    L.bounds([0, 0], [48, 116]),
    L.bounds([0, size.y - 24], [110, size.y]),
    L.bounds([size.x - 130, size.y - 24], size),
  ];
  // No label may cover the few marks that a map is about.
  for (const { layer, step } of layers
    .slice(0, 1)
    .filter(({ layer }) => layer.shape === 'point' && layer.items.length <= 4))
    for (const mark of layer.items) {
      const [[centre], reach] = [pointsOf(map, mark.paths[0], step), L.point(radiusOf(mark), radiusOf(mark))];
      taken.push(L.bounds(centre.subtract(reach), centre.add(reach)));
    }
  for (const { layer, step, isGround } of layers) {
    for (const mark of layer.items) {
      const [{ paths }, label] = [mark, mark.label && shortened(mark.label)];
      if (!label || written.has(label) || labels.length * ROOM_A_LABEL > size.x * size.y) continue;
      const [points, width] = [pointsOf(map, paths[0], step), labelWidth(label)];
      const isPoint = layer.shape === 'point';
      // Above a line, so as not to hide its arrow.
      const anchor =
        layer.shape === 'line'
          ? along(points, 0.5).at.subtract([0, layer.direction ? 14 : 0])
          : L.bounds(points).getCenter();
      const shifts = isPoint ? [radiusOf(mark) + 1, -radiusOf(mark) - 1 - width] : [-width / 2];
      const place = shifts
        .map((shift) =>
          L.bounds(anchor.add([shift, -LABEL_HEIGHT / 2]), anchor.add([shift + width, LABEL_HEIGHT / 2])),
        )
        .find((box) => frame.contains(box) && !taken.some((other) => other.overlaps(box)));
      if (!place) continue;
      const made = element('span', { className: isGround ? 'label ground' : 'label' }, label);
      L.DomUtil.setPosition(made, map.containerPointToLayerPoint(place.getTopLeft()));
      taken.push(place);
      written.add(label);
      labels.push(made);
    }
  }
  return labels;
}
