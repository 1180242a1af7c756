import { compareText } from '../../../columns/bytes.js';
import { tuple } from '../../../columns/record.js';
import { sum } from '../../../columns/sort.js';
import { HOUR } from '../../../columns/time/units.js';
import type { Sighting } from '../network.js';

// A camera with a wrong clock or position conflicts for a far greater share of its plates than others do.

const LEAST_PLATES = 5;
const LEAST_SHARE = 0.02;
/** If all cameras conflict more than this, all are wrong. */
const MOST_USUAL_SHARE = 0.05;

const standsOut = (hit: number, expected: number): boolean =>
  hit >= Math.max(LEAST_PLATES, 3 * expected + 4 * Math.sqrt(expected));

/** Of `seen` plates, `hit` conflicted there. */
export function isFaulty(hit: number, seen: number, usualShare: number): boolean {
  return hit >= LEAST_SHARE * seen && standsOut(hit, seen * Math.min(usualShare, MOST_USUAL_SHARE));
}

/** `later` is this camera's time less the other's. A car needs `needed` between them. */
const CONFLICT = tuple('plate', 'otherCamera', 'hour', 'later', 'needed');

export interface CameraTally {
  readonly camera: number;
  readonly name: string;
  readonly seen: number;
  /** Each is a `CONFLICT`. Those of a plate are together. */
  readonly conflicts: number[];
}

export interface FaultyCamera {
  readonly camera: number;
  readonly name: string;
  readonly hit: number;
  readonly seen: number;
  /** When it was wrong, if not all along. */
  readonly hours?: readonly number[];
  /** For a reader: the hours from and to which most of its conflicts lie, unless that is all along. */
  readonly spell?: [from: number, to: number];
  /** How far its clock is ahead, if that is steady and explains it. */
  readonly offset?: number;
}

export const hourOf = (time: number): number => Math.floor(time / HOUR);

export function faultsOf(faulty: readonly FaultyCamera[]): (read: Sighting) => boolean {
  const spells = new Map(faulty.map(({ camera, hours }) => [camera, hours && new Set(hours)]));
  return ({ camera, time }) => spells.has(camera) && (spells.get(camera)?.has(hourOf(time)) ?? true);
}

/** The busiest two hours have up to this many hours' share of the traffic. */
const PEAK_HOURS = 8;

/** A fault that is mended within hours is lost in a week's share. It shows as a burst of conflicts. */
function burstsOf(
  { conflicts }: CameraTally,
  expected: number,
  isBlamed: (camera: number) => boolean,
): { hit: number; hours: number[] } {
  const byHour = new Map<number, Set<number>>();
  for (let at = 0; at < conflicts.length; at += CONFLICT.width) {
    if (isBlamed(conflicts[at + CONFLICT.otherCamera])) continue;
    const [plate, last] = [conflicts[at + CONFLICT.plate], conflicts[at + CONFLICT.hour]];
    for (const hour of [last - 1, last]) byHour.set(hour, (byHour.get(hour) ?? new Set<number>()).add(plate));
  }
  const bursts = [...byHour].filter(([, plates]) => standsOut(plates.size, expected));
  return {
    hit: new Set(bursts.flatMap(([, plates]) => [...plates])).size,
    hours: bursts.flatMap(([hour]) => [hour - 1, hour, hour + 1, hour + 2]),
  };
}

/** Misreads and clones make the rest. */
const SPELL_SHARE = 0.8;

/** The shortest run of hours that has most of a camera's conflicts, or of those in `bursts`, with the busy hours next to it. */
function spellOf({ conflicts }: CameraTally, bursts?: readonly number[]): [from: number, to: number] {
  const hours = conflicts
    .filter((hour, at) => at % CONFLICT.width === CONFLICT.hour && (bursts?.includes(hour) ?? true))
    .sort((a, b) => a - b);
  const reach = Math.ceil(SPELL_SHARE * hours.length) - 1;
  let [from, to] = [hours[0], hours[reach]];
  for (let at = 1; at + reach < hours.length; at++)
    if (hours[at + reach] - hours[at] < to - from) [from, to] = [hours[at], hours[at + reach]];
  const busy = Math.max(2, reach / (to - from + 1) / 5);
  const isBusy = (hour: number): boolean => hours.filter((other) => other === hour).length >= busy;
  while (isBusy(from - 1)) from--;
  while (isBusy(to + 1)) to++;
  return [from, to + 1];
}

