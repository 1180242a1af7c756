import { pack } from '../../../columns/block.js';
import { ByteBuffer, mix, viewOf } from '../../../columns/bytes.js';
import { IntList } from '../../../columns/lists.js';
import { record } from '../../../columns/record.js';
import { pick } from '../../../columns/sort.js';
import { TextList, type Texts } from '../../../columns/texts.js';
import { kernel } from '../../../engine/engine.js';
import { RejectLog, type Tally } from '../../../table/rejects.js';
import { allBytes } from '../../../columns/workspace.js';
import { LagCollector, type Lags } from '../clocks/offsets.js';
import { placeOf } from '../conflict-rows.js';
import { Network, noteLeast, PLACE_HASHES, type NetworkParams } from '../network.js';
import { type CameraTally, hourOf } from '../clocks/faulty.js';
import { Track } from './track.js';
import { newSighting, sightingAt, type Tracks } from './tracks.js';
import { readTracks, type TrackParams } from './vehicles.js';

interface Conflicts {
  /** By conflict: its vehicle, and the later of its reads. */
  vehicleOf: Int32Array;
  laterReadOf: Int32Array;
}

export interface CheckedTracks extends Tracks, Conflicts {
  /** By read, if they have ids. */
  ids: Texts;
}

/** A conflict, as it counts against its two cameras. */
const HIT = record({
  vehicle: 'int32',
  from: 'int32',
  to: 'int32',
  hour: 'int32',
  gap: 'float64',
  needed: 'float64',
});

interface Survey extends Lags {
  readonly rejected: Tally;
  readonly vehicles: number;
  /** Those in which there are reads. */
  readonly hours: Set<number>;
  /** The cameras that saw vehicles, and how many each saw. */
  readonly seen: { cameras: Int32Array; counts: Int32Array };
  /** Repeats aside. */
  readonly hits: Uint8Array;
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

  take(): Survey['seen'] {
    const slots = this.touched.contents();
    const seen = { cameras: slots.map((slot) => slot - PLACE_HASHES), counts: pick(this.counts, slots) };
    for (const slot of slots) this.counts[slot] = 0;
    this.touched.length = 0;
    return seen;
  }
}

function conflictsIn(network: Network, tracks: Tracks): Conflicts {
  const { starts } = tracks;
  const [vehicles, reads, from, to] = [new IntList(), new IntList(), newSighting(), newSighting()];
  for (let vehicle = 0; vehicle + 1 < starts.length; vehicle++) {
    for (let at = starts[vehicle] + 1; at < starts[vehicle + 1]; at++) {
      if (!network.conflicts(sightingAt(tracks, at - 1, from), sightingAt(tracks, at, to))) continue;
      vehicles.push(vehicle);
      reads.push(at);
    }
  }
  return { vehicleOf: vehicles.contents(), laterReadOf: reads.contents() };
}

export const isSampled = ({ keys }: Tracks, vehicle: number, every: number): boolean =>
  every === 1 || (mix(keys.hash(vehicle)) >>> 0) % every === 0;

/** A plate with more conflicts is on a crowd of cars, or is no plate, and a sample shows as much as all. */
const CROWD = 10_000;
const SAMPLE = 2000;

/** Each vehicle that has conflicts, which are `first .. end`. Every `step`th of them is looked into. */
export function* suspectsIn({
  vehicleOf,
}: Conflicts): Generator<{ vehicle: number; first: number; end: number; step: number }> {
  for (let first = 0, end = 0; first < vehicleOf.length; first = end) {
    const vehicle = vehicleOf[first];
    while (end < vehicleOf.length && vehicleOf[end] === vehicle) end++;
    yield { vehicle, first, end, step: end - first > CROWD ? Math.ceil((end - first) / SAMPLE) : 1 };
  }
}

