import { sum } from '../../../columns/sort.js';
import type { Stage } from '../../../engine/engine.js';
import { movePositions } from '../../../geo/reprojection.js';
import { mapOf } from '../../../report/marks.js';
import type { Row, Section, View } from '../../../report/model.js';
import { reportOf, type Say, topOf } from '../../../report/report.js';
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
const [RECORDS_SHOWN, FIELDS_SHOWN, LONGEST_CELL] = [6, 60, 200];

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
  const clusters = numbered.results[0].top.map(([cluster]) => [cluster, RECORDS_SHOWN] as const);
  const members = new Map(clusters.map(([cluster]) => [cluster, [] as Member[]]));
  const { columns, columnOf, rows } = await fetchRows(run, deduped, { clusters, numbered });
  const telling = [...roles.like, ...roles.same, ...roles.learn.slice(0, 3)];
  for (const { row, source, file, cluster, cells } of rows) {
    const [{ plan }, all, number] = [
      opened[source][file],
      members.get(cluster)!,
      row - loaded.pieceRows[source][0] + 1,
    ];
    if (all.length === RECORDS_SHOWN) continue;
    const cellOf = (role: string): string => cells[columnOf(role)] ?? '';
    const position = roles.on.map((role) => readRole(plan, role, cellOf));
    const [xs, ys] = position.slice(0, 2).map((value) => Float64Array.of(value));
    if (plan.move) movePositions(plan.move, xs, ys, 1);
    all.push({
      row,
      name: say(`Record ${number}`, `记录 ${number}`) + (source > 0 ? ' (--with)' : ''),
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
  const columns = [say('Cluster', '簇'), say('Records', '记录数'), say('First record', '首条记录')];
  if (rule.onSphere) {
    const items = firsts.map(({ cluster, size, position, label }) => ({
      paths: [position],
      weight: Math.min(1, (size - 2) / 12),
      cells: [cluster, size, label],
    }));
    return mapOf(false, [{ name: say('Clusters', '重复簇'), shape: 'point', tone: 'main', columns, items }]);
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
    const records = members.get(cluster)!;
    const caption =
      topOf(say, records.length, size, 'first', '最前') +
      say('What differs from the first record is marked.', '与第一条记录不同之处已标出。');
    const view: View = {
      kind: 'comparison',
      fields,
      records: records.map(({ name, cells }) => ({ name, cells })),
    };
    return {
      cells: [cluster, size, records[0].label],
      detail: [
        { title: say(`Cluster ${cluster}`, `簇 ${cluster}`), caption, view },
        ...(explain?.(records) ?? []),
      ],
    };
  });
  const places = placesView(say, deduped, top, members);
  const cut = topOf(say, top.length, shared, 'largest clusters', '最大');
  const counts = Array.from({ length: DISTANCE_BINS }, (_, bin) => sum(distances.map((bins) => bins[bin])));
  const x =
    rule.dimensions === 0
      ? say('1 − similarity', '1 − 相似度')
      : rule.onSphere
        ? say('Distance (m)', '距离（m）')
        : say('Distance', '距离');
  const which =
    'pairs' in run.ledger.counts || learned
      ? ''
      : say(
          'Only the pairs that were needed to join the clusters are counted. ',
          '只统计连成各簇所需的记录对。',
        );
  const meaning =
    deduped.emit === 'unique' && !rule.across
      ? say(
          'A cluster is a record that is kept, and those dropped as its duplicates. ',
          '一条保留的记录与因同它重复而删去的记录构成一个簇。',
        )
      : say('A cluster is all the records that pairs connect. ', '由重复记录对连接起来的记录构成一个簇。');
  return [
    {
      title: say('The clusters', '重复簇'),
      caption: cut + meaning + say('Choose one to compare them.', '选择一个簇可逐项对比。'),
      view: {
        kind: 'table',
        columns: [say('Cluster', '簇'), say('Records', '记录数'), say('First record', '首条记录')],
        items,
      },
    },
    ...(learned ? [weightsSection(say, learned.scorer.model)] : []),
    ...(learned && rule.dimensions === 0
      ? []
      : [
          {
            title: say('How far apart duplicates are', '重复记录的距离分布'),
            caption:
              which +
              say(
                'Bars that grow towards the limit are chance neighbours. The last also holds any beyond it.',
                '越靠近上限越高的柱形多为偶然相邻。最后一柱包含超出上限者。',
              ),
            isHalf: true,
            view: {
              kind: 'histogram',
              x,
              y: say('Pairs', '记录对数'),
              from: 0,
              width: binWidth(rule),
              counts,
            } satisfies View,
          },
        ]),
    ...(places
      ? [
          {
            title: say('Where the clusters lie', '重复簇分布'),
            caption: cut + say('Each is at its first record.', '每个簇画在其首条记录处。'),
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
    title: say('Near-duplicate records', '近似重复记录'),
    headline:
      duplicates === 0
        ? say('No duplicates were found.', '未发现重复记录。')
        : say(
            `${formatCount(duplicates)} of ${plural(records, 'record')} nearly repeat another, in ${plural(shared, 'cluster')}.`,
            `${formatCount(records)} 条记录中有 ${formatCount(duplicates)} 条与其他记录近似重复，分属 ${formatCount(shared)} 个簇。`,
          ),
    figures: [
      pairs === undefined
        ? [say('Records left', '去重后记录数'), records - duplicates]
        : [say('Pairs', '记录对数'), pairs],
      [say('Duplicates', '重复记录数'), duplicates],
      [say('Clusters of two or more', '含重复的簇'), shared],
      [say('Largest cluster', '最大簇的记录数'), largest],
    ],
    sections: duplicates === 0 ? [] : await sectionsOf(run, say, deduped),
  });
}
