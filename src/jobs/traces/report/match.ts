import { Clock } from '../../../columns/time/clock.js';
import { SECOND } from '../../../columns/time/units.js';
import type { Dataset } from '../../../engine/engine.js';
import { mapOf } from '../../../report/marks.js';
import type { Cell, Section } from '../../../report/model.js';
import { reportOf, type Say, timeText, topOf } from '../../../report/report.js';
import type { Run } from '../../../run/run.js';
import type { Input } from '../../../table/spec.js';
import { formatCount, plural } from '../../../wording.js';
import { ROADS } from '../read/roads.js';
import type { ScannedTracks } from '../tracks/by-vehicle.js';
import { addSurveys, SURVEYED, type SurveyedRoads } from './road-survey.js';

const LISTED_ROADS = 500;

function roadSections(
  say: Say,
  { links, linkCount, stretches }: SurveyedRoads,
  { opened, zone }: ScannedTracks,
): Section[] {
  const clock = new Clock(zone);
  const columns = [say('Road', '道路'), say('Times driven', '通行次数'), say('Length (m)', '长度（m）')];
  const cellsOf = ({ road, passes, metres }: (typeof links)[0]): Cell[] => [road, passes, Math.round(metres)];
  const lines = links.map((link) => ({
    paths: [link.path],
    weight: 0.6 * Math.sqrt(link.passes / links[0].passes),
    cells: cellsOf(link),
  }));
  const start = opened.timeType === 'seconds' ? ' (s)' : zone === undefined ? '' : ` (${zone})`;
  const lost = stretches.map(({ vehicle, start, fixes, path }) => ({
    paths: [path.length > 2 ? path : [...path, ...path]],
    weight: 0.2,
    cells: [vehicle, opened.timeType === 'seconds' ? start / SECOND : timeText(clock, start), fixes],
  }));
  const busiest = [...new Map(links.toReversed().map((link) => [link.road, link])).values()];
  const listed = busiest.sort((a, b) => b.passes - a.passes).slice(0, LISTED_ROADS);
  return [
    {
      title: say('The roads driven', '行驶过的道路'),
      caption:
        topOf(say, links.length, linkCount, 'busiest stretches between junctions', '通行最多') +
        say(
          'A wider line was driven more often. Orange lines are the longest runs of fixes that are on no road: where many lie together, the map lacks one.',
          '线越粗，通行越多。橙色线是未能匹配的最长轨迹段：若多条聚在一处，说明路网缺少该处道路。',
        ),
      view: mapOf(opened.params.planar, [
        { name: say('Roads', '道路'), shape: 'line', tone: 'main', columns, items: lines },
        {
          name: say('Unmatched', '未匹配'),
          shape: 'line',
          tone: 'second',
          isListed: true,
          columns: [say('Vehicle', '车辆'), say('Start', '开始时间') + start, say('Fixes', '定位点数')],
          items: lost,
        },
      ]),
    },
    {
      title: say('The busiest roads', '通行最多的道路'),
      caption: say(
        `At most ${LISTED_ROADS}, each by its busiest stretch between two junctions, in both directions.`,
        `最多 ${LISTED_ROADS} 条，每条道路按其通行最多的路段计，双向合计。`,
      ),
      view: { kind: 'table', columns, items: listed.map((link) => ({ cells: cellsOf(link) })) },
    },
  ];
}

export async function reportMatches(
  run: Run,
  input: Input,
  scanned: ScannedTracks,
  surveyed: Dataset,
  roads: Dataset,
): Promise<void> {
  const [report, { counts, rejected, kept }] = [reportOf(run), run.ledger];
  if (!report) return;
  const [{ say }, { unmatched = 0 }] = [report, rejected];
  const { results } = await run.engine.group('report', addSurveys, undefined, {
    inputs: { [SURVEYED]: surveyed },
    broadcast: { [ROADS]: roads },
  });
  const [kilometres, share] = [
    Math.round(counts.matched_m / 100) / 10,
    Math.floor((1000 * kept) / (kept + unmatched || 1)) / 10,
  ];
  report.tell('traces match', [input], {
    title: say('Trips on the roads', '行程的道路匹配'),
    headline: say(
      `${plural(counts.trips, 'trip')} drove ${formatCount(kilometres)} km of road. ${share}% of their fixes were matched.`,
      `${formatCount(counts.trips)} 段行程在道路上共行驶 ${formatCount(kilometres)} km，${share}% 的定位点得到匹配。`,
    ),
    figures: [
      [say('Trips', '行程数'), counts.trips],
      [say('On roads (km)', '匹配里程（km）'), kilometres],
      [say('Unmatched stretches', '未匹配的轨迹段'), counts.unmatched_stretches],
      [say('Unmatched fixes', '未匹配的定位点'), unmatched],
    ],
    sections: counts.trips > 0 ? roadSections(say, results[0], scanned) : [],
  });
}
