import { foldName } from '../../columns/spelling.js';
import type { Crs } from '../../geo/crs-plain.js';
import type { Geometry, TypeName } from '../../geo/geometry.js';

/** An integer too long for a double is a string. A date is `2018-09-01`. */
export type Value = string | number | boolean | null | string[];

export interface Field {
  readonly name: string;
  /** A `list` is of words. Formats that have no lists get them joined by spaces. */
  readonly type: 'text' | 'integer' | 'decimal' | 'boolean' | 'date' | 'list';
}

export interface Feature {
  readonly geometry?: Geometry;
  /** In the order of the fields. */
  readonly values: readonly Value[];
}

/** A feature as its source has it. */
export interface SourceFeature {
  /** Where it is in its file. */
  readonly row: number;
  /** If it is a record. */
  readonly label?: readonly Value[];
  /** If its geometry is text. */
  readonly wkt?: string;
  /** May throw a `BadGeometry`. */
  geometry(): Geometry | undefined;
  values(): Value[];
}

/** What all the features of a file have in common. */
export interface Layer {
  readonly fields: readonly Field[];
  readonly crs?: Crs;
  /** The user asked for that system, so even a format that cannot name it gets it. */
  readonly isCrsChosen?: boolean;
  /** Missing where they differ. A type of several parts also stands for its single one. */
  readonly geometry?: TypeName;
  /** No feature can have Z or M. */
  readonly isFlat?: boolean;
}

/** A feature as the library takes and gives it. */
export interface GeoJsonFeature {
  type: 'Feature';
  properties: Record<string, unknown> | null;
  geometry: { type: string; coordinates?: unknown } | null;
}

export const isInt64 = (text: string): boolean =>
  /^-?\d{1,19}$/.test(text) && BigInt.asIntN(64, BigInt(text)) === BigInt(text);

export function widerType(a: Field['type'], b: Field['type']): Field['type'] {
  if (a === b) return a;
  return [a, b].every((type) => type === 'integer' || type === 'decimal') ? 'decimal' : 'text';
}

export function valueAs(type: Field['type'], value: Value | undefined): Value {
  if (value === undefined || value === null || (typeof value === 'number' && !Number.isFinite(value)))
    return null;
  return type === 'text' ? String(value) : value;
}

/** Numbers a name until `taken` does not have it in any case, and adds it there. */
export function claimName(
  taken: Set<string>,
  given: string,
  fit = (name: string, suffix: string): string => name + suffix,
): string {
  let name = fit(given, '');
  for (let number = 2; taken.has(name.toLowerCase()); number++) name = fit(given, `_${number}`);
  taken.add(name.toLowerCase());
  return name;
}

/** The input's fields and then our own, no two of one name. Ours keep theirs, and so does the geometry. */
export function joinFields(input: readonly Field[], own: readonly Field[]): Field[] {
  const reserved = ['geometry', ...own.map(({ name }) => name.toLowerCase())];
  const taken = new Set(reserved);
  const renamed = input.map(({ name, type }) => ({
    name: claimName(taken, reserved.includes(name.toLowerCase()) ? `${name}_input` : name),
    type,
  }));
  return [...renamed, ...own];
}

/** The fields of several layers, matched by name in any case, and for each layer where its own went. */
export function mergeFields(layers: readonly (readonly Field[])[]): { fields: Field[]; places: number[][] } {
  const fields: Field[] = [];
  const [taken, byName] = [new Set<string>(), new Map<string, number>()];
  const places = layers.map((own) => {
    const ownNames = new Set<string>();
    return own.map(({ name: given, type }, number) => {
      const name = claimName(ownNames, given || `column_${number + 1}`);
      const place = byName.get(name.toLowerCase()) ?? fields.push({ name: claimName(taken, name), type }) - 1;
      byName.set(name.toLowerCase(), place);
      fields[place] = { name: fields[place].name, type: widerType(fields[place].type, type) };
      return place;
    });
  });
  return { fields, places };
}

/** The number of the field that a flag names, or -1. */
export function fieldNamed(fields: readonly Field[], given: string): number {
  const exact = fields.findIndex(({ name }) => name === given);
  return exact >= 0 ? exact : fields.findIndex(({ name }) => foldName(name) === foldName(given));
}

export const GEOMETRY_NAMES = [
  'geometry',
  'wkt',
  'geom',
  'the_geom',
  'wkb_geometry',
  'geometry_wkt',
  'shape',
  '几何',
  '图形',
];
