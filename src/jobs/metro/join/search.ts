import { Bounds, type Criterion, similarity } from '../../setjoin/measure.js';
import { CrowdSearch } from './crowd.js';
import { Matcher } from './matching.js';
import type { PairSender } from './pairs.js';
import type { RideProbe } from './probe.js';
import { Ranking } from './ranking.js';
import type { MatchRule, Rides } from './rides.js';

export interface Question {
  readonly rule: MatchRule;
  readonly criterion: Criterion;
  /** Only these cards are indexed, and so only pairs with them are found. */
  readonly chosen?: readonly string[];
  /** How many of each card's most similar cards are wanted. */
  readonly top?: number;
}

/** In the plain join the card with more rides finds the other, which allows a shorter prefix. */
export const isPlainJoin = ({ chosen, top }: Question): boolean => chosen === undefined && top === undefined;

/** Answers the question for one probing card at a time. */
export class Search {
  private readonly matcher: Matcher;
  /** Present where each probing card has a ranking of its own. */
  private readonly crowd?: CrowdSearch;

  constructor(
    private readonly probe: RideProbe,
    private readonly question: Question,
    private readonly bounds = new Bounds(question.criterion),
  ) {
    this.matcher = new Matcher(question.rule);
    if (question.top !== undefined && !question.chosen)
      this.crowd = new CrowdSearch(probe, this.bounds, this.matcher, question.top);
  }

  /** The pairs that have been matched in full. */
  get candidates(): number {
    return this.matcher.rounds;
  }

  from(rides: Rides, card: number, sender: Pick<PairSender, 'add'>): void {
    const size = rides.starts[card + 1] - rides.starts[card];
    const ranking = this.crowd?.rank(rides, card) ?? this.meetAll(rides, card, sender);
    for (const best of ranking?.best ?? [])
      sender.add(rides.cards, card, size, best.cards, best.card, best.size, best.shared);
  }

  /** Sends the pairs as it finds them, unless they are to be ranked. */
  private meetAll(rides: Rides, card: number, sender: Pick<PairSender, 'add'>): Ranking | undefined {
    const { probe, bounds, question } = this;
    const plain = isPlainJoin(question);
    const ranking = this.crowd && new Ranking(question.top!);
    const size = rides.starts[card + 1] - rides.starts[card];
    probe.probe(rides, card, bounds.sizes(size).least, plain ? size : bounds.sizes(size).most);

    for (let i = 0; i < probe.met.length; i++) {
      const indexed = probe.met.values[i];
      const otherSize = probe.sizeOf(indexed);
      const most = Math.min(size, probe.mostShared(indexed));
      const hope = ranking ? similarity('jaccard', most, size, otherSize) : 0;
      if (ranking && hope < ranking.floor) continue;
      const required = bounds.required(size, otherSize);
      if (most < required) continue;
      const others = probe.ridesOf(indexed);
      const other = probe.cardOf(indexed);
      if (ranking && !ranking.admits(hope, others.cards, other)) continue;
      if (otherSize === size) {
        // It may have met itself. Of two cards of one size, the plain join lets the later id find the other.
        const order = rides.cards.compare(card, others.cards, other);
        if (order === 0 || (plain && order < 0)) continue;
      }
      const shared = this.matcher.shared(rides, card, others, other, required);
      if (shared < required) continue;
      if (!ranking) sender.add(others.cards, other, otherSize, rides.cards, card, size, shared);
      else {
        const value = similarity('jaccard', shared, size, otherSize);
        ranking.offer({ similarity: value, cards: others.cards, card: other, size: otherSize, shared });
      }
    }
    return ranking;
  }
}
