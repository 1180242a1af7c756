import { parcelsClip, parcelsLoad, parcelsQuery } from 'citytrace';
import { expect } from 'vitest';
import { readText } from '../support/files.js';
import { collect } from '../support/jobs.js';

export const objectsIn = (path) =>
  readText(path)
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));

/** Features in a form that depends neither on their order nor on their codes. */
export const comparable = (features) =>
  features
    .map(({ properties, geometry }) => JSON.stringify([{ ...properties, codes: undefined }, geometry]))
    .sort();

export const clipped = async (...args) => comparable((await collect(parcelsClip(...args))).rows);

/** The store holds all that was loaded into it, finds it by place, and still replaces a parcel by its id. */
export async function expectWholeTown(store, pathOf) {
  const [town, patches] = ['town.geojsonl', 'patches.geojsonl'].map(pathOf);
  const [first, ...rest] = objectsIn(town);
  const held = async () => comparable((await collect(parcelsQuery({ store }))).rows);
  expect(await held()).toEqual(comparable([first, ...rest]));

  const pieces = await clipped(town, patches);
  expect(pieces.length).toBeGreaterThan(5);
  expect(await clipped(undefined, patches, { store })).toEqual(pieces);

  const moved = { ...first, geometry: rest[0].geometry };
  await parcelsLoad([moved], { store, replace: true });
  expect(await held()).toEqual(comparable([moved, ...rest]));
}
