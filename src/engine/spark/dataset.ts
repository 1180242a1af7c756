import type { Dataset, Stage } from '../engine.js';
import { outputNumber, type Report } from './protocol.js';

/** How `stages.py` is told which records to take, and where each partition goes. */
export interface Selection {
  readonly stage: string;
  readonly output: number;
  readonly targets: string;
}

/** One output of a stage, among the records that its executors hold. */
export class SparkDataset implements Dataset {
  constructor(
    private readonly stage: string,
    private readonly output: string,
    readonly sizes: readonly number[],
    /** Whether every block went to the partition of the task that made it. */
    readonly inPlace: boolean,
    readonly release: () => void,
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
    return new SparkDataset(this.stage, this.output, sizes, this.inPlace, () => {});
  }

  select(targetOf: (partition: number) => number = () => 0): Selection {
    const targets = Buffer.alloc(4 * this.sizes.length);
    this.sizes.forEach((size, partition) =>
      targets.writeInt32BE(size > 0 ? targetOf(partition) : -1, 4 * partition),
    );
    return { stage: this.stage, output: outputNumber(this.output), targets: targets.toString('base64') };
  }
}

/** The stage's records are dropped once all its outputs have been released. */
export function stageOf<Result>(
  stage: string,
  reports: readonly Report[],
  results: Result[],
  drop: () => void,
): Stage<Result> {
  const held = new Set(reports.flatMap((report) => [...report.sizes.keys()]));
  const release = (output: string): void => {
    if (held.delete(output) && held.size === 0) drop();
  };
  return {
    results,
    release: () => [...held].forEach(release),
    output(name) {
      const sizes: number[] = [];
      for (const report of reports) {
        for (const [partition, size] of report.sizes.get(name) ?? []) {
          while (sizes.length <= partition) sizes.push(0);
          sizes[partition] += size;
        }
      }
      const inPlace = reports.every(({ scattered }) => !scattered.has(name));
      return new SparkDataset(stage, name, sizes, inPlace, () => release(name));
    },
  };
}
