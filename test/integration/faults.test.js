import { execFileSync } from 'node:child_process';
import {
  constants,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { generateMetro, generateParcels, generatePlates, generatePoints } from 'citytrace';
import { generateTraces, parcelsLoad } from 'citytrace';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { citytrace, MAIN } from '../support/cli.js';
import { fileWith, newFolder, newPath, readCsv, readText } from '../support/files.js';
import { spawnTethered } from './servers/processes.js';

// A run is held at a known point by a named pipe in place of one of its files. A job writes its summary last, so one
// that is held there has written all its drafts, and has put none in place.

const names = [
  'taps.csv',
  'lines.csv',
  'fixes.csv',
  'points.csv',
  'reads.csv',
  'parcels.fgb',
  'patches.geojsonl',
  'a.parcels',
];
const [taps, network, fixes, points, reads, parcels, patches, store] = names.map(newPath);
const sets = fileWith('a b c\n'.repeat(80), 'sets.txt');
const cards = [];

beforeAll(async () => {
  await generateMetro({ cards: 300, output: taps, network });
  await generateTraces({ vehicles: 20, output: fixes });
  await generatePoints({ records: 1000, output: points });
  await generatePlates({ vehicles: 100, days: 2, clones: 0.3, output: reads });
  await generateParcels({ parcels: 200, patches: 30, output: parcels, patchesOutput: patches });
  await parcelsLoad(parcels, { store });
  cards.push(...new Set(readCsv(taps).map(({ id }) => id)));
});

const children = [];
afterAll(() => children.forEach((child) => child.kill('SIGKILL')));

/** Starts a command in a folder. `blocks` of 1 KiB limit the size of its files, as a full disk would. */
function start(args, cwd, temp, blocks = 'unlimited') {
  const command = ['bash', '-c', `ulimit -f ${blocks}; exec "$@"`, '-', process.execPath, MAIN, ...args];
  const child = spawnTethered(command, { cwd, env: { ...process.env, TMPDIR: temp } });
  children.push(child);
  return { child, ended: child.ended.then(([code, signal]) => ({ end: code ?? signal, said: child.said })) };
}

function pipeAt(path) {
  rmSync(path, { force: true });
  execFileSync('mkfifo', [path]);
  return path;
}

/** Lets a run write to the pipe, and gives its end. */
async function released(path, ended) {
  const pipe = await open(path, constants.O_RDONLY | constants.O_NONBLOCK);
  return ended.finally(() => pipe.close());
}

const isDraft = (name) => name.endsWith('.part');
const sizeOf = (folder, name) => statSync(join(folder, name), { throwIfNoEntry: false })?.size;
const until = (test) => vi.waitUntil(test, { interval: 10, timeout: 100_000 });
const untilDrafted = (folder) =>
  until(() => readdirSync(folder).some((name) => isDraft(name) && sizeOf(folder, name)));

/** Each file's bytes, by its name. */
const contentsOf = (folder) =>
  Object.fromEntries(
    readdirSync(folder, { withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ name }) => [name, readFileSync(join(folder, name), 'latin1')]),
  );

const withoutDrafts = (files) => Object.fromEntries(Object.entries(files).filter(([name]) => !isDraft(name)));

function folderWith(files) {
  const folder = newFolder();
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text, 'latin1');
  return folder;
}

async function expectFullDisk(args, folder, temp, blocks) {
  const { end, said } = await start(args, folder, temp, blocks).ended;
  expect(said).toMatch(/^.*(ree some space|ha(s|ve) room).*\n$/);
  expect(end).toBe(1);
}

const road = fileWith('wkt\n"LINESTRING(113.9 22.585,114.2 22.585)"\n');

