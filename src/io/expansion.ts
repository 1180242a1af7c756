import { CitytraceError, errorCode, errorMessage, inputError } from '../errors.js';
import type { Chunks } from './chunks.js';
import type { InputFile } from './files.js';

/** Real tables of mostly empty cells reach a few hundred; a deflate stream cannot pass about 1,030. */
const MAX_EXPANSION = 500;
const ALWAYS_ALLOWED_BYTES = 2 ** 30;

/** The most that so many compressed bytes may expand to. */
export const mostExpanded = (bytes: number): number => Math.max(ALWAYS_ALLOWED_BYTES, MAX_EXPANSION * bytes);

export const overExpanded = (name: string): Error =>
  inputError(
    `${name}: the archive expands more than ${MAX_EXPANSION} times, to over 1 GiB. If you trust it, unpack it yourself, or save it as CSV.`,
  );

/** Passes streams on until they have given `room` bytes together. */
export function boundedBy(
  room: number,
  refusal: () => Error,
): (chunks: AsyncIterable<Uint8Array>) => AsyncIterable<Uint8Array> {
  return async function* (chunks) {
    for await (const chunk of chunks) {
      if ((room -= chunk.length) < 0) throw refusal();
      yield chunk;
    }
  };
}

/** The contents of a compressed file, within the limit. */
export async function* expanding(
  file: InputFile,
  format: string,
  expand: (chunks: Chunks, name: string) => Chunks,
): Chunks {
  const { name, mostBytes } = file;
  let [taken, given] = [0, 0];
  async function* counted(): Chunks {
    for await (const chunk of file.read()) {
      taken += chunk.length;
      yield chunk;
    }
  }
  try {
    for await (const chunk of expand(counted(), name)) {
      if ((given += chunk.length) > (mostBytes ?? mostExpanded(taken))) throw overExpanded(name);
      yield chunk;
    }
  } catch (error) {
    if (error instanceof CitytraceError || errorCode(error) === 'ABORT_ERR') throw error;
    throw inputError(
      `${name}: the ${format} data is truncated or damaged (${errorMessage(error)}). ` +
        'Copy or download the file again.',
      error,
    );
  }
}
