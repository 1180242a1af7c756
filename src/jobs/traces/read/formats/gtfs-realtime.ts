import type { PbfReader } from 'pbf';
import { errorMessage, inputError } from '../../../../errors.js';
import { CsvLines } from '../../../../formats/delimited/csv-lines.js';
import type { Converter } from '../../../../formats/source.js';
import { peek } from '../../../../io/streams.js';
import { printable } from '../../../../wording.js';

/** A snapshot is decoded whole. A large city's is under 1 MB. */
const MAX_SNAPSHOT_BYTES = 64e6;

/** The fields that are used, by their numbers in gtfs-realtime.proto. A message's fields count as its parent's. */
interface Schema {
  readonly [field: number]: Schema | readonly [name: string, kind: keyof typeof KINDS];
}

const HEADER: Schema = { 1: ['version', 'text'], 3: ['time', 'whole'] };
const REPORT: Schema = {
  1: { 1: ['trip', 'text'], 5: ['route', 'text'] },
  2: { 1: ['lat', 'float'], 2: ['lon', 'float'], 3: ['bearing', 'float'], 5: ['speed', 'float'] },
  5: ['time', 'whole'],
  7: ['stop', 'text'],
  8: { 1: ['vehicle', 'text'], 2: ['label', 'text'] },
};
const ENTITY: Schema = { 1: ['id', 'text'], 2: ['isDeleted', 'whole'], 4: REPORT };

/** A field that the feed has left out is missing, and not zero. */
type Fields = Partial<Record<string, string>>;

/** The shortest decimal that the feed's 32-bit number stands for. */
function shortest(value: number): string {
  for (let digits = 6; digits <= 9; digits++) {
    const rounded = Number(value.toPrecision(digits));
    if (Math.fround(rounded) === value) return String(rounded);
  }
  return String(value);
}

const DELIMITED = 2;
/** Each with its type on the wire. */
const KINDS = {
  whole: [0, (reader: PbfReader) => String(reader.readVarint())],
  text: [DELIMITED, (reader: PbfReader) => reader.readString()],
  float: [5, (reader: PbfReader) => shortest(reader.readFloat())],
} as const;

function readMessage(reader: PbfReader, schema: Schema, fields: Fields = {}): Fields {
  const end = reader.type === DELIMITED ? reader.readVarint() + reader.pos : Infinity;
  if (end > reader.length) throw new Error('a message is cut off');
  if (schema === REPORT) fields.isReport = '1';
  for (let number; (number = reader.nextField(end));) {
    const field = schema[number];
    if (Array.isArray(field)) {
      const [name, kind] = field as [string, keyof typeof KINDS];
      if (reader.type !== KINDS[kind][0]) throw new Error(`its ${name} is of the wrong type`);
      fields[name] = KINDS[kind][1](reader);
    } else if (field) readMessage(reader, field, fields);
  }
  if (reader.pos !== end) throw new Error('a field is cut off');
  return fields;
}

async function decode(
  name: string,
  bytes: AsyncIterable<Uint8Array>,
): Promise<{ header: Fields; entities: Fields[] }> {
  const { PbfReader } = await import('pbf');
  const start = await peek(bytes, MAX_SNAPSHOT_BYTES);
  await start.close();
  try {
    if (!start.whole) throw new Error('it is over 64 MB');
    const [reader, header, entities] = [new PbfReader(start.head), {} as Fields, [] as Fields[]];
    for (let number; (number = reader.nextField());) {
      if (number === 1) readMessage(reader, HEADER, header);
      if (number === 2) entities.push(readMessage(reader, ENTITY));
    }
    if (header.version === undefined) throw new Error('it has no header');
    if (reader.pos !== reader.length) throw new Error('a field is cut off');
    return { header, entities };
  } catch (error) {
    throw inputError(
      `${name}: this is not a whole GTFS Realtime snapshot (${printable(errorMessage(error), 100)}). ` +
        'Save the feed of vehicle positions again, one snapshot to a file.',
    );
  }
}

export const GTFS_REALTIME: Converter = {
  names: /\.pbf?$/i,
  async *toCsv(name, bytes) {
    const { header, entities } = await decode(name, bytes);
    const rows = new CsvLines();
    rows.add(['vehicle', 'time', 'lon', 'lat', 'speed_mps', 'bearing', 'trip_id', 'route_id', 'stop_id']);
    for (const { isReport, isDeleted = '0', id, vehicle, label, time = '0', ...rest } of entities) {
      if (!isReport || isDeleted !== '0') continue;
      const others = ['lon', 'lat', 'speed', 'bearing', 'trip', 'route', 'stop'].map((field) => rest[field]);
      rows.add(
        [vehicle || label || id, time === '0' ? header.time : time, ...others].map((cell) => cell ?? ''),
      );
    }
    yield rows.take();
  },
};