// Between them they write every format, and every kind of further file.
const JOBS = {
  'metro trips': () => [taps, '-o', 'a.parquet', '--rejects', 'rejects.csv', '--memory', '1MB'],
  'metro similar': () => [taps, '-o', 'a.csv', '--groups', 'groups.csv', '--report', 'a.html'],
  'metro explain': () => [...cards.slice(0, 2), taps, '-o', 'a.csv', '--report', 'a.html'],
  'metro flows': () => [taps, '-o', 'a.xlsx'],
  'metro commutes': () => [taps, '-o', 'a.tsv'],
  setjoin: () => [sets, '--threshold', '0.5', '-o', 'a.csv.gz'],
  'traces convert': () => [fixes, '-o', 'a.fgb'],
  'traces trips': () => [fixes, '--per-trip', '-o', 'a.geojson', '--memory', '1MB'],
  'traces stops': () => [fixes, '-o', 'a.zip'],
  dedupe: () => [points, '--on', 'x1,x2', '--within', '1', '-o', 'a.jsonl'],
  'plates scan': () => [reads, '-o', 'a.csv', '--cases', 'cases.csv'],
  'plates trips': () => [reads, '-o', 'a.csv'],
  'plates times': () => [reads, '-o', 'a.csv'],
  'plates sections': () => [reads, '--min-plates', '2', '-o', 'a.csv'],
  'parcels load': () => [parcels, '--store', 'a.parcels'],
  'parcels query': () => ['--store', store, '-o', 'a.gpkg'],
  'parcels clip': () => [parcels, patches, '-o', 'a.shp'],
  'generate metro': () => ['--cards', '100', '-o', 'a.csv', '--truth', 'truth.csv'],
  'generate traces': () => ['--vehicles', '5', '-o', 'a.csv', '--truth', 'truth.csv'],
  'generate points': () => ['--records', '500', '-o', 'a.csv', '--truth', 'truth.csv'],
  'generate plates': () => ['--vehicles', '30', '-o', 'a.csv', '--truth', 'truth.csv'],
  'generate parcels': () => ['--parcels', '50', '-o', 'a.csv', '--patches-output', 'patches.geojson'],
};
// These write as one of those does.
const LIKE_OTHERS = {
  'metro companions': () => [taps, '-o', 'a.csv', '--groups', 'groups.csv', '--report', 'a.html'],
  'metro stations': () => [taps, '-o', 'a.csv'],
  'metro loads': () => [taps, '--network', network, '-o', 'a.csv', '--transfers', 'transfers.csv'],
  'metro journeys': () => [taps, '-o', 'a.csv'],
  'parcels audit': () => [patches, '--parcels', parcels, '-o', 'a.xlsx'],
  'traces flows': () => [fixes, '--grid', '1km', '-o', 'a.csv'],
  'traces match': () => [fixes, '--roads', road, '-o', 'a.csv', '--speeds', 'speeds.csv'],
};
const WATCHERS = { 'plates watch': [reads], 'parcels watch': [patches, '--store', store] };

describe.concurrent('earlier files outlast kill -9, Ctrl-C and a full disk', () => {
  const cases = Object.entries({ ...JOBS, ...LIKE_OTHERS }).map(([command, words]) => [
    command,
    command in JOBS ? '' : ' (long)',
    words,
  ]);
  it.for(cases)('in %s, which shares its temporary folder%s', async ([command, , words]) => {
    const args = [...command.split(' '), ...words()];
    const temp = newFolder();
    const held = async (folder) => {
      const pipe = pipeAt(newPath('summary'));
      const run = start([...args, '--summary', pipe], folder, temp);
      await untilDrafted(folder);
      return { ...run, release: () => released(pipe, run.ended) };
    };

    // This one waits, while all the others come and go in its temporary folder.
    const theirs = newFolder();
    const neighbour = await held(theirs);
    const drafts = Object.entries(contentsOf(theirs));
    const earlier = Object.fromEntries(
      drafts.map(([name]) => [/^\.(.*)\.citytrace-/.exec(name)[1], 'earlier']),
    );
    if (command === 'parcels load') earlier['a.parcels'] = readFileSync(store, 'latin1');
    const folder = folderWith(earlier);

    const killed = await held(folder);
    killed.child.kill('SIGKILL');
    await killed.ended;
    expect(withoutDrafts(contentsOf(folder))).toEqual(earlier);

    const largest = Math.max(...drafts.map(([, bytes]) => bytes.length));
    await expectFullDisk(args, folder, temp, Math.floor(largest / 2048));
    expect(contentsOf(folder)).toEqual(earlier);

    const stopped = await held(folder);
    stopped.child.kill('SIGINT');
    expect(await stopped.release()).toEqual({ end: 130, said: '' });
    expect(contentsOf(folder)).toEqual(earlier);

    expect(await neighbour.release()).toMatchObject({ end: 0 });
    // One that spills has read its rows back from the folder that they shared.
    if (args.includes('--memory')) {
      await start(args, folder, temp).ended;
      expect(contentsOf(theirs)).toEqual(contentsOf(folder));
    }
    expect(readdirSync(temp)).toEqual([]);
  });

  it('in demo', async () => {
    const earlier = { 'taps.csv': 'earlier', 'index.html': 'earlier' };
    const [args, folder, temp] = [['demo', '-o', '.'], folderWith(earlier), newFolder()];
    const pipe = pipeAt(join(folder, 'truth.csv'));
    for (const [signal, end] of [
      ['SIGKILL', 'SIGKILL'],
      ['SIGINT', 130],
    ]) {
      const before = readdirSync(folder);
      const { child, ended } = start(args, folder, temp);
      await until(() => readdirSync(folder).some((name) => !before.includes(name)));
      child.kill(signal);
      expect(await released(pipe, ended)).toEqual({ end, said: '' });
      expect(withoutDrafts(contentsOf(folder))).toEqual(earlier);
    }
    rmSync(pipe);
    await expectFullDisk(args, folder, temp, 100);
    expect([contentsOf(folder), readdirSync(temp)]).toEqual([earlier, []]);
  });

  it('in plates topology', async () => {
    const [args, folder, temp] = [['plates', 'topology', '-o', '.'], newFolder(), newFolder()];
    await start([...args, '--group', 'earlier'], folder, temp).ended;
    const earlier = contentsOf(folder);
    expect(Object.keys(earlier)).toEqual(['settings.json', 'topology.yaml']);
    for (const [signal, end] of [
      ['SIGKILL', 'SIGKILL'],
      ['SIGINT', 130],
    ]) {
      const cameras = pipeAt(newPath('cameras.csv'));
      const { child, ended } = start([...args, '--cameras', cameras], folder, temp);
      const pipe = await open(cameras, 'w');
      await pipe.write('camera,lon,lat\na,114,22\n');
      child.kill(signal);
      await pipe.close();
      expect(await ended).toEqual({ end, said: '' });
    }
    await expectFullDisk(args, folder, temp, 1);
    expect(contentsOf(folder)).toEqual(earlier);
  });

  it.for(Object.keys(WATCHERS))('in %s, which adds only whole lines', async (command) => {
    const earlier = { 'a.jsonl': '{"earlier":1}\n', 'summary.json': 'earlier' };
    const [folder, temp] = [folderWith(earlier), newFolder()];
    const [input, ...flags] = WATCHERS[command];
    const argsFor = (from) => [
      ...command.split(' '),
      from,
      ...flags,
      '-o',
      'a.jsonl',
      '--summary',
      'summary.json',
    ];
    const wholeLines = /^\{"earlier":1\}\n([^]*\}\n)?$/;

    await expectFullDisk(argsFor(input), folder, temp, 3);
    expect(readText(join(folder, 'a.jsonl'))).toMatch(wholeLines);
    for (const signal of ['SIGKILL', 'SIGINT']) {
      expect(readText(join(folder, 'summary.json'))).toBe('earlier');
      const [stream, size] = [pipeAt(newPath('stream')), sizeOf(folder, 'a.jsonl')];
      const { child, ended } = start(argsFor(stream), folder, temp);
      const pipe = await open(stream, 'w');
      await pipe.writeFile(readFileSync(input));
      await until(() => sizeOf(folder, 'a.jsonl') > size);
      child.kill(signal);
      await pipe.close();
      await ended;
    }
    expect(readText(join(folder, 'a.jsonl'))).toMatch(wholeLines);
    // Ctrl-C is how a watcher ends, so its summary is due.
    expect(JSON.parse(readText(join(folder, 'summary.json'))).rows).toBeGreaterThan(0);
    expect(Object.keys(contentsOf(folder))).toEqual(Object.keys(earlier));
  });
});

