import { RepeatedHours } from '../clocks/repeated-hours.js';
import type { Sighting } from '../network.js';
import { UNSURE } from '../read/looks.js';
import { STRAY } from '../score/divide.js';
import { learnedSteps, type Traffic } from '../score/learn.js';
import { type Scored, Scorer } from '../score/score.js';
import type { Verdict } from '../verdicts/verdict.js';
import type { CheckedParams } from './checked.js';
import type { CheckedTracks } from './conflicts.js';
import { Track } from './track.js';
import { newSighting, sightingAt } from './tracks.js';

export interface JudgeParams extends CheckedParams {
  readonly traffic: Traffic;
}

/**
 * By read, the look-alike plates that explain it better, each by some number of its own. Under `~read` are the muddy
 * ones for which it would merely be usual.
 */
export type Explained = ReadonlyMap<number, number[]>;

/** Weaker plates are never cases, and are not looked into. */
export const LEAST_SCORE = 0;
/** Of a plate with more reads, only so many in a row are weighed. They show as much as all. */
const MOST_READS = 2000;
/** A car is a look-alike's, misread, if that explains this share of its reads. */
const EXPLAINED_SHARE = 0.4;
/** Or if this share of them would be usual for it. */
const USUAL_SHARE = 0.7;

/** Weighs one vehicle at a time. */
export class Judge {
  /** Has the reads that were last weighed. */
  readonly track: Track;
  readonly repeatedHours: RepeatedHours;
  readonly scorer: Scorer;

  constructor(private readonly params: JudgeParams) {
    [this.track, this.scorer] = [new Track(params, params.faulty), new Scorer(params.traffic)];
    this.repeatedHours = new RepeatedHours(params.zone);
  }

  /** The reads of a vehicle that are worth weighing, if any: the first stretch of them that may be two cars'. */
  stretchOf(tracks: CheckedTracks, vehicle: number): [start: number, end: number] | undefined {
    const last = tracks.starts[vehicle + 1];
    for (let start = tracks.starts[vehicle]; last - start > 3; start += MOST_READS / 2) {
      const end = Math.min(last, start + MOST_READS);
      if (this.scorer.mayBeTwo(this.track.load(tracks, start, end))) return [start, end];
      if (end === last) break;
    }
    return undefined;
  }

  /** Without the reads that a look-alike explains, nor the whole of a car that mostly is one. */
  weigh(
    tracks: CheckedTracks,
    vehicle: number,
    [start, end]: [number, number],
    explained: Explained,
  ): Scored {
    const { track, scorer, repeatedHours } = this;
    scorer.steps.own = learnedSteps(track, tracks, vehicle, this.params.sampleEvery);
    const isSound = (read: number): boolean =>
      !(tracks.looks[read] & UNSURE) && !repeatedHours.has(tracks.times[read]);
    const scored = scorer.score(track.load(tracks, start, end, isSound), LEAST_SCORE);
    const reads = Array.from(track.reads.subarray(0, track.count));
    const misread = new Set(reads.filter((read) => explained.has(read)));
    for (let car = 0; car < STRAY; car++) {
      const own = reads.filter((_, at) => scored.cars[at] === car);
      const isOneRivals = (numbers: number[], share: number): boolean => {
        const byRival = new Map<number, number>();
        for (const rival of numbers.flatMap((number) => explained.get(number) ?? []))
          byRival.set(rival, (byRival.get(rival) ?? 0) + 1);
        return Math.max(...byRival.values()) >= share * own.length;
      };
      if (
        isOneRivals(own, EXPLAINED_SHARE) ||
        isOneRivals(
          own.map((read) => ~read),
          USUAL_SHARE,
        )
      )
        for (const read of own) misread.add(read);
    }
    if (misread.size === 0) return scored;
    return scorer.score(
      track.load(tracks, start, end, (read) => isSound(read) && !misread.has(read)),
      LEAST_SCORE,
    );
  }
}

/** So many reads on each side of one may be the next of its journey. */
const NEIGHBOURS = 3;

/** What a conflict's own two reads and their neighbours show. */
export class ConflictJudge {
  readonly repeatedHours: RepeatedHours;
  private readonly track: Track;
  private readonly pair = [newSighting(), newSighting()];

  constructor(params: CheckedParams) {
    [this.track, this.repeatedHours] = [new Track(params, params.faulty), new RepeatedHours(params.zone)];
  }

  /** The verdict on the conflict that ends at a read, if the clocks explain it. */
  byClocks(tracks: CheckedTracks, at: number): Verdict | undefined {
    if (
      this.repeatedHours.mayExplain(
        sightingAt(tracks, at - 1, this.pair[0]),
        sightingAt(tracks, at, this.pair[1]),
      )
    )
      return 'unclear';
    const [from, to] = [this.track.correct(this.pair[0]), this.track.correct(this.pair[1])];
    const { network } = this.track;
    return (
      from.time <= to.time ? network.conflicts(from, to) : to.time < from.time && network.conflicts(to, from)
    )
      ? undefined
      : 'camera';
  }

  /** Whether one of its reads was doubted by its camera, or stands alone while the other is part of a journey. */
  hasStray(tracks: CheckedTracks, vehicle: number, at: number): boolean {
    if ((tracks.looks[at - 1] | tracks.looks[at]) & UNSURE) return true;
    return this.isAlone(tracks, vehicle, at - 1) !== this.isAlone(tracks, vehicle, at);
  }

  private isAlone(tracks: CheckedTracks, vehicle: number, at: number): boolean {
    const read: Sighting = sightingAt(tracks, at, this.pair[0]);
    const end = Math.min(tracks.starts[vehicle + 1], at + NEIGHBOURS + 1);
    for (let near = Math.max(tracks.starts[vehicle], at - NEIGHBOURS); near < end; near++) {
      const other = sightingAt(tracks, near, this.pair[1]);
      if (other.camera === read.camera) continue;
      if (
        (near < at ? this.track.network.linkCost(other, read) : this.track.network.linkCost(read, other)) <
        Infinity
      )
        return false;
    }
    return true;
  }
}
