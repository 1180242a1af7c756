import { bytesOf, combine, copyInto, mix } from '../../../columns/bytes.js';
import { accumulate, sequence, sum } from '../../../columns/sort.js';
import { TextList, Texts } from '../../../columns/texts.js';
import { type Rule, strideOf, textCountOf } from '../join/rule.js';

/** The records that can have a duplicate. A cell's own are in input order. */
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

/** For each record, a number that identical records share. */
export function contentHashes(rule: Rule, records: Records): Int32Array {
  const [words, width, textCount] = [wordsOf(records), 2 * strideOf(rule), textCountOf(rule)];
  const hashes = new Int32Array(records.rows.length);
  for (let record = 0; record < hashes.length; record++) {
    let hash = 0;
    for (let at = width * record; at < width * (record + 1); at += 2)
      hash = combine(hash, words[at] ^ Math.imul(words[at + 1], 0x85ebca6b));
    for (let text = 0; text < textCount; text++)
      hash = combine(hash, records.texts.hash(textCount * record + text));
    hashes[record] = mix(hash);
  }
  return hashes;
}

/** The record `chosen[i]`, or else `i`, goes to the part `partOf[i]`. Gives each part that has any. */
export function* divideRecords(
  rule: Rule,
  from: Records,
  firstRow: number,
  partOf: Int32Array,
  partCount: number,
  chosen: Int32Array = sequence(partOf.length),
): Generator<[part: number, records: Records]> {
  const [stride, textCount] = [strideOf(rule), textCountOf(rule)];
  const { starts, records, rows, values } = sortByPart(from, stride, firstRow, partOf, partCount, chosen);
  for (let part = 0; part < partCount; part++) {
    const [start, end] = [starts[part], starts[part + 1]];
    if (start === end) continue;
    const textOf = (_: number, at: number): number =>
      textCount * records[start + Math.floor(at / textCount)] + (at % textCount);
    yield [
      part,
      {
        rows: rows.subarray(start, end),
        values: values.subarray(stride * start, stride * end),
        texts:
          textCount > 0 ? from.texts.pick(new Int32Array(textCount * (end - start)).map(textOf)) : NO_TEXTS,
        ids: from.ids.count > 0 ? from.ids.pick(records.subarray(start, end)) : NO_TEXTS,
      },
    ];
  }
}

export function someRecords(rule: Rule, from: Records, chosen: Int32Array): Records {
  const [part] = divideRecords(rule, from, 0, new Int32Array(chosen.length), 1, chosen);
  return part?.[1] ?? joinRecords([]);
}

function sortByPart(
  { rows: fromRows, values: fromValues }: Records,
  stride: number,
  firstRow: number,
  partOf: Int32Array,
  partCount: number,
  chosen: Int32Array,
): { starts: Int32Array; records: Int32Array; rows: Int32Array; values: Float64Array } {
  const starts = new Int32Array(partCount + 1);
  for (let i = 0; i < partOf.length; i++) starts[partOf[i] + 1]++;
  accumulate(starts);
  const next = starts.slice();
  const [records, rows] = [new Int32Array(chosen.length), new Int32Array(chosen.length)];
  const values = new Float64Array(stride * chosen.length);
  for (let i = 0; i < chosen.length; i++) {
    const to = next[partOf[i]]++;
    const record = (records[to] = chosen[i]);
    rows[to] = firstRow + fromRows[record];
    for (let axis = 0; axis < stride; axis++) values[stride * to + axis] = fromValues[stride * record + axis];
  }
  return { starts, records, rows, values };
}

export function joinRecords(parts: readonly Records[]): Records {
  const rows = new Int32Array(sum(parts.map((part) => part.rows.length)));
  const values = new Float64Array(sum(parts.map((part) => part.values.length)));
  const [texts, ids] = [new TextList(), new TextList()];
  let [row, value] = [0, 0];
  for (const part of parts) {
    row = copyInto(bytesOf(rows), row, bytesOf(part.rows));
    value = copyInto(bytesOf(values), value, bytesOf(part.values));
    texts.addAll(part.texts);
    ids.addAll(part.ids);
  }
  return { rows, values, texts: texts.texts(), ids: ids.texts() };
}
