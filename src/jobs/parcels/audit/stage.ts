import { ByteBuffer } from '../../../columns/bytes.js';
import { kernel } from '../../../engine/engine.js';
import { inputError } from '../../../errors.js';
import { SortedWriter } from '../../../formats/encode/sorted.js';
import { FeatureEncoder, type FeatureFormat } from '../../../formats/features/encoder.js';
import type { AreaOf } from '../../../geo/area.js';
import { areaGeometry, BadGeometry, type Polygon } from '../../../geo/geometry.js';
import { withGeos } from '../../../geo/overlay/geos.js';
import { overlay } from '../../../geo/overlay/overlay.js';
import { Shape } from '../../../geo/overlay/shape.js';
import { printable } from '../../../wording.js';
import { type Patch, PatchIndex } from '../clip/patches.js';
import { Unions } from '../clip/unions.js';
import { areaMeasure, type AreaRule } from '../measures.js';
import { ringsOf } from '../report/sample.js';
import type { Drawing } from '../report/audit.js';
import { type Cover, coverOf, onGrid, type Piece } from './cover.js';
import { type AuditedPatch, type Figure, valueOf } from './figures.js';
import type { ParcelValues } from './gather.js';
import {
  areaOfAll,
  controlLines,
  type LineOfParts,
  parcelLines,
  type Part,
  partsOf,
  wholeFigures,
} from './lines.js';

export const OWN_PATCHES = 'patches';
export const inputOfLayer = (layer: number): string => `layer${layer}`;

export interface AuditParams {
  readonly rule: AreaRule;
  readonly layers: readonly string[];
  readonly figures: readonly Figure[];
  /** The parcels' recorded areas stand in for the measured ones. */
  readonly isOfficial: boolean;
  /** The class column has names, whatever they look like. */
  readonly hasClassNames: boolean;
  /** How to write the pieces, if they are wanted. */
  readonly format?: FeatureFormat;
  /** How many of the first patches a report draws: in outline, and on their parcels. */
  readonly drawn: [outlines: number, whole: number];
}

export interface Audited {
  readonly patches: AuditedPatch[];
  readonly drawings: Drawing[];
  readonly guarded: number;
}

/** In square metres. Less than this is the rounding of crossings, and no overlap; ten times it is still no gap. */
const SPECK = 0.0005;
const [RIDGE_CODE, RIDGE_NAME] = ['1203', '田坎'];
const VERTICES_A_RING = 100;

class Auditor {
  private readonly areaOf: AreaOf;

  constructor(
    private readonly params: AuditParams,
    private readonly layers: PatchIndex<Shape>[],
  ) {
    this.areaOf = areaMeasure(params.rule);
  }

  audit(patch: Shape): { lines: LineOfParts[]; figures: number[]; overlap: number; covers: Piece[][] } {
    const { figures, isOfficial } = this.params;
    const [measured, grid] = [this.areaOf(patch.parts), onGrid(patch.parts)];
    const covers = this.layers.map((layer) => coverOf(patch, layer, (SPECK * grid) / measured));
    // Cutting adds vertices, which bends geodesics. So the grid tells whether ground is left, and not the areas.
    const isWhole = ({ pieces, area }: Cover): boolean =>
      (1 - area / grid) * measured < 10 * SPECK && pieces.length > 0;
    const measuredParts = (pieces: Piece[]): Part[] =>
      pieces.map(({ polygons }) => ({ class: '', area: this.areaOf(polygons), polygons }));

    const [{ pieces, overlap }, ...controls] = covers;
    const plain = measuredParts(pieces);
    const parts: Part[] = [];
    pieces.forEach(({ feature }, at) =>
      parts.push(...this.classed(plain[at], feature.values as ParcelValues)),
    );
    const left = isWhole(covers[0]) ? 0 : measured - areaOfAll(plain);
    if (left > 0) parts.push({ class: '', area: left, polygons: this.uncovered(patch, pieces) });
    const area = isOfficial ? areaOfAll(parts) : measured;
    const lines = controls.flatMap((control, at) => {
      const own = measuredParts(control.pieces);
      const share = isWhole(control) ? 1 : Math.min(1, areaOfAll(own) / measured);
      return controlLines(at + 1, own, { share, area: measured }, figures);
    });
    return {
      lines: [...parcelLines(parts, area, figures), ...lines],
      figures: wholeFigures(figures, area),
      overlap: (overlap * measured) / grid,
      covers: covers.map((cover) => cover.pieces),
    };
  }

