import { isFaulty } from '../clocks/faulty.js';

interface Counts {
  seen: number;
  hit: number;
  /** The plates that conflicted here last, so that one clone is not counted again and again. */
  readonly plates: string[];
}

const REMEMBERED_PLATES = 16;
/** A camera's counts are halved at so many reads, so that a repair shows. */
const HALVED_AT = 4000;

/** Which cameras have lately conflicted for many plates. */
export class CameraWatch {
  private readonly cameras = new Map<number, Counts>();
  private seen = 0;
  private hit = 0;

  noteRead(camera: number): void {
    let counts = this.cameras.get(camera);
    if (!counts) this.cameras.set(camera, (counts = { seen: 0, hit: 0, plates: [] }));
    this.seen++;
    if (++counts.seen < HALVED_AT) return;
    this.seen -= counts.seen /= 2;
    this.hit -= counts.hit /= 2;
  }

  noteConflict(key: string, a: number, b: number): void {
    // A camera is not blamed for conflicts with one that is known to be wrong, unless it is the worse.
    const isExcused = (own: number, other: number): boolean =>
      this.isFaulty(other) && this.shareOf(other) > this.shareOf(own);
    for (const camera of [...(isExcused(a, b) ? [] : [a]), ...(isExcused(b, a) ? [] : [b])]) {
      const counts = this.cameras.get(camera);
      if (!counts || counts.plates.includes(key)) continue;
      if (counts.plates.push(key) > REMEMBERED_PLATES) counts.plates.shift();
      counts.hit++;
      this.hit++;
    }
  }

  readonly isFaulty = (camera: number): boolean => {
    const counts = this.cameras.get(camera);
    return counts !== undefined && isFaulty(counts.hit, counts.seen, this.hit / this.seen);
  };

  private shareOf(camera: number): number {
    const { hit = 0, seen = 1 } = this.cameras.get(camera) ?? {};
    return hit / seen;
  }
}
