import { pack, unpackEach } from '../../../columns/block.js';
import { ByteBuffer, viewOf } from '../../../columns/bytes.js';
import { IntList } from '../../../columns/lists.js';
import { record } from '../../../columns/record.js';
import { firstWhere } from '../../../columns/sort.js';
import { TextList, type Texts } from '../../../columns/texts.js';
import { kernel } from '../../../engine/engine.js';
import { JOURNEY_GAP, type Sighting } from '../network.js';
import { areOneLook } from '../read/looks.js';
import { splitKey } from '../read/plate.js';
import {
  acceptedFrom,
  type Explanation,
  explanationOf,
  fitAmong,
  isMuddy,
  lookAlike,
  outlineOf,
  shortenedHashes,
} from '../verdicts/lookalikes.js';
import type { CheckedParams } from './checked.js';
import { type CheckedTracks, suspectsIn } from './conflicts.js';
import { ConflictJudge, Judge, type JudgeParams, LEAST_SCORE } from './suspects.js';
import { Track } from './track.js';
import { sightingAt, type Tracks } from './tracks.js';

// A look-alike plate may be in any partition. So the few reads whose verdict or score it could change are put to
// all partitions as questions.

/** A read, with its number in its block, and how well it fits among its own plate's. */
const QUESTION = record({
  number: 'int32',
  time: 'float64',
  camera: 'int32',
  x: 'float64',
  y: 'float64',
  looks: 'int32',
  ownFit: 'float64',
});

function addQuestion(to: ByteBuffer, number: number, read: Sighting, ownFit: number): void {
  const at = to.extend(QUESTION.bytes);
  QUESTION.number.set(to.view, at, number);
  QUESTION.ownFit.set(to.view, at, ownFit);
  QUESTION.time.set(to.view, at, read.time);
  QUESTION.camera.set(to.view, at, read.camera);
  QUESTION.x.set(to.view, at, read.x);
  QUESTION.y.set(to.view, at, read.y);
  QUESTION.looks.set(to.view, at, read.looks);
}

interface Questions {
  partition: number;
  block: number;
  /** The questions of vehicle `v` are the bytes `starts[v] .. starts[v + 1]` of `reads`. */
  keys: Texts;
  starts: Int32Array;
  reads: Uint8Array;
}

/** Reads that a look-alike explains. */
export interface Answers {
  block: number;
  reads: Int32Array;
  /** For each, a hash of the look-alike's key. */
  rivals: Int32Array;
}

/** So many reads on each side show where a car was going. */
const NEIGHBOURS = 3;
/** The vehicles of a block that score well before look-alikes have answered. */
export interface Suspects {
  block: number;
  vehicles: Int32Array;
}

/** By vehicle: all that was weighed of a suspect, and the reads of conflicts that nothing else explains. */
function readsToAsk(
  judge: Judge,
  conflicts: ConflictJudge,
  tracks: CheckedTracks,
  suspects: IntList,
): Map<number, Set<number>> {
  const asked = new Map<number, Set<number>>();
  for (let vehicle = 0; vehicle < tracks.keys.count; vehicle++) {
    const stretch = judge.stretchOf(tracks, vehicle);
    if (!stretch || judge.weigh(tracks, vehicle, stretch, new Map()).score < LEAST_SCORE) continue;
    suspects.push(vehicle);
    asked.set(vehicle, new Set(judge.track.reads.subarray(0, judge.track.count)));
  }
  for (const { vehicle, first, end, step } of suspectsIn(tracks)) {
    for (let conflict = first; conflict < end; conflict += step) {
      const at = tracks.laterReadOf[conflict];
      if (conflicts.byClocks(tracks, at) || conflicts.hasStray(tracks, vehicle, at)) continue;
      asked.set(vehicle, (asked.get(vehicle) ?? new Set<number>()).add(at - 1).add(at));
    }
  }
  return asked;
}

/** Those on each side of a place in a vehicle's reads, with their clocks corrected. */
function readsAround(track: Track, tracks: Tracks, vehicle: number, at: number): Sighting[] {
  const [start, end] = [
    Math.max(tracks.starts[vehicle], at - NEIGHBOURS),
    Math.min(tracks.starts[vehicle + 1], at + NEIGHBOURS + 1),
  ];
  track.load(tracks, start, end);
  return Array.from({ length: track.count }, (_, own) => track.sighting(own));
}

