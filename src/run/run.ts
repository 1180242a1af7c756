import { tmpdir } from 'node:os';
import { utf8 } from '../columns/bytes.js';
import { sum } from '../columns/sort.js';
import {
  type Dataset,
  type Engine,
  type Kernel,
  type Limits,
  type MapOptions,
  type Progress,
  type Stage,
  Submission,
} from '../engine/engine.js';
import { withoutSecrets } from '../engine/spark/secrets.js';
import { usageError } from '../errors.js';
import type { OpenContext } from '../formats/context.js';
import type { RowFormat } from '../formats/encode/encoder.js';
import { mergeSorted, ROWS } from '../formats/encode/sorted.js';
import type { FeatureFormat } from '../formats/features/encoder.js';
import type { Layer } from '../formats/features/layer.js';
import { heldRows } from '../formats/held-rows.js';
import { fileSink, folderSink, tableSink } from '../formats/outputs.js';
import { featureFormat, NO_SINK, type Sink, streamSink } from '../formats/sink.js';
import { isTypedTable } from '../formats/typed-table.js';
import type { Sheet } from '../formats/xlsx/sheet-rows.js';
import { projectionOf } from '../geo/crs.js';
import type { DatumShift } from '../geo/datum-shift.js';
import { planReprojection } from '../geo/reprojection.js';
import type { RowChunks } from '../io/chunks.js';
import type { InputFile } from '../io/files.js';
import { OutputFile } from '../io/output-file.js';
import { isFolderName, OutputFolder } from '../io/output-folder.js';
import { isRemote, type RemoteFiles } from '../io/remote.js';
import { TempFolder } from '../io/temp.js';
import type { Source } from '../table/plan.js';
import type { ReadParams, ReadResult, TablePiece } from '../table/reader.js';
import {
  addTally,
  type PieceIndex,
  REJECT_COLUMNS,
  REJECTS,
  type Tally,
  writeRejects,
} from '../table/rejects.js';
import { ENCODING_REMEDY, type Scan, scanTable } from '../table/scan.js';
import { placedCrs } from '../table/values/system.js';
import { Ledger } from './ledger.js';
import type { ReportOptions, Result, RunOptions, Summary } from './options.js';
import { Outputs } from './outputs.js';
import { startEngine } from './resources.js';
import { parseRows, spooled } from './rows.js';
import { plural } from '../wording.js';

/** Rows that are ready to be written. */
export interface Answer {
  readonly format: RowFormat;
  readonly rows: RowChunks;
  /** The work is done as the rows are read, so the account is not complete before their end. */
  readonly isLive?: boolean;
  /** What a workbook gets in place of the rows. */
  readonly sheets?: () => Sheet[];
}

/** The rows of one input that its stages rejected. */
export interface RejectedRows {
  readonly pieces: PieceIndex;
  readonly datasets: Dataset[];
}

/** Makes the page of `--report`, once the job has ended. */
export interface Reporter {
  /** Before the job, so that a mistyped path does not wait for its end. */
  claimFiles(run: Run): Promise<void>;
  html(run: Run, rejects: readonly RejectedRows[], summary: Summary): Promise<string>;
}

export interface JobTraits {
  /** The answer has positions, so it may go to a geographic file. */
  readonly geographic?: boolean;
  /** The answer is features, and not a table. */
  readonly features?: boolean;
  readonly reports?: (options: ReportOptions) => Reporter;
  /** The bytes that the job needs in the calling thread, which the engine must leave to it. */
  readonly ownMemory?: number;
}

/** One run of a job: its engine, its files and its account. */
export class Run implements OpenContext {
  readonly ledger = new Ledger();
  readonly notes = this.ledger.notes;
  readonly usedSheets = this.ledger.usedSheets;
  readonly outputs = new Outputs();
  readonly temp: TempFolder;
  readonly signal?: AbortSignal;
  readonly listRejects: boolean;
  /** A job that has one tells it what it found. */
  readonly report?: Reporter;
  engine!: Engine;
  /** Where the answer goes. */
  private sink = NO_SINK;
  /** How many cells have been given a `'`. */
  guarded = 0;
  /** For each input, the stages that rejected rows of it. */
  private readonly rejects: RejectedRows[] = [];

