import { inputError } from '../../errors.js';
import { type Crs, crsOf, WGS84 } from '../../geo/crs.js';
import { readGeoJson } from '../../geo/geojson.js';
import { parseRecord } from '../../table/line-rows.js';
import type { OpenContext } from '../../table/open.js';
import type { Chunks } from '../../table/streams.js';
import { printable } from '../../table/units.js';
import { type Field, type Value, widerType } from '../layer.js';
import { cellOrFault, chunksOfRows, type Row, wholeLines } from '../records.js';
import { FeatureSplitter } from './feature-splitter.js';
import { spool, type VectorSource } from './source.js';

type JsonObject = Record<string, unknown>;

const isObject = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
const isRounded = (value: unknown): boolean => Number.isInteger(value) && !Number.isSafeInteger(value);

/** Turns GeoJSON objects into records, and learns their fields and their system as it goes. */
export class GeoJsonRecords {
  private readonly places = new Map<string, number>();
  private readonly types: (Field['type'] | undefined)[] = [];
  private declared?: { crs?: Crs };
  /** How many more features are beyond longitudes and latitudes than within them. */
  private beyondDegrees = 0;

  constructor(private readonly name: string) {}

  get fields(): Field[] {
    return Array.from(this.places, ([name, place]) => ({ name, type: this.types[place] ?? 'text' }));
  }

  /** The standard says WGS 84, but many files hold metres without saying so. */
  get crs(): Crs | undefined {
    return this.declared ? this.declared.crs : this.beyondDegrees > 0 ? undefined : WGS84;
  }

  /** The records of a feature, a bare geometry or a collection. `next` gives each its row. */
  convert(given: string, next: () => number): Row[] {
    // Python writes missing numbers so, though JSON has no such words.
    const json = /NaN|Infinity/.test(given)
      ? given.replace(/"(?:[^"\\]|\\.)*"|-?(NaN|Infinity)/g, (token) => (token[0] === '"' ? token : 'null'))
      : given;
    try {
      return this.recordsOf(JSON.parse(json), () => parseRecord(json), next);
    } catch (error) {
      if (!(error instanceof SyntaxError || error instanceof RangeError)) throw error;
      return [[next(), '!bad_json', [json.slice(0, 2 ** 14)]]];
    }
  }

  /** `exact` gives the same value with its long numbers as text. */
  private recordsOf(value: unknown, exact: () => unknown, next: () => number): Row[] {
    if (Array.isArray(value) && value.length === 0) return [];
    if (!isObject(value)) throw new SyntaxError();
    if ('crs' in value) this.declared = { crs: this.systemNamed(value.crs) };
    if (Array.isArray(value.features)) {
      let exactly: unknown[] | undefined;
      const exactAt = (at: number): unknown =>
        (exactly ??= (exact() as JsonObject).features as unknown[])[at];
      return value.features.flatMap((feature, at) => this.recordsOf(feature, () => exactAt(at), next));
    }
    const isFeature = value.type === 'Feature' || 'geometry' in value;
    const attributesOf = ({ id, properties }: JsonObject): JsonObject =>
      id === undefined || (isObject(properties) && 'id' in properties)
        ? isObject(properties)
          ? properties
          : {}
        : { id, ...(properties as object) };
    let attributes = attributesOf(value);
    if (Object.values(attributes).some(isRounded)) attributes = attributesOf(exact() as JsonObject);
    const cell = cellOrFault(() => {
      const geometry = readGeoJson(isFeature ? value.geometry : value);
      const [x, y] = geometry?.parts[0][0] ?? [];
      if (geometry) this.beyondDegrees += Math.abs(x) > 360 || Math.abs(y) > 180 ? 1 : -1;
      return geometry;
    });
    const values = this.valuesOf(attributes);
    return [[next(), cell, values]];
  }

  private valuesOf(attributes: JsonObject): Value[] {
    const values: Value[] = [];
    for (const [name, given] of Object.entries(attributes)) {
      if (!this.places.has(name)) this.places.set(name, this.places.size);
      if (given === null) continue;
      const place = this.places.get(name)!;
      const type =
        typeof given === 'number'
          ? Number.isSafeInteger(given)
            ? 'integer'
            : 'decimal'
          : typeof given === 'boolean'
            ? 'boolean'
            : 'text';
      this.types[place] = widerType(this.types[place] ?? type, type);
      values[place] = typeof given === 'object' ? JSON.stringify(given) : (given as Value);
    }
    return values;
  }

  private systemNamed(member: unknown): Crs | undefined {
    if (member === null) return undefined;
    const { name, code } = ((member as JsonObject).properties ?? { name: member }) as {
      name?: string;
      code?: number;
    };
    const crs = crsOf(String(name ?? code));
    if (crs) return crs;
    throw inputError(
      `${this.name}: its coordinate system, ${printable(JSON.stringify(member))}, is not known. Remove its "crs" member, and name the system with a flag.`,
    );
  }
}

/** RFC 8142 begins each line with a record separator, and a cut-up collection ends each with a comma. */
// eslint-disable-next-line no-control-regex
export const bareLine = (line: string): string => line.trim().replace(/^\x1e|,$/g, '');

async function* fromLines(records: GeoJsonRecords, chunks: Chunks): Chunks {
  let number = 0;
  for await (const bytes of wholeLines(chunks)) {
    const lines = bytes
      .toString('utf8', 0, bytes.length - 1)
      .split('\n')
      .map(bareLine);
    yield* chunksOfRows(
      lines.flatMap((line, at) => (line === '' ? [] : records.convert(line, () => number + at + 1))),
    );
    number += lines.length;
  }
}

async function* fromDocuments(name: string, records: GeoJsonRecords, chunks: Chunks): Chunks {
  const splitter = new FeatureSplitter(name);
  let number = 0;
  for await (const chunk of chunks)
    yield* chunksOfRows([...splitter.split(chunk)].flatMap((json) => records.convert(json, () => ++number)));
  splitter.end();
}

/** The fields are known only at the end, so the records wait in a temporary file. `chunks` are UTF-8. */
export async function openGeoJson(
  context: OpenContext,
  name: string,
  chunks: Chunks,
  byLine: boolean,
): Promise<VectorSource> {
  const records = new GeoJsonRecords(name);
  const content = await spool(
    context,
    byLine ? fromLines(records, chunks) : fromDocuments(name, records, chunks),
  );
  return { name, fields: records.fields, crs: records.crs, content, estimatedSize: content.size };
}
