import * as Plot from '@observablehq/plot';
import type { Bars, Heatmap, Histogram, Scatter, Span, Timeline } from '../model.js';
import { colourOf, element, format, responsive, say, swatch, textWidth } from './dom.js';

const STYLE = { fontFamily: 'inherit', fontSize: '12px', overflow: 'visible' };
const centredLabel = (label: string): Plot.ScaleOptions => ({
  label,
  labelArrow: 'none',
  labelAnchor: 'center',
});
const wholeTicks = (value: number): string =>
  Number.isInteger(value) ? new Intl.NumberFormat('en-US', { notation: 'compact' }).format(value) : '';

/** In HTML, so that long labels wrap and a screen reader gets the numbers. */
export function bars({ unit, bars: all }: Bars): Node {
  const most = Math.max(...all.map(({ value }) => value)) || 1;
  const rows = all.map(({ label, value, tone }) => {
    const bar = element('span', { className: 'bar' });
    Object.assign(bar.style, {
      width: `${(100 * value) / most}%`,
      minWidth: value > 0 ? '2px' : '0',
      background: colourOf(tone),
    });
    return element(
      'tr',
      {},
      element('th', { scope: 'row' }, label),
      element('td', {}, bar),
      element('td', { className: 'number' }, format(value)),
    );
  });
  const head = element(
    'tr',
    {},
    element('td', { colSpan: 2 }),
    element('th', { className: 'number', scope: 'col' }, unit),
  );
  return element('table', { className: 'bars' }, element('thead', {}, head), element('tbody', {}, ...rows));
}

export function histogram({ x, y, from, width: step, counts }: Histogram): Node {
  const edge = (at: number): number => Number((from + at * step).toPrecision(8));
  const bins = counts.map((count, at) => ({ count, from: edge(at), to: edge(at + 1) }));
  const title = (bin: (typeof bins)[number]): string =>
    `${format(bin.from)} – ${format(bin.to)}: ${format(bin.count)}`;
  return responsive((width) =>
    Plot.plot({
      width,
      height: 250,
      marginTop: 28,
      marginBottom: 42,
      style: STYLE,
      ariaLabel: `${y}, ${x}`,
      x: {
        ...centredLabel(x),
        ticks: Math.min(12, width / 70),
        ...(counts.length === 24 && { ticks: [0, 3, 6, 9, 12, 15, 18, 21, 24] }),
      },
      y: { label: y, labelArrow: 'none', grid: true, tickFormat: wholeTicks, ticks: 5, tickSize: 0 },
      marks: [
        Plot.rectY(bins, {
          x1: 'from',
          x2: 'to',
          y: 'count',
          inset: 0.75,
          fill: colourOf(),
          title,
          tip: true,
        }),
        Plot.ruleY([0]),
      ],
    }),
  );
}

const shortName = (name: string, most: number): string =>
  name.length > most ? `${name.slice(0, most - 1)}…` : name;

export function heatmap({ x, y, unit, names, cells }: Heatmap): Node {
  const labels = names.map((name) => shortName(name, textWidth(name) > 8 * name.length ? 7 : 14));
  const margin = 30 + Math.max(...labels.map(textWidth));
  const axis = { domain: [...names.keys()], tickFormat: (at: number) => labels[at], tickSize: 0, grid: true };
  const title = ([row, column, value]: number[]): string =>
    `${names[row]} → ${names[column]}: ${format(value)}`;
  const chart = responsive((room) => {
    // Labels need their height, so on a phone the matrix scrolls.
    const side = Math.min(Math.max(room - margin, 16 * names.length), 20 * names.length + 60);
    return Plot.plot({
      width: side + margin,
      height: side + margin,
      margin: 0,
      marginLeft: margin,
      marginTop: margin,
      padding: 0.06,
      style: { ...STYLE, maxWidth: 'none' },
      ariaLabel: `${y}, ${x}`,
      x: { ...axis, label: x, axis: 'top', tickRotate: -90 },
      y: { ...axis, label: y },
      color: {
        type: 'sqrt',
        scheme: 'YlGnBu',
        range: [0.15, 1],

        legend: true,
        label: unit,
        ticks: 4,
        tickFormat: wholeTicks,
      },
      marks: [
        Plot.frame({ stroke: '#d9dee4' }),
        Plot.cell(cells, { y: '0', x: '1', fill: '2', title, tip: true }),
      ],
    });
  });
  return element('div', { className: 'scrolls', tabIndex: 0 }, chart);
}

const clock = (hours: number | null): string =>
  hours === null ? '?' : new Date(hours * 3.6e6).toISOString().slice(11, 16);

