import { HOUR, SECOND } from '../../../columns/time/units.js';
import type { Say } from '../../../language/say.js';
import type { Cell, Row, Section } from '../../../report/model.js';
import { timeHeading } from '../../../report/report.js';
import { formatCount } from '../../../wording.js';
import { placeOf, type Read } from '../conflict-rows.js';
import { LOOK_MASKS } from '../read/looks.js';
import { splitKey } from '../read/plate.js';
import { evidenceOf, type ListedCase, reasonOf, type Wording } from '../scan/case-rows.js';
import type { Step } from '../scan/cases.js';
import type { CheckedParams } from '../scan/checked.js';
import { cautionsOn, corrected, LETTERS, timeIn, trailSections } from './trail.js';

// One case, as a sheet that can be handed in.

type Scanned = CheckedParams & Wording;

/** A conflict is shown with the reads of the hours around it. */
const AROUND_CONFLICT = 2 * HOUR;

const isSameRead = (a: Read, b: Read): boolean => a.time === b.time && a.camera === b.camera && a.id === b.id;

/** The strongest step of each kind, and the first read of each look, in pairs. */
const pairsOf = ({
  conflicts,
  jumps,
  looks,
}: ListedCase): { kind: 'conflicts' | 'jumps' | 'looks'; reads: Read[]; step?: Step }[] => [
  ...(['conflicts', 'jumps'] as const).flatMap((kind) => {
    const step = { conflicts, jumps }[kind].strongest;
    return step ? [{ kind, step, reads: [step.from, step.to] }] : [];
  }),
  ...(looks ? [{ kind: 'looks' as const, reads: looks.map(({ first }) => first) }] : []),
];

function readsSection(say: Say, scanned: Scanned, found: ListedCase): Section {
  const { names, lookNames, timeType, zone, faulty } = scanned;
  const roles = { conflicts: say('Conflict'), jumps: say('Jump'), looks: say('First of a look') };
  const reads = pairsOf(found).flatMap(({ kind, reads }) => reads.map((read) => ({ kind, read })));
  const items = reads.map(({ kind, read }, letter) => ({
    cells: [
      LETTERS[letter],
      roles[kind],
      read.id,
      placeOf(names, read),
      timeIn(scanned, read.time),
      ...LOOK_MASKS.map((mask) => lookNames.get(read.looks & mask) ?? ''),
    ],
  }));
  const columns = [
    say('Mark'),
    say('Evidence'),
    say('Read id'),
    say('Camera'),
    timeHeading(say('Time'), timeType, zone),
    say('Make'),
    say('Colour'),
  ];
  return {
    title: say('The reads that make the case'),
    caption:
      say(
        'Times, makes and colours are as the cameras wrote them. One odd make or colour is often a mistake; two that take turns are evidence.',
      ) +
      cautionsOn(
        say,
        faulty,
        reads.map(({ read }) => read),
      ),
    view: { kind: 'table', isPlain: true, columns, items },
  };
}

function stepsSections(say: Say, { rule }: Scanned, found: ListedCase): Section[] {
  const items = pairsOf(found).flatMap(({ kind, step }, at): Row[] => {
    if (!step) return [];
    const { gap, least } = step;
    const known = (value: number): Cell => (Number.isFinite(value) ? value : null);
    const [kilometres, speed] = [
      Math.round(step.metres / 10) / 100,
      Math.round((3.6 * step.metres * SECOND) / (gap + rule.slack)),
    ];
    const id = kind === 'conflicts' ? (found.conflictId ?? null) : null;
    return [
      {
        cells: [
          `${LETTERS[2 * at]} → ${LETTERS[2 * at + 1]}`,
          known(kilometres),
          gap / SECOND,
          known(Math.round(least / SECOND)),
          known(speed),
          id,
        ],
      },
    ];
  });
  const columns = [
    say('Step'),
    say('Distance (km)'),
    say('Seconds apart'),
    say('Least needed (s)'),
    say('Speed needed (km/h)'),
    say('Conflict id'),
  ];
  const caption = say`Wrong clocks are corrected here. The distance is in a straight line, and the speed allows ${rule.slack / SECOND} s for the clocks.`;
  return items.length > 0
    ? [{ title: say('Between them'), caption, view: { kind: 'table', isPlain: true, columns, items } }]
    : [];
}

export function caseRow(say: Say, scanned: Scanned, found: ListedCase): Row {
  const { key, score, chance, days } = found;
  const [conflict, [{ reads: pair }]] = [found.conflicts.strongest, pairsOf(found)];
  const isNear = ({ time }: Read): boolean =>
    !conflict || Math.abs(time - conflict.to.time) <= AROUND_CONFLICT;
  // The first read of a look may lie before those that were kept.
  const marked = pair.map(
    (read, at) => found.reads.find((one) => isSameRead(one, read)) ?? { ...read, car: at + 1 },
  );
  const timeOf = (read: Read): number => corrected(scanned.faulty, read).time;
  const reads = [...new Set([...found.reads.filter(isNear), ...marked])].sort(
    (a, b) => timeOf(a) - timeOf(b),
  );
  const [plate, percent] = [
    splitKey(key).filter(Boolean).join(' · '),
    Math.max(0.01, Number((100 * chance).toFixed(2))),
  ];
  const meaning = say`Its score is ${formatCount(Math.round(score))}. Each 7 means that two cars explain the reads a thousand times better than one. Of the cases this strong, up to about ${percent}% are expected to be innocent. It is a lead, not proof: check the photographs.`;
  const trail = {
    plate: splitKey(key)[0],
    reads: reads.map((read) => corrected(scanned.faulty, read)),
    numbers: reads.map(({ car }) => car),
    marked: marked.map((read) => reads.indexOf(read)),
    lead: say('The reads around A and B'),
    finding: conflict
      ? say('No one car could have made all these reads in time.')
      : say('One car had time for these reads, but two explain them far better.'),
  };
  return {
    cells: [
      plate,
      Math.round(score),
      percent,
      evidenceOf(found)
        .map((kind) => say(kind))
        .join(say(', ')),
      days,
    ],
    detail: [
      { title: say`The case of ${plate}`, caption: reasonOf(say, scanned, found) },
      readsSection(say, scanned, found),
      ...stepsSections(say, scanned, found),
      ...trailSections(say, scanned, trail),
      { title: say('How sure this is'), caption: meaning },
    ],
  };
}
