import { pack, unpackEach } from '../../../columns/block.js';
import { mix } from '../../../columns/bytes.js';
import { IntList } from '../../../columns/lists.js';
import { groupByKey, powerOfTwoAtLeast, sortRange } from '../../../columns/sort.js';
import { kernel, type Task } from '../../../engine/engine.js';
import { type CellParams, joinRecordPairs } from '../join/cell-join.js';
import type { Records } from '../read/records.js';
import { Keys, NO_KEY, type Pass } from './keys.js';
import { Profile } from './profile.js';
import type { Vocabulary } from './vocabulary.js';

// Finds the pairs of rows that are worth comparing: those that share a key, or those that a rule allows. Profiles lie in
// partitions by row, and a pair is sent to that of its first row.

export interface Numbers {
  values: Int32Array;
}

/** Lists of whole numbers, one for each partition of an output. */
export class Outbox {
  private readonly lists: (IntList | undefined)[] = [];
  private length = 0;

  constructor(
    private readonly task: Task,
    private readonly output: string,
  ) {}

  add(partition: number, first: number, second: number, third?: number): void {
    const list = (this.lists[partition] ??= new IntList());
    list.push(first);
    list.push(second);
    if (third !== undefined) list.push(third);
    if ((this.length += 32) > Math.max(this.task.memory, 2 ** 20)) this.send();
  }

  send(): void {
    this.lists.forEach((list, partition) => {
      if (list?.length) this.task.emit(this.output, partition, pack<Numbers>({ values: list.contents() }));
    });
    this.task.commit();
    this.lists.length = this.length = 0;
  }
}

export function numbersIn(task: Task, input: string): Int32Array {
  const all = new Int32Array(task.size(input) >> 2);
  let length = 0;
  for (const { values } of unpackEach<Numbers>(task.blocks(input)))
    all.set(values, (length += values.length) - values.length);
  return all.subarray(0, length);
}

/** Whether a hash is among a share of all. */
export const isDrawn = (hash: number, share: number): boolean =>
  mix(hash ^ 0x5bd1e995) >>> 0 < share * 2 ** 32;

export interface KeyParams {
  readonly passes: readonly Pass[];
  readonly vocabularies: readonly Vocabulary[];
  /** Of the keys, for a sample of the pairs. */
  readonly share: number;
  readonly partitions: number;
}

/** Sends each record's key, row and place in an order by content, for each pass. */
export const listKeys = kernel<KeyParams>(
  import.meta.url,
  'listKeys',
  ({ passes, vocabularies, share, partitions }) => {
    const [keys, profile] = [new Keys(passes, vocabularies), new Profile(vocabularies.length - 1)];
    const telling = [...vocabularies.keys()]
      .slice(0, -1)
      .sort((a, b) => vocabularies[a].sameShare - vocabularies[b].sameShare);
    return (task) => {
      const outbox = new Outbox(task, 'keys');
      for (const { rows, texts } of unpackEach<Records>(task.blocks('profiles'))) {
        for (let record = 0; record < rows.length; record++) {
          const own = keys.of(profile.load(texts, record));
          for (let pass = 0; pass < own.length; pass++) {
            const key = mix(own[pass] + Math.imul(pass, 0x9e3779b9));
            if (own[pass] === NO_KEY || !isDrawn(key, share)) continue;
            outbox.add(
              Math.floor(((key >>> 16) * partitions) / 2 ** 16),
              key,
              rows[record],
              profile.hashes[telling[pass % Math.min(3, telling.length)]],
            );
          }
        }
      }
      outbox.send();
    };
  },
);

export interface Parting {
  readonly rowsInPart: number;
  /** Where the rows of `--with` begin, or 0. */
  readonly firstOtherRow: number;
}

/** In a larger crowd of one key, a record is compared only with its neighbours in the order by content. */
export const [MOST_WITH_KEY, NEIGHBOURS] = [200, 10];

/** Returns how many records were in crowds. */
export const pairKeys = kernel<Parting & { across: boolean }, number>(
  import.meta.url,
  'pairKeys',
  ({ rowsInPart, firstOtherRow, across }) =>
    (task) => {
      const [entries, outbox] = [numbersIn(task, 'keys'), new Outbox(task, 'pairs')];
      const [count, buckets] = [entries.length / 3, powerOfTwoAtLeast(entries.length / 3)];
      const { starts, order } = groupByKey(
        new Int32Array(count).map((_, at) => entries[3 * at] & (buckets - 1)),
        buckets,
      );
      const byKey = (a: number, b: number): number =>
        entries[3 * a] - entries[3 * b] ||
        entries[3 * a + 2] - entries[3 * b + 2] ||
        mix(entries[3 * a + 1]) - mix(entries[3 * b + 1]);
      const rowAt = (at: number): number => entries[3 * order[at] + 1];
      /** Where the entries that share the key (0) or the content (2) of the one at `start` end. */
      function endOfRun(start: number, last: number, field: number): number {
        let end = start + 1;
        while (end < last && entries[3 * order[end] + field] === entries[3 * order[start] + field]) end++;
        return end;
      }
      function pair(one: number, other: number): void {
        const a = Math.min(one, other);
        const b = Math.max(one, other);
        if (a < b && (!across || (a < firstOtherRow && b >= firstOtherRow)))
          outbox.add(Math.floor(a / rowsInPart), a, b);
      }
      /** Each copy meets the earliest, for which `unique` drops it, and the latest, which is of `--with` if any is. */
      function pairCopies(first: number, last: number): void {
        for (let start = first, end; start < last; start = end) {
          const rows = order
            .slice(start, (end = endOfRun(start, last, 2)))
            .map((entry) => entries[3 * entry + 1])
            .sort();
          for (const row of rows) for (const anchor of [rows[0], rows.at(-1)!]) pair(row, anchor);
        }
      }
      let crowded = 0;
      for (let bucket = 0; bucket < buckets; bucket++) {
        const last = starts[bucket + 1];
        if (last - starts[bucket] < 2) continue;
        sortRange(order, starts[bucket], last, byKey);
        for (let start = starts[bucket], end; start < last; start = end) {
          end = endOfRun(start, last, 0);
          const reach = end - start > MOST_WITH_KEY ? NEIGHBOURS : MOST_WITH_KEY;
          if (reach === NEIGHBOURS) {
            crowded += end - start;
            pairCopies(start, end);
          }
          for (let first = start; first < end; first++)
            for (let second = first + 1; second < end && second <= first + reach; second++)
              pair(rowAt(first), rowAt(second));
        }
      }
      outbox.send();
      return crowded;
    },
);

/** Returns how many pairs the rule allows in a cell. It stops listing them past `most`. */
export const pairByRule = kernel<CellParams & Parting & { most: number }, number>(
  import.meta.url,
  'pairByRule',
  (params) => (task) => {
    const outbox = new Outbox(task, 'pairs');
    let pairs = 0;
    joinRecordPairs(
      task,
      params,
      (count) => (pairs += count) <= params.most,
      (a, recordA, b, recordB) =>
        outbox.add(
          Math.floor(a.records.rows[recordA] / params.rowsInPart),
          a.records.rows[recordA],
          b.records.rows[recordB],
        ),
    );
    outbox.send();
    return pairs;
  },
);
