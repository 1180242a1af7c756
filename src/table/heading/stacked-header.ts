import { foldName } from '../../columns/spelling.js';

// A header of two or three rows, in which a name stands above several columns or spans the rows. Merged cells have
// their text in the first only, or repeated in all, both in a sheet and as saved to CSV.

export const MOST_HEADER_ROWS = 3;

const isName = (cell: string): boolean => !/^[-+]?\.?\d/.test(cell);

/** Whether the rows are all names, and each but the last has a cell that stands above several. */
export function mayBeStacked(rows: readonly string[][]): boolean {
  const spans = (upper: string[], level: number): boolean =>
    rows[level + 1].some((cell, at) => cell !== '' && at > 0 && (!upper[at] || upper[at] === upper[at - 1]));
  return rows.every((row) => row.every(isName)) && rows.slice(0, -1).every(spans);
}

/** Each column's names, from the top. */
function pathsOf(rows: readonly string[][]): string[][] {
  const paths: string[][] = [];
  for (let at = 0; at < Math.max(...rows.map(({ length }) => length)); at++) {
    const own = rows.map((row) => row[at] ?? '');
    const first = own.findIndex(Boolean);
    // The groups of the column to the left go on, but not its own name.
    const groups = first > 0 ? (paths.at(-1) ?? []).slice(0, -1).slice(0, first) : [];
    paths.push([...new Set([...groups, ...own.filter(Boolean)])]);
  }
  return paths;
}

/** One name for each column: a way to join its names that is `known`, or else the shortest that tells it apart. */
export function stackedNames(rows: readonly string[][], known: ReadonlySet<string>): string[] {
  const paths = pathsOf(rows);
  const uses = new Map<string, number>();
  for (const name of paths.flat()) uses.set(name, (uses.get(name) ?? 0) + 1);
  return paths.map((path) => {
    const [whole, lastTwo] = [path.join(' '), path.slice(-2)];
    const alone = path.filter((name) => uses.get(name) === 1).reverse();
    const ways = [whole, lastTwo.join(' '), [...lastTwo].reverse().join(' '), ...alone];
    return (
      ways.find((name) => known.has(foldName(name))) ?? (alone[0] === path.at(-1) ? alone[0] : whole) ?? ''
    );
  });
}
