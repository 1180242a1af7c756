import { randomUUID } from 'node:crypto';
import { sum } from '../../columns/sort.js';
import type { Split, SplitSource, Stretch } from '../../engine/engine.js';
import { inputError } from '../../errors.js';
import type { InputFile } from '../../io/files.js';
import type { RemoteFiles } from '../../io/remote.js';
import type { ParquetPart } from '../parquet/read/part.js';
import type { Column } from '../parquet/read/schema.js';
import { BATCH_CUTTER, type BatchStretch, columnOf, type SparkColumn, splitOfBatch } from './batches.js';

interface Opened {
  readonly refusal?: keyof typeof REFUSALS;
  readonly folder?: string;
  readonly columns: SparkColumn[];
  readonly partitions: string[];
}

const REFUSALS = {
  noCatalogue: (name: string) =>
    inputError(
      `${name}: this Spark knows of no metastore. Put hive-site.xml in its conf folder, or add --spark-conf spark.hadoop.hive.metastore.uris=thrift://HOST:9083`,
    ),
  noTable: (name: string) =>
    inputError(`${name}: Spark's catalogue has no such table. Check its name with SHOW TABLES in spark-sql.`),
  subfolder: (name: string, folder?: string) =>
    inputError(
      `${name}: Spark would miss the rows in ${folder}. Give the path of the table's folder in place of its name.`,
    ),
  transactional: (name: string) =>
    inputError(
      `${name}: this is a transactional table of Hive, and Spark would miss its latest rows. Copy it in Hive to an external table.`,
    ),
};

/** The partitions that are not to be read: their values in some columns, with a `/` between them. */
export interface Pruning {
  readonly columns: readonly string[];
  readonly without: readonly string[];
}

/** What is read of a table, and by which opener. */
export type Reading = Pick<BatchStretch, 'opener' | 'more'> & { readonly cells: readonly number[] };

/** The folder above all the partitions' folders. */
function baseOf(files: readonly InputFile[]): string {
  const [first, ...others] = files.map(({ name, folderColumns = [] }) =>
    name.split('/').slice(0, -1 - folderColumns.length),
  );
  const differs = first.findIndex((level, at) => others.some((levels) => levels[at] !== level));
  return first.slice(0, differs < 0 ? undefined : differs).join('/') || (first[0] === '' ? '/' : '.');
}

/** A table that Spark reads, in parts. */
export class SparkTable {
  private pruning?: Pruning;
  /** The rows of each part. */
  private counts: number[] = [];

  private constructor(
    private readonly remote: RemoteFiles,
    private readonly key: string,
    readonly name: string,
    readonly columns: readonly Column[],
    readonly partitions: readonly string[],
  ) {}

  static async open(remote: RemoteFiles, { name, table }: InputFile): Promise<SparkTable> {
    const [key, { levels, files }] = [randomUUID(), table!];
    const paths = files?.map((file) => file.name);
    const opened = await (paths
      ? remote.call<Opened>('open_orc', { key, ...(await remote.shareAll(paths, baseOf(files!))) })
      : remote.call<Opened>('open_table', { key, levels }));
    if (opened.refusal) throw REFUSALS[opened.refusal](name, opened.folder);
    return new SparkTable(remote, key, name, opened.columns.map(columnOf), opened.partitions);
  }

  /** Settles which rows are read, and returns how many they are. */
  async count(pruning?: Pruning): Promise<number> {
    this.pruning = pruning;
    this.counts = await this.remote.call<number[]>('count_rows', { key: this.key, only: pruning ?? null });
    return sum(this.counts);
  }

  /** For the executors. `rowBytes` is about what a row takes as text. */
  async scan(
    reading: Reading,
    size: number,
    rowBytes: number,
  ): ReturnType<NonNullable<SplitSource<unknown>['scan']>> {
    const [{ name, order }, stretches] = [await this.parts(reading, size), new Map<number, Stretch>()];
    let firstRow = 0;
    for (const number of order) {
      const rows = this.counts.at(number) ?? 0;
      const part = { ...this.stretchOf(reading), firstRow };
      const pieces = Math.ceil((2 * rows * (rowBytes + 8 * reading.cells.length)) / size);
      stretches.set(number, { cutter: BATCH_CUTTER, path: '', part, size: rows * rowBytes, pieces });
      firstRow += rows;
    }
    return { name, stretches };
  }

  /** For this process. Each fetch reads its part from the start, so they grow. */
  async *splits(reading: Reading, size: number): AsyncGenerator<Split & { part: ParquetPart }> {
    const { name, order } = await this.parts(reading, size);
    let firstRow = 0;
    for (const part of order) {
      for (let skip = 0, most = 1; ; skip += most, most *= 4) {
        const batches = await this.remote.fetch('save_part', { name, part, skip, most });
        for (const batch of batches) {
          const split = splitOfBatch({ ...this.stretchOf(reading), firstRow }, batch);
          firstRow += split.part.rows;
          yield split;
        }
        if (batches.length < most) break;
      }
    }
  }

  private stretchOf({ cells, opener, more }: Reading): Omit<BatchStretch, 'firstRow'> {
    return { name: this.name, columns: new Map(cells.map((at) => [at, this.columns[at]])), opener, more };
  }

  private async parts({ cells }: Reading, size: number): Promise<{ name: string; order: number[] }> {
    const [name, { key, pruning: only = null }] = [randomUUID(), this];
    const batchBytes = Math.ceil(Math.min(size, LARGEST_BATCH));
    return {
      name,
      order: await this.remote.call('scan', { name, key, only, cells, batch_bytes: batchBytes }),
    };
  }
}

/** Java holds a batch a few times over. */
const LARGEST_BATCH = 2 ** 25;
