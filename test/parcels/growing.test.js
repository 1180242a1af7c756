import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  appendFileSync,
  copyFileSync,
  linkSync,
  readdirSync,
  readFileSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { parcelsLoad, parcelsQuery } from 'citytrace';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { swapIn } from '../../dist/io/swap.js';
import { HEADER_BYTES } from '../../dist/jobs/parcels/store/segment.js';
import { fileWith, newPath, readText } from '../support/files.js';
import { collect } from '../support/jobs.js';
import { square } from './features.js';

const parcel = (id, version = 0, place = id) =>
  square([place % 40, Math.floor(place / 40), (place % 40) + 1.5, Math.floor(place / 40) + 1], {
    id,
    version,
  });
const TOWN = Array.from({ length: 600 }, (_, id) => parcel(id));

async function town(options) {
  const store = newPath('a.parcels');
  await parcelsLoad(TOWN, { store, ...options });
  return store;
}

async function contents(store, options) {
  const { rows } = await collect(parcelsQuery({ store, ...options }));
  return rows.map(({ properties: { id, version } }) => `${id} ${version}`).sort();
}

it('adds to its file only what was loaded, and leaves the rest where it is', async () => {
  const store = await town({ id: 'id' });
  const before = readFileSync(store);
  const { summary } = await parcelsLoad(
    [parcel(7, 1), { ...parcel(900), properties: { id: 900, more: 'a' } }],
    { store },
  );
  const after = readFileSync(store);
  expect(summary.counts).toMatchObject({ features: 601, replaced: 1 });
  expect(after.subarray(HEADER_BYTES, before.length).equals(before.subarray(HEADER_BYTES))).toBe(true);
  expect(after.length - before.length).toBeLessThan(before.length / 20);
  expect(await contents(store, { where: 'id=7' })).toEqual(['7 1']);
  expect(await contents(store, { where: 'more=a' })).toEqual(['900 null']);
  await expect(parcelsLoad([parcel(8, 1, 500)], { store })).rejects.toThrow(/--replace/);
});

it.each(['id', undefined])('holds after any loads what a list does, with the id %s', async (id) => {
  const original = await town({ id });
  // Few places, so that features with different ids share a box.
  const change = fc.tuple(fc.integer({ min: 585, max: 615 }), fc.nat(1), fc.option(fc.nat(3)));
  const load = fc.uniqueArray(change, { minLength: 1, maxLength: 25, selector: ([own]) => own });
  await fc.assert(
    fc.asyncProperty(fc.array(load, { minLength: 4, maxLength: 12 }), async (loads) => {
      const store = newPath('a.parcels');
      copyFileSync(original, store);
      const keyOf = (feature) => (id ? feature.properties.id : JSON.stringify(feature));
      const held = new Map(TOWN.map((feature) => [keyOf(feature), feature]));
      for (const changes of loads) {
        const features = changes.map(([own, version, place]) => parcel(own, version, place ?? own));
        for (const feature of features) held.set(keyOf(feature), feature);
        const { summary } = await parcelsLoad(features, { store, replace: true });
        expect(summary.counts.features).toBe(held.size);
      }
      const named = (features) =>
        features.map(({ properties }) => `${properties.id} ${properties.version}`).sort();
      expect(await contents(store)).toEqual(named([...held.values()]));
      const isAtOrigin = ({ geometry }) => String(geometry.coordinates[0][0]) === '0,0';
      expect(await contents(store, { point: '0.5,0.5' })).toEqual(
        named([...held.values()].filter(isAtOrigin)),
      );
    }),
    { numRuns: 8 },
  );
});

it('stays within a few times its contents, however often it is added to', async () => {
  const store = await town({ id: 'id' });
  const { size } = statSync(store);
  for (let version = 1; version <= 40; version++) {
    await parcelsLoad(
      Array.from({ length: 30 }, (_, id) => parcel(id, version)),
      { store },
    );
    expect(statSync(store).size).toBeLessThan(3 * size);
  }
});

it('is the old store or the new one, wherever an addition is cut off', async () => {
  const store = await town({ id: 'id' });
  const [before, old] = [readFileSync(store), await contents(store)];
  await parcelsLoad([parcel(7, 1), parcel(900)], { store });
  const [after, added] = [readFileSync(store), await contents(store)];
  for (const length of [before.length + 1, after.length - 9, after.length]) {
    writeFileSync(store, Buffer.concat([before, after.subarray(before.length, length)]));
    expect(await contents(store)).toEqual(old);
  }
  for (let written = 18; written <= HEADER_BYTES; written++) {
    writeFileSync(
      store,
      Buffer.concat([after.subarray(0, written), before.subarray(written), after.subarray(before.length)]),
    );
    expect(await contents(store)).toEqual(written < 28 ? old : added);
  }
  writeFileSync(store, before);
  appendFileSync(store, 'x'.repeat(50_000));
  await parcelsLoad([parcel(7, 1), parcel(900)], { store });
  expect(readFileSync(store).equals(after)).toBe(true);
  writeFileSync(store, after.subarray(0, before.length));
  await expect(contents(store)).rejects.toThrow(/truncated/);
});

it('lets only one of several additions at once through', async () => {
  const store = await town({ id: 'id' });
  const outcomes = await Promise.allSettled(
    [900, 901, 902].map((id) => parcelsLoad([parcel(id)], { store })),
  );
  const loaded = outcomes.flatMap(({ status }, at) => (status === 'fulfilled' ? `${900 + at} 0` : []));
  expect(loaded.length).toBeGreaterThan(0);
  expect(await contents(store, { where: 'id>=900' })).toEqual(loaded);
});

it('keeps out of a file that another run is adding to, until that run is killed', async () => {
  const target = fileWith('old');
  const draft = (text) => fileWith(text, text, dirname(target));
  const script = `const { swapIn } = await import(process.argv[1]);
    await swapIn(process.argv[2], process.argv[3], () => true, () => new Promise(() => setInterval(console.log, 10)));`;
  const swap = String(new URL('../../dist/io/swap.js', import.meta.url));
  const rival = spawn(process.execPath, ['--input-type=module', '-e', script, swap, draft('a'), target]);
  try {
    await once(rival.stdout, 'data');
    await expect(swapIn(draft('b'), target, () => true)).rejects.toThrow(/another run is adding to it/);
  } finally {
    rival.kill('SIGKILL');
  }
  await once(rival, 'exit');
  expect([await swapIn(draft('c'), target, () => true), readText(target)]).toEqual([true, 'c']);
});

it('leaves a hard link to the store as it was', async () => {
  const store = await town();
  linkSync(store, `${store}.backup`);
  await parcelsLoad([parcel(900)], { store });
  expect([(await contents(store)).length, (await contents(`${store}.backup`)).length]).toEqual([601, 600]);
  expect(readdirSync(dirname(store))).toHaveLength(2);
});
