import fc from 'fast-check';
import { expect, it } from 'vitest';
import { createArena } from '../../src/engine/local/arena.js';
import { LocalDataset } from '../../src/engine/local/dataset.js';
import { IN_ARENA, readBlocks, writeSegments } from '../../src/engine/local/store.js';
import { newFolder } from '../support/files.js';

const newStore = () => ({ arena: createArena(2 ** 20) });
const usedPages = ({ arena }) => arena.used.reduce((count, used) => count + used);

function stored(store, tasks, byte) {
  const dataset = new LocalDataset(store);
  for (const blocks of tasks) {
    const emitted = blocks.map(([partition, length]) => ({
      partition,
      parts: [new Uint8Array(length).fill(byte(partition))],
    }));
    for (const segment of writeSegments(store, emitted)) dataset.add(segment);
  }
  return dataset;
}

it('keeps later partitions whole while the room of earlier ones is used again', () => {
  const anyBlocks = fc.array(fc.tuple(fc.nat(5), fc.integer({ min: 1, max: 400 })), { minLength: 1 });
  fc.assert(
    fc.property(fc.array(anyBlocks, { minLength: 1 }), fc.boolean(), (tasks, inOrder) => {
      if (inOrder) for (const blocks of tasks) blocks.sort((a, b) => a[0] - b[0]);
      const store = newStore();
      const input = stored(store, tasks, (partition) => partition);
      const outputs = [];
      input.addresses.forEach((addresses, partition) => {
        for (const block of readBlocks(store, addresses)) expect([...new Set(block)]).toEqual([partition]);
        input.releaseThrough(partition);
        outputs.push(stored(store, Array(20).fill([[0, 64]]), () => 99));
      });
      input.release();
      expect(usedPages(store)).toBe(20 * outputs.length);
    }),
  );
});

it('frees the pages of the partitions that are done with', () => {
  const store = newStore();
  const input = stored(store, [[0, 1, 2].map((partition) => [partition, 6400])], () => 1);
  input.releaseThrough(1);
  expect(usedPages(store)).toBe(100);
});

it('stores ordered blocks in lots, and those that find no room in one file', () => {
  const store = { arena: createArena(3e6), folder: newFolder(), spills: new Int32Array(1) };
  const blocks = Array.from({ length: 50 }, (_, at) => ({
    partition: 0,
    key: Uint8Array.of(at),
    parts: [new Uint8Array(100_001).fill(at)],
  }));
  const [segments, dataset] = [writeSegments(store, blocks), new LocalDataset(store)];
  for (const segment of segments) dataset.add(segment);
  expect(segments.map(({ place }) => place)).toEqual([IN_ARENA, IN_ARENA, 0]);
  expect(
    [...readBlocks(store, dataset.addresses[0])].map((block, at) => [
      dataset.keys[0][at][0],
      block[0],
      block[100_000],
    ]),
  ).toEqual(blocks.map((_, at) => [at, at, at]));
});
