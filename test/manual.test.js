import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';
import { pages } from '../scripts/manual.js';
import { readText } from './support/files.js';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const PAGES = [ROOT, join(ROOT, 'docs')].flatMap((folder) =>
  readdirSync(folder).flatMap((name) => (name.endsWith('.md') ? [join(folder, name)] : [])),
);

const anchorsIn = (page) =>
  [...readText(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\p{L}\d -]/gu, '')
      .replaceAll(' ', '-'),
  );

it('has no link to a page or heading that is not there', () => {
  const links = PAGES.flatMap((page) =>
    [...readText(page).matchAll(/\]\(([^):#]*)(?:#([^)]*))?\)/g)].map(([, file, anchor]) => ({
      page,
      target: file ? join(dirname(page), file) : page,
      anchor,
    })),
  );
  expect(links.length).toBeGreaterThan(PAGES.length);
  expect(
    links.filter(
      ({ target, anchor }) => !existsSync(target) || (anchor && !anchorsIn(target).includes(anchor)),
    ),
  ).toEqual([]);
});

it('has the tables of flags that the specs give', async () => {
  const all = await pages();
  expect(all.length).toBeGreaterThan(1);
  for (const { path, text, current } of all) expect(text, `${path}: run npm run manual`).toBe(current);
});
