import type { API } from 'kafka-ts';
import { inputError } from '../errors.js';
import { CODECS } from './kafka-codecs.js';

// Fetching and unpacking records. The library's own fetch gives them as text, which loses what is not UTF-8.

export interface Incoming {
  readonly offset: number;
  readonly key: Buffer | null;
  readonly value: Buffer | null;
}

export interface Fetched {
  readonly partition: number;
  readonly records: Incoming[];
  /** The offset to fetch from next, and that of the partition's end. */
  readonly next: number;
  readonly end: number;
  /** How many records before `next` compaction has removed. */
  readonly compacted: number;
}

interface Request {
  readonly topicId: string;
  /** Only the first partition may exceed the size. */
  readonly offsets: readonly (readonly [partition: number, offset: number])[];
  readonly milliseconds: number;
}

interface Reply {
  readonly partition: number;
  readonly errorCode: number;
  readonly end: number;
  readonly aborted: readonly { producer: bigint; first: number }[];
  readonly batches: Buffer;
}

/** Little enough for a batch's objects to die young. */
const PARTITION_BYTES = 2 ** 17;
const [NONE, READ_COMMITTED] = [-1, 1];

type Encoder = Parameters<typeof API.FETCH.request>[0];
type Decoder = Parameters<typeof API.FETCH.response>[0];

/** @internal Version 13, the first that names a topic by its id. */
export const FETCH = {
  apiKey: 1,
  apiVersion: 13,
  requestHeaderVersion: 2,
  responseHeaderVersion: 1,
  request(encoder: Encoder, { topicId, offsets, milliseconds }: Request): Encoder {
    const [replica, leastBytes, session, sessionEpoch] = [NONE, 1, 0, NONE];
    for (const field of [replica, milliseconds, leastBytes, PARTITION_BYTES * offsets.length])
      encoder.writeInt32(field);
    encoder.writeInt8(READ_COMMITTED).writeInt32(session).writeInt32(sessionEpoch);
    encoder.writeCompactArray([topicId], () =>
      encoder
        .writeUUID(topicId)
        .writeCompactArray([...offsets], (_, [partition, offset]) => {
          // Neither the leader's epoch, the last one fetched nor the log's start is given.
          encoder.writeInt32(partition).writeInt32(NONE).writeInt64(BigInt(offset)).writeInt32(NONE);
          return encoder.writeInt64(BigInt(NONE)).writeInt32(PARTITION_BYTES).writeTagBuffer();
        })
        .writeTagBuffer(),
    );
    // No topics to forget, and no rack.
    return encoder
      .writeCompactArray([], () => encoder)
      .writeCompactString('')
      .writeTagBuffer();
  },
  response(decoder: Decoder): { errorCode: number; replies: Reply[] } {
    const tagged = <Value>(value: Value): Value => (decoder.readTagBuffer(), value);
    const after = (bytes: number): Decoder => (decoder.read(bytes), decoder);
    const reply = (): Reply => ({
      partition: decoder.readInt32(),
      errorCode: decoder.readInt16(),
      end: Number(decoder.readInt64()),
      aborted: after(16).readCompactArray(() =>
        tagged({ producer: decoder.readInt64(), first: Number(decoder.readInt64()) }),
      ),
      batches: after(4).readCompactBytes() ?? Buffer.alloc(0),
    });
    return tagged({
      errorCode: after(4).readInt16(),
      replies: after(4)
        .readCompactArray(() => tagged(after(16).readCompactArray(() => tagged(reply()))))
        .flat(),
    });
  },
} as const;

/** Where the fields of a batch's head are. */
const AT = {
  length: 8,
  counted: 12,
  format: 16,
  attributes: 21,
  lastDelta: 23,
  producer: 43,
  count: 57,
  records: 61,
};
const [CODEC, TRANSACTIONAL, CONTROL] = [0x07, 0x10, 0x20];

function recordsIn(bytes: Buffer, count: number, first: number): Incoming[] {
  let at = 0;
  const varint = (): number => {
    let zigzag = 0;
    for (let shift = 0, byte = 0x80; byte >= 0x80; shift += 7)
      zigzag |= ((byte = bytes[at++]) & 0x7f) << shift;
    return (zigzag >>> 1) ^ -(zigzag & 1);
  };
  const field = (): Buffer | null => {
    const length = varint();
    return length < 0 ? null : bytes.subarray(at, (at += length));
  };
  const records: Incoming[] = [];
  for (let end; records.length < count; at = end) {
    end = varint() + at;
    if (end > bytes.length || end <= at) throw new Error(`the batch at offset ${first} is damaged`);
    // Its attributes and its time are passed over, and so are the headers at its end.
    at++;
    varint();
    records.push({ offset: first + varint(), key: field(), value: field() });
  }
  return records;
}

/** The committed records from an offset on, less the empty ones. A broker sends whole batches, and the aborted ones too. */
export async function unpack({ partition, end, aborted, batches }: Reply, from: number): Promise<Fetched> {
  const records: Incoming[] = [];
  let [next, present] = [from, 0];
  for (let rest = batches; rest.length >= AT.counted;) {
    const length = AT.counted + rest.readUInt32BE(AT.length);
    // The last one may be cut short.
    if (length > rest.length) break;
    const batch = rest.subarray(0, length);
    rest = rest.subarray(length);
    if (batch[AT.format] !== 2)
      throw inputError(
        `Partition ${partition} has records in a format from before Kafka 0.11. Copy them to a new topic.`,
      );
    const [first, attributes] = [Number(batch.readBigInt64BE(0)), batch.readInt16BE(AT.attributes)];
    const isPartOf = (transaction: Reply['aborted'][number]): boolean =>
      transaction.producer === batch.readBigInt64BE(AT.producer) && transaction.first <= first;
    // A transaction lasts until its producer's next marker.
    if (attributes & CONTROL) aborted = aborted.filter((transaction) => !isPartOf(transaction));
    const isVoid = attributes & CONTROL || (attributes & TRANSACTIONAL && aborted.some(isPartOf));
    const count = batch.readInt32BE(AT.count);
    // Compaction may leave a batch with its head alone.
    const bytes = await CODECS[count > 0 ? attributes & CODEC : 0](batch.subarray(AT.records));
    for (const record of recordsIn(bytes, count, first)) {
      if (record.offset < from) continue;
      present++;
      if (!isVoid && record.value?.length) records.push(record);
    }
    next = Math.max(next, first + batch.readInt32BE(AT.lastDelta) + 1);
  }
  return { partition, records, next, end, compacted: next - from - present };
}
