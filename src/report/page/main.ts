import type { Page, Section, Table, View } from '../model.js';
import { bars, heatmap, histogram, scatter, timeline } from './charts.js';
import { element, format, say } from './dom.js';
import { map } from './map.js';
import { comparison, DataTable } from './table.js';

/** The first row begins chosen, so that the reader sees what choosing does. */
function table({ columns, items }: Table): Node {
  const rows = items.map(({ cells }) => cells);
  if (!items.some(({ detail }) => detail)) return new DataTable(columns, rows).node;
  const detail = element('div', { className: 'detail sections' });
  const made = new DataTable(columns, rows, (row) =>
    detail.replaceChildren(...(items[row].detail ?? []).map((one) => section(one, 'h3'))),
  );
  made.choose(0);
  return element('div', {}, made.node, detail);
}

const VIEWS = { bars, histogram, heatmap, map, table, comparison, timeline, scatter };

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

function opening({ title, headline, figures, notes }: Page): HTMLElement {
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
    element('h1', {}, headline),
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

const page = JSON.parse(document.getElementById('data')!.textContent) as Page;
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
