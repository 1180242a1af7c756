import { pipeline, Readable } from 'node:stream';
import { createUnzip } from 'node:zlib';
import type { Chunks } from '../chunks.js';

/** Expands gzip, and the zlib data of Hadoop's default codec. */
export const inflate = (chunks: Chunks): Chunks =>
  pipeline(Readable.from(chunks), createUnzip({ chunkSize: 2 ** 20 }), () => {});
