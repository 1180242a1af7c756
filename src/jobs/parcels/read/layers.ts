import { sum } from '../../../columns/sort.js';
import { inputError } from '../../../errors.js';
import { geometryOrFault } from '../../../formats/features/decoder.js';
import { featuresOf, type VectorOptions } from '../../../formats/features/source.js';
import { crsNamed } from '../../../geo/crs.js';
import { type DatumShift, datumShiftOf } from '../../../geo/datum-shift.js';
import { zoneAdvice, zoneAt } from '../../../geo/gauss-kruger.js';
import type { Box } from '../../../geo/geometry.js';
import type { Run } from '../../../run/run.js';
import { openVectors } from '../../../table/features/open.js';
import { type FeatureInput, planFeatures } from '../../../table/features/plan.js';
import { withOwnEncoding } from '../../../table/own-encoding.js';
import type { Input } from '../../../table/spec.js';
import { type AreaRule, areaRuleFor } from '../measures.js';
import type { OverlayOptions } from '../specs.js';
import { openStore } from '../store/open.js';
import { requireNoOwnCrs, sourceOf } from '../store/store.js';

/** The parcels, from files or a store, and the patches that are laid over them. */
export interface Layers {
  readonly parcels: FeatureInput;
  readonly patches: FeatureInput;
  readonly rule: AreaRule;
  readonly shift?: DatumShift;
  /** The parcels, of which a store gives only those near the boxes. */
  parcelsNear(this: void, boxes: readonly Box[]): FeatureInput;
  /** A further layer, in the parcels' system. Its flags begin with `--PREFIX-`. */
  openOver(this: void, prefix: string, input: Input, own: OwnOptions): Promise<FeatureInput>;
  close(this: void): Promise<void> | void;
}

type OwnOptions = Pick<VectorOptions, 'layer' | 'likelyLayer' | 'encoding' | 'sheetPrefix' | 'id'> & {
  crs?: string | number;
};

/** Stops if the first position of parcels with no system shows their zone. */
async function offerZone({ sources: [source] }: FeatureInput): Promise<void> {
  for await (const features of featuresOf(source)) {
    for (const feature of features()) {
      const geometry = geometryOrFault(() => feature.geometry());
      if (!geometry || 'fault' in geometry) continue;
      const [[[x, y]]] = geometry.parts;
      const zone = zoneAt(x, y);
      if (zone) throw inputError(`${source.name} names no coordinate system.\n${zoneAdvice(zone, '--crs')}`);
      return;
    }
  }
}

export async function openLayers(
  run: Run,
  parcelInput: Input | undefined,
  patchInput: Input,
  options: OverlayOptions & { id?: string },
): Promise<Layers> {
  const { notes } = run;
  const store = parcelInput === undefined ? await openStore(run, options) : undefined;
  const shift = datumShiftOf(options);
  const placing = { given: crsNamed('--crs', options.crs), flag: '--crs', shift, isMeasured: true };
  if (store) requireNoOwnCrs(store, placing.given);
  const sources = store
    ? [sourceOf(store)]
    : await openVectors(run, parcelInput!, { ...options, id: undefined });
  // The threads start while PROJ loads.
  if (!store) run.engine.expect?.(sum(sources.map(({ estimatedSize }) => estimatedSize)));
  const parcels = planFeatures(sources, placing, notes);
  const onto = { name: parcels.sources[0].name, crs: parcels.crs };

  const openOver: Layers['openOver'] = async (prefix, input, own) => {
    const reading = {
      ...options,
      id: undefined,
      ...own,
      layerFlag: `--${prefix}-layer`,
      assumedEncoding: options.encoding,
    };
    const files = await withOwnEncoding(`--${prefix}-encoding`, openVectors(run, input, reading));
    const flag = `--${prefix}-crs`;
    return planFeatures(files, { given: crsNamed(flag, own.crs), flag, onto, shift }, notes);
  };
  const patches = await openOver('patch', patchInput, {
    layer: options.patchLayer,
    encoding: options.patchEncoding,
    crs: options.patchCrs,
    sheetPrefix: 'patches',
    id: options.id,
  });
  let rule: AreaRule;
  try {
    rule = areaRuleFor(options, onto, patches.sources[0].plan.crs, notes);
  } catch (error) {
    if (!parcels.crs) await offerZone(parcels);
    throw error;
  }
  return {
    parcels,
    patches,
    rule,
    shift,
    parcelsNear: (boxes) => (store ? planFeatures([sourceOf(store, { boxes })], placing, notes) : parcels),
    openOver,
    close: () => store?.close(),
  };
}
