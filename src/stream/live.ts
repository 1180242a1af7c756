import type { Server } from 'node:http';
import { tmpdir } from 'node:os';
import { ByteBuffer, utf8 } from '../columns/bytes.js';
import type { LIVE } from '../command/shared.js';
import type { OptionsOf } from '../command/spec.js';
import { divideMemory } from '../engine/local/budget.js';
import { usageError } from '../errors.js';
import type { OpenContext } from '../formats/context.js';
import { headerLine, RowEncoder, type RowFormat } from '../formats/encode/encoder.js';
import { findFiles } from '../formats/find-files.js';
import { writeToStream } from '../formats/sink.js';
import { AppendedFile } from '../io/appended-file.js';
import type { InputFile } from '../io/files.js';
import { OutputFile } from '../io/output-file.js';
import { TempFolder } from '../io/temp.js';
import { Ledger } from '../run/ledger.js';
import type { OutputOptions, Result, Summary } from '../run/options.js';
import { parseRows } from '../run/rows.js';
import { type Metric, serveMetrics } from '../services/metrics.js';
import { Outage } from '../services/outage.js';
import { type ListedReject, REJECT_COLUMNS } from '../table/rejects.js';

export type LiveOptions = OptionsOf<typeof LIVE> & Pick<OutputOptions, 'output'>;

const GRACE_MILLISECONDS = 5000;

/** One run of a job that has no end in sight. Its files are appended to as it goes. */
export class LiveRun implements OpenContext {
  readonly ledger = new Ledger();
  readonly notes = this.ledger.notes;
  readonly usedSheets = this.ledger.usedSheets;
  readonly limits = divideMemory(2 ** 30, 1);
  readonly temp: TempFolder;
  readonly signal: AbortSignal;
  /** Follows `signal` after a while, for work that should be finished if it can. */
  readonly graceSignal: AbortSignal;
  readonly outage: Outage;
  /** By partition of a topic, the records that are yet to be read. */
  readonly lag: Record<string, number> = {};
  readonly output?: AppendedFile;
  readonly rejects?: AppendedFile;
  private readonly summaryFile?: OutputFile;
  private server?: Server;
  private readonly ended = new AbortController();

  constructor(private readonly options: LiveOptions) {
    const { output, rejects, summary, signal } = options;
    if (typeof output === 'string' && /\.(csv|tsv|parquet|xlsx|gz|gpkg|fgb|shp|zip)$/i.test(output))
      throw usageError(`-o ${output}: a stream is written as JSON Lines. End the name in .jsonl.`);
    if (/\.(parquet|xlsx|gz)$/i.test(rejects ?? ''))
      throw usageError(
        `--rejects ${rejects}: such a file cannot be appended to. End the name in .csv, .tsv or .jsonl.`,
      );
    this.temp = new TempFolder(options.temp ?? tmpdir());
    this.signal = AbortSignal.any([this.ended.signal, ...(signal ? [signal] : [])]);
    const grace = new AbortController();
    this.signal.addEventListener('abort', () => setTimeout(() => grace.abort(), GRACE_MILLISECONDS).unref());
    this.graceSignal = grace.signal;
    this.outage = new Outage(this.warn, this.signal);
    try {
      this.output = typeof output === 'string' ? new AppendedFile('-o', output) : undefined;
      this.rejects = rejects === undefined ? undefined : new AppendedFile('--rejects', rejects);
      if (this.output && this.output.identity === this.rejects?.identity && this.output.isRegular)
        throw usageError(`-o and --rejects both name ${rejects}. Give each its own file.`);
      this.summaryFile = summary === undefined ? undefined : new OutputFile('--summary', summary);
    } catch (error) {
      this.close();
      throw error;
    }
  }

  /** A pipe or a device cannot be cut back after a crash. */
  rewindableFiles(): AppendedFile[] {
    return [this.output, this.rejects].filter((file): file is AppendedFile => file?.isRegular === true);
  }

