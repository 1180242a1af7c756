import { BLANK, SAME } from './levels.js';
import type { Agreement, Scorer } from './model.js';

// Most candidates are strangers, and a few of their columns are enough to show it.

/** The level of two cells that differ, until they are compared. */
export const UNCOMPARED = -2;

export class Prospects {
  /** By column, the most that cells which differ can weigh. */
  private readonly best: Float64Array;
  /** The columns in which strangers lose most for the work come first. */
  private readonly order: number[];

  /** `least` is the score below which a pair is of no interest. */
  constructor(
    private readonly scorer: Scorer,
    private readonly least: number,
  ) {
    const { columns } = scorer.model;
    const weights = columns.map(({ levels }) => levels.slice(SAME + 1).map(({ weight }) => weight));
    this.best = Float64Array.from(weights, (own) => Math.max(...own));
    const worths = columns.map(
      ({ kind }, at) => (this.best[at] - Math.min(...weights[at])) / (kind === 'name' ? 4 : 1),
    );
    this.order = [...columns.keys()].sort((a, b) => worths[b] - worths[a]);
  }

  /** Compares columns only for as long as the pair could still reach the least score, and says whether it can. */
  pursue(agreement: Agreement, comparer: { levelOf: (column: number) => number }): boolean {
    const { scorer, best, order, least } = this;
    const { levels } = agreement;
    let most = scorer.model.prior;
    for (let column = 0; column < levels.length; column++)
      if (levels[column] !== BLANK)
        most += levels[column] === UNCOMPARED ? best[column] : scorer.weightOf(agreement, column);
    for (let at = 0; at < order.length && most >= least; at++) {
      const column = order[at];
      if (levels[column] !== UNCOMPARED) continue;
      levels[column] = comparer.levelOf(column);
      most += scorer.weightOf(agreement, column) - best[column];
    }
    return most >= least;
  }
}
