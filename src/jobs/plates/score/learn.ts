import { unpackEach } from '../../../columns/block.js';
import { combine, mix } from '../../../columns/bytes.js';
import { DoubleList } from '../../../columns/lists.js';
import { sum } from '../../../columns/sort.js';
import { SECOND } from '../../../columns/time/units.js';
import { type Dataset, kernel } from '../../../engine/engine.js';
import type { Run } from '../../../run/run.js';
import { Network, type Sighting } from '../network.js';
import type { CheckedParams } from '../scan/checked.js';
import { type CheckedTracks, isSampled } from '../scan/conflicts.js';
import { Track } from '../scan/track.js';
import { countLooks, type LookCounts, type LookModel, lookModelOf, noLookCounts } from './looks.js';
import { binOf, BINS, CLASSES, classOf, keyOfStep, type StepModel, stepModelOf } from './steps.js';

// How ordinary cars drive and are seen, learned from the input itself. Clones are too few to alter it.

export interface Traffic {
  readonly steps: StepModel;
  readonly looks: LookModel[];
}

/** A plate with fewer reads may be nothing but misreads, and one with more is on a crowd of cars. */
const [LEAST_READS, MOST_READS] = [4, 10_000];
/** About so many reads show how far apart two cars are by chance. */
const PLACES = 500;

/** The steps that a vehicle gives to the counts, each once. It leaves the vehicle's reads in the track. */
export function learnedSteps(
  track: Track,
  tracks: CheckedTracks,
  vehicle: number,
  sampleEvery: number,
): Set<number> {
  const [start, end, steps] = [tracks.starts[vehicle], tracks.starts[vehicle + 1], new Set<number>()];
  if (end - start < LEAST_READS || end - start > MOST_READS || !isSampled(tracks, vehicle, sampleEvery))
    return steps;
  track.load(tracks, start, end);
  for (let at = 1; at < track.count; at++) steps.add(keyOfStep(track, at - 1, at));
  return steps;
}

interface Counted {
  readonly byDistance: Float64Array;
  readonly keys: Float64Array;
  readonly places: Sighting[];
  readonly looks: LookCounts[];
}

export const countTraffic = kernel<CheckedParams & { placeEvery: number }, Counted>(
  import.meta.url,
  'countTraffic',
  (params) => {
    const track = new Track(params, params.faulty);
    return (task) => {
      const [byDistance, keys, places, looks] = [
        new Float64Array(CLASSES * BINS),
        new DoubleList(),
        [] as Sighting[],
        noLookCounts(),
      ];
      for (const tracks of unpackEach<CheckedTracks>(task.blocks('tracks'))) {
        for (let vehicle = 0; vehicle < tracks.keys.count; vehicle++) {
          const steps = learnedSteps(track, tracks, vehicle, params.sampleEvery);
          if (steps.size === 0) continue;
          for (const key of steps) keys.push(key);
          for (let at = 0, hash = tracks.keys.hash(vehicle); at < track.count; at++) {
            if ((mix(combine(hash, (track.times[at] / SECOND) | 0)) >>> 0) % params.placeEvery === 0)
              places.push(track.sighting(at));
            if (at > 0)
              byDistance[
                classOf(track.times[at] - track.times[at - 1]) * BINS + binOf(track.squareBetween(at - 1, at))
              ]++;
          }
          if (tracks.looks.length > 0) countLooks(looks, track);
        }
      }
      return { byDistance, keys: keys.contents().slice(), places, looks };
    };
  },
);

export async function learnTraffic(run: Run, params: CheckedParams, tracks: Dataset): Promise<Traffic> {
  const placeEvery = Math.max(1, Math.ceil(run.ledger.kept / params.sampleEvery / PLACES));
  const { results } = await run.engine.group(
    'traffic',
    countTraffic,
    { ...params, placeEvery },
    { inputs: { tracks } },
  );
  const [byDistance, byChance] = [new Float64Array(CLASSES * BINS), new Float64Array(BINS)];
  const keys = new Float64Array(sum(results.map((counted) => counted.keys.length)));
  let filled = 0;
  for (const counted of results) {
    counted.byDistance.forEach((count, at) => (byDistance[at] += count));
    keys.set(counted.keys, filled);
    filled += counted.keys.length;
  }
  const [network, places] = [
    new Network(params.roads, params.rule),
    results.flatMap((counted) => counted.places),
  ];
  places.forEach((place, at) => {
    for (let other = 0; other < at; other++) byChance[binOf(network.distance(place, places[other]) ** 2)]++;
  });
  return {
    steps: stepModelOf({ byDistance, byChance, keys: keys.sort() }),
    looks: lookModelOf(results.map(({ looks }) => looks)),
  };
}
