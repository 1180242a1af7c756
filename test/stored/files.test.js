import { copyFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { dedupe, metroTrips, platesTopology } from 'citytrace';
import { describe, expect, it } from 'vitest';
import { readSettings } from '../../dist/jobs/plates/storm/topology.js';
import { fileWith, newFolder, newPath, readText } from '../support/files.js';
import { expectWholeTown } from './town.js';
import { filledIn, RELEASES } from './releases.js';

// The formats that need a server are in `test/integration/stored.test.js`.

it('opens a parcel store of format 2, and takes a further load', async () => {
  const store = newPath('town.parcels');
  copyFileSync(new URL('parcel-store-2/town.parcels', import.meta.url), store);
  await expectWholeTown(store, Object.fromEntries(RELEASES)['0.2.0']);
});

it('applies a model of dedupe of format 1 as it did when it was saved', async () => {
  const pathOf = (name) => fileURLToPath(new URL(`dedupe-model-1/${name}`, import.meta.url));
  const output = newPath('pairs.csv');
  await dedupe(pathOf('people.csv'), { model: pathOf('model.json'), id: 'id', output });
  expect(readText(output)).toBe(readText(pathOf('pairs.csv')));
});

describe.each(RELEASES)('what %s stored', (_, pathOf) => {
  it('opens as a parcel store, and takes a further load', async () => {
    const store = newPath('town.parcels');
    copyFileSync(pathOf('town.parcels'), store);
    await expectWholeTown(store, pathOf);
  });

  it('opens as trips in Parquet, in their own zone', async () => {
    const output = newPath('trips.csv');
    await metroTrips(pathOf('trips.parquet'), { output });
    expect(readText(output)).toBe(readText(pathOf('trips.csv')));
  });

  it('is still the Storm topology that the bolts are started by, with the settings that they read', async () => {
    const folder = newFolder();
    const facts = {
      folder,
      dist: fileURLToPath(new URL('../../dist', import.meta.url)),
      node: process.execPath,
    };
    const { files } = await platesTopology({ output: folder });
    const [flux, settings] = files.map((file) => JSON.parse(readText(file)));
    const stored = (name) => JSON.parse(filledIn(pathOf(name), facts));
    expect(flux.bolts).toEqual(stored('topology.yaml').bolts);
    const read = (some) => readSettings(fileWith(JSON.stringify(some), 'settings.json'));
    expect(settings).toMatchObject(read(stored('settings.json')));
    expect(() => read({ ...settings, format: 99 })).toThrow(/format 99.*Upgrade citytrace/);
  });
});
