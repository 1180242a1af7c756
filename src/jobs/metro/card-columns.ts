import { IntList } from '../../columns/lists.js';
import { accumulate } from '../../columns/sort.js';
import { TextList, type Texts } from '../../columns/texts.js';

type Column = Uint8Array | Uint16Array | Int32Array | Float64Array;

/** Card `k` has the rows `starts[k] .. starts[k + 1]` of every column. */
interface ByCard {
  cards: Texts;
  starts: Int32Array;
}

const columnLike = (other: Column, length: number): Column =>
  new (other.constructor as new (length: number) => Column)(length);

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
    const to = columnLike(from, starts[chosen.length]);
    chosen.forEach((card, at) => to.set(from.subarray(all.starts[card], all.starts[card + 1]), starts[at]));
    return [name, to];
  });
  return { cards: all.cards.pick(chosen), starts, ...Object.fromEntries(columns) } as All;
}

/** The cards of all the parts, one part after another. */
export function joinCards<Name extends string, All extends ByCard & Record<Name, Column>>(
  parts: readonly All[],
  names: readonly Name[],
): Pick<All, keyof ByCard | Name> {
  if (parts.length === 1) return parts[0];
  const [cards, starts] = [new TextList(), IntList.of(0)];
  for (const part of parts) {
    for (let card = 0, before = starts.values[starts.length - 1]; card < part.cards.count; card++) {
      cards.addFrom(part.cards, card);
      starts.push(before + part.starts[card + 1]);
    }
  }
  const columns = names.map((name) => {
    const to = columnLike(parts[0][name], starts.values[cards.count]);
    parts.reduce((at, part) => (to.set(part[name], at), at + part[name].length), 0);
    return [name, to];
  });
  return { cards: cards.texts(), starts: starts.contents(), ...Object.fromEntries(columns) } as All;
}
