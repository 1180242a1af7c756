import { sum } from '../../../columns/sort.js';
import { LOOK_MASKS } from '../read/looks.js';
import type { Track } from '../scan/track.js';

// What make and colour say of which car a read is of. A look is the two together, without the flag.

const LOOK = LOOK_MASKS[0] | LOOK_MASKS[1];

/** Of make, or of colour. */
export interface LookCounts {
  /** By value, the reads. */
  readonly values: Map<number, number>;
  /** Those that are not their vehicle's commonest. */
  wrong: number;
  /** Of the vehicles with enough reads to show a second value: by their commonest, how many have each second, or 0 for none. */
  readonly seconds: Map<number, Map<number, number>>;
}

export const noLookCounts = (): LookCounts[] =>
  LOOK_MASKS.map(() => ({ values: new Map(), wrong: 0, seconds: new Map() }));

const addTo = (counts: Map<number, number>, key: number, count: number): unknown =>
  counts.set(key, count + (counts.get(key) ?? 0));

function addSecond({ seconds }: LookCounts, first: number, second: number, count: number): void {
  if (!seconds.has(first)) seconds.set(first, new Map());
  addTo(seconds.get(first)!, second, count);
}

/** Each value that the reads have under a mask, with its count, the commonest first. */
export function tallyOf(
  { looks, count }: Track,
  mask: number,
  isCounted?: (at: number) => boolean,
): [value: number, count: number][] {
  const counts = new Map<number, number>();
  for (let at = 0; at < count; at++) {
    const value = looks[at] & mask;
    if (value !== 0 && (isCounted?.(at) ?? true)) counts.set(value, (counts.get(value) ?? 0) + 1);
  }
  return [...counts].sort((a, b) => b[1] - a[1] || a[0] - b[0]);
}

const SECOND_VALUE = { reads: 5, share: 0.15 };

export function countLooks(all: LookCounts[], track: Track): void {
  all.forEach((counts, attribute) => {
    const tally = tallyOf(track, LOOK_MASKS[attribute]);
    const total = sum(tally.map(([, count]) => count));
    for (const [value, count] of tally) addTo(counts.values, value, count);
    counts.wrong += total - (tally.at(0)?.[1] ?? 0);
    if (total < 2 * SECOND_VALUE.reads) return;
    const [second = 0, count = 0] = tally.at(1) ?? [];
    addSecond(
      counts,
      tally[0][0],
      count >= Math.max(SECOND_VALUE.reads, SECOND_VALUE.share * total) ? second : 0,
      1,
    );
  });
}

/** Plain data, for make and for colour. */
export interface LookModel {
  readonly shares: Map<number, number>;
  readonly wrongShare: number;
  /** Values that cameras often take for one another, as silver and grey at night, each with the one that stands for it. */
  readonly merged: Map<number, number>;
  /** The most that a second value can say. Where many plates have one, it is how cameras see one car. */
  readonly mostEvidence: number;
}

/** The rarer second values are, the more of them are clones', so they say more than their share suggests. */
const MOSTLY_CLONES = 1.5;
/** So many vehicles with the same second value, and such a share of those with their first, are not all clones. */
const CONFUSED = { vehicles: 10, share: 0.03 };

function modelOf(tasks: readonly LookCounts[]): LookModel {
  const all = noLookCounts()[0];
  for (const { values, wrong, seconds } of tasks) {
    for (const [value, count] of values) addTo(all.values, value, count);
    for (const [first, own] of seconds)
      for (const [second, count] of own) addSecond(all, first, second, count);
    all.wrong += wrong;
  }
  const merged = new Map<number, number>();
  const standIn = (value: number): number => (merged.has(value) ? standIn(merged.get(value)!) : value);
  let [vehicles, withSecond] = [0, 0];
  for (const [first, own] of all.seconds) {
    const total = sum(own.values());
    vehicles += total;
    for (const [second, count] of own) {
      if (second === 0) continue;
      const [a, b] = [standIn(first), standIn(second)];
      if (count < Math.max(CONFUSED.vehicles, CONFUSED.share * total)) withSecond += count;
      else if (a !== b) merged.set(Math.max(a, b), Math.min(a, b));
    }
  }
  const [counts, total] = [new Map<number, number>(), sum(all.values.values())];
  for (const [value, count] of all.values) addTo(counts, standIn(value), count);
  // With little data: ten values, a tenth of reads wrong, and one plate in 200 with a second value.
  return {
    shares: new Map(Array.from(counts, ([value, count]) => [value, (count + 10) / (total + 100)])),
    wrongShare: (all.wrong + 10) / (total + 100),
    merged: new Map(Array.from(merged.keys(), (value) => [value, standIn(value)])),
    mostEvidence: MOSTLY_CLONES * Math.log((vehicles + 200) / (withSecond + 1)),
  };
}

