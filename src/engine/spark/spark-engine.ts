import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { clamp, inLots, sum } from '../../columns/sort.js';
import { fileError, fromFailure, inputError } from '../../errors.js';
import type { TempFolder } from '../../io/temp.js';
import type { Dataset, Engine, GroupOptions, Kernel, Limits, Piece, PieceResult } from '../engine.js';
import type { MapOptions, Progress, Stage, Task, MapSource } from '../engine.js';
import type { KernelName } from '../kernels.js';
import { broadcastFiles } from './broadcast.js';
import { type Done, settleCarries } from './carries.js';
import { type SparkDataset, stageOf } from './dataset.js';
import { numberPieces, planErrands } from './errands.js';
import { BlockJoiner, type Report, type StageFile } from './protocol.js';
import { Session } from './session.js';
import { PACKAGE_ROOT, type SparkSettings } from './submit.js';

export interface SparkOptions extends SparkSettings {
  readonly temp: TempFolder;
  readonly signal?: AbortSignal;
  readonly onProgress: (progress: Progress) => void;
}

const MB = 2 ** 20;
/** Jobs divide their work by this; Spark then packs the parts onto the cores that it has. */
const NOMINAL_THREADS = 8;
/** The driver holds about this much of an answer at a time. */
const FETCH_BYTES = 32 * MB;

export function sparkLimits(memory: number): Limits {
  const data = Math.max(memory - 200 * MB, memory / 5);
  return {
    threads: NOMINAL_THREADS,
    taskMemory: Math.max(Math.floor(data / 2), 16_384),
    broadcastMemory: Math.floor(Math.min(data / 2, 1500 * MB)),
  };
}

const NO_TASK: Task = {
  partition: 0,
  memory: 0,
  blocks: () => [],
  size: () => 0,
  emit: () => {},
  emitOrdered: () => {},
  commit: () => {},
};

/** Spark schedules, shuffles and reaches the files. Each stage's kernel runs in Node, beside the executors. */
export class SparkEngine implements Engine {
  readonly limits: Limits;
  readonly remote: Session;
  private stages = 0;
  /** By stage and part. */
  private readonly checksums = new Map<string, number>();

  constructor(private readonly options: SparkOptions) {
    this.limits = sparkLimits(options.memory);
    this.remote = new Session(options, options.temp, options.signal);
  }

  async map<Params, Result extends PieceResult, Plan>(
    label: string,
    kernel: Kernel<Params, Result, Piece<Plan>>,
    params: Params,
    sources: readonly MapSource<Plan>[],
    { check, broadcast = {} }: MapOptions<Result> = {},
  ): Promise<Stage<Result>> {
    if (sources.length === 0) return stageOf('', [], [], () => {});
    this.begin('start');
    await this.remote.start();
    this.begin(label);
    const { errands, tasks, fetching, scans } = await planErrands(
      this.remote,
      sources,
      this.limits,
      this.options.temp,
    );
    if (tasks.length === 0) return stageOf('', [], [], () => {});
    const settings = { params, broadcast: await this.shipAll(broadcast) };
    this.begin(label);
    for (const carries = new Map<number, Uint8Array>(); ;) {
      const sourceOfPiece = numberPieces(errands);
      const work = { errands: tasks.map((own) => serialize(own)), carries };
      const { name, reports } = await this.run(kernel, { ...settings, work }, 'map', {
        tasks: fetching,
        scans,
      });
      const pieces = doneIn<Result>(reports);
      if (reports.some(({ part, pieces }) => pieces.some((count, at) => count > tasks[part][at].pieces))) {
        for (const { part, pieces } of reports)
          pieces.forEach((count, at) => (tasks[part][at].pieces = count));
      } else {
        const sound = pieces.slice(0, settleCarries(carries, sourceOfPiece, pieces));
        const found = new Map(sound.map((piece) => [piece.task, resultOf(piece)]));
        if (sound.length === pieces.length) {
          const results = await withIdlePieces(
            kernel.prepare(params, () => []),
            sources,
            sourceOfPiece,
            found,
          );
          for (const result of results) check?.(result);
          return stageOf(name, reports, results, () => this.release(name));
        }
      }
      this.release(name);
    }
  }

  async group<Params, Result>(
    label: string,
    kernel: Kernel<Params, Result>,
    params: Params,
    { inputs, broadcast = {}, taskOf, check }: GroupOptions<Result>,
  ): Promise<Stage<Result>> {
    this.begin(label);
    const named = Object.entries(inputs).flatMap(([name, datasets]) =>
      ([datasets].flat() as SparkDataset[]).flatMap((dataset) => (dataset.isEmpty ? [] : { name, dataset })),
    );
    if (named.length === 0) return stageOf('', [], [], () => {});
    const partitions = Math.max(...named.map(({ dataset }) => dataset.sizes.length));
    const taskOfPartition = new Int32Array(partitions).map((_, at) => taskOf?.(at) ?? at);
    const sizes = new Float64Array(1 + taskOfPartition.reduce((a, b) => Math.max(a, b)));
    for (const { dataset } of named)
      dataset.sizes.forEach((size, at) => (sizes[taskOfPartition[at]] += size));

    const shipped = await this.shipAll(broadcast);
    this.begin(label);
    const isInOrder = named.length === 1 && named[0].dataset.inPlace && !taskOf;
    const parts = isInOrder ? undefined : await this.packed(sizes);
    const work = { inputs: named.map(({ name }) => name), taskOfPartition, isInOrder };
    const { name, reports } = await this.run(kernel, { params, broadcast: shipped, work }, 'group', {
      inputs: named.map(({ dataset }) => dataset.select(parts && ((at) => parts[taskOfPartition[at]]))),
      tasks: parts ? parts.at(-1)! + 1 : 0,
    });
    const results = doneIn<Result>(reports).map(resultOf);
    for (const result of results) check?.(result);
    return stageOf(name, reports, results, () => this.release(name));
  }

