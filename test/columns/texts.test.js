import fc from 'fast-check';
import { expect, it } from 'vitest';
import { sortedOrder } from '../../src/columns/sort.js';
import { Dictionary, Texts } from '../../src/columns/texts.js';
import { byBytes } from '../support/jobs.js';

const anyTexts = fc.array(
  fc
    .tuple(
      fc.constantFrom('', 'a common beginning'),
      fc.string({ unit: fc.constantFrom('a', 'b', '\0', '站', '😀', 'ｚ'), maxLength: 12 }),
    )
    .map((parts) => parts.join('')),
  { maxLength: 400, size: 'max' },
);

it('sorts texts by their UTF-8 bytes', () => {
  fc.assert(
    fc.property(anyTexts, (strings) => {
      const texts = Texts.from(strings);
      expect(texts.pick(sortedOrder(texts)).strings()).toEqual(strings.toSorted(byBytes));
    }),
  );
});

it('numbers distinct texts in order of appearance, even when their hashes are all equal', () => {
  fc.assert(
    fc.property(anyTexts, fc.constantFrom(undefined, 7), (strings, hash) => {
      const [{ view, starts }, dictionary, distinct] = [
        Texts.from(strings),
        new Dictionary(),
        [...new Set(strings)],
      ];
      const numbers = strings.map((_, i) => dictionary.intern(view, starts[i], starts[i + 1], hash));
      expect(numbers).toEqual(strings.map((text) => distinct.indexOf(text)));
    }),
  );
});