/** Puts each vehicle's reads in order, and applies the rule to each two in a row. */
export const findConflicts = kernel<TrackParams & NetworkParams & { sampleEvery: number }, Survey>(
  import.meta.url,
  'findConflicts',
  (params) => {
    const [network, counter] = [new Network(params.roads, params.rule), new SeenCounter(params.names.length)];
    const [track, ids] = [new Track(params), new TextList()];
    return (task) => {
      const lags = new LagCollector();
      const [hits, places] = [new ByteBuffer(), new Map<number, string>()];
      const [hours, rejects] = [new Set<number>(), new RejectLog(task, params.listRejects)];
      let vehicles = 0;
      for (const { tracks, ids: allIds } of readTracks(task, params, rejects)) {
        const { starts, cameras, keys } = tracks;
        for (let vehicle = 0; vehicle < keys.count; vehicle++) {
          const [start, end] = [starts[vehicle], starts[vehicle + 1]];
          counter.addVehicle(cameras, start, end);
          if (end - start > 2 && isSampled(tracks, vehicle, params.sampleEvery))
            lags.add(track.load(tracks, start, Math.min(end, start + CROWD)));
        }
        const [conflicts, view] = [conflictsIn(network, tracks), viewOf(allBytes())];
        addHours(hours, tracks.times);
        ids.clear();
        for (let read = 0; allIds && read < cameras.length; read++)
          ids.add(view, allIds.starts[read], allIds.ends[read]);
        const pairs = new Set<number>();
        for (const { vehicle, first, end, step } of suspectsIn(conflicts)) {
          for (let conflict = first, lastHour = NaN; conflict < end; conflict += step) {
            const at = conflicts.laterReadOf[conflict];
            for (const read of [at - 1, at])
              if (cameras[read] < 0) noteLeast(places, cameras[read], placeOf([], sightingAt(tracks, read)));
            const hour = hourOf(tracks.times[at]);
            if (hour !== lastHour) pairs.clear();
            lastHour = hour;
            if (pairs.size === pairs.add(cameras[at - 1] * 2 ** 22 + cameras[at]).size) continue;
            const hit = hits.extend(HIT.bytes);
            HIT.vehicle.set(hits.view, hit, vehicles + vehicle);
            HIT.from.set(hits.view, hit, cameras[at - 1]);
            HIT.to.set(hits.view, hit, cameras[at]);
            HIT.hour.set(hits.view, hit, hour);
            HIT.gap.set(hits.view, hit, tracks.times[at] - tracks.times[at - 1]);
            HIT.needed.set(
              hits.view,
              hit,
              network.leastTime(sightingAt(tracks, at - 1), sightingAt(tracks, at)) - params.rule.slack,
            );
          }
        }
        task.emit(
          'tracks',
          task.partition,
          pack<CheckedTracks>({ ...tracks, ...conflicts, ids: ids.texts() }),
        );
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
        ...lags.take(),
      };
    };
  },
);

function addHours(hours: Set<number>, times: Float64Array): void {
  for (let at = 0, last = NaN; at < times.length; at++)
    if (hourOf(times[at]) !== last) hours.add((last = hourOf(times[at])));
}

export function tallyCameras(surveys: readonly Survey[], names: readonly string[]): CameraTally[] {
  const tallies = new Map<number, { seen: number; conflicts: number[] }>();
  const places = new Map<number, string>();
  let firstVehicle = 0;
  for (const { vehicles, seen, hits, places: own } of surveys) {
    seen.cameras.forEach((camera, at) => {
      if (!tallies.has(camera)) tallies.set(camera, { seen: 0, conflicts: [] });
      tallies.get(camera)!.seen += seen.counts[at];
    });
    for (let at = 0, view = viewOf(hits); at < hits.length; at += HIT.bytes) {
      const [plate, hour] = [firstVehicle + HIT.vehicle.get(view, at), HIT.hour.get(view, at)];
      const [from, to] = [HIT.from.get(view, at), HIT.to.get(view, at)];
      const [gap, needed] = [HIT.gap.get(view, at), HIT.needed.get(view, at)];
      tallies.get(from)!.conflicts.push(plate, to, hour, -gap, needed);
      tallies.get(to)!.conflicts.push(plate, from, hour, gap, needed);
    }
    for (const [hash, place] of own) noteLeast(places, hash, place);
    firstVehicle += vehicles;
  }
  return Array.from(tallies, ([camera, tally]) => ({
    camera,
    name: names[camera] ?? places.get(camera) ?? '',
    ...tally,
  }));
}
