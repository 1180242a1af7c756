import { sum } from '../../../columns/sort.js';
import type { Kernel, MapOptions, Stage } from '../../../engine/engine.js';
import { inputError } from '../../../errors.js';
import { type Field, fieldNamed } from '../../../formats/features/layer.js';
import type { Run } from '../../../run/run.js';
import type { FeatureInput, FeaturePiece } from '../../../table/features/plan.js';
import type { FeaturesRead } from '../../../table/features/reader.js';
import { formatCount, listSome } from '../../../wording.js';

/** With fewer features than this, only a file in which none can be read stops the run. */
const FEATURES_TO_JUDGE = 100;

const REMEDIES: Record<string, string> = {
  bad_position:
    'Its positions do not fit its coordinate system. Name the right one with --crs or --patch-crs.',
  bad_json: 'Each feature should be one JSON object.',
  bad_points: 'A plot should have as many points as its first line says, each as J1,ring,northing,easting.',
  curved_geometry: 'Export it as flat polygons.',
};

function accountFor(run: Run, stage: Stage<FeaturesRead>, { sources }: FeatureInput): void {
  const { results } = stage;
  sources.forEach(({ name }, source) => {
    const own = results.filter((result) => result.source === source);
    const rows = sum(own.map((result) => result.rows));
    const faults = own
      .flatMap(({ rejected }) => Object.entries(rejected))
      .filter(([reason]) => /^(bad|curved)_/.test(reason));
    const unread = sum(faults.map(([, count]) => count));
    if (unread === 0 || unread <= rows / 2 || (unread < rows && rows < FEATURES_TO_JUDGE)) return;
    const { row, reason } = own.find((result) => result.firstRejected)!.firstRejected!;
    throw inputError(
      `${name}: most features cannot be read (${formatCount(unread)} of ${formatCount(rows)}). Row ${row} is rejected as ${reason}. ` +
        (REMEDIES[reason] ??
          'Check the export that made it; in a table, name the column of WKT with --map geometry=COLUMN.'),
    );
  });
  run.ledger.rows += sum(results.map((result) => result.rows));
  run.addInput({
    files: sources.map(({ name }) => name),
    fileOfPiece: results.map(({ source }) => source),
    firstRowOfPiece: results.map(() => 0),
  });
  run.account(stage);
}

/** Runs a kernel over features, and accounts for them. */
export async function scanFeatures<Params, Result extends FeaturesRead>(
  run: Run,
  label: string,
  kernel: Kernel<Params, Result, FeaturePiece>,
  params: Params,
  input: FeatureInput,
  options?: MapOptions<Result>,
): Promise<Stage<Result>> {
  const stage = await run.engine.map(label, kernel, params, input.sources, options);
  accountFor(run, stage, input);
  return stage;
}

export function requireField(flag: string, fields: readonly Field[], given: string): number {
  const field = fieldNamed(fields, given);
  if (field >= 0) return field;
  throw inputError(
    `${flag} ${given}: there is no such attribute. Give one of: ${
      listSome(
        fields.map(({ name }) => name),
        40,
      ) || '(there are none)'
    }`,
  );
}
