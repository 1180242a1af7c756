import { type CitytraceError, inputError } from '../../../errors.js';
import type { SideRow } from '../../../table/side-file.js';
import { isNullWord, withoutZeroFraction } from '../../../table/values/ids.js';
import { printable } from '../../../wording.js';
import { positionIn, stationKey } from '../read/stations.js';
import type { LineRun } from './network.js';

// A table of lines and stations. What can be read in two ways stops the run, since it would invent or lose a section.

const fault = ({ place }: SideRow, text: string): CitytraceError =>
  inputError(printable(`${place}: ${text}`, 400));
const keyOf = ({ values }: SideRow): string => stationKey(values.station);
const numberOf = ({ values }: SideRow): number => (values.order === '' ? NaN : Number(values.order));

const NAME_BRANCHES = 'Add a column branch, and give each branch its own rows.';

/** The rows of one line or branch, by their numbers if they have them. Where the numbers begin again, so does a run. */
function inOrder(rows: SideRow[]): SideRow[][] {
  const unnumbered = rows.filter((row) => Number.isNaN(numberOf(row)));
  if (unnumbered.length === rows.length) return [rows];
  if (unnumbered.length > 0)
    throw fault(
      unnumbered[0],
      `${unnumbered[0].values.station} has no number in its line's order. Fill it in.`,
    );
  const distinct = rows.filter(
    (row, at) =>
      rows.findIndex((other) => numberOf(other) === numberOf(row) && keyOf(other) === keyOf(row)) === at,
  );
  if (new Set(distinct.map(numberOf)).size === distinct.length) {
    const [sorted, last] = [distinct.toSorted((a, b) => numberOf(a) - numberOf(b)), rows.at(-1)!];
    // A loop may end with its first row again, number and all.
    return [!distinct.includes(last) && keyOf(last) === keyOf(sorted[0]) ? [...sorted, last] : sorted];
  }
  const starts = [...rows.keys()].filter((at) => at === 0 || numberOf(rows[at]) <= numberOf(rows[at - 1]));
  const runs = starts.map((start, at) => rows.slice(start, starts[at + 1]));
  const beginsAgain = ([first, second]: SideRow[]): boolean =>
    second !== undefined &&
    (numberOf(first) === numberOf(rows[0]) || rows.find((row) => keyOf(row) === keyOf(first)) !== first);
  if (runs.every(beginsAgain)) return runs;
  const twice = distinct.find(
    (row, at) => distinct.findIndex((other) => numberOf(other) === numberOf(row)) < at,
  )!;
  throw fault(
    twice,
    `another station of its line has the number ${twice.values.order} too. Mend the numbers, or add a column branch or direction.`,
  );
}

/** A station that comes again closes a loop, or begins a branch. */
function splitAtBranches(rows: SideRow[]): SideRow[][] {
  const [keys, runs, sections] = [rows.map(keyOf), [[]] as SideRow[][], new Set<string>()];
  const sectionOf = (a: string, b: string): string => [a, b].sort().join('\n');
  rows.forEach((row, at) => {
    const [key, before, next] = [keys[at], keys[at - 1], keys.at(at + 1)];
    const comesAgain = keys.indexOf(key) < at && key !== before && !sections.has(sectionOf(before, key));
    const isFirstRun = runs.length === 1 && !keys.slice(1, at).includes(keys[0]);
    // A branch may also be listed in full, from the line's first stations. Three of them show that, or two if a loop would be a triangle.
    const isInFull = next === keys[1] && (at <= 3 || keys[at + 2] === keys[2]);
    const mayCloseLoop = key === keys[0] && isFirstRun && !isInFull;
    const isInDoubt = mayCloseLoop
      ? next === keys[1] || keys.indexOf(next ?? key) > at
      : next === undefined && isFirstRun;
    if (comesAgain && isInDoubt)
      throw fault(
        row,
        `the line comes back to ${row.values.station}, which may close a loop or belong to a branch. ${NAME_BRANCHES}`,
      );
    if (comesAgain && !mayCloseLoop && next !== undefined) runs.push([]);
    else if (at > 0) sections.add(sectionOf(before, key));
    runs.at(-1)!.push(row);
  });
  return runs;
}

export function tableRuns(rows: readonly SideRow[]): LineRun[] {
  const [groups, names] = [new Map<string, { line: string; rows: SideRow[] }>(), new Map<string, string>()];
  let line = '';
  for (const row of rows.filter(({ values }) => values.line !== '' || values.station !== '')) {
    // A sheet often names a line once, beside its first station.
    const given = withoutZeroFraction(row.values.line) || line;
    if (given === '' || isNullWord(row.values.station))
      throw fault(row, `the row has no ${given === '' ? 'line' : 'station'}. Fill it in, or remove the row.`);
    line = names.get(stationKey(given)) ?? names.set(stationKey(given), given).get(stationKey(given))!;
    const key = [line, row.values.branch, row.values.direction].join('\n');
    (groups.get(key) ?? groups.set(key, { line, rows: [] }).get(key)!).rows.push(row);
  }
  return [...groups.values()].flatMap((group) => {
    if (group.rows.length === 1)
      throw fault(
        group.rows[0],
        `no other station is on this row's line or branch (${group.line}). Check its spelling, or remove the row.`,
      );
    return inOrder(group.rows)
      .flatMap((some) => ('branch' in some[0].columns ? [some] : splitAtBranches(some)))
      .map((some) => ({
        line: group.line,
        stops: some.map((row) => ({
          name: withoutZeroFraction(row.values.station),
          position: positionIn(row),
        })),
      }));
  });
}
