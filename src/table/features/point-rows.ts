import { type Cells, FAULTS, type RowReader, Rows, type TypedCells } from '../../columns/rows.js';
import { SpelledCells } from '../../columns/spelled-cells.js';
import { NOWHERE, wasm } from '../../columns/workspace.js';
import type { Split } from '../../engine/engine.js';
import { openedPart, openerOf } from '../../engine/splits.js';
import { csvLine } from '../../formats/delimited/csv-lines.js';
import { featuresIn } from '../../formats/features/decoder.js';
import type { SourceFeature, Value } from '../../formats/features/layer.js';
import { BadGeometry } from '../../geo/geometry.js';
import { reproject, type Reprojection } from '../../geo/reprojection.js';

/** How a layer's features become rows. */
export interface PointPlan {
  /** For each column, the number of its attribute, or the coordinate that it holds. */
  readonly columns: readonly (number | 'x' | 'y')[];
  readonly move?: Reprojection;
  /** The metres in a unit, where positions are kept on their grid. */
  readonly scale?: number;
  readonly decimalComma: boolean;
}

export interface PointPart extends PointPlan {
  /** How the layer's format reads the split. */
  readonly inner: Pick<Split, 'part' | 'opener'>;
  readonly cells: readonly number[];
  /** A feature that is no point is then rejected. */
  readonly needsPoints: boolean;
  readonly size: number;
}

export interface Point {
  readonly row: number;
  readonly values: readonly Value[];
  readonly x: number | null;
  readonly y: number | null;
  /** Why it has no position. */
  readonly fault?: 'no_geometry' | 'not_point' | 'bad_geometry';
}

/** A billionth of a degree is a tenth of a millimetre. */
const rounded = (value: number): number => Math.round(value * 1e9) / 1e9;

function positionOf(
  feature: SourceFeature,
  { move, scale }: Omit<PointPlan, 'columns'>,
): number[] | Point['fault'] {
  try {
    const geometry = feature.geometry();
    if (!geometry) return 'no_geometry';
    if (geometry.dimension > 0 || geometry.parts.length > 1 || geometry.isPartial) return 'not_point';
    const [[position]] = geometry.parts;
    // Receivers with no signal report 0,0 in any system, and the jobs know it by that.
    if (position[0] === 0 && position[1] === 0) return position;
    const placed = move ? reproject(move, geometry).parts[0][0].map(rounded) : position;
    if (!Number.isFinite(placed[0] + placed[1])) return 'bad_geometry';
    return scale === undefined ? placed : placed.map((value) => value * scale);
  } catch (error) {
    if (!(error instanceof BadGeometry)) throw error;
    return error.message === 'curved_geometry' ? 'not_point' : 'bad_geometry';
  }
}

export function pointOf(feature: SourceFeature, plan: Omit<PointPlan, 'columns'>): Point {
  const [{ row }, position, values] = [feature, positionOf(feature, plan), feature.values()];
  return Array.isArray(position)
    ? { row, values, x: position[0], y: position[1] }
    : { row, values, x: null, y: null, fault: position };
}

export function cellText(point: Point, column: PointPlan['columns'][0], decimalComma: boolean): string {
  const value = (typeof column === 'number' ? point.values[column] : point[column]) ?? '';
  if (typeof value !== 'number') return String(value).trim();
  // An id that a double has rounded is spelled as a spreadsheet shows it, so that it is noticed.
  const text = Math.abs(value) < 2 ** 53 ? String(value) : value.toExponential().toUpperCase();
  return decimalComma ? text.replace('.', ',') : text;
}

/** The features of a split. A column is spelled only if a job asks for its text. */
class PointRows extends Rows {
  private readonly batch: Point[] = [];
  private readonly spelled = new Map<Cells, SpelledCells>();

  constructor(
    private readonly features: Iterator<SourceFeature>,
    private upcoming: IteratorResult<SourceFeature>,
    private readonly part: PointPart,
    keepsLines: boolean,
  ) {
    super(part.size, part.cells);
    for (const list of [this.rowStarts, this.rowEnds]) list.fill(NOWHERE);
    if (keepsLines)
      this.spellFromNowOn({ starts: this.rowStarts, ends: this.rowEnds }, (row) => this.line(row));
  }

  /** Features know their own rows in the file, so `lineCount` stays 0. */
  next(): boolean {
    const { batch, part } = this;
    for (
      batch.length = 0;
      batch.length < this.capacity && !this.upcoming.done;
      this.upcoming = this.features.next()
    ) {
      const point = pointOf(this.upcoming.value, part);
      const row = batch.push(point) - 1;
      this.lines[row] = point.row - 1;
      // Rows move up when others are dropped, and this moves with them.
      this.cellCounts[row] = row;
      this.flags[row] = point.fault && part.needsPoints ? FAULTS[point.fault] : 0;
    }
    this.count = batch.length;
    // Until a column is spelled, its cells only show which rows have a position.
    for (const { starts, ends } of this.columns) {
      starts.fill(NOWHERE);
      batch.forEach(({ fault }, row) => (ends[row] = NOWHERE + Number(!fault)));
    }
    for (const column of this.spelled.values()) column.fill(this.count);
    this.seeAll();
    return this.count > 0;
  }

  override cells(column: number | undefined): Cells {
    const cells = super.cells(column);
    if (this.columns.includes(cells) && !this.spelled.has(cells))
      this.spellFromNowOn(cells, (row) => this.textAt(column!, row));
    return cells;
  }

  override typed(column: number | undefined): TypedCells | undefined {
    const axis = this.part.columns.at(column ?? Infinity);
    if (typeof axis !== 'string') return undefined;
    return {
      ...super.cells(column),
      kind: 'number',
      text: (row) => this.textAt(column!, row),
      read: (values) => {
        for (let row = 0; row < this.count; row++) values[row] = this.pointAt(row)[axis] ?? NaN;
      },
    };
  }

  override line(row: number): string {
    return csvLine(this.part.columns.map((_, column) => this.textAt(column, row)));
  }

  private pointAt(row: number): Point {
    return this.batch[this.cellCounts[row]];
  }

  private textAt(column: number, row: number): string {
    return cellText(this.pointAt(row), this.part.columns[column], this.part.decimalComma);
  }

  private spellFromNowOn(cells: Cells, textAt: (row: number) => string): void {
    const column = new SpelledCells(cells, textAt);
    this.spelled.set(cells, column);
    column.fill(this.count);
    this.seeAll();
  }
}

export const pointSplit = ({ part, opener, ...split }: Split, plan: Omit<PointPart, 'inner'>): Split => ({
  ...split,
  opener: openerOf(import.meta.url),
  part: { ...plan, inner: { part, opener } } satisfies PointPart,
});

export async function openPart(plan: PointPart): Promise<RowReader> {
  const part = await openedPart(plan.inner);
  return (bytes, keepsLines) => {
    wasm.reset();
    // A format that decodes in the workspace takes it over at its first feature, so the rows come after that.
    const features = featuresIn({ bytes, part })[Symbol.iterator]();
    return new PointRows(features, features.next(), plan, keepsLines);
  };
}
