import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { partOfCatalogue, sayIn } from '../language/catalogue.js';
import type { Page } from './model.js';

/** With the script and the styles, a page stays under 10 MB. */
const MOST_DATA_BYTES = 6e6;
const LONGEST_TEXT = 1000;

const ESCAPES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };
const asText = (text: string): string => text.replace(/[&<>]/g, (character) => ESCAPES[character]);

const shortened = (key: string, value: unknown): unknown =>
  typeof value === 'string' && !['command', 'url'].includes(key) && value.length > LONGEST_TEXT
    ? `${value.slice(0, LONGEST_TEXT)}…`
    : value;

/** With no `<` in it, nothing can end the element that it lies in. */
const asJson = (value: unknown): string => JSON.stringify(value, shortened).replaceAll('<', '\\u003c');

/** Halves the longest lists until the page fits. Each has its most important items first. */
function fitted(page: Page): string {
  const lists = [...page.sections.map(({ view }) => view), ...(page.grounds ?? [])].flatMap(
    (view): unknown[][] =>
      view?.kind === 'map'
        ? view.layers.map(({ items }) => items)
        : view && 'items' in view
          ? [view.items]
          : [],
  );
  let json = asJson(page);
  if (Buffer.byteLength(json) <= MOST_DATA_BYTES) return json;
  const note = sayIn(page.language)(
    'To keep this file small, maps and tables show fewer items than their captions say. The totals are whole.',
  );
  const [noted, sizes] = [
    { ...page, notes: [...page.notes, note] },
    lists.map((list) => Buffer.byteLength(asJson(list))),
  ];
  while (Buffer.byteLength(json) > MOST_DATA_BYTES && lists.some((list) => list.length > 0)) {
    const longest = sizes.indexOf(Math.max(...sizes));
    lists[longest].length >>= 1;
    sizes[longest] = Buffer.byteLength(asJson(lists[longest]));
    json = asJson(noted);
  }
  return json;
}

/** One file that needs nothing else. Its policy forbids every request but for tiles, and every script but its own. */
export function htmlOf(page: Page): string {
  const [script, style] = ['js', 'css'].map((extension) =>
    readFileSync(new URL(`./page.${extension}`, import.meta.url), 'utf8'),
  );
  const policy = `default-src 'none'; script-src 'sha256-${createHash('sha256').update(script).digest('base64')}'; style-src 'unsafe-inline'; img-src data: ${page.tiles?.origin ?? ''}`;
  return `<!doctype html>
<html lang="${page.language === 'zh' ? 'zh-CN' : 'en'}">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>${asText(page.title)} · citytrace</title>
<style>${style}</style>
</head>
<body>
<noscript><h1>${asText(page.headline)}</h1><p>${sayIn(page.language)('Open this file in a browser to see the rest.')}</p></noscript>
<script type="application/json" id="data">${fitted(page)}</script>
<script type="application/json" id="words">${asJson(page.language === 'zh' ? partOfCatalogue('page.json') : {})}</script>
<script>${script}</script>
</body>
</html>
`;
}

export const pageIn = (html: string): Page => JSON.parse(/id="data">([^<]*)/.exec(html)![1]) as Page;
