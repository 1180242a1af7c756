import { buffer } from 'node:stream/consumers';
import { textOf } from '../../columns/bytes.js';
import type { SplitSource } from '../../engine/engine.js';
import { openerOf } from '../../engine/splits.js';
import { readWkb } from '../../geo/wkb.js';
import type { InputFile } from '../../io/files.js';
import { isRemote } from '../../io/remote.js';
import { seekable, spool } from '../../io/spool.js';
import type { OpenContext } from '../context.js';
import { type Decode, decodedFeature } from '../features/decoder.js';
import type { Value } from '../features/layer.js';
import { damaged } from '../features/source.js';
import { type Column, isFlat } from '../parquet/read/schema.js';

// Spark's executors read GeoParquet where it lies. Only text passes from Spark to a task, so its SQL makes a line of
// each row: the number, WKB in base64 and the values as JSON, between tabs. The values must be those of `decode.ts`.

const TRAILER_BYTES = 8;

/** A local file with this one's schema. Of a file on the cluster, only the footer is fetched. */
export async function withSchemaOf(context: OpenContext, file: InputFile): Promise<string> {
  const { name, size = 0 } = file;
  if (!isRemote(name)) return seekable(context, file);
  const tail = (bytes: number): AsyncIterable<Uint8Array> => context.remote!.read(name, size, size - bytes);
  const footerBytes =
    size < 2 * TRAILER_BYTES ? Infinity : (await buffer(tail(TRAILER_BYTES))).readUInt32LE() + TRAILER_BYTES;
  if (footerBytes > size) throw damaged(name, 'Parquet file');
  async function* schema(): AsyncGenerator<Uint8Array> {
    yield Buffer.from('PAR1');
    yield* tail(footerBytes);
  }
  return (await spool(context, schema())).path;
}

function valueSql(name: string, column: Column): string | undefined {
  if (!isFlat(column) || column.leaves.length === 0) return undefined;
  const [{ kind, type, scale, width }] = column.leaves;
  if (kind === 'integer')
    return `IF(${name} BETWEEN -${Number.MAX_SAFE_INTEGER} AND ${Number.MAX_SAFE_INTEGER}, string(${name}), concat('"', ${name}, '"'))`;
  if ((kind === 'float' && width > 2) || kind === 'decimal')
    return `IF(abs(double(${name})) < double('inf'), string(${name}), NULL)`;
  if (kind === 'boolean') return `string(${name})`;
  const isTime = (kind === 'time' || kind === 'instant') && (scale <= 6 || type === 'INT96');
  if (!isTime && kind !== 'text' && kind !== 'date') return undefined;
  const text = kind === 'instant' && type !== 'INT96' ? `concat(string(${name}), '+00')` : `string(${name})`;
  return `regexp_replace(to_json(array(${text})), '^\\\\[|\\\\]$', '')`;
}

/** How Spark reads the file itself. Undefined if a type is one that it would spell differently. */
export function onCluster(
  { name: path, size }: InputFile,
  columns: readonly Column[],
  geometry: number,
  kept: readonly number[],
): SplitSource<unknown>['parquetFile'] {
  const [values, own] = [kept.map((cell) => valueSql(`c${cell}`, columns[cell])), columns[geometry]];
  const isWkb = isFlat(own) && own.leaves[0].kind === 'binary' && own.crs === undefined;
  if (!isWkb || values.includes(undefined)) return undefined;
  const cells = values.map((value) => `, coalesce(${value}, 'null')`).join('');
  const line = `concat(row + 1, '\\t', coalesce(replace(base64(c${geometry}), '\\r\\n'), ''), '\\t[', concat_ws(','${cells}), ']')`;
  return {
    path,
    size: size!,
    schema: JSON.stringify([columns, line]),
    line,
    opener: openerOf(import.meta.url),
  };
}

export const openPart = (): Decode =>
  function* (bytes) {
    for (let start = 0, end; start < bytes.length; start = end + 1) {
      const [row, wkb, values] = textOf(bytes, start, (end = bytes.indexOf(0x0a, start))).split('\t');
      yield decodedFeature(
        Number(row),
        () => (wkb ? readWkb(Buffer.from(wkb, 'base64')) : undefined),
        () => JSON.parse(values) as Value[],
      );
    }
  };
