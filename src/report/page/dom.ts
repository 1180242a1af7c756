import { type Catalogue, sayBy } from '../../language/say.js';
import type { Cell, Page, Tone } from '../model.js';

/** Strings become text nodes. Nothing on the page is ever parsed as HTML. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<Omit<HTMLElementTagNameMap[Tag], 'innerHTML' | 'outerHTML'>> = {},
  ...children: (Node | string | undefined)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child !== undefined));
  return made;
}

export const page = JSON.parse(document.getElementById('data')!.textContent) as Page;

export const say = sayBy(JSON.parse(document.getElementById('words')!.textContent) as Catalogue);

const NUMBERS = new Intl.NumberFormat('en-US', { maximumFractionDigits: 6 });
const SMALL_NUMBERS = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 4 });

export const format = (cell: Cell | undefined): string =>
  typeof cell === 'number' ? (Math.abs(cell) < 0.001 ? SMALL_NUMBERS : NUMBERS).format(cell) : (cell ?? '');

export function formatAlike(cells: readonly Cell[]): (cell: Cell) => string {
  const decimals = cells.reduce<number>(
    (most, cell) => Math.max(most, typeof cell === 'number' ? (format(cell).split('.')[1]?.length ?? 0) : 0),
    0,
  );
  const alike = new Intl.NumberFormat('en-US', {
    minimumFractionDigits: Math.min(decimals, 6),
    maximumFractionDigits: 6,
  });
  return (cell) => (typeof cell === 'number' && decimals <= 6 ? alike.format(cell) : format(cell));
}

/** Okabe and Ito's, which the colour-blind can tell apart. */
const COLOURS = ['#0072b2', '#d55e00', '#009e73', '#cc79a7', '#e69f00', '#56b4e9', '#222222'];
const TONES = { main: COLOURS[0], second: COLOURS[1], third: COLOURS[2], muted: '#8793a0' };

export const colourOf = (tone: Tone = 'main'): string =>
  typeof tone === 'number' ? COLOURS[tone % COLOURS.length] : TONES[tone];

export function swatch(tone: Tone, shape: string): HTMLElement {
  const made = element('span', { className: `swatch ${shape}` });
  made.style.color = colourOf(tone);
  return made;
}

/** Draws at the width that it is given, and again when that changes. */
export function responsive(draw: (width: number) => Node): HTMLElement {
  const holder = element('div', { className: 'chart' });
  let drawn = 0;
  const redraw = (): void => {
    if (holder.clientWidth !== drawn && holder.clientWidth > 0)
      holder.replaceChildren(draw((drawn = holder.clientWidth)));
  };
  new ResizeObserver(() => requestAnimationFrame(redraw)).observe(holder);
  queueMicrotask(redraw);
  return holder;
}

/** In pixels, roughly, at the size of labels. */
export const textWidth = (text: string): number =>
  [...text].reduce((total, letter) => total + (letter > '\u2e7f' ? 12 : 7), 0);
