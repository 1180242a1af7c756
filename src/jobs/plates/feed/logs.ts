import { dirname, resolve } from 'node:path';
import { CitytraceError } from '../../../errors.js';
import { findFiles } from '../../../formats/find-files.js';
import { isContainerName } from '../../../formats/registry.js';
import { encodingNamed } from '../../../io/encoding.js';
import type { InputFile } from '../../../io/files.js';
import type { LiveRun } from '../../../stream/live.js';
import { workbookLines } from '../read/workbook.js';
import type { RoadOptions } from '../specs.js';
import { Cursor } from './cursor.js';
import { GrowingLog, streamedLog } from './log.js';
import type { Position } from './positions.js';

/** A file that has been rotated away may still be written to for a moment. */
const GRACE_MILLISECONDS = 5000;

/** The logs that some paths name, as those come and go. */
export class Logs {
  /** Those of logs that this run was not given. */
  private readonly others: Position[] = [];
  private readonly cursors = new Map<string, { cursor?: Cursor; seenAt: number }>();

  constructor(
    private readonly run: LiveRun,
    private readonly paths: readonly string[],
    private readonly options: RoadOptions & { follow?: boolean; state?: string },
    private saved: Position[],
  ) {}

  get open(): Cursor[] {
    return [...this.cursors.values()].flatMap(({ cursor }) => cursor ?? []);
  }

  get positions(): Position[] {
    return [...this.others, ...this.open.flatMap(({ position }) => position ?? [])];
  }

  noteUnsent(): void {
    for (const { name, log, doubt } of this.open) {
      if (doubt) this.run.notes.push(`Sent nothing of this log yet. ${doubt}`);
      else if (log instanceof GrowingLog && log.endsMidLine)
        this.run.notes.push(`The last line of ${name} has no line end yet, so it is left for the next run.`);
    }
  }

  async start(): Promise<void> {
    const files = await findFiles(this.paths, this.run.signal);
    await this.run.claimInputs(files);
    // A log that was rotated while nothing ran is still in its folder, under another name.
    const gone = this.saved.filter(({ identity }) => !files.some((file) => file.identity === identity));
    for (const file of await this.find([...new Set(gone.map(({ path }) => dirname(path)))])) {
      const position = gone.find(({ identity }) => identity === file.identity);
      if (position?.path === resolve(file.name)) this.others.push(position);
      else if (position) await this.add(file, true);
    }
    for (const file of files) await this.add(file);
    this.saved = [];
  }

  /** Notices new, rotated and rewritten files. */
  async refresh(): Promise<void> {
    for (const file of await this.find(this.paths)) {
      const entry = this.cursors.get(file.identity!);
      const log = entry?.cursor?.log;
      if (entry && (!(log instanceof GrowingLog) || (await log.isAsBefore())))
        entry.seenAt = performance.now();
      else await Promise.all([log?.close(), this.add(file)]);
    }
    for (const [identity, { cursor, seenAt }] of this.cursors) {
      if (performance.now() - seenAt < GRACE_MILLISECONDS || cursor?.time !== undefined) continue;
      if (cursor?.log instanceof GrowingLog && !cursor.log.isFinished) cursor.log.isFinished = true;
      else if (this.cursors.delete(identity)) await cursor?.log.close();
    }
  }

  /** Between a rotation's two steps, a name may match nothing. */
  private async find(paths: readonly string[]): Promise<InputFile[]> {
    const none = (error: unknown): InputFile[] | Promise<never> =>
      error instanceof CitytraceError ? [] : Promise.reject(error as Error);
    return (await Promise.all(paths.map((path) => findFiles([path]).catch(none)))).flat();
  }

  private async add({ name, identity = name, size }: InputFile, onlyToResume = false): Promise<void> {
    const { run, options } = this;
    const encoding = encodingNamed(options.encoding);
    const log = new GrowingLog(resolve(name), identity, encoding, options.follow === true);
    log.isFinished = options.state === undefined;
    let cursor: Cursor | undefined;
    if (size === undefined || isContainerName(name) || !(await log.hasPlainLines())) {
      await log.close();
      if (options.state === undefined)
        cursor = new Cursor(
          run,
          name,
          isContainerName(name)
            ? streamedLog(workbookLines(run, name, options), undefined, run.signal)
            : streamedLog(this.paths.includes('-') && size === undefined ? '-' : name, encoding, run.signal),
          options,
        );
      else
        run.warn(
          `Passed over ${name}: a workbook, or a compressed or UTF-16 file, cannot be resumed. Send it without --follow and --state.`,
        );
    } else {
      const saved = this.saved.find((position) => position.identity === identity);
      const resumes = saved && (await log.isAsBefore(Buffer.from(saved.start, 'base64'), saved.offset));
      if (!resumes && onlyToResume) return log.close();
      const header = [...this.positions, ...this.saved].findLast(
        (position) => position.path === resolve(name),
      )?.header;
      cursor = new Cursor(
        run,
        name,
        log,
        options,
        resumes ? saved : undefined,
        (resumes && saved.header) || header,
      );
    }
    this.cursors.set(identity, { cursor, seenAt: performance.now() });
  }
}