export const askQuestions = kernel<JudgeParams>(import.meta.url, 'askQuestions', (params) => {
  const [judge, conflicts] = [new Judge(params), new ConflictJudge(params)];
  const { track } = judge;
  return (task) => {
    const { partition } = task;
    let block = 0;
    for (const tracks of unpackEach<CheckedTracks>(task.blocks('tracks'))) {
      const [keys, starts, reads, suspects] = [
        new TextList(),
        IntList.of(0),
        new ByteBuffer(),
        new IntList(),
      ];
      for (const [vehicle, asked] of readsToAsk(judge, conflicts, tracks, suspects)) {
        for (const at of asked) {
          const read = track.correct(sightingAt(tracks, at));
          addQuestion(
            reads,
            at,
            read,
            fitAmong(track.network, read, readsAround(track, tracks, vehicle, at)),
          );
        }
        keys.addFrom(tracks.keys, vehicle);
        starts.push(reads.length);
      }
      const columns = { keys: keys.texts(), starts: starts.contents(), reads: reads.contents() };
      if (keys.count > 0)
        task.emit('questions', partition, pack<Questions>({ partition, block, ...columns }));
      task.emit('suspects', partition, pack<Suspects>({ block: block++, vehicles: suspects.contents() }));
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

/** The asker's reads that a vehicle with a look-alike plate explains, as `Explained` numbers them. */
function explainedBy(track: Track, tracks: Tracks, rival: number, { questions, vehicle }: Asker): number[] {
  const [{ starts }, view] = [questions, viewOf(questions.reads)];
  const [first, last] = [tracks.starts[rival], tracks.starts[rival + 1]];
  const found: Record<Explanation, number[]> = { none: [], possible: [], likely: [] };
  const accepted = (): number[] =>
    acceptedFrom(found.likely.length, last - first).flatMap((kind) => found[kind]);
  /** Those of which the time does not say that they are another car's. */
  const open: number[] = [];
  for (let at = starts[vehicle]; at < starts[vehicle + 1]; at += QUESTION.bytes) {
    const time = QUESTION.time.get(view, at);
    const next = firstWhere(first, last, (other) => tracks.times[other] > time);
    const isNear = (other: number): boolean =>
      other >= first && other < last && Math.abs(tracks.times[other] - time) <= JOURNEY_GAP;
    if (!isNear(next - 1) && !isNear(next)) {
      open.push(at);
      continue;
    }
    const read: Sighting = {
      time,
      camera: QUESTION.camera.get(view, at),
      x: QUESTION.x.get(view, at),
      y: QUESTION.y.get(view, at),
      looks: QUESTION.looks.get(view, at),
    };
    const near = readsAround(track, tracks, rival, next);
    const explanation = explanationOf(track.network, read, QUESTION.ownFit.get(view, at), near, last - first);
    found[explanation].push(QUESTION.number.get(view, at));
    if (explanation === 'possible') open.push(at);
  }
  if (isMuddy(found.likely.length, 0, last - first)) {
    const [cameras, looks] = [
      new Set(tracks.cameras.subarray(first, last)),
      tracks.looks.subarray(first, last),
    ];
    const isUsual = (at: number): boolean => {
      const own = QUESTION.looks.get(view, at);
      return (
        cameras.has(QUESTION.camera.get(view, at)) ||
        looks.filter((look) => areOneLook(look, own)).length > looks.length / 2
      );
    };
    const all = [...found.likely, ...open.filter(isUsual).map((at) => QUESTION.number.get(view, at))];
    if (isMuddy(found.likely.length, all.length, last - first))
      return [...accepted(), ...all.map((read) => ~read)];
  }
  return accepted();
}

export const answerQuestions = kernel<CheckedParams>(
  import.meta.url,
  'answerQuestions',
  (params, broadcast) => {
    const [track, index] = [new Track(params, params.faulty), indexAskers(broadcast('questions'))];
    return (task) => {
      const answers = new Map<Questions, { reads: IntList; rivals: IntList }>();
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
            for (const number of explainedBy(track, tracks, rival, asker)) {
              let found = answers.get(asker.questions);
              if (!found)
                answers.set(asker.questions, (found = { reads: new IntList(), rivals: new IntList() }));
              found.reads.push(number);
              found.rivals.push(tracks.keys.hash(rival));
            }
          }
        }
      }
      for (const [{ partition, block }, { reads, rivals }] of answers)
        task.emit(
          'answers',
          partition,
          pack<Answers>({ block, reads: reads.contents(), rivals: rivals.contents() }),
        );
    };
  },
);
