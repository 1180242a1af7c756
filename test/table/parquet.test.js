import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { DuckDBInstance } from '@duckdb/node-api';
import { dedupe, metroTrips, parcelsLoad, parcelsQuery, tracesConvert } from 'citytrace';
import { expect, it } from 'vitest';
import { square } from '../parcels/features.js';
import { fileWith, newFolder, newPath } from '../support/files.js';
import { collect } from '../support/jobs.js';

async function throughParquet(cards, options) {
  const output = newPath('trips.parquet');
  const taps = cards.flatMap((card) => [
    { card, time: '2018-09-01T08:00:00', station: 'X', type: 'in' },
    { card, time: '2018-09-01T08:30:00', station: 'Y', type: 'out' },
  ]);
  await metroTrips(taps, { output, ...options });
  return (await collect(metroTrips(output))).rows.map(({ card }) => card);
}

it('writes a row of several megabytes', async () => {
  const lengths = (await throughParquet(['a', 'b'.repeat(3e6), 'c'])).map(({ length }) => length);
  expect(lengths).toEqual([1, 3e6, 1]);
});

it('writes cells whose lines look like rows, in a file that threads would share', async () => {
  const [address, output] = ['Main Street, Town\n'.repeat(40) + 'Land', newPath('a.parquet')];
  const rows = Array.from({ length: 20_000 }, (_, id) => `${id},"${address}"\n`);
  await dedupe(fileWith(`id,address\n${rows.join('')}`), { same: 'id', emit: 'unique', output, threads: 2 });
  const database = await (await DuckDBInstance.create()).connect();
  const read = await database.runAndReadAll(
    'SELECT address, count(*)::INT FROM read_parquet($1) GROUP BY 1',
    [output],
  );
  expect(read.getRows()).toEqual([[address, 20_000]]);
});

it('takes no values from the names of the temporary folders', async () => {
  const temp = join(newFolder(), 'card=7', 'json=[2]');
  mkdirSync(temp, { recursive: true });
  expect(await throughParquet(['a'], { temp })).toEqual(['a']);

  const [first, output, second] = ['a.parcels', 'a.parquet', 'b.parcels'].map(newPath);
  await parcelsLoad([square([0, 0, 1, 1], { id: 1 })], { store: first });
  await parcelsQuery({ store: first, output, temp });
  await parcelsLoad(output, { store: second });
  expect((await collect(parcelsQuery({ store: second }))).rows).toMatchObject([{ properties: { id: 1 } }]);
});

// Written by pyarrow, with use_deprecated_int96_timestamps.
it('takes INT96 for an instant', async () => {
  const file = fileURLToPath(new URL('samples/int96.parquet', import.meta.url));
  const { rows } = await collect(tracesConvert(file, { timezone: 'Asia/Shanghai' }));
  expect(rows).toMatchObject([{ time: '2024-03-01T08:00:00+08:00' }]);
});

it.each([
  ['FLOAT', 2 ** 24, 6e8],
  ['DOUBLE', 2 ** 53, 1e17],
])('keeps the ids that a %s holds exactly, and rejects the others', async (type, limit, round) => {
  const [file, ids] = [newPath('a.parquet'), [70012, limit - 1, limit, -limit, round]];
  const database = await (await DuckDBInstance.create()).connect();
  await database.run(
    `COPY (SELECT unnest([${ids}])::${type} AS vehicle, '2024-03-01 08:00' AS time, 11.5::${type} AS lon, 48::${type} AS lat) TO '${file}'`,
  );
  const { rows, summary } = await collect(tracesConvert(file));
  expect(rows).toMatchObject([{ vehicle: '70012', lon: 11.5, lat: 48 }, { vehicle: String(limit - 1) }]);
  expect(summary.rejected).toEqual({ rounded_id: 3 });
});
