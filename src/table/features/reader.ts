import { mapped } from '../../columns/arrays.js';
import type { Task } from '../../engine/engine.js';
import { inputError } from '../../errors.js';
import { ZONE_METRES, zoneAdvice, zoneAt, zoneNumbered } from '../../geo/gauss-kruger.js';
import { BadGeometry, boxOf, type Geometry, MAX_VERTICES, vertexCount } from '../../geo/geometry.js';
import type { Shape } from '../../geo/overlay/shape.js';
import { shapeOf, validShape } from '../../geo/overlay/validity.js';
import { reproject } from '../../geo/reprojection.js';
import { RejectLog, type Tally } from '../rejects.js';
import { type SourceFeature, type Value, valueAs } from '../../formats/features/layer.js';
import type { FeaturePiece, FeaturePlan } from './plan.js';
import { featuresIn } from '../../formats/features/decoder.js';
import { withGeos } from '../../geo/overlay/geos.js';

/** What every kernel that reads features returns. */
export interface FeaturesRead {
  readonly source: number;
  readonly rows: number;
  readonly rejected: Tally;
  readonly counts: Tally;
  readonly firstRejected?: { row: number; reason: string };
  readonly unfinished?: undefined;
}

/** Far beyond any grid, and small enough for products of coordinates to stay finite. */
const LARGEST_COORDINATE = 1e15;
/** As a width in metres, too small for a parcel. In degrees, few are wider. */
const SPECK = 0.5;

function valuesIn({ types, places, folderValues }: FeaturePlan, own: readonly Value[]): Value[] {
  const values = mapped(types, (): Value => null);
  places.forEach((place, at) => (values[place] = valueAs(types[place], own[at])));
  folderValues?.forEach((value, at) => (values[places[places.length - folderValues.length + at]] = value));
  return values;
}

/** One piece of a layer, as a kernel sees it: checked features in the layer's system, and the account of them. */
export class FeatureReader {
  readonly counts: Tally = {};
  private readonly rejects: RejectLog;
  /** Whether every position so far could be in degrees. Undefined before the first. */
  private seemsInDegrees?: boolean;
  private rows = 0;
  private firstRejected: FeaturesRead['firstRejected'];

  constructor(
    private readonly task: Pick<Task, 'partition' | 'emit'>,
    readonly piece: Pick<FeaturePiece, 'plan' | 'source'>,
    private readonly features: Iterable<SourceFeature>,
    listRejects: boolean,
  ) {
    this.rejects = new RejectLog(task, listRejects);
  }

  /** A `BadGeometry` that `visit` throws rejects the feature. */
  forEach(visit: (geometry: Geometry | undefined, record: SourceFeature, row: number) => void): void {
    for (const record of this.features) {
      this.rows++;
      const row = this.piece.plan.isStored ? 0 : record.row;
      try {
        const geometry = record.geometry();
        visit(geometry && this.placed(geometry), record, row);
      } catch (error) {
        if (!(error instanceof BadGeometry)) throw error;
        const [{ wkt }, values] = [record, JSON.stringify(record.values())];
        this.firstRejected ??= { row, reason: error.message };
        this.rejects.addAs(
          error.message,
          this.task.partition,
          row,
          wkt === undefined ? values : `${values} ${wkt}`,
        );
      }
    }
    const { name, expected } = this.piece.plan;
    if (this.seemsInDegrees && expected?.isInDegrees === false)
      throw inputError(
        `${name}: its positions look like degrees, but would be taken for those of a grid.\nName its system, such as ${expected.flag} EPSG:4326, or a local grid's unit, such as ${expected.flag} metres.`,
      );
  }

  values(record: SourceFeature): Value[] {
    return valuesIn(this.piece.plan, record.values());
  }

  /** The feature's polygons, repaired if need be. Anything else is rejected. */
  shape(geometry: Geometry | undefined): Shape {
    if (geometry?.dimension !== 2) throw new BadGeometry(geometry ? 'not_polygon' : 'no_geometry');
    if (this.piece.plan.isStored && !this.piece.plan.move) return shapeOf(geometry.parts);
    const { shape, isRepaired } = validShape(geometry.parts);
    if (isRepaired) this.count('repaired');
    return shape;
  }

  count(name: string, more = 1): void {
    this.counts[name] = (this.counts[name] ?? 0) + more;
  }

  finish(): FeaturesRead {
    const { rows, counts, firstRejected } = this;
    return { source: this.piece.source, rows, rejected: this.rejects.finish(), counts, firstRejected };
  }

  /** A file with no system is taken to be in another's, unless its eastings show that it is not. */
  private checkZone(x: number, y: number): void {
    const { name, expected } = this.piece.plan;
    const [zone, { isInDegrees, zone: assumed, flag }] = [zoneAt(x, y), expected!];
    if (zone && (isInDegrees || (assumed ?? zone.number) !== zone.number))
      throw inputError(`${name} names no coordinate system.\n${zoneAdvice(zone, flag)}`);
    if (zoneNumbered(assumed ?? 0) && x < ZONE_METRES)
      throw inputError(
        `${name} names no coordinate system, and its eastings lack the ${assumed} that the other layer has in front. Name its system with ${flag}.`,
      );
  }

  private placed(geometry: Geometry): Geometry {
    const { isStored, move, expected } = this.piece.plan;
    if (isStored && !move && !expected) return geometry;
    if (vertexCount(geometry.parts) > MAX_VERTICES) throw new BadGeometry('too_many_vertices');
    const [minX, minY, maxX, maxY] = boxOf(geometry.parts);
    const [farX, farY] = [Math.max(-minX, maxX), Math.max(-minY, maxY)];
    if (!(Math.max(farX, farY) < LARGEST_COORDINATE)) throw new BadGeometry();
    const fitsDegrees = farX <= 360 && farY <= 90.000001;
    if (expected?.isAssumed && !fitsDegrees && this.seemsInDegrees === undefined) this.checkZone(minX, minY);
    if (expected?.isInDegrees && !fitsDegrees) throw new BadGeometry('bad_position');
    // A grid that is named may have its origin among the features, but they are not all specks.
    const isSpeck = geometry.dimension === 2 && Math.max(maxX - minX, maxY - minY) < SPECK;
    this.seemsInDegrees =
      this.seemsInDegrees !== false && fitsDegrees && (isSpeck || expected?.isAssumed === true);
    return move ? reproject(move, geometry) : geometry;
  }
}

/** The task of a kernel over features. `work` is done again from its start if it turns out to need GEOS. */
export const featureTask = <Result>(
  listRejects: boolean,
  work: (reader: FeatureReader, task: Task) => Result,
): ((task: Task, piece: FeaturePiece) => Promise<Result>) =>
  withGeos((task: Task, piece: FeaturePiece) =>
    work(new FeatureReader(task, piece, featuresIn(piece), listRejects), task),
  );
