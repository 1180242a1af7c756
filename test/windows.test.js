import { spawnSync } from 'node:child_process';
import { renameSync, writeFileSync } from 'node:fs';
import { expect, it, vi } from 'vitest';
import { isRemote } from '../dist/io/remote.js';
import { AppendedFile } from '../dist/io/appended-file.js';
import { square } from './parcels/features.js';
import { citytrace } from './support/cli.js';
import { fileWith, newFolder, newPath, readText } from './support/files.js';

// This reaches what is imported from `src`, but not the build.
vi.resetModules();
vi.doMock('node:path', async (original) => ({ ...(await original()), sep: '\\' }));
const { asksForHidden } = await import('../src/formats/find-files.ts');
const { identityOf, localPath } = await import('../src/io/files.ts');
vi.doUnmock('node:path');
vi.resetModules();

const env = {
  ...process.env,
  NODE_OPTIONS: `--import ${new URL('support/windows-rules.js', import.meta.url)}`,
};

it.each([
  ['C:\\data\\taps.csv', 'C:\\data\\taps.csv'],
  ['C://data/taps.csv', 'C://data/taps.csv'],
  ['\\\\server\\share\\taps.csv', '\\\\server\\share\\taps.csv'],
  ['file:///C:/my%20data/taps.csv', 'C:/my data/taps.csv'],
  ['file://server/share/my%20taps.csv', '//server/share/my taps.csv'],
])('takes %s for a local file', (name, path) => {
  expect([isRemote(name), localPath(name)]).toEqual([false, path]);
});

it('loads into a store again where an open file cannot be replaced', () => {
  const store = newPath('a.parcels');
  for (const id of [1, 2]) {
    const parcel = fileWith(JSON.stringify(square([0, 0, id, id], { id })), 'a.geojson');
    expect(citytrace(['parcels', 'load', parcel, '--store', store, '--quiet'], { env }).stderr).toBe('');
  }
  expect(citytrace(['parcels', 'query', '--store', store]).stderr).toContain('2 kept');
});

it.each([
  ['.\\data\\*.csv', false],
  ['_exports\\*.csv', false],
  ['data\\_*.csv', true],
])('%s asks for hidden files: %s', (glob, asks) => expect(asksForHidden(glob)).toBe(asks));

it('tells files apart on a drive that does not number them', () => {
  const identities = ['a.csv', './a.csv', 'b.csv'].map((name) => identityOf({ dev: 1n, ino: 0n }, name));
  expect(identities.map((identity) => identities.indexOf(identity))).toEqual([0, 0, 2]);
});

it('cuts back a file that it appends to', () => {
  const path = fileWith('kept\nhalf');
  const module = JSON.stringify(new URL('../dist/io/appended-file.js', import.meta.url));
  const script = `import(${module}).then(({ AppendedFile }) => new AppendedFile('-o', process.argv[1]).rewind(5))`;
  expect(spawnSync(process.execPath, ['-e', script, path], { env, encoding: 'utf8' }).stderr).toBe('');
  expect(readText(path)).toBe('kept\n');
});

it('does not cut back another file that has taken its name', async () => {
  const path = fileWith('kept\nhalf');
  const file = new AppendedFile('-o', path);
  renameSync(path, `${path}.1`);
  writeFileSync(path, 'of another run\n');
  await file.rewind(5).finally(() => file.close());
  expect([`${path}.1`, path].map(readText)).toEqual(['kept\n', 'of another run\n']);
});

const TAPS = '卡,when,站点,type\nA,2018-09-01 08:00,罗湖,in\nA,2018-09-01 08:30,老街,out\n';
const trips = (...flags) => citytrace(['metro', 'trips', fileWith(TAPS), '--quiet', ...flags], { env });
const MAP = ['--map', 'card=卡,time=when'];

it.each([[['card=卡 time=when']], [['card=卡', 'time=when']]])(
  'takes the list that PowerShell has made %j of',
  (words) => {
    expect(trips('--map', ...words)).toMatchObject({ status: 0, stdout: trips(...MAP).stdout });
  },
);

it('takes the same for --like, and names the cause for a list of columns', () => {
  const people = fileWith('first name,town,x,y\nAnna,Ulm,1,1\nAnne,Ulm,1,1\n');
  const dedupe = (...flags) => citytrace(['dedupe', people, ...flags]);
  expect(dedupe('--like', 'first name=0.3 town=1').stdout).toMatch(/\n1,2/);
  for (const list of [['x y'], ['x', 'y']])
    expect(dedupe('--on', ...list, '--within', '1').stderr).toContain(
      'PowerShell turns commas into spaces. Put it in quotes, as in --on "x,y"',
    );
  expect(citytrace(['parcels', 'clip', 'a.shp', 'b.shp', '--totals', 'x', 'y']).stderr).toContain(
    '--totals "x,y"',
  );
});

it('stops before it reads, if Excel has the output open', () => {
  const folder = newFolder();
  const [output] = ['trips.csv', '~$trips.csv'].map((name) => fileWith('old', name, folder));
  // Without the map, reading would fail too.
  expect(trips('-o', output).stderr).toBe(
    `${output}: it is in use. Close the program that has it open, or choose another path.\n`,
  );
  expect(readText(output)).toBe('old');
});

it('waits for a file that is held for a moment', () => {
  const output = newPath('scanned.csv');
  expect([trips(...MAP, '-o', output).stderr, readText(output)]).toEqual(['', trips(...MAP).stdout]);
});

it('begins CSV with a byte-order mark when asked, and never JSON', () => {
  const [output, rejects, json] = ['trips.csv', 'rejects.tsv', 'trips.jsonl'].map(newPath);
  trips(...MAP, '--bom', '-o', output, '--rejects', rejects);
  trips(...MAP, '--bom', '-o', json);
  const marked = `\ufeff${trips(...MAP).stdout}`;
  expect([readText(output), trips(...MAP, '--bom').stdout]).toEqual([marked, marked]);
  expect([readText(rejects)[0], readText(json)[0]]).toEqual(['\ufeff', '{']);
});
