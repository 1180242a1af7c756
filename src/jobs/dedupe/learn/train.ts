import { mix } from '../../../columns/bytes.js';
import { BLANK, LEVELS } from './levels.js';
import { type Agreement, type Model, probabilityOf, Scorer } from './model.js';

// Corrects a model by decided pairs, through logistic regression. With no labels every correction is 0, and a few labels
// move it only a little. It asks nothing of how the pairs were chosen, so they may be just the doubtful ones.

export interface Example extends Agreement {
  readonly isMatch: boolean;
}

/** How far each correction is expected to go, in bits: the prior, the caution, a column's scale, its slope over closeness, and one level. */
const SPREADS = { prior: 4, caution: 0.35, scale: 0.35, slope: 4, level: 0.4 };
/** The share of labels that are taken to be slips, so that one of them cannot overturn the rest. */
const SLIPS = 0.003;
const [ROUNDS, FOLDS] = [50, 5];

/** The corrections are the prior's and the caution's, and then for each column its scale, its slope and its levels. */
function layoutOf({ columns }: Model): { firsts: number[]; spreads: number[] } {
  const spreads = [SPREADS.prior, SPREADS.caution];
  const firsts = columns.map(
    ({ levels }) =>
      spreads.push(SPREADS.scale, SPREADS.slope, ...levels.map(() => SPREADS.level)) - levels.length - 2,
  );
  return { firsts, spreads };
}

const slopeAt = (kind: keyof typeof LEVELS, level: number): number => LEVELS[kind][level].closeness - 0.5;

/** Solves a system that is symmetric and positive definite, by Cholesky's method. It uses up its arguments. */
function solve(matrix: Float64Array[], vector: Float64Array): Float64Array {
  matrix.forEach((row, i) => {
    for (let j = 0; j <= i; j++) {
      let rest = row[j];
      for (let k = 0; k < j; k++) rest -= row[k] * matrix[j][k];
      row[j] = i === j ? Math.sqrt(rest) : rest / matrix[j][j];
      if (j < i) vector[i] -= row[j] * vector[j];
    }
    vector[i] /= row[i];
  });
  for (let i = vector.length - 1; i >= 0; i--) {
    for (let j = i + 1; j < vector.length; j++) vector[i] -= matrix[j][i] * vector[j];
    vector[i] /= matrix[i][i];
  }
  return vector;
}

export function train(model: Model, examples: readonly Example[]): Model {
  const [scorer, { firsts, spreads }] = [new Scorer(model), layoutOf(model)];
  const rows = examples.map((example) => {
    const terms: [correction: number, factor: number][] = [
      [0, 1],
      [1, -scorer.doubtOf(example)],
    ];
    model.columns.forEach(({ kind }, column) => {
      const [level, first] = [example.levels[column], firsts[column]];
      if (level !== BLANK)
        terms.push(
          [first, scorer.weightOf(example, column)],
          [first + 1, slopeAt(kind, level)],
          [first + 2 + level, 1],
        );
    });
    return { terms, start: scorer.score(example), sign: example.isMatch ? 1 : -1 };
  });
  const corrections = new Float64Array(spreads.length);
  for (let round = 0; round < ROUNDS; round++) {
    const slopes = corrections.map((value, at) => -value / spreads[at] ** 2);
    const curvature = spreads.map((spread, at) =>
      new Float64Array(spreads.length).fill(spread ** -2, at, at + 1),
    );
    for (const { terms, start, sign } of rows) {
      const right = probabilityOf(
        sign * terms.reduce((weight, [at, factor]) => weight + factor * corrections[at], start),
      );
      const trust = right / (right + SLIPS);
      // With this bound on the curvature, a step never overshoots far.
      const bend = Math.LN2 ** 2 * trust * Math.max(right * (1 - right), (1 - right) / 4);
      for (const [at, factor] of terms) {
        slopes[at] += Math.LN2 * sign * trust * (1 - right) * factor;
        for (const [other, otherFactor] of terms) curvature[at][other] += bend * factor * otherFactor;
      }
    }
    const step = solve(curvature, slopes);
    step.forEach((change, at) => (corrections[at] += change));
    if (step.every((change) => Math.abs(change) < 1e-3)) break;
  }
  return {
    ...model,
    prior: model.prior + corrections[0],
    caution: Math.max(0, model.caution * (1 + corrections[1])),
    columns: model.columns.map((column, at) => {
      const [scale, slope, ...own] = corrections.subarray(firsts[at], firsts[at] + 2 + column.levels.length);
      const levels = column.levels.map((one, level) => ({
        ...one,
        weight: one.weight * (1 + scale) + slope * slopeAt(column.kind, level) + own[level],
      }));
      return { ...column, rarity: column.rarity * (1 + scale), levels };
    }),
  };
}

/** Each example's probability, by a model that was trained without it. */
export function crossValidate(model: Model, examples: readonly Example[]): number[] {
  const foldOf = (at: number): number => (mix(at + 1) >>> 0) % FOLDS;
  const scorers = Array.from(
    { length: FOLDS },
    (_, fold) =>
      new Scorer(
        train(
          model,
          examples.filter((_, at) => foldOf(at) !== fold),
        ),
      ),
  );
  return examples.map((example, at) => probabilityOf(scorers[foldOf(at)].score(example)));
}
