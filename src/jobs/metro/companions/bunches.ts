import { tuple } from '../../../columns/record.js';
import { clamp } from '../../../columns/sort.js';
import type { Gaps } from './gaps.js';
import { STEPS_PER_NAT } from './habits.js';
import { type Journeys, originOf } from './journeys.js';

// A feeder bus, or the queue at opening time, brings strangers to the gates together. A card that usually enters a
// station in such a bunch meets others far more often than its hours explain, so its meetings there count for less.

/** Bunches are taken to come this many seconds apart. */
const HEADWAY = 600;
/** The usual number of extra riders around a card, from what one companion gives to what marks a bunch. */
const [COMPANY, BUNCH] = [0.9, 2.5];
/** So many standard deviations of that number are put down to chance. */
const DOUBT = 2.5;

/** The seconds from an entry to the near and the far edge of the times that it is compared with. */
export function surroundings({ tick }: Gaps): [near: number, far: number] {
  const near = tick * Math.ceil(60 / tick);
  return [near, 3 * near];
}

/**
 * Of a card's `entries` at one station: how many steps of surprise each loses. `close` others entered within a
 * meeting's seconds of them, and `around` in their surroundings.
 */
export function bunchSteps(gaps: Gaps, entries: number, close: number, around: number): number {
  const [near, far] = surroundings(gaps);
  const width = 2 * gaps.atGates + gaps.tick;
  const usual = (around * width) / (2 * (far - near));
  const extra = (close - usual - DOUBT * Math.sqrt(usual)) / entries;
  const share = clamp((extra - COMPANY) / (BUNCH - COMPANY), 0, 1);
  return Math.round(STEPS_PER_NAT * Math.log1p(share * Math.max(0, HEADWAY / width - 1)));
}

/** By card, for a station's times in order and the card of each. */
export function bunchingByCard(
  gaps: Gaps,
  times: Int32Array,
  cards: Int32Array,
  cardCount: number,
): Uint8Array {
  const [[near, far], { atGates }] = [surroundings(gaps), gaps];
  const [entries, close, around] = [0, 0, 0].map(() => new Float64Array(cardCount));
  const earlier = new Int32Array(times.length);
  /** Adds to each card's total how many entries lie before each of its own, moved by `offset`. */
  function add(totals: Float64Array, sign: number, offset: number): void {
    for (let at = 0, other = 0; at < times.length;) {
      const isBefore = other < times.length ? (times[other] - times[at] - offset) >>> 31 : 0;
      earlier[at] = other;
      other += isBefore;
      at += 1 - isBefore;
    }
    for (let at = 0; at < times.length; at++) totals[cards[at]] += sign * earlier[at];
  }
  for (let at = 0; at < cards.length; at++) entries[cards[at]]++;
  for (const [totals, from, to] of [
    [close, -atGates, atGates + 1],
    [around, -far, -near],
    [around, near + 1, far + 1],
  ] as const) {
    add(totals, 1, to);
    add(totals, -1, from);
  }
  return new Uint8Array(cardCount).map((_, card) =>
    bunchSteps(gaps, entries[card], close[card] - entries[card], around[card]),
  );
}

/** A card that enters a station in bunches. */
export const BUNCHED = tuple('card', 'station', 'steps');

/** By journey. The lists number the cards from `first`. */
export function bunchingOf(
  { starts, routes }: Journeys,
  first: number,
  lists: readonly Int32Array[],
): Uint8Array {
  const bunching = new Uint8Array(routes.length);
  for (const list of lists) {
    for (let at = 0; at < list.length; at += BUNCHED.width) {
      const card = list[at + BUNCHED.card] - first;
      for (let journey = starts[card]; journey < starts[card + 1]; journey++)
        if (originOf(routes[journey]) === list[at + BUNCHED.station])
          bunching[journey] = list[at + BUNCHED.steps];
    }
  }
  return bunching;
}