/** Correcting a clock must end this share of its camera's conflicts. Misreads and clones make the rest. */
const MENDED_SHARE = 0.8;
/** Of two cameras that conflict about as often, the one that an offset mends is to blame. */
const OFFSET_BLAME = 1.5;

function isMended({ camera, conflicts }: CameraTally, offsets: ReadonlyMap<number, number>): boolean {
  let left = 0;
  for (let at = 0; at < conflicts.length; at += CONFLICT.width) {
    const shift = offsets.get(camera)! - (offsets.get(conflicts[at + CONFLICT.otherCamera]) ?? 0);
    if (Math.abs(conflicts[at + CONFLICT.later] - shift) < conflicts[at + CONFLICT.needed]) left++;
  }
  return left <= ((1 - MENDED_SHARE) * conflicts.length) / CONFLICT.width;
}

/**
 * Blames the worst camera first, so that its neighbours are not blamed for the conflicts that it causes. It keeps those
 * of the `offsets` that mend their cameras. There are reads in so many `hours`.
 */
export function findFaulty(
  tallies: readonly CameraTally[],
  hours: number,
  offsets: ReadonlyMap<number, number>,
): FaultyCamera[] {
  const faulty = new Map<number, FaultyCamera>();
  const platesHit = ({ conflicts }: CameraTally): number => {
    let [plates, last] = [0, NaN];
    for (let at = 0; at < conflicts.length; at += CONFLICT.width) {
      const plate = conflicts[at + CONFLICT.plate];
      if (plate !== last && !faulty.has(conflicts[at + CONFLICT.otherCamera]))
        [plates, last] = [plates + 1, plate];
    }
    return plates;
  };
  const ranked = tallies
    .map((tally) => {
      const [hit, { camera, seen }] = [platesHit(tally), tally];
      const offset = offsets.has(camera) && isMended(tally, offsets) ? offsets.get(camera) : undefined;
      return {
        ...tally,
        hit,
        offset,
        blame: (hit / (seen + 10)) * (offset === undefined ? 1 : OFFSET_BLAME),
      };
    })
    .sort((a, b) => b.blame - a.blame || compareText(a.name, b.name) || a.camera - b.camera);
  const usual = ranked.slice(Math.ceil(ranked.length / 5));
  const usualShare = sum(usual.map(({ hit }) => hit)) / sum(usual.map(({ seen }) => seen)) || 0;
  for (const tally of ranked) {
    const [{ camera, name, seen, offset }, hit] = [tally, platesHit(tally)];
    if (!isFaulty(hit, seen, usualShare)) continue;
    const spell = spellOf(tally);
    faulty.set(camera, {
      camera,
      name,
      hit,
      seen,
      offset,
      spell: 2 * (spell[1] - spell[0]) <= hours ? spell : undefined,
    });
  }
  const peakShare = Math.min(usualShare, MOST_USUAL_SHARE) * Math.min(1, PEAK_HOURS / hours);
  const spells = ranked
    .filter(({ camera }) => !faulty.has(camera))
    .map((tally) => {
      const { camera, name, seen } = tally;
      const bursts = burstsOf(tally, seen * peakShare, (other) => faulty.has(other));
      return {
        camera,
        name,
        seen,
        ...bursts,
        spell: bursts.hit > 0 ? spellOf(tally, bursts.hours) : undefined,
      };
    });
  return [...faulty.values(), ...spells.filter(({ hit }) => hit > 0)];
}
