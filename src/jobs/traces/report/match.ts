import { Clock } from '../../../columns/time/clock.js';
import { SECOND } from '../../../columns/time/units.js';
import type { Dataset } from '../../../engine/engine.js';
import { groundOf, mapOf } from '../../../report/marks.js';
import type { Cell, Section } from '../../../report/model.js';
import type { Say } from '../../../language/say.js';
import { reportOf, timeHeading, timeText, topOf } from '../../../report/report.js';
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
  const columns = [say('Road'), say('Times driven'), say('Length (m)')];
  const cellsOf = ({ road, passes, metres }: (typeof links)[0]): Cell[] => [road, passes, Math.round(metres)];
  const lines = links.map((link, rank) => ({
    paths: [link.path],
    weight: 0.6 * Math.sqrt(link.passes / links[0].passes),
    // A road that has only a number is worth a label only among the busiest.
    label: /^(row )?\d+$/.test(link.road) && rank >= 20 ? undefined : link.road,
    cells: cellsOf(link),
  }));
  const lost = stretches.map(({ vehicle, start, fixes, path }) => ({
    paths: [path.length > 2 ? path : [...path, ...path]],
    weight: 0.2,
    cells: [vehicle, opened.timeType === 'seconds' ? start / SECOND : timeText(clock, start), fixes],
  }));
  const busiest = [...new Map(links.toReversed().map((link) => [link.road, link])).values()];
  const listed = busiest.sort((a, b) => b.passes - a.passes).slice(0, LISTED_ROADS);
  return [
    {
      title: say('The roads driven'),
      caption:
        topOf(say, links.length, linkCount, say('busiest stretches between junctions')) +
        say(
          'A wider line was driven more often. Orange lines are the longest runs of fixes that are on no road: where many lie together, the map lacks one.',
        ),
      view: mapOf(opened.params.planar, [
        { name: say('Roads'), shape: 'line', tone: 'main', columns, items: lines },
        {
          name: say('Unmatched'),
          shape: 'line',
          tone: 'second',
          isListed: true,
          columns: [say('Vehicle'), timeHeading(say('Start'), opened.timeType, zone), say('Fixes')],
          items: lost,
        },
      ]),
    },
    {
      title: say('The busiest roads'),
      caption: say`At most ${LISTED_ROADS}, each by its busiest stretch between two junctions, in both directions.`,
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
    title: say('Trips on the roads'),
    headline: say`${plural(counts.trips, 'trip')} drove ${formatCount(kilometres)} km of road. ${share}% of their fixes were matched.`,
    figures: [
      [say('Trips'), counts.trips],
      [say('On roads (km)'), kilometres],
      [say('Unmatched stretches'), counts.unmatched_stretches],
      [say('Unmatched fixes'), unmatched],
    ],
    sections: counts.trips > 0 ? roadSections(say, results[0], scanned) : [],
    grounds: groundOf(scanned.params.planar, {
      name: say('Roads not driven'),
      shape: 'line',
      tone: 'muted',
      items: (results.at(0)?.others ?? []).map((path) => ({ paths: [path] })),
    }),
  });
}
