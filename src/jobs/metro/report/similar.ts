import { Clock } from '../../../columns/time/clock.js';
import { columnsOf } from '../../../command/spec.js';
import type { Dataset } from '../../../engine/engine.js';
import type { Row, Section } from '../../../report/model.js';
import type { Say } from '../../../language/say.js';
import { reportOf, topOf } from '../../../report/report.js';
import { parseRows } from '../../../run/rows.js';
import type { Run } from '../../../run/run.js';
import type { Input } from '../../../table/spec.js';
import { plural } from '../../../wording.js';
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
  const keepBest = (): void =>
    void best.sort((a, b) => b.similarity - a.similarity || b.shared - a.shared).splice(PAIRS_SHOWN);
  for await (const pair of parseRows<SimilarPair>(
    run.sorted([written]),
    () => written.release(),
    run.signal,
  )) {
    counts[Math.min(BINS - 1, Math.floor(pair.similarity * BINS + 1e-9))]++;
    if (best.push(pair) === 2 * PAIRS_SHOWN) keepBest();
  }
  keepBest();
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
    say('Card A'),
    say('Card B'),
    say('Similarity'),
    say('Shared'),
    say('Trips of A'),
    say('Trips of B'),
  ];
  return [
    {
      title: say('The pairs'),
      caption:
        topOf(say, best.length, run.ledger.counts.pairs, say('most similar')) +
        say('Choose one to see its trips. ') +
        leadNotProof(say),
      view: { kind: 'table', columns, items },
    },
    {
      title: say('How similar they are'),
      caption: say('1 means that all their trips are shared.'),
      isHalf: true,
      view: {
        kind: 'histogram',
        x: say('Similarity'),
        y: say('Pairs'),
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
  const found = say`Found ${plural(pairs, 'pair')} of cards that travel alike: ${plural(cards, 'card')} in ${plural(groups, 'group')}.`;
  report.tell('metro similar', [joined.input], {
    title: say('Cards that travel alike'),
    headline: pairs === 0 ? say('No two cards travel alike enough.') : found,
    figures: [
      [say('Pairs'), pairs],
      [say('Groups'), groups],
      [say('Cards compared'), compared],
      [say('Trips'), trips],
    ],
    sections: pairs === 0 ? [] : [...(await pairSections(run, say, joined)), ...sections],
  });
}
