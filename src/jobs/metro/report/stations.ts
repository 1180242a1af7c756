import { sum } from '../../../columns/sort.js';
import { Clock } from '../../../columns/time/clock.js';
import { mapOf } from '../../../report/marks.js';
import type { Cell, Section } from '../../../report/model.js';
import { reportOf, timeText, topOf } from '../../../report/report.js';
import type { Run } from '../../../run/run.js';
import { formatCount, plural } from '../../../wording.js';
import type { Loaded } from '../read/load.js';
import { linesGround } from './lines.js';
import { type Counted, hideAccount, profileSection } from './peaks.js';

const LISTED_STATIONS = 2000;

export function reportStations(
  run: Run,
  { params: { stations, zone }, positions, lines }: Loaded,
  counted: Counted,
): void {
  const report = reportOf(run);
  if (!report) return;
  const [{ say }, { peaks, minCount }, clock] = [report, counted, new Clock(zone)];
  const used = stations
    .map((name, station) => {
      const [entries, exits] = [0, 1].map((isExit) => peaks.byPlace.get(2 * station + isExit));
      const totals = [entries?.total ?? 0, exits?.total ?? 0];
      const cells: Cell[] = [
        name,
        ...totals,
        entries ? timeText(clock, entries.time).slice(0, -3) : null,
        entries?.most ?? null,
      ];
      return { name, totals, cells, position: positions[station] };
    })
    .filter(({ totals }) => sum(totals) > 0)
    .sort((a, b) => sum(b.totals) - sum(a.totals));
  const [entries, exits] = [0, 1].map((kind) => sum(used.map(({ totals }) => totals[kind])));
  const [listed, ofEntries, ofExits] = [used.slice(0, LISTED_STATIONS), say('Entries'), say('Exits')];
  const columns = [say('Station'), ofEntries, ofExits, say('Most entries from'), say('Entries then')];
  const items = listed.flatMap(({ name, position, totals, cells }) =>
    position
      ? [{ paths: [position], weight: Math.sqrt(sum(totals) / sum(used[0].totals)), cells, label: name }]
      : [],
  );
  const map = mapOf(false, [{ name: say('Stations'), shape: 'point', tone: 'main', columns, items }]);
  const sections: Section[] = [
    profileSection(report, counted, say('Entries through the day'), ofEntries),
    ...(map
      ? [
          {
            title: say('The stations on the map'),
            caption: say('A larger dot has more taps.'),
            view: map,
          },
        ]
      : []),
    {
      title: say('The busiest stations'),
      caption: topOf(say, listed.length, used.length, say('busiest')),
      view: { kind: 'table', columns, items: listed.map(({ cells }) => ({ cells })) },
    },
  ];
  const found =
    used.length === 0
      ? say('There are no taps to show.')
      : say`${plural(used.length, 'station')} had ${formatCount(entries + exits)} entries and exits. The busiest is ${used[0].name}.`;
  report.tell('metro stations', [counted.input], {
    title: say('Entries and exits'),
    headline: found + (minCount > 1 ? hideAccount(report, minCount) : ''),
    figures: [
      [ofEntries, entries],
      [ofExits, exits],
      [say('Stations'), used.length],
    ],
    sections: used.length === 0 ? [] : sections,
    grounds: linesGround(say, lines),
  });
}
