import { inChunks } from '../../../columns/chunks.js';
import { Random } from '../../../columns/random.js';
import { settle } from '../../../command/spec.js';
import { CitytraceError, usageError } from '../../../errors.js';
import { FeatureEncoder, type FeatureFormat } from '../../../formats/features/encoder.js';
import type { Feature, Field, GeoJsonFeature, Layer } from '../../../formats/features/layer.js';
import { fileSink } from '../../../formats/outputs.js';
import { featureFormat } from '../../../formats/sink.js';
import type { Crs } from '../../../geo/crs-plain.js';
import { crsNamed, isSameCrs, projectionOf, WGS84 } from '../../../geo/crs.js';
import type { DatumShift } from '../../../geo/datum-shift.js';
import { areaGeometry, BadGeometry, type Path, reversed } from '../../../geo/geometry.js';
import { planReprojection, reproject } from '../../../geo/reprojection.js';
import type { Result } from '../../../run/options.js';
import { runJob } from '../../../run/run.js';
import { GENERATE_PARCELS, type GenerateParcelsOptions } from '../specs.js';

const CLASSES = ['水田', '旱地', '果园', '乔木林地', '农村宅基地', '工业用地', '坑塘水面', '公路用地'];
const CHANGES = ['新增建筑', '推填土', '新增道路', '植被减少'];
const PARCEL_FIELDS: Field[] = [
  { name: 'id', type: 'integer' },
  { name: 'class', type: 'text' },
];
const PATCH_FIELDS: Field[] = [
  { name: 'id', type: 'integer' },
  { name: 'change', type: 'text' },
];
/** The town's centre, and the side of a parcel: about 100 m. */
const [LON, LAT, WIDTH, HEIGHT] = [118.8, 32.05, 0.00106, 0.0009];
const EDGES_A_SIDE = 8;

/** A grid with its corners and sides pushed about. Neighbours share their borders vertex for vertex, and nothing is held. */
class Town {
  private readonly columns: number;
  private readonly rows: number;

  constructor(
    count: number,
    private readonly seed: number,
  ) {
    this.columns = Math.ceil(Math.sqrt(count));
    this.rows = Math.ceil(count / this.columns);
  }

  parcel(number: number): Feature {
    const [column, row] = [number % this.columns, Math.floor(number / this.columns)];
    // Land of one class lies in stretches.
    const random = new Random(this.seed, 1, number);
    const kind = (random.chance(0.7) ? new Random(this.seed, 2, column >> 3, row >> 3) : random).below(
      CLASSES.length,
    );
    return { geometry: areaGeometry([[this.block(column, row, 1)]]), values: [number + 1, CLASSES[kind]] };
  }

  patch(number: number, traced: number): Feature {
    const random = new Random(this.seed, 3, number);
    const values = [number + 1, CHANGES[random.below(CHANGES.length)]];
    if (random.chance(traced))
      return {
        geometry: areaGeometry([
          [this.block(random.below(this.columns - 1), random.below(this.rows - 1), 2)],
        ]),
        values,
      };
    const [x, y, size] = [this.columns * random.next(), this.rows * random.next(), 0.5 + 2.5 * random.next()];
    const [lobes, turn, vertices] = [2 + random.below(4), 7 * random.next(), 32 + random.below(64)];
    const ring: Path = [];
    for (let vertex = 0; vertex < vertices; vertex++) {
      const angle = (2 * Math.PI * vertex) / vertices;
      const radius = size * (0.95 + 0.25 * Math.sin(lobes * angle + turn) + 0.1 * random.next());
      ring.push(...this.place(x + radius * Math.cos(angle), y + radius * Math.sin(angle)));
    }
    return { geometry: areaGeometry([[[...ring, ring[0], ring[1]]]]), values };
  }

  /** The outline of so many parcels by so many. */
  private block(column: number, row: number, size: number): Path {
    const ring: Path = [];
    const add = (side: Path): number => ring.push(...side.slice(0, -2));
    for (let step = 0; step < size; step++) add(this.side(column + step, row, 1, 0));
    for (let step = 0; step < size; step++) add(this.side(column + size, row + step, 0, 1));
    for (let step = size - 1; step >= 0; step--) add(reversed(this.side(column + step, row + size, 1, 0)));
    for (let step = size - 1; step >= 0; step--) add(reversed(this.side(column, row + step, 0, 1)));
    return [...ring, ring[0], ring[1]];
  }

