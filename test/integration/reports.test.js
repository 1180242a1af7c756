import { once } from 'node:events';
import { existsSync, readdirSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import * as citytrace from 'citytrace';
import { chromium } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect, it, vi } from 'vitest';
import { pageIn } from '../../dist/report/html.js';
import { madeUpPeople, PEOPLE_COLUMNS } from '../dedupe/people.js';
import { feature, square } from '../parcels/features.js';
import { shell } from '../support/cli.js';
import { DATA, fileWith, newFolder, newPath, readCsv, readText, realFile } from '../support/files.js';

const ATTACK = '</script><img src=x onerror=alert(1)>';
const folder = newFolder();
const inDemo = (name) => join(folder, name);
let browser;
const troubles = [];

beforeAll(async () => {
  const onPath = process.env.PATH.split(delimiter).flatMap((place) =>
    ['chromium', 'chromium-browser', 'google-chrome'].map((name) => join(place, name)),
  );
  const executablePath = process.env.CITYTRACE_CHROMIUM ?? onPath.find(existsSync);
  if (!executablePath) throw new Error('Install Chromium, or name it in CITYTRACE_CHROMIUM.');
  browser = await chromium.launch({ executablePath });
  await citytrace.demo({ output: folder });
  await citytrace.demo({ output: inDemo('zh'), lang: 'zh' });
}, 200_000);
afterEach(() => expect(troubles.splice(0)).toEqual([]));
afterAll(() => browser?.close());

const settled = (page) =>
  page.evaluate('new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))');

async function open(path, width = 1280, tiles = 'none') {
  const [page, url] = [
    await browser.newPage({ viewport: { width, height: 900 } }),
    String(pathToFileURL(path)),
  ];
  page.on('console', (message) => troubles.push(message.text()));
  page.on('pageerror', (error) => troubles.push(error.message));
  page.on('dialog', (dialog) => troubles.push('a dialog') && dialog.dismiss());
  page.on(
    'request',
    (request) => request.url() === url || request.url().startsWith(tiles) || troubles.push(request.url()),
  );
  await page.goto(url);
  await settled(page);
  return page;
}

/** Runs a job with a report, and opens that. */
async function reported(job, ...inputs) {
  const [report, output] = ['report.html', 'out.csv'].map(newPath);
  const { summary } = await citytrace[job](...inputs.slice(0, -1), { ...inputs.at(-1), report, output });
  return { summary, report, output, page: await open(report) };
}

const number = (value) => value.toLocaleString('en-US');
const figuresOn = (page) => page.locator('.figures dd').allTextContents();
const firstCells = (page) =>
  page.locator('.data').first().locator('tbody tr > :first-child').allTextContents();

const [TAPS, FIXES] = [inDemo('taps.csv'), inDemo('fixes.csv')];
const JOBS = [
  ['metroTrips', [TAPS, {}], ['trips', 'cards']],
  ['metroFlows', [TAPS, { by: 'hour' }], ['trips', 'cells']],
  ['metroCommutes', [TAPS, {}], ['trips', 'commuters']],
  ['metroStations', [TAPS, { to: '2018-09-04' }], ['entries', 'exits']],
  ['metroLoads', [TAPS, { to: '2018-09-04', network: inDemo('lines.csv') }], ['trips']],
  ['metroJourneys', [TAPS, { to: '2018-09-04' }], ['journeys', 'rides']],
  ['metroCompanions', [TAPS, {}], ['pairs', 'cards', 'days']],
  ['metroSimilar', [TAPS, { threshold: 0.5, memory: '400MB' }], ['pairs', 'cards_compared']],
  ['tracesTrips', [FIXES, { perTrip: true }], ['trips', 'vehicles']],
  ['tracesStops', [FIXES, {}], ['stops', 'vehicles']],
  ['tracesFlows', [FIXES, { grid: '2km' }], ['trips', 'cells']],
  ['tracesMatch', [FIXES, { roads: inDemo('roads.geojson') }], ['trips', 'unmatched_stretches']],
  ['dedupe', [inDemo('points.csv'), { on: 'x1,x2,x3,x4', within: 1 }], ['pairs']],
  [
    'dedupe',
    [inDemo('points.csv'), { on: 'x1,x2,x3,x4', within: 1, emit: 'clusters' }],
    ['duplicates', 'largest_cluster'],
  ],
  ['dedupe', [[...madeUpPeople(300)], { learn: PEOPLE_COLUMNS, id: 'id' }], ['pairs']],
  ['platesScan', [inDemo('reads.csv'), {}], ['cases', 'conflicts', 'plates']],
  ['platesTrips', [inDemo('reads.csv'), {}], ['trips', 'plates', 'lone_reads']],
  ['platesTimes', [inDemo('reads.csv'), {}], ['sections', 'drives', 'stopped_drives', 'doubtful_drives']],
  [
    'parcelsClip',
    [inDemo('parcels.gpkg'), inDemo('patches.geojson'), { erase: true }],
    ['pieces', 'patches'],
  ],
];

