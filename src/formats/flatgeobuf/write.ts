import { writeFile } from 'node:fs/promises';
import { parse } from 'node:path';
import { Builder } from 'flatbuffers';
import { aligned } from '../../columns/block.js';
import { fileError } from '../../errors.js';
import { toWkt } from '../../geo/crs-text.js';
import { codeOf } from '../../geo/crs.js';
import { TYPE_NAMES } from '../../geo/geometry.js';
import { ByteBuffer } from '../../columns/bytes.js';
import type { Chunks, RowChunks } from '../../io/chunks.js';
import type { OutputFile } from '../../io/output-file.js';
import type { WorkContext } from '../context.js';
import type { Layer } from '../features/layer.js';
import type { RecordReader } from '../features/records.js';
import { spoolRecords } from '../features/spooled.js';
import { columnType, FeatureWriter } from './write-feature.js';
import { COLUMN, CRS, DEFAULT_NODE_SIZE, HEADER, MAGIC } from './schema.js';
import { layerSink } from '../features/positions.js';
import type { Writer } from '../format.js';

/** With no index. The count lets a reader tell a file that was cut short, and does not change the header's length. */
function headerOf(name: string, { fields, crs, geometry }: Layer, count: number, ordinates: number): Buffer {
  const builder = new Builder();
  const table = (slots: object, texts: [slot: number, text: string][], addRest: () => void): number => {
    const offsets = texts.map(([, text]) => builder.createString(text));
    builder.startObject(1 + Math.max(...(Object.values(slots) as number[])));
    texts.forEach(([slot], at) => builder.addFieldOffset(slot, offsets[at], 0));
    addRest();
    return builder.endObject();
  };
  const columns = fields.map((field) =>
    table(COLUMN, [[COLUMN.name, field.name]], () => builder.addFieldInt8(COLUMN.type, columnType(field), 0)),
  );
  builder.startVector(4, columns.length, 4);
  for (const column of columns.reverse()) builder.addOffset(column);
  const list = builder.endVector();
  const code = (crs && codeOf(crs)) ?? 0;
  const authority: [number, string][] = code ? [[CRS.org, 'EPSG']] : [];
  const system =
    crs && table(CRS, [...authority, [CRS.wkt, toWkt(crs)]], () => builder.addFieldInt32(CRS.code, code, 0));
  builder.finishSizePrefixed(
    table(HEADER, [[HEADER.name, name]], () => {
      builder.addFieldInt64(HEADER.count, BigInt(count), -1n);
      builder.addFieldOffset(HEADER.columns, list, 0);
      builder.addFieldOffset(HEADER.crs, system ?? 0, 0);
      builder.addFieldInt16(HEADER.nodeSize, 0, DEFAULT_NODE_SIZE);
      builder.addFieldInt8(HEADER.type, TYPE_NAMES.indexOf(geometry!) + 1, 0);
      builder.addFieldInt8(HEADER.hasZ, ordinates & 1, 0);
      builder.addFieldInt8(HEADER.hasM, ordinates >> 1, 0);
    }),
  );
  // Some readers take coordinates where they lie, which must then be at a multiple of 8.
  const padded = Buffer.concat([builder.asUint8Array()], aligned(builder.asUint8Array().length));
  padded.writeUInt32LE(padded.length - 4);
  return Buffer.concat([MAGIC, padded]);
}

async function writeFlatGeobuf(
  context: WorkContext,
  file: OutputFile,
  layer: Layer,
  given: RowChunks,
): Promise<void> {
  let [records, count, ordinates] = [given, 0, 0];
  // The header says whether features have Z and M. Its count can be put in afterwards, unless the file is a pipe.
  const mustWait = !layer.isFlat || file.isDevice;
  if (mustWait) {
    const see = ({ wkbType }: RecordReader): void => {
      count++;
      ordinates |= wkbType / 1000;
    };
    records = (await spoolRecords(context, given, see)).chunks();
  }
  const header = (features: number): Buffer => headerOf(parse(file.name).name, layer, features, ordinates);
  const out = new ByteBuffer();
  const writer = new FeatureWriter(out, layer, ordinates);
  async function* encoded(): Chunks {
    yield header(count);
    for await (const chunk of records) {
      writer.addAll(chunk);
      yield out.contents();
      out.length = 0;
    }
  }
  await file.write(encoded(), context.signal);
  if (mustWait) return;
  await writeFile(file.draft, header(writer.count), { flag: 'r+' }).catch((error) =>
    Promise.reject(fileError(file.name, error)),
  );
}

export const flatGeobufSink: Writer = (context, file) =>
  layerSink(
    () => ({ has64Bits: file.name }),
    (layer, records) => writeFlatGeobuf(context, file, layer, records),
  );
