import { inputError } from '../../errors.js';
import type { Crs } from '../../geo/crs-plain.js';
import { crsOf, WGS84 } from '../../geo/crs.js';
import { readGeoJson } from '../../geo/geojson.js';
import { MAX_VERTICES } from '../../geo/geometry.js';
import type { Chunks } from '../../io/chunks.js';
import { wholeLines } from '../../io/streams.js';
import { formatCount, printable } from '../../wording.js';
import type { OpenContext } from '../context.js';
import { type Field, type Value, widerType } from '../features/layer.js';
import { geometryOrFault } from '../features/decoder.js';
import { chunksOfRows, type Row } from '../features/records.js';
import { spoolRecords } from '../features/spooled.js';
import { damaged, type VectorSource } from '../features/source.js';
import { isNestedTooDeep, JSON_STRING, sizeOfJson } from '../json/json-size.js';
import { parseRecord } from '../json/line-rows.js';
import { MAX_COLUMNS } from '../limits.js';
import { FeatureSplitter, MAX_FEATURE_BYTES } from './feature-splitter.js';

type JsonObject = Record<string, unknown>;

const isObject = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
const isRounded = (value: unknown): boolean => Number.isInteger(value) && !Number.isSafeInteger(value);

const STRING_OR_MISSING = new RegExp(`${JSON_STRING}|-?(?:NaN|Infinity)`, 'g');

/** Judged from the text, which may parse to twenty times its size. It leaves a margin, in which the geometry is counted exactly. */
function hasTooManyVertices(json: string): boolean {
  if (json.length < 6 * MAX_VERTICES) return false;
  const { innermost, values } = sizeOfJson(json);
  return (
    json.length > MAX_FEATURE_BYTES || innermost > MAX_VERTICES + MAX_COLUMNS || values > 6 * MAX_VERTICES
  );
}

/** Turns GeoJSON objects into records, and learns their fields and their system as it goes. */
export class GeoJsonRecords {
  private readonly places = new Map<string, number>();
  private readonly types: (Field['type'] | undefined)[] = [];
  private declared?: { crs?: Crs };
  /** How many more features are beyond longitudes and latitudes than within them. */
  private beyondDegrees = 0;

  constructor(
    private readonly name: string,
    private readonly isDepthChecked = false,
  ) {}

  get fields(): Field[] {
    return Array.from(this.places, ([name, place]) => ({ name, type: this.types[place] ?? 'text' }));
  }

  /** The standard says WGS 84, but many files hold metres without saying so. */
  get crs(): Crs | undefined {
    return this.declared ? this.declared.crs : this.beyondDegrees > 0 ? undefined : WGS84;
  }

  /** The records of a feature, a bare geometry or a collection. `next` gives each its row. */
  convert(given: string, next: () => number): Row[] {
    const fault = (reason: string): Row[] => [[[next()], { fault: reason }, [given.slice(0, 2 ** 14)]]];
    if (hasTooManyVertices(given)) return fault('too_many_vertices');
    if (!this.isDepthChecked && isNestedTooDeep(given)) return fault('bad_json');
    try {
      // Python writes missing numbers so, though JSON has no such words.
      const json = /NaN|Infinity/.test(given)
        ? given.replace(STRING_OR_MISSING, (token) => (token[0] === '"' ? token : 'null'))
        : given;
      return this.recordsOf(JSON.parse(json), () => parseRecord(json), next);
    } catch (error) {
      if (!(error instanceof SyntaxError || error instanceof RangeError)) throw error;
      return fault('bad_json');
    }
  }

  /** Each feature has a place for every name that came before it, so their number must have an end. */
  checkWidth(): void {
    if (this.places.size > MAX_COLUMNS)
      throw inputError(
        `${this.name}: its features have more than ${formatCount(MAX_COLUMNS)} different properties. Export only those you need.`,
      );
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
    const cell = geometryOrFault(() => {
      const geometry = readGeoJson(isFeature ? value.geometry : value);
      const [x, y] = geometry?.parts[0][0] ?? [];
      if (geometry) this.beyondDegrees += Math.abs(x) > 360 || Math.abs(y) > 180 ? 1 : -1;
      return geometry;
    });
    const values = this.valuesOf(attributes);
    return [[[next()], cell, values]];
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
    const crs = typeof (name ?? code) === 'object' ? undefined : crsOf(String(name ?? code));
    if (crs) return crs;
    throw inputError(
      `${this.name}: its coordinate system, ${printable(JSON.stringify(member))}, is not known. Remove its "crs" member, and name the system with a flag.`,
    );
  }
}

/** RFC 8142 begins each line with a record separator, and a cut-up collection ends each with a comma. */
// eslint-disable-next-line no-control-regex
export const bareLine = (line: string): string => line.trim().replace(/^\x1e|,$/g, '');

async function* fromLines(name: string, records: GeoJsonRecords, chunks: Chunks): Chunks {
  let number = 0;
  const refuse = (): never => {
    throw inputError(
      `${name}: a line is longer than 400 MB. If it is a whole collection, name the file .geojson.`,
    );
  };
  for await (const bytes of wholeLines(chunks, MAX_FEATURE_BYTES, refuse)) {
    const isEnded = bytes.at(-1) === 0x0a;
    const lines = bytes
      .toString('utf8', 0, bytes.length - Number(isEnded))
      .split('\n')
      .map(bareLine);
    const rows = lines.flatMap((line, at) =>
      line === '' ? [] : records.convert(line, () => number + at + 1),
    );
    const last = rows.at(-1)?.[1];
    if (!isEnded && lines[0][0] === '{' && last && 'fault' in last && last.fault === 'bad_json')
      throw damaged(name, 'GeoJSON');
    yield* chunksOfRows(rows);
    number += lines.length;
    records.checkWidth();
  }
}

async function* fromDocuments(name: string, records: GeoJsonRecords, chunks: Chunks): Chunks {
  const splitter = new FeatureSplitter(name);
  let number = 0;
  for await (const chunk of chunks) {
    yield* chunksOfRows([...splitter.split(chunk)].flatMap((json) => records.convert(json, () => ++number)));
    records.checkWidth();
  }
  splitter.end();
}

/** The fields are known only at the end, so the records wait in a temporary file. `chunks` are UTF-8. */
export async function openGeoJson(
  context: OpenContext,
  name: string,
  chunks: Chunks,
  byLine: boolean,
): Promise<VectorSource> {
  const records = new GeoJsonRecords(name, !byLine);
  const { splits, size } = await spoolRecords(
    context,
    byLine ? fromLines(name, records, chunks) : fromDocuments(name, records, chunks),
  );
  return { name, fields: records.fields, crs: records.crs, splits, estimatedSize: size };
}