it.each(JOBS)(
  "%s shows the summary's figures, and writes the same answer as without a report",
  async (job, inputs, names) => {
    const { summary, page, output } = await reported(job, ...inputs);
    expect(await figuresOn(page)).toEqual(
      expect.arrayContaining(names.map((name) => number(summary.counts[name]))),
    );
    expect(await page.textContent('main')).toContain(
      `Rows read: ${number(summary.rows)}. Kept: ${number(summary.kept)}.`,
    );
    expect(await page.textContent('footer')).toContain(summary.version);
    expect(await page.locator('.chart svg, .map canvas, .choosable').count()).toBeGreaterThan(0);
    const plain = newPath('out.csv');
    const without = await citytrace[job](...inputs.slice(0, -1), { ...inputs.at(-1), output: plain });
    expect(readText(plain) === readText(output)).toBe(true);
    expect([without.summary.counts, without.summary.rejected]).toEqual([summary.counts, summary.rejected]);
  },
);

const reportsIn = (place) => readdirSync(place).filter((name) => /(?<!^index)\.html$/.test(name));
const sheetsOf = async (page) =>
  (await page.pdf({ format: 'A4', margin: { top: '1cm', bottom: '1cm', left: '1.5cm', right: '1.5cm' } }))
    .toString('latin1')
    .match(/\/Type \/Page\b/g).length;

it("links to every report from the demo's index", async () => {
  const links = (await open(inDemo('index.html'))).locator('main a');
  const names = await links.evaluateAll((all) => all.map((link) => link.getAttribute('href')));
  expect(names).toHaveLength(19);
  expect(names.sort()).toEqual(reportsIn(folder));
});

it.each([
  ['English', ''],
  ['Chinese', 'zh'],
])(
  'fits a screen, a phone and paper in %s, and gives every map its tools',
  async (language, place) => {
    for (const name of reportsIn(folder)) {
      const page = await open(join(folder, place, name));
      for (const width of [390, 1280]) {
        await page.setViewportSize({ width, height: 900 });
        await expect
          .poll(() => page.evaluate('document.documentElement.scrollWidth'), {
            message: name,
            timeout: 10_000,
          })
          .toBe(width);
      }
      const maps = await page.locator('.map').count();
      for (const tool of ['.leaflet-control-scale', '.position', '.reset'])
        expect(await page.locator(`.map ${tool}`).count(), name).toBe(maps);
      const words = await page
        .locator('h1, h2, h3, .notes li, main .caption, .figures dt, .tiles')
        .allTextContents();
      expect(words.filter((text) => / [a-z]+ [a-z]+ /.test(text)).length > 0, `${name}: ${words}`).toBe(
        language === 'English',
      );
      expect(await sheetsOf(page), name).toBeLessThan(16);
      await page.close();
    }
  },
  240_000,
);

it.each([
  ['one report of each job', /^(dedupe|metro-flows|parcels-audit|plates-scan|traces-match)/],
  ['every report (long)', /./],
])(
  "makes the same page by the footer's command, for %s",
  (_, wanted) => {
    const cwd = newFolder();
    for (const name of reportsIn(folder).filter((one) => wanted.test(one))) {
      const first = pageIn(readText(join(folder, 'zh', name)));
      const { status, stderr } = shell(`${first.made.command} > /dev/null`, { cwd });
      expect(status, stderr).toBe(0);
      // Notes also speak of the other files that a run wrote.
      expect({ ...pageIn(readText(join(cwd, name))), notes: first.notes }, name).toEqual(first);
    }
  },
  240_000,
);

