import type { Kind } from './kinds.js';
import { BLANK, SAME } from './levels.js';

// Fellegi and Sunter's model. Each column's level adds a weight to a prior, and the sum is the base-2 logarithm of the
// odds that two records match. This is also the JSON of `--model`.

export const MODEL_FORMAT = 1;

export interface LevelWeight {
  readonly level: string;
  /** The level's share of the pairs that match, and of those that do not. */
  readonly m: number;
  readonly u: number;
  /** log2(m / u), until labels have had their say. */
  readonly weight: number;
}

export interface ColumnModel {
  readonly column: string;
  readonly kind: Kind | 'distance';
  /** Where one of these columns agrees, this one is passed over. */
  readonly impliedBy?: readonly string[];
  /** How much more an equal value counts for being rare. */
  readonly rarity: number;
  readonly levels: readonly LevelWeight[];
}

/** Different records that agree in some columns as duplicates do, as the people of one household and the shops of one street do. */
export interface Relatives {
  readonly prior: number;
  /** By column, the weight of each level for being such a pair. Other columns say nothing. */
  readonly weights: Record<string, readonly number[]>;
}

export interface Model {
  readonly format: number;
  /** For any pair. It depends on how many records there are for each pair, so that is noted too. */
  readonly prior: number;
  readonly pairsPerRecord: number;
  /** The distance is last, if it is one of them. */
  readonly columns: readonly ColumnModel[];
  readonly within?: string;
  readonly relatives: readonly Relatives[];
  /** How much the chance of being relatives counts: 1, until labels have had their say. */
  readonly caution: number;
  /** A digest of the decided pairs that it was trained on. */
  readonly labels?: string;
}

/** A pair's level in each column, and for an equal value the base-2 logarithm of how common that is. */
export interface Agreement {
  readonly levels: Int8Array;
  readonly commonness: Float64Array;
}

export const probabilityOf = (weight: number): number => 1 / (1 + 2 ** -weight);
export const weightOf = (probability: number): number => Math.log2(probability / (1 - probability));

export class Scorer {
  /** By column and level. */
  private readonly weights: Float64Array[];
  private readonly usualCommonness: number[];
  private readonly relatives: { prior: number; weights: [column: number, levels: readonly number[]][] }[];

  constructor(readonly model: Model) {
    const { columns } = model;
    this.weights = columns.map(({ levels }) => Float64Array.from(levels, ({ weight }) => weight));
    this.usualCommonness = columns.map(({ levels }) => Math.log2(levels[SAME].u));
    this.relatives = model.relatives.map(({ prior, weights }) => ({
      prior,
      weights: columns.flatMap(({ column }, at) =>
        Object.hasOwn(weights, column) ? [[at, weights[column]]] : [],
      ),
    }));
  }

  /** How much rarer the value is than the column's equal values usually are. NaN as its commonness says nothing. */
  rarityOf({ levels, commonness }: Agreement, column: number): number {
    const rarity = levels[column] === SAME ? this.usualCommonness[column] - commonness[column] || 0 : 0;
    // Among records that are near each other, chance agreement is what was measured there, however rare the value.
    return this.model.within === undefined ? rarity : Math.min(0, rarity);
  }

  weightOf(agreement: Agreement, column: number): number {
    const level = agreement.levels[column];
    if (level === BLANK) return 0;
    return this.weights[column][level] + this.model.columns[column].rarity * this.rarityOf(agreement, column);
  }

  /** What it takes off that the two may be relatives. */
  doubtOf(agreement: Agreement): number {
    let odds = 1;
    for (const { prior, weights } of this.relatives) {
      let weight = prior;
      for (const [column, levels] of weights)
        if (agreement.levels[column] !== BLANK)
          weight += levels[agreement.levels[column]] + this.rarityOf(agreement, column);
      odds += 2 ** weight;
    }
    return this.model.caution * Math.log2(odds);
  }

  /** The sum. Below `least`, it may be too high. */
  score(agreement: Agreement, least = -Infinity): number {
    let weight = this.model.prior;
    for (let column = 0; column < this.weights.length; column++) weight += this.weightOf(agreement, column);
    return weight < least ? weight : weight - this.doubtOf(agreement);
  }
}

/** The model for data with another number of pairs for each record. */
export function resized(model: Model, pairsPerRecord: number): Model {
  const shift = Math.log2(model.pairsPerRecord / pairsPerRecord);
  const relatives = model.relatives.map((one) => ({ ...one, prior: one.prior + shift }));
  return { ...model, prior: model.prior + shift, pairsPerRecord, relatives };
}

/** As it is saved, so that a saved model gives the answer that it first gave. */
export const rounded = (model: Model): Model =>
  JSON.parse(
    JSON.stringify(model, (key, value: unknown) =>
      typeof value === 'number' && key !== 'pairsPerRecord' ? Number(value.toPrecision(4)) : value,
    ),
  ) as Model;
