import { buffer } from 'node:stream/consumers';
import { streamedText } from '../../src/formats/open.js';

/** The text of a file, perhaps compressed, that arrives in these chunks. */
export const expanded = async (...chunks) =>
  String(
    await buffer(
      streamedText({
        name: 'a',
        async *read() {
          yield* chunks;
        },
      }),
    ),
  );