  constructor(
    private readonly options: RunOptions & ReportOptions,
    private readonly traits: JobTraits,
  ) {
    this.temp = new TempFolder(options.temp ?? tmpdir());
    this.signal = options.signal;
    if (traits.reports && options.report !== undefined) this.report = traits.reports(options);
    else if ((options.basemap ?? options.tiles) !== undefined)
      throw usageError('--basemap and --tiles are for the maps of a report. Add --report FILE.html.');
    this.listRejects = options.rejects !== undefined || this.report !== undefined;
  }

  get bom(): boolean | undefined {
    return this.options.bom;
  }

  get limits(): Limits {
    return this.engine.limits;
  }

  get remote(): RemoteFiles | undefined {
    return this.engine.remote;
  }

  readonly claimInputs = (files: readonly InputFile[]): Promise<void> =>
    this.outputs.protect(files, this.remote);

  readonly progress = (progress: Progress): void => {
    this.ledger.enter(progress.stage);
    this.options.onProgress?.(progress);
  };

  /** A further table that the run writes. Ask for it before opening any input. */
  sideSink(flag: string, path: string): Sink {
    if (isFolderName(path)) return folderSink(this, this.outputFolder(flag, path));
    return tableSink(this, this.outputFile(flag, path), this.options.rawText);
  }

  /** How the rows of the answer must be written. */
  format(columns: RowFormat['columns'], zone?: string): RowFormat {
    return this.sink.format(columns, zone);
  }

  /** How the features of the answer must be written. */
  featureFormat(layer: Layer, shift?: DatumShift, toCrs?: string | number): FeatureFormat {
    const crs = placedCrs('--to-crs', toCrs);
    if (!crs) return featureFormat(this.sink, layer, shift);
    if (!projectionOf(layer.crs))
      throw usageError(
        '--to-crs needs features whose own system is placed on the Earth. Name it with --crs.',
      );
    const move = planReprojection('the answer', layer.crs!, crs, shift);
    return { ...featureFormat(this.sink, { ...layer, crs, isCrsChosen: true }, shift), move };
  }

  /** Reads an input, and accounts for its rows. */
  async scan<Params extends ReadParams, Read extends ReadResult>(
    kernel: Kernel<Params, Read, TablePiece>,
    params: Params,
    sources: readonly Source[],
    drain?: MapOptions<Read>['drain'],
  ): Promise<Scan<Read>> {
    const scan = await scanTable(this.engine, kernel, params, sources, drain);
    const read = sum(scan.results.map(({ rows }) => rows));
    const [lone] = sources;
    const all = lone?.only && isTypedTable(lone.content) ? lone.content.ownRows! : read;
    this.ledger.rows += all;
    if (all > read) addTally(this.ledger.rejected, { filtered: all - read });
    const idNote = scan.results.find((result) => result.idNote)?.idNote;
    if (idNote) this.notes.push(idNote);
    const garbled = scan.results.find((result) => result.rejected.bad_encoding);
    if (garbled)
      this.notes.push(
        `${sources[garbled.source].name} has rows with bytes that are not text. ${ENCODING_REMEDY}`,
      );
    this.addInput(scan.pieces);
    this.account(scan);
    return scan;
  }

  /** Makes this the input whose rejected rows `account` is given. */
  addInput(pieces: Omit<PieceIndex, 'input'>): void {
    this.rejects.push({ pieces: { ...pieces, input: this.rejects.length }, datasets: [] });
  }

  /** Accounts for the rows of the latest input that a stage rejected, and for its counts. */
  account(stage: Stage<{ rejected: Tally; counts?: Tally }>): void {
    for (const { rejected, counts = {} } of stage.results) {
      addTally(this.ledger.rejected, rejected);
      addTally(this.ledger.counts, counts);
    }
    if (this.listRejects) this.rejects.at(-1)!.datasets.push(stage.output(REJECTS));
  }

  /** The rows that stages wrote with a `SortedWriter`, in order. */
  sorted(stages: readonly Stage<unknown>[], output = ROWS): RowChunks {
    const datasets = stages.map((stage) => stage.output(output));
    const rows = mergeSorted(this.engine.ordered(datasets), (cells) => (this.guarded += cells));
    return heldRows(rows, () => ({ datasets, isSorted: true }));
  }

