import { existsSync, readFileSync } from 'node:fs';
import { fileError, inputError } from '../../../errors.js';
import { LEVELS } from './levels.js';
import { type ColumnModel, type Model, MODEL_FORMAT } from './model.js';

/** Each level, and each list of numbers, is on one line. */
export const modelText = (model: Model): string =>
  `${JSON.stringify(model, null, 2).replace(/\{\n\s+"level":[^}]*\}|\[\n[-+\d\s.,e]*\]/g, (item) => item.replace(/\n\s*/g, ' '))}\n`;

const isSoundColumn = ({ column, kind, rarity, levels }: ColumnModel): boolean =>
  typeof column === 'string' &&
  Number.isFinite(rarity) &&
  levels.length === LEVELS[kind].length &&
  levels.every(
    ({ level, m, u, weight }, at) =>
      level === LEVELS[kind][at].name && m > 0 && u > 0 && Number.isFinite(weight),
  );

const isSound = ({ prior, pairsPerRecord, columns, within, relatives, caution }: Model): boolean =>
  Number.isFinite(prior) &&
  pairsPerRecord > 0 &&
  caution >= 0 &&
  columns.every(
    (one, at) =>
      isSoundColumn(one) && (one.kind === 'distance') === (within !== undefined && at === columns.length - 1),
  ) &&
  columns[0].kind !== 'distance' &&
  columns.every(({ impliedBy = [] }) =>
    impliedBy.every((name) => columns.some(({ column, kind }) => column === name && kind !== 'distance')),
  ) &&
  relatives.every(
    (one) =>
      Number.isFinite(one.prior) &&
      Object.entries(one.weights).every(
        ([name, own]) =>
          own.every(Number.isFinite) &&
          columns.some(({ column, levels }) => column === name && levels.length === own.length),
      ),
  );

/** Undefined if there is no such file yet. */
export function readModel(path: string): Model | undefined {
  if (!existsSync(path)) return undefined;
  let text: string;
  try {
    text = new TextDecoder().decode(readFileSync(path));
  } catch (error) {
    throw fileError(`--model ${path}`, error);
  }
  let model: Model | undefined;
  try {
    model = JSON.parse(text) as Model;
    if (model.format === MODEL_FORMAT && isSound(model)) return model;
  } catch {
    // Whatever is wrong with it has one remedy.
  }
  throw inputError(
    Number(model?.format) > MODEL_FORMAT
      ? `--model ${path}: this model has format ${model!.format}, and this citytrace reads format ${MODEL_FORMAT}. Upgrade citytrace.`
      : `--model ${path}: this is no model that dedupe saved, or it is damaged. Name a file that does not exist yet, to save a new one.`,
  );
}
