import { Random } from '../../../columns/random.js';
import { settle, valuesOf } from '../../../command/spec.js';
import { type OutputColumn, rowChunks, RowEncoder } from '../../../formats/encode/encoder.js';
import type { Result } from '../../../run/options.js';
import { runJob } from '../../../run/run.js';
import { GENERATE_POINTS, type GeneratePointsOptions } from '../specs.js';

type Settings = Required<
  Pick<GeneratePointsOptions, 'records' | 'dimensions' | 'shape' | 'duplicates' | 'seed'>
>;

/** A copy is at most this far from its original, so that even rounded, two copies are within 1. */
const COPY_RADIUS = 0.49;
const PLACES = 4;

/** Each record follows from its number alone, so nothing is held. */
class Cloud {
  private readonly side: number;
  private readonly clusters: number;

  constructor(private readonly settings: Settings) {
    this.side = 10 * settings.records ** (1 / settings.dimensions);
    this.clusters = Math.ceil(Math.sqrt(settings.records) / 4);
  }

  /** The record itself, unless it is a copy. */
  originalOf(record: number): number {
    const random = new Random(this.settings.seed, 1, record);
    return record > 0 && random.chance(this.settings.duplicates)
      ? this.originalOf(random.below(record))
      : record;
  }

  write(record: number, original: number, row: RowEncoder): void {
    const { seed, dimensions, shape } = this.settings;
    const [place, error] = [new Random(seed, 2, original, original), new Random(seed, 3, record)];
    const centre = new Random(seed, 4, place.below(this.clusters));
    const deviation = this.side / (8 * this.clusters ** (1 / dimensions));
    const most = record === original ? 0 : COPY_RADIUS / Math.sqrt(dimensions);
    for (let axis = 0; axis < dimensions; axis++) {
      const value =
        shape === 'uniform' ? this.side * place.next() : place.around(this.side * centre.next(), deviation);
      row.decimal(value + most * (2 * error.next() - 1), PLACES);
    }
    row.end();
  }
}

/** Made-up points `x1,x2,…`, with planted duplicates that `within: 1` finds. The same options give the same bytes. */
export async function generatePoints(
  given: GeneratePointsOptions = {},
): Promise<Result<Record<string, number>>> {
  const options = settle(GENERATE_POINTS, given);
  const { records, dimensions } = options;
  const cloud = new Cloud(valuesOf(GENERATE_POINTS.options, options));

  return runJob(options, async (run) => {
    const truth = options.truth === undefined ? undefined : run.sideSink('--truth', options.truth);
    const truthFormat = truth?.format(['a', 'b'].map((name) => ({ name, type: 'integer' })));
    await truth?.write(
      truthFormat!,
      rowChunks(records, truthFormat!, (record, row) => {
        const original = cloud.originalOf(record);
        if (original < record)
          row
            .integer(original + 1)
            .integer(record + 1)
            .end();
      }),
    );
    const counts = Object.assign(run.ledger.counts, { records, duplicates: 0 });
    const format = run.format(
      Array.from({ length: dimensions }, (_, axis): OutputColumn => ({
        name: `x${axis + 1}`,
        type: 'decimal',
      })),
    );
    const rows = rowChunks(records, format, (record, row) => {
      const original = cloud.originalOf(record);
      counts.duplicates += Number(original < record);
      cloud.write(record, original, row);
      if (record % 2 ** 16 === 0) run.progress({ stage: 'write', fraction: record / records });
    });
    return { format, rows, isLive: true };
  });
}
