import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { beforeAll, expect, it } from 'vitest';
import { citytrace, shell } from './support/cli.js';
import { newFolder, readCsv, readText } from './support/files.js';

const page = (name) => readText(fileURLToPath(new URL(`../${name}`, import.meta.url)));

/** Each command of a page, with the start of what it prints. */
const examplesIn = (name) =>
  Array.from(page(name).matchAll(/```console\n([^`]*)```/g), ([, block]) => block.split(/^\$ /m).slice(1))
    .flat()
    .map((example) => /(.*)\n([^]*)/.exec(example).slice(1));

function saveFilesOf(name, folder) {
  for (const [, file, text] of page(name).matchAll(/`(\w+\.csv)`[:：]\n\n```csv\n([^`]*)```/g))
    writeFileSync(join(folder, file), text);
}

const home = newFolder();
const city = join(home, 'citytrace-demo');

beforeAll(() => {
  const demo = citytrace(['demo'], { cwd: home });
  expect(demo.stdout).toContain(`Found ${readCsv(join(city, 'pairs.csv')).length} pairs`);
}, 240_000);

it('gives the answers of the guide, with no shell', () => {
  const [[demo], [enter], ...examples] = examplesIn('docs/guide.md');
  expect([demo, enter, examples.length > 8]).toEqual(['citytrace demo', 'cd citytrace-demo', true]);
  saveFilesOf('docs/guide.md', city);
  for (const [command, shown] of examples) {
    const words = command.match(/"[^"]*"|\S+/g).map((word) => word.replaceAll('"', ''));
    const { status, stdout } = citytrace(words.slice(1), { cwd: city });
    expect([command, status, stdout.slice(0, shown.length)]).toEqual([command, 0, shown]);
    expect(words.filter((word) => word.startsWith('my-') && !existsSync(join(city, word)))).toEqual([]);
  }
});

it.each([
  ['README.md', 'README.zh.md'],
  ['docs/guide.md', 'docs/guide.zh.md'],
])('has the examples of %s in %s too', (english, chinese) => {
  expect(examplesIn(chinese)).toEqual(examplesIn(english));
});

it
  .skipIf(process.platform === 'win32')
  .each([
    'README.md',
    ...['traces-map', 'plates', 'parcels-audit', 'dedupe'].map((name) => `docs/${name}.md`),
  ])('gives the answers that %s shows', (name) => {
  saveFilesOf(name, home);
  const examples = examplesIn(name);
  expect(examples.length).toBeGreaterThan(0);
  for (const [command, shown] of examples) {
    const { status, stdout } = shell(command, { cwd: home });
    expect([status, name.includes('dedupe') ? stdout : stdout.slice(0, shown.length)]).toEqual([0, shown]);
  }
});