  readonly claimInputs = (inputs: readonly InputFile[]): Promise<void> => {
    const taken = (identity?: string): boolean =>
      identity !== undefined && inputs.some((input) => input.identity === identity);
    const file =
      [this.output, this.rejects].find((one) => taken(one?.identity)) ??
      (taken(this.summaryFile?.replaces) && this.summaryFile);
    return file
      ? Promise.reject(usageError(`${file.flag} ${file.name}: this is also an input. Write to another file.`))
      : Promise.resolve();
  };

  async claimPaths(paths: readonly string[]): Promise<void> {
    await this.claimInputs(await findFiles(paths));
  }

  /** Serves the job's figures and the lag until the run ends, if there is an address. */
  async serveMetrics(address: string | number | undefined, ofJob: () => Metric[]): Promise<void> {
    const lag = { name: 'citytrace_lag', help: 'Records not yet read.', label: 'partition', value: this.lag };
    if (address !== undefined)
      this.server = await serveMetrics(
        address,
        () => [...ofJob(), lag],
        () => this.outage.cause,
      );
  }

  /** Says something at once, as the summary may be days away. */
  readonly warn = (warning: string): void => this.options.onProgress?.({ stage: 'watch', warning });

  /** For what casts doubt on the answer: it is said at once, and again in the summary. */
  readonly note = (note: string): void => {
    this.warn(note);
    this.notes.push(note);
  };

  /** `line` counts from 1 here. */
  account(file: string, rows: number, rejected: readonly ListedReject[]): void {
    const { ledger, rejects } = this;
    ledger.rows += rows;
    for (const { reason } of rejected) ledger.rejected[reason] = (ledger.rejected[reason] ?? 0) + 1;
    if (!rejects || rejected.length === 0) return;
    const syntax = /\.(jsonl|ndjson)$/i.test(rejects.name)
      ? 'jsonl'
      : /\.tsv$/i.test(rejects.name)
        ? 'tsv'
        : 'csv';
    const format: RowFormat = {
      syntax,
      columns: REJECT_COLUMNS,
      guard: syntax !== 'jsonl' && !this.options.rawText,
    };
    const out = new ByteBuffer();
    const row = new RowEncoder(out, format);
    if (rejects.length === 0) out.appendText(headerLine(format));
    for (const { line, reason, text } of rejected)
      row.string(file).integer(line).string(reason).string(text).end();
    rejects.append(out.contents());
  }

  /** Passes the job's chunks on, then completes `summary` in place, and cleans up whatever happens. */
  async *follow(chunks: AsyncIterable<Uint8Array>, summary: object): AsyncGenerator<Uint8Array> {
    try {
      this.ledger.enter('watch');
      yield* chunks;
      Object.assign(summary, await this.summarise());
    } finally {
      this.close();
    }
  }

  /** The same for a job that gives no rows. */
  async complete(job: () => Promise<unknown>): Promise<Summary> {
    try {
      await job();
      return await this.summarise();
    } finally {
      this.close();
    }
  }

  private async summarise(): Promise<Summary> {
    const summary = this.ledger.summary(this.options);
    await this.summaryFile?.write([utf8(`${JSON.stringify(summary, null, 2)}\n`)]);
    await this.summaryFile?.commit();
    return summary;
  }

  private close(): void {
    this.ended.abort();
    this.server?.close().closeAllConnections();
    for (const file of [this.output, this.rejects]) file?.close();
    this.summaryFile?.discard();
    this.temp.remove();
  }
}

/**
 * The job gives JSON Lines, and is resumed only when they are out. With no `output` it runs as `rows` are
 * read, and the summary is filled in at their end.
 */
export async function runLive<Row>(
  options: LiveOptions,
  job: (run: LiveRun) => AsyncIterable<Uint8Array>,
): Promise<Result<Row>> {
  const run = new LiveRun(options);
  const summary = run.ledger.summary(options);
  const chunks = run.follow(job(run), summary);
  const { output } = options;
  if (output !== undefined) {
    for await (const chunk of chunks) {
      if (typeof output === 'string') run.output!.append(chunk);
      else if (chunk.length > 0) await writeToStream(output, chunk);
    }
  }
  return { summary, rows: parseRows<Row>(output === undefined ? chunks : [], () => {}) };
}