export const lookModelOf = (tasks: readonly LookCounts[][]): LookModel[] =>
  LOOK_MASKS.map((_, attribute) => modelOf(tasks.map((counts) => counts[attribute])));

/** Puts in the track, for each merged value, the one that stands for it. */
export function mergeLooks(model: readonly LookModel[], { looks, count }: Track): void {
  for (let attribute = 0; attribute < model.length; attribute++) {
    const [{ merged }, mask] = [model[attribute], LOOK_MASKS[attribute]];
    for (let at = 0; merged.size > 0 && at < count; at++)
      looks[at] = (looks[at] & ~mask) | (merged.get(looks[at] & mask) ?? looks[at] & mask);
  }
}

const shareOf = ({ shares }: LookModel, value: number): number => shares.get(value) ?? 1e-4;

/** For each read, the logarithm of how many times as likely its look is from a car of this look as from any car. */
export function lookLifts(model: readonly LookModel[], { looks, count }: Track, look: number): Float64Array {
  const lifts = new Float64Array(count);
  model.forEach((own, attribute) => {
    const mask = LOOK_MASKS[attribute];
    if ((look & mask) === 0) return;
    const wrong = Math.log(own.wrongShare);
    const right = Math.log(own.wrongShare + (1 - own.wrongShare) / shareOf(own, look & mask));
    for (let at = 0; at < count; at++)
      if (looks[at] & mask) lifts[at] += (looks[at] ^ look) & mask ? wrong : right;
  });
  return lifts;
}

/** The logarithm of the share of cars that have a look. */
export const lookPrior = (model: readonly LookModel[], look: number): number =>
  sum(
    model.map((own, attribute) =>
      look & LOOK_MASKS[attribute] ? Math.log(shareOf(own, look & LOOK_MASKS[attribute])) : 0,
    ),
  );

/** The attributes, by number, that are known of both looks and differ. */
export const differing = (a: number, b: number): number[] =>
  LOOK_MASKS.flatMap((mask, attribute) => (a & mask && b & mask && (a ^ b) & mask ? [attribute] : []));

const RARE_LOOK = 0.04;

/** A plate's commonest look, and the commonest unlike it unless that is rare. */
export function commonestLooks(track: Track): number[] {
  const tally = tallyOf(track, LOOK);
  const usual = tally.at(0)?.[0] ?? 0;
  const filled = (look: number): number =>
    LOOK_MASKS.reduce(
      (all, mask) =>
        all |
        (look & mask ||
          (tallyOf(track, mask, (at) => differing(track.looks[at], look).length === 0).at(0)?.[0] ?? 0)),
      0,
    );
  const first = filled(usual);
  // A look that differs in both is the less likely to be a slip.
  const weight = ([look, count]: [number, number]): number => (count - 1) * differing(first, look).length;
  const [second] = tally
    .filter((one) => weight(one) > track.count * RARE_LOOK)
    .sort((a, b) => weight(b) - weight(a));
  return second ? [first, filled(second[0])] : [first];
}

/** How often two reads in a row agree on a look that is not the plate's usual one. It is quick. */
export function secondLookRuns({ looks, count }: Track): number {
  let [usual, lead, runs] = [0, 0, 0];
  for (let at = 1; at < count; at++) {
    const look = looks[at] & LOOK;
    if (look === 0 || look !== (looks[at - 1] & LOOK)) continue;
    if (lead === 0) usual = look;
    lead += look === usual ? 1 : -1;
  }
  for (let at = 1; at < count; at++) {
    const look = looks[at] & LOOK;
    if (look !== 0 && look !== usual && look === (looks[at - 1] & LOOK)) runs++;
  }
  return runs;
}
