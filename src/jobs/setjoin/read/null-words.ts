import { textOf } from '../../../columns/bytes.js';
import type { Texts } from '../../../columns/texts.js';
import { screenIds } from '../../../table/values/id-column.js';
import { isNullWord } from '../../../table/values/ids.js';
import type { Cells } from '../../../columns/rows.js';
import { allBytes, newBytes, newInts } from '../../../columns/workspace.js';

const isDigit = (byte: number): boolean => byte >= 0x30 && byte <= 0x39;

/** Finds the null words among texts that lie in the workspace, and alters none. */
export class NullWords {
  private starts = newInts(0);
  private ends = newInts(0);
  private doubtful = newBytes(0);

  /** The places of those among some cells, whose addresses count from `base`. */
  among(cells: Cells, count: number, base = 0): number[] {
    if (count > this.doubtful.length)
      [this.starts, this.ends, this.doubtful] = [newInts(2 * count), newInts(2 * count), newBytes(2 * count)];
    const { starts, ends, doubtful } = this;
    for (let at = 0; at < count; at++) {
      starts[at] = base + cells.starts[at];
      ends[at] = base + cells.ends[at];
    }
    if (!screenIds({ starts, ends }, count, doubtful)) return [];
    const [bytes, found] = [allBytes(), [] as number[]];
    for (let at = 0; at < count; at++)
      if (doubtful[at] && !isDigit(bytes[starts[at]]) && isNullWord(textOf(bytes, starts[at], ends[at])))
        found.push(at);
    return found;
  }

  amongTexts({ bytes, starts, count }: Texts): number[] {
    return this.among({ starts, ends: starts.subarray(1) }, count, bytes.byteOffset);
  }
}
