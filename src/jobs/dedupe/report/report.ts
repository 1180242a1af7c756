import { sum } from '../../../columns/sort.js';
import type { Stage } from '../../../engine/engine.js';
import { movePositions } from '../../../geo/reprojection.js';
import { mapOf } from '../../../report/marks.js';
import type { Row, Section, View } from '../../../report/model.js';
import type { Say } from '../../../language/say.js';
import { reportOf, topOf } from '../../../report/report.js';
import type { Run } from '../../../run/run.js';
import { readRole } from '../../../table/values/numbers.js';
import { formatCount, plural } from '../../../wording.js';
import type { ClusterFacts } from '../emit/clusters.js';
import type { Job } from '../job.js';
import { binWidth, DISTANCE_BINS } from '../join/cell-join.js';
import { reported, type Rule, squaredDistance, writePlace } from '../join/rule.js';
import type { Explaining } from '../learn/explain.js';
import { fetchRows } from '../read/fetch-rows.js';
import { type Compared, pairExplainer, weightsSection } from './weights.js';

export const CLUSTERS_SHOWN = 1500;
const [SIDE_BY_SIDE, FIELDS_SHOWN, LONGEST_CELL] = [6, 60, 200];
/** Beyond those side by side, so many records are listed of a cluster, and of all. */
const [LISTED_OF_ONE, LISTED_OF_ALL] = [1000, 10_000];

export interface Deduped extends Job {
  readonly numbered: Stage<ClusterFacts>;
  /** From each cell, the pairs in each bin. */
  readonly distances: readonly (readonly number[])[];
  readonly learned?: Explaining;
}

interface Member extends Compared {
  /** Under the merged columns. */
  readonly cells: string[];
  /** Its numbers of `--on`, and in WGS 84 if they are a place. */
  readonly position: number[];
  readonly label: string;
}

async function membersOf(
  run: Run,
  say: Say,
  deduped: Deduped,
): Promise<{ fields: string[]; members: Map<number, Member[]> }> {
  const { roles, opened, loaded, numbered } = deduped;
  let room = LISTED_OF_ALL;
  const clusters = numbered.results[0].top.map(([cluster, size]) => {
    const listed = Math.max(SIDE_BY_SIDE, Math.min(size, LISTED_OF_ONE, room));
    room -= listed - SIDE_BY_SIDE;
    return [cluster, listed] as const;
  });
  const most = new Map(clusters);
  const members = new Map(clusters.map(([cluster]) => [cluster, [] as Member[]]));
  const { columns, columnOf, rows } = await fetchRows(run, deduped, { clusters, numbered });
  const telling = [...roles.like, ...roles.same, ...roles.learn.slice(0, 3)];
  for (const { row, source, file, cluster, cells } of rows) {
    const [{ plan }, all, number] = [
      opened[source][file],
      members.get(cluster)!,
      row - loaded.pieceRows[source][0] + 1,
    ];
    if (all.length === most.get(cluster)) continue;
    const cellOf = (role: string): string => cells[columnOf(role)] ?? '';
    const position = roles.on.map((role) => readRole(plan, role, cellOf));
    const [xs, ys] = position.slice(0, 2).map((value) => Float64Array.of(value));
    if (plan.move) movePositions(plan.move, xs, ys, 1);
    all.push({
      row,
      name: say`Record ${number}` + (source > 0 ? ' (--with)' : ''),
      cells: cells.slice(0, FIELDS_SHOWN).map((cell) => cell.slice(0, LONGEST_CELL)),
      learned: roles.learn.map(cellOf),
      position: plan.move ? [xs[0], ys[0]] : position,
      label: (telling.length > 0 ? telling.map(cellOf) : cells.slice(0, 4)).join(', ').slice(0, LONGEST_CELL),
    });
  }
  return { fields: columns.slice(0, FIELDS_SHOWN).map(({ name }) => name), members };
}

function distanceBetween(rule: Rule, ...members: Member[]): number {
  const [a, b] = members.map(({ position }) => {
    const point = Float64Array.from(
      { length: rule.dimensions },
      (_, axis) => position[axis] / rule.scales[axis],
    );
    if (rule.onSphere) writePlace(point, 0, position[0], position[1]);
    return point;
  });
  return rule.dimensions > 0 ? reported(rule, Math.sqrt(squaredDistance(a, 0, b, 0, rule.dimensions))) : NaN;
}

