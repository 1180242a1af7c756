import { compareText } from '../../../columns/bytes.js';
import { DoubleList } from '../../../columns/lists.js';
import { tuple } from '../../../columns/record.js';
import { MINUTE, SECOND } from '../../../columns/time/units.js';
import type { Track } from '../scan/track.js';

// A car that passes a camera on its way between two others shows what that camera's clock should have said. The read
// itself may lie hours away in the car's track. A steady error shows as many cars that agree on the difference.

/** `isImpossible` is 1 if no car could have kept to the three clocks. */
const LAG = tuple('camera', 'from', 'to', 'lag', 'isImpossible');

/** So many reads on each side are searched for the passage that a read belongs to. */
const REACH = 12;
const LONGEST_PASSAGE = 20 * MINUTE;
/** The way past a camera is at most so many times the straight line, as round a block. */
const DETOUR = 1.45;
/** Traffic lights alone put a car this far off its steady pace. */
const USUAL_LAG = MINUTE;

export interface Lags {
  /** Each is a `LAG`. */
  readonly lags: Float64Array;
  /** By camera, the reads that were on time. */
  readonly onTime: Map<number, number>;
}

export class LagCollector {
  private readonly lags = new DoubleList();
  private readonly onTime = new Map<number, number>();

  add(track: Track): void {
    for (let at = 0; at < track.count; at++) {
      if (Math.abs(this.lagOf(track, at - 1, at, at + 1)) <= USUAL_LAG) {
        this.onTime.set(track.cameras[at], (this.onTime.get(track.cameras[at]) ?? 0) + 1);
        continue;
      }
      for (let from = Math.max(0, at - REACH); from < at + REACH; from++)
        if (from !== at) this.note(track, from, at, from + (from + 1 === at ? 2 : 1));
    }
  }

  take(): Lags {
    return { lags: this.lags.contents().slice(), onTime: this.onTime };
  }

  /** NaN unless the read lies on the way between the other two. */
  private lagOf(track: Track, from: number, at: number, to: number): number {
    const { times } = track;
    if (from < 0 || to >= track.count || times[to] - times[from] > LONGEST_PASSAGE) return NaN;
    const before = Math.sqrt(track.squareBetween(from, at));
    const after = Math.sqrt(track.squareBetween(at, to));
    if (!(before * after > 0 && (before + after) ** 2 <= DETOUR ** 2 * track.squareBetween(from, to)))
      return NaN;
    return times[at] - times[from] - ((times[to] - times[from]) * before) / (before + after);
  }

  private note(track: Track, from: number, at: number, to: number): void {
    const [lag, { times, cameras }] = [this.lagOf(track, from, at, to), track];
    if (!(Math.abs(lag) > USUAL_LAG)) return;
    const isTooFast = (a: number, b: number): boolean =>
      Math.sqrt(track.squareBetween(a, b)) > track.network.rule.limit * (times[b] - times[a]);
    for (const value of [
      cameras[at],
      cameras[from],
      cameras[to],
      lag,
      Number(isTooFast(from, at) || isTooFast(at, to)),
    ])
      this.lags.push(value);
  }
}

const LEAST_CARS = 5;
/** Of the reads that agree: their least share of all the camera's lags, and how many there must be for each one on time. */
const [LEAST_SHARE, FOR_EACH_ON_TIME] = [0.12, 3];
/** A slow road before a camera makes a steady lag too, but no impossible one. */
const LEAST_IMPOSSIBLE = 0.15;

interface Lag {
  readonly from: number;
  readonly to: number;
  readonly lag: number;
  readonly isImpossible: number;
}

/** `lags` are in rising order. */
function steadyOffset(lags: readonly Lag[], onTime: number): number | undefined {
  let [first, most] = [0, 0];
  for (let from = 0, to = 0; from < lags.length; from++) {
    while (to < lags.length && lags[to].lag <= lags[from].lag + 2 * USUAL_LAG) to++;
    if (to - from > most) [first, most] = [from, to - from];
  }
  if (most < Math.max(LEAST_CARS, LEAST_SHARE * lags.length, FOR_EACH_ON_TIME * onTime)) return undefined;
  const agreeing = lags.slice(first, first + most);
  if (agreeing.filter(({ isImpossible }) => isImpossible).length < LEAST_IMPOSSIBLE * most) return undefined;
  return SECOND * Math.round(agreeing[most >> 1].lag / SECOND);
}

/** How far each camera's clock is ahead, for those that are steadily wrong. */
export function findOffsets(all: readonly Lags[], nameOf: (camera: number) => string): Map<number, number> {
  const [byCamera, onTime] = [new Map<number, Lag[]>(), new Map<number, number>()];
  for (const own of all)
    for (const [camera, count] of own.onTime) onTime.set(camera, count + (onTime.get(camera) ?? 0));
  for (const { lags } of all) {
    for (let at = 0; at < lags.length; at += LAG.width) {
      const camera = lags[at + LAG.camera];
      const lag = {
        from: lags[at + LAG.from],
        to: lags[at + LAG.to],
        lag: lags[at + LAG.lag],
        isImpossible: lags[at + LAG.isImpossible],
      };
      if (!byCamera.get(camera)?.push(lag)) byCamera.set(camera, [lag]);
    }
  }
  const offsets = new Map<number, number>();
  const offsetOf = (camera: number): number | undefined =>
    steadyOffset(
      byCamera.get(camera)!.filter(({ from, to }) => !offsets.has(from) && !offsets.has(to)),
      onTime.get(camera) ?? 0,
    );
  const suspects = [...byCamera]
    .filter(([camera, lags]) => lags.length >= FOR_EACH_ON_TIME * (onTime.get(camera) ?? 1))
    .map(([camera, lags]) => {
      lags.sort((a, b) => a.lag - b.lag || a.isImpossible - b.isImpossible);
      return { camera, size: Math.abs(offsetOf(camera) ?? 0) };
    });
  // The worst first: a part of its error shows at its neighbours, who are then judged without it.
  for (const { camera } of suspects.sort(
    (a, b) => b.size - a.size || compareText(nameOf(a.camera), nameOf(b.camera)),
  )) {
    const offset = offsetOf(camera);
    if (offset !== undefined) offsets.set(camera, offset);
  }
  return offsets;
}