  private side(column: number, row: number, east: number, north: number): Path {
    const [[x0, y0], [x1, y1]] = [this.corner(column, row), this.corner(column + east, row + north)];
    const random = new Random(this.seed, 4 + east, column, row);
    const path = this.place(x0, y0);
    for (let step = 1; step < EDGES_A_SIDE; step++) {
      const [along, aside] = [step / EDGES_A_SIDE, 0.04 * (random.next() - 0.5)];
      path.push(...this.place(x0 + along * (x1 - x0) + north * aside, y0 + along * (y1 - y0) + east * aside));
    }
    return [...path, ...this.place(x1, y1)];
  }

  private corner(column: number, row: number): number[] {
    const random = new Random(this.seed, 6, column, row);
    return [column + 0.4 * (random.next() - 0.5), row + 0.4 * (random.next() - 0.5)];
  }

  private place(x: number, y: number): Path {
    return [LON + (x - this.columns / 2) * WIDTH, LAT + (y - this.rows / 2) * HEIGHT].map(
      (degrees) => Math.round(degrees * 1e9) / 1e9,
    );
  }
}

/** A made-up town needs no shift of datum where none is known. */
function shiftOfTown(town: Town, crs: Crs): DatumShift | undefined {
  const outside = usageError('--crs: the town lies at Nanjing, which this system does not reach.');
  if (!projectionOf(crs)) throw outside;
  try {
    reproject(planReprojection('the town', WGS84, crs), town.parcel(0).geometry!);
    return undefined;
  } catch (error) {
    if (error instanceof CitytraceError) return {};
    throw error instanceof BadGeometry ? outside : error;
  }
}

function chunksOf(
  count: number,
  format: FeatureFormat,
  shift: DatumShift | undefined,
  featureAt: (number: number) => Feature,
): Generator<Uint8Array> {
  const crs = format.layer.crs!;
  const move = isSameCrs(crs, WGS84) ? undefined : planReprojection('the town', WGS84, crs, shift);
  return inChunks(
    count,
    (out) => new FeatureEncoder(out, format),
    (number, encoder) => {
      const { geometry, values } = featureAt(number);
      encoder.add({ geometry: move ? reproject(move, geometry!) : geometry, values });
    },
  );
}

const layerOf = (fields: Field[], crs: Crs): Layer => ({ fields, crs, geometry: 'Polygon', isFlat: true });

/** Made-up parcels that cover a town with no gap and no overlap, and patches over them. The same options give the same features. */
export async function generateParcels(given: GenerateParcelsOptions = {}): Promise<Result<GeoJsonFeature>> {
  const options = settle(GENERATE_PARCELS, given);
  const { parcels, patches = Math.ceil(parcels / 20), patchesOutput, traced } = options;
  const town = new Town(parcels, options.seed);
  if (options.patches !== undefined && patchesOutput === undefined)
    throw usageError('--patches needs a file for them: add --patches-output FILE.');
  const crs = crsNamed('--crs', options.crs) ?? WGS84;
  const shift = shiftOfTown(town, crs);

  return runJob(
    options,
    async (run) => {
      Object.assign(run.ledger.counts, { parcels, patches: patchesOutput === undefined ? 0 : patches });
      if (patchesOutput !== undefined) {
        const sink = await fileSink(
          run,
          run.outputFile('--patches-output', patchesOutput),
          'features',
          options.rawText,
        );
        const format = featureFormat(sink, layerOf(PATCH_FIELDS, crs), shift);
        await sink.write(
          format,
          chunksOf(patches, format, shift, (number) => town.patch(number, traced)),
        );
      }
      const format = run.featureFormat(layerOf(PARCEL_FIELDS, crs), shift);
      const rows = chunksOf(parcels, format, shift, (number) => {
        if (number % 2 ** 13 === 0) run.progress({ stage: 'write', fraction: number / parcels });
        return town.parcel(number);
      });
      return { format, rows };
    },
    { features: true },
  );
}
