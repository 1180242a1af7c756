import { pack, unpackEach } from '../../../columns/block.js';
import { DoubleList, IntList } from '../../../columns/lists.js';
import { groupByKey, sequence } from '../../../columns/sort.js';
import { kernel } from '../../../engine/engine.js';
import type { Subspace } from '../join/apriori.js';
import { batchBytesOf, batchesOf, Histogram, joinerOf } from '../join/cell-join.js';
import type { ClusterNumbers } from './clusters.js';
import { Entries, NO_RECORD } from '../join/entries.js';
import { type Links, NO_LINKS } from './links.js';
import { divideRecords, joinRecords, type Records, someRecords } from '../read/records.js';
import type { Rule } from '../join/rule.js';

// `unique` goes down the rows, and drops each that is a duplicate of one it has kept. No row affects another
// cluster, so clusters are shared out whole, and the answer does not depend on how.

interface GatherParams {
  readonly rule: Rule;
  readonly firstRowOfPiece: readonly number[];
  readonly partitions: number;
}

/** Sends each record that has a duplicate to the partition of its cluster. */
export const gatherClusters = kernel<GatherParams>(
  import.meta.url,
  'gatherClusters',
  ({ rule, firstRowOfPiece, partitions }) =>
    (task) => {
      const [{ numbers, isShared }] = unpackEach<ClusterNumbers>(task.blocks('numbers'));
      const firstRow = firstRowOfPiece[task.partition];
      for (const records of unpackEach<Records>(task.blocks('records'))) {
        const { rows } = records;
        const chosen = sequence(rows.length).filter((record) => isShared[rows[record]]);
        const partOf = chosen.map((record) => Math.abs(numbers[rows[record]]) % partitions);
        const parts = divideRecords(rule, records, firstRow, partOf, partitions, chosen);
        for (const [partition, part] of parts) task.emit('records', partition, pack<Records>(part));
      }
    },
);

interface SieveParams {
  readonly rule: Rule;
  readonly subspaces: readonly Subspace[];
}

/** Records with more pairs than this each, and in all, are taken half at a time. */
const [PAIRS_EACH, PAIRS_IN_ALL] = [8, 2 ** 11];
/** So few cannot have too many. */
const FEW = Math.sqrt(2 * PAIRS_IN_ALL);
const TOO_DENSE = new Error('Too many pairs to list.');

/** Drops records, and links each to the earliest kept one that it is a duplicate of. */
class Sieve {
  readonly ends = new IntList();
  readonly distances: Histogram;

  constructor(private readonly params: SieveParams) {
    this.distances = new Histogram(params.rule);
  }

  /** Those that are kept of some records, none of which is a duplicate of a record kept before. */
  keep(records: Records, seemsDense = false): Records {
    const { rule } = this.params;
    if (!seemsDense || records.rows.length <= FEW) {
      const kept = this.keepByPairs(new Entries(rule, records, 0));
      if (kept) return someRecords(rule, records, kept);
    }
    // The few that stay of the first half do away with most of the second, whose pairs are never listed.
    const [all, middle] = [sequence(records.rows.length), records.rows.length >> 1];
    const first = this.keep(someRecords(rule, records, all.subarray(0, middle)), true);
    const second = someRecords(rule, records, all.subarray(middle));
    const rest = someRecords(rule, second, this.sift(first, second));
    return joinRecords([first, this.keep(rest, 2 * PAIRS_EACH * first.rows.length < middle)]);
  }

  /** Gives the places of those `later` records that are duplicates of none of the `kept`. */
  sift(kept: Records, later: Records): Int32Array {
    const [own, others] = [kept, later].map((records) => new Entries(this.params.rule, records, 0));
    const keepers = new Int32Array(others.count).fill(own.count);
    const distances = new Float64Array(others.count);
    this.forEachPair(own, others, (entry, other, distance) => {
      if (entry >= keepers[other]) return;
      keepers[other] = entry;
      distances[other] = distance;
    });
    const isDropped = new Uint8Array(later.rows.length);
    keepers.forEach((keeper, other) => {
      if (keeper === own.count) return;
      this.drop(others, others.first[other], kept.rows[own.first[keeper]], distances[other]);
      for (let record = others.first[other]; record !== NO_RECORD; record = others.next[record])
        isDropped[record] = 1;
    });
    return sequence(isDropped.length).filter((record) => !isDropped[record]);
  }

  /** The records that are kept. Undefined, with none dropped, if they have too many pairs. */
  private keepByPairs(entries: Entries): Int32Array | undefined {
    const { count, first, next, records } = entries;
    const [earlier, later, distances] = [new IntList(), new IntList(), new DoubleList()];
    const most = Math.max(PAIRS_IN_ALL, PAIRS_EACH * count);
    try {
      this.forEachPair(entries, entries, (a, b, distance) => {
        if (earlier.length === most) throw TOO_DENSE;
        earlier.push(Math.min(a, b));
        later.push(Math.max(a, b));
        distances.push(distance);
      });
    } catch (error) {
      if (error === TOO_DENSE) return undefined;
      throw error;
    }
    const { starts, order } = groupByKey(later.contents(), count);
    const isKept = new Uint8Array(count);
    for (let entry = 0; entry < count; entry++) {
      let [keeper, distance] = [entry, 0];
      for (let at = starts[entry]; at < starts[entry + 1]; at++) {
        const other = earlier.values[order[at]];
        if (isKept[other] && other < keeper) [keeper, distance] = [other, distances.values[order[at]]];
      }
      isKept[entry] = Number(keeper === entry);
      const firstDropped = isKept[entry] ? next[first[entry]] : first[entry];
      this.drop(entries, firstDropped, records.rows[first[keeper]], distance);
    }
    return first.subarray(0, count).filter((_, entry) => isKept[entry]);
  }

  private forEachPair(
    own: Entries,
    others: Entries,
    onPair: (entry: number, other: number, distance: number) => void,
  ): void {
    const { rule, subspaces } = this.params;
    if (own.count === 0 || others.count === 0) return;
    for (const subspace of subspaces) joinerOf({ rule, subspace }, own)(others, onPair);
  }

  /** Drops a record, and the identical ones that follow it. */
  private drop({ records, next }: Entries, from: number, keptRow: number, distance: number): void {
    for (let record = from; record !== NO_RECORD; record = next[record]) {
      this.ends.push(keptRow);
      this.ends.push(records.rows[record]);
      this.distances.add(distance, 1);
    }
  }
}

/** Each pass settles one batch that fits the memory, and sifts the later ones through what it has kept. */
export const sieveClusters = kernel<SieveParams, { distances: number[] }>(
  import.meta.url,
  'sieveClusters',
  (params) => (task) => {
    const [{ rule }, sieve] = [params, new Sieve(params)];
    /** By batch: the records that are neither kept nor dropped yet. */
    const open: Int32Array[] = [];
    do {
      let [number, kept] = [0, undefined as Records | undefined];
      for (const batch of batchesOf(task, 'records', batchBytesOf(task, rule))) {
        const places = (open[number] ??= sequence(batch.rows.length));
        if (places.length > 0) {
          const records = someRecords(rule, batch, places);
          open[number] = kept ? sieve.sift(kept, records).map((at) => places[at]) : new Int32Array(0);
          kept ??= sieve.keep(records);
        }
        number++;
      }
    } while (open.some((places) => places.length > 0));
    task.emit('links', 0, pack<Links>({ ...NO_LINKS, ends: sieve.ends.contents() }));
    return { distances: sieve.distances.bins };
  },
);
