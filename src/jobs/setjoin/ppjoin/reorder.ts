import { pack, unpackEach } from '../../../columns/block.js';
import { IntList } from '../../../columns/lists.js';
import { groupByKey, groupsOf, pick, sortNumbers } from '../../../columns/sort.js';
import { Dictionary, TextList, Texts } from '../../../columns/texts.js';
import { kernel } from '../../../engine/engine.js';
import { RowEncoder } from '../../../formats/encode/encoder.js';
import { bytesAt, newInts, wasm } from '../../../columns/workspace.js';
import type { LocalSets } from '../read/collector.js';
import { Bounds } from '../measure.js';
import { POSTING, storedPrefix } from './self-index.js';
import { type Sets, signaturesOf } from './sets.js';
import type { JoinParams } from './stages.js';
import { type TokenRanks, USELESS } from '../read/vocabulary.js';

/** Each text is a set as 32-bit numbers: its size, then its ranks. */
interface RankedSets {
  sets: Texts;
  ids: Texts;
}

/** The sets that have enough useful tokens, in the workspace, and which those are. */
function rankSets(
  starts: Int32Array,
  tokens: Int32Array,
  rankOf: Int32Array,
  bounds: Bounds,
): { sets: Texts; kept: Int32Array } {
  wasm.reset();
  const words = newInts(tokens.length + starts.length);
  const [ends, kept, address] = [IntList.of(0), new IntList(), words.byteOffset];
  for (let set = 0, used = 0; set + 1 < starts.length; set++) {
    const size = (words[used] = starts[set + 1] - starts[set]);
    let end = used + 1;
    for (let at = starts[set], last = at + size; at < last; at++) {
      const rank = (words[end] = rankOf[tokens[at]]);
      end += +(rank !== USELESS);
    }
    if (end - used - 1 < bounds.sizes(size).least) continue;
    if (!wasm.sortDistinct(address + 4 * (used + 1), end - used - 1)) sortNumbers(words, used + 1, end);
    ends.push(4 * (used = end));
    kept.push(set);
  }
  return { sets: new Texts(bytesAt(address, words.byteLength), ends.contents()), kept: kept.contents() };
}

/** Each number, with `first` added, as digits. */
function numberTexts(numbers: Int32Array, first: number): Texts {
  const texts = new TextList();
  const digits = new RowEncoder(texts.buffer, { syntax: 'spaces', columns: [], guard: false });
  for (let i = 0; i < numbers.length; i++) {
    digits.whole(first + numbers[i]);
    texts.close();
  }
  return texts.texts();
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
        for (let i = 0; i < numbers.length; i++) rankOf[numbers[i]] = ranks[i];
      }
      const { sets, kept } = rankSets(starts, tokens, rankOf, bounds);
      const names =
        lines.length > 0 ? numberTexts(pick(lines, kept), firstRowOfPiece[task.partition]) : ids.pick(kept);
      for (const [partition, chosen] of groupsOf(sets.partitions(partitions), partitions)) {
        task.emit('sets', partition, pack<RankedSets>({ sets: sets.pick(chosen), ids: names.pick(chosen) }));
      }
    };
  },
);

/** Smallest first. */
function distinctSets(blocks: Iterable<RankedSets>): Sets {
  const [distinct, entryOfId, ids] = [new Dictionary(), new IntList(), new TextList()];
  for (const block of blocks) {
    for (let set = 0; set < block.sets.count; set++) entryOfId.push(distinct.internFrom(block.sets, set));
    ids.addAll(block.ids);
  }
  const texts = distinct.texts();
  const words = new Int32Array(texts.bytes.buffer, 0, texts.bytes.length >> 2);
  const sizes = texts.starts.subarray(0, -1).map((start) => words[start >> 2]);
  const { order } = groupByKey(sizes, sizes.reduce((most, size) => Math.max(most, size), 0) + 1);
  const [starts, places] = [new Int32Array(order.length + 1), new Int32Array(order.length)];
  const tokens = new Int32Array(words.length - order.length);
  for (let set = 0, to = 0; set < order.length; set++) {
    const end = texts.starts[order[set] + 1] >> 2;
    for (let at = (texts.starts[order[set]] >> 2) + 1; at < end; at++) tokens[to++] = words[at];
    starts[set + 1] = to;
    places[order[set]] = set;
  }
  const members = groupByKey(pick(places, entryOfId.contents()), order.length);
  return {
    sizes: pick(sizes, order),
    starts,
    tokens,
    signatures: signaturesOf(starts, tokens),
    members: members.starts,
    ids: ids.texts().pick(members.order),
  };
}

/** Makes one entry of the sets that are alike, so that they are joined once. */
export const mergeAlike = kernel<JoinParams, { partition: number; indexBytes: number }>(
  import.meta.url,
  'mergeAlike',
  ({ criterion, selfJoin }) => {
    const bounds = new Bounds(criterion);
    return (task) => {
      const sets = distinctSets(unpackEach<RankedSets>(task.blocks('sets')));
      const { sizes } = sets;
      task.emit('sets', task.partition, pack<Sets>(sets));

      const prefixes = sizes.reduce(
        (all, size, set) => all + storedPrefix(sets, set, bounds.prefixLength(size, !selfJoin)),
        0,
      );
      // Building takes about as much again as the sets themselves.
      return {
        partition: task.partition,
        indexBytes: Int32Array.BYTES_PER_ELEMENT * POSTING.width * prefixes + 2 * task.size('sets'),
      };
    };
  },
);
