import * as L from 'leaflet';
import type { Tiles } from '../model.js';
import { element, say } from './dom.js';

function addControl(map: L.Map, position: L.ControlPosition, node: HTMLElement): void {
  L.DomEvent.disableClickPropagation(node);
  Object.assign(new L.Control({ position }), { onAdd: () => node }).addTo(map);
}

/** Zoom, reset, the scale, and the pointer's coordinates. */
export function addControls(map: L.Map, planar: boolean, reset: () => void): void {
  L.control.zoom({ zoomInTitle: say('Zoom in'), zoomOutTitle: say('Zoom out') }).addTo(map);
  const title = say('Show everything');
  addControl(
    map,
    'topleft',
    element('button', { type: 'button', className: 'reset', title, ariaLabel: title, onclick: reset }, '⌂'),
  );
  const scale = L.control.scale({ imperial: false }).addTo(map).getContainer()!;
  if (planar) {
    // Leaflet takes a plane's units for metres, which they need not be.
    const inUnits = (): void => {
      const [, number, kilo] = /^(\S+) (k?)m$/.exec(scale.textContent) ?? [];
      if (number) scale.firstElementChild!.textContent = say`${Number(number) * (kilo ? 1000 : 1)} units`;
    };
    map.on('move', inUnits);
    inUnits();
  }
  const position = element('span', { className: 'position' });
  addControl(map, 'bottomright', position);
  const show = (place: L.LatLng): void => {
    const { lng, lat } = planar ? place : place.wrap();
    position.textContent = [lng, lat].map((value) => value.toFixed(planar ? 1 : 5)).join(', ');
  };
  map
    .on('mousemove click', (event) => show((event as L.LeafletMouseEvent).latlng))
    .on('moveend', () => show(map.getCenter()));
  show(map.getCenter());
}

/** Nothing is requested until the reader turns it on. */
export function tileSwitch({ url, host, isOpenStreetMap }: Tiles, mapOf: () => L.Map): HTMLElement {
  const layer = L.tileLayer(url, { maxNativeZoom: 18, maxZoom: 21, opacity: 0.7, referrerPolicy: 'origin' });
  const [box, status] = [element('input', { type: 'checkbox' }), element('span', { role: 'status' })];
  const credit = element(
    'a',
    { href: 'https://www.openstreetmap.org/copyright', className: 'credit', rel: 'noreferrer' },
    say('© OpenStreetMap contributors'),
  );
  layer.on('tileerror', () => (status.textContent = say`${host} gave no tiles for some of this view.`));
  box.onchange = () => {
    status.replaceChildren();
    credit.remove();
    if (!box.checked) return void layer.remove();
    layer.addTo(mapOf());
    if (!isOpenStreetMap) return;
    mapOf().getContainer().append(credit);
    if (location.protocol === 'file:')
      status.textContent = say(
        'OpenStreetMap may refuse a page that is opened as a file. Then use --basemap or --tiles.',
      );
  };
  return element(
    'p',
    { className: 'tiles' },
    element('label', {}, box, say`Load map tiles. This tells ${host} which area you are viewing.`),
    ' ',
    status,
  );
}
