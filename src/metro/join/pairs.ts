import type { Texts } from '../../columns/texts.js';
import type { Task } from '../../engine/engine.js';
import { similarity } from '../../setjoin/measure.js';
import type { OutputColumn, RowFormat } from '../../table/encoder.js';
import { SortedWriter } from '../../table/sorted.js';

export const PAIR_COLUMNS: OutputColumn[] = [
  { name: 'a', type: 'text' },
  { name: 'b', type: 'text' },
  { name: 'similarity', type: 'decimal' },
  { name: 'shared', type: 'integer' },
  { name: 'a_trips', type: 'integer' },
  { name: 'b_trips', type: 'integer' },
];

/** Writes pairs with `a` before `b`, most similar first. */
export class PairWriter {
  count = 0;
  private readonly writer: SortedWriter;

  constructor(task: Task, format: RowFormat) {
    this.writer = new SortedWriter(task, format);
  }

  add(a: Texts, cardA: number, sizeA: number, b: Texts, cardB: number, sizeB: number, shared: number): void {
    if (a.compare(cardA, b, cardB) > 0) return this.add(b, cardB, sizeB, a, cardA, sizeA, shared);
    const { key, row } = this.writer;
    const value = similarity('jaccard', shared, sizeA, sizeB);
    key.number(-value).text(a, cardA).text(b, cardB);
    row.text(a, cardA).text(b, cardB).decimal(value, 6).integer(shared).integer(sizeA).integer(sizeB).end();
    this.writer.add();
    this.count++;
  }

  flush(): void {
    this.writer.flush();
  }
}
