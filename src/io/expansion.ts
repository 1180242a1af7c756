import { inputError } from '../errors.js';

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
