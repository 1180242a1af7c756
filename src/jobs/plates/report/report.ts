import { compareText } from '../../../columns/bytes.js';
import { Clock } from '../../../columns/time/clock.js';
import { HOUR, SECOND } from '../../../columns/time/units.js';
import { distanceFor } from '../../../geo/distance.js';
import { mapOf } from '../../../report/marks.js';
import type { Row, Scatter, Section } from '../../../report/model.js';
import type { Say } from '../../../language/say.js';
import { reportOf, timeText, topOf } from '../../../report/report.js';
import type { Run } from '../../../run/run.js';
import type { Input } from '../../../table/spec.js';
import { formatCount, plural } from '../../../wording.js';
import { placeOf } from '../conflict-rows.js';
import { divideReads } from '../fewest-vehicles.js';
import { Network, type Sighting } from '../network.js';
import { splitKey } from '../read/plate.js';
import { evidenceOf, type ListedCase, reasonOf, type Wording } from '../scan/case-rows.js';
import type { CheckedParams } from '../scan/checked.js';

export const CASES_SHOWN = 100;
const TRAIL_READS_SHOWN = 2000;

export const strongest = (cases: ListedCase[]): ListedCase[] =>
  cases.sort((a, b) => b.score - a.score || compareText(a.key, b.key)).slice(0, CASES_SHOWN);

interface Scanned extends CheckedParams, Wording {
  readonly input: Input;
  readonly cases: ListedCase[];
  /** The reads of the plate that `--trail` asks for, by time. */
  readonly trail?: (Sighting & { key: string })[];
}

/** A plate's reads, each with its vehicle from 1, and what that division shows. */
interface Trail {
  readonly key: string;
  readonly reads: Sighting[];
  readonly numbers: number[];
  readonly finding: string;
}

function trailSections(
  say: Say,
  { roads, names, zone }: Scanned,
  { key, reads, numbers, finding }: Trail,
  lead: string,
): Section[] {
  const [clock, between, [plate]] = [new Clock(zone), distanceFor(roads.planar), splitKey(key)];
  const positionOf = ({ x, y, camera }: Sighting): number[] =>
    Number.isNaN(x) ? (roads.positions[camera]?.slice(0, 2) ?? []) : [x, y];
  const timeOf = ({ time }: Sighting): string => timeText(clock, time);
  const nameOf = (vehicle: number): string => say`Vehicle ${vehicle}`;
  const columns = [say('Camera'), say('Time')];
  const layers = [...new Set(numbers)].flatMap((vehicle) => {
    const own = reads.filter((read, at) => numbers[at] === vehicle && positionOf(read).length > 0);
    const [name, tone] = [nameOf(vehicle), vehicle - 1];
    const points = own.map((read) => ({
      paths: [positionOf(read)],
      weight: 0.2,
      cells: [placeOf(names, read), timeOf(read)],
    }));
    return [
      {
        name,
        tone,
        shape: 'line' as const,
        items: own.length > 1 ? [{ paths: [own.flatMap(positionOf)], weight: 0.2 }] : [],
      },
      { name, tone, shape: 'point' as const, columns, items: points },
    ];
  });
  const map = mapOf(roads.planar, layers);
  // Without positions, cameras are told apart by the order in which they first saw the plate.
  const isPlaced = reads.every((read) => positionOf(read).length > 0);
  const cameras = [...new Set(reads.map(({ camera }) => camera))];
  const [x, y] = positionOf(reads[0]);
  const items = reads.map((read, at): Scatter['items'][number] => {
    const [ownX, ownY] = positionOf(read);
    const away = isPlaced
      ? Math.round(between(x, y, ownX, ownY) / 10) / 100
      : cameras.indexOf(read.camera) + 1;
    return [
      clock.local(read.time) / 1000,
      away,
      nameOf(numbers[at]),
      `${placeOf(names, read)}\n${timeOf(read)}`,
    ];
  });
  const period = `${timeOf(reads[0])} – ${timeOf(reads.at(-1)!)}`;
  const chart: Section = {
    title: say`${plate}: time and distance`,
    caption: finding,
    isHalf: true,
    view: {
      kind: 'scatter',
      isTime: true,
      isJoined: true,
      x: say('Time'),
      y: isPlaced ? say('Distance from the first read (km)') : say('Camera, in order of appearance'),
      items,
    },
  };
  const caption = say`${lead}, ${period}.`;
  return map
    ? [{ title: say`${plate}: trails`, caption, isHalf: true, view: map }, chart]
    : [{ ...chart, caption }];
}

