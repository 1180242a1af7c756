import { pack, unpack, unpackEach } from '../columns/block.js';
import { IntList } from '../columns/lists.js';
import { groupByKey, groupsOf, sortNumbers } from '../columns/sort.js';
import { Dictionary, TextList, Texts } from '../columns/texts.js';
import { kernel } from '../engine/engine.js';
import type { RowFormat } from '../table/encoder.js';
import { SortedWriter } from '../table/sorted.js';
import type { LocalSets } from './collector.js';
import { Bounds, type Criterion, similarity } from './measure.js';
import { PPJoin, type ProbeOptions } from './ppjoin.js';
import { buildSelfIndex, POSTING, type SelfIndex, storedPrefix } from './self-index.js';
import type { Sets } from './sets.js';
import { type Side, type TokenRanks, USELESS } from './vocabulary.js';

export interface JoinParams extends ProbeOptions {
  readonly criterion: Criterion;
}

/** Each text is a set as 32-bit numbers: its size, then its ranks. */
interface RankedSets {
  sets: Texts;
  ids: Texts;
}

/** Puts each set's tokens rarest first, and sends sets that are alike to one partition. */
export const reorderSets = kernel<JoinParams & { partitions: number; firstRowOfPiece: number[] }>(
  import.meta.url,
  'reorderSets',
  ({ criterion, partitions, firstRowOfPiece }) => {
    const bounds = new Bounds(criterion);
    return (task) => {
      const [{ starts, tokens, tokenCount, ids, lines }] = unpackEach<LocalSets>(task.blocks('sets'));
      const rankOf = new Int32Array(tokenCount);
      for (const { numbers, ranks } of unpackEach<TokenRanks>(task.blocks('ranks'))) {
        numbers.forEach((token, i) => (rankOf[token] = ranks[i]));
      }
      const words = new Int32Array(tokens.length + starts.length);
      const [ends, kept] = [IntList.of(0), new TextList()];
      for (let set = 0, used = 0; set + 1 < starts.length; set++) {
        const size = (words[used] = starts[set + 1] - starts[set]);
        let end = used + 1;
        for (let at = starts[set]; at < starts[set + 1]; at++) {
          if (rankOf[tokens[at]] !== USELESS) words[end++] = rankOf[tokens[at]];
        }
        if (end - used - 1 < bounds.sizes(size).least) continue;
        sortNumbers(words, used + 1, end);
        ends.push(4 * (used = end));
        if (lines.length > 0) kept.addString(String(firstRowOfPiece[task.partition] + lines[set]));
        else kept.addFrom(ids, set);
      }
      const [sets, names] = [new Texts(new Uint8Array(words.buffer), ends.contents()), kept.texts()];
      const partitionOf = new Int32Array(sets.count).map((_, set) => (sets.hash(set) >>> 20) % partitions);
      for (const [partition, chosen] of groupsOf(partitionOf, partitions)) {
        task.emit('sets', partition, pack<RankedSets>({ sets: sets.pick(chosen), ids: names.pick(chosen) }));
      }
    };
  },
);

/** Makes one entry of the sets that are alike, so that they are joined once. */
export const mergeAlike = kernel<JoinParams, { partition: number; indexBytes: number }>(
  import.meta.url,
  'mergeAlike',
  ({ criterion, selfJoin }) => {
    const bounds = new Bounds(criterion);
    return (task) => {
      const [distinct, entryOfId, allIds] = [new Dictionary(), new IntList(), new TextList()];
      for (const block of unpackEach<RankedSets>(task.blocks('sets'))) {
        for (let set = 0; set < block.sets.count; set++) {
          entryOfId.push(distinct.internFrom(block.sets, set));
          allIds.addFrom(block.ids, set);
        }
      }
      const { bytes, starts: byteStarts, count } = distinct.texts();
      const words = new Int32Array(bytes.buffer, 0, bytes.length / 4);
      const starts = byteStarts.map((start, set) => start / 4 - set);
      const sizes = new Int32Array(count).map((_, set) => words[starts[set] + set]);
      const tokens = new Int32Array(starts[count]);
      for (let set = 0; set < count; set++) {
        for (let at = starts[set]; at < starts[set + 1]; at++) tokens[at] = words[at + set + 1];
      }
      const members = groupByKey(entryOfId.contents(), count);
      const sets = {
        sizes,
        starts,
        tokens,
        members: members.starts,
        ids: allIds.texts().pick(members.order),
      };
      task.emit('sets', task.partition, pack<Sets>(sets));

      const prefixes = sizes.reduce(
        (all, size, set) => all + storedPrefix(sets, set, bounds.prefixLength(size, !selfJoin)),
        0,
      );
      // Building takes about as much again as the sets themselves.
      return { partition: task.partition, indexBytes: 4 * POSTING * prefixes + 2 * task.size('sets') };
    };
  },
);

export const indexSets = kernel<JoinParams>(
  import.meta.url,
  'indexSets',
  ({ criterion, selfJoin }) =>
    (task) => {
      const parts = [...unpackEach<Sets>(task.blocks('sets'))];
      task.emit('index', 0, pack<SelfIndex>(buildSelfIndex(parts, new Bounds(criterion), selfJoin)));
    },
);

export interface ProbeParams extends JoinParams {
  readonly format: RowFormat;
  /** Whether each side's ids are line numbers. */
  readonly numbered: Record<Side, boolean>;
}

export const probeSets = kernel<ProbeParams, { candidates: number; pairs: number }>(
  import.meta.url,
  'probeSets',
  (params, broadcast) => {
    const { criterion, selfJoin, format, numbered } = params;
    const index = unpack<SelfIndex>(broadcast('index')[0]);
    const join = new PPJoin(index, new Bounds(criterion), params);
    const isBefore = (a: Texts, idA: number, b: Texts, idB: number): boolean =>
      ((numbered.left ? a.byteLength(idA) - b.byteLength(idB) : 0) || a.compare(idA, b, idB)) < 0;

    return (task) => {
      const [sets] = unpackEach<Sets>(task.blocks('sets'));
      const writer = new SortedWriter(task, format);
      let pairs = 0;
      const writeId = (isNumber: boolean, ids: Texts, id: number): void => {
        if (isNumber) {
          writer.key.digits(ids, id);
          writer.row.digits(ids, id);
        } else {
          writer.key.text(ids, id);
          writer.row.text(ids, id);
        }
      };
      const writePair = (a: Texts, idA: number, b: Texts, idB: number, value: number): void => {
        writeId(numbered.left, a, idA);
        writeId(numbered.right, b, idB);
        writer.row.decimal(value, 6).end();
        writer.add();
        pairs++;
      };
      const writeMembers = (set: number, other: number, shared: number, itself: boolean): void => {
        const value = similarity(criterion.measure, shared, sets.sizes[set], index.sizes[other]);
        for (let a = sets.members[set]; a < sets.members[set + 1]; a++) {
          for (let b = index.members[other]; b < index.members[other + 1]; b++) {
            if (!selfJoin || isBefore(sets.ids, a, index.ids, b)) writePair(sets.ids, a, index.ids, b, value);
            else if (!itself) writePair(index.ids, b, sets.ids, a, value);
          }
        }
      };
      join.candidates = 0;
      for (let set = 0; set < sets.sizes.length; set++) join.probe(sets, set, writeMembers);
      writer.close();
      return { candidates: join.candidates, pairs };
    };
  },
);
