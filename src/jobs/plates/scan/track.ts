import { sortNearlySorted } from '../../../columns/sort.js';
import { metresEast, metresNorth } from '../../../geo/roads/lines.js';
import { faultsOf, type FaultyCamera } from '../clocks/faulty.js';
import { Network, type NetworkParams, PLACE_HASHES, type Sighting } from '../network.js';
import { newSighting, sightingAt, type Tracks } from './tracks.js';

/** The reads of one vehicle at a time, with clocks corrected, and without those of cameras that are wrong otherwise. */
export class Track {
  readonly network: Network;
  count = 0;
  /** In time order: each read's number in its block, its time, its camera and looks, and its metres east and north. */
  reads = new Int32Array(0);
  times = new Float64Array(0);
  cameras = new Int32Array(0);
  looks = new Int32Array(0);
  private xs = new Float64Array(0);
  private ys = new Float64Array(0);
  private tracks!: Tracks;
  /** By camera, how far its clock is ahead. NaN if no steady amount mends it. */
  private readonly offsets: Float64Array;
  private readonly isFaulty: (read: Sighting) => boolean;
  private readonly pair = [newSighting(), newSighting()];

  constructor({ roads, rule }: NetworkParams, faulty: readonly FaultyCamera[] = []) {
    this.network = new Network(roads, rule);
    this.offsets = new Float64Array(
      PLACE_HASHES + faulty.reduce((most, { camera }) => Math.max(most, camera + 1), 0),
    );
    for (const { camera, offset = NaN } of faulty) this.offsets[PLACE_HASHES + camera] = offset;
    this.isFaulty = faultsOf(faulty);
  }

  /** The read, with its time corrected. That is NaN if it cannot be. */
  correct(read: Sighting): Sighting {
    const offset = this.offsetOf(read.camera);
    if (offset === offset) read.time -= offset;
    else if (this.isFaulty(read)) read.time = NaN;
    return read;
  }

  /** Takes the reads `start .. end` of a block, or those that pass a test. */
  load(tracks: Tracks, start: number, end: number, isWanted?: (read: number) => boolean): this {
    if (this.reads.length < end - start) this.grow(2 * (end - start));
    const { reads, times } = this;
    this.tracks = tracks;
    let [count, isSorted] = [0, true];
    for (let read = start; read < end; read++) {
      const time = this.timeOf(read);
      if (time !== time || isWanted?.(read) === false) continue;
      if (count > 0 && time < times[count - 1]) isSorted = false;
      reads[count] = read;
      times[count++] = time;
    }
    if (!isSorted) {
      sortNearlySorted(reads, 0, count, (a, b) => this.timeOf(a) - this.timeOf(b) || a - b);
      for (let at = 0; at < count; at++) times[at] = this.timeOf(reads[at]);
    }
    this.count = count;
    this.place();
    return this;
  }

  /** Of the metres between two reads, measured on a plane. NaN if a position is not known. */
  squareBetween(a: number, b: number): number {
    const dx = this.xs[a] - this.xs[b];
    const dy = this.ys[a] - this.ys[b];
    return dx * dx + dy * dy;
  }

  sighting(at: number, into = newSighting()): Sighting {
    sightingAt(this.tracks, this.reads[at], into).time = this.times[at];
    return into;
  }

  /** `a` is not later than `b`. */
  conflicts(a: number, b: number): boolean {
    const { rule, roads } = this.network;
    const reach = 0.9 * rule.topSpeed * (this.times[b] - this.times[a] + rule.slack);
    if (roads.sections.length === 0 && this.squareBetween(a, b) < reach * reach) return false;
    const [from, to] = [this.sighting(a, this.pair[0]), this.sighting(b, this.pair[1])];
    return this.network.conflicts(from, to) && !this.network.isMerelyFast(from, to);
  }

  private offsetOf(camera: number): number {
    return PLACE_HASHES + camera < this.offsets.length ? this.offsets[PLACE_HASHES + camera] : 0;
  }

  private timeOf(read: number): number {
    const offset = this.offsetOf(this.tracks.cameras[read]);
    if (offset === offset) return this.tracks.times[read] - offset;
    return this.correct(sightingAt(this.tracks, read, this.pair[0])).time;
  }

  private place(): void {
    const { tracks, network, reads, cameras, looks, xs, ys, count } = this;
    const [hasOwn, hasLooks, { planar }] = [tracks.xs.length > 0, tracks.looks.length > 0, network.roads];
    const north = metresNorth(planar);
    for (let at = 0, east = NaN; at < count; at++) {
      const read = reads[at];
      const camera = (cameras[at] = tracks.cameras[read]);
      const y = hasOwn ? tracks.ys[read] : network.ys[camera];
      if (east !== east) east = metresEast(planar, y);
      xs[at] = east * (hasOwn ? tracks.xs[read] : network.xs[camera]);
      ys[at] = north * y;
      looks[at] = hasLooks ? tracks.looks[read] : 0;
    }
  }

  private grow(size: number): void {
    [this.reads, this.cameras, this.looks] = [0, 0, 0].map(() => new Int32Array(size));
    [this.times, this.xs, this.ys] = [0, 0, 0].map(() => new Float64Array(size));
  }
}
