import { pack, unpackEach } from '../../../columns/block.js';
import { DoubleList, IntList } from '../../../columns/lists.js';
import { firstWhere } from '../../../columns/sort.js';
import { TextList, type Texts } from '../../../columns/texts.js';
import { kernel } from '../../../engine/engine.js';
import { JOURNEY_GAP, Network, type Sighting } from '../network.js';
import { splitKey } from '../read/plate.js';
import {
  acceptedFrom,
  type Explanation,
  explanationOf,
  fitAmong,
  lookAlike,
  outlineOf,
  shortenedHashes,
} from '../verdicts/lookalikes.js';
import { CONTEXT } from '../verdicts/verdict.js';
import type { CheckedTracks, NetworkParams } from './conflicts.js';
import { contextOf, Judge, type JudgeParams } from './suspects.js';
import { sightingAt, sightingsOf, type Tracks } from './tracks.js';

// A look-alike plate may be in any partition. So the few reads whose verdict it could change are put to
// all partitions as questions.

interface Questions {
  partition: number;
  block: number;
  /** The reads of vehicle `v` are `starts[v] .. starts[v + 1]`. */
  keys: Texts;
  starts: Int32Array;
  /** For each read: its number in its block; and its time, camera, x, y, looks, and fit among its own plate's. */
  numbers: Int32Array;
  values: Float64Array;
}

const VALUES = 6;

/** Reads that a look-alike explains. */
export interface Answers {
  block: number;
  /** Two a read: its own, and a hash of the look-alike's key. */
  numbers: Int32Array;
}

/** So many reads on each side show where a car was going. */
const NEIGHBOURS = 3;
/** So many reads on each side of a conflict are asked about, enough to show which of two plates is the real one. */
const ASKED = 150;

export const askQuestions = kernel<JudgeParams>(import.meta.url, 'askQuestions', (params) => {
  const judge = new Judge(params);
  return (task) => {
    let block = 0;
    for (const tracks of unpackEach<CheckedTracks>(task.blocks('tracks'))) {
      const [keys, starts, numbers, values] = [
        new TextList(),
        IntList.of(0),
        new IntList(),
        new DoubleList(),
      ];
      for (const { vehicle, step, judged } of judge.suspects(tracks, new Map())) {
        const [first, last] = [tracks.starts[vehicle], tracks.starts[vehicle + 1]];
        let asked = first;
        // A stray is a misread whatever the answer.
        for (const { at } of judged.filter(({ verdict }) => verdict === 'clone' || verdict === 'unclear')) {
          const [start, end] = contextOf(tracks, vehicle, at, step > 1 ? CONTEXT : ASKED);
          for (asked = Math.max(asked, start); asked < end; asked++) {
            const read = sightingAt(tracks, asked);
            const own = sightingsOf(
              tracks,
              Math.max(first, asked - NEIGHBOURS),
              Math.min(last, asked + NEIGHBOURS + 1),
            );
            numbers.push(asked);
            for (const value of [
              read.time,
              read.camera,
              read.x,
              read.y,
              read.looks,
              fitAmong(judge.network, read, own),
            ])
              values.push(value);
          }
        }
        if (asked === first) continue;
        keys.addFrom(tracks.keys, vehicle);
        starts.push(numbers.length);
      }
      const columns = {
        keys: keys.texts(),
        starts: starts.contents(),
        numbers: numbers.contents(),
        values: values.contents(),
      };
      if (keys.count > 0)
        task.emit(
          'questions',
          task.partition,
          pack<Questions>({ partition: task.partition, block, ...columns }),
        );
      block++;
    }
  };
});

interface Asker {
  readonly key: string;
  readonly plate: string;
  readonly questions: Questions;
  readonly vehicle: number;
}

function indexAskers(blocks: Uint8Array[]): Map<number, Asker[]> {
  const index = new Map<number, Asker[]>();
  for (const questions of unpackEach<Questions>(blocks)) {
    questions.keys.strings().forEach((key, vehicle) => {
      const asker = { key, plate: splitKey(key)[0], questions, vehicle };
      for (const hash of shortenedHashes(outlineOf(asker.plate))) {
        if (!index.get(hash)?.push(asker)) index.set(hash, [asker]);
      }
    });
  }
  return index;
}

/** The asker's reads that a vehicle with a look-alike plate explains. */
function explainedBy(
  network: Network,
  tracks: Tracks,
  rival: number,
  { questions, vehicle }: Asker,
): number[] {
  const { starts, numbers, values } = questions;
  const [first, last] = [tracks.starts[rival], tracks.starts[rival + 1]];
  const found: Record<Explanation, number[]> = { none: [], possible: [], likely: [] };
  for (let at = starts[vehicle]; at < starts[vehicle + 1]; at++) {
    const time = values[VALUES * at];
    const next = firstWhere(first, last, (other) => tracks.times[other] > time);
    const isNear = (other: number): boolean =>
      other >= first && other < last && Math.abs(tracks.times[other] - time) <= JOURNEY_GAP;
    if (!isNear(next - 1) && !isNear(next)) continue;
    const [camera, x, y, looks, ownFit] = values.subarray(VALUES * at + 1, VALUES * (at + 1));
    const read: Sighting = { time, camera, x, y, looks };
    const near = sightingsOf(tracks, Math.max(first, next - NEIGHBOURS), Math.min(last, next + NEIGHBOURS));
    found[explanationOf(network, read, ownFit, near, last - first)].push(numbers[at]);
  }
  return acceptedFrom(found.likely.length, last - first).flatMap((kind) => found[kind]);
}

export const answerQuestions = kernel<NetworkParams>(
  import.meta.url,
  'answerQuestions',
  ({ roads, rule }, broadcast) => {
    const [network, index] = [new Network(roads, rule), indexAskers(broadcast('questions'))];
    return (task) => {
      const answers = new Map<Questions, IntList>();
      for (const tracks of unpackEach<CheckedTracks>(task.blocks('tracks'))) {
        for (let rival = 0; rival < tracks.keys.count; rival++) {
          // One read is no journey.
          if (tracks.starts[rival + 1] - tracks.starts[rival] < 2) continue;
          const key = tracks.keys.string(rival);
          const [plate] = splitKey(key);
          const askers = new Set<Asker>();
          for (const hash of shortenedHashes(outlineOf(plate)))
            index.get(hash)?.forEach((asker) => askers.add(asker));
          for (const asker of askers) {
            if (asker.key === key || !lookAlike(asker.plate, plate)) continue;
            for (const number of explainedBy(network, tracks, rival, asker)) {
              if (!answers.has(asker.questions)) answers.set(asker.questions, new IntList());
              answers.get(asker.questions)!.push(number);
              answers.get(asker.questions)!.push(tracks.keys.hash(rival));
            }
          }
        }
      }
      for (const [{ partition, block }, numbers] of answers)
        task.emit('answers', partition, pack<Answers>({ block, numbers: numbers.contents() }));
    };
  },
);
