import * as citytrace from 'citytrace';
import { afterAll, afterEach, beforeAll, describe, expect, it, vi } from 'vitest';
import { feature, square, valuesOf } from '../parcels/features.js';
import { RELEASES } from '../stored/releases.js';
import { expectWholeTown } from '../stored/town.js';
import { MAIN } from '../support/cli.js';
import { DATA, fileWith, newPath, readText, realFile } from '../support/files.js';
import { collect } from '../support/jobs.js';
import { Servers, spawnTethered } from './servers/processes.js';
import { startSearch } from './servers/search.js';
import { optionsFor } from './servers/spark.js';

const servers = new Servers();
const children = new Set();
const [town, patches] = ['town.fgb', 'patches.geojsonl'].map(newPath);
const PARCELS = 12_000;
let tlsCa;
const parcelsLoad = (input, options) => citytrace.parcelsLoad(input, { tlsCa, ...options });
const parcelsQuery = (options) => citytrace.parcelsQuery({ tlsCa, ...options });
const parcelsClip = (parcels, by, options) => citytrace.parcelsClip(parcels, by, { tlsCa, ...options });
const parcelsWatch = (input, options) => citytrace.parcelsWatch(input, { tlsCa, ...options });
let names = 0;
const newName = () => `p${++names}`;

/** Pieces in a form that does not depend on their order. */
const comparable = (rows) =>
  rows.map(({ properties, geometry }) => JSON.stringify([properties, geometry])).sort();
const clipped = async (parcels, by, options) =>
  comparable((await collect(parcelsClip(parcels, by, options))).rows);
const linesIn = (path) => readText(path).split('\n').slice(0, -1);
const until = (holds) => vi.waitUntil(holds, { timeout: 120_000, interval: 20 });

function start(...args) {
  const child = spawnTethered([process.execPath, MAIN, 'parcels', ...args]);
  children.add(child);
  return child;
}

beforeAll(async () => {
  await citytrace.generateParcels({
    parcels: PARCELS,
    patches: 1500,
    traced: 0.1,
    output: town,
    patchesOutput: patches,
  });
}, 300_000);
afterEach(() => children.forEach((child) => child.kill('SIGKILL')));
afterAll(servers.stop);

// The strictest settings that a server is run with.
const STRICT = {
  'search.allow_expensive_queries': false,
  'http.max_content_length': '1mb',
  'thread_pool.write.size': 1,
  'thread_pool.write.queue_size': 2,
};

