import { expect, it } from 'vitest';
import { ByteBuffer, textOf, utf8 } from '../../dist/columns/bytes.js';
import { Random } from '../../dist/columns/random.js';
import { bestAssignment } from '../../dist/jobs/dedupe/emit/assignment.js';
import { isWithinTypos } from '../../dist/jobs/dedupe/learn/compare.js';
import { addSpelled } from '../../dist/jobs/dedupe/learn/kinds.js';

const textFrom = (random, letters, longest) =>
  Array.from({ length: random.below(longest + 1) }, () => letters[random.below(letters.length)]).join('');

/** The optimal string alignment distance. */
function typosBetween(a, b) {
  const table = Array.from({ length: a.length + 1 }, (_, i) =>
    Array.from({ length: b.length + 1 }, (_, j) => i + j),
  );
  for (let i = 1; i <= a.length; i++) {
    for (let j = 1; j <= b.length; j++) {
      const crossed =
        i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? table[i - 2][j - 2] + 1 : Infinity;
      table[i][j] = Math.min(
        table[i - 1][j] + 1,
        table[i][j - 1] + 1,
        table[i - 1][j - 1] + Number(a[i - 1] !== b[j - 1]),
        crossed,
      );
    }
  }
  return table[a.length][b.length];
}

it('counts typos as the full table does', () => {
  const random = new Random(1);
  for (let round = 0; round < 3000; round++) {
    const [a, b] = [0, 1].map(() => Int32Array.from(utf8(textFrom(random, 'abc', 6))));
    const typos = random.below(3);
    expect(isWithinTypos(a, 0, a.length, b, 0, b.length, typos)).toBe(typosBetween(a, b) <= typos);
  }
});

it.each(['name', 'code', 'number', 'date'])('spells a %s in ASCII as it does at full width', (kind) => {
  function spelled(text) {
    const [out, bytes] = [new ByteBuffer(), utf8(text)];
    addSpelled(out, bytes, 0, bytes.length, { kind });
    return textOf(out.bytes, 0, out.length);
  }
  const widened = (text) =>
    text.replace(/[!-~]/g, (letter) => String.fromCharCode(letter.charCodeAt(0) + 0xfee0));
  const random = new Random(2);
  for (const text of [
    '1984-03-07',
    ...Array.from({ length: 2000 }, () => textFrom(random, [...'0112Ab -./+', 'II', 'First'], 8)),
  ])
    expect(spelled(text), text).toBe(spelled(widened(text)));
});

it('assigns partners as well as trying every way does', () => {
  const random = new Random(3);
  const bestTotal = ([edge, ...rest]) =>
    edge
      ? Math.max(
          bestTotal(rest),
          edge.gain + bestTotal(rest.filter(({ a, b }) => a !== edge.a && b !== edge.b)),
        )
      : 0;
  for (let round = 0; round < 500; round++) {
    const edges = Array.from({ length: 25 }, (_, at) => ({
      a: Math.floor(at / 5),
      b: 5 + (at % 5),
      gain: 1 + random.below(9),
    })).filter(() => random.chance(0.4));
    const column = (Type, name) => Type.from(edges, (edge) => edge[name]);
    const order = Int32Array.from(edges.keys());
    const chosen = bestAssignment(
      column(Int32Array, 'a'),
      column(Int32Array, 'b'),
      column(Float64Array, 'gain'),
      order,
    ).map((at) => edges[at]);
    expect(new Set(chosen.flatMap(({ a, b }) => [a, b])).size).toBe(2 * chosen.length);
    expect(chosen.reduce((total, { gain }) => total + gain, 0)).toBe(bestTotal(edges));
  }
});
