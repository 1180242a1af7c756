// Chooses the pairs that are most worth deciding: those near the cut, and some from each step of certainty on both
// sides of it, since the model may have the cut in the wrong place.

export interface Doubtful {
  readonly a: number;
  readonly b: number;
  readonly weight: number;
  readonly distance: number;
  /** Draws among those of one step. */
  readonly lot: number;
}

/** In bits. Pairs that are less likely than this are not offered. */
export const DOUBT_REACH = 10;
const STEP = 2;

const stepOf = ({ weight }: Doubtful): number => Math.floor(Math.min(weight, 3 * DOUBT_REACH) / STEP);
const byLot = (x: Doubtful, y: Doubtful): number => x.lot - y.lot || x.a - y.a || x.b - y.b;

export class Doubts {
  private readonly steps = new Map<number, Doubtful[]>();

  constructor(private readonly wanted: number) {}

  offer(pair: Doubtful): void {
    const own = this.steps.get(stepOf(pair)) ?? this.steps.set(stepOf(pair), []).get(stepOf(pair))!;
    if (own.push(pair) > 4 * this.wanted) own.sort(byLot).length = this.wanted;
  }

  kept(): Doubtful[] {
    return [...this.steps.values()].flatMap((own) => own.sort(byLot).slice(0, this.wanted));
  }

  /** The most worth deciding first. A step gets fewer turns, the further it is from the cut. */
  chosen(cut: number): Doubtful[] {
    const turns = [...this.steps].flatMap(([step, own]) => {
      const remoteness = 1 + (((step + 0.5) * STEP - cut) / 4) ** 2;
      return own
        .sort(byLot)
        .slice(0, this.wanted)
        .map((pair, rank) => ({ pair, turn: (rank + 1) * remoteness }));
    });
    return turns
      .sort((x, y) => x.turn - y.turn || byLot(x.pair, y.pair))
      .slice(0, this.wanted)
      .map(({ pair }) => pair);
  }
}
