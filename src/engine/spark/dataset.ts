import type { Dataset, Stage } from '../engine.js';
import type { TaskReport } from './protocol.js';
import type { Selection } from './sql.js';

/** One output of a stage, as rows of its cached table. */
export class SparkDataset implements Dataset, Selection {
  constructor(
    readonly table: string,
    readonly output: string,
    readonly sizes: readonly number[],
    /** Whether every block went to the partition of the task that made it. */
    readonly inPlace: boolean,
    readonly release: () => void,
    readonly partitions?: readonly number[],
  ) {}

  get broadcastSizes(): readonly number[] {
    return this.sizes;
  }

  get isEmpty(): boolean {
    return this.sizes.every((size) => size === 0);
  }

  only(partitions: readonly number[]): SparkDataset {
    const wanted = new Set(partitions);
    const sizes = this.sizes.map((size, partition) => (wanted.has(partition) ? size : 0));
    return new SparkDataset(this.table, this.output, sizes, this.inPlace, () => {}, partitions);
  }
}

/** The table is dropped from the cache once all its outputs have been released. */
export function stageOf<Result>(
  table: string,
  reports: readonly TaskReport[],
  results: Result[],
  uncache: () => void,
): Stage<Result> {
  const held = new Set(reports.flatMap((report) => [...report.sizes.keys()]));
  const release = (output: string): void => {
    if (held.delete(output) && held.size === 0) uncache();
  };
  return {
    results,
    release: () => [...held].forEach(release),
    output(name) {
      const sizes: number[] = [];
      let inPlace = true;
      for (const { task, sizes: outputs } of reports) {
        for (const [partition, size] of outputs.get(name) ?? []) {
          while (sizes.length <= partition) sizes.push(0);
          sizes[partition] += size;
          inPlace &&= partition === task;
        }
      }
      return new SparkDataset(table, name, sizes, inPlace, () => release(name));
    },
  };
}
