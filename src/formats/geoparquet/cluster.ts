import { buffer } from 'node:stream/consumers';
import type { InputFile } from '../../io/files.js';
import { isRemote } from '../../io/remote.js';
import { seekable, spool } from '../../io/spool.js';
import type { OpenContext } from '../context.js';
import { damaged } from '../features/source.js';

// Spark's executors read GeoParquet where it lies. Its SQL must give the records that DuckDB's gives.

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

function valueSql(column: string, declared: string): string | undefined {
  if (/^(U?(TINY|SMALL|BIG)?INT(EGER)?)$/.test(declared))
    return `IF(${column} BETWEEN -${Number.MAX_SAFE_INTEGER} AND ${Number.MAX_SAFE_INTEGER}, string(${column}), concat('"', ${column}, '"'))`;
  if (/^(FLOAT|DOUBLE|DECIMAL\([\d,]+\))$/.test(declared))
    return `IF(abs(double(${column})) < double('inf'), string(${column}), NULL)`;
  if (declared === 'BOOLEAN') return `string(${column})`;
  const text = /^(VARCHAR|DATE|TIMESTAMP)$/.test(declared)
    ? `string(${column})`
    : declared === 'TIMESTAMP WITH TIME ZONE'
      ? `concat(string(${column}), '+00')`
      : undefined;
  return text && `regexp_replace(to_json(array(${text})), '^\\\\[|\\\\]$', '')`;
}

/** A record from a row, whose columns are `c0`, `c1`… and `row`. Undefined if a type is one that Spark would spell differently. */
export function recordSql(
  types: readonly string[],
  geometry: number,
  kept: readonly number[],
): string | undefined {
  const values = kept.map((cell) => valueSql(`c${cell}`, types[cell]));
  if (types[geometry] !== 'BLOB' || values.includes(undefined)) return undefined;
  const cells = values.map((value) => `, coalesce(${value}, 'null')`).join('');
  return `concat(row + 1, '\\t', coalesce(replace(base64(c${geometry}), '\\r\\n'), ''), '\\t[', concat_ws(','${cells}), ']')`;
}
