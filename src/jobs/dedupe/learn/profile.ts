import { combine, mix, textOf } from '../../../columns/bytes.js';
import { TextList, type Texts } from '../../../columns/texts.js';
import type { Rule } from '../join/rule.js';
import { addSpelled, type Spelling } from './kinds.js';

// A profile is what is compared of a record. It is one text: each cell of `--learn`, and then all of `--same` as one
// more, each followed by a byte that UTF-8 never uses. Profiles travel as `Records`.

export const CELL_END = 0xff;
/** Between the cells of `--same`. */
export const KEY_PART_END = 0x1f;

/** Has their coordinates, a spare number, and one text. */
export const profileLayout = (rule: Rule): Rule => ({ ...rule, likes: [], hasKey: true });

export function cellsOf({ bytes, starts }: Texts, profile: number): string[] {
  const cells: string[] = [];
  for (let at = starts[profile], end; at < starts[profile + 1]; at = end + 1)
    cells.push(textOf(bytes, at, (end = bytes.indexOf(CELL_END, at))));
  return cells;
}

/** The profiles with each cell as it is compared. */
export function spelledProfiles({ bytes, starts, count }: Texts, spellings: readonly Spelling[]): Texts {
  const spelled = new TextList();
  const { buffer } = spelled;
  for (let profile = 0; profile < count; profile++) {
    let at = starts[profile];
    for (let column = 0; column < spellings.length; column++) {
      const start = at;
      while (bytes[at] !== CELL_END) at++;
      addSpelled(buffer, bytes, start, at++, spellings[column]);
      buffer.push(CELL_END);
    }
    while (at < starts[profile + 1]) buffer.push(bytes[at++]);
    spelled.close();
  }
  return spelled.texts();
}

/** One profile at a time, as characters. Cell `c` is `characters[starts[c] .. starts[c + 1]]`. */
export class Profile {
  characters = new Int32Array(256);
  readonly starts: Int32Array;
  /** 0 for a blank. */
  readonly hashes: Int32Array;

  /** The cell after the `columns` is that of `--same`. */
  constructor(readonly columns: number) {
    [this.starts, this.hashes] = [new Int32Array(columns + 2), new Int32Array(columns + 1)];
  }

  load({ bytes, starts: places }: Texts, profile: number): this {
    const end = places[profile + 1];
    if (end - places[profile] > this.characters.length)
      this.characters = new Int32Array(2 * (end - places[profile]));
    const { characters, starts, hashes } = this;
    let length = 0;
    let hash = 0;
    for (let at = places[profile], cell = 0; at < end;) {
      let character = bytes[at++];
      if (character === CELL_END) {
        hashes[cell] = length === starts[cell] ? 0 : mix(hash) || 1;
        starts[++cell] = length;
        hash = 0;
        continue;
      }
      if (character >= 0x80) {
        const following = Math.clz32(~character << 24) - 1;
        character &= 0x3f >> following;
        for (let left = following; left > 0; left--) character = (character << 6) | (bytes[at++] & 0x3f);
      }
      characters[length++] = character;
      hash = combine(hash, character);
    }
    return this;
  }

  lengthOf(cell: number): number {
    return this.starts[cell + 1] - this.starts[cell];
  }

  text(cell: number): string {
    return String.fromCodePoint(...this.characters.subarray(this.starts[cell], this.starts[cell + 1]));
  }

  isSame(cell: number, other: Profile, otherCell: number): boolean {
    if (this.hashes[cell] !== other.hashes[otherCell] || this.lengthOf(cell) !== other.lengthOf(otherCell))
      return false;
    const shift = other.starts[otherCell] - this.starts[cell];
    for (let at = this.starts[cell]; at < this.starts[cell + 1]; at++)
      if (this.characters[at] !== other.characters[at + shift]) return false;
    return true;
  }
}

/** From here on, a character is a syllable or a word by itself. */
export const isIdeograph = (character: number): boolean => character >= 0x2e80;

export const GRAM_BITS = 16;
const slotOf = (hash: number): number => Math.imul(hash, 0x9e3779b1) >>> (32 - GRAM_BITS);

/**
 * Puts the slots of a cell's n-grams in `grams`, which must hold twice its length and two, and returns their number.
 * They are each two characters in a row, and each ideograph or else each three letters. The ends count as characters.
 */
export function gramsOf({ characters, starts }: Profile, cell: number, grams: Int32Array): number {
  let count = 0;
  for (let at = starts[cell], end = starts[cell + 1], last = 1, second = 0; at <= end; at++) {
    const character = at < end ? characters[at] : 2;
    const pair = Math.imul(last, 0x1f3d5b79) + character;
    grams[count++] = slotOf(pair);
    if (isIdeograph(character)) grams[count++] = slotOf(character);
    else if (second !== 0 && !isIdeograph(last))
      grams[count++] = slotOf(Math.imul(second, 0x2c1b3c6d) + pair);
    second = last;
    last = character;
  }
  return count;
}

/** Enough for the longest cell, even where folding has made it longer. */
export const newGrams = (): Int32Array => new Int32Array(2 ** 16);
