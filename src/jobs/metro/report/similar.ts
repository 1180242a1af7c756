import { Clock } from '../../../columns/time/clock.js';
import { columnsOf } from '../../../command/spec.js';
import type { Dataset } from '../../../engine/engine.js';
import type { Row, Section } from '../../../report/model.js';
import { reportOf, type Say, topOf } from '../../../report/report.js';
import { parseRows } from '../../../run/rows.js';
import type { Run } from '../../../run/run.js';
import type { Input } from '../../../table/spec.js';
import { formatCount, plural } from '../../../wording.js';
import { type SimilarPair, writePairs } from '../join/answer.js';
import { lineUp } from '../join/evidence.js';
import type { MatchRule } from '../join/rides.js';
import type { Loaded } from '../read/load.js';
import { METRO_SIMILAR } from '../specs.js';
import { asJson, groupSections, PAIRS_SHOWN, TRIPS_SHOWN, tripsOfPairs } from './groups.js';
import { leadNotProof, timelineOf } from './pair.js';

const BINS = 100;

interface Joined {
  readonly input: Input;
  readonly loaded: Loaded;
  readonly rule: MatchRule;
  readonly pairs: Record<string, Dataset[]>;
  readonly mayRepeat: boolean;
}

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
  const [{ params }, trips] = [loaded, await tripsOfPairs(run, loaded, best)];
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

export async function reportSimilar(run: Run, joined: Joined): Promise<void> {
  const report = reportOf(run);
  if (!report) return;
  const { say } = report;
  const { pairs, cards_compared: compared, trips } = run.ledger.counts;
  const { groups, cards, sections } = await groupSections(run, say, joined.pairs);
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
