import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';
import { pages } from '../scripts/manual.js';
import { citytrace, shell } from './support/cli.js';
import { newFolder, readCsv, readText } from './support/files.js';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const PAGES = [ROOT, join(ROOT, 'docs')].flatMap((folder) =>
  readdirSync(folder).flatMap((name) => (name.endsWith('.md') ? [join(folder, name)] : [])),
);

const examplesIn = (name) =>
  [...readText(join(ROOT, name)).matchAll(/```console\n\$ (.*)\n([^`]*)```/g)].map((match) => match.slice(1));

const anchorsIn = (page) =>
  [...readText(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\p{L}\d -]/gu, '')
      .replaceAll(' ', '-'),
  );

it("runs the demo, and then gives the answers of the README's examples", () => {
  const cwd = newFolder();
  const demo = citytrace(['demo'], { cwd });
  expect(demo.status).toBe(0);
  expect(demo.stdout).toContain(`Found ${readCsv(join(cwd, 'citytrace-demo', 'pairs.csv')).length} pairs`);

  const examples = examplesIn('README.md');
  expect(examples).toHaveLength(5);
  expect(examplesIn('README.zh.md')).toEqual(examples);
  for (const [command, shown] of [
    ...examples,
    ...['traces-map', 'plates', 'parcels-audit'].flatMap((page) => examplesIn(`docs/${page}.md`)),
  ]) {
    const { status, stdout } = shell(command, { cwd });
    expect([status, stdout.slice(0, shown.length)]).toEqual([0, shown]);
  }
});

it('gives the answers of the recipes for dedupe', () => {
  const cwd = newFolder();
  const files = readText(join(ROOT, 'docs/dedupe.md')).matchAll(/`(\w+\.csv)`:\n\n```csv\n([^`]*)```/g);
  for (const [, name, text] of files) writeFileSync(join(cwd, name), text);
  const examples = examplesIn('docs/dedupe.md');
  expect(examples).toHaveLength(2);
  for (const [command, shown] of examples) expect(shell(command, { cwd }).stdout).toBe(shown);
});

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
