import { tuple } from '../../../columns/record.js';
import { intsIn, newInts, wasm, withScratch } from '../../../columns/workspace.js';
import { DRAWS, type Gaps } from './gaps.js';
import { STEPS_PER_NAT } from './habits.js';
import { laneOf, laterPlaces, type Station } from './lanes.js';

// Which pairs are put to the test: those whose entries at some one station, or whose journeys from it, are evidence enough by
// themselves. Each meeting adds the logarithm of one plus its ratio, and the number of ways to choose so many of their entries is taken off.

const LEAST_LEAD = 7 * STEPS_PER_NAT;

const inSteps = (ratio: number): number => Math.round(STEPS_PER_NAT * Math.log(ratio));
const best = (byPace: Float64Array[]): Int32Array =>
  Int32Array.from(byPace[0], (_, at) => inSteps(Math.max(...byPace.map((list) => list[at]))));

const LEAST_STEPS = -512;
const ADDED = Int32Array.from({ length: 1024 }, (_, at) =>
  inSteps(1 + Math.exp((at + LEAST_STEPS) / STEPS_PER_NAT)),
);

const LEAD = tuple('card', 'evidence', 'meetings');

export type OnLead = (a: number, b: number, isMoved: boolean) => void;

export class LeadFinder {
  private readonly entrySteps: Int32Array;
  private readonly exitSteps: Int32Array;
  private readonly drawnSteps: Int32Array;
  private logFactorials = new Float64Array(0);

  constructor(
    private readonly gaps: Gaps,
    /** Whether a card is among those that are moved. */
    private readonly moves: (card: number) => boolean,
  ) {
    const byTicks = best(gaps.exits);
    this.entrySteps = best(gaps.entries).map((steps) => steps - LEAST_STEPS);
    this.exitSteps = Int32Array.from(
      { length: (byTicks.length - 1) * gaps.tick + 1 },
      (_, gap) => byTicks[gaps.exitTicks(gap)],
    );
    this.drawnSteps = Int32Array.from({ length: DRAWS }, (_, draw) => byTicks[gaps.strangers[draw]]);
  }

  /** Gives the pairs as they are, and those whose first card has been moved. A pair may come twice. */
  find(station: Station, onLead: OnLead): void {
    const { atGates, onRoute, tick, shift } = this.gaps;
    const [{ cards, starts }, { entrySteps, exitSteps, drawnSteps }] = [station, this];
    wasm.reset();
    const [entry, exit, drawn, added] = [entrySteps, exitSteps, drawnSteps, ADDED].map(
      (list) => intsIn(list).byteOffset,
    );
    const [found, met, leads] = [2, 1, LEAD.width].map((width) => newInts(width * cards.length).fill(0));
    wasm.startMeetings(entry, exit, exitSteps.length - 1, drawn, added, found.byteOffset, met.byteOffset);

    const search = (isByRoute: boolean): void => {
      const { places, placeOf } = laneOf(station, isByRoute, isByRoute ? onRoute : atGates, tick);
      const later = laterPlaces(places, shift).byteOffset;
      // A lone meeting at the gates is too common to follow.
      const fewest = isByRoute ? 1 : 2;
      const follow = (a: number, by: number): void => {
        const own = starts[a + 1] - starts[a];
        const count = wasm.followCard(
          places.byteOffset,
          placeOf.byteOffset + 4 * starts[a],
          own,
          isByRoute,
          by,
          later,
          LEAST_LEAD,
          fewest,
          leads.byteOffset,
        );
        for (let at = 0; at < LEAD.width * count; at += LEAD.width) {
          const b = leads[at + LEAD.card];
          const ways = this.ways(Math.min(own, starts[b + 1] - starts[b]), leads[at + LEAD.meetings]);
          if (leads[at + LEAD.evidence] - ways >= LEAST_LEAD && a !== b) onLead(cards[a], cards[b], by !== 0);
        }
      };
      for (let card = 0; card < cards.length; card++) {
        follow(card, 0);
        if (this.moves(cards[card])) follow(card, shift);
      }
    };
    for (const isByRoute of [false, true]) withScratch(() => search(isByRoute));
  }

  /** The steps of the number of ways to choose some of so many. */
  private ways(all: number, some: number): number {
    if (all >= this.logFactorials.length) {
      let total = 0;
      this.logFactorials = new Float64Array(2 * all).map((_, count) => (total += Math.log(count || 1)));
    }
    const { logFactorials: logs } = this;
    return some >= all ? 0 : STEPS_PER_NAT * (logs[all] - logs[some] - logs[all - some]);
  }
}
