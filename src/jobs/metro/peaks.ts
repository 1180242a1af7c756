import type { Intervals } from '../../columns/time/intervals.js';
import { DAY } from '../../columns/time/units.js';

// What the reports of `stations` and `loads` show, added up from the cells that are written.

export interface Peak {
  total: number;
  /** The fullest interval, and of equals the earliest. */
  most: number;
  time: number;
}

export interface Peaks {
  /** By the interval of the day. */
  readonly profile: number[];
  readonly byPlace: Map<number, Peak>;
}

export const noPeaks = ({ length }: Pick<Intervals, 'length'>): Peaks => ({
  profile: new Array<number>(Math.ceil(DAY / length)).fill(0),
  byPlace: new Map(),
});

export function addPeak({ byPlace }: Peaks, place: number, { total, most, time }: Peak): void {
  const peak = byPlace.get(place) ?? byPlace.set(place, { total: 0, most, time }).get(place)!;
  peak.total += total;
  if (most > peak.most || (most === peak.most && time < peak.time)) [peak.most, peak.time] = [most, time];
}

export function addToProfile({ profile }: Peaks, intervals: Intervals, time: number, count: number): void {
  profile[Math.floor(intervals.ofDay(time) / intervals.length)] += count;
}

export function joinPeaks(length: number, parts: readonly Peaks[]): Peaks {
  const all = noPeaks({ length });
  for (const { profile, byPlace } of parts) {
    profile.forEach((count, at) => (all.profile[at] += count));
    for (const [place, peak] of byPlace) addPeak(all, place, peak);
  }
  return all;
}
