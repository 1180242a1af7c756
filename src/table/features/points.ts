import { foldName } from '../../columns/spelling.js';
import { lengthOf } from '../../engine/splits.js';
import { CsvLines } from '../../formats/delimited/csv-lines.js';
import { claimName } from '../../formats/features/layer.js';
import { featuresOf, type VectorSource } from '../../formats/features/source.js';
import type { Text } from '../../formats/source.js';
import { TYPED_TEXT, type TypedTable } from '../../formats/typed-table.js';
import { isSameCrs, systemOf, WGS84 } from '../../geo/crs.js';
import { datumShiftOf } from '../../geo/datum-shift.js';
import { describeReprojection, planReprojection } from '../../geo/reprojection.js';
import { LAT_NAMES, LON_NAMES, X_NAMES, Y_NAMES } from '../heading/position-names.js';
import { placedCrs, type SystemOptions } from '../values/system.js';
import { cellText, type Point, pointOf, type PointPlan, pointSplit } from './point-rows.js';

// A layer of points is a table of its attributes and two columns for the position.

export interface PointOptions extends SystemOptions {
  /** Positions on a grid stay there. */
  readonly planar?: boolean;
  readonly decimal?: string;
  readonly wholeRows?: boolean;
}

type Placing = Pick<PointPlan, 'move' | 'scale'> & { readonly names: [x: string, y: string] };

const [HEAD_ROWS, HEAD_BYTES] = [200, 2 ** 18];
/** A `.dbf` keeps fewer decimals than the geometry. */
const SAME_POSITION = 1e-6;

/** Degrees of WGS 84 wherever the layer's system is placed on the Earth, since the metres of a grid may be far from true. */
function placingOf({ name, crs: own }: VectorSource, options: PointOptions, notes: string[]): Placing {
  const given = placedCrs(options.crsFlag ?? '--crs', options.crs);
  const crs = given ?? own;
  const { datum, metres } = systemOf(crs) ?? {};
  if (metres !== undefined && ((options.planar && !given) || !datum))
    return { names: ['x_m', 'y_m'], scale: metres };
  if (!crs || !datum) {
    notes.push(`${name} names no known coordinate system, so its positions are the columns x and y.`);
    return { names: ['x', 'y'] };
  }
  if (isSameCrs(crs, WGS84)) return { names: ['lon', 'lat'] };
  const move = planReprojection(name, crs, WGS84, datumShiftOf(options));
  if (metres === undefined && move.shifts.length === 0 && move.toDegrees.length === 0)
    return { names: ['lon', 'lat'] };
  notes.push(describeReprojection(move));
  return { names: ['lon', 'lat'], move };
}

async function firstPoints(source: VectorSource, plan: Omit<PointPlan, 'columns'>): Promise<Point[]> {
  const points: Point[] = [];
  for await (const features of featuresOf(source, 2 ** 16))
    for (const feature of features()) if (points.push(pointOf(feature, plan)) === HEAD_ROWS) return points;
  return points;
}

/** An attribute with a coordinate's name gives way to it if it only repeats it, and is otherwise renamed. */
function columnsOf(
  { fields }: VectorSource,
  { names, scale }: Placing,
  points: readonly Point[],
): { header: string[]; columns: PointPlan['columns'] } {
  const axes = ['x', 'y'] as const;
  const columns: PointPlan['columns'][0][] = fields.map(({ name }, at) => {
    const axis = axes[names.indexOf(name.toLowerCase())] as 'x' | 'y' | undefined;
    const repeats = (point: Point): boolean =>
      point.fault
        ? (point.values[at] ?? '') === ''
        : Math.abs(Number(point.values[at]) - point[axis!]!) < SAME_POSITION;
    return axis && points.every(repeats) ? axis : at;
  });
  columns.push(...axes.filter((axis) => !columns.includes(axis)));
  // These names would be taken for the position before `x_m` and `y_m` are.
  const rivals = (scale === undefined ? names : [...LON_NAMES, ...LAT_NAMES, ...X_NAMES, ...Y_NAMES]).map(
    foldName,
  );
  const taken = new Set<string>(names);
  const header = columns.map((column) => {
    if (typeof column === 'string') return names[axes.indexOf(column)];
    const { name } = fields[column];
    return claimName(taken, rivals.includes(foldName(name)) ? `${name}_input` : name);
  });
  return { header, columns };
}

export async function pointTable(
  source: VectorSource,
  options: PointOptions,
  notes: string[],
): Promise<Text> {
  const remarks: string[] = [];
  const { names, ...placing } = placingOf(source, options, remarks);
  const decimalComma = options.decimal === 'comma';
  const points = await firstPoints(source, { ...placing, decimalComma });
  const { header, columns } = columnsOf(source, { names, ...placing }, points);
  // A folder may have a thousand layers in one system.
  if (notes.length < 6) notes.push(...remarks);

  const head = new CsvLines();
  head.add(header);
  for (const point of points)
    if (head.length < HEAD_BYTES) head.add(columns.map((column) => cellText(point, column, decimalComma)));
  const splits: TypedTable['splits'] = async function* ({ cells, roleCells, size }) {
    // A whole row without its shape would lose it.
    const needsPoints =
      options.wholeRows === true || roleCells.some((cell) => typeof columns[cell] === 'string');
    for await (const split of source.splits(size)) {
      const size = split.size ?? lengthOf(split.content);
      yield pointSplit(split, { ...placing, columns, decimalComma, cells, needsPoints, size });
    }
  };
  return {
    name: source.name,
    content: { splits },
    grid: placing.scale === undefined ? undefined : source.crs,
    isPlaced: true,
    estimatedSize: source.estimatedSize,
    head: head.take(),
    ...TYPED_TEXT,
  };
}
