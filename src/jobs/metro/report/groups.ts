import { type Dataset, kernel } from '../../../engine/engine.js';
import type { OutputColumn, RowFormat } from '../../../formats/encode/encoder.js';
import type { Row, Section, Table } from '../../../report/model.js';
import type { Say } from '../../../language/say.js';
import { reportOf, topOf } from '../../../report/report.js';
import { parseRows } from '../../../run/rows.js';
import type { Run } from '../../../run/run.js';
import { GROUP_COLUMNS, writeGroups } from '../join/answer.js';
import { CardTrips, type TripParams, type TripsResult } from '../read/card-trips.js';
import type { TripColumns } from '../read/legs.js';
import type { Loaded } from '../read/load.js';
import { RECORDS } from '../read/records.js';

// What the reports on pairs of cards have in common.

export const [PAIRS_SHOWN, TRIPS_SHOWN] = [200, 200];
const [GROUPS_SHOWN, CARDS_IN_ROW, CARDS_LISTED] = [1000, 12, 20_000];

export const asJson = (columns: OutputColumn[]): RowFormat => ({ syntax: 'jsonl', columns, guard: false });

export const findWatched = kernel<TripParams, TripsResult['watched']>(
  import.meta.url,
  'findWatched',
  (params) => {
    const cardTrips = new CardTrips(params);
    return (task) => cardTrips.forEach(task, () => {}).watched;
  },
);

export async function tripsOfPairs(
  run: Run,
  { params, records }: Loaded,
  pairs: readonly { a: string; b: string }[],
): Promise<Map<string, TripColumns>> {
  const watched = pairs.flatMap(({ a, b }) => [a, b]);
  const stage = await run.engine.group(
    'report',
    findWatched,
    { ...params, watched },
    { inputs: { [RECORDS]: records } },
  );
  return new Map(stage.results.flat());
}

export async function groupSections(
  run: Run,
  say: Say,
  pairs: Record<string, Dataset[]>,
): Promise<{ groups: number; cards: number; sections: Section[] }> {
  const grouped = await run.engine.group(
    'report',
    writeGroups,
    { format: asJson(GROUP_COLUMNS) },
    { inputs: pairs, taskOf: () => 0 },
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
    if ((members[group - 1] ??= []).length < CARDS_LISTED) members[group - 1].push(card);
  }
  const bars = bySize.map((value, at) => ({
    label: at < 4 ? say`${at + 2} cards` : say('6 or more'),
    value,
  }));
  const items = members.map((own, at): Row => {
    const cells = [
      at + 1,
      sizes[at],
      own.slice(0, CARDS_IN_ROW).join(', ') + (sizes[at] > CARDS_IN_ROW ? ', …' : ''),
    ];
    if (sizes[at] <= CARDS_IN_ROW) return { cells };
    const view: Table = {
      kind: 'table',
      columns: [say('Card')],
      items: own.map((card) => ({ cells: [card] })),
    };
    return {
      cells,
      keywords: own,
      detail: [
        {
          title: say`All the cards of group ${at + 1}`,
          caption: topOf(say, own.length, sizes[at], say('first')),
          view,
        },
      ],
    };
  });
  const sections: Section[] = [
    {
      title: say('How large the groups are'),
      caption: say('A group is all the cards that pairs connect.'),
      isHalf: true,
      view: { kind: 'bars', unit: say('groups'), bars },
    },
    {
      title: say('The groups'),
      caption: topOf(say, items.length, groups, say('largest')),
      view: {
        kind: 'table',
        columns: [say('Group'), say('Size'), say('Its cards')],
        items,
      },
    },
  ];
  return { groups, cards, sections };
}

/** Under `--pseudonymize` the footer names the cards of `--card` by their pseudonyms, which that flag takes too. */
export function restateCards(run: Run, { params }: Loaded, pseudonyms?: readonly string[]): void {
  const report = reportOf(run);
  if (report && params.key !== undefined) report.restated.card = pseudonyms;
}
