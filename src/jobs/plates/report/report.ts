import { compareText } from '../../../columns/bytes.js';
import { HOUR, SECOND } from '../../../columns/time/units.js';
import type { Say } from '../../../language/say.js';
import { groundOf } from '../../../report/marks.js';
import type { Section } from '../../../report/model.js';
import { reportOf, timeHeading, topOf } from '../../../report/report.js';
import type { Run } from '../../../run/run.js';
import type { Input } from '../../../table/spec.js';
import { formatCount, plural } from '../../../wording.js';
import { divideReads } from '../fewest-vehicles.js';
import { Network, type Sighting } from '../network.js';
import { splitKey } from '../read/plate.js';
import type { ListedCase, Wording } from '../scan/case-rows.js';
import type { CheckedParams } from '../scan/checked.js';
import { caseRow } from './case.js';
import { cautionsOn, corrected, timeIn, trailSections } from './trail.js';

export const CASES_SHOWN = 100;
const TRAIL_READS_SHOWN = 2000;

/** The plate that `--trail` asks for comes before all others. */
export function strongest(cases: ListedCase[], asked?: string): ListedCase[] {
  const isAsked = ({ key }: ListedCase): number => Number(splitKey(key)[0] === asked);
  return cases
    .sort((a, b) => isAsked(b) - isAsked(a) || b.score - a.score || compareText(a.key, b.key))
    .slice(0, CASES_SHOWN);
}

interface Scanned extends CheckedParams, Wording {
  readonly input: Input;
  readonly cases: ListedCase[];
  /** The plate that `--trail` asks for, and its reads by time. */
  readonly asked?: string;
  readonly trail?: (Sighting & { key: string })[];
}

function askedSections(say: Say, scanned: Scanned): Section[] {
  const { trail = [] } = scanned;
  return [...new Set(trail.map(({ key }) => key))].sort(compareText).flatMap((key) => {
    const reads = trail
      .filter((read) => read.key === key)
      .slice(0, TRAIL_READS_SHOWN)
      .map((read) => corrected(scanned.faulty, read))
      .sort((a, b) => a.time - b.time);
    const lead =
      reads.length < TRAIL_READS_SHOWN
        ? say('All its reads')
        : say`Its first ${formatCount(reads.length)} reads`;
    const numbers = divideReads(new Network(scanned.roads, scanned.rule), reads);
    const finding =
      new Set(numbers).size > 1
        ? say('No one car could have made all these reads in time.')
        : say('One car could have made all these reads.');
    return trailSections(say, scanned, {
      plate: splitKey(key)[0],
      reads,
      numbers,
      marked: [],
      lead,
      finding: finding + cautionsOn(say, scanned.faulty, reads),
    });
  });
}

function cameraSection(say: Say, scanned: Scanned): Section {
  const { faulty, timeType, zone } = scanned;
  const title = say('Cameras that need repair');
  if (faulty.length === 0)
    return {
      title,
      caption: say('No camera conflicts far more often than the others.'),
      isHalf: true,
    };
  const items = faulty.map(({ name, hit, seen, spell, offset }) => ({
    cells: [
      name,
      hit,
      seen,
      spell
        ? spell.map((hour) => timeIn(scanned, hour * HOUR).replace(/:00$/, '')).join(' – ')
        : say('Throughout'),
      offset === undefined ? null : offset / SECOND,
    ],
  }));
  return {
    title,
    caption: say('Many plates conflict at these, so their clock or position is probably wrong.'),
    view: {
      kind: 'table',
      columns: [
        say('Camera'),
        say('Plates in conflict'),
        say('Plates seen'),
        timeHeading(say('When'), timeType, zone),
        say('Clock ahead (s)'),
      ],
      items,
    },
  };
}

export function reportCases(run: Run, scanned: Scanned): void {
  const [report, { ledger }] = [reportOf(run), run];
  if (!report) return;
  const [{ say }, { asked }] = [report, scanned];
  const isCase = scanned.cases.some(({ key }) => splitKey(key)[0] === asked);
  const { cases, conflicts, plates, clone, misread, camera, unclear } = ledger.counts;
  const items = strongest(scanned.cases, asked)
    .filter(({ key }) => asked === undefined || splitKey(key)[0] === asked)
    .map((found) => caseRow(say, scanned, found));
  const ranked: Section = {
    title: say('The cases, strongest first'),
    caption:
      (asked === undefined ? topOf(say, items.length, cases, say('strongest')) : '') +
      say(
        'The score says how much better two cars explain the reads than one. Chance is the expected share of innocent plates down to that row. Choose a plate to see its reason and trails. A case is a lead, not proof: check the photographs.',
      ),
    view: {
      kind: 'table',
      printLabel: say('Print this case'),
      columns: [say('Plate'), say('Score'), say('Chance (%)'), say('Evidence'), say('Days')],
      items,
    },
  };
  const bars = [
    { label: say('A clone'), value: clone, tone: 'second' as const },
    { label: say('A misread plate'), value: misread },
    { label: say('A faulty camera'), value: camera },
    { label: say('Unclear'), value: unclear, tone: 'muted' as const },
  ];
  const verdicts: Section = {
    title: say('What explains the conflicts'),
    caption: say('A conflict is two reads of one plate, too far apart for the time between them.'),
    isHalf: true,
    view: { kind: 'bars', unit: say('conflicts'), bars },
  };
  const { roads } = scanned;
  const cameras = roads.positions.flatMap((own, camera) =>
    own.length > 0 ? [{ paths: [own.slice(0, 2)], label: roads.cameras[camera] }] : [],
  );
  report.tell('plates scan', [scanned.input], {
    title: say('Cloned plates'),
    headline:
      asked !== undefined
        ? isCase
          ? say`${asked} may be cloned.`
          : say`${asked} does not look cloned.`
        : cases === 0
          ? say`None of ${plural(plates, 'plate')} looks cloned.`
          : say`${formatCount(cases)} of ${plural(plates, 'plate')} may be cloned.`,
    figures: [
      [say('Cases'), cases],
      [say('Conflicts'), conflicts],
      [say('Plates'), plates],
      [say('Cameras to repair'), scanned.faulty.length],
    ],
    sections: [
      ...askedSections(say, scanned),
      ...(items.length > 0 ? [ranked] : []),
      ...(conflicts > 0 ? [verdicts] : []),
      ...(conflicts + scanned.faulty.length > 0 ? [cameraSection(say, scanned)] : []),
    ],
    grounds: groundOf(roads.planar, { name: say('Cameras'), shape: 'point', tone: 'muted', items: cameras }),
  });
}
