import { unpackEach } from '../../../columns/block.js';
import { ByteBuffer } from '../../../columns/bytes.js';
import { Components } from '../../../columns/components.js';
import { IntList } from '../../../columns/lists.js';
import { sortedOrder, sum } from '../../../columns/sort.js';
import { Dictionary } from '../../../columns/texts.js';
import { type Dataset, kernel } from '../../../engine/engine.js';
import type { OutputColumn, RowFormat } from '../../../formats/encode/encoder.js';
import { SortedWriter, SortKey } from '../../../formats/encode/sorted.js';
import type { Sink } from '../../../formats/sink.js';
import type { Run } from '../../../run/run.js';
import { PAIRS, type Pairs, PairSender, similarityOf } from './pairs.js';
import { Ranking } from './ranking.js';

// From the pairs that the blocks of the index gave, to the tables that are written.

export const GROUP_COLUMNS: OutputColumn[] = [
  { name: 'group', type: 'integer' },
  { name: 'card', type: 'text' },
  { name: 'size', type: 'integer' },
];

export const keepTop = kernel<{ top: number; partitions: number }>(
  import.meta.url,
  'keepTop',
  ({ top, partitions }) =>
    (task) => {
      const [owners, sizes, rankings] = [new Dictionary(), new IntList(), [] as Ranking[]];
      for (const pairs of unpackEach<Pairs>(task.blocks(PAIRS))) {
        for (let pair = 0; pair < pairs.a.count; pair++) {
          const owner = owners.internFrom(pairs.a, pair);
          if (owner === sizes.length) sizes.push(pairs.sizesA[pair]);
          const [size, shared, similarity] = [
            pairs.sizesB[pair],
            pairs.shared[pair],
            similarityOf(pairs, pair),
          ];
          (rankings[owner] ??= new Ranking(top)).offer({
            similarity,
            cards: pairs.b,
            card: pair,
            size,
            shared,
          });
        }
      }
      const [sender, ids] = [new PairSender(task, { partitions, toRanking: false }), owners.texts()];
      rankings.forEach(({ best }, owner) => {
        for (const { cards, card, size, shared } of best)
          sender.add(ids, owner, sizes.values[owner], cards, card, size, shared);
      });
      sender.flush();
    },
);

/** Most similar first. With `mayRepeat`, a pair that both its cards have found is written once. */
export const writePairs = kernel<{ format: RowFormat; mayRepeat: boolean }, number>(
  import.meta.url,
  'writePairs',
  ({ format, mayRepeat }) =>
    (task) => {
      const writer = new SortedWriter(task, format);
      const { key, row } = writer;
      const [seen, both] = [new Dictionary(), new ByteBuffer()];
      const bothIds = new SortKey(both);
      let count = 0;
      for (const pairs of unpackEach<Pairs>(task.blocks(PAIRS))) {
        const { a, b, shared, sizesA, sizesB } = pairs;
        for (let pair = 0; pair < a.count; pair++) {
          if (mayRepeat) {
            both.length = 0;
            bothIds.text(a, pair).text(b, pair);
            if (seen.intern(both.view, 0, both.length) < count) continue;
          }
          const value = similarityOf(pairs, pair);
          key.number(-value).text(a, pair).text(b, pair);
          row
            .text(a, pair)
            .text(b, pair)
            .decimal(value, 6)
            .integer(shared[pair])
            .integer(sizesA[pair])
            .integer(sizesB[pair])
            .end();
          writer.add();
          count++;
        }
      }
      writer.close();
      return count;
    },
);

/** Runs as one task. Groups are numbered from 1, largest first, ties by their least card. */
export const writeGroups = kernel<{ format: RowFormat }, number>(
  import.meta.url,
  'writeGroups',
  ({ format }) =>
    (task) => {
      const [dictionary, components] = [new Dictionary(), new Components()];
      for (const { a, b } of unpackEach<Pick<Pairs, 'a' | 'b'>>(task.blocks(PAIRS))) {
        for (let pair = 0; pair < a.count; pair++)
          components.join(dictionary.internFrom(a, pair), dictionary.internFrom(b, pair));
      }
      const cards = dictionary.texts();
      const sizes = new Map<number, number>();
      for (const card of sortedOrder(cards))
        sizes.set(components.rootOf(card), (sizes.get(components.rootOf(card)) ?? 0) + 1);
      const numbers = new Map(
        [...sizes].sort((a, b) => b[1] - a[1]).map(([root], place) => [root, place + 1]),
      );

      const writer = new SortedWriter(task, format);
      for (let card = 0; card < cards.count; card++) {
        const root = components.rootOf(card);
        writer.key.integer(numbers.get(root)!).text(cards, card);
        writer.row.integer(numbers.get(root)!).text(cards, card).integer(sizes.get(root)!).end();
        writer.add();
      }
      writer.close();
      return numbers.size;
    },
);

export async function sinkGroups(run: Run, sink: Sink, pairs: Record<string, Dataset[]>): Promise<void> {
  const format = sink.format(GROUP_COLUMNS);
  const grouped = await run.engine.group(
    'groups',
    writeGroups,
    { format },
    { inputs: pairs, taskOf: () => 0 },
  );
  run.ledger.counts.groups = sum(grouped.results);
  await sink.write(format, run.sorted([grouped]));
}

export interface SimilarPair {
  a: string;
  b: string;
  similarity: number;
  shared: number;
  a_trips: number;
  b_trips: number;
}
