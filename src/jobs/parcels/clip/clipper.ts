import { mapped } from '../../../columns/arrays.js';
import { sum } from '../../../columns/sort.js';
import { type AreaOf, planarArea } from '../../../geo/area.js';
import { areaGeometry, type Polygon } from '../../../geo/geometry.js';
import { overlay } from '../../../geo/overlay/overlay.js';
import { Shape } from '../../../geo/overlay/shape.js';
import type { Feature, Field, Layer, Value } from '../../../formats/features/layer.js';
import { joinFields } from '../../../formats/features/layer.js';
import { areaMeasure, type AreaRule, roundArea } from '../measures.js';
import { type Patch, PatchIndex } from './patches.js';
import { Unions } from './unions.js';

/** A part of a parcel: under one patch, or under none. */
export interface Part {
  readonly polygons: Polygon[];
  readonly area: number;
  readonly patch?: Patch<Shape>;
}

const MEASURES: Field[] = [
  { name: 'area_m2', type: 'decimal' },
  { name: 'parcel_share', type: 'decimal' },
];

export function layerOfParts({ fields, crs }: Layer, patchFields: readonly Field[]): Layer {
  const prefixed = patchFields.map(({ name, type }) => ({ name: `patch_${name}`, type }));
  return {
    fields: joinFields(fields, [...prefixed, ...MEASURES]),
    crs,
    geometry: 'MultiPolygon',
    isFlat: true,
  };
}

const onGrid = planarArea(1);

/** Cuts parcels by a set of patches. */
export class Clipper {
  private readonly patches: PatchIndex<Shape>;
  private readonly areaOf: AreaOf;
  private readonly unions = new Unions();

  constructor(
    patches: Iterable<Uint8Array>,
    private readonly rule: AreaRule,
  ) {
    this.patches = new PatchIndex(patches, ({ parts }) => new Shape(parts));
    this.areaOf = areaMeasure(rule);
  }

  /** One for each patch that shares an area with the parcel. */
  pieces(parcel: Shape): Part[] {
    const pieces: Part[] = [];
    for (const { patch, polygons } of this.overlaps(parcel)) pieces.push(...this.measured(polygons, patch));
    return pieces;
  }

  /** What no patch covers, if anything. */
  remainder(parcel: Shape): Part[] {
    const overlaps = this.overlaps(parcel);
    if (overlaps.some(({ polygons }) => polygons === parcel.parts)) return [];
    if (overlaps.length === 0) return this.measured(parcel.parts);
    return this.measured(overlay(parcel, this.unions.of(overlaps.map(({ patch }) => patch)), 'difference'));
  }

  /** The area of some of a parcel's pieces, with ground under several patches counted once. */
  groundUnder(parcel: Shape, pieces: readonly Part[]): number {
    const alone = pieces.length === 1 ? pieces[0] : pieces.find(({ polygons }) => polygons === parcel.parts);
    if (alone) return alone.area;
    const ground = overlay(parcel, this.unions.of(pieces.map(({ patch }) => patch!)), 'intersection');
    // Joined pieces have other vertices, and so other geodesics. Where none overlap, the total is their sum.
    const overlapped = 1 - onGrid(ground) / sum(pieces.map(({ polygons }) => onGrid(polygons)));
    return overlapped < 1e-9 ? sum(pieces.map(({ area }) => area)) : this.areaOf(ground);
  }

  features(parcel: Shape, values: readonly Value[], parts: readonly Part[]): Feature[] {
    const whole = parts.find(({ polygons }) => polygons === parcel.parts)?.area ?? this.areaOf(parcel.parts);
    return mapped(parts, ({ polygons, area, patch }) => ({
      geometry: areaGeometry(polygons),
      values: [
        ...values,
        ...(patch?.values ?? []),
        roundArea(area),
        Math.min(1, Math.round((1e6 * area) / whole) / 1e6),
      ],
    }));
  }

  private overlaps(parcel: Shape): { patch: Patch<Shape>; polygons: Polygon[] }[] {
    const overlaps = [];
    for (const patch of this.patches.near(parcel.box)) {
      const polygons = overlay(parcel, patch.prepared, 'intersection');
      if (polygons.length > 0) overlaps.push({ patch, polygons });
    }
    return overlaps;
  }

  private measured(polygons: Polygon[], patch?: Patch<Shape>): Part[] {
    const area = this.areaOf(polygons);
    return area > 0 && area >= this.rule.least ? [{ polygons, area, patch }] : [];
  }
}
