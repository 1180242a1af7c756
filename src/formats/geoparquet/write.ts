import { ByteBuffer } from '../../columns/bytes.js';
import { TextList } from '../../columns/texts.js';
import { isoDate } from '../../columns/time/calendar.js';
import { inputError } from '../../errors.js';
import { toProjJson } from '../../geo/crs-text.js';
import { codeOf, WGS84 } from '../../geo/crs.js';
import type { Chunks, RowChunks } from '../../io/chunks.js';
import { printable } from '../../wording.js';
import type { FeatureRules } from '../features/encoder.js';
import type { Field, Layer } from '../features/layer.js';
import { LEAD_BYTES, NULL, RecordReader } from '../features/records.js';
import { type ColumnValues, parquetOfColumns } from '../parquet/write/columns.js';
import { GROUP_BYTES } from '../parquet/write/file.js';
import type { ColumnType, ParquetColumn } from '../parquet/write/types.js';
import { layerSink } from '../features/positions.js';
import type { Writer } from '../format.js';

const TYPES: Record<Field['type'], ColumnType> = {
  text: 'text',
  list: 'text',
  integer: 'integer',
  decimal: 'double',
  boolean: 'boolean',
  date: 'date',
};

/** Gathers the cells of one column of a row group. */
class ColumnBuilder {
  private readonly nulls = new ByteBuffer();
  private readonly numbers = new ByteBuffer();
  private readonly texts?: TextList;

  constructor(
    private readonly file: string,
    private readonly column: ParquetColumn,
  ) {
    if (column.type === 'text' || column.type === 'binary') this.texts = new TextList();
  }

  add(record: RecordReader, at: number, end: number): void {
    const { texts, numbers } = this;
    const [tag, { type }] = [record.bytes[at], this.column];
    this.nulls.push(Number(tag === NULL));
    if (texts) return texts.add(record.view, tag === NULL ? end : at + LEAD_BYTES, end);
    const [to, value] = [numbers.extend(8), record.valueAt(at)];
    if (tag === NULL) return;
    if (type === 'integer') numbers.view.setBigInt64(to, BigInt(value as number | string), true);
    else if (type === 'date') numbers.view.setFloat64(to, this.dayOf(String(value)), true);
    else numbers.view.setFloat64(to, Number(value), true);
  }

  /** Good until the next cell is added. */
  take(): ColumnValues {
    const { texts, numbers, nulls } = this;
    const Numbers = this.column.type === 'integer' ? BigInt64Array : Float64Array;
    const values = texts?.texts() ?? new Numbers(numbers.bytes.buffer as ArrayBuffer, 0, nulls.length);
    const taken = { values, nulls: nulls.contents() };
    texts?.clear();
    numbers.length = nulls.length = 0;
    return taken;
  }

  private dayOf(text: string): number {
    const [year, month, date] = /^(\d{4})[-/](\d\d?)[-/](\d\d?)(?:[ T][0:.]+Z?)?$/.exec(text)?.slice(1) ?? [];
    const iso = `${year}-${month?.padStart(2, '0')}-${date?.padStart(2, '0')}`;
    const day = Date.parse(iso) / 86_400_000;
    if (Number.isInteger(day) && isoDate(day) === iso) return day;
    throw inputError(
      `${this.file}: its column of dates, ${printable(this.column.name)}, cannot hold ${printable(text)}. Write a .gpkg, .geojson or .csv file.`,
    );
  }
}

/** All that any task needs in order to write a layer. */
export interface GeoTable extends Pick<Layer, 'fields' | 'geometry'> {
  /** For messages. */
  readonly file: string;
  readonly system: { crs?: unknown };
}

export function geoTableOf(file: string, { fields, crs, geometry }: Layer): GeoTable {
  // With no system named, the standard means WGS 84.
  const system = crs && codeOf(crs) === WGS84.code ? {} : { crs: crs ? toProjJson(crs) : null };
  return { file, fields, geometry, system };
}

export function encodeGeoParquet({ file, fields, geometry, system }: GeoTable, records: RowChunks): Chunks {
  const columns: ParquetColumn[] = [
    ...fields.map(({ name, type }) => ({ name, type: TYPES[type] })),
    { name: 'geometry', type: 'binary' },
  ];
  let [hasZ, lacksZ] = [false, false];
  async function* groups(): AsyncGenerator<ColumnValues[]> {
    const builders = columns.map((column) => new ColumnBuilder(file, column));
    let bytes = 0;
    for await (const chunk of records) {
      for (const record = new RecordReader(chunk); record.next();) {
        const { wkbType, valuesAt, end } = record;
        if (wkbType > 1000) hasZ = true;
        else if (wkbType > 0) lacksZ = true;
        builders[fields.length].add(record, record.geometryAt, valuesAt);
        for (let column = 0, at = valuesAt; at < end; column++)
          builders[column].add(record, at, (at = record.after(at)));
        if ((bytes += end - record.start) < GROUP_BYTES) continue;
        yield builders.map((builder) => builder.take());
        bytes = 0;
      }
    }
    yield builders.map((builder) => builder.take());
  }
  return parquetOfColumns(columns, groups(), () => {
    const types = geometry
      ? [...(lacksZ || !hasZ ? [geometry] : []), ...(hasZ ? [`${geometry} Z`] : [])]
      : [];
    const described = { encoding: 'WKB', geometry_types: types, ...system };
    return {
      geo: JSON.stringify({ version: '1.1.0', primary_column: 'geometry', columns: { geometry: described } }),
    };
  });
}

export const rulesFor = (file: string) => (): FeatureRules => ({ has64Bits: file, lacksM: file });

export const geoParquetSink: Writer = ({ signal }, file) =>
  layerSink(rulesFor(file.name), (layer, records) =>
    file.write(encodeGeoParquet(geoTableOf(file.name, layer), records), signal),
  );
