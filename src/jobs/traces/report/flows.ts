import { sum } from '../../../columns/sort.js';
import { bowed, mapOf, zonesLayer } from '../../../report/marks.js';
import type { Cell, Section } from '../../../report/model.js';
import type { Say } from '../../../language/say.js';
import { reportOf, topOf } from '../../../report/report.js';
import type { Run } from '../../../run/run.js';
import type { Input } from '../../../table/spec.js';
import { plural } from '../../../wording.js';
import { type PlaceRules, placesOf } from '../flows/places.js';
import { type FlowsWritten, largestOf, type Route } from '../flows/stages.js';

export const LISTED_FLOWS = 2000;
const MAPPED_FLOWS = 200;

function flowSections(say: Say, rules: PlaceRules, routes: readonly Route[], total: number): Section[] {
  const places = placesOf(rules);
  const columns = [say('Origin'), say('Destination'), say('Trips')];
  const cellsOf = ([from, to, trips]: Route): Cell[] => [places.nameOf(from), places.nameOf(to), trips];
  const [between, within] = [false, true].map((isWithin) =>
    routes
      .slice(0, MAPPED_FLOWS)
      .filter(([from, to]) => (from === to) === isWithin)
      .map((route) => ({
        paths: [
          isWithin
            ? places.centreOf(route[0])
            : bowed([...places.centreOf(route[0]), ...places.centreOf(route[1])], rules.planar),
        ],
        weight: Math.sqrt(route[2] / routes[0][2]),
        cells: cellsOf(route),
      })),
  );
  return [
    {
      title: say('The largest flows on the map'),
      caption:
        topOf(say, Math.min(total, MAPPED_FLOWS), total, say('largest')) +
        say(
          'A line joins the centres of two places, and is wider for more trips. A dot is trips within one place.',
        ),
      view: mapOf(rules.planar, [
        zonesLayer(say, 'zones' in rules ? rules.zones : []),
        { name: say('Flows'), shape: 'line', tone: 'main', direction: 'flow', columns, items: between },
        { name: say('Within one place'), shape: 'point', tone: 'second', columns, items: within },
      ]),
    },
    {
      title: say('The largest flows'),
      caption: topOf(say, routes.length, total, say('largest')) + say('Over all periods.'),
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
  const found = say`${plural(trips, 'trip')} went between ${plural(pairs, 'pair')} of places.`;
  const hidden = say` Cells of fewer than ${minCount} trips are left out, so the totals on this page are lower than the truth.`;
  report.tell('traces flows', [input], {
    title: say('Vehicle flows'),
    headline: found + (report.showsAccount ? '' : hidden),
    figures: [
      [say('Trips'), trips],
      [say('Pairs of places'), pairs],
      [say('Cells of the matrix'), counts.cells],
    ],
    sections: routes.length > 0 ? flowSections(say, rules, routes, pairs) : [],
  });
}
