import * as L from 'leaflet';
import type { MapLayer, MapView, Mark } from '../model.js';
import { colourOf, element, format, say, swatch } from './dom.js';
import { DataTable } from './table.js';

/** The width inside a section, on A4 with usual margins. */
const PAPER_PIXELS = 660;

type Shape = L.CircleMarker | L.Polyline<GeoJSON.Geometry>;

function positionsOf(packed: readonly number[], step: number): L.LatLngTuple[] {
  const positions: L.LatLngTuple[] = [];
  for (let at = 0, x = 0, y = 0; at < packed.length; at += 2)
    positions.push([(y += packed[at + 1]) * step, (x += packed[at]) * step]);
  return positions;
}

function shapeOf(
  { shape, tone, columns, items }: MapLayer,
  { paths, weight, cells }: Mark,
  step: number,
): Shape {
  const positions = paths.map((path) => positionsOf(path, step));
  const style = {
    color: colourOf(tone),
    interactive: columns !== undefined && cells !== undefined,
    smoothFactor: 0.5,
  };
  // Many marks are drawn faintly, so that where they crowd shows.
  const opacity = items.length > 200 ? 0.5 : 0.85;
  if (shape === 'point')
    return L.circleMarker(positions[0][0], {
      ...style,
      radius: 3 + 7 * (weight ?? 0),
      weight: 1,
      opacity,
      fillOpacity: opacity - 0.15,
    });
  if (shape === 'line')
    return L.polyline(positions, {
      ...style,
      weight: weight === undefined ? 1.5 : 1 + 7 * weight,
      opacity: opacity - 0.15,
    });
  if (shape === 'outline') return L.polygon(positions, { ...style, weight: 1.5, fill: false });
  return L.polygon(positions, { ...style, weight: 0.8, fillOpacity: tone === 'muted' ? 0.15 : 0.5 });
}

const boundsOf = (shape: Shape): L.LatLngBounds =>
  'getBounds' in shape ? shape.getBounds() : L.latLngBounds([shape.getLatLng()]);

/** There is no base map, since that would take a request. */
export function map({ planar, step, layers }: MapView): Node {
  const holder = element('div', {
    className: 'map',
    role: 'application',
    ariaLabel: say('Map. Arrow keys pan it, and + and - zoom.'),
  });
  const facts = element('div', { className: 'facts', ariaLive: 'polite' });
  const shapes = layers.map((layer) => layer.items.map((mark) => shapeOf(layer, mark, step)));
  const groups = shapes.map((own) => L.featureGroup(own));
  const highlight = L.featureGroup();
  let view: L.Map | undefined;

  function show(layer: number, at: number): void {
    const { name, columns = [], items, shape } = layers[layer];
    const rows = columns.flatMap((column, cell) => [
      element('dt', {}, column),
      element('dd', {}, format(items[at].cells![cell]) || '—'),
    ]);
    facts.replaceChildren(element('h4', {}, name), element('dl', {}, ...rows));
    const outline = shapeOf({ ...layers[layer], columns: undefined }, items[at], step);
    highlight
      .clearLayers()
      .addLayer(outline.setStyle({ color: '#111', weight: 3, opacity: 1, fill: shape === 'point' }));
  }

  const listed = layers.findIndex(({ isListed }) => isListed);
  const table =
    listed < 0
      ? undefined
      : new DataTable(
          layers[listed].columns!,
          layers[listed].items.map(({ cells }) => cells!),
          (row) => {
            show(listed, row);
            view?.fitBounds(boundsOf(shapes[listed][row]).pad(1), {
              animate: false,
              maxZoom: planar ? undefined : 18,
            });
          },
        );
  shapes.forEach((own, layer) => own.forEach((shape, at) => shape.on('click', () => show(layer, at))));

  function start(): L.Map {
    const bounds = groups.reduce((all, group) => all.extend(group.getBounds()), L.latLngBounds([]));
    const made = L.map(holder, {
      crs: planar ? L.CRS.Simple : L.CRS.EPSG3857,
      renderer: L.canvas({ tolerance: 3 }),
      attributionControl: false,
      zoomControl: false,
      // The wheel scrolls the page until the map has been clicked.
      scrollWheelZoom: false,
      zoomSnap: 0,
      minZoom: planar ? -30 : 0,
      maxZoom: planar ? Math.log2(4 / step) : 21,
    });
    made.fitBounds(bounds, {
      paddingTopLeft: [52, 16],
      paddingBottomRight: [16, 16],
      maxZoom: planar ? undefined : 17,
      animate: false,
    });
    made.on('focus', () => made.scrollWheelZoom.enable()).on('blur', () => made.scrollWheelZoom.disable());
    L.control.zoom({ zoomInTitle: say('Zoom in'), zoomOutTitle: say('Zoom out') }).addTo(made);
    if (!planar) L.control.scale({ imperial: false }).addTo(made);
    for (const group of [...groups, highlight]) group.addTo(made);
    return made;
  }
  const observer = new ResizeObserver(() => {
    if (holder.isConnected) return void (view = view?.invalidateSize({ animate: false }) ?? start());
    view?.remove();
    observer.disconnect();
  });
  observer.observe(holder);
  // A canvas is not drawn again for paper, so it keeps its size and is scaled to its share of the page.
  addEventListener('beforeprint', () => {
    const [width, paper] = [
      holder.offsetWidth,
      holder.closest('.half') ? PAPER_PIXELS / 2 - 30 : PAPER_PIXELS,
    ];
    if (width > paper)
      Object.assign(holder.style, {
        width: `${width}px`,
        height: `${holder.offsetHeight}px`,
        zoom: String(paper / width),
      });
  });
  addEventListener('afterprint', () => Object.assign(holder.style, { width: '', height: '', zoom: '' }));

  // Layers of one name share a key.
  const keys = [...new Set(layers.map(({ name }) => name))].map((name) => {
    const { tone, shape } = layers.find((layer) => layer.name === name)!;
    const box = element('input', { type: 'checkbox', checked: true });
    box.onchange = () => {
      groups.forEach(
        (group, at) => layers[at].name === name && (box.checked ? group.addTo(view!) : group.remove()),
      );
      for (const group of groups) if (view!.hasLayer(group)) group.bringToFront();
    };
    return element('label', {}, box, swatch(tone, shape), name);
  });
  return element(
    'div',
    {},
    element('p', { className: 'legend' }, ...keys),
    element('div', { className: 'mapped' }, holder, facts),
    table?.node,
  );
}
