import { pack } from '../../../columns/block.js';
import { viewOf } from '../../../columns/bytes.js';
import { IntList } from '../../../columns/lists.js';
import { TextList, type Texts } from '../../../columns/texts.js';
import { kernel } from '../../../engine/engine.js';
import { RejectLog, type Tally } from '../../../table/rejects.js';
import { allBytes } from '../../../columns/workspace.js';
import { placeOf } from '../conflict-rows.js';
import { Network, PLACE_HASHES, type Roads } from '../network.js';
import type { Rule } from '../options.js';
import { type CameraTally, hourOf } from '../verdicts/cameras.js';
import { newSighting, sightingAt, type Tracks } from './tracks.js';
import { readTracks, type TrackParams } from './vehicles.js';

export interface CheckedTracks extends Tracks {
  /** Two numbers a conflict: its vehicle, and the later of its reads. */
  conflicts: Int32Array;
  /** Two a conflict, if reads have ids. */
  ids: Texts;
}

export interface NetworkParams {
  readonly roads: Roads;
  readonly rule: Rule;
}

interface Survey {
  readonly rejected: Tally;
  readonly vehicles: number;
  /** Those in which there are reads. */
  readonly hours: Set<number>;
  /** Two numbers a camera: its own, and how many vehicles it saw. */
  readonly seen: Int32Array;
  /** Four numbers a conflict, repeats aside: its vehicle, its two cameras, and its hour. */
  readonly hits: Int32Array;
  /** The least position of each hash that stands for a camera in those. */
  readonly places: Map<number, string>;
}

/** Counts the vehicles that each camera sees. It is too large to make for each task. */
class SeenCounter {
  private readonly counts: Int32Array;
  private readonly latest: Int32Array;
  private readonly touched = new IntList();
  private vehicle = 0;

  constructor(cameras: number) {
    [this.counts, this.latest] = [0, 0].map(() => new Int32Array(PLACE_HASHES + cameras));
  }

  addVehicle(cameras: Int32Array, start: number, end: number): void {
    const { counts, latest } = this;
    const vehicle = ++this.vehicle;
    for (let at = start; at < end; at++) {
      const slot = cameras[at] + PLACE_HASHES;
      if (counts[slot] === 0) this.touched.push(slot);
      counts[slot] += +(latest[slot] !== vehicle);
      latest[slot] = vehicle;
    }
  }

  take(): Int32Array {
    const seen = Int32Array.from(
      [...this.touched.contents()].flatMap((slot) => [slot - PLACE_HASHES, this.counts[slot]]),
    );
    for (const slot of this.touched.contents()) this.counts[slot] = 0;
    this.touched.length = 0;
    return seen;
  }
}

function conflictsIn(network: Network, tracks: Tracks): Int32Array {
  const { starts } = tracks;
  const [conflicts, from, to] = [new IntList(), newSighting(), newSighting()];
  for (let vehicle = 0; vehicle + 1 < starts.length; vehicle++) {
    for (let at = starts[vehicle] + 1; at < starts[vehicle + 1]; at++) {
      if (!network.conflicts(sightingAt(tracks, at - 1, from), sightingAt(tracks, at, to))) continue;
      conflicts.push(vehicle);
      conflicts.push(at);
    }
  }
  return conflicts.contents();
}

/** A plate with more conflicts is on a crowd of cars, or is no plate, and a sample shows as much as all. */
const CROWD = 10_000;
const SAMPLE = 2000;

/** Each vehicle that has conflicts, which are `first .. end`. Every `step`th of them is weighed. */
export function* suspectsIn(
  conflicts: Int32Array,
): Generator<{ vehicle: number; first: number; end: number; step: number }> {
  for (let first = 0, end = 0; 2 * first < conflicts.length; first = end) {
    const vehicle = conflicts[2 * first];
    while (2 * end < conflicts.length && conflicts[2 * end] === vehicle) end++;
    yield { vehicle, first, end, step: end - first > CROWD ? Math.ceil((end - first) / SAMPLE) : 1 };
  }
}

