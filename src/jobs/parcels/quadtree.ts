import Flatbush from 'flatbush';
import { clamp } from '../../columns/sort.js';
import type { Crs } from '../../geo/crs-plain.js';
import { isInDegrees, projectionOf } from '../../geo/crs.js';
import type { Box } from '../../geo/geometry.js';
import { MAX_LEVEL } from './specs.js';

// The quadtree codes. Each level adds the digit of a Cartesian quadrant. A point on the line between two cells
// is in the eastern or northern one, and a point outside the extent is in the nearest. So two boxes that have a
// point in common always have a cell in common.

/** A feature that would have more gets shorter ones. */
const MOST_CODES = 4;
/** By row from the south, and then by column from the west. */
const DIGITS = ['34', '21'];

const WORLD: Box = [-180, -90, 180, 90];
/** More than any grid's coordinates: those of Gauss-Krüger zone 45, with the zone in front, end at 45,900 km. */
const REACH_OF_GRIDS = 2 ** 26;

export function defaultExtent(crs: Crs | undefined): Box {
  if (isInDegrees(crs)) return WORLD;
  const reach = 2 ** Math.ceil(Math.log2(REACH_OF_GRIDS / (projectionOf(crs)?.metres ?? 1)));
  return [-reach, -reach, reach, reach];
}

/** The first and last column and row that a box meets at the deepest level. */
function spanOf(box: Box, extent: Box): Box {
  return box.map((value, at) => {
    const [low, high] = [extent[at % 2], extent[(at % 2) + 2]];
    return clamp(Math.floor(((value - low) / (high - low)) * 2 ** MAX_LEVEL), 0, 2 ** MAX_LEVEL - 1);
  }) as Box;
}

const SCALES = Array.from({ length: MAX_LEVEL + 1 }, (_, level) => 2 ** (level - MAX_LEVEL));
const cellAt = (deepest: number, level: number): number => Math.floor(deepest * SCALES[level]);

const cellCount = (span: Box, level: number): number =>
  (cellAt(span[2], level) - cellAt(span[0], level) + 1) *
  (cellAt(span[3], level) - cellAt(span[1], level) + 1);

function deepestWith(most: number, span: Box, from: number): number {
  let level = from;
  while (cellCount(span, level) > most) level--;
  return level;
}

function codeOf(column: number, row: number, level: number): string {
  let code = '';
  for (let left = level; left > 0; left--, column = Math.floor(column / 2), row = Math.floor(row / 2))
    code = DIGITS[row % 2][column % 2] + code;
  return code;
}

/** The cells that a box meets, in order: at `level`, or at the deepest one above it where they are at most `most`. */
export function codesOf(box: Box, extent: Box, level: number, most = MOST_CODES): string[] {
  const span = spanOf(box, extent);
  const chosen = deepestWith(most, span, level);
  const [firstColumn, firstRow, lastColumn, lastRow] = span.map((deepest) => cellAt(deepest, chosen));
  const codes: string[] = [];
  for (let row = firstRow; row <= lastRow; row++)
    for (let column = firstColumn; column <= lastColumn; column++) codes.push(codeOf(column, row, chosen));
  return codes.sort();
}

/** The deepest level at which the box lies in one cell. */
export const levelOfOneCode = (box: Box, extent: Box): number =>
  deepestWith(1, spanOf(box, extent), MAX_LEVEL);

const SHARE_WITH_ONE_CODE = 0.75;
/** Points have one code at any level. At this one a cell is a few metres wide. */
const LEVEL_OF_POINTS = 24;

/** The deepest level at which most features have one code, given how many have each `levelOfOneCode`. */
export function chooseLevel(histogram: readonly number[]): number {
  const wanted = SHARE_WITH_ONE_CODE * histogram.reduce((total, count) => total + count, 0);
  let level = MAX_LEVEL;
  for (let count = histogram[level]; count < wanted;) count += histogram[--level];
  return level === MAX_LEVEL ? LEVEL_OF_POINTS : Math.max(1, level);
}

/** Cells to look in. A feature is found there if one of its codes is a cell's, a descendant's or an ancestor's. */
export class CellSearch {
  /** In order, and none inside another. */
  readonly cells: string[] = [];
  readonly ancestors = new Set<string>();
  private readonly lookup: Set<string>;

  constructor(
    cells: Iterable<string>,
    private readonly boxes?: Flatbush,
  ) {
    for (const cell of [...new Set(cells)].sort())
      if (this.cells.length === 0 || !cell.startsWith(this.cells.at(-1)!)) this.cells.push(cell);
    this.lookup = new Set(this.cells);
    for (const cell of this.cells) {
      for (let length = cell.length - 1; length > 0 && !this.ancestors.has(cell.slice(0, length)); length--)
        this.ancestors.add(cell.slice(0, length));
    }
  }

  /** Each box may take more cells than a feature does, as a closer fit reads fewer features in vain. */
  static of(boxes: readonly Box[], extent: Box, level: number, mostEach: number): CellSearch {
    const most = clamp(Math.floor(2 ** 18 / boxes.length), MOST_CODES, mostEach);
    const tree = boxes.length > 0 ? new Flatbush(boxes.length) : undefined;
    for (const box of boxes) tree!.add(...box);
    tree?.finish();
    return new CellSearch(
      boxes.flatMap((box) => codesOf(box, extent, level, most)),
      tree,
    );
  }

  /** False if the search is for boxes, and this one meets none of them. */
  wants(box: Box): boolean {
    return !this.boxes || this.boxes.search(box[0], box[1], box[2], box[3]).length > 0;
  }

  finds(code: string): boolean {
    if (this.ancestors.has(code)) return true;
    for (let length = code.length; length > 0; length--)
      if (this.lookup.has(code.slice(0, length))) return true;
    return false;
  }

  /** A search that finds all that this one does, with at most so many cells and ancestors together. */
  coarsened(most: number): CellSearch {
    if (this.cells.length + this.ancestors.size <= most) return this;
    const longest = this.cells.reduce((length, cell) => Math.max(length, cell.length), 0);
    return new CellSearch(this.cells.map((cell) => cell.slice(0, longest - 1))).coarsened(most);
  }
}
