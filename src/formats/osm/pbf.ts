import { inflateSync } from 'node:zlib';
import { PbfReader } from 'pbf';
import { ByteBuffer } from '../../columns/bytes.js';
import { CitytraceError, inputError } from '../../errors.js';
import type { Chunks } from '../../io/chunks.js';
import { printable } from '../../wording.js';
import { damaged } from '../features/source.js';
import type { ElementReader, ElementVisitor } from './elements.js';

// The numbers of fields are those of fileformat.proto and osmformat.proto.

const FORMAT = 'OpenStreetMap file';
/** The format's own limits. */
const [MAX_HEADER_BYTES, MAX_BLOB_BYTES] = [2 ** 16, 2 ** 25];
const KNOWN_FEATURES = ['OsmSchema-V0.6', 'DenseNodes'];

/** Calls `read` at each field. Those that it leaves are skipped. */
function forFields(bytes: Uint8Array, read: (field: number, reader: PbfReader) => void): void {
  const reader = new PbfReader(bytes);
  for (let field; (field = reader.nextField());) read(field, reader);
  if (reader.pos !== bytes.length) throw new RangeError('A field is cut off.');
}

/** Each number is stored as its difference from the one before. */
function readDeltas(reader: PbfReader): number[] {
  const values = reader.readPackedSVarint();
  for (let at = 1; at < values.length; at++) values[at] += values[at - 1];
  return values;
}

async function* blobsOf(name: string, chunks: Chunks): AsyncGenerator<[type: string, blob: Uint8Array]> {
  const held = new ByteBuffer();
  for await (const chunk of chunks) {
    held.appendAll(chunk);
    let at = 0;
    while (at + 4 <= held.length) {
      const start = at + 4 + held.view.getUint32(at);
      if (start - at > MAX_HEADER_BYTES) throw damaged(name, FORMAT);
      if (start > held.length) break;
      let [type, size] = ['', 0];
      forFields(held.bytes.subarray(at + 4, start), (field, reader) => {
        if (field === 1) type = reader.readString();
        if (field === 3) size = reader.readVarint();
      });
      if (size > MAX_BLOB_BYTES) throw damaged(name, FORMAT);
      if (start + size > held.length) break;
      yield [type, held.bytes.subarray(start, (at = start + size))];
    }
    held.bytes.copyWithin(0, at, held.length);
    held.length -= at;
  }
  if (held.length > 0) throw damaged(name, FORMAT);
}

function contentsOf(name: string, blob: Uint8Array): Uint8Array {
  let contents: Uint8Array | undefined;
  forFields(blob, (field, reader) => {
    if (field === 1) contents = reader.readBytes();
    if (field === 3) contents = inflateSync(reader.readBytes(), { maxOutputLength: MAX_BLOB_BYTES });
  });
  if (contents) return contents;
  throw inputError(
    `${name}: it is not compressed with zlib. Write it anew, as with osmium cat FILE -o OUT.osm.pbf.`,
  );
}

function checkHeader(name: string, header: Uint8Array): void {
  forFields(header, (field, reader) => {
    const feature = field === 4 ? reader.readString() : KNOWN_FEATURES[0];
    if (!KNOWN_FEATURES.includes(feature))
      throw inputError(
        `${name}: it needs ${printable(feature)}, which is not read. Give a plain extract of today's map.`,
      );
  });
}

function readWay(bytes: Uint8Array, textAt: (index: number) => string, visitor: ElementVisitor): void {
  let [id, keys, values, nodes] = [0, [] as number[], [] as number[], [] as number[]];
  forFields(bytes, (field, reader) => {
    if (field === 1) id = reader.readVarint(true);
    else if (field === 2) keys = reader.readPackedVarint(keys);
    else if (field === 3) values = reader.readPackedVarint(values);
    else if (field === 8) nodes = readDeltas(reader);
  });
  visitor.way!(id, new Map(keys.map((key, at) => [textAt(key), textAt(values[at])])), nodes);
}

function readBlock(block: Uint8Array, visitor: ElementVisitor): void {
  const [texts, groups] = [[] as string[], [] as Uint8Array[]];
  let [granularity, latOffset, lonOffset] = [100, 0, 0];
  forFields(block, (field, reader) => {
    if (field === 1 && visitor.way)
      forFields(reader.readBytes(), (_, table) => texts.push(table.readString()));
    else if (field === 2) groups.push(reader.readBytes());
    else if (field === 17) granularity = reader.readVarint();
    else if (field === 19) latOffset = reader.readVarint(true);
    else if (field === 20) lonOffset = reader.readVarint(true);
  });
  // One node and many dense ones have the same fields, and a lone number reads as a list of one.
  const readNodes = (bytes: Uint8Array): void => {
    let [ids, lats, lons]: number[][] = [[], [], []];
    forFields(bytes, (field, reader) => {
      if (field === 1) ids = readDeltas(reader);
      else if (field === 8) lats = readDeltas(reader);
      else if (field === 9) lons = readDeltas(reader);
    });
    for (let at = 0; at < ids.length; at++)
      visitor.node!(
        ids[at],
        (lonOffset + granularity * lons[at]) / 1e9,
        (latOffset + granularity * lats[at]) / 1e9,
      );
  };
  for (const group of groups)
    forFields(group, (field, reader) => {
      if (field <= 2 && visitor.node) readNodes(reader.readBytes());
      else if (field === 3 && visitor.way) readWay(reader.readBytes(), (index) => texts[index], visitor);
    });
}

export const readOsmPbf: ElementReader = async (name, chunks, visitor) => {
  try {
    for await (const [type, blob] of blobsOf(name, chunks)) {
      if (type === 'OSMHeader') checkHeader(name, contentsOf(name, blob));
      if (type === 'OSMData') readBlock(contentsOf(name, blob), visitor);
    }
  } catch (error) {
    throw error instanceof CitytraceError ? error : damaged(name, FORMAT);
  }
};
