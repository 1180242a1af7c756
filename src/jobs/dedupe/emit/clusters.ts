import { pack, unpackEach } from '../../../columns/block.js';
import { Components } from '../../../columns/components.js';
import { sequence } from '../../../columns/sort.js';
import { kernel, type Task } from '../../../engine/engine.js';
import type { Links } from './links.js';
import { reported, type Rule, squaredDistance } from '../join/rule.js';

/** The rows of a piece. */
export interface ClusterNumbers {
  /** Each row's cluster from 1. That is negative in duplicates: the rows after the first, unless they are spared. */
  numbers: Int32Array;
  /** 1 where the cluster has other rows. */
  isShared: Uint8Array;
}

export interface ClusterFacts {
  readonly clusters: number;
  readonly duplicates: number;
  readonly largest: number;
  /** For a report: how many have several rows, and the largest of those. */
  readonly shared: number;
  readonly top: [cluster: number, size: number][];
  /** How many clusters are much wider than the distance, and the widest of them. */
  readonly wide: number;
  readonly widest: { cluster: number; size: number; width: number };
}

/** A cluster this many times as wide as the distance is held together by a chain. */
export const WIDE = 3;

interface ClusterParams {
  readonly rule: Rule;
  /** How many go in `top`. */
  readonly listed: number;
  /** So many rows at the start count as no duplicates, in whatever cluster. */
  readonly spared: number;
  /** For each source, where each piece's rows begin, and then where the last ends. */
  readonly pieceRows: readonly (readonly number[])[];
}

/**
 * The width of each cluster that has enough rows to be wide: from the row that is farthest from its
 * first, to the row that is farthest from that. The true width is between that and twice that.
 */
function widthsOf(task: Task, rule: Rule, numbers: Int32Array, sizes: Int32Array): Map<number, number> {
  const { dimensions } = rule;
  const sweeps = new Map<number, { from: Float64Array; to: Float64Array; row: number; squared: number }>();
  const forEachPoint = (visit: (row: number, values: Float64Array, at: number) => void): void => {
    for (const { rows, values } of unpackEach<Links>(task.blocks('links')))
      rows.forEach(
        (row, i) => sizes[Math.abs(numbers[row])] > WIDE + 1 && visit(row, values, dimensions * i),
      );
  };
  forEachPoint((row, values, at) => {
    if (numbers[row] < 0) return;
    const point = (): Float64Array => values.slice(at, at + dimensions);
    sweeps.set(numbers[row], { from: point(), to: point(), row, squared: 0 });
  });
  for (let round = 0; round < 2; round++) {
    for (const sweep of sweeps.values()) {
      sweep.from.set(sweep.to);
      sweep.squared = 0;
    }
    forEachPoint((row, values, at) => {
      const sweep = sweeps.get(Math.abs(numbers[row]))!;
      const squared = squaredDistance(values, at, sweep.from, 0, dimensions);
      if (squared < sweep.squared || (squared === sweep.squared && row >= sweep.row)) return;
      Object.assign(sweep, { row, squared }).to.set(values.subarray(at, at + dimensions));
    });
  }
  return new Map(
    Array.from(sweeps, ([cluster, { squared }]) => [cluster, reported(rule, Math.sqrt(squared))]),
  );
}

/** Numbers the connected components in the order of their first rows. It is one task. */
export const numberClusters = kernel<ClusterParams, ClusterFacts>(
  import.meta.url,
  'numberClusters',
  ({ rule, pieceRows, listed, spared }) =>
    (task) => {
      const numbers = new Int32Array(pieceRows.at(-1)!.at(-1)!);
      const components = new Components(numbers.length);
      for (const { ends } of unpackEach<Links>(task.blocks('links')))
        for (let at = 0; at < ends.length; at += 2) components.join(ends[at], ends[at + 1]);
      let [clusters, duplicates] = [0, 0];
      for (let row = 0; row < numbers.length; row++) {
        const root = components.rootOf(row);
        numbers[row] = root === row ? ++clusters : row < spared ? numbers[root] : -numbers[root];
        duplicates += Number(numbers[row] < 0);
      }
      const sizes = new Int32Array(clusters + 1);
      let largest = 0;
      for (let row = 0; row < numbers.length; row++)
        largest = Math.max(largest, ++sizes[Math.abs(numbers[row])]);
      pieceRows.forEach((starts, source) => {
        for (let piece = 0; piece + 1 < starts.length; piece++) {
          const own = numbers.subarray(starts[piece], starts[piece + 1]);
          const isShared = new Uint8Array(own.length);
          for (let row = 0; row < own.length; row++) isShared[row] = Number(sizes[Math.abs(own[row])] > 1);
          if (own.length > 0)
            task.emit(`numbers${source}`, piece, pack<ClusterNumbers>({ numbers: own, isShared }));
        }
      });

      let [wide, widest] = [0, { cluster: 0, size: 0, width: 0 }];
      for (const [cluster, width] of widthsOf(task, rule, numbers, sizes)) {
        if (width <= WIDE * rule.within) continue;
        wide++;
        if ((width - widest.width || widest.cluster - cluster) > 0)
          widest = { cluster, size: sizes[cluster], width };
      }
      const shared = sequence(listed && clusters + 1)
        .filter((cluster) => sizes[cluster] > 1)
        .sort((a, b) => sizes[b] - sizes[a] || a - b);
      const top = Array.from(shared.subarray(0, listed), (cluster): [number, number] => [
        cluster,
        sizes[cluster],
      ]);
      return { clusters, duplicates, largest, shared: shared.length, top, wide, widest };
    },
);