export function timeline({ cards, items }: Timeline): Node {
  const days = [...new Set(items.map(([day]) => day))];
  const middle = ([from, to]: Span): number => ((from ?? to!) + (to ?? from!)) / 2;
  const trips = items.flatMap(([day, route, ...spans]) =>
    spans.flatMap((span, card) => {
      const title = `${cards[card]}\n${route}\n${day} ${clock(span?.[0] ?? null)} – ${clock(span?.[1] ?? null)}`;
      return span
        ? [
            {
              from: span[0] ?? span[1],
              to: span[1] ?? span[0],
              y: days.indexOf(day) + (card ? 0.24 : -0.24),
              card,
              title,
              isShared: spans.every(Boolean),
            },
          ]
        : [];
    }),
  );
  const joins = items.flatMap(([day, , a, b]) =>
    a && b ? [{ a: middle(a), b: middle(b), y: days.indexOf(day) }] : [],
  );
  const line = { x1: 'from', x2: 'to', y1: 'y', y2: 'y', strokeWidth: 6, strokeLinecap: 'round' };
  const chart = responsive((width) =>
    Plot.plot({
      width,
      height: 50 + 32 * days.length,
      marginLeft: 78,
      marginTop: 40,
      marginBottom: 6,
      style: STYLE,
      ariaLabel: cards.join(', '),
      x: {
        axis: 'top',
        grid: true,
        nice: true,
        label: say('Time of day'),
        labelArrow: 'none',
        ticks: Math.min(10, width / 90),
        tickFormat: clock,
      },
      y: {
        domain: [-0.5, days.length - 0.5],
        reverse: true,
        ticks: [...days.keys()],
        tickFormat: (at: number) => days[at],
        tickSize: 0,
        label: null,
      },
      marks: [
        Plot.ruleY(
          days.map((_, at) => at + 0.5),
          { stroke: '#e6eaee' },
        ),
        Plot.link(joins, {
          x1: 'a',
          x2: 'b',
          y1: ({ y }: { y: number }) => y - 0.24,
          y2: ({ y }: { y: number }) => y + 0.24,
          stroke: '#222',
          strokeWidth: 2,
        }),
        Plot.link(trips, {
          ...line,
          stroke: ({ card }) => colourOf(card as number),
          strokeOpacity: ({ isShared }) => (isShared ? 1 : 0.45),
          title: 'title',
        }),
      ],
    }),
  );
  const keys = cards.map((card, at) =>
    element('span', {}, swatch(at, 'line'), `${card} (${at ? say('below') : say('above')})`),
  );
  return element(
    'div',
    {},
    element(
      'p',
      { className: 'legend' },
      ...keys,
      element('span', {}, swatch(6, 'join'), say('a shared trip')),
    ),
    chart,
  );
}

export function scatter({ x, y, isTime, marked = [], items }: Scatter): Node {
  const span = Math.max(...items.map(([time]) => time)) - Math.min(...items.map(([time]) => time));
  const timeFormat = span > 12 * 3.6e6 ? '%m-%d\n%H:%M' : span > 600_000 ? '%H:%M' : '%H:%M:%S';
  const stressed = marked.map(([item]) => items[item]);
  const series = [...new Set(items.map((item) => item[2]))];
  const position = { x: (item: Scatter['items'][number]) => (isTime ? new Date(item[0]) : item[0]), y: '1' };
  return responsive((width) =>
    Plot.plot({
      width,
      height: Math.min(380, Math.max(260, width * 0.6)),
      marginTop: 28,
      marginBottom: 56,
      marginLeft: 50,
      inset: 16,
      style: STYLE,
      ariaLabel: `${y}, ${x}`,
      x: {
        ...centredLabel(x),
        ticks: width / 90,
        ...(isTime && { tickFormat: timeFormat }),
      },
      y: {
        label: y,
        labelArrow: 'none',
        grid: true,
        ...(items.every((item) => Number.isInteger(item[1])) && { tickFormat: wholeTicks }),
      },
      color: { domain: series, range: series.map((_, at) => colourOf(at)) },
      symbol: { domain: series, legend: series.length > 1 },
      marks: [
        Plot.line(stressed, { ...position, stroke: '#111', strokeDasharray: '4 3' }),
        Plot.dot(items, {
          ...position,
          fill: '2',
          symbol: '2',
          r: isTime ? 4 : 2.5,
          fillOpacity: isTime ? 1 : 0.6,
          title: '3',
          tip: true,
        }),
        Plot.dot(stressed, { ...position, r: 8, stroke: '#111' }),
        Plot.text(stressed, {
          ...position,
          text: (_, at) => marked[at][1],
          dx: 16,
          fontWeight: 'bold',
          fill: '#111',
          stroke: '#fff',
        }),
      ],
    }),
  );
}
