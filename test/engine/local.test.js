import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { generateMetro, metroSimilar } from 'citytrace';
import { beforeAll, expect, it, vi } from 'vitest';
import { newFolder, newPath } from '../support/files.js';
import { collect } from '../support/jobs.js';

const taps = newPath('taps.csv');
beforeAll(() => generateMetro({ cards: 2000, output: taps }));

/** Runs the main job, and watches its stages and its temporary folder. */
async function watch(options) {
  const [temp, stages, spills, modes] = [newFolder(), new Set(), new Set(), new Set()];
  const onProgress = ({ stage }) => {
    stages.add(stage);
    for (const folder of readdirSync(temp).map((name) => join(temp, name))) {
      modes.add(statSync(folder).mode & 0o777);
      for (const name of readdirSync(folder)) spills.add(name);
    }
  };
  const { rows } = await collect(metroSimilar(taps, { ...options, temp, onProgress }));
  return { rows, stages: [...stages], spills: spills.size, modes: [...modes], left: readdirSync(temp) };
}

it('spills to a private folder and joins in blocks or shards when memory is short, and only then', async () => {
  const [roomy, short, tight] = [
    await watch({}),
    await watch({ memory: '8MB' }),
    await watch({ memory: '1MB' }),
  ];
  expect(roomy).toMatchObject({ spills: 0, stages: expect.arrayContaining(['join']), left: [] });
  expect(tight.spills).toBeGreaterThan(10);
  expect(short).toMatchObject({
    rows: roomy.rows,
    stages: expect.arrayContaining([expect.stringMatching(/^join 2\//)]),
  });
  expect(tight.stages).toContain('deal');
  expect(tight).toMatchObject({ rows: roomy.rows, modes: [0o700], left: [] });
});

it.each(['read', 'trips', 'join', 'write'])(
  'stops on a signal during "%s", and leaves nothing',
  async (during) => {
    const [folder, stop] = [newFolder(), new AbortController()];
    const onProgress = ({ stage }) => stage.startsWith(during) && stop.abort();
    const options = {
      output: join(folder, 'pairs.csv'),
      temp: folder,
      threads: 2,
      memory: '1MB',
      signal: stop.signal,
      onProgress,
    };
    await expect(metroSimilar(taps, options)).rejects.toMatchObject({ name: 'AbortError' });
    expect(readdirSync(folder)).toEqual([]);
  },
);

it('starts no thread for a small run, unless threads are asked for', async () => {
  const threadsOf = async (options) => {
    let started = 0;
    const count = () => started++;
    process.on('worker', count);
    await collect(metroSimilar([{ card: 1, time: '2018-09-01 08:00', station: 'A', type: 'in' }], options));
    process.off('worker', count);
    return started;
  };
  // A run that turns out to be long does start them, so its clock is held still.
  const clock = vi.spyOn(performance, 'now').mockReturnValue(0);
  expect([await threadsOf({}), await threadsOf({ threads: 2 })]).toEqual([0, 2]);
  clock.mockRestore();
});
