import { existsSync, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import * as citytrace from 'citytrace';
import { chromium } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect, it, vi } from 'vitest';
import { madeUpPeople, PEOPLE_COLUMNS } from '../dedupe/people.js';
import { square } from '../parcels/features.js';
import { fileWith, newFolder, newPath, readCsv, readText } from '../support/files.js';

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
}, 200_000);
afterEach(() => expect(troubles.splice(0)).toEqual([]));
afterAll(() => browser?.close());

const settled = (page) =>
  page.evaluate('new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))');

async function open(path, width = 1200) {
  const [page, url] = [
    await browser.newPage({ viewport: { width, height: 900 } }),
    String(pathToFileURL(path)),
  ];
  page.on('console', (message) => troubles.push(message.text()));
  page.on('pageerror', (error) => troubles.push(error.message));
  page.on('dialog', (dialog) => troubles.push('a dialog') && dialog.dismiss());
  page.on('request', (request) => request.url() === url || troubles.push(request.url()));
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
    expect(await page.locator('.chart svg, .map canvas').count()).toBeGreaterThan(0);
    const plain = newPath('out.csv');
    const without = await citytrace[job](...inputs.slice(0, -1), { ...inputs.at(-1), output: plain });
    expect(readText(plain) === readText(output)).toBe(true);
    expect([without.summary.counts, without.summary.rejected]).toEqual([summary.counts, summary.rejected]);
  },
);

it("links to every report from the demo's index, and each fits a phone", async () => {
  const links = await (
    await open(inDemo('index.html'))
  )
    .locator('main a')
    .evaluateAll((all) => all.map((link) => link.getAttribute('href')));
  expect(links).toHaveLength(19);
  for (const link of links) {
    const page = await open(inDemo(link), 360);
    expect(await page.evaluate('document.documentElement.scrollWidth'), link).toBe(360);
    await page.close();
  }
});

it('shows the trips of the pair that is chosen by keyboard, and sorts and filters', async () => {
  const [page, pairs] = [await open(inDemo('metro-similar.html')), readCsv(inDemo('pairs.csv'))];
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

it('shows the trails of the plate that is chosen', async () => {
  const [page, cases] = [await open(inDemo('plates-scan.html')), readCsv(inDemo('cases.csv'))];
  const firstPage = cases.slice(0, 10).map(({ plate, plate_type: type }) => `${plate} · ${type}`);
  expect(await firstCells(page)).toEqual(firstPage);
  await page.locator('.choosable tbody tr').nth(2).click();
  await settled(page);
  expect(await page.locator('.detail h3').allTextContents()).toEqual([
    `${cases[2].plate}: trails`,
    `${cases[2].plate}: time and distance`,
  ]);
  expect(await page.locator('.detail .legend label').allTextContents()).toEqual(['Vehicle 1', 'Vehicle 2']);
  expect(await page.locator('.detail canvas').count()).toBe(1);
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
