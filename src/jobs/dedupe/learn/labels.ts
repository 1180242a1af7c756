import { createHash } from 'node:crypto';
import { inputError } from '../../../errors.js';
import type { Run } from '../../../run/run.js';
import { readSideFile } from '../../../table/side-file.js';
import type { TableSpec } from '../../../table/spec.js';
import { withoutZeroFraction } from '../../../table/values/ids.js';
import { formatCount, listSome, printable } from '../../../wording.js';
import type { Records } from '../read/records.js';
import type { DedupeOptions } from '../specs.js';

// The pairs that someone has decided.

export interface Label {
  readonly ids: [a: string, b: string];
  readonly isMatch: boolean;
  readonly place: string;
  /** For each side, the cells of `--learn` that a review showed. */
  readonly shown: string[][];
}

const SIDES = ['a', 'b'];

const labelsSpec = (columns: readonly string[]): TableSpec => ({
  prefix: 'labels',
  shapes: [
    {
      name: 'labels',
      roles: {
        a: { names: ['a', 'id_a', 'a_id', 'id1', 'left'] },
        b: { names: ['b', 'id_b', 'b_id', 'id2', 'right'] },
        match: { names: ['match', 'label', 'is_match', 'duplicate', '匹配', '是否匹配', '是否重复', '重复'] },
        ...Object.fromEntries(
          SIDES.flatMap((side) =>
            columns.map((column, at) => [side + at, { names: [`${side}.${column}`], optional: true }]),
          ),
        ),
      },
    },
  ],
});

const [YES, NO, UNDECIDED] = [
  /^(1(\.0+)?|y|yes|t|true|match|same|是|对|同|相同|重复|匹配|[√✓✔])$/,
  /^(0(\.0+)?|n|no|f|false|different|否|错|不|不是|不同|不重复|不匹配|[×✗✘])$/,
  /^(|\?|unsure|不确定|待定)$/,
];

/** Rows with an empty `match` are passed over, so a review need not be finished. */
export async function readLabels(
  run: Run,
  options: DedupeOptions,
  columns: readonly string[],
): Promise<Label[]> {
  if (options.labels === undefined) return [];
  const { sheet, rawText, labelsEncoding } = options;
  const rows = await readSideFile(
    run,
    options.labels,
    labelsSpec(columns),
    { sheet, rawText },
    labelsEncoding ?? options.encoding,
  );
  const labels = rows.flatMap(({ values, place }): Label[] => {
    const { a, b, match } = values;
    const word = match.normalize('NFKC').toLowerCase();
    if (UNDECIDED.test(word)) return [];
    if (!YES.test(word) && !NO.test(word))
      throw inputError(
        `${place}: match is ${printable(match, 40)}. Write 1 or 0, yes or no, 是 or 否, or leave it empty.`,
      );
    const shown = SIDES.map((side) => columns.map((_, at) => values[side + at]));
    return [{ ids: [withoutZeroFraction(a), withoutZeroFraction(b)], isMatch: YES.test(word), place, shown }];
  });
  if (labels.length === 0)
    throw inputError('--labels: no pair is decided. Write 1 or 0 under match, and save the file.');
  return labels;
}

export const digestOf = (labels: readonly Label[]): string | undefined =>
  labels.length === 0
    ? undefined
    : createHash('sha256')
        .update(JSON.stringify(labels.map(({ ids, isMatch }) => [...ids, isMatch]).sort()))
        .digest('hex')
        .slice(0, 16);

export interface Decided {
  /** Among the records that were fetched. The earlier comes first. */
  readonly places: [number, number];
  readonly isMatch: boolean;
}

/** Each pair once, in the order of its records. */
export function findLabelled(
  labels: readonly Label[],
  { rows, ids }: Records,
  firstOtherRow: number,
  notes: string[],
  isAsShown: (label: Label, side: number, place: number) => boolean,
): Decided[] {
  const known = [new Map<string, number[]>(), new Map<string, number[]>()];
  rows.forEach((row, place) => {
    const source = Number(firstOtherRow > 0 && row >= firstOtherRow);
    const id =
      ids.count > 0 ? withoutZeroFraction(ids.string(place)) : String(row - source * firstOtherRow + 1);
    known[source].set(id, [...(known[source].get(id) ?? []), place]);
  });
  const [decided, unknown] = [new Map<string, Decided & { place: string }>(), [] as string[]];
  const changed: string[] = [];
  for (const label of labels) {
    const { ids: own, isMatch, place } = label;
    const found = own.map((id, side) => known[firstOtherRow > 0 ? side : 0].get(id) ?? []);
    const shared = found.findIndex(({ length }) => length > 1);
    if (shared >= 0)
      throw inputError(
        `${place}: several records have the id ${printable(own[shared])}. Name a column that tells them apart with --id.`,
      );
    const lost = found.findIndex(({ length }) => length === 0);
    if (lost >= 0) unknown.push(own[lost]);
    if (lost >= 0 || found[0][0] === found[1][0]) continue;
    if (!found.every(([record], side) => isAsShown(label, side, record))) changed.push(place);
    const places = found.flat().sort((a, b) => a - b) as [number, number];
    const before = decided.get(String(places));
    if (before && before.isMatch !== isMatch)
      throw inputError(
        `${place}: this pair is decided the other way in ${before.place}. Correct one of them.`,
      );
    decided.set(String(places), { places, isMatch, place });
  }
  // A few may have been corrected since, in the input or in the review.
  if (changed.length > labels.length / 10 + 1)
    throw inputError(
      `${changed[0]}: a and b now name other records than this review shows, as in ${formatCount(changed.length)} of its pairs. Give the input, in the same order, and the --id that it was made with.`,
    );
  const lacking = `${formatCount(unknown.length)} of the pairs name a record that is not in the input, or was rejected: ${listSome(unknown, 5)}.`;
  if (unknown.length > labels.length / 2)
    throw inputError(
      `--labels: ${lacking} Give the same --id as when they were made; with none, a and b are the numbers of rows.`,
    );
  if (unknown.length > 0) notes.push(`In --labels, ${lacking} Those were passed over.`);
  return [...decided.values()].sort((a, b) => a.places[0] - b.places[0] || a.places[1] - b.places[1]);
}
