import { IntList } from '../../../columns/lists.js';
import { tuple } from '../../../columns/record.js';
import { HOUR, SECOND } from '../../../columns/time/units.js';
import { areSideBySide } from '../read/gates.js';
import { drawOf, type Gaps, lotOf, PACES } from './gaps.js';
import { STEPS_PER_NAT, type Surprises } from './habits.js';
import {
  dayOf,
  destinationOf,
  hasEntry,
  hasExit,
  isWeekend,
  type Journeys,
  originOf,
  secondOf,
} from './journeys.js';

// The test of one pair: how much likelier their meetings are if the two travel together than if they are
// strangers with these habits. The score is the natural logarithm of that ratio.

/** `bunching` is the steps of surprise that each journey loses. */
export type Judged = Journeys & Surprises & { bunching: Uint8Array };

export const MEETING = tuple('a', 'b', 'gap');

const [MORNING, EVENING, WEEKEND, TIMES_OF_WEEK] = [0, 1, 2, 3];
/** When companions travel together. */
const OCCASIONS = [
  ['always', [MORNING, EVENING, WEEKEND]],
  ['weekdays', [MORNING, EVENING]],
  ['mornings', [MORNING]],
  ['evenings', [EVENING]],
  ['weekends', [WEEKEND]],
] as const;
/** The share of their journeys at those times that they make together. */
const SHARES = [0.95, 0.7, 0.4, 0.15];
const WORDS_OF_SHARES = ['always', 'mostly', 'sometimes', 'sometimes'];
export const PATTERNS = [
  'always',
  'mostly',
  'sometimes',
  'weekdays',
  'mornings',
  'evenings',
  'weekends',
  'parting',
];
/** How much rarer than riding together it is to enter together and part: as a habit, and on one journey. */
const [PARTING, PARTED_ONCE] = [0.1, 0.03];
/** To enter together now and then, and part, is also what two strangers on one bus line do. */
const LEAST_PARTING_SHARE = 0.7;
/** Trains bring strangers to the exit together, so a meeting there says this much less. */
const ON_ONE_TRAIN = 3;
/** For each pace, those who ride together and those who part. */
const WAYS = 2 * PACES.length;
/** No product of so many ratios overflows. */
const MEETINGS_TO_A_PRODUCT = 12;

const RATIOS = Float64Array.from({ length: 256 }, (_, surprise) => Math.exp(surprise / STEPS_PER_NAT));

export class PairTest {
  /** Of the latest pair, in the order of the first card's journeys. */
  readonly meetings = new IntList();
  /** After `score`: its place in `PATTERNS`. */
  pattern = 0;
  private takenIn = new Float64Array(0);
  private rounds = 0;
  private readonly products = new Float64Array(TIMES_OF_WEEK * WAYS * SHARES.length);
  private readonly logs = new Float64Array(this.products.length);
  private readonly ratios = new Float64Array(WAYS);
  private readonly noon: number;

  constructor(
    private readonly gaps: Gaps,
    dayStart: number,
  ) {
    this.noon = (12 * HOUR - dayStart) / SECOND;
  }

  /** Gives each journey of the first card, moved by `shift`, the earliest of the other's that meets it and is free. Returns how many have one. */
  meet(a: Journeys, cardA: number, b: Journeys, cardB: number, shift: number): number {
    const [{ meetings }, { atGates, onRoute }, round] = [this, this.gaps, ++this.rounds];
    const [first, end] = [b.starts[cardB], b.starts[cardB + 1]];
    if (end - first > this.takenIn.length) this.takenIn = new Float64Array(2 * (end - first));
    meetings.length = 0;
    for (let i = a.starts[cardA], from = first; i < a.starts[cardA + 1] && from < end; i++) {
      const time = a.times[i] + shift;
      const route = a.routes[i];
      const exit = time + a.durations[i];
      while (from < end && b.times[from] + b.durations[from] < time - onRoute) from++;
      for (let j = from; j < end && b.times[j] <= exit + onRoute; j++) {
        const other = b.routes[j];
        const byEntry = hasEntry(route) && hasEntry(other);
        const gap = Math.abs(byEntry ? b.times[j] - time : b.times[j] + b.durations[j] - exit);
        if (gap > onRoute || this.takenIn[j - first] === round) continue;
        const isOnePlace = byEntry
          ? originOf(route) === originOf(other)
          : hasExit(route) && destinationOf(route) === destinationOf(other);
        if (!isOnePlace || (gap > atGates && !(route === other && byEntry && hasExit(route)))) continue;
        this.takenIn[j - first] = round;
        const at = meetings.extend(MEETING.width);
        meetings.values[at + MEETING.a] = i;
        meetings.values[at + MEETING.b] = j;
        meetings.values[at + MEETING.gap] = gap;
        break;
      }
    }
    return meetings.length / MEETING.width;
  }

