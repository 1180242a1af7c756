import { deserialize, serialize } from 'node:v8';
import { unpackEach } from '../../../columns/block.js';
import { kernel, type Task } from '../../../engine/engine.js';
import { type Case, caseOf } from './cases.js';
import type { CheckedTracks } from './conflicts.js';
import type { Answers, Suspects } from './questions.js';
import { type Explained, Judge, type JudgeParams, LEAST_SCORE } from './suspects.js';

/** Each of a task's blocks, with its number and what look-alikes explain of it. */
export function* explainedBlocks(
  task: Task,
): Generator<[tracks: CheckedTracks, block: number, explained: Explained]> {
  const answers = [...unpackEach<Answers>(task.blocks('answers'))];
  let block = 0;
  for (const tracks of unpackEach<CheckedTracks>(task.blocks('tracks'))) {
    const explained = new Map<number, number[]>();
    for (const { reads, rivals } of answers.filter((some) => some.block === block))
      reads.forEach((read, at) => explained.set(read, [...(explained.get(read) ?? []), rivals[at]]));
    yield [tracks, block++, explained];
  }
}

/** Scores the suspects again, now that look-alikes have answered. Returns the scores. */
export const weighSuspects = kernel<JudgeParams, number[]>(import.meta.url, 'weighSuspects', (params) => {
  const judge = new Judge(params);
  return (task) => {
    const [suspects, scores] = [[...unpackEach<Suspects>(task.blocks('suspects'))], [] as number[]];
    for (const [tracks, block, explained] of explainedBlocks(task)) {
      const cases: Case[] = [];
      for (const vehicle of suspects.find((some) => some.block === block)?.vehicles ?? []) {
        const scored = judge.weigh(tracks, vehicle, judge.stretchOf(tracks, vehicle)!, explained);
        if (scored.score < LEAST_SCORE) continue;
        scores.push(scored.score);
        cases.push(caseOf(judge, tracks, vehicle, scored, params.zone));
      }
      task.emit('weighed', task.partition, [serialize(cases)]);
    }
    return scores;
  };
});

/** By block, the plates that may be cases. */
export const weighedIn = (task: Task): Case[][] =>
  Array.from(task.blocks('weighed'), (block) => deserialize(block) as Case[]);
