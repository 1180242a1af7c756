import { Clock } from '../../../columns/time/clock.js';
import { columnsOf } from '../../../command/spec.js';
import { type Dataset, kernel } from '../../../engine/engine.js';
import type { OutputColumn, RowFormat } from '../../../formats/encode/encoder.js';
import type { Row, Section } from '../../../report/model.js';
import { reportOf, type Say, topOf } from '../../../report/report.js';
import { parseRows } from '../../../run/rows.js';
import type { Run } from '../../../run/run.js';
import type { Input } from '../../../table/spec.js';
import { formatCount, plural } from '../../../wording.js';
import { GROUP_COLUMNS, type SimilarPair, writeGroups, writePairs } from '../join/answer.js';
import { lineUp } from '../join/evidence.js';
import type { MatchRule } from '../join/rides.js';
import { CardTrips, type TripParams, type TripsResult } from '../read/card-trips.js';
import type { Loaded } from '../read/load.js';
import { RECORDS } from '../read/records.js';
import { METRO_SIMILAR } from '../specs.js';
import { leadNotProof, timelineOf } from './pair.js';

const [PAIRS_SHOWN, TRIPS_SHOWN, GROUPS_SHOWN, CARDS_SHOWN] = [200, 200, 1000, 12];
const BINS = 100;

export const findWatched = kernel<TripParams, TripsResult['watched']>(
  import.meta.url,
  'findWatched',
  (params) => {
    const cardTrips = new CardTrips(params);
    return (task) => cardTrips.forEach(task, () => {}).watched;
  },
);

interface Joined {
  readonly input: Input;
  readonly loaded: Loaded;
  readonly rule: MatchRule;
  readonly pairs: Record<string, Dataset[]>;
  readonly mayRepeat: boolean;
}

const asJson = (columns: OutputColumn[]): RowFormat => ({ syntax: 'jsonl', columns, guard: false });

async function pairSections(
  run: Run,
  say: Say,
  { loaded, rule, pairs, mayRepeat }: Joined,
): Promise<Section[]> {
  const written = await run.engine.group(
    'report',
    writePairs,
    { format: asJson(columnsOf(METRO_SIMILAR)), mayRepeat },
    { inputs: pairs },
  );
  const [best, counts] = [[] as SimilarPair[], new Array<number>(BINS).fill(0)];
  for await (const pair of parseRows<SimilarPair>(
    run.sorted([written]),
    () => written.release(),
    run.signal,
  )) {
    counts[Math.min(BINS - 1, Math.floor(pair.similarity * BINS + 1e-9))]++;
    if (best.length < PAIRS_SHOWN) best.push(pair);
  }
  const params = { ...loaded.params, watched: best.flatMap(({ a, b }) => [a, b]) };
  const trips = new Map(
    (
      await run.engine.group('report', findWatched, params, { inputs: { [RECORDS]: loaded.records } })
    ).results.flat(),
  );
  const items = best.map(({ a, b, similarity, shared, a_trips: ofA, b_trips: ofB }): Row => {
    const { lines } = lineUp(
      [a, b].map((id) => ({ id, trips: trips.get(id)! })),
      rule,
      new Clock(params.zone),
    );
    return {
      cells: [a, b, similarity, shared, ofA, ofB],
      detail: [timelineOf(say, params, [a, b], lines, TRIPS_SHOWN)],
    };
  });
  const first = Math.min(BINS - 10, counts.findIndex(Boolean));
  const columns = [
    say('Card A', '卡 A'),
    say('Card B', '卡 B'),
    say('Similarity', '相似度'),
    say('Shared', '同行次数'),
    say('Trips of A', 'A 的行程数'),
    say('Trips of B', 'B 的行程数'),
  ];
  return [
    {
      title: say('The pairs', '相似卡对'),
      caption:
        topOf(say, best.length, run.ledger.counts.pairs, 'most similar', '最相似') +
        say('Choose one to see its trips. ', '选择一对可查看其行程。') +
        leadNotProof(say),
      view: { kind: 'table', columns, items },
    },
    {
      title: say('How similar they are', '相似度分布'),
      caption: say('1 means that all their trips are shared.', '1 表示两张卡的行程完全一致。'),
      isHalf: true,
      view: {
        kind: 'histogram',
        x: say('Similarity', '相似度'),
        y: say('Pairs', '卡对数'),
        from: first / BINS,
        width: 1 / BINS,
        counts: counts.slice(first),
      },
    },
  ];
}

async function groupSections(
  run: Run,
  say: Say,
  { pairs }: Joined,
): Promise<{ groups: number; cards: number; sections: Section[] }> {
  const grouped = await run.engine.group(
    'report',
    writeGroups,
    { format: asJson(GROUP_COLUMNS) },
    { inputs: pairs, tasks: 1 },
  );
  const [members, sizes, bySize] = [[] as string[][], [] as number[], [0, 0, 0, 0, 0]];
  let [groups, cards] = [0, 0];
  for await (const { group, card, size } of parseRows<{ group: number; card: string; size: number }>(
    run.sorted([grouped]),
    () => grouped.release(),
    run.signal,
  )) {
    if (group > groups) bySize[Math.min(size, 6) - 2]++;
    [groups, cards] = [group, cards + 1];
    if (group > GROUPS_SHOWN) continue;
    sizes[group - 1] = size;
    if ((members[group - 1] ??= []).length < CARDS_SHOWN) members[group - 1].push(card);
  }
  const bars = bySize.map((value, at) => ({
    label: at < 4 ? say(`${at + 2} cards`, `${at + 2} 张卡`) : say('6 or more', '6 张及以上'),
    value,
  }));
  const items = members.map((own, at) => ({
    cells: [at + 1, sizes[at], own.join(', ') + (own.length < sizes[at] ? ', …' : '')],
  }));
  const sections: Section[] = [
    {
      title: say('How large the groups are', '群组规模'),
      caption: say('A group is all the cards that pairs connect.', '由相似卡对连接起来的卡构成一个群组。'),
      isHalf: true,
      view: { kind: 'bars', unit: say('groups', '群组数'), bars },
    },
    {
      title: say('The groups', '群组'),
      caption: topOf(say, items.length, groups, 'largest', '最大'),
      view: {
        kind: 'table',
        columns: [say('Group', '群组'), say('Size', '卡数'), say('Cards', '成员')],
        items,
      },
    },
  ];
  return { groups, cards, sections };
}

export async function reportSimilar(run: Run, joined: Joined): Promise<void> {
  const report = reportOf(run);
  if (!report) return;
  const { say } = report;
  const { pairs, cards_compared: compared, trips } = run.ledger.counts;
  const { groups, cards, sections } = await groupSections(run, say, joined);
  const found = say(
    `Found ${plural(pairs, 'pair')} of cards that travel alike: ${plural(cards, 'card')} in ${plural(groups, 'group')}.`,
    `找到 ${formatCount(pairs)} 对行程相似的卡，共 ${formatCount(cards)} 张，分属 ${formatCount(groups)} 个群组。`,
  );
  report.tell('metro similar', [joined.input], {
    title: say('Cards that travel alike', '同行乘客'),
    headline: pairs === 0 ? say('No two cards travel alike enough.', '没有行程足够相似的卡。') : found,
    figures: [
      [say('Pairs', '卡对数'), pairs],
      [say('Groups', '群组数'), groups],
      [say('Cards compared', '参与比较的卡'), compared],
      [say('Trips', '行程数'), trips],
    ],
    sections: pairs === 0 ? [] : [...(await pairSections(run, say, joined)), ...sections],
  });
}
