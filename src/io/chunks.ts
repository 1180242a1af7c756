export type Chunks = AsyncIterable<Uint8Array>;

/** A chunk is good until the next is asked for. */
export type RowChunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
