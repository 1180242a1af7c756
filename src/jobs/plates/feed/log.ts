import { type FileHandle, open } from 'node:fs/promises';
import { fileError } from '../../../errors.js';
import { binaryFormatOf } from '../../../formats/open.js';
import { markedEncoding } from '../../../io/encoding.js';
import { joinQuoted, QUOTE_MILLISECONDS, QuotedLines } from '../../../formats/delimited/quoted-lines.js';
import { linesInUtf8, type LiveInput, liveLines, LONGEST_LINE, splitLines } from '../../../stream/lines.js';
import type { Position } from './positions.js';

/** Whole lines of a file as UTF-8, and how to read them again. */
export interface Chunk {
  readonly lines: Buffer;
  readonly position?: Position;
}

export interface Log {
  /** Undefined at the present end. */
  next(): Promise<Chunk | undefined>;
  close(): Promise<void>;
}

const CHUNK_BYTES = 2 ** 16;
const START_BYTES = 512;
const LF = 0x0a;

/** A pipe or a compressed file, which is read once. */
export function streamedLog(input: LiveInput, encoding: string | undefined, signal: AbortSignal): Log {
  async function* records(): AsyncGenerator<Buffer> {
    const quoted = new QuotedLines();
    for await (const more of liveLines(input, encoding, signal)) {
      const lines = quoted.take(more);
      if (lines.length > 0) yield lines;
    }
    const last = quoted.take();
    if (last.length > 0) yield last;
  }
  const chunks = records();
  return {
    next: () => chunks.next().then(({ done, value }) => (done ? undefined : { lines: value })),
    close: async () => void (await chunks.return(undefined)),
  };
}

/** A plain file, which may grow, be renamed, or be emptied and written anew. */
export class GrowingLog implements Log {
  /** It will not grow, so its last line counts even without a line end. */
  isFinished = false;
  /** Whether it ends, for now, in such a line. */
  endsMidLine = false;
  private handle?: FileHandle;
  private start: Buffer = Buffer.alloc(0);
  private offset = 0;
  private lines = 0;
  /** Since when it has ended in a quote that is not closed. */
  private openSince?: number;

  constructor(
    public path: string,
    private readonly identity: string,
    private encoding: string,
    /** It is then held open, to be read to its end under whatever name. Otherwise there may be thousands. */
    readonly follows: boolean,
  ) {}

  /** Binary formats and UTF-16 cannot be cut at line ends. A byte order mark settles the encoding. */
  async hasPlainLines(): Promise<boolean> {
    const start = await this.read(0, 512);
    this.encoding = markedEncoding(start) ?? this.encoding;
    return !binaryFormatOf(start) && !this.encoding.startsWith('utf-16');
  }

  /** Whether it still begins as it did. */
  async isAsBefore(start: Buffer = this.start, offset = this.offset): Promise<boolean> {
    return (
      start.equals(await this.read(0, start.length)) &&
      (offset === 0 || (await this.read(offset - 1, 1)).length === 1)
    );
  }

  skipTo({ offset, lines }: Position): void {
    [this.offset, this.lines] = [offset, lines];
  }

  async next(): Promise<Chunk | undefined> {
    let bytes = await this.read(this.offset, CHUNK_BYTES);
    let { lines: raw, used: whole } = this.recordsIn(bytes, bytes.length < CHUNK_BYTES);
    if (whole === 0 && bytes.length === CHUNK_BYTES) {
      bytes = await this.read(this.offset, 2 * LONGEST_LINE);
      ({ lines: raw, used: whole } = this.recordsIn(bytes, true));
    }
    this.endsMidLine = whole === 0 && bytes.length > 0;
    this.openSince = whole === 0 && bytes.includes(LF) ? (this.openSince ?? performance.now()) : undefined;
    if (whole === 0) return undefined;
    if (this.start.length < START_BYTES)
      this.start = await this.read(0, Math.min(START_BYTES, this.offset + whole));
    const { path, identity, offset, lines } = this;
    [this.offset, this.lines] = [offset + whole, lines + splitLines(raw).length];
    return {
      lines: linesInUtf8(raw, this.encoding),
      position: { path, identity, start: this.start.toString('base64'), offset, lines, sent: 0 },
    };
  }

  async close(): Promise<void> {
    await this.handle?.close();
    this.handle = undefined;
  }

  /** The whole records that some bytes begin with, and how many of the bytes those take. */
  private recordsIn(bytes: Buffer, areAll: boolean): { lines: Buffer; used: number } {
    const lines = bytes.subarray(0, bytes.lastIndexOf(LF) + 1);
    const records = joinQuoted(lines, false);
    if (records.used > 0 || !areAll || bytes.length === 0) return records;
    if (!this.isFinished && bytes.length <= LONGEST_LINE)
      return joinQuoted(lines, performance.now() - (this.openSince ?? Infinity) > QUOTE_MILLISECONDS);
    const ended = Buffer.concat([bytes, Buffer.from(bytes.at(-1) === LF ? '' : '\n')]);
    return { ...joinQuoted(ended, true), used: bytes.length };
  }

  private async read(offset: number, length: number): Promise<Buffer> {
    try {
      this.handle ??= await open(this.path);
      const { buffer, bytesRead } = await this.handle.read(Buffer.allocUnsafe(length), 0, length, offset);
      if (!this.follows) await this.close();
      return buffer.subarray(0, bytesRead);
    } catch (error) {
      throw fileError(this.path, error);
    }
  }
}