it('ends on a second Ctrl-C, when it waits for a pipe that nothing reads', async () => {
  const folder = newFolder();
  const { child, ended } = start(
    ['metro', 'trips', taps, '-o', 'a.csv', '--summary', pipeAt(newPath('summary'))],
    folder,
    folder,
  );
  await untilDrafted(folder);
  const pressing = setInterval(() => child.kill('SIGINT'), 100);
  await ended.finally(() => clearInterval(pressing));
  expect(readdirSync(folder)).toEqual([]);
});

it.runIf(existsSync('/dev/full'))('names a full disk that a Parquet file meets', async () => {
  const output = newPath('a.parquet');
  symlinkSync('/dev/full', output);
  await expect(generateParcels({ parcels: 1500, output })).rejects.toThrow(/a\.parquet: the disk is full/);
});

it('leaves alone what a run on another machine has in the temporary folder', async () => {
  const temp = newFolder();
  const { child, ended } = start(['metro', 'trips', pipeAt(newPath('taps'))], newFolder(), temp);
  await until(() => readdirSync(temp).length > 0);
  child.kill('SIGKILL');
  await ended;
  const [ours] = readdirSync(temp);
  const theirs = fileWith('', ours.replace(/-\w+-/, '-00000000-'), temp);
  expect(citytrace(['metro', 'trips', taps, '--temp', temp]).status).toBe(0);
  expect([existsSync(join(temp, ours)), existsSync(theirs)]).toEqual([false, true]);
});

it('has a case here for every command', () => {
  const namesIn = (...path) =>
    (citytrace([...path, '--help']).stdout.split('\nCommands:')[1] ?? '')
      .split('\n\n')[0]
      .match(/(?<=^ {2})(?!help)\w+/gm);
  const commands = namesIn().flatMap((group) => namesIn(group)?.map((name) => `${group} ${name}`) ?? group);
  // The first two write no file. `plates feed` needs Kafka, so its case is with the stream's tests.
  const others = ['inspect', 'completion', 'plates feed', 'demo', 'plates topology'];
  expect(commands.sort()).toEqual(
    [...Object.keys({ ...JOBS, ...LIKE_OTHERS, ...WATCHERS }), ...others].sort(),
  );
});
