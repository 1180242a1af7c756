import { combine, mix } from '../columns/bytes.js';
import { sum } from '../columns/sort.js';
import { TextList, Texts } from '../columns/texts.js';
import { type Rule, strideOf, textCountOf } from './rule.js';

/** The records that can have a duplicate, in input order. */
export interface Records {
  /** From 0: at first within a piece, and once scattered, through both sources. */
  rows: Int32Array;
  /** `strideOf` numbers and `textCountOf` texts for each. */
  values: Float64Array;
  texts: Texts;
  /** Empty if rows are named by their numbers. */
  ids: Texts;
}

const NO_TEXTS = Texts.from([]);

/** The values as 32-bit words, for hashing. */
export const wordsOf = ({ values }: Records): Int32Array =>
  new Int32Array(values.buffer, values.byteOffset, 2 * values.length);

/** Gives each record a number that identical records share. */
export function contentHasher(rule: Rule, records: Records): (record: number) => number {
  const [words, width, textCount] = [wordsOf(records), 2 * strideOf(rule), textCountOf(rule)];
  return (record) => {
    let hash = 0;
    for (let at = width * record; at < width * (record + 1); at++) hash = combine(hash, words[at]);
    for (let text = 0; text < textCount; text++)
      hash = combine(hash, records.texts.hash(textCount * record + text));
    return mix(hash);
  };
}

export function pickRecords(rule: Rule, from: Records, chosen: Int32Array, firstRow: number): Records {
  const [stride, textCount] = [strideOf(rule), textCountOf(rule)];
  const [rows, values] = [new Int32Array(chosen.length), new Float64Array(stride * chosen.length)];
  for (let i = 0, to = 0; i < chosen.length; i++) {
    rows[i] = firstRow + from.rows[chosen[i]];
    for (let axis = 0; axis < stride; axis++) values[to++] = from.values[stride * chosen[i] + axis];
  }
  const textOf = (_: number, at: number): number =>
    textCount * chosen[Math.floor(at / textCount)] + (at % textCount);
  return {
    rows,
    values,
    texts: textCount > 0 ? from.texts.pick(new Int32Array(textCount * chosen.length).map(textOf)) : NO_TEXTS,
    ids: from.ids.count > 0 ? from.ids.pick(chosen) : NO_TEXTS,
  };
}

export function joinRecords(parts: readonly Records[]): Records {
  const rows = new Int32Array(sum(parts.map((part) => part.rows.length)));
  const values = new Float64Array(sum(parts.map((part) => part.values.length)));
  const [texts, ids] = [new TextList(), new TextList()];
  let [row, value] = [0, 0];
  for (const part of parts) {
    rows.set(part.rows, row);
    values.set(part.values, value);
    [row, value] = [row + part.rows.length, value + part.values.length];
    texts.addAll(part.texts);
    ids.addAll(part.ids);
  }
  return { rows, values, texts: texts.texts(), ids: ids.texts() };
}