  async *ordered(datasets: readonly Dataset[]): AsyncGenerator<Uint8Array> {
    const filled = (datasets as SparkDataset[]).filter((dataset) => !dataset.isEmpty);
    if (filled.length === 0) return;
    const [inputs, name] = [filled.map((dataset) => dataset.select()), `sorted_${this.stages++}`];
    const wanted = Math.ceil(sum(filled.flatMap((dataset) => dataset.sizes)) / FETCH_BYTES);
    const parts = wanted > 1 ? await this.remote.call<number>('sort', { name, inputs, parts: wanted }) : 1;
    const joiner = new BlockJoiner();
    for (let part = 0; part < parts; part++) {
      const records = await (wanted > 1
        ? this.remote.fetch('save_part', { name, part })
        : this.remote.fetch('save_sorted', { inputs }));
      await this.newReports();
      for (const record of records) {
        let at = 0;
        const block = joiner.add(record.length, (target) =>
          target.set(record.subarray(at, (at += target.length))),
        );
        if (block) yield block.bytes;
      }
    }
  }

  close(): Promise<void> {
    return this.remote.close();
  }

  private begin(stage: string): void {
    this.remote.onProgress = (fraction, warning) => this.options.onProgress({ stage, fraction, warning });
    this.options.onProgress({ stage, fraction: 0 });
  }

  /** For each of our tasks, the one of Spark's that runs it. Node holds all the input of that at once. */
  private async packed(sizes: Float64Array): Promise<Int32Array> {
    const cores = await this.remote.call<number>('cores');
    const most = clamp(this.limits.taskMemory / 4, 4 * MB, 128 * MB);
    return inLots(sizes, clamp(sum(sizes) / (4 * cores), MB / 4, most));
  }

  private async run(
    { module, name: exported }: KernelName,
    settings: Omit<StageFile, 'kernel' | 'taskMemory'>,
    action: 'map' | 'group',
    values: object,
  ): Promise<{ name: string; reports: Report[] }> {
    const name = `stage_${this.stages++}`;
    const kernel = { module: module.slice(PACKAGE_ROOT.href.length), name: exported };
    const path = join(this.options.temp.path, name);
    const stage: StageFile = { ...settings, kernel, taskMemory: this.limits.taskMemory };
    await writeFile(path, serialize(stage), { mode: 0o600 }).catch((error) =>
      Promise.reject(fileError(path, error)),
    );
    await this.remote.call('ship', { path });
    await this.remote.call(action, { stage: name, ...values });
    return { name, reports: await this.newReports() };
  }

  /** A task that Spark has run again reports again. Had it read other rows, its blocks would not fit its first results. */
  private async newReports(): Promise<Report[]> {
    const records = await this.remote.fetch('save_reports', {});
    return records.flatMap((record) => {
      const report = deserialize(record) as Report;
      const key = `${report.stage} ${report.part}`;
      const earlier = this.checksums.get(key);
      this.checksums.set(key, report.checksum);
      if (earlier === undefined) return report;
      if (earlier === report.checksum) return [];
      throw inputError(
        'Spark had to read a table again, and it gave other rows or another order. Save it as a table of its own, and run on that.',
      );
    });
  }

  private async shipAll(broadcast: Record<string, Dataset>): Promise<StageFile['broadcast']> {
    const shipped: StageFile['broadcast'] = {};
    for (const [name, dataset] of Object.entries(broadcast))
      shipped[name] = await broadcastFiles(this, this.remote, this.options.temp, dataset);
    return shipped;
  }

  private release(name: string): void {
    // Whatever makes this fail also fails the next request, which reports it.
    this.remote.call('release', { name }).catch(() => {});
  }
}

const doneIn = <Result>(reports: readonly Report[]): Done<Result>[] =>
  reports
    .flatMap(({ outcomes }) => outcomes)
    .sort((a, b) => a.task - b.task)
    .map(({ task, result, failure }) => ({
      task,
      result: result && (deserialize(result) as Result),
      error: failure && fromFailure(failure),
    }));

function resultOf<Result>({ result, error }: Done<Result>): Result {
  if (error) throw error;
  return result as Result;
}

/** A piece number that was not needed has the result of no text. */
async function withIdlePieces<Result, Plan>(
  runHere: (task: Task, piece: Piece<Plan>) => Result | Promise<Result>,
  sources: readonly MapSource<Plan>[],
  sourceOfPiece: readonly number[],
  found: ReadonlyMap<number, Result>,
): Promise<Result[]> {
  const [results, nothing] = [[] as Result[], [] as Result[]];
  for (const [piece, source] of sourceOfPiece.entries()) {
    const empty = { plan: sources[source].plan, source, bytes: new Uint8Array(0), first: false, final: true };
    results.push(found.get(piece) ?? (nothing[source] ??= await runHere(NO_TASK, empty)));
  }
  return results;
}
