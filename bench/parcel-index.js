import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { parcelsClip, parcelsLoad } from 'citytrace';
import { IndexStore } from '../dist/jobs/parcels/index/index-store.js';
import { SearchView } from '../dist/services/search-view.js';
import { addressOf, SearchClient } from '../dist/services/search.js';
import { Servers } from '../test/integration/servers/processes.js';
import { startSearch } from '../test/integration/servers/search.js';
import { cached, median, printRatio } from './harness.js';
import { town } from './parcels.js';

// The paper's experiment. All three sides use citytrace's clipper, in this one process, and differ in what they fetch.

/** The index's documents, as GeoJSON features. */
async function* fetched(queries, view) {
  const seen = new Set();
  for (const query of queries) {
    for await (const hits of view.pages(query, 'id')) {
      for (const { _source: source } of hits)
        if (seen.size < seen.add(source.id).size)
          yield {
            type: 'Feature',
            properties: { id: source.id, class: source.class },
            geometry: source.geometry,
          };
    }
  }
}

/** A query may have only so many clauses. */
function shapeQueries(patches) {
  const clauses = readFileSync(patches, 'utf8')
    .trim()
    .split('\n')
    .map((line) => ({ geo_shape: { geometry: { shape: JSON.parse(line).geometry } } }));
  return Array.from({ length: Math.ceil(clauses.length / 500) }, (_, at) => ({
    bool: { filter: { bool: { should: clauses.slice(500 * at, 500 * (at + 1)) } } },
  }));
}

async function withView(store, work) {
  const client = new SearchClient(addressOf(store, {}));
  const view = await SearchView.open(client);
  return work(view).finally(() => view.close());
}

/** citytrace as it is, but for asking for every document. Its workers then share the parcels out evenly. */
async function withoutGrid(work) {
  const { search } = IndexStore.prototype;
  IndexStore.prototype.search = function () {
    return search.call(this, undefined);
  };
  return work().finally(() => (IndexStore.prototype.search = search));
}

export async function benchmark({ size, rounds }) {
  const [servers, parcels] = [new Servers(), 100_000];
  try {
    const server = await startSearch(servers, 'opensearch', { isQuick: false });
    const [store, shapes, output] = [
      `${server.url}/parcels`,
      `${server.url}/shapes`,
      cached('index-pieces.csv'),
    ];
    const filesOf = (patches) => town({ parcels, patches, format: 'fgb', patchFormat: 'geojsonl' });
    const { seconds } = (await parcelsLoad(filesOf(10).parcels, { store, id: 'id' })).summary;
    await server.ask('PUT', '/shapes', {
      mappings: { dynamic: false, properties: { id: { type: 'long' }, geometry: { type: 'geo_shape' } } },
    });
    const { took } = await server.ask('POST', '/_reindex?refresh=true', {
      source: { index: 'parcels', _source: ['id', 'class', 'geometry'] },
      dest: { index: 'shapes' },
    });
    console.log(
      `\nLoaded ${parcels} parcels in ${seconds.total.toFixed(0)} s; the server copied them to geo_shape in ${(took / 1000).toFixed(0)} s`,
    );

    for (const count of size === 'full' ? [10, 100, 1000, 10_000] : [10, 100]) {
      const { patches } = filesOf(count);
      const byGrid = () => parcelsClip(undefined, patches, { store, output });
      const sides = {
        'G-INDEX': byGrid,
        'R-INDEX': () => withoutGrid(byGrid),
        geo_shape: () =>
          withView(shapes, (view) => parcelsClip(fetched(shapeQueries(patches), view), patches, { output })),
      };
      const [times, read, digests] = [{}, {}, new Set()];
      for (let round = 0; round < rounds; round++) {
        for (const [name, run] of Object.entries(sides)) {
          await server.ask('POST', '/_cache/clear');
          const started = performance.now();
          read[name] = (await run()).summary.counts.parcels;
          (times[name] ??= []).push((performance.now() - started) / 1000);
          digests.add(
            createHash('sha256').update(readFileSync(output, 'utf8').split('\n').sort().join()).digest('hex'),
          );
        }
      }
      if (digests.size > 1) throw new Error('The answers differ.');
      console.log(`\n${count} patches; the answers agree`);
      for (const name of Object.keys(sides))
        console.log(
          `  ${name.padEnd(10)} ${median(times[name]).toFixed(2).padStart(7)} s, ${read[name]} parcels fetched`,
        );
      printRatio('G-INDEX, times as fast as R-INDEX', median(times['R-INDEX']) / median(times['G-INDEX']));
    }
  } finally {
    await servers.stop();
  }
}
