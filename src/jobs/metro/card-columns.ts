import { accumulate } from '../../columns/sort.js';
import type { Texts } from '../../columns/texts.js';

type Column = Uint8Array | Uint16Array | Int32Array | Float64Array;

/** Card `k` has the rows `starts[k] .. starts[k + 1]` of every column. */
interface ByCard {
  cards: Texts;
  starts: Int32Array;
}

/** A copy of the chosen cards' rows in the named columns. */
export function pickCards<Name extends string, All extends ByCard & Record<Name, Column>>(
  all: All,
  names: readonly Name[],
  chosen: Int32Array,
): Pick<All, keyof ByCard | Name> {
  const starts = new Int32Array(chosen.length + 1);
  chosen.forEach((card, at) => (starts[at + 1] = all.starts[card + 1] - all.starts[card]));
  accumulate(starts);
  const columns = names.map((name) => {
    const from = all[name];
    const to = new (from.constructor as new (length: number) => Column)(starts[chosen.length]);
    chosen.forEach((card, at) => to.set(from.subarray(all.starts[card], all.starts[card + 1]), starts[at]));
    return [name, to];
  });
  return { cards: all.cards.pick(chosen), starts, ...Object.fromEntries(columns) } as All;
}