  /** Runs the job, writes all that was asked for, and cleans up whatever happens. */
  async perform<Row>(job: (run: Run) => Promise<Answer>): Promise<Result<Row>> {
    const { rejects, summary: summaryPath } = this.options;
    const output = this.options.output ?? undefined;
    let unread: RowChunks | undefined;
    try {
      this.signal?.throwIfAborted();
      this.engine = await startEngine(
        this.options,
        this.temp,
        this.notes,
        this.progress,
        this.traits.ownMemory,
      );
      if (output !== undefined) this.sink = await this.openSink(output);
      const rejectsSink = rejects === undefined ? undefined : this.sideSink('--rejects', rejects);
      const summaryFile = summaryPath === undefined ? undefined : this.outputFile('--summary', summaryPath);
      const reportFile = this.report && this.outputFile('--report', this.options.report!);
      await this.report?.claimFiles(this);

      const answer = await job(this);
      if (!answer.isLive) this.progress({ stage: 'write' });
      await ((answer.sheets && this.sink.writeSheets?.(answer.sheets())) ??
        this.sink.write(answer.format, answer.rows));
      // The rows of a cluster are fetched before its application ends.
      const mustSpool = output === undefined && (answer.isLive || this.remote);
      const toRead = mustSpool
        ? await spooled(answer.rows, this.temp)
        : output === undefined
          ? answer.rows
          : undefined;
      if (rejectsSink) await this.writeRejects(rejectsSink);
      if (this.guarded > 0) {
        this.notes.push(
          `Put a ' before ${plural(this.guarded, 'cell')} that a spreadsheet would run as a formula. ` +
            '--raw-text turns this off.',
        );
      }
      await reportFile?.write([utf8(await this.report!.html(this, this.rejects, this.summary()))]);
      const summary = this.summary();
      await summaryFile?.write([utf8(`${JSON.stringify(summary, null, 2)}\n`)]);
      this.signal?.throwIfAborted();
      await this.outputs.commit(this.remote);
      unread = toRead;
      return { summary, rows: this.parsed<Row>(unread ?? []) };
    } catch (error) {
      this.signal?.throwIfAborted();
      if (error instanceof Submission)
        return { summary: { ...this.summary(), submission: error.message }, rows: this.parsed([]) };
      throw error;
    } finally {
      this.outputs.discard();
      await this.engine?.close();
      if (!unread) this.temp.remove();
    }
  }

  private async openSink(output: string | NodeJS.WritableStream): Promise<Sink> {
    const [{ rawText }, { features, geographic }] = [this.options, this.traits];
    if (typeof output !== 'string') return streamSink(this, output, rawText);
    if (isFolderName(output)) {
      const folder = this.outputFolder('-o', output);
      if (!features) return folderSink(this, folder);
      return (await import('../formats/parquet/write/parts.js')).layerFolderSink(this.engine, folder);
    }
    const contents = features ? 'features' : geographic ? 'positions' : 'table';
    return fileSink(this, this.outputFile('-o', output), contents, rawText);
  }

  private outputFolder(flag: string, name: string): OutputFolder {
    return this.outputs.addFolder(new OutputFolder(flag, name, this.temp, this.remote));
  }

  private async writeRejects(sink: Sink): Promise<void> {
    const format = sink.format(REJECT_COLUMNS);
    const stages: Stage<void>[] = [];
    for (const { pieces, datasets } of this.rejects) {
      const inputs = { [REJECTS]: datasets };
      stages.push(await this.engine.group('rejects', writeRejects, { format, pieces }, { inputs }));
    }
    await sink.write(format, this.sorted(stages));
  }

  outputFile(flag: string, path: string): OutputFile {
    return this.outputs.add(
      new OutputFile(flag, path, this.remote && isRemote(path) ? this.temp.newFile('.out') : undefined),
    );
  }

  private summary(): Summary {
    const { sparkConf } = this.options;
    return this.ledger.summary({ ...this.options, sparkConf: sparkConf && withoutSecrets(sparkConf) });
  }

  private parsed<Row>(chunks: RowChunks): AsyncIterable<Row> {
    return parseRows<Row>(chunks, () => this.temp.remove(), this.signal);
  }
}

/** `options` are recorded in the summary, so they should have their defaults filled in. */
export const runJob = <Row>(
  options: RunOptions,
  job: (run: Run) => Promise<Answer>,
  traits: JobTraits = {},
): Promise<Result<Row>> => new Run(options, traits).perform<Row>(job);