  /** After `meet`, with the same cards and shift. */
  score(a: Judged, cardA: number, b: Judged, cardB: number, shift: number): number {
    const { meetings, products, logs, ratios } = this;
    const unmet = this.countByTime(a, cardA);
    this.countByTime(b, cardB).forEach((count, when) => (unmet[when] = Math.min(unmet[when], count)));
    products.fill(1);
    logs.fill(0);
    for (let at = 0, count = 1; at < meetings.length; at += MEETING.width, count++) {
      const j = meetings.values[at + MEETING.b];
      this.weigh(a, meetings.values[at + MEETING.a], b, j, meetings.values[at + MEETING.gap], shift);
      const when = this.timeOfWeek(b.times[j]);
      unmet[when]--;
      for (let way = 0, to = when * WAYS * SHARES.length; way < WAYS; way++)
        for (const share of SHARES) products[to++] *= 1 - share + share * ratios[way];
      if (count % MEETINGS_TO_A_PRODUCT === 0) this.takeLogs();
    }
    this.takeLogs();
    // Each kind of companionship is as likely as any other, and the ratio is their mean.
    let [best, total] = [-Infinity, 0];
    for (const [word, times] of OCCASIONS) {
      for (let kind = 0; kind < WAYS * SHARES.length; kind++) {
        const [share, parts] = [kind % SHARES.length, Math.floor(kind / SHARES.length) % 2 === 1];
        if (parts && SHARES[share] < LEAST_PARTING_SHARE) continue;
        let value = parts ? Math.log(PARTING) : 0;
        for (const when of times)
          value +=
            logs[when * WAYS * SHARES.length + kind] + Math.max(0, unmet[when]) * LOGS_OF_MISSING[share];
        if (value > best) {
          [total, best] = [total * Math.exp(best - value), value];
          this.pattern = PATTERNS.indexOf(
            parts ? 'parting' : word === 'always' ? WORDS_OF_SHARES[share] : word,
          );
        }
        total += Math.exp(value - best);
      }
    }
    return best + Math.log(total / (OCCASIONS.length * SHARES.length));
  }

  /** Fills `ratios`: how much likelier this meeting is if the journey was made together than if it was not. */
  private weigh(a: Judged, i: number, b: Judged, j: number, gap: number, shift: number): void {
    const [{ gaps, ratios }, route, other] = [this, a.routes[i], b.routes[j]];
    const byEntry = hasEntry(route) && hasEntry(other);
    const bothWhole = byEntry && hasExit(route) && hasExit(other);
    const exitTicks =
      shift === 0
        ? gaps.exitTicks(a.times[i] + a.durations[i] - b.times[j] - b.durations[j])
        : gaps.strangers[drawOf(lotOf(a.times[i]), lotOf(b.times[j]))];
    const isBeside = byEntry ? areSideBySide(a.gates[i], b.gates[j]) : undefined;
    const ofTap = RATIOS[Math.max(0, Math.min(a.ofTap[i] - a.bunching[i], b.ofTap[j] - b.bunching[j]))];
    const ofRoute = RATIOS[Math.max(0, Math.min(a.ofRoute[i] - a.bunching[i], b.ofRoute[j] - b.bunching[j]))];
    for (let pace = 0; pace < PACES.length; pace++) {
      const ofGap = gaps.entries[pace][gap] * (isBeside === undefined ? 1 : gaps.gates[Number(isBeside)]);
      const atGates = ofGap * ofTap;
      const onRoute = ofGap * gaps.exits[pace][exitTicks] * ofRoute;
      ratios[2 * pace] = !byEntry
        ? atGates / ON_ONE_TRAIN
        : !bothWhole
          ? atGates
          : route === other
            ? onRoute
            : PARTED_ONCE * atGates;
      ratios[2 * pace + 1] = byEntry ? atGates : 1;
    }
  }

  private takeLogs(): void {
    const { products, logs } = this;
    for (let at = 0; at < products.length; at++) if (products[at] !== 1) logs[at] += Math.log(products[at]);
    products.fill(1);
  }

  private timeOfWeek(time: number): number {
    return isWeekend(dayOf(time)) ? WEEKEND : secondOf(time) < this.noon ? MORNING : EVENING;
  }

  private countByTime({ starts, times }: Journeys, card: number): number[] {
    const counts = [0, 0, 0];
    for (let at = starts[card]; at < starts[card + 1]; at++) counts[this.timeOfWeek(times[at])]++;
    return counts;
  }
}

const LOGS_OF_MISSING = SHARES.map((share) => Math.log(1 - share));
