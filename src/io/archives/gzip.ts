import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import type { Chunks } from '../chunks.js';

export const gunzip = (chunks: Chunks): Chunks =>
  pipeline(Readable.from(chunks), createGunzip({ chunkSize: 2 ** 18 }), () => {});
