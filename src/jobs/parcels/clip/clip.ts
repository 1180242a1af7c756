import { settle } from '../../../command/spec.js';
import type { Dataset, MapOptions } from '../../../engine/engine.js';
import { usageError } from '../../../errors.js';
import { ROWS } from '../../../formats/encode/sorted.js';
import type { GeoJsonFeature } from '../../../formats/features/layer.js';
import { type Box, joinBoxes } from '../../../geo/geometry.js';
import { reportsOf } from '../../../report/report.js';
import type { Result } from '../../../run/options.js';
import { liveRows } from '../../../run/rows.js';
import { type Answer, type Run, runJob } from '../../../run/run.js';
import { withOwnEncoding } from '../../../table/own-encoding.js';
import type { Input } from '../../../table/spec.js';
import { roundArea } from '../measures.js';
import { scanFeatures } from '../read/input.js';
import { openLayers } from '../read/layers.js';
import { classField, reportPieces } from '../report/report.js';
import { Sample } from '../report/sample.js';
import { PARCELS_CLIP, type ParcelsClipOptions } from '../specs.js';
import { layerOfParts } from './clipper.js';
import { boxesIn, PATCHES, readPatches } from './patches.js';
import { type ClipParams, clipParcels, type Clipped, mergeClipped } from './stage.js';
import { encodeTotals, fromUnits, totalledFields, type Totals, totalsColumns } from './totals.js';

/** A row of `totals`: each attribute under its own name, and these. */
export type ParcelTotal = { pieces: number; area_m2: number } & Record<string, string | number | null>;

function whyEmpty(
  { erase, minArea }: ParcelsClipOptions,
  { parcels, patches, pieces }: Record<string, number>,
  boxes: (Box | undefined)[],
): string {
  if (patches === 0)
    return `${erase ? 'Nothing was erased' : 'There are no pieces'}, as there is no patch with an area.`;
  if (erase && pieces === 0)
    return parcels === 0
      ? 'Nothing remains, as there is no parcel with an area.'
      : 'Nothing remains: the patches cover every parcel.';
  const [ofParcels, ofPatches] = boxes.map((box) =>
    box?.map((value) => Number(value.toPrecision(8))).join(','),
  );
  const where = ofParcels
    ? `The parcels lie in ${ofParcels}, and the patches in ${ofPatches}`
    : `No parcel is near the patches, which lie in ${ofPatches}`;
  return `No parcel shares ${minArea ? '--min-area' : 'an area'} with a patch. ${where}; if that is wrong, check --crs and --patch-crs.`;
}

async function clip(
  run: Run,
  parcelInput: Input | undefined,
  patchInput: Input,
  options: ParcelsClipOptions,
): Promise<Answer> {
  const { erase = false } = options;
  const { listRejects, notes, ledger } = run;
  const {
    parcels: whole,
    patches,
    rule,
    shift,
    parcelsNear,
    close,
  } = await openLayers(run, parcelInput, patchInput, options);
  const layer = layerOfParts(whole, erase ? [] : patches.fields);
  const totalled =
    options.totals === undefined ? undefined : totalledFields(layer.fields.slice(0, -2), options.totals);

  Object.assign(ledger.counts, { parcels: 0, patches: 0, pieces: 0, repaired: 0 });
  const read = await withOwnEncoding(
    '--patch-encoding',
    scanFeatures(run, 'patches', readPatches, { listRejects, onlyAreas: true }, patches),
  );
  const boxes = boxesIn(read.results);
  ledger.counts.patches = boxes.length;
  const parcels = erase ? whole : parcelsNear(boxes);

  const clipAll = async (
    wanted: Pick<ClipParams, 'format' | 'totalsBy'>,
    drain?: MapOptions<Clipped>['drain'],
  ): Promise<{ totals: Totals; rows: Dataset }> => {
    const [params, broadcast] = [
      { ...wanted, rule, erase, listRejects, samples: run.report !== undefined },
      { [PATCHES]: read.output(PATCHES) },
    ];
    // Each task's sample is folded in as it comes, so that memory does not grow with the tasks.
    const sample = new Sample();
    const check = ({ sampled }: Clipped): void =>
      sampled.splice(0).forEach((one) => sample.offer(one.area, () => one));
    const stage = await scanFeatures(run, 'clip', clipParcels, params, parcels, {
      drain,
      broadcast,
      check,
    }).finally(close);
    const { area, guarded, box, totals } = mergeClipped(stage.results);
    ledger.counts.area_m2 = roundArea(fromUnits(area));
    run.guarded += guarded;
    if (ledger.counts.pieces === 0 || ledger.counts.untouched === ledger.counts.parcels)
      notes.push(
        whyEmpty(options, ledger.counts, [box, boxes.reduce<Box | undefined>(joinBoxes, undefined)]),
      );
    const [parcelNames, patchNames, parts] = [whole, patches, layer].map(({ fields }) =>
      fields.map(({ name }) => name),
    );
    await reportPieces(run, {
      inputs: [parcelInput, patchInput],
      erase,
      rule,
      columns: { parcels: parcelNames, patches: patchNames, parts },
      patches: broadcast[PATCHES],
      sampled: sample.largest(),
      totals,
      totalsBy: wanted.totalsBy?.map((field) => parts[field]).join(' / '),
    });
    return { totals, rows: stage.output(ROWS) };
  };
  if (!totalled) {
    const shown = run.report && classField(whole.fields);
    const format = run.featureFormat(layer, shift, options.toCrs);
    const wanted = { format, totalsBy: shown === undefined ? undefined : [shown] };
    const rows = liveRows(run.engine, async (drain) => (await clipAll(wanted, drain)).rows);
    return { format, rows, isLive: true };
  }
  const format = run.format(totalsColumns(totalled.map(({ name }) => name)));
  const { bytes, guarded } = encodeTotals(
    (await clipAll({ totalsBy: totalled.map(({ field }) => field) })).totals,
    format,
  );
  run.guarded += guarded;
  return { format, rows: [bytes] };
}

/** One feature for each parcel and patch that share an area. With `store`, the parcels are `undefined`. */
export function parcelsClip(
  parcels: Input | undefined,
  patches: Input,
  options: ParcelsClipOptions & { totals: string | readonly string[] },
): Promise<Result<ParcelTotal>>;
export function parcelsClip(
  parcels: Input | undefined,
  patches: Input,
  options?: ParcelsClipOptions,
): Promise<Result<GeoJsonFeature>>;
export async function parcelsClip(
  parcels: Input | undefined,
  patches: Input,
  given: ParcelsClipOptions = {},
): Promise<Result<unknown>> {
  const options = settle(PARCELS_CLIP, given);
  if ((parcels === undefined) === (options.store === undefined) || patches === undefined)
    throw usageError('Give the parcels and then the patches, or else --store and the patches.');
  if (parcels === '-' && patches === '-')
    throw usageError('Only one of the parcels and the patches can come from standard input.');
  return runJob(options, (run) => clip(run, parcels, patches, options), {
    features: options.totals === undefined,
    reports: reportsOf(PARCELS_CLIP),
  });
}
