import { unpackEach } from '../../../columns/block.js';
import { record } from '../../../columns/record.js';
import { SECOND } from '../../../columns/time/units.js';
import { kernel } from '../../../engine/engine.js';
import { CellSender } from '../../../table/cells.js';
import { differingLooks, UNSURE } from '../read/looks.js';
import type { CheckedParams } from '../scan/checked.js';
import type { CheckedTracks } from '../scan/conflicts.js';
import { RepeatedHours } from '../clocks/repeated-hours.js';
import { Track } from '../scan/track.js';
import { newSighting } from '../scan/tracks.js';
import { journeysOf } from './journeys.js';

export const DRIVES = 'drives';

/** One car's way from a camera to its next. `vehicle` is a hash, and `metres` is NaN if a position is not known. */
export const DRIVE = record({
  from: 'int32',
  to: 'int32',
  start: 'float64',
  time: 'float64',
  vehicle: 'int32',
  metres: 'float32',
});

export interface Listed {
  /** Those left out because the plate was on two cars at the time, or a read was in doubt. */
  readonly doubtful: number;
  /** By camera, its x and y. Of several, the least. */
  readonly places: Map<number, [x: number, y: number]>;
}

export function notePlace(places: Listed['places'], camera: number, x: number, y: number): void {
  const known = places.get(camera);
  if (x === x && (!known || (x - known[0] || y - known[1]) < 0)) places.set(camera, [x, y]);
}

/** By read, whether another of the plate's journeys was under way between the one before it and itself. */
function crossings(track: Track, journeys: readonly number[][]): Uint8Array {
  const isCrossed = new Uint8Array(track.count);
  for (const journey of journeys)
    journey.forEach((read, at) => (isCrossed[read] = Number(at > 0 && journey[at - 1] !== read - 1)));
  return isCrossed;
}

/** Sends each drive to the partition of the camera that it begins at. */
export const listDrives = kernel<CheckedParams & { gap: number; partitions: number }, Listed>(
  import.meta.url,
  'listDrives',
  (params) => {
    const [track, sender, repeatedHours] = [
      new Track(params, params.faulty),
      new CellSender(params.partitions),
      new RepeatedHours(params.zone),
    ];
    const [{ network }, from, to] = [track, newSighting(), newSighting()];
    return (task) => {
      const places: Listed['places'] = new Map();
      let doubtful = 0;
      sender.clear();
      for (const tracks of unpackEach<CheckedTracks>(task.blocks('tracks'))) {
        for (let vehicle = 0; vehicle < tracks.keys.count; vehicle++) {
          const { cameras } = track.load(tracks, tracks.starts[vehicle], tracks.starts[vehicle + 1]);
          const [journeys, hash] = [journeysOf(track, params.gap), tracks.keys.hash(vehicle)];
          const isCrossed = crossings(track, journeys);
          for (const journey of journeys) {
            for (let at = 1; at < journey.length; at++) {
              if (cameras[journey[at - 1]] === cameras[journey[at]]) continue;
              track.sighting(journey[at - 1], from);
              track.sighting(journey[at], to);
              const metres = network.distance(from, to);
              // The rule's slack lets a small error of a clock through.
              const isTooFast = metres > params.rule.topSpeed * (to.time - from.time + SECOND);
              const isOtherCar = from.looks !== to.looks && differingLooks([from], [to]).length > 1;
              if (
                isCrossed[journey[at]] ||
                (from.looks | to.looks) & UNSURE ||
                isOtherCar ||
                isTooFast ||
                repeatedHours.has(from.time) ||
                repeatedHours.has(to.time)
              ) {
                doubtful++;
                continue;
              }
              const buffer = sender.bufferFor(from.camera);
              const drive = buffer.extend(DRIVE.bytes);
              DRIVE.from.set(buffer.view, drive, from.camera);
              DRIVE.to.set(buffer.view, drive, to.camera);
              DRIVE.start.set(buffer.view, drive, from.time);
              DRIVE.time.set(buffer.view, drive, to.time - from.time);
              DRIVE.vehicle.set(buffer.view, drive, hash);
              DRIVE.metres.set(buffer.view, drive, metres);
              notePlace(places, from.camera, from.x, from.y);
              notePlace(places, to.camera, to.x, to.y);
            }
          }
        }
      }
      sender.emit(task, DRIVES);
      return { doubtful, places };
    };
  },
);