it('asks for tiles only once the reader has been told and agrees', async () => {
  const asked = [];
  const pixel = Buffer.from('R0lGODlhAQABAIAAAP///wAAACwAAAAAAQABAAACAkQBADs=', 'base64');
  const server = createServer((request, response) => asked.push(request.url) && response.end(pixel)).listen(
    0,
    '127.0.0.1',
  );
  await once(server, 'listening');
  try {
    const [host, report] = [`127.0.0.1:${server.address().port}`, newPath('report.html')];
    await citytrace.tracesStops(FIXES, {
      tiles: `http://${host}/{z}/{x}/{y}.gif`,
      report,
      output: newPath('out.csv'),
    });
    const page = await open(report, 1280, `http://${host}/`);
    expect(await page.textContent('.tiles')).toContain(`This tells ${host} which area`);
    expect(asked).toEqual([]);
    await page.check('.tiles input');
    await page.waitForSelector('.leaflet-tile-loaded');
    expect(asked[0]).toMatch(/^\/\d+\/\d+\/\d+\.gif$/);
    await page.close();
  } finally {
    server.close().closeAllConnections();
  }
});

it('names stations, draws the base map, gives a click to the largest flow, and resets', async () => {
  const stations = [
    ['West', 114],
    ['Near', 114.0002],
    ['East', 114.1],
  ].map(([station, lon]) => ({ station, lon, lat: 22, line: 1 }));
  const basemap = [
    feature(
      'LineString',
      [
        [114.05, 21.99],
        [114.05, 21.985],
      ],
      { name: '<img src=x>' },
    ),
    feature('Point', [10, 10], { name: 'Far away' }),
  ];
  const taps = [...tapsOf(['a', 'b', 'c'], ['West', 'East']), ...tapsOf(['d'], ['Near', 'East'])];
  const { page, report } = await reported('metroFlows', taps, { stations, basemap });
  const labels = () => page.locator('.label').allTextContents();
  expect(await labels()).toEqual(expect.arrayContaining(['East', 'West', '<img src=x>']));
  expect(readText(report)).not.toContain('Far away');
  expect(await page.locator('.legend label').allTextContents()).toEqual([
    'Base map',
    'Lines',
    'Flows',
    'Stations',
  ]);
  const map = page.locator('.map');
  const { width, height } = await map.boundingBox();
  // The flows bow below the middle.
  for (let y = height / 2; y < height && (await page.textContent('.facts')) === ''; y += 6)
    await map.click({ position: { x: width / 2, y } });
  expect(await page.locator('.facts dd').allTextContents()).toEqual(['West', 'East', '18']);
  expect(await page.textContent('.position')).toMatch(/^114\.04\d+, 21\.9\d+$/);
  for (let times = 0; times < 3; times++) await page.click('.leaflet-control-zoom-in');
  expect(await labels()).not.toContain('East');
  await page.click('.reset');
  expect(await labels()).toContain('East');
});

it('numbers trips, names their zone, and takes the short way across 180°', async () => {
  const fixes = Array.from({ length: 200 }, (_, at) => ({
    vehicle: 'v',
    time: 1.6e9 + 10 * at,
    lon: ((179.9 + at / 1000 + 180) % 360) - 180,
    lat: -17,
  }));
  const { page } = await reported('tracesTrips', fixes, {});
  expect(await page.locator('.data th').allTextContents()).toEqual(
    expect.arrayContaining(['Trip', 'Start (UTC)', 'End (UTC)']),
  );
  expect(await page.locator('.label').allTextContents()).toEqual(['v #1']);
  expect(await page.textContent('.leaflet-control-scale')).toMatch(/^\d km$/);
  expect(await page.textContent('main')).toContain('thinned to 80 points');
});

it('finds a group by any of its cards, and lists the pairs that share most first', async () => {
  const crowd = Array.from({ length: 25 }, (_, at) => `card${10 + at}`);
  const taps = [
    ...tapsOf(crowd, ['A', 'B']).filter(({ time }) => time < '2018-09-06'),
    ...tapsOf(['y', 'z'], ['C', 'D']),
  ];
  const { page } = await reported('metroSimilar', taps, {});
  expect((await firstCells(page))[0]).toBe('y');
  const groups = page.locator('section', { hasText: 'Its cards' });
  await groups.locator('input').first().fill('card34');
  expect(await groups.locator('[role=status]').allTextContents()).toEqual(['1–1 of 1', '1–10 of 25']);
  await page.locator('input[type=search]').first().fill('card11');
  expect(await page.locator('.detail h3').first().textContent()).toContain('card11');
  await page.locator('input[type=search]').first().fill('nobody');
  expect(await page.locator('.detail').first().textContent()).toBe('');
});

