import { mix } from './bytes.js';
import { tuple } from './record.js';

/** Of a table of counts by two whole numbers, in open addressing. A free slot has the count 0. */
const SLOT = tuple('first', 'second', 'count');

function slotOf(table: Int32Array, first: number, second: number): number {
  let at = SLOT.width * (mix(first ^ Math.imul(second, 0x9e3779b1)) & (table.length / SLOT.width - 1));
  while (
    table[at + SLOT.count] !== 0 &&
    (table[at + SLOT.first] !== first || table[at + SLOT.second] !== second)
  )
    at = at + SLOT.width === table.length ? 0 : at + SLOT.width;
  return at;
}

/** Looks up a counter's `table`, which may have travelled as a block. */
export const countOf = (table: Int32Array, first: number, second: number): number =>
  table[slotOf(table, first, second) + SLOT.count];

export function forEachCount(
  table: Int32Array,
  visit: (first: number, second: number, count: number) => void,
): void {
  for (let at = 0; at < table.length; at += SLOT.width)
    if (table[at + SLOT.count] > 0)
      visit(table[at + SLOT.first], table[at + SLOT.second], table[at + SLOT.count]);
}

export class Counter {
  table = new Int32Array(SLOT.width * 2 ** 8);
  private used = 0;

  /** `more` must be above 0. */
  add(first: number, second: number, more = 1): void {
    const { table } = this;
    const at = slotOf(table, first, second);
    if (table[at + SLOT.count] === 0) this.used++;
    table[at + SLOT.first] = first;
    table[at + SLOT.second] = second;
    table[at + SLOT.count] += more;
    if (2 * SLOT.width * this.used > table.length) this.grow();
  }

  private grow(): void {
    const { table } = this;
    [this.table, this.used] = [new Int32Array(2 * table.length), 0];
    forEachCount(table, (first, second, count) => this.add(first, second, count));
  }
}
