import { firstWhere, sequence, sum } from '../../columns/sort.js';
import { type Dataset, type Engine, kernel } from '../../engine/engine.js';
import { keyAt, openBlock, packBlock, ROWS } from './sorted.js';

// Deals sorted blocks out by ranges of their keys, so that each task can merge one range.

const SAMPLES_A_RANGE = 64;

/** A key for about every `step` bytes. Each task begins at another point, so that small ones count too. */
export const sampleKeys = kernel<{ step: number }, Uint8Array[]>(
  import.meta.url,
  'sampleKeys',
  ({ step }) =>
    (task) => {
      const sample: Uint8Array[] = [];
      let next = step * ((task.partition * Math.SQRT2) % 1);
      for (const block of task.blocks(ROWS)) {
        for (; next < block.length; next += step) {
          const { keys } = openBlock(block);
          sample.push(keyAt(keys, Math.floor((keys.count * next) / block.length)).slice());
        }
        next -= block.length;
      }
      return sample;
    },
);

export const cutBlocks = kernel<{ bounds: Uint8Array[] }>(
  import.meta.url,
  'cutBlocks',
  ({ bounds }) =>
    (task) => {
      for (const block of task.blocks(ROWS)) {
        const { keys, texts } = openBlock(block);
        const rangeOf = (row: number): number =>
          firstWhere(0, bounds.length, (at) => Buffer.compare(bounds[at], keyAt(keys, row)) > 0);
        for (let start = 0, end; start < keys.count; start = end) {
          const range = rangeOf(start);
          end = firstWhere(start, keys.count, (row) => rangeOf(row) > range);
          const isWhole = end - start === keys.count;
          task.emit(
            ROWS,
            range,
            isWhole ? [block] : packBlock(keys, texts, sequence(end).subarray(start), 0),
          );
        }
      }
    },
);

/** Partitions of about `rangeBytes` each, whose keys follow one another's. */
export async function dealByRange(
  engine: Engine,
  datasets: readonly Dataset[],
  rangeBytes: number,
): Promise<Dataset> {
  const [inputs, bytes] = [{ [ROWS]: datasets }, sum(datasets.flatMap(({ sizes }) => sizes))];
  const sampled = await engine.group('write', sampleKeys, { step: rangeBytes / SAMPLES_A_RANGE }, { inputs });
  const [keys, ranges] = [
    sampled.results.flat().sort((a, b) => Buffer.compare(a, b)),
    Math.ceil(bytes / rangeBytes),
  ];
  const bounds = Array.from(
    { length: ranges - 1 },
    (_, at) => keys[Math.floor(((at + 1) * keys.length) / ranges)],
  );
  return (await engine.group('write', cutBlocks, { bounds }, { inputs })).output(ROWS);
}
