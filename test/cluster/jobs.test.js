import * as citytrace from 'citytrace';
import { beforeAll, describe, expect, it } from 'vitest';
import { expectSameAnswer } from '../integration/same-answer.js';
import { catalogueWith, optionsWith } from '../integration/servers/spark.js';
import { fileWith, newFolder, newPath } from '../support/files.js';
import { inEveryForm } from './tables.js';
import { SPARKS, useSpark } from './versions.js';

const patches = newPath('patches.fgb');
const tables = {};

const JOBS = {
  'metro similar': ['taps', citytrace.metroSimilar],
  'metro companions': ['taps', citytrace.metroCompanions],
  setjoin: ['sets', (input, run) => citytrace.setjoin(input, { threshold: 0.4, ...run })],
  'traces trips': ['fixes', citytrace.tracesTrips],
  dedupe: [
    'points',
    (input, run) => citytrace.dedupe(input, { on: 'x1,x2', within: 2, emit: 'clusters', ...run }),
  ],
  'plates scan': ['reads', citytrace.platesScan],
  'parcels clip': ['parcels', (input, run) => citytrace.parcelsClip(input, patches, { crs: 4326, ...run })],
};

beforeAll(async () => {
  const made = async (generate, options) => {
    const output = newPath('rows.csv');
    await generate({ ...options, output });
    return output;
  };
  const sets = Array.from({ length: 6000 }, (_, i) => `s${(i * 7) % 900},t${(i * i) % 211}\n`).join('');
  const files = {
    taps: await made(citytrace.generateMetro, { cards: 2000, days: 14 }),
    sets: fileWith(`id,token\n${sets}`),
    fixes: await made(citytrace.generateTraces, { vehicles: 40 }),
    points: await made(citytrace.generatePoints, { records: 20_000 }),
    reads: await made(citytrace.generatePlates, { vehicles: 1000, clones: 0.02 }),
    parcels: await made(citytrace.generateParcels, { parcels: 2000, patches: 200, patchesOutput: patches }),
  };
  const types = { fixes: { lon: 'DOUBLE', lat: 'DOUBLE' }, reads: { lon: 'DECIMAL(10, 6)' } };
  for (const [name, csv] of Object.entries(files)) tables[name] = await inEveryForm(name, csv, types[name]);
});

describe.each(Object.keys(SPARKS))('Spark %s', (version) => {
  let options;
  const isFull = /^(3\.5|4\.1)\./.test(version);
  const cases = Object.keys(JOBS)
    .slice(0, isFull ? undefined : 1)
    .flatMap((job) => ['text', 'parquet', 'table'].map((form) => [job, form]));

  beforeAll(async () => {
    await useSpark(version);
    const statements = Object.values(tables).map(({ statement }) => statement);
    options = optionsWith('local[2]');
    options.sparkConf = await catalogueWith(newFolder(), ['CREATE DATABASE city', ...statements], options);
  });

  it.each(cases)('gives the local bytes for %s from %s', async (name, form) => {
    const [table, job] = JOBS[name];
    const forms = tables[table];
    const answer = await expectSameAnswer(
      async (run, onSpark) => {
        if (form !== 'table') return job(forms[form], run);
        // A table has no files to name in the list of rejected rows, so only their counts are compared.
        fileWith('', 'rejects.csv', run.temp);
        return job(onSpark ? forms.table : forms.parquet, { ...run, rejects: undefined });
      },
      { ...options, names: table === 'parcels' ? { output: 'pieces.geojsonl' } : {} },
    );
    expect(answer.stages).toContain('start');
  });
});
