import { Texts } from '../../../columns/texts.js';
import { Clock } from '../../../columns/time/clock.js';
import { HOUR, MINUTE, SECOND } from '../../../columns/time/units.js';
import type { OutputColumn } from '../../../formats/encode/encoder.js';
import type { SortedWriter } from '../../../formats/encode/sorted.js';
import { inEnglish, type Say } from '../../../language/say.js';
import { timeText } from '../../../report/report.js';
import { plural } from '../../../wording.js';
import { placeOf, type Read, textColumns, type TimeType } from '../conflict-rows.js';
import { LOOK_MASKS } from '../read/looks.js';
import { splitKey } from '../read/plate.js';
import type { Case, Step } from './cases.js';

export const caseColumns = (timeType: TimeType): OutputColumn[] => [
  ...textColumns('plate', 'plate_type'),
  ...['score', 'conflicts', 'days'].map((name): OutputColumn => ({ name, type: 'integer' })),
  ...['first_time', 'last_time'].map((name) => ({ name, type: timeType })),
  ...textColumns('reason', 'evidence'),
  { name: 'chance', type: 'decimal' },
];

/** What a case's numbers stand for. */
export interface Wording {
  readonly names: readonly string[];
  /** By make or colour, as it is in a read's `looks`. */
  readonly lookNames: ReadonlyMap<number, string>;
  readonly timeType: TimeType;
  readonly zone?: string;
}

export interface ListedCase extends Case {
  /** Its conflicts whose verdict is `clone`. */
  readonly cloneVerdicts: number;
  readonly chance: number;
  /** Of its strongest conflict, unless the answer lacks that: a misread lies between the reads, or a wrong clock hid it. */
  readonly conflictId?: string;
}

export const evidenceOf = ({ conflicts, jumps, looks }: Case): ('conflicts' | 'jumps' | 'looks')[] =>
  (['conflicts', 'jumps', 'looks'] as const).filter((_, at) => [conflicts.count, jumps.count, looks][at]);

export function reasonOf(say: Say, { names, lookNames, timeType, zone }: Wording, found: Case): string {
  const clock = new Clock(zone);
  const read = (one: Read): string => {
    const time = timeType === 'seconds' ? `${one.time / SECOND} s` : timeText(clock, one.time);
    const id = one.id && say` (read ${one.id})`;
    return say`${placeOf(names, one)} at ${time}${id}`;
  };
  const step = ({ from, to, metres, gap }: Step): string => {
    const [unit, name] =
      gap < 2 * MINUTE ? [SECOND, say('s')] : gap < 2 * HOUR ? [MINUTE, say('min')] : [HOUR, say('h')];
    const far = Number.isNaN(metres) ? '' : say`${(metres / 1000).toFixed(1)} km and `;
    const told = say`${read(from)}, then ${read(to)}, ${far}${Math.round(gap / unit)} ${name} apart`;
    return gap === to.time - from.time ? told : say`${told} once a wrong clock is corrected`;
  };
  const look = ({ look, count, first }: NonNullable<Case['looks']>[0]): string => {
    const name = LOOK_MASKS.flatMap((mask) => lookNames.get(look & mask) ?? []).join(' ');
    return say`as ${name} in ${plural(count, 'read')}, first at ${read(first)}`;
  };
  const { conflicts, jumps, looks, changes } = found;
  return [
    conflicts.strongest &&
      say`It was at two places sooner than a car could drive between them, ${plural(conflicts.count, 'time')}: ${step(conflicts.strongest)}.`,
    jumps.strongest &&
      say`It turned up where cars from its last camera seldom do, ${plural(jumps.count, 'time')}: ${step(jumps.strongest)}.`,
    looks &&
      say`It has two looks, which take turns ${plural(changes, 'time')}: ${look(looks[0])}, and ${look(looks[1])}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

export function writeCase({ key, row }: SortedWriter, wording: Wording, found: ListedCase): void {
  const { score, cloneVerdicts, days, times, chance } = found;
  key.number(-score).text(Texts.from([found.key]), 0);
  for (const part of splitKey(found.key)) row.string(part);
  row.integer(Math.round(score)).integer(cloneVerdicts).integer(days).time(times[0]).time(times[1]);
  // No case is certain, so none is rounded to 0.
  row
    .string(reasonOf(inEnglish, wording, found))
    .string(evidenceOf(found).join(' '))
    .decimal(Math.max(1e-6, chance), 6)
    .end();
}
