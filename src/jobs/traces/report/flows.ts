import { sum } from '../../../columns/sort.js';
import { mapOf, thinned } from '../../../report/marks.js';
import type { Cell, Section } from '../../../report/model.js';
import { reportOf, type Say, topOf } from '../../../report/report.js';
import type { Run } from '../../../run/run.js';
import type { Input } from '../../../table/spec.js';
import { formatCount, plural } from '../../../wording.js';
import { type PlaceRules, placesOf } from '../flows/places.js';
import { type FlowsWritten, largestOf, type Route } from '../flows/stages.js';

export const LISTED_FLOWS = 2000;
const MAPPED_FLOWS = 200;
/** For the outlines of all the zones together. */
const OUTLINE_VERTICES = 60_000;

function flowSections(say: Say, rules: PlaceRules, routes: readonly Route[], total: number): Section[] {
  const places = placesOf(rules);
  const columns = [say('Origin', '起点'), say('Destination', '终点'), say('Trips', '行程数')];
  const cellsOf = ([from, to, trips]: Route): Cell[] => [places.nameOf(from), places.nameOf(to), trips];
  const [between, within] = [false, true].map((isWithin) =>
    routes
      .slice(0, MAPPED_FLOWS)
      .filter(([from, to]) => (from === to) === isWithin)
      .map((route) => ({
        paths: [route.slice(Number(isWithin), 2).flatMap((place) => places.centreOf(place))],
        weight: Math.sqrt(route[2] / routes[0][2]),
        cells: cellsOf(route),
      })),
  );
  const zones = 'zones' in rules ? rules.zones : [];
  const vertices = Math.max(8, Math.floor(OUTLINE_VERTICES / sum(zones.map(({ parts }) => parts.length))));
  const outlines = zones.map(({ name, parts }) => ({
    paths: parts.map(([shell]) => thinned(shell, vertices)),
    cells: [name],
  }));
  return [
    {
      title: say('The largest flows on the map', '主要流向分布'),
      caption:
        topOf(say, Math.min(total, MAPPED_FLOWS), total, 'largest', '最大') +
        say(
          'A line joins the centres of two places, and is wider for more trips. A dot is trips within one place.',
          '线连接两地的中心，越粗表示行程越多。圆点表示起终点在同一处的行程。',
        ),
      view: mapOf(rules.planar, [
        {
          name: say('Zones', '分区'),
          shape: 'outline',
          tone: 'muted',
          columns: [say('Zone', '分区')],
          items: outlines,
        },
        { name: say('Flows', '流向'), shape: 'line', tone: 'main', columns, items: between },
        { name: say('Within one place', '区内行程'), shape: 'point', tone: 'second', columns, items: within },
      ]),
    },
    {
      title: say('The largest flows', '主要流向'),
      caption: topOf(say, routes.length, total, 'largest', '最大') + say('Over all periods.', '各时段合计。'),
      view: { kind: 'table', columns, items: routes.map((route) => ({ cells: cellsOf(route) })) },
    },
  ];
}

/** It shows only sums of the table's cells: from any other total, a subtraction would give the suppressed ones. */
export function reportFlows(
  run: Run,
  input: Input,
  rules: PlaceRules,
  written: readonly FlowsWritten[],
  minCount: number,
): void {
  const report = reportOf(run);
  if (!report) return;
  const [{ say }, { counts }] = [report, run.ledger];
  report.showsAccount = minCount <= 1;
  const [trips, pairs] = [sum(written.map((one) => one.trips)), sum(written.map((one) => one.routeCount))];
  const routes = largestOf(
    written.flatMap((one) => one.routes),
    LISTED_FLOWS,
  );
  const found = say(
    `${plural(trips, 'trip')} went between ${plural(pairs, 'pair')} of places.`,
    `${formatCount(trips)} 段行程分布在 ${formatCount(pairs)} 对起终点之间。`,
  );
  const hidden = say(
    ` Cells of fewer than ${minCount} trips are in no figure on this page.`,
    `少于 ${minCount} 段行程的单元不计入本页任何数字。`,
  );
  report.tell('traces flows', [input], {
    title: say('Vehicle flows', '车辆流向'),
    headline: found + (report.showsAccount ? '' : hidden),
    figures: [
      [say('Trips', '行程数'), trips],
      [say('Pairs of places', '起终点对数'), pairs],
      [say('Cells of the matrix', '矩阵单元数'), counts.cells],
    ],
    sections: routes.length > 0 ? flowSections(say, rules, routes, pairs) : [],
  });
}