/** Puts each vehicle's reads in order, and applies the rule to each two in a row. */
export const findConflicts = kernel<TrackParams & NetworkParams, Survey>(
  import.meta.url,
  'findConflicts',
  (params) => {
    const [network, counter] = [new Network(params.roads, params.rule), new SeenCounter(params.names.length)];
    return (task) => {
      const [hits, places] = [new IntList(), new Map<number, string>()];
      const [hours, rejects] = [new Set<number>(), new RejectLog(task, params.listRejects)];
      let vehicles = 0;
      for (const { tracks, ids: allIds } of readTracks(task, params, rejects)) {
        const { starts, cameras, keys } = tracks;
        for (let vehicle = 0; vehicle < keys.count; vehicle++)
          counter.addVehicle(cameras, starts[vehicle], starts[vehicle + 1]);
        const [conflicts, ids, view] = [conflictsIn(network, tracks), new TextList(), viewOf(allBytes())];
        addHours(hours, tracks.times);
        for (let i = 1; allIds && i < conflicts.length; i += 2) {
          for (let read = conflicts[i] - 1; read <= conflicts[i]; read++)
            ids.add(view, allIds.starts[read], allIds.ends[read]);
        }
        const pairs = new Set<number>();
        for (const { vehicle, first, end, step } of suspectsIn(conflicts)) {
          for (let conflict = first; conflict < end; conflict += step) {
            const at = conflicts[2 * conflict + 1];
            for (const read of [at - 1, at])
              if (cameras[read] < 0) notePlace(places, cameras[read], placeOf([], sightingAt(tracks, read)));
            const hour = hourOf(tracks.times[at]);
            if (conflict === first || hour !== hits.values[hits.length - 1]) pairs.clear();
            if (pairs.size < pairs.add(cameras[at - 1] * 2 ** 22 + cameras[at]).size)
              for (const value of [vehicles + vehicle, cameras[at - 1], cameras[at], hour]) hits.push(value);
          }
        }
        task.emit('tracks', task.partition, pack<CheckedTracks>({ ...tracks, conflicts, ids: ids.texts() }));
        task.commit();
        vehicles += keys.count;
      }
      return {
        rejected: rejects.finish(),
        vehicles,
        hours,
        seen: counter.take(),
        hits: hits.contents().slice(),
        places,
      };
    };
  },
);

function addHours(hours: Set<number>, times: Float64Array): void {
  for (let at = 0, last = NaN; at < times.length; at++)
    if (hourOf(times[at]) !== last) hours.add((last = hourOf(times[at])));
}

function notePlace(places: Map<number, string>, hash: number, place: string): void {
  if (!(places.get(hash)! <= place)) places.set(hash, place);
}

export function tallyCameras(surveys: readonly Survey[], names: readonly string[]): CameraTally[] {
  const [tallies, places] = [
    new Map<number, { seen: number; conflicts: number[] }>(),
    new Map<number, string>(),
  ];
  let firstVehicle = 0;
  for (const { vehicles, seen, hits, places: own } of surveys) {
    for (let at = 0; at < seen.length; at += 2) {
      if (!tallies.has(seen[at])) tallies.set(seen[at], { seen: 0, conflicts: [] });
      tallies.get(seen[at])!.seen += seen[at + 1];
    }
    for (let at = 0; at < hits.length; at += 4) {
      tallies.get(hits[at + 1])!.conflicts.push(firstVehicle + hits[at], hits[at + 2], hits[at + 3]);
      tallies.get(hits[at + 2])!.conflicts.push(firstVehicle + hits[at], hits[at + 1], hits[at + 3]);
    }
    for (const [hash, place] of own) notePlace(places, hash, place);
    firstVehicle += vehicles;
  }
  return Array.from(tallies, ([camera, tally]) => ({
    camera,
    name: names[camera] ?? places.get(camera) ?? '',
    ...tally,
  }));
}
