import { pack, unpack, unpackEach } from '../columns/block.js';
import { copyOf, utf8, viewOf } from '../columns/bytes.js';
import { IntList } from '../columns/lists.js';
import { TextList, Texts } from '../columns/texts.js';
import { kernel, type Task } from '../engine/engine.js';
import type { OutputColumn, RowFormat } from '../formats/encode/encoder.js';
import { SortedWriter } from '../formats/encode/sorted.js';

/** Counts by name. */
export type Tally = Record<string, number>;

export function addTally(total: Tally, more: Readonly<Tally>): void {
  for (const [name, count] of Object.entries(more)) total[name] = (total[name] ?? 0) + count;
}

/** The output of every stage that rejects rows. */
export const REJECTS = 'rejects';

export const REJECT_COLUMNS: OutputColumn[] = [
  { name: 'file', type: 'text' },
  { name: 'row', type: 'integer' },
  { name: 'reason', type: 'text' },
  { name: 'text', type: 'text' },
];

export interface RejectBlock {
  reasonNames: Texts;
  reasons: Int32Array;
  pieces: Int32Array;
  /** Within the piece. */
  lines: Int32Array;
  texts: Texts;
}

/** Counts a task's rejected rows by reason and, if asked, lists them. */
export class RejectLog {
  private readonly reasons: string[] = [];
  private readonly counts: number[] = [];
  private readonly listed = {
    reasons: new IntList(),
    pieces: new IntList(),
    lines: new IntList(),
    texts: new TextList(),
  };

  constructor(
    private readonly task: Pick<Task, 'partition' | 'emit'>,
    readonly listing: boolean,
  ) {}

  /** Returns the number of the reason. */
  count(reason: string): number {
    let number = this.reasons.indexOf(reason);
    if (number < 0) this.counts[(number = this.reasons.push(reason) - 1)] = 0;
    this.counts[number]++;
    return number;
  }

  add(reason: string, piece: number, line: number, text: DataView, start: number, end: number): void {
    const number = this.count(reason);
    if (!this.listing) return;
    this.listed.reasons.push(number);
    this.listed.pieces.push(piece);
    this.listed.lines.push(line);
    this.listed.texts.add(text, start, end);
  }

  /** Lists a row with other text than its own. */
  addAs(reason: string, piece: number, line: number, text: string): void {
    const bytes = utf8(text);
    this.add(reason, piece, line, viewOf(bytes), 0, bytes.length);
  }

  finish(): Tally {
    const { reasons, pieces, lines, texts } = this.listed;
    if (texts.count > 0) {
      const block = {
        reasonNames: Texts.from(this.reasons),
        reasons: reasons.contents(),
        pieces: pieces.contents(),
        lines: lines.contents(),
        texts: texts.texts(),
      };
      this.task.emit(REJECTS, this.task.partition, pack<RejectBlock>(block));
    }
    return Object.fromEntries(this.reasons.map((reason, number) => [reason, this.counts[number]]));
  }
}

export interface ListedReject {
  readonly reason: string;
  readonly line: number;
  readonly text: string;
}

/** The row could not be read, as against one that a rule left out. */
export const isUnreadable = ({ reason }: ListedReject): boolean => /^(bad|missing)_/.test(reason);

/** The rows in a block that a `RejectLog` has emitted. Lines count from 0. */
export function listedRejects(parts: Uint8Array[]): ListedReject[] {
  const { reasonNames, reasons, lines, texts } = unpack<RejectBlock>(copyOf(Buffer.concat(parts)));
  const names = reasonNames.strings();
  return texts.strings().map((text, i) => ({ reason: names[reasons[i]], line: lines[i], text }));
}

/** Where each piece of an input lies, which is known only once all have been read. */
export interface PieceIndex {
  /** Tells the inputs of one run apart. */
  readonly input: number;
  readonly files: string[];
  readonly fileOfPiece: number[];
  readonly firstRowOfPiece: number[];
}

export const writeRejects = kernel<{ format: RowFormat; pieces: PieceIndex }>(
  import.meta.url,
  'writeRejects',
  ({ format, pieces }) => {
    const files = Texts.from(pieces.files);
    return (task) => {
      const writer = new SortedWriter(task, format);
      const { key, row } = writer;
      for (const block of unpackEach<RejectBlock>(task.blocks(REJECTS))) {
        const { reasonNames, reasons, lines, texts } = block;
        for (let i = 0; i < texts.count; i++) {
          const [piece, line] = [block.pieces[i], lines[i]];
          key.integer(pieces.input).integer(piece).integer(line);
          row.text(files, pieces.fileOfPiece[piece]).integer(pieces.firstRowOfPiece[piece] + line);
          row.text(reasonNames, reasons[i]).text(texts, i).end();
          writer.add();
        }
      }
      writer.close();
    };
  },
);
