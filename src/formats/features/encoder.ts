import { mapped } from '../../columns/arrays.js';
import type { ByteBuffer } from '../../columns/bytes.js';
import { inputError } from '../../errors.js';
import { isSameCrs, projectionOf, WGS84 } from '../../geo/crs.js';
import type { DatumShift } from '../../geo/datum-shift.js';
import { appendGeoJson } from '../../geo/geojson.js';
import type { Geometry } from '../../geo/geometry.js';
import {
  describeReprojection,
  planReprojection,
  reproject,
  type Reprojection,
} from '../../geo/reprojection.js';
import { writeWkt } from '../../geo/wkt.js';
import { printable } from '../../wording.js';
import { RowEncoder, type RowFormat } from '../encode/encoder.js';
import { type Feature, isInt64, type Layer, type Value } from './layer.js';
import { appendRecord } from './records.js';

/** What a place asks of features. */
export interface FeatureRules {
  readonly syntax?: 'jsonl' | 'binary';
  /** To the system that was asked for, or to WGS 84 for a place that cannot name one. */
  readonly move?: Reprojection;
  /** The name of a file that cannot hold M. */
  readonly lacksM?: string;
  /** The name of a file whose numbers have 64 bits. */
  readonly has64Bits?: string;
}

/** How tasks must write features. Delimited text has WKT, `jsonl` is GeoJSON, and `binary` is records. */
export interface FeatureFormat extends RowFormat, Omit<FeatureRules, 'syntax'> {
  readonly layer: Layer;
}

const flatValue = (value: Value): Exclude<Value, string[]> =>
  Array.isArray(value) ? value.join(' ') : value;

/** Writes features as bytes. */
export class FeatureEncoder {
  private readonly row?: RowEncoder;
  private readonly keys: string[];

  constructor(
    private readonly out: ByteBuffer,
    private readonly format: FeatureFormat,
  ) {
    if (format.syntax === 'csv' || format.syntax === 'tsv') this.row = new RowEncoder(out, format);
    this.keys = format.layer.fields.map(({ name }) => `${JSON.stringify(name)}:`);
  }

  /** How many cells have been given a `'`. */
  get guarded(): number {
    return this.row?.guarded ?? 0;
  }

  add({ geometry: own, values }: Feature): void {
    const { row, out, format } = this;
    const geometry = own && format.move ? reproject(format.move, own) : own;
    if (geometry?.hasM && format.lacksM !== undefined)
      throw inputError(
        `${format.lacksM}: this format cannot hold the features' M values. Write a .gpkg, .fgb, .shp or .csv file, or add --drop-m.`,
      );
    if (format.has64Bits !== undefined) this.checkNumbers(values);
    if (row) {
      for (const value of values) row.string(String(flatValue(value) ?? ''));
      const wkt = geometry ? writeWkt(geometry) : '';
      row.verbatim(format.syntax === 'csv' && wkt ? `"${wkt}"` : wkt).end();
    } else if (format.syntax === 'binary') {
      appendRecord(out, [], geometry && this.asDeclared(geometry), mapped(values, this.asTyped));
    } else {
      const properties = values.map((value, at) => this.keys[at] + JSON.stringify(value));
      out.appendText(`{"type":"Feature","properties":{${properties.join()}},"geometry":`);
      appendGeoJson(out, geometry);
      out.appendText('}\n');
    }
  }

  /** A number that a double would round comes as text, and so does what is no number at all. */
  private checkNumbers(values: readonly Value[]): void {
    const { layer, has64Bits: file } = this.format;
    for (let at = 0; at < values.length; at++) {
      const value = values[at];
      const { name, type } = layer.fields[at];
      if (value === null || (type !== 'integer' && type !== 'decimal')) continue;
      if (
        type === 'decimal'
          ? typeof value !== 'number'
          : !Number.isSafeInteger(value) && !isInt64(String(value))
      )
        throw inputError(
          `${file}: its column of numbers, ${printable(name)}, cannot hold ${printable(String(value))}. Write a .geojson or .csv file.`,
        );
    }
  }

  /** The writers copy the cells of a text as they are, so it must be one, and one that UTF-8 can hold. */
  private readonly asTyped = (value: Value, at: number): Value => {
    const { type } = this.format.layer.fields[at];
    if (value === null || (type !== 'text' && type !== 'list' && type !== 'date')) return value;
    return String(flatValue(value)).replace(/\p{Cs}/gu, '\ufffd');
  };

  /** Strict readers want every feature to be of the layer's type. */
  private asDeclared(geometry: Geometry): Geometry {
    return this.format.layer.geometry?.startsWith('Multi') ? { ...geometry, isMulti: true } : geometry;
  }
}

/** How to move features that go out as lines of GeoJSON, if at all. */
export function moveToWgs84(
  name: string,
  { crs, isCrsChosen }: Pick<Layer, 'crs' | 'isCrsChosen'>,
  shift: DatumShift | undefined,
  notes: string[],
): Reprojection | undefined {
  if (!crs || isCrsChosen || !projectionOf(crs) || isSameCrs(crs, WGS84)) return undefined;
  const move = planReprojection(name, crs, WGS84, shift);
  notes.push(
    `Line-delimited GeoJSON cannot name a coordinate system, so it is in WGS 84. ${describeReprojection(move)}`,
  );
  return move;
}