function placesView(
  say: Say,
  { rule, roles, opened }: Deduped,
  top: ClusterFacts['top'],
  members: Map<number, Member[]>,
): View | undefined {
  const firsts = top.map(([cluster, size]) => ({ cluster, size, ...members.get(cluster)![0] }));
  const columns = [say('Cluster'), say('Records'), say('First record')];
  if (rule.onSphere) {
    const items = firsts.map(({ cluster, size, position, label }, row) => ({
      row,
      label: label.slice(0, 30),
      paths: [position],
      weight: Math.min(1, (size - 2) / 12),
      cells: [cluster, size, label],
    }));
    return mapOf(false, [{ name: say('Clusters'), shape: 'point', tone: 'main', columns, items }]);
  }
  const { header, cells } = opened[0][0].plan;
  const [x, y = columns[1]] = roles.on.map((role) => header[cells[role]]);
  const items = firsts.map(({ cluster, size, position }): [number, number, string, string] => [
    position[0],
    position[1] ?? size,
    '',
    `${columns[0]} ${cluster}: ${size}`,
  ]);
  return roles.on.length === 0 ? undefined : { kind: 'scatter', x, y, items };
}

async function sectionsOf(run: Run, say: Say, deduped: Deduped): Promise<Section[]> {
  const { rule, numbered, distances, learned } = deduped;
  const explain = learned && pairExplainer<Member>(say, learned, rule, (a, b) => distanceBetween(rule, a, b));
  const [{ top, shared }, { fields, members }] = [numbered.results[0], await membersOf(run, say, deduped)];
  const items = top.map(([cluster, size]): Row => {
    const all = members.get(cluster)!;
    const records = all.slice(0, SIDE_BY_SIDE);
    const caption =
      topOf(say, records.length, size, say('first')) + say('What differs from the first record is marked.');
    const view: View = {
      kind: 'comparison',
      fields,
      records: records.map(({ name, cells }) => ({ name, cells })),
    };
    const rest: Section = {
      title: say('All its records'),
      caption: topOf(say, all.length, size, say('first')),
      view: {
        kind: 'table',
        columns: [say('Record'), ...fields],
        items: all.map(({ name, cells }) => ({ cells: [name, ...cells] })),
      },
    };
    return {
      cells: [cluster, size, records[0].label],
      keywords: [...new Set(all.flatMap(({ cells }) => cells))],
      detail: [
        { title: say`Cluster ${cluster}`, caption, view },
        ...(all.length > records.length ? [rest] : []),
        ...(explain?.(records) ?? []),
      ],
    };
  });
  const places = placesView(say, deduped, top, members);
  const cut = topOf(say, top.length, shared, say('largest clusters'));
  const counts = Array.from({ length: DISTANCE_BINS }, (_, bin) => sum(distances.map((bins) => bins[bin])));
  const x =
    rule.dimensions === 0 ? say('1 − similarity') : rule.onSphere ? say('Distance (m)') : say('Distance');
  const which =
    'pairs' in run.ledger.counts || learned
      ? ''
      : say('Only the pairs that were needed to join the clusters are counted. ');
  const meaning =
    deduped.emit === 'unique' && !rule.across
      ? say('A cluster is a record that is kept, and those dropped as its duplicates. ')
      : say('A cluster is all the records that pairs connect. ');
  return [
    {
      title: say('The clusters'),
      caption: cut + meaning + say('Choose one to compare them.'),
      view: {
        kind: 'table',
        columns: [say('Cluster'), say('Records'), say('First record')],
        items,
      },
    },
    ...(learned ? [weightsSection(say, learned.scorer.model)] : []),
    ...(learned && rule.dimensions === 0
      ? []
      : [
          {
            title: say('How far apart duplicates are'),
            caption:
              which +
              say(
                'Bars that grow towards the limit are chance neighbours. The last also holds any beyond it.',
              ),
            isHalf: true,
            view: {
              kind: 'histogram',
              x,
              y: say('Pairs'),
              from: 0,
              width: binWidth(rule),
              counts,
            } satisfies View,
          },
        ]),
    ...(places
      ? [
          {
            title: say('Where the clusters lie'),
            caption: cut + say('Each is at its first record.'),
            isHalf: true,
            view: places,
          },
        ]
      : []),
  ];
}

export async function reportDuplicates(run: Run, deduped: Deduped): Promise<void> {
  const report = reportOf(run);
  if (!report) return;
  const { say } = report;
  const { duplicates = 0, shared = 0, largest = 0 } = deduped.numbered.results.at(0) ?? {};
  const [records, { pairs }] = [deduped.loaded.pieceRows.at(-1)!.at(-1)!, run.ledger.counts];
  report.tell('dedupe', [deduped.input], {
    title: say('Near-duplicate records'),
    headline:
      duplicates === 0
        ? say('No duplicates were found.')
        : say`${formatCount(duplicates)} of ${plural(records, 'record')} nearly repeat another, in ${plural(shared, 'cluster')}.`,
    figures: [
      pairs === undefined ? [say('Records left'), records - duplicates] : [say('Pairs'), pairs],
      [say('Duplicates'), duplicates],
      [say('Clusters of two or more'), shared],
      [say('Largest cluster'), largest],
    ],
    sections: duplicates === 0 ? [] : await sectionsOf(run, say, deduped),
  });
}
