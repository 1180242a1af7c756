import { ByteBuffer } from '../../../columns/bytes.js';
import { sum } from '../../../columns/sort.js';
import { kernel } from '../../../engine/engine.js';
import { type Box, joinBoxes } from '../../../geo/geometry.js';
import type { Shape } from '../../../geo/overlay/shape.js';
import { ROWS } from '../../../formats/encode/sorted.js';
import type { Value } from '../../../formats/features/layer.js';
import type { FeaturePiece } from '../../../table/features/plan.js';
import { featureTask, type FeaturesRead } from '../../../table/features/reader.js';
import { FeatureEncoder, type FeatureFormat } from '../../../formats/features/encoder.js';
import type { AreaRule } from '../measures.js';
import { Clipper, type Part } from './clipper.js';
import { PATCHES } from './patches.js';
import { cellsOf, ringsOf, Sample, type Sampled } from '../report/sample.js';
import { addTotal, inUnits, keyOf, mergeTotals, type Totals } from './totals.js';

export interface ClipParams {
  readonly rule: AreaRule;
  readonly erase: boolean;
  /** How to write the parts, unless only their totals are wanted. */
  readonly format?: FeatureFormat;
  /** The fields to total by. Those past the parcels' are the patches'. */
  readonly totalsBy?: readonly number[];
  readonly listRejects: boolean;
  /** Keeps some parcels for a report. */
  readonly samples: boolean;
}

export interface Clipped extends FeaturesRead {
  readonly totals: Totals;
  /** Of all parts together. */
  readonly area: bigint;
  readonly guarded: number;
  /** Around all the parcels. */
  readonly box?: Box;
  readonly sampled: Sampled[];
}

const VERTICES_A_RING = 400;

export function mergeClipped(
  results: readonly Clipped[],
): Pick<Clipped, 'totals' | 'area' | 'guarded' | 'box'> {
  return {
    totals: mergeTotals(results.map(({ totals }) => totals)),
    area: results.reduce((total, { area }) => total + area, 0n),
    guarded: sum(results.map(({ guarded }) => guarded)),
    box: results.reduce<Box | undefined>((all, { box }) => (box ? joinBoxes(all, box) : all), undefined),
  };
}

export const clipParcels = kernel<ClipParams, Clipped, FeaturePiece>(
  import.meta.url,
  'clipParcels',
  ({ rule, erase, format, totalsBy, listRejects, samples }, broadcast) => {
    const clipper = new Clipper(broadcast(PATCHES), rule);
    const out = new ByteBuffer();
    const drawn = (area: number, parcel: Shape, values: Value[], parts: Part[]): Sampled => ({
      area,
      parcel: { paths: ringsOf(parcel.parts, rule.projection, VERTICES_A_RING), cells: cellsOf(values) },
      parts: clipper.features(parcel, values, parts).map((part) => ({
        paths: ringsOf(part.geometry!.parts, rule.projection, VERTICES_A_RING),
        cells: cellsOf(part.values, 2),
      })),
      patches: parts.flatMap(({ patch }) => patch?.number ?? []),
    });
    return featureTask(listRejects, (reader, task) => {
      const encoder = format && new FeatureEncoder(out, format);
      const [totals, sample] = [new Map() as Totals, new Sample()];
      let [area, box] = [0n, undefined as Box | undefined];
      out.length = 0;
      reader.forEach((geometry, record) => {
        const parcel = reader.shape(geometry);
        box = joinBoxes(box, parcel.box);
        const parts = erase ? clipper.remainder(parcel) : clipper.pieces(parcel);
        if (parts.length > 0) {
          const values = reader.values(record);
          if (encoder) for (const feature of clipper.features(parcel, values, parts)) encoder.add(feature);
          if (totalsBy !== undefined) {
            const groups = new Map<string, Part[]>();
            for (const part of parts) {
              const key = keyOf(
                totalsBy.map((field) =>
                  field < values.length ? values[field] : part.patch!.values[field - values.length],
                ),
              );
              (groups.get(key) ?? groups.set(key, []).get(key)!).push(part);
            }
            for (const [key, group] of groups)
              addTotal(totals, key, group.length, inUnits(clipper.groundUnder(parcel, group)));
          }
          for (const part of parts) area += inUnits(part.area);
          reader.count('pieces', parts.length);
        }
        if (erase && parts[0]?.polygons === parcel.parts) reader.count('untouched');
        const cut = samples ? sum(parts.map((part) => part.area)) : 0;
        if (samples) sample.offer(cut, () => drawn(cut, parcel, reader.values(record), parts));
        reader.count('parcels');
      });
      if (out.length > 0) task.emit(ROWS, task.partition, [out.contents()]);
      return {
        ...reader.finish(),
        totals,
        area,
        box,
        sampled: sample.largest(),
        guarded: encoder?.guarded ?? 0,
      };
    });
  },
);
