import { open, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { serialize } from 'node:v8';
import { aligned } from '../../columns/block.js';
import { clamp, sum } from '../../columns/sort.js';
import { fileError, fromFailure, inputError } from '../../errors.js';
import type { Dataset, Engine, GroupOptions, Kernel, Limits, Piece, PieceResult } from '../engine.js';
import type { MapOptions, Progress, Stage, Task, MapSource } from '../engine.js';
import type { KernelName } from '../kernels.js';
import type { TempFolder } from '../../io/temp.js';
import { type SparkDataset, stageOf } from './dataset.js';
import { BlockJoiner, decodeReport, type StageFile, type TaskReport } from './protocol.js';
import { Session } from './session.js';
import { blocksInOrder, linesInPlace, linesOfBlocks, reportsOf, runStage } from './sql.js';
import { PACKAGE_ROOT, type SparkSettings } from './submit.js';
import { planText, settleCarries } from './text.js';

export interface SparkOptions extends SparkSettings {
  /** For each Node process that an executor starts. */
  readonly memory: number;
  readonly temp: TempFolder;
  readonly signal?: AbortSignal;
  readonly onProgress: (progress: Progress) => void;
}

const MB = 2 ** 20;
/** Jobs divide their work by this; Spark then packs the parts onto the cores that it has. */
const NOMINAL_THREADS = 8;

export function sparkLimits(memory: number): Limits {
  const data = Math.max(memory - 200 * MB, memory / 5);
  return {
    threads: NOMINAL_THREADS,
    taskMemory: Math.max(Math.floor(data / 2), 16_384),
    // A broadcast is read as one buffer.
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

/** Spark fetches, partitions and sorts; each stage's kernel runs in Node, behind a TRANSFORM. */
export class SparkEngine implements Engine {
  readonly limits: Limits;
  readonly remote: Session;
  private stages = 0;

  constructor(private readonly options: SparkOptions) {
    this.limits = sparkLimits(options.memory);
    this.remote = new Session(options, options.temp, options.signal);
  }

  async map<Params, Result extends PieceResult, Plan>(
    label: string,
    kernel: Kernel<Params, Result, Piece<Plan>>,
    params: Params,
    sources: readonly MapSource<Plan>[],
    { check, drain, broadcast = {} }: MapOptions<Result> = {},
  ): Promise<Stage<Result>> {
    if (sources.length === 0) return stageOf('', [], [], () => {});
    this.begin('start');
    await this.remote.start();
    this.begin(label);
    const plan = await planText(this.remote, `text_${this.stages}`, sources, this.limits, this.options.temp);
    const shipped = await this.shipAll(broadcast);
    for (;;) {
      const { table, reports } = await this.run(
        kernel,
        { params, broadcast: shipped, map: plan.setup },
        plan.lines,
      );
      const sound = settleCarries(plan, reports);
      const found = new Map(sound.map((report) => [report.task, resultOf<Result>(report)]));
      if (sound.length < reports.length) {
        this.uncache(table);
        continue;
      }
      const read = new Set(reports.map(({ task }) => plan.sourceOfPiece[task]));
      const missed = sources.find(
        (text, source) => !read.has(source) && !('splits' in text || text.mayBeEmpty),
      );
      if (missed)
        throw inputError(
          `${missed.name}: Spark found no lines in it. Give it a plain name, such as taps.csv.`,
        );

      // A piece number that was not needed has the result of no text.
      const runHere = kernel.prepare(params, () => []);
      const nothing: Result[] = [];
      for (const [source, { plan }] of sources.entries())
        nothing.push(
          await runHere(NO_TASK, { plan, source, bytes: new Uint8Array(0), first: false, final: true }),
        );
      const results = plan.sourceOfPiece.map((source, piece) => found.get(piece) ?? nothing[source]);
      for (const result of results) check?.(result);
      const stage = stageOf(table, reports, results, () => this.uncache(table));
      if (drain)
        for await (const block of this.ordered([stage.output(drain.output)])) await drain.take(block);
      return stage;
    }
  }

  async group<Params, Result>(
    label: string,
    kernel: Kernel<Params, Result>,
    params: Params,
    { inputs, broadcast = {}, tasks, check }: GroupOptions<Result>,
  ): Promise<Stage<Result>> {
    this.begin(label);
    const named = Object.entries(inputs).flatMap(([name, datasets]) =>
      ([datasets].flat() as SparkDataset[])
        .filter((dataset) => !dataset.isEmpty)
        .map((dataset): [string, SparkDataset] => [name, dataset]),
    );
    if (named.length === 0) return stageOf('', [], [], () => {});
    const shipped = await this.shipAll(broadcast);

    const bytes = sum(named.flatMap(([, dataset]) => dataset.sizes));
    // Each Spark task starts a Node process, so there are only as many as the cores and the bytes call for.
    const cores = await this.remote.call<number>('cores');
    await this.remote.set(
      'spark.sql.shuffle.partitions',
      tasks ?? Math.ceil(Math.max(clamp(bytes / MB, 2, 2 * cores), bytes / (256 * MB))),
    );
    const inPlace = named.length === 1 && named[0][1].inPlace && tasks === undefined;
    const lines = inPlace ? linesInPlace(...named[0]) : linesOfBlocks(named, tasks);
    const { table, reports } = await this.run(kernel, { params, broadcast: shipped }, lines);
    const results = reports.map(resultOf<Result>);
    for (const result of results) check?.(result);
    return stageOf(table, reports, results, () => this.uncache(table));
  }

  async *ordered(datasets: readonly Dataset[]): AsyncGenerator<Uint8Array> {
    const filled = (datasets as SparkDataset[]).filter((dataset) => !dataset.isEmpty);
    if (filled.length === 0) return;
    // The driver takes one partition at a time, so they are kept small.
    await this.remote.set(
      'spark.sql.shuffle.partitions',
      Math.ceil(sum(filled.flatMap((dataset) => dataset.sizes)) / (16 * MB)),
    );
    const joiner = new BlockJoiner();
    for await (const data of this.remote.rows(blocksInOrder(filled), true)) {
      const block = joiner.add(data);
      if (block) yield block;
    }
  }

  close(): Promise<void> {
    return this.remote.close();
  }

  private begin(stage: string): void {
    this.remote.onProgress = (fraction, warning) => this.options.onProgress({ stage, fraction, warning });
    this.options.onProgress({ stage, fraction: 0 });
  }

  private async run(
    { module, name }: KernelName,
    settings: Omit<StageFile, 'kernel' | 'taskMemory'>,
    lines: string,
  ): Promise<{ table: string; reports: TaskReport[] }> {
    const table = `stage_${this.stages++}`;
    const kernel = { module: module.slice(PACKAGE_ROOT.href.length), name };
    const path = join(this.options.temp.path, table);
    const stage: StageFile = { ...settings, kernel, taskMemory: this.limits.taskMemory };
    await writeFile(path, serialize(stage), { mode: 0o600 }).catch((error) =>
      Promise.reject(fileError(path, error)),
    );
    await this.remote.call('ship', { path });
    await this.remote.call('sql', { statement: runStage(table, lines) });
    const reports: TaskReport[] = [];
    for await (const data of this.remote.rows(reportsOf(table), false)) reports.push(decodeReport(data));
    return { table, reports: reports.sort((a, b) => a.task - b.task) };
  }

  private async shipAll(broadcast: Record<string, Dataset>): Promise<StageFile['broadcast']> {
    const shipped: StageFile['broadcast'] = {};
    for (const [name, dataset] of Object.entries(broadcast))
      shipped[name] = await this.ship(`broadcast_${this.stages}_${name}`, dataset);
    return shipped;
  }

  /** Broadcasts a dataset as a file, which each executor fetches once. */
  private async ship(file: string, dataset: Dataset): Promise<{ file: string; lengths: number[] }> {
    const path = join(this.options.temp.path, file);
    const lengths: number[] = [];
    const handle = await open(path, 'w', 0o600);
    try {
      for await (const block of this.ordered([dataset])) {
        await handle.appendFile(Buffer.concat([block], aligned(block.length)));
        lengths.push(block.length);
      }
    } catch (error) {
      throw fileError(path, error);
    } finally {
      await handle.close();
    }
    await this.remote.call('ship', { path });
    return { file, lengths };
  }

  private uncache(table: string): void {
    // Whatever makes this fail also fails the next request, which reports it.
    this.remote.call('uncache', { table }).catch(() => {});
  }
}

function resultOf<Result>({ result, failure }: TaskReport): Result {
  if (failure) throw fromFailure(failure);
  return result as Result;
}
