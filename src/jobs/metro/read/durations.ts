import { foldName } from '../../../columns/spelling.js';
import { HOUR, MINUTE, SECOND } from '../../../columns/time/units.js';
import { isEmpty } from '../../../columns/rows.js';
import { inputError } from '../../../errors.js';
import type { Source } from '../../../table/plan.js';
import type { PieceReader } from '../../../table/reader.js';
import { isNullWord } from '../../../table/values/ids.js';

// A ride's `duration`, which stands in place of its time of exit.

const DURATION_UNITS = { ms: SECOND / 1000, s: SECOND, min: MINUTE, h: HOUR };

const UNIT_WORDS: [RegExp, number][] = [
  [/^ms$/, SECOND / 1000],
  [/^(s|secs?|seconds?|秒)$/, SECOND],
  [/^(m|mins?|minutes?|分钟?)$/, MINUTE],
  [/^(h|hrs?|hours?|小时)$/, HOUR],
];
const unitNamed = (word = ''): number | undefined => UNIT_WORDS.find(([words]) => words.test(word))?.[1];
const UNIT_OF_HEADER = /(?:duration|time|时长|时间|耗时)\(?(?:in)?([a-z]+|秒|分钟?|小时)\)?$/;

/** A usual ride takes from 2 to 100 minutes, or from 200 s. Programs also count that in thousandths, down to nanoseconds. */
const USUAL_NUMBERS: [least: number, most: number, unit: number][] = [
  [2, 100, MINUTE],
  ...[1, 1e3, 1e6, 1e9].map((parts): [number, number, number] => [
    200 * parts,
    10_000 * parts,
    SECOND / parts,
  ]),
];

/** By source: the microseconds of a plain number, from the flag, the column's name, or else the size of the numbers. NaN if none tells. */
export function planDurations(sources: readonly Source[], given?: keyof typeof DURATION_UNITS): number[] {
  return sources.map(({ plan, sample }) => {
    const named = given
      ? DURATION_UNITS[given]
      : unitNamed(UNIT_OF_HEADER.exec(foldName(plan.header[plan.cells.duration] ?? ''))?.[1]);
    const numbers = (sample.duration ?? [])
      .map((text) => Number(text.replace(',', '.')))
      .filter((number) => number > 0);
    const middle = numbers.sort((a, b) => a - b)[numbers.length >> 1];
    return named ?? USUAL_NUMBERS.find(([least, most]) => middle >= least && middle <= most)?.[2] ?? NaN;
  });
}

/** `0:12:30`, or numbers with units such as `12 min` and `12分30秒`. `12:30` begins with the column's unit. */
function spelledDuration(text: string, name: string, first: number): number {
  const plain = text.normalize('NFKC').toLowerCase().replace(/^pt/, '');
  const [, whole, sixtieths] = /^(\d+):([0-5]\d)$/.exec(plain) ?? [];
  if (whole && !(first >= MINUTE))
    throw inputError(
      `${name}: the duration ${plain} may begin with minutes or with hours. Say which with --duration-unit min or h.`,
    );
  if (whole) return first * (Number(whole) + Number(sixtieths) / 60);
  const clock = /^(?:0 days |1899-12-3[01][ t])?(\d+):([0-5]\d):([0-5]\d(?:\.\d+)?)$/.exec(plain);
  if (clock) return Number(clock[1]) * HOUR + Number(clock[2]) * MINUTE + Number(clock[3]) * SECOND;
  let total = 0;
  const rest = plain.replace(/(\d+(?:\.\d+)?) *([^\d ]+) */g, (_, amount: string, unit: string) => {
    total += Number(amount) * (unitNamed(unit) ?? NaN);
    return '';
  });
  return rest === '' ? total : NaN;
}

/** `read` gives each row of the batch its duration in whole seconds, as microseconds: NaN if it has none, and -Infinity if it cannot be read. */
export function durationColumn(
  reader: PieceReader,
  name: string,
  unit: number,
): { values: Float64Array; read(): void } {
  const column = reader.numbers('duration');
  const [{ values }, cells] = [column, reader.cells('duration')];
  function read(): void {
    column.read();
    for (let row = 0; row < reader.rows.count; row++) {
      let duration = values[row] * unit;
      if (Number.isNaN(duration) && !Number.isNaN(values[row]))
        throw inputError(
          `${name}: cannot tell the unit of the durations, such as ${values[row]}. Give it with --duration-unit ms, s, min or h.`,
        );
      if (Number.isNaN(duration) && !isEmpty(cells, row)) {
        const text = reader.rows.string(cells, row);
        duration = spelledDuration(text, name, unit);
        if (Number.isNaN(duration) && !isNullWord(text)) duration = -Infinity;
      }
      values[row] = SECOND * Math.round(duration / SECOND);
    }
  }
  return { values, read };
}
