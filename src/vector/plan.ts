import type { Piece, TextSource } from '../engine/engine.js';
import { inputError } from '../errors.js';
import { type Crs, isSameCrs, lacksDatumShift, nameOf, projectionOf } from '../geo/crs.js';
import { type Field, type Layer, mergeFields } from './layer.js';
import type { VectorSource } from './read/source.js';

/** All that a task needs in order to bring one source's features into the layer of its input. */
export interface FeaturePlan {
  readonly name: string;
  /** The layer's fields, and which of them each of the source's is. */
  readonly types: readonly Field['type'][];
  readonly places: readonly number[];
  readonly crs?: Crs;
  /** The system to move them to, if it is another. */
  readonly target?: Crs;
  readonly isStored?: boolean;
}

export type FeaturePiece = Piece<FeaturePlan>;

/** Several sources as one layer. */
export interface FeatureInput extends Layer {
  readonly sources: TextSource<FeaturePlan>[];
}

export interface Placing {
  /** The system that a flag gave these files, and that flag. */
  readonly given?: Crs;
  readonly flag: string;
  /** The layer that they are to be laid over or added to. */
  readonly onto?: { readonly name: string; readonly crs?: Crs };
}

/** What to move a source to, if anything, with a note where that rests on an assumption. */
export function targetFor(
  name: string,
  crs: Crs | undefined,
  onto: NonNullable<Placing['onto']>,
  flag: string,
  notes: string[],
): Crs | undefined {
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
      `${name} and ${onto.name} are in different coordinate systems, and ${nameOf(unknown)} cannot be reprojected. Bring them to one, or name the right one with --crs or ${flag}.`,
    );
  notes.push(`Reprojected ${name} from ${nameOf(crs)} to ${nameOf(onto.crs)}.`);
  if (lacksDatumShift(crs, onto.crs))
    notes.push(
      'These two systems have different datums, and no shift between them is known, so positions may be off by 100 m or more.',
    );
  return onto.crs;
}

/** Brings sources to one set of fields, and to one system: that of `onto`, or else the first that has one. */
export function planFeatures(
  sources: readonly VectorSource[],
  { given, flag, onto }: Placing,
  notes: string[],
): FeatureInput {
  const systems = sources.map(({ name, crs, isStored }) => {
    if (!given || isStored) return crs;
    if (crs && !isSameCrs(crs, given))
      notes.push(`${name} says that it is in ${nameOf(crs)}, but ${flag} overrides that.`);
    return given;
  });
  const first = Math.max(0, systems.findIndex(Boolean));
  const base = onto ?? { name: sources[first].name, crs: systems[first] };
  const { fields, places } = mergeFields(sources.map((source) => source.fields));
  const types = fields.map(({ type }) => type);
  const remarks: string[] = [];
  const planned = sources.map(({ name, content, parquetFile, estimatedSize, isStored }, at) => {
    const target = targetFor(name, systems[at], base, flag, remarks);
    const plan = { name, types, places: places[at], crs: systems[at] ?? base.crs, target, isStored };
    // The readers hold a feature to its limit.
    return {
      name,
      content,
      parquetFile,
      estimatedSize,
      mayBeEmpty: true,
      newline: 0x0a,
      preamble: 0,
      longestLine: Infinity,
      plan,
    };
  });
  notes.push(...[...new Set(remarks)].slice(0, 6));
  return { fields, crs: base.crs, sources: planned };
}
