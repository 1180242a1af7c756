import { firstWhere } from '../../../columns/sort.js';
import type { Texts } from '../../../columns/texts.js';

export interface Neighbour {
  readonly similarity: number;
  readonly cards: Texts;
  readonly card: number;
  readonly size: number;
  readonly shared: number;
}

const beats = (similarity: number, cards: Texts, card: number, other: Neighbour): boolean =>
  similarity > other.similarity ||
  (similarity === other.similarity && cards.compare(card, other.cards, other.card) < 0);

/** One card's most similar cards so far. Ties go to the lower id. */
export class Ranking {
  readonly best: Neighbour[] = [];

  constructor(private readonly size: number) {}

  /** The similarity below which nothing can enter. */
  get floor(): number {
    return this.best.length < this.size ? 0 : this.best[this.size - 1].similarity;
  }

  admits(similarity: number, cards: Texts, card: number): boolean {
    return this.best.length < this.size || beats(similarity, cards, card, this.best[this.size - 1]);
  }

  offer(neighbour: Neighbour): void {
    const { best } = this;
    const { similarity, cards, card } = neighbour;
    best.splice(
      firstWhere(0, best.length, (place) => beats(similarity, cards, card, best[place])),
      0,
      neighbour,
    );
    if (best.length > this.size) best.pop();
  }
}
