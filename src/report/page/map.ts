import * as L from 'leaflet';
import type { MapView } from '../model.js';
import { addControls, tileSwitch } from './controls.js';
import { element, format, page, say, swatch } from './dom.js';
import { boundsOf, groundOf, type Shape, shapeOf } from './shapes.js';
import { arrowsOf, labelsOf, type Signed } from './signs.js';
import { DataTable } from './table.js';

/** The width inside a section, on A4 with usual margins. */
const PAPER_PIXELS = 660;
/** With more lines in view, only the chosen one has arrows. */
const MOST_ARROWED = 300;

interface Shown extends Signed {
  readonly shapes: Shape[];
  readonly group: L.FeatureGroup;
}

/** A canvas is not drawn again for paper, so it keeps its size and is scaled to its share of the page. */
function scaleForPaper(holder: HTMLElement): void {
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
}

/** From the bottom up. */
function layersOf({ layers, step }: MapView): Shown[] {
  const ground = (page.grounds ?? []).flatMap((view) =>
    view.layers.map((layer) => ({
      layer,
      step: view.step,
      isGround: true,
      shapes: [],
      group: L.featureGroup(groundOf(layer, view)),
    })),
  );
  const own = layers.map((layer) => {
    const { items, shape } = layer;
    const shapes = items.map((mark) => shapeOf(layer, mark, step));
    // A click takes what is drawn last: the widest line, and the smallest dot, which could not be reached otherwise.
    const order = [...items.keys()].sort(
      (a, b) => ((items[a].weight ?? 0) - (items[b].weight ?? 0)) * (shape === 'line' ? 1 : -1),
    );
    return { layer, step, shapes, group: L.featureGroup(order.map((at) => shapes[at])) };
  });
  return [...ground, ...own];
}

/** `onRow` is told when a mark is chosen that stands for a row of the page's main table. */
export function map(given: MapView, onRow: (row: number) => void): Node {
  const { planar, step, box } = given;
  const holder = element('div', {
    className: 'map',
    role: 'application',
    ariaLabel: say('Map. Arrow keys pan it, and + and - zoom.'),
  });
  const facts = element('div', { className: 'facts', ariaLive: 'polite' });
  const [layers, signs] = [layersOf(given), L.featureGroup()];
  let view: L.Map | undefined;
  let chosen: [layer: Shown, at: number] | undefined;

  function drawSigns(): void {
    if (!view) return;
    const [shown, frame] = [layers.filter(({ group }) => view!.hasLayer(group)), view.getBounds()];
    view.getPane('labels')!.replaceChildren(...labelsOf(view, shown.toReversed()));
    signs.clearLayers();
    for (const one of shown.filter(({ layer }) => layer.direction)) {
      const marks = one.layer.items.filter((_, at) => frame.intersects(boundsOf(one.shapes[at])));
      if (marks.length <= MOST_ARROWED)
        for (const arrow of marks.flatMap((mark) => arrowsOf(view!, one, mark))) signs.addLayer(arrow);
    }
    if (!chosen) return;
    const [{ layer }, mark] = [chosen[0], chosen[0].layer.items[chosen[1]]];
    const style = { color: '#111', weight: 3, opacity: 1, fill: layer.shape === 'point' };
    signs.addLayer(shapeOf({ ...layer, columns: undefined }, mark, step).setStyle(style));
    if (layer.shape === 'line' && layers.some((one) => one.layer.direction))
      for (const arrow of arrowsOf(view, chosen[0], { ...mark, weight: 0.4 }, '#111')) signs.addLayer(arrow);
  }

  function choose(one: Shown, at: number): void {
    const { name, columns = [], items } = one.layer;
    const rows = columns.flatMap((column, cell) => [
      element('dt', {}, column),
      element('dd', {}, format(items[at].cells![cell]) || '—'),
    ]);
    facts.replaceChildren(element('h4', {}, name), element('dl', {}, ...rows));
    chosen = [one, at];
    drawSigns();
    if (items[at].row !== undefined) onRow(items[at].row);
  }

  const listed = layers.find(({ layer }) => layer.isListed);
  const table =
    listed &&
    new DataTable(
      listed.layer.columns!,
      listed.layer.items.map(({ cells }) => ({ cells: cells! })),
      (row) => {
        if (row === undefined) return;
        choose(listed, row);
        view?.fitBounds(boundsOf(listed.shapes[row]).pad(1), {
          animate: false,
          maxZoom: planar ? undefined : 18,
        });
      },
    );
  for (const one of layers) one.shapes.forEach((shape, at) => shape.on('click', () => choose(one, at)));

  function start(): void {
    const made = L.map(holder, {
      crs: planar ? L.CRS.Simple : L.CRS.EPSG3857,
      renderer: L.canvas({ tolerance: 3 }),
      attributionControl: false,
      zoomControl: false,
      zoomAnimation: false,
      // The wheel scrolls the page until the map has been clicked.
      scrollWheelZoom: false,
      zoomSnap: 0,
      minZoom: planar ? -30 : 0,
      maxZoom: planar ? Math.log2(4 / step) : 21,
    });
    const reset = (): void => {
      chosen = undefined;
      facts.replaceChildren();
      made.fitBounds(
        [
          [box[1], box[0]],
          [box[3], box[2]],
        ],
        {
          paddingTopLeft: [52, 20],
          paddingBottomRight: [24, 40],
          maxZoom: planar ? undefined : 17,
          animate: false,
        },
      );
    };
    reset();
    made.createPane('labels');
    made.on('focus', () => made.scrollWheelZoom.enable()).on('blur', () => made.scrollWheelZoom.disable());
    addControls(made, planar, reset);
    for (const group of [...layers.map((one) => one.group), signs]) group.addTo(made);
    view = made.on('moveend', drawSigns);
    drawSigns();
  }
  const observer = new ResizeObserver(() => {
    if (holder.isConnected) return void (view ? view.invalidateSize({ animate: false }) : start());
    view?.remove();
    observer.disconnect();
  });
  observer.observe(holder);
  scaleForPaper(holder);

  // Layers of one name share a key.
  const keys = [...new Set(layers.map(({ layer }) => layer.name))].map((name) => {
    const own = layers.filter(({ layer }) => layer.name === name);
    const tick = element('input', { type: 'checkbox', checked: true });
    tick.onchange = () => {
      for (const { group } of own) group[tick.checked ? 'addTo' : 'removeFrom'](view!);
      for (const { group } of layers) if (view!.hasLayer(group)) group.bringToFront();
      drawSigns();
    };
    return element('label', {}, tick, swatch(own[0].layer.tone, own[0].layer.shape), name);
  });
  return element(
    'div',
    {},
    element('p', { className: 'legend' }, ...keys),
    element('div', { className: 'mapped' }, holder, facts),
    planar || !page.tiles ? undefined : tileSwitch(page.tiles, () => view!),
    table?.node,
  );
}
