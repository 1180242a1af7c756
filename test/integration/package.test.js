import { once } from 'node:events';
import { cpSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { delimiter, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import * as citytrace from 'citytrace';
import { beforeAll, describe, expect, it } from 'vitest';
import { pageIn } from '../../dist/report/html.js';
import { fileWith, newFolder, newPath, readCsv, readText } from '../support/files.js';
import { installNode, NODES } from './servers/conda.js';
import * as processes from './servers/processes.js';

const ROOT = fileURLToPath(new URL('../../', import.meta.url));
const HERE = join(ROOT, 'test', 'integration', 'package');
const NOT_COMMITTED = ['.git', '.cache', 'node_modules', 'dist', 'citytrace-demo'];
/** From a git URL, npm installs every tool and builds anew, which is long. */
const SOURCES = process.env.CITYTRACE_LONG ? ['npm pack', 'a git URL'] : ['npm pack'];
const CASES = NODES.map((version) => [version.startsWith('22.') ? SOURCES.at(-1) : 'npm pack', version]);
const MOST_PACKAGES = 60;

const [taps, pairs] = ['taps.csv', 'pairs.csv'].map(newPath);
const [projects, nodes] = [{}, {}];
let tarball;

const run = (cwd, command, env) => processes.run(command, { cwd, env });
const withNode = (version) => ({ PATH: nodes[version] + delimiter + process.env.PATH });

/** Packing builds `dist` anew, so it is done in a copy. */
function copyOfCheckout() {
  const copy = newFolder();
  for (const name of readdirSync(ROOT).filter((one) => !NOT_COMMITTED.includes(one)))
    cpSync(join(ROOT, name), join(copy, name), { recursive: true });
  return copy;
}

async function projectWith(dependency, env) {
  const folder = join(newFolder(), '我的 project (1)');
  fileWith('{ "type": "module" }', 'package.json', folder);
  const install = [
    'npm',
    'install',
    '--prefer-offline',
    '--no-audit',
    '--no-fund',
    '--loglevel=warn',
    dependency,
  ];
  return { folder, warnings: (await run(folder, install, env)).stderr };
}

async function fromTarball() {
  const copy = copyOfCheckout();
  symlinkSync(join(ROOT, 'node_modules'), join(copy, 'node_modules'));
  for (const litter of ['dist/of-a-removed-source.js', 'spark/__pycache__/bridge.pyc'])
    fileWith('', litter, copy);
  await run(copy, ['npm', 'pack']);
  tarball = join(
    copy,
    readdirSync(copy).find((name) => name.endsWith('.tgz')),
  );
  return (await projectWith(tarball)).folder;
}

async function fromGit() {
  const copy = copyOfCheckout();
  const git = (...args) =>
    run(copy, ['git', '-c', 'user.name=test', '-c', 'user.email=test@example.org', ...args]);
  await git('init');
  await git('add', '.');
  await git('commit', '--no-gpg-sign', '-m', 'All');
  return (await projectWith(`git+${pathToFileURL(copy)}`)).folder;
}

/** Checks the package's own types too, with no settings beyond the usual. */
async function compile(project) {
  cpSync(join(HERE, 'program.ts'), join(project, 'program.ts'));
  const tsc = join(ROOT, 'node_modules', 'typescript', 'bin', 'tsc');
  await run(project, [
    process.execPath,
    tsc,
    '--strict',
    '--module',
    'nodenext',
    '--lib',
    'es2023',
    'program.ts',
  ]);
}

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => statSync(join(folder, name)).isFile())
    .sort();

const installed = (source) => join(projects[source], 'node_modules', 'citytrace');

beforeAll(async () => {
  const packed = async () => {
    await compile((projects['npm pack'] = await fromTarball()));
    for (const version of NODES) nodes[version] = await installNode(version);
    await citytrace.generateMetro({ cards: 3000, seed: 3, output: taps });
    await citytrace.metroSimilar(taps, { threads: 1, output: pairs });
  };
  [projects['a git URL']] = await Promise.all([SOURCES.includes('a git URL') && fromGit(), packed()]);
  for (const source of SOURCES.slice(1))
    cpSync(join(projects['npm pack'], 'program.js'), join(projects[source], 'program.js'));
}, 600_000);

it.each(SOURCES)('from %s, holds the build and its types, and nothing else', (source) => {
  const modules = filesIn(join(ROOT, 'src'))
    .filter((name) => name.endsWith('.ts') && !name.startsWith('report/page/'))
    .flatMap((name) => ['.js', '.d.ts'].map((ending) => `dist/${name.slice(0, -3)}${ending}`));
  const others = [
    'LICENSE',
    'package.json',
    ...readdirSync(join(ROOT, 'spark')).flatMap((name) => (/\.(py|java)$/.test(name) ? `spark/${name}` : [])),
    ...readdirSync(join(ROOT, 'docs')).flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : [])),
    ...filesIn(join(ROOT, 'messages')).map((name) => `messages/${name}`),
    'dist/workspace.wasm',
    ...['glue.cjs', 'proj.wasm', 'proj.db', 'LICENSE.md'].map((name) => `dist/geo/proj/${name}`),
    'dist/report/page.js',
    'dist/report/page.css',
  ];
  const readmes = readdirSync(ROOT).filter((name) => name.startsWith('README'));
  expect(filesIn(installed(source))).toEqual([...modules, ...others, ...readmes].sort());
});

