import { inputError } from '../../errors.js';
import type { OpenContext, ReadOptions } from '../../formats/context.js';
import type { VectorSource } from '../../formats/features/source.js';
import { crsNamed, isInDegrees, WGS84 } from '../../geo/crs.js';
import { type DatumShiftOptions, datumShiftOf } from '../../geo/datum-shift.js';
import { withOwnEncoding } from '../own-encoding.js';
import type { Input } from '../spec.js';
import { openVectors } from './open.js';
import { type FeatureInput, planFeatures } from './plan.js';

export type SideLayer = FeatureInput & Required<Pick<VectorSource, 'isNetwork'>>;

export type SideLayerOptions = ReadOptions & DatumShiftOptions;

/**
 * The layer that a flag names, such as `--zones`, to be read in WGS 84. Beside positions on an unknown grid it stays
 * as it is. `own` has what the flags that begin like that one gave.
 */
export async function openSideLayer(
  context: OpenContext,
  prefix: string,
  input: Input,
  own: { layer?: string; encoding?: string; crs?: string | number },
  options: SideLayerOptions,
  planar = false,
): Promise<SideLayer> {
  const flag = `--${prefix}-crs`;
  const opening = {
    layer: own.layer,
    layerFlag: `--${prefix}-layer`,
    encoding: own.encoding,
    assumedEncoding: options.encoding,
    sheet: options.sheet,
    sheetPrefix: prefix,
  };
  const given = crsNamed(flag, own.crs);
  const opened = await withOwnEncoding(`--${prefix}-encoding`, openVectors(context, input, opening));
  const inDegrees = planar && opened.find(({ crs }) => isInDegrees(given ?? crs));
  if (inDegrees)
    throw inputError(
      `${inDegrees.name} is in degrees, but the positions are x and y. Name their system, as in --crs EPSG:4547. If both are on one local grid, add ${flag} metres.`,
    );
  const onto = planar ? { name: 'The input' } : { name: 'GPS (WGS 84)', crs: WGS84 };
  return {
    ...planFeatures(opened, { given, flag, onto, shift: datumShiftOf(options) }, context.notes),
    isNetwork: opened.every(({ isNetwork }) => isNetwork),
  };
}
