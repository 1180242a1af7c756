import { Clock } from '../../../columns/time/clock.js';
import { DAY } from '../../../columns/time/units.js';
import { Network, type Sighting } from '../network.js';
import { faultsOf, type FaultyCamera } from '../verdicts/cameras.js';
import { RepeatedHours } from '../verdicts/repeated-hours.js';
import { BY_CLOCKS, CONTEXT, type Finding, type Verdict, weigh } from '../verdicts/verdict.js';
import { type CheckedTracks, type NetworkParams, suspectsIn } from './conflicts.js';
import { sightingAt, sightingsOf } from './tracks.js';

export interface JudgeParams extends NetworkParams {
  readonly faulty: readonly FaultyCamera[];
  readonly zone?: string;
}

export interface Judged extends Finding {
  /** Its number in the block, and the later of its reads. */
  readonly conflict: number;
  readonly at: number;
  readonly from: Sighting;
  readonly to: Sighting;
  readonly day: number;
  /** It is a clone's only because such conflicts keep coming. */
  readonly recurs?: boolean;
}

/** A vehicle with the conflicts `first .. end` of its block. Every `step`th is weighed, and is among `judged`. */
export interface Suspect {
  readonly vehicle: number;
  readonly first: number;
  readonly end: number;
  readonly step: number;
  readonly judged: Judged[];
}

/** Conflicts that nothing accounts for are as strong as two journeys, on so many of a vehicle's days. */
const RECURRING_DAYS = 3;
const RECURRING_SHARE = 0.25;

/** The reads that bear on a conflict. */
export const contextOf = (
  { starts }: CheckedTracks,
  vehicle: number,
  at: number,
  reach = CONTEXT,
): [start: number, end: number] => [
  Math.max(starts[vehicle], at - 1 - reach),
  Math.min(starts[vehicle + 1], at + 1 + reach),
];

/** Gives verdicts to all the conflicts of one vehicle at a time. */
export class Judge {
  readonly network: Network;
  readonly repeatedHours: RepeatedHours;
  private readonly clock: Clock;
  private readonly isFaulty: (read: Sighting) => boolean;

  constructor(params: JudgeParams) {
    this.isFaulty = faultsOf(params.faulty);
    this.network = new Network(params.roads, params.rule);
    this.clock = new Clock(params.zone);
    this.repeatedHours = new RepeatedHours(params.zone);
  }

  /** `explained` has, by read, the look-alikes that explain it better. */
  *suspects(tracks: CheckedTracks, explained: ReadonlyMap<number, number[]>): Generator<Suspect> {
    for (const { vehicle, first, end, step } of suspectsIn(tracks)) {
      const weighed: Judged[] = [];
      for (let conflict = first; conflict < end; conflict += step)
        weighed.push(this.judge(tracks, conflict, explained));
      const recurs = this.recurs(
        tracks,
        vehicle,
        weighed.filter(({ isOpen }) => isOpen),
      );
      const judged = weighed.map((one): Judged =>
        recurs && one.isOpen && one.verdict !== 'clone' ? { ...one, verdict: 'clone', recurs } : one,
      );
      yield { vehicle, first, end, step, judged };
    }
  }

  /** For the conflicts that were not weighed: unless a clock explains one, it has the verdict of most that were. */
  verdictsLike(judged: readonly Judged[]): (from: Sighting, to: Sighting) => Verdict {
    const countOf = (verdict: Verdict): number => judged.filter((one) => one.verdict === verdict).length;
    const [usual] = (['unclear', 'misread', 'clone'] as const).toSorted((a, b) => countOf(b) - countOf(a));
    return (from, to) => {
      if (this.repeatedHours.mayExplain(from, to)) return BY_CLOCKS.verdict;
      return this.isFaulty(from) || this.isFaulty(to) ? 'camera' : usual;
    };
  }

  private dayOf(time: number): number {
    return Math.floor(this.clock.local(time) / DAY);
  }

  private judge(tracks: CheckedTracks, conflict: number, explained: ReadonlyMap<number, number[]>): Judged {
    const { isFaulty } = this;
    const at = tracks.laterReadOf[conflict];
    const [from, to] = [sightingAt(tracks, at - 1), sightingAt(tracks, at)];
    const byCamera = isFaulty(from) || isFaulty(to);
    const [start, end] = byCamera ? [at - 1, at + 1] : contextOf(tracks, tracks.vehicleOf[conflict], at);
    const reads = sightingsOf(tracks, start, end);
    const rivalsOf = (read: Sighting): number[] =>
      (explained.size > 0 && explained.get(start + reads.indexOf(read))) || [];
    const { verdict, isOpen, cameras, differing } = this.repeatedHours.mayExplain(from, to)
      ? BY_CLOCKS
      : weigh(this.network, reads, at - start, { isFaulty, rivalsOf });
    return { verdict, isOpen, cameras, differing, conflict, at, from, to, day: this.dayOf(to.time) };
  }

  private recurs({ starts, times }: CheckedTracks, vehicle: number, open: Judged[]): boolean {
    if (open.length < RECURRING_DAYS) return false;
    // One camera that is in all of them may be wrong, though it sees too few cars to show it.
    const isInAll = ({ camera }: Sighting): boolean =>
      open.every(({ from, to }) => camera === from.camera || camera === to.camera);
    const telling = [open[0].from, open[0].to].some(isInAll)
      ? open.filter(({ differing }) => differing.length > 0)
      : open;
    const days = new Set(telling.map(({ day }) => day)).size;
    if (days < RECURRING_DAYS) return false;
    const daysSeen = new Set(
      times.subarray(starts[vehicle], starts[vehicle + 1]).map((time) => this.dayOf(time)),
    ).size;
    return days >= RECURRING_SHARE * daysSeen;
  }
}
