import type { MapView, Page, Section, Table, View } from '../model.js';
import { bars, heatmap, histogram, scatter, timeline } from './charts.js';
import { element, format, page, say } from './dom.js';
import { map } from './map.js';
import { comparison, DataTable, plainTable } from './table.js';

let firstTable: DataTable | undefined;

/** Prints an element alone. */
function printOnly(node: HTMLElement): void {
  node.classList.add('only');
  addEventListener('afterprint', () => node.classList.remove('only'), { once: true });
  print();
}

/** The first row begins chosen, so that the reader sees what choosing does. */
function table({ columns, items, isPlain, printLabel }: Table): Node {
  if (isPlain) return plainTable(columns, items);
  if (!items.some(({ detail }) => detail)) return new DataTable(columns, items).node;
  const detail = element('div', { className: `detail sections${printLabel ? ' sheet' : ''}` });
  const printer =
    printLabel &&
    element('button', { type: 'button', className: 'print', onclick: () => printOnly(detail) }, printLabel);
  const made = new DataTable(columns, items, (row) => {
    const sections = row === undefined ? [] : (items[row].detail ?? []).map((one) => section(one, 'h3'));
    detail.replaceChildren(...(printer && sections.length > 0 ? [printer] : []), ...sections);
  });
  firstTable ??= made;
  made.choose(0);
  return element('div', {}, made.node, detail);
}

const VIEWS = {
  bars,
  histogram,
  heatmap,
  table,
  comparison,
  timeline,
  scatter,
  map: (view: MapView) => map(view, (row) => firstTable?.reveal(row)),
};

function section({ title, caption, view, isHalf }: Section, heading: 'h2' | 'h3' = 'h2'): HTMLElement {
  const drawn = view && (VIEWS[view.kind] as (view: View) => Node)(view);
  return element(
    'section',
    { className: isHalf ? 'half' : '' },
    element(heading, {}, title),
    caption ? element('p', { className: 'caption' }, caption) : undefined,
    drawn,
  );
}

function opening({ title, headline, caveat, figures, notes }: Page): HTMLElement {
  const tiles = figures.map(([label, value]) =>
    element('div', {}, element('dt', {}, label), element('dd', {}, format(value))),
  );
  const list =
    notes.length > 0
      ? element('ul', { className: 'notes' }, ...notes.map((note) => element('li', {}, note)))
      : undefined;
  return element(
    'header',
    {},
    element('p', { className: 'kicker' }, `citytrace · ${title}`),
    element('h1', {}, headline, caveat ? element('small', {}, ` ${caveat}`) : undefined),
    element('dl', { className: 'figures' }, ...tiles),
    list,
  );
}

function closing({ command, version }: NonNullable<Page['made']>): HTMLElement {
  return element(
    'footer',
    {},
    element('h2', {}, say('How this was made')),
    element('pre', {}, command),
    element('p', { className: 'caption' }, `citytrace ${version}`),
  );
}

const links = page.links?.map(({ href, title, headline }) =>
  element(
    'section',
    { className: 'half' },
    element('h2', {}, element('a', { href }, title)),
    element('p', {}, headline),
  ),
);
document.body.append(
  opening(page),
  element('main', { className: 'sections' }, ...(links ?? []), ...page.sections.map((one) => section(one))),
  page.made ? closing(page.made) : '',
);
