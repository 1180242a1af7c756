import { sum } from '../../../columns/sort.js';
import { Clock } from '../../../columns/time/clock.js';
import { MINUTE } from '../../../columns/time/units.js';
import { bowed, groundOf, mapOf } from '../../../report/marks.js';
import type { Cell, Section } from '../../../report/model.js';
import { reportOf, timeText, topOf } from '../../../report/report.js';
import type { Run } from '../../../run/run.js';
import { formatCount } from '../../../wording.js';
import { PARTS } from '../loads/assign.js';
import type { Network } from '../loads/network.js';
import { type Counted, hideAccount, profileSection } from './peaks.js';

const LISTED_STEPS = 2000;

interface Learned {
  readonly network: Network;
  readonly zone?: string;
  /** By step. */
  readonly seconds: readonly number[];
}

export function reportLoads(run: Run, { network, zone, seconds }: Learned, counted: Counted): void {
  const report = reportOf(run);
  if (!report) return;
  const [{ say }, { peaks, minCount, every }, clock] = [report, counted, new Clock(zone)];
  const { stations, lines, positions, stationOf, lineOf, from, to, sectionCount } = network;
  const steps = [...peaks.byPlace]
    .sort(([x, a], [y, b]) => b.most - a.most || x - y)
    .map(([step, peak]) => {
      const [ends, [line, next]] = [
        [stationOf[from[step]], stationOf[to[step]]],
        [lines[lineOf[from[step]]], lines[lineOf[to[step]]]],
      ];
      const names =
        step < sectionCount ? [line, stations[ends[0]], stations[ends[1]]] : [stations[ends[0]], line, next];
      const [total, most, time] = [
        Math.round(peak.total / PARTS),
        Math.round(peak.most / PARTS),
        timeText(clock, peak.time).slice(0, -3),
      ];
      const cells: Cell[] = [...names, most, time, total, Math.round(seconds[step] / 6) / 10];
      return { step, ends, names, total, most, time, cells };
    });
  const [sections, transfers] = [
    steps.filter(({ step }) => step < sectionCount),
    steps.filter(({ step }) => step >= sectionCount),
  ];
  const measures = [say('Most in an interval'), say('Peak from'), say('In all'), say('Minutes taken')];
  const columns = [say('Line'), say('From station'), say('To station'), ...measures];
  const table = (title: string, names: string[], some: typeof steps): Section => ({
    title,
    caption:
      topOf(say, Math.min(some.length, LISTED_STEPS), some.length, say('fullest')) +
      say('The minutes are learned from the trips.'),
    view: {
      kind: 'table',
      columns: names,
      items: some.slice(0, LISTED_STEPS).map(({ cells }) => ({ cells })),
    },
  });
  const items = sections.flatMap(({ ends, most, cells }) => {
    const path = ends.flatMap((station) => positions[station] ?? []);
    return path.length === 4
      ? [{ paths: [bowed(path, false, 0.12)], weight: most / (sections[0].most || 1), cells }]
      : [];
  });
  const tracks = from.slice(0, sectionCount).flatMap((platform, step) => {
    const path = [platform, to[step]].flatMap((end) => positions[stationOf[end]] ?? []);
    return path.length === 4 ? [{ paths: [path], weight: 0.3 }] : [];
  });
  const dots = [...new Set(sections.flatMap(({ ends }) => ends))].flatMap((station) =>
    positions[station]
      ? [{ paths: [positions[station]], label: stations[station], cells: [stations[station]] }]
      : [],
  );
  const map = mapOf(false, [
    { name: say('Sections'), shape: 'line', tone: 'main', direction: 'flow', columns, items },
    { name: say('Stations'), shape: 'point', tone: 6, columns: [say('Station')], items: dots },
  ]);
  const inPassengers = {
    ...counted,
    peaks: { ...peaks, profile: peaks.profile.map((parts) => parts / PARTS) },
  };
  const top = sections.at(0);
  const found = top
    ? say`The fullest section is ${top.names[1]} → ${top.names[2]} on ${top.names[0]}, with ${formatCount(top.most)} in the ${every / MINUTE} minutes from ${top.time}.`
    : say('There are no loads to show.');
  report.tell('metro loads', [counted.input], {
    title: say('Section loads'),
    headline: found + (minCount > 0 ? hideAccount(report, minCount) : ''),
    figures: [
      ...(minCount > 0 ? [] : [[say('Trips'), run.ledger.counts.trips] as [string, number]]),
      [say('Sections with passengers'), sections.length],
      [say('Transfers'), sum(transfers.map(({ total }) => total))],
    ],
    grounds: groundOf(false, { name: say('Lines'), shape: 'line', tone: 'third', items: tracks }),
    sections: !top
      ? []
      : [
          ...(map
            ? [
                {
                  title: say('The loads on the map'),
                  caption: say('A wider section has more in its fullest interval.'),
                  view: map,
                },
              ]
            : []),
          table(say('The fullest sections'), columns, sections),
          profileSection(
            report,
            inPassengers,
            say('Loads through the day'),
            say('Passengers on all sections'),
          ),
          ...(transfers.length > 0
            ? [
                table(
                  say('Transfers'),
                  [say('Station'), say('From line'), say('To line'), ...measures],
                  transfers,
                ),
              ]
            : []),
        ],
  });
}
