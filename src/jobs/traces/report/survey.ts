import { combine, mix } from '../../../columns/bytes.js';
import { firstWhere } from '../../../columns/sort.js';
import { SECOND } from '../../../columns/time/units.js';
import type { Path } from '../../../geo/geometry.js';
import { thinned, unbroken } from '../../../report/marks.js';
import type { Tracks } from '../tracks/tracks.js';

/** Where each bin but the first begins: in seconds, metres and km/h. */
export const EDGES = {
  gaps: [2, 10, 30, 60, 120, 300, 600, 1800, 3600, 21_600],
  lengths: [100, 500, 1000, 2000, 5000, 10_000, 20_000, 50_000, 100_000],
  speeds: [1, 5, 10, 20, 30, 50, 70, 90, 120, 200],
};
export type Measure = keyof typeof EDGES;

/** A trip or a stop. */
export interface Sampled {
  /** Of its vehicle and start, so that the sample does not depend on the tasks. */
  readonly hash: number;
  readonly vehicle: string;
  /** As the answer has it, where that lists trips. */
  readonly trip?: number | string;
  readonly fixes: number;
  readonly start: number;
  readonly seconds: number;
  readonly metres: number;
  readonly path: Path;
}

export interface Surveyed {
  readonly bins: Record<Measure, number[]>;
  readonly totals: { trips: number; stops: number; metres: number };
  readonly trips: Sampled[];
  readonly stops: Sampled[];
}

export const VERTICES_A_TRIP = 80;

/** Those with the lowest hashes. */
export const evenSample = (all: Sampled[], most: number): Sampled[] =>
  all.sort((a, b) => a.hash - b.hash).slice(0, most);

const noCounts = (measure: Measure): number[] => new Array<number>(EDGES[measure].length + 1).fill(0);

/** What a report needs of one task's tracks. */
export class Survey {
  private readonly found: Surveyed = {
    bins: { gaps: noCounts('gaps'), lengths: noCounts('lengths'), speeds: noCounts('speeds') },
    totals: { trips: 0, stops: 0, metres: 0 },
    trips: [],
    stops: [],
  };
  private readonly highestHashes = { trips: Infinity, stops: Infinity };

  /** It keeps so many trips, and so many stops. */
  constructor(
    private readonly most: number,
    private readonly planar: boolean,
  ) {}

  addGaps({ order, fixes: { times } }: Tracks, start: number, end: number): void {
    for (let at = start + 1; at < end; at++)
      this.count('gaps', (times[order[at]] - times[order[at - 1]]) / SECOND);
  }

  /** Its gaps, and each stretch between long ones as a trip. */
  addTrack(tracks: Tracks, vehicle: number, first: number, last: number): void {
    this.addGaps(tracks, first, last);
    for (let start = first, end; start < last; start = end) {
      end = tracks.endOfRun(start, last);
      if (end - start > 1) this.addTrip(tracks, vehicle, start, end);
    }
  }

  addTrip(tracks: Tracks, vehicle: number, start: number, end: number, trip?: Sampled['trip']): void {
    const [{ order, distance }, { times, xs, ys }] = [tracks, tracks.fixes];
    let metres = 0;
    for (let at = start + 1; at < end; at++) {
      const step = distance(xs[order[at - 1]], ys[order[at - 1]], xs[order[at]], ys[order[at]]);
      const ticks = times[order[at]] - times[order[at - 1]];
      if (ticks > 0) this.count('speeds', (3.6 * step * SECOND) / ticks);
      metres += step;
    }
    this.count('lengths', metres);
    this.found.totals.metres += metres;
    this.offer('trips', tracks, vehicle, start, end, metres, trip);
  }

  addStop(tracks: Tracks, vehicle: number, start: number, end: number): void {
    this.offer('stops', tracks, vehicle, start, end, 0);
  }

  finish(): Surveyed {
    return {
      ...this.found,
      trips: evenSample(this.found.trips, this.most),
      stops: evenSample(this.found.stops, this.most),
    };
  }

  private count(measure: Measure, value: number): void {
    const edges = EDGES[measure];
    this.found.bins[measure][firstWhere(0, edges.length, (at) => edges[at] > value)]++;
  }

  private offer(
    kind: 'trips' | 'stops',
    { order, groups, fixes }: Tracks,
    vehicle: number,
    from: number,
    to: number,
    metres: number,
    trip?: Sampled['trip'],
  ): void {
    this.found.totals[kind]++;
    const [{ times, xs, ys }, kept] = [fixes, this.found[kind]];
    const start = times[order[from]];
    const hash = mix(combine(groups.keys.hash(vehicle), (start / SECOND) | 0));
    if (hash > this.highestHashes[kind]) return;
    const whole = [...order.subarray(from, kind === 'trips' ? to : from + 1)].flatMap((fix) => [
      xs[fix],
      ys[fix],
    ]);
    const path = thinned(this.planar ? whole : unbroken(whole), VERTICES_A_TRIP);
    kept.push({
      hash,
      vehicle: groups.keys.string(vehicle),
      trip,
      fixes: to - from,
      start,
      seconds: (times[order[to - 1]] - start) / SECOND,
      metres,
      path,
    });
    if (kept.length < 2 * this.most) return;
    kept.splice(0, Infinity, ...evenSample(kept, this.most));
    this.highestHashes[kind] = kept.at(-1)!.hash;
  }
}