describe.each(['opensearch', 'elasticsearch'])('%s', (kind) => {
  let server, store;
  const newStore = () => `${server.url}/${newName()}`;
  const pathOf = (url) => new URL(url).pathname;
  const count = async (url) => (await server.ask('GET', `${pathOf(url)}/_count`)).count;

  beforeAll(async () => {
    server = await startSearch(servers, kind, { settings: STRICT });
    tlsCa = server.tlsCa;
    Object.assign(process.env, server.login);
    await server.ask('PUT', '/_template/shards', {
      index_patterns: ['p*'],
      settings: { number_of_shards: 2 },
    });
    await parcelsLoad(town, { store: (store = newStore()), id: 'id' });
  }, 400_000);
  afterAll(() => server?.kill());

  it('gives over 10,000 hits, and what the embedded store gives', async () => {
    const file = newPath('a.parcels');
    await parcelsLoad(town, { store: file });
    const [code] = (await collect(parcelsQuery({ store, where: 'id=6000' }))).rows[0].properties.codes;
    for (const options of [
      {},
      { bbox: '118.75,32.01,118.9,32.1' },
      { point: '118.8,32.05' },
      { code: code.slice(0, -1) },
      { code: `${code}11` },
    ]) {
      const [ours, theirs] = await Promise.all(
        [store, file].map(async (one) => (await collect(parcelsQuery({ ...options, store: one }))).rows),
      );
      expect(ours.length).toBeGreaterThan(options.point || options.code ? 0 : 10_000);
      expect(comparable(ours)).toEqual(comparable(theirs));
    }
  });

  it('is clipped completely by 20,000 patches (long)', async () => {
    const specks = Array.from({ length: 20_000 }, (_, id) => {
      // Most lie far from the town and from each other, so that their cells cannot be merged.
      const [x, y] =
        id % 10
          ? [100 + (id % 200) / 10, 20 + id / 1000]
          : [118.745 + ((id * 7) % 1100) / 1e4, 32.005 + id / 222_222];
      return square([x, y, x + 0.0004, y + 0.0004], { id });
    });
    const expected = await clipped(town, specks);
    expect(expected.length).toBeGreaterThan(2000);
    expect(await clipped(undefined, specks, { store })).toEqual(expected);
  });

  it('keeps odd names and twins, finds them with ordinary queries, and doubles nothing', async () => {
    const values = {
      'a.b': 1,
      a: 'x',
      'a%2Eb': 2.5,
      _id: '007',
      地类: '水田 一级',
      codes: true,
      citytrace: 'y'.repeat(40_000),
      ['__proto__']: 'z',
    };
    const features = [
      square([0, 0, 1, 1], values),
      square([0, 0, 1, 1], values),
      feature('Point', [5, 5], { a: 'w' }),
    ];
    const odd = newStore();
    for (const some of [
      features,
      features.toReversed(),
      [feature('Point', [6, 6], { 'a.b': 'text', more: 1 })],
    ])
      await parcelsLoad(some, { store: odd });
    const { rows } = await collect(parcelsQuery({ store: odd, point: '0.5,0.5' }));
    const { codes, ...rest } = { ...values, 'a.b': '1' };
    expect(rows.map((row) => row.properties)).toEqual(
      Array(2).fill({ ...rest, codes_input: codes, more: null, codes: expect.any(Array) }),
    );
    expect(await count(odd)).toBe(4);
    for (const query of [
      { term: { 地类: '水田 一级' } },
      { match: { '地类.text': '一级' } },
      { term: { 'a%2Eb': 1 } },
      { term: { codes: rows[0].properties.codes[0] } },
    ])
      expect((await server.ask('POST', `${pathOf(odd)}/_count`, { query })).count).toBeGreaterThanOrEqual(2);
    await expect(parcelsLoad(features, { store: odd, id: 'a' })).rejects.toThrow(/cannot change it/);
  });

  it('replaces a feature by its id', async () => {
    const moved = newStore();
    await parcelsLoad([square([0, 0, 1, 1], { id: 'a/b' })], { store: moved, id: 'id' });
    const elsewhere = [square([50, 50, 51, 51], { id: 'a/b' })];
    await expect(parcelsLoad(elsewhere, { store: moved })).rejects.toThrow(/--replace/);
    await parcelsLoad([square([0, 0, 2, 2], { id: 'a/b' })], { store: moved });
    await parcelsLoad(elsewhere, { store: moved, replace: true });
    expect(valuesOf((await collect(parcelsQuery({ store: moved, bbox: '0,0,60,60' }))).rows, 'id')).toEqual([
      'a/b',
    ]);
  });

  it('keeps Z and M, in place of a flat twin', async () => {
    const solid = newStore();
    for (const position of [
      [1, 2],
      [1, 2, 3, 4],
      [1, 2, 3, 4],
    ])
      await parcelsLoad([feature('Point', position, { a: 1 })], { store: solid });
    const { rows } = await collect(parcelsQuery({ store: solid }));
    expect(rows.map(({ geometry }) => geometry.coordinates)).toEqual([[1, 2, 3, 4]]);
  });

  it('loses nothing of two loads at once that both succeed', async () => {
    for (const [id, other] of [
      ['a', 'b'],
      ['a', 'a'],
    ]) {
      const shared = newStore();
      await parcelsLoad([square([0, 0, 1, 1], { id: 'first' })], { store: shared, id: 'id' });
      const features = [
        square([2, 2, 3, 3], { id }),
        square([5, 5, 6, 6], { id: other, ...(id !== other && { more: 1 }) }),
      ];
      const outcomes = await Promise.allSettled(features.map((one) => parcelsLoad([one], { store: shared })));
      const loaded = features.filter((_, at) => outcomes[at].status === 'fulfilled');
      const { rows } = await collect(parcelsQuery({ store: shared, bbox: '2,2,6,6', unfinished: true }));
      expect(rows.toSorted((a, b) => a.properties.id.localeCompare(b.properties.id))).toMatchObject(loaded);
      expect(loaded.length).toBeGreaterThan(0);
    }
  });

  it('never writes to an index of another, and reports a refused document', async () => {
    const [foreign, blocked] = [newStore(), newStore()];
    await server.ask('PUT', `${pathOf(foreign)}/_doc/1?refresh=true`, { a: 1 });
    await expect(parcelsLoad(town, { store: foreign })).rejects.toThrow(/did not make this index/);
    expect(await count(foreign)).toBe(1);
    await expect(parcelsQuery({ store: newStore() })).rejects.toThrow(/no such index/);
    await parcelsLoad([square([0, 0, 1, 1])], { store: blocked });
    await server.ask('PUT', `${pathOf(blocked)}/_settings`, { 'index.blocks.write': true });
    await expect(parcelsLoad([square([0, 0, 2, 2])], { store: blocked })).rejects.toThrow(/refused.*blocked/);
    await expect(parcelsQuery({ store: blocked })).rejects.toThrow(/was cut off.*--unfinished/);

    await server.ask('PUT', `${pathOf(blocked)}/_settings`, { 'index.blocks.write': false });
    const other = fileWith(JSON.stringify(square([5, 5, 6, 6])), 'other.geojsonl');
    await parcelsLoad(other, { store: blocked });
    await expect(parcelsQuery({ store: blocked })).rejects.toThrow(/was cut off.*--unfinished/);
    const warnings = [];
    const patch = fileWith(JSON.stringify(square([1.2, 1.2, 1.8, 1.8])), 'patch.geojsonl');
    const watched = collect(
      parcelsWatch(patch, { store: blocked, onProgress: ({ warning }) => warnings.push(warning) }),
    );
    await until(() => /has not ended/.test(warnings.join()));
    await parcelsLoad([square([0, 0, 2, 2])], { store: blocked });
    expect((await watched).rows).toHaveLength(1);
    expect((await collect(parcelsQuery({ store: blocked }))).rows).toHaveLength(3);
  });

  it('names a document that is too large for the server', async () => {
    const features = [
      square([0, 0, 1, 1], { id: 'small' }),
      square([0, 0, 2, 2], { id: 'big', a: 'x'.repeat(2e6) }),
    ];
    await expect(parcelsLoad(features, { store: newStore(), id: 'id' })).rejects.toThrow(
      /the document big as too large.*http.max_content_length/,
    );
  });

  it('asks again when the server turns a search away', async () => {
    const limit = (value) =>
      server.ask('PUT', '/_cluster/settings', {
        persistent: { 'network.breaker.inflight_requests.limit': value },
      });
    const refusals = async () =>
      Object.entries(
        Object.values((await server.ask('GET', '/_nodes/stats/breaker')).nodes)[0].breakers,
      ).find(([name]) => name.endsWith('flight_requests'))[1].tripped;
    await limit('200b');
    const found = collect(parcelsQuery({ store, point: '118.8001,32.0501' }));
    await until(async () => (await refusals()) > 0).finally(() => limit(null));
    expect((await found).rows).toHaveLength(1);
  });

  it('takes a missing shard for an error', async () => {
    const { mappings } = Object.values(await server.ask('GET', `${pathOf(store)}/_mapping`))[0];
    const half = newStore();
    await server.ask('PUT', `${pathOf(half)}?wait_for_active_shards=0`, {
      mappings,
      settings: { 'index.routing.allocation.total_shards_per_node': 1 },
    });
    await until(
      async () => (await server.ask('GET', `/_cluster/health${pathOf(half)}`)).active_primary_shards === 1,
    );
    await expect(collect(parcelsQuery({ store: half }))).rejects.toThrow(/shard/i);
    await server.ask('DELETE', pathOf(half));
  });

  it.runIf(kind === 'opensearch')(
    'loses and doubles nothing when the load is killed, and then the server (long)',
    async () => {
      const twice = newStore();
      const indexed = async () =>
        (await server.ask('GET', `${pathOf(twice)}/_stats`))._all?.primaries.indexing?.index_total;
      const killed = start('load', town, '--store', twice);
      await until(async () => (await indexed()) > 0);
      killed.kill('SIGKILL');
      await killed.ended;
      const [before, load] = [await indexed(), start('load', town, '--store', twice)];
      await until(async () => (await indexed()) > before + 3000);
      await server.kill();
      await server.start();
      expect([(await load.ended)[0], load.said]).toEqual([
        0,
        expect.stringMatching(/cannot be reached.*Waiting/),
      ]);
      expect(await count(twice)).toBe(PARCELS);
      expect(await clipped(undefined, patches, { store: twice })).toEqual(await clipped(town, patches));
    },
  );

  it.runIf(kind === 'elasticsearch')(
    'needs the authority and a login, and few rights to search',
    async () => {
      const ask = (options) => collect(parcelsQuery({ store, point: '118.8001,32.0501', ...options }));
      await expect(ask({ tlsCa: undefined })).rejects.toThrow(/--tls-ca/);
      try {
        // This distribution cannot make a key, as its security index needs a module that it lacks.
        vi.stubEnv('CITYTRACE_SEARCH_API_KEY', 'id:unknown');
        await expect(ask()).rejects.toThrow(/refused the login/);
        vi.stubEnv('CITYTRACE_SEARCH_API_KEY', undefined).stubEnv('CITYTRACE_SEARCH_USERNAME', 'reader');
        const { rows, summary } = await ask();
        expect([
          rows.length,
          JSON.stringify(summary).includes(server.login.CITYTRACE_SEARCH_PASSWORD),
        ]).toEqual([1, false]);
        await expect(parcelsLoad(town, { store })).rejects.toThrow(/the user's rights/);
        vi.stubEnv('CITYTRACE_SEARCH_USERNAME', 'loader');
        const own = { store: newStore(), id: 'id' };
        // The second load brings a new field, and replaces a parcel.
        await parcelsLoad([square([118, 32, 118.001, 32.001], { id: 'a' })], own);
        await parcelsLoad([square([118, 32, 118.001, 32.001], { id: 'a', owner: 'x' })], own);
        expect(await count(own.store)).toBe(1);
        vi.stubEnv('CITYTRACE_SEARCH_PASSWORD', 'wrong');
        await expect(ask()).rejects.toThrow(/refused the login/);
      } finally {
        vi.unstubAllEnvs();
      }
    },
  );

  it.runIf(kind === 'opensearch').each(RELEASES)(
    'opens the index that %s stored, and adds to it; a later format is refused',
    async (release, pathOf) => {
      const { mappings, documents } = JSON.parse(readText(pathOf('index.json')));
      await server.ask('PUT', `/${release}`, { mappings });
      for (const { _id, _source } of documents)
        await server.ask('PUT', `/${release}/_doc/${encodeURIComponent(_id)}`, _source);
      await server.ask('POST', `/${release}/_refresh`);
      const store = `${server.url}/${release}`;
      await expectWholeTown(store, pathOf);

      await server.ask('PUT', `/${release}/_mapping`, {
        _meta: { citytrace: { ...mappings._meta.citytrace, format: 99 } },
      });
      await expect(parcelsQuery({ store })).rejects.toThrow(/format 99.*Upgrade citytrace/);
    },
  );

  it.runIf(DATA)("gives Nanjing's 975 pieces from the store, the index, a stream and Spark", async () => {
    const [green, districts] = ['green', 'districts'].map((name) => realFile(`parcels/${name}.shp`));
    const expected = await clipped(green, districts);
    expect(expected).toHaveLength(975);
    const [file, index, boundaries, lines] = [
      newPath('a.parcels'),
      newStore(),
      newPath('b.parcels'),
      newPath('b.geojsonl'),
    ];
    await parcelsLoad(districts, { store: boundaries });
    await parcelsQuery({ store: boundaries, output: lines });
    const stream = linesIn(lines).map((line) => `${line.replace(/,"codes":\[.*?\]/, '')}\n`);
    for (const one of [file, index]) {
      await parcelsLoad(green, { store: one });
      expect(await clipped(undefined, districts, { store: one })).toEqual(expected);
      expect(comparable((await collect(parcelsWatch(stream, { store: one }))).rows)).toEqual(expected);
    }
    if (kind === 'elasticsearch') return;
    const [local, onSpark] = [newPath('local.csv'), newPath('spark.csv')];
    await parcelsClip(undefined, districts, { store: index, output: local });
    const spark = await optionsFor('local[2]');
    await parcelsClip(undefined, districts, { ...spark, store: index, output: onSpark });
    expect(readText(onSpark)).toBe(readText(local));
  });
});