it('lists all of a cluster, finds it by any record, and chooses it from the map', async () => {
  const at = (lon, count) =>
    Array.from({ length: count }, (_, copy) => ({ name: `shop ${lon} ${copy}`, lon, lat: 22 }));
  const { page } = await reported('dedupe', [...at(114, 27), ...at(114.1, 3), ...at(114.2, 2)], {
    within: '5m',
  });
  expect(await page.textContent('.detail [role=status]')).toBe('1–10 of 27');
  await page.locator('input[type=search]').first().fill('shop 114.2 1');
  expect(await page.textContent('.detail h3')).toBe('Cluster 3');
  const label = page.locator('.label', { hasText: 'shop 114.1' });
  await page.locator('.map').scrollIntoViewIfNeeded();
  const { x, y, height } = await label.boundingBox();
  await page.mouse.click(x - 5, y + height / 2);
  expect(await page.textContent('.detail h3')).toBe('Cluster 2');
});

it('says in the headline when many rows were left out', async () => {
  const taps = [...tapsOf(['a'], ['A', 'B']), ...tapsOf(['b'], ['A'])];
  expect(await (await reported('metroTrips', taps, {})).page.textContent('h1')).toMatch(
    /Left out, of 18 rows: 6 \(/,
  );
});

it('shows the trips of the pair that is chosen by keyboard, and sorts and filters', async () => {
  const [page, pairs] = [await open(inDemo('metro-similar.html')), readCsv(inDemo('pairs.csv'))];
  pairs.sort((a, b) => b.similarity - a.similarity || b.shared - a.shared);
  await page.locator('.choosable tbody button').nth(5).focus();
  await page.keyboard.press('Enter');
  await settled(page);
  expect(await page.textContent('.detail h3')).toBe(`The trips of ${pairs[5].a} and ${pairs[5].b}`);
  expect(await page.locator('.detail g[aria-label=link]').first().locator('path').count()).toBe(
    Number(pairs[5].shared),
  );
  await page.locator('th button', { hasText: 'Card A' }).dblclick();
  expect((await firstCells(page))[0]).toBe(
    pairs
      .slice(0, 200)
      .map(({ a }) => a)
      .sort()
      .at(-1),
  );
  await page.locator('input[type=search]').first().fill(pairs[0].b);
  expect(await firstCells(page)).toHaveLength(
    pairs.slice(0, 200).filter(({ a, b }) => [a, b].includes(pairs[0].b)).length,
  );
});

it('names and marks the reads of the case that is chosen, and prints it on one sheet', async () => {
  const { page, output } = await reported('platesScan', inDemo('reads.csv'), {});
  const cases = readCsv(inDemo('cases.csv'));
  expect(await firstCells(page)).toEqual(
    cases.slice(0, 10).map(({ plate, plate_type: type }) => `${plate} · ${type}`),
  );
  await page.locator('.choosable tbody tr').nth(2).click();
  await settled(page);
  const cellsOf = (table, row) =>
    page.locator('.plain').nth(table).locator('tbody tr').nth(row).locator('td').allTextContents();
  const [first, second, step] = [await cellsOf(0, 0), await cellsOf(0, 1), await cellsOf(1, 0)];
  const [id, plate, , idOfA, cameraOfA, timeOfA, idOfB, cameraOfB, , metres, speed] = Object.values(
    readCsv(output).find((row) => Object.values(row)[0] === step[5]),
  );
  expect([plate, first.slice(2, 5), second.slice(2, 4)]).toEqual([
    cases[2].plate,
    [idOfA, cameraOfA, timeOfA.replace('T', ' ')],
    [idOfB, cameraOfB],
  ]);
  expect([step[1], step[4], step[5]]).toEqual([
    number(Math.round(metres / 10) / 100),
    number(Math.round(speed)),
    id,
  ]);
  expect(await page.locator('.detail .label').allTextContents()).toEqual(
    expect.arrayContaining([`A ${cameraOfA}`, `B ${cameraOfB}`]),
  );
  await page.evaluate('window.print = () => {}');
  await page.click('.print');
  expect(await sheetsOf(page)).toBe(1);
});

it.skipIf(!DATA)('corrects a wrong clock in the case that --trail asks for', async () => {
  const options = { cameras: realFile('plates/week/cameras.csv'), trail: '苏CA61643' };
  const { page } = await reported('platesScan', realFile('plates/week/reads.parquet'), options);
  expect(await firstCells(page)).toEqual(['苏CA61643']);
  expect(await page.textContent('.detail')).toMatch(
    / 5 s apart once a wrong clock is corrected.*K000 was 599 s ahead/,
  );
});

it('says when a camera was wrong, if that was for two hours', async () => {
  const reads = Array.from({ length: 48 * 20 }, (_, car) => {
    const time = 1.6e9 + 3600 * 8 - 1600 + 180 * car;
    const isWrong = car >= 200 && car < 240;
    return [0, 1].map((at) => ({
      plate: `冀A${10_000 + 37 * car}`,
      camera: `K${at ? 0 : 1 + (car % 9)}`,
      time: time + at * (isWrong ? 1 : 900),
      lon: 114 + at / 10,
      lat: 38 + (at ? 0 : (car % 9) / 1000),
    }));
  }).flat();
  const { page } = await reported('platesScan', reads, {});
  expect(await page.locator('section', { hasText: 'need repair' }).locator('td').allTextContents()).toContain(
    '2020-09-14 06:00 – 2020-09-14 08:00',
  );
});

it('shows the attributes of a piece that is clicked, as text, and in Chinese', async () => {
  const { page } = await reported(
    'parcelsClip',
    [square([0, 0, 0.04, 0.04], { [ATTACK]: ATTACK })],
    [square([0.01, 0.01, 0.03, 0.03], { id: 2018 })],
    { lang: 'zh' },
  );
  expect(await page.textContent('h1')).toMatch(/^监测图斑从地块中裁出 1 块/);
  await page.click('.map');
  expect(await page.locator('.facts dd').allTextContents()).toEqual([
    ATTACK,
    '2018',
    expect.stringMatching(/^4,92\d,/),
    '0.25',
  ]);
  const scale = await page.textContent('.leaflet-control-scale');
  await page.keyboard.press('-');
  await expect.poll(() => page.textContent('.leaflet-control-scale')).not.toBe(scale);
  expect(await page.locator('img').count()).toBe(0);
});

const tapsOf = (cards, stations) =>
  cards.flatMap((card) =>
    [1, 2, 3, 4, 5, 6].flatMap((day) =>
      stations.map((station, end) => ({
        card,
        time: `2018-09-0${day} 08:${end}5`,
        station,
        type: end ? 'out' : 'in',
      })),
    ),
  );

it('shows a station, a card, a plate and a record as text', async () => {
  const taps = [
    ...tapsOf([ATTACK, 'b'], [ATTACK, '<!--<script>']),
    { card: ATTACK, time: ATTACK, station: 'x', type: 'in' },
  ];
  const stations = [
    { station: ATTACK, lon: 114, lat: 22 },
    { station: '<!--<script>', lon: 114.1, lat: 22 },
  ];
  const places = [0, 1].map((at) => ({ name: ATTACK + at, lon: 114, lat: 22 }));
  const fixes = [0, 60].map((time) => ({ vehicle: ATTACK, time, lon: 114, lat: 22 + time / 1e4 }));
  const reads = [0, 1, 2, 3, 4, 5].flatMap((minute) =>
    [0, 1].map((far) => ({
      plate: '冀A12345',
      plate_type: ATTACK,
      camera: ATTACK + minute + far,
      time: `2018-09-01 08:0${minute}:${far}0`,
      lon: 114 + far,
      lat: 38 + minute / 200,
    })),
  );
  for (const job of [
    ['metroTrips', taps, { stations }],
    ['metroSimilar', taps, {}],
    ['metroExplain', ATTACK, 'b', taps, {}],
    ['dedupe', places, { within: '5m' }],
    ['tracesTrips', fixes, {}],
    ['platesScan', reads, {}],
  ]) {
    const { page } = await reported(...job);
    // A plate type is shown folded.
    const folded = (text) => text.toLowerCase().replaceAll(' ', '');
    expect(folded(await page.textContent('main')), job[0]).toContain(folded(ATTACK));
    expect(await page.locator('img').count()).toBe(0);
  }
});

it('has no real id under --pseudonymize, and no flow under --min-count', async () => {
  vi.stubEnv('CITYTRACE_KEY', 'a key that nobody would guess');
  const taps = [
    ...tapsOf(['secret1', 'secret2'], ['A', 'B']),
    ...tapsOf(['secret3'], ['Rare', 'B']),
    { card: 'secret4', time: 'never', station: 'A', type: 'in' },
  ];
  for (const job of [
    ['metroSimilar', taps, { card: ['secret1', 'secret9'] }],
    ['metroExplain', 'secret1', 'secret2', taps, {}],
    ['metroCommutes', taps, {}],
  ])
    expect(
      readText((await reported(...job.slice(0, -1), { ...job.at(-1), pseudonymize: true })).report),
    ).not.toMatch(/secret\d/);
  const { page, output } = await reported('metroSimilar', taps, { card: 'secret1', pseudonymize: true });
  const [{ a, b }] = readCsv(output);
  expect(await page.textContent('footer')).toMatch(new RegExp(`--card (${a}|${b}) `));
  expect(readText((await reported('metroFlows', taps, { minCount: 10 })).report)).not.toContain('Rare');
  expect(readText((await reported('metroFlows', taps, { minCount: 10 })).report)).not.toMatch(/secret\d/);
  vi.unstubAllEnvs();
});

it('adds up only the cells that --min-count lets through', async () => {
  const { page, output } = await reported('metroFlows', TAPS, { by: 'hour', minCount: 3 });
  const [origin, destination, trips] = await page
    .locator('.data')
    .first()
    .locator('tbody tr')
    .first()
    .locator('td')
    .allTextContents();
  const cells = readCsv(output).filter((cell) => cell.origin === origin && cell.destination === destination);
  expect(trips).toBe(number(cells.reduce((total, cell) => total + Number(cell.trips), 0)));
});

it('shows the plate of --trail first, and calls an innocent one so', async () => {
  const reads = [0, 1, 2].map((at) => ({
    plate: '冀A12345',
    time: `2018-09-01 0${at}:00:00`,
    lon: 114 + at / 100,
    lat: 38,
  }));
  const { page } = await reported('platesScan', reads, { trail: '冀A12345' });
  expect(await page.textContent('h1')).toBe('冀A12345 does not look cloned.');
  expect(await page.locator('h2').first().textContent()).toBe('冀A12345: trails');
  expect(await page.textContent('main')).toContain('One car could have made all these reads.');
});

it('says when the total counts overlapping patches twice', async () => {
  const [parcels, patch] = [[square([0, 0, 0.04, 0.04], { class: 'a' })], square([0.01, 0.01, 0.03, 0.03])];
  const headline = async (patches) =>
    (await reported('parcelsClip', parcels, patches, {})).page.textContent('h1');
  expect(await headline([patch, patch])).toContain('overlap');
  expect(await headline([patch])).not.toContain('overlap');
});

it.each([
  ['metroTrips', [TAPS, { to: '2000-01-01' }], /No trips/],
  ['metroSimilar', [TAPS, { minTrips: 999 }], /No two cards/],
  ['tracesStops', [FIXES, { minDuration: '99h' }], /No stops/],
  ['dedupe', [fileWith('x\n'), { on: 'x', within: 1 }], /No duplicates/],
  ['platesScan', [inDemo('reads.csv'), { to: '2000-01-01' }], /None of 0 plates/],
  ['parcelsClip', [[square([0, 0, 1, 1])], [], {}], /No patch shares/],
])('%s says that its answer is empty, and why', async (job, inputs, headline) => {
  const { page } = await reported(job, ...inputs);
  expect(await page.textContent('h1')).toMatch(headline);
  expect(await page.locator('.notes li').count()).toBeGreaterThan(0);
  expect(await page.locator('header, main').allTextContents()).not.toContainEqual(
    expect.stringMatching(/NaN|undefined/),
  );
});

it('stays under 10 MB however much there is to show, with whole totals', async () => {
  const wide = Object.fromEntries(Array.from({ length: 20 }, (_, at) => [`field${at}`, '地'.repeat(100)]));
  const parcels = Array.from({ length: 4000 }, (_, at) =>
    square([at / 1000, 0, (at + 1) / 1000, 0.001], wide),
  );
  const { page, report } = await reported('parcelsClip', parcels, [square([-1, -1, 9, 9])], {});
  expect(statSync(report).size).toBeLessThan(10e6);
  expect((await figuresOn(page))[0]).toBe('4,000');
  expect(await page.textContent('.notes')).toMatch(/fewer items/);
});
