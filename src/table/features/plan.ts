import type { Piece, SplitSource } from '../../engine/engine.js';
import { inputError } from '../../errors.js';
import { type Field, type Layer, mergeFields, type Value } from '../../formats/features/layer.js';
import type { VectorSource } from '../../formats/features/source.js';
import type { Crs } from '../../geo/crs-plain.js';
import { isInDegrees, isSameCrs, nameOf, projectionOf } from '../../geo/crs.js';
import type { DatumShift } from '../../geo/datum-shift.js';
import { ZONE_METRES } from '../../geo/gauss-kruger.js';
import { describeReprojection, planReprojection, type Reprojection } from '../../geo/reprojection.js';

/** What the positions must look like, if the system that they are taken to be in is right. */
interface Expected {
  readonly isInDegrees: boolean;
  /** Neither the file nor a flag names that system. */
  readonly isAssumed: boolean;
  /** Of a transverse Mercator grid, the millions in front of its eastings. */
  readonly zone?: number;
  /** The flag that names another. */
  readonly flag: string;
}

/** All that a task needs in order to bring one source's features into the layer of its input. */
export interface FeaturePlan {
  readonly name: string;
  /** The layer's fields, and which of them each of the source's is. */
  readonly types: readonly Field['type'][];
  readonly places: readonly number[];
  /** The values of the source's last fields, which are in no record. */
  readonly folderValues?: readonly Value[];
  readonly crs?: Crs;
  /** The way to the layer's system, if that is another. */
  readonly move?: Reprojection;
  readonly expected?: Expected;
  readonly isStored?: boolean;
}

export type FeaturePiece = Piece<FeaturePlan>;

/** Several sources as one layer. */
export interface FeatureInput extends Layer {
  readonly sources: SplitSource<FeaturePlan>[];
}

export interface Placing {
  /** The system that a flag gave these files, and that flag. */
  readonly given?: Crs;
  readonly flag: string;
  /** The layer that they are to be laid over or added to. */
  readonly onto?: { readonly name: string; readonly crs?: Crs };
  readonly shift?: DatumShift;
  /** Areas will be measured, so even a grid that is not placed on the Earth must not be in degrees. */
  readonly isMeasured?: boolean;
}

/** How to move a source, if at all, with a note where that rests on an assumption. */
export function moveFor(
  name: string,
  crs: Crs | undefined,
  { onto, flag, shift }: Placing & Required<Pick<Placing, 'onto'>>,
  notes: string[],
): Reprojection | undefined {
  if (!crs || !onto.crs) {
    if (onto.crs)
      notes.push(
        `${name} names no coordinate system, so it was taken to be in that of ${onto.name}. ${flag} names another.`,
      );
    else if (crs)
      notes.push(`${onto.name} names no coordinate system, so ${name} was not reprojected to it.`);
    return undefined;
  }
  if (isSameCrs(crs, onto.crs)) return undefined;
  const unknown = [crs, onto.crs].find((one) => !projectionOf(one));
  if (unknown)
    throw inputError(
      `${name} and ${onto.name} are in different coordinate systems, and ${nameOf(unknown)} cannot be reprojected. Bring them to one, or name the right one with ${[...new Set(['--crs', flag])].join(' or ')}.`,
    );
  const move = planReprojection(name, crs, onto.crs, shift);
  notes.push(describeReprojection(move));
  return move;
}

function zoneInFront(crs: Crs | undefined): number | undefined {
  const falseEasting = /tmerc.*\+x_0=(\S+)/.exec(projectionOf(crs)?.toDegrees[0]?.pipeline ?? '')?.[1];
  return falseEasting === undefined ? undefined : Math.floor(Number(falseEasting) / ZONE_METRES);
}

/** Brings sources to one set of fields, and to one system: that of `onto`, or else the first that has one. */
export function planFeatures(
  sources: readonly VectorSource[],
  placing: Placing,
  notes: string[],
): FeatureInput {
  const { given, flag, onto, isMeasured } = placing;
  const systems = sources.map(({ name, crs, isStored }) => {
    // Beside other files a store keeps its system, as the flag speaks of them.
    if (!given || (isStored && onto)) return crs;
    if (crs && !isSameCrs(crs, given))
      notes.push(`${name} says that it is in ${nameOf(crs)}, but ${flag} overrides that.`);
    return given;
  });
  const first = Math.max(0, systems.findIndex(Boolean));
  const base = onto ?? { name: sources[first].name, crs: systems[first] };
  const { fields, places } = mergeFields(sources.map((source) => source.fields));
  const types = fields.map(({ type }) => type);
  const remarks: string[] = [];
  const planned = sources.map((source, at) => {
    const { name, isStored, folderValues, splits, remoteSplits, scan, estimatedSize } = source;
    const move = moveFor(name, systems[at], { ...placing, onto: base }, remarks);
    const crs = systems[at] ?? base.crs;
    // What a store holds was checked when it was loaded, unless it had no system then.
    const isChecked = isStored && !given && crs !== undefined;
    const expected =
      !isChecked && (projectionOf(crs) || (isMeasured && !given))
        ? { isInDegrees: isInDegrees(crs), isAssumed: !systems[at], zone: zoneInFront(crs), flag }
        : undefined;
    const plan = { name, types, places: places[at], folderValues, crs, move, expected, isStored };
    return { name, splits, remoteSplits, scan, estimatedSize, plan };
  });
  notes.push(...[...new Set(remarks)].slice(0, 6));
  return { fields, crs: base.crs, sources: planned };
}
