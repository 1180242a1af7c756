import fc from 'fast-check';
import { expect, it } from 'vitest';
import { compareText } from '../../dist/columns/bytes.js';

it('orders texts as their UTF-8 bytes are ordered', () => {
  const text = fc.string({ unit: fc.constantFrom(...'ab冀\ud7ff\ue000Ａ𠀀😀'), maxLength: 3 });
  fc.assert(
    fc.property(text, text, (a, b) => {
      expect(compareText(a, b)).toBe(Buffer.compare(Buffer.from(a), Buffer.from(b)));
    }),
    { numRuns: 2000 },
  );
});
