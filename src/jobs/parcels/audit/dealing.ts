import Flatbush from 'flatbush';
import type { Box } from '../../../geo/geometry.js';

/** Which task audits each feature of the patches. */
export type Dealing = readonly number[];

/**
 * Patches that lie together go to one task, so that a parcel under several is mostly sent and decoded once.
 * `patchOf` has the patch of each feature, and the features of one patch stay together.
 */
export function dealOut(boxes: readonly Box[], patchOf: readonly number[], tasks: number): Dealing {
  if (boxes.length === 0) return [];
  const tree = new Flatbush(boxes.length, 4);
  for (const box of boxes) tree.add(...box);
  tree.finish();
  // A search gives them a branch of the tree at a time.
  const taskOf = new Map<number, number>();
  tree.search(-Infinity, -Infinity, Infinity, Infinity).forEach((feature, place) => {
    if (!taskOf.has(patchOf[feature]))
      taskOf.set(patchOf[feature], Math.floor((place * tasks) / boxes.length));
  });
  return patchOf.map((patch) => taskOf.get(patch)!);
}