it.each(NODES)(
  `installs on Node %s with no warning, and at most ${MOST_PACKAGES} packages`,
  async (version) => {
    const { folder, warnings } = await projectWith(tarball, withNode(version));
    const { packages } = JSON.parse(readText(join(folder, 'node_modules', '.package-lock.json')));
    // What npm says of its own settings is not about the package.
    expect.soft(warnings.replace(/^npm warn Unknown \w+ config .*\n/gm, '')).toBe('');
    expect(Object.keys(packages).length).toBeLessThanOrEqual(MOST_PACKAGES);
  },
);

it('carries the licences of the libraries in its reports', () => {
  const script = readText(join(installed('npm pack'), 'dist', 'report', 'page.js'));
  for (const name of ['leaflet', '@observablehq/plot', 'd3-scale'])
    expect(script.split('\n').find((line) => line.startsWith(`${name}: `))).toMatch(
      /Copyright.*Permission|Copyright.*Redistribution/,
    );
});

describe.concurrent.each(CASES)('from %s, on Node %s', (source, version) => {
  const environment = (options = '') => ({
    ...withNode(version),
    // Node keeps quiet about some deprecations inside node_modules, unless it is asked.
    NODE_OPTIONS: `--pending-deprecation ${options}`,
  });
  const command = (folder, args, options) =>
    run(
      folder,
      [join(projects[source], 'node_modules', '.bin', 'citytrace'), ...args, '--quiet'],
      environment(options),
    );

  // The other tests run it on Node 20.
  if (version === NODES.at(-1))
    it('runs the demo (long)', async () => {
      const folder = newFolder();
      const { stdout, stderr } = await command(folder, ['demo', '-o', 'my city']);
      expect([stdout, stderr]).toEqual([expect.stringContaining("metro similar 'my city/taps.csv'"), '']);
      const page = (name) => pageIn(readText(join(folder, 'my city', name)));
      const { links } = page('index.html');
      expect(links.map(({ href }) => href)).toEqual(
        expect.arrayContaining(['metro-similar.html', 'parcels-clip.html']),
      );
      for (const { href } of links) expect(page(href).sections).not.toEqual([]);
    });

  it('finds similar cards on worker threads, and reports them', async () => {
    const folder = newFolder();
    const { stdout, stderr } = await command(
      folder,
      ['metro', 'similar', taps, '--threads', '2', '-o', 'pairs.csv', '--report', 'pairs.html'],
      `--require ${JSON.stringify(join(HERE, 'count-workers.cjs'))}`,
    );
    expect([JSON.parse(stdout), stderr]).toEqual([{ node: version, workers: 2 }, '']);
    expect(readText(join(folder, 'pairs.csv'))).toBe(readText(pairs));
    const report = readText(join(folder, 'pairs.html'));
    expect(JSON.stringify(pageIn(report))).toContain(readCsv(pairs)[0].a);
    expect(report.includes(readText(join(installed(source), 'dist', 'report', 'page.js')))).toBe(true);
  });

  it('runs a TypeScript program that calls every function', async () => {
    const noBroker = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
    await once(noBroker, 'listening');
    const program = ['node', join(projects[source], 'program.js'), `127.0.0.1:${noBroker.address().port}`];
    const { stdout, stderr } = await run(newFolder(), program, environment()).finally(() => noBroker.close());
    const seen = JSON.parse(stdout);
    expect([Object.keys(seen).sort(), stderr]).toEqual([Object.keys(citytrace).sort(), '']);
    expect(seen).toEqual({
      metroTrips: 40,
      metroCompanions: { days: 10, companions: 0 },
      metroSimilar: [['a', 'b', 20]],
      metroExplain: 20,
      metroFlows: [20, 20],
      metroStations: 40,
      metroLoads: 40,
      metroJourneys: 40,
      metroCommutes: ['罗湖', '罗湖'],
      inspect: 1,
      setjoin: [0.5],
      dedupe: 1,
      tracesConvert: 50,
      tracesTrips: 1,
      tracesStops: 1,
      tracesFlows: 1,
      tracesMatch: ['1'],
      platesScan: [9000],
      platesWatch: [9000],
      platesSections: true,
      platesTrips: true,
      platesTimes: true,
      platesTopology: 2,
      // Its client loads, and finds no broker.
      platesFeed: 'input',
      parcelsLoad: 2,
      parcelsQuery: 1,
      parcelsWatch: 2,
      parcelsAudit: 2,
      parcelsClip: [2, 2, 2, 2],
      generateMetro: true,
      generateTraces: true,
      generatePlates: true,
      generatePoints: 20,
      generateParcels: 9,
      demo: 'usage',
      CitytraceError: 'usage',
    });
  });
});