  private classed({ area, polygons }: Part, [kind, scale, ridges]: ParcelValues): Part[] {
    const own = { class: kind, area: area * scale * (1 - ridges), polygons };
    if (ridges === 0) return [own];
    const isName = this.params.hasClassNames || /\p{sc=Han}/u.test(kind);
    return [own, { class: isName ? RIDGE_NAME : RIDGE_CODE, area: area * scale * ridges }];
  }

  private uncovered(patch: Shape, pieces: readonly Piece[]): Polygon[] | undefined {
    if (!this.params.format) return undefined;
    if (pieces.length === 0) return patch.parts;
    return overlay(patch, new Unions().of(pieces.map(({ feature }) => feature)), 'difference');
  }
}

/** The features of each patch. */
function patchesIn(index: PatchIndex<Shape>): Patch<Shape>[][] {
  const patches = new Map<number, Patch<Shape>[]>();
  for (let at = 0; at < index.count; at++) {
    const feature = index.at(at);
    const number = feature.values[0] as number;
    (patches.get(number) ?? patches.set(number, []).get(number)!).push(feature);
  }
  return [...patches.values()];
}

export const auditPatches = kernel<AuditParams, Audited>(import.meta.url, 'auditPatches', (params) =>
  withGeos((task) => {
    const { rule, layers, figures, format, drawn } = params;
    const indexOf = (input: string): PatchIndex<Shape> =>
      PatchIndex.of(task.blocks(input), ({ parts }) => new Shape(parts));
    const auditor = new Auditor(
      params,
      layers.map((_, layer) => indexOf(inputOfLayer(layer))),
    );
    const [patches, drawings, out] = [[] as AuditedPatch[], [] as Drawing[], new ByteBuffer()];
    const encoder = format && new FeatureEncoder(out, format);
    const writer = new SortedWriter(task, { syntax: 'tsv', columns: [], guard: false });
    const encoded: [number: number, end: number][] = [];
    const rings = (polygons: Polygon[]): Drawing['outline'] =>
      ringsOf(polygons, rule.projection, VERTICES_A_RING);

    function take(features: Patch<Shape>[]): void {
      const [[number, name], patch] = [features[0].values as [number, string], new Unions().of(features)];
      const { lines, covers, ...whole } = auditor.audit(patch);
      patches.push({
        number,
        name,
        ...whole,
        lines: lines.map(({ layer, class: kind, figures }) => ({ layer, class: kind, figures })),
      });
      for (const line of encoder ? lines : []) {
        for (const [{ polygons }, numbers] of partsOf(line))
          encoder!.add({
            geometry: polygons?.length ? areaGeometry(polygons) : undefined,
            values: [
              name,
              layers[line.layer],
              line.class || null,
              ...numbers.map((one, at) => valueOf(figures[at], one)),
            ],
          });
      }
      if (encoder) encoded.push([number, out.length]);
      if (number >= drawn[0]) return;
      const [parcels, ...controls] = number < drawn[1] ? covers : [[]];
      drawings.push({
        number,
        outline: rings(patch.parts),
        parcels: parcels.map(({ feature, polygons }) => ({
          class: feature.values[0] as string,
          // A road or a river would leave the patch a dot on its map.
          paths: rings(isFarWider(feature.prepared, patch) ? polygons : feature.prepared.parts),
        })),
        controls: controls.map((pieces) => rings(pieces.flatMap(({ polygons }) => polygons))),
      });
    }

    for (const features of patchesIn(indexOf(OWN_PATCHES))) {
      try {
        take(features);
      } catch (error) {
        if (!(error instanceof BadGeometry)) throw error;
        throw inputError(
          `The patch ${printable(String(features[0].values[1]))} cannot be cut reliably (${error.message}). Repair its geometry and that of the features under it, or audit without it.`,
        );
      }
    }
    // Only now, since the task begins again if it turns out to need GEOS.
    encoded.forEach(([number, end], at) => {
      writer.key.integer(number);
      writer.addEncoded(out.contents().subarray(encoded[at - 1]?.[1] ?? 0, end), 0);
    });
    writer.close();
    return { patches, drawings, guarded: encoder?.guarded ?? 0 };
  }),
);

const widthOf = ({ box }: Shape): number => Math.max(box[2] - box[0], box[3] - box[1]);
const isFarWider = (feature: Shape, patch: Shape): boolean => widthOf(feature) > 4 * widthOf(patch);