/** A conflict is shown with the reads of the hours around it. */
const AROUND_CONFLICT = 2 * HOUR;

function caseRow(say: Say, scanned: Scanned, found: ListedCase): Row {
  const {
    key,
    score,
    chance,
    conflicts: { strongest: conflict },
    days,
  } = found;
  const reads = found.reads.filter(
    ({ time }) => !conflict || Math.abs(time - conflict.to.time) <= AROUND_CONFLICT,
  );
  const finding = conflict
    ? say('No one car could have made all these reads in time.')
    : say('One car had time for these reads, but two explain them far better.');
  return {
    cells: [
      splitKey(key).filter(Boolean).join(' · '),
      Math.round(score),
      Number((100 * chance).toFixed(2)),
      evidenceOf(found)
        .map((kind) => say(kind))
        .join(say(', ')),
      days,
    ],
    detail: [
      { title: say('The reason'), caption: reasonOf(say, scanned, found) },
      ...trailSections(
        say,
        scanned,
        { key, reads, numbers: reads.map(({ car }) => car), finding },
        say('The reads around its strongest evidence'),
      ),
    ],
  };
}

function askedSections(say: Say, scanned: Scanned): Section[] {
  const { trail = [] } = scanned;
  return [...new Set(trail.map(({ key }) => key))].sort(compareText).flatMap((key) => {
    const reads = trail.filter((read) => read.key === key).slice(0, TRAIL_READS_SHOWN);
    const lead =
      reads.length < TRAIL_READS_SHOWN
        ? say('All its reads')
        : say`Its first ${formatCount(reads.length)} reads`;
    const numbers = divideReads(new Network(scanned.roads, scanned.rule), reads);
    const finding =
      new Set(numbers).size > 1
        ? say('No one car could have made all these reads in time.')
        : say('One car could have made all these reads.');
    return trailSections(say, scanned, { key, reads, numbers, finding }, lead);
  });
}

function cameraSection(say: Say, { faulty }: Scanned): Section {
  const title = say('Cameras that need repair');
  if (faulty.length === 0)
    return {
      title,
      caption: say('No camera conflicts far more often than the others.'),
      isHalf: true,
    };
  const items = faulty.map(({ name, hit, seen, hours, offset }) => ({
    cells: [
      name,
      hit,
      seen,
      hours ? say('For some hours') : say('Throughout'),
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
        say('When'),
        say('Clock ahead (s)'),
      ],
      items,
    },
  };
}

export function reportCases(run: Run, scanned: Scanned): void {
  const [report, { ledger }] = [reportOf(run), run];
  if (!report) return;
  const { say } = report;
  const { cases, conflicts, plates, clone, misread, camera, unclear } = ledger.counts;
  const items = strongest(scanned.cases).map((found) => caseRow(say, scanned, found));
  const ranked: Section = {
    title: say('The cases, strongest first'),
    caption:
      topOf(say, items.length, cases, say('strongest')) +
      say(
        'The score says how much better two cars explain the reads than one. Chance is the expected share of innocent plates down to that row. Choose a plate to see its reason and trails. A case is a lead, not proof: check the photographs.',
      ),
    view: {
      kind: 'table',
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
  report.tell('plates scan', [scanned.input], {
    title: say('Cloned plates'),
    headline:
      cases === 0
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
      ...(cases > 0 ? [ranked] : []),
      ...(conflicts > 0 ? [verdicts] : []),
      ...(conflicts + scanned.faulty.length > 0 ? [cameraSection(say, scanned)] : []),
    ],
  });
}
