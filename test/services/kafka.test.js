import fc from 'fast-check';
import lz4 from 'lz4js';
import snappy from 'snappyjs';
import { describe, expect, it } from 'vitest';
import { CODECS } from '../../dist/services/kafka-codecs.js';
import { scram } from '../../dist/services/kafka-scram.js';

// What the real broker of the integration tests, and Java's producer, never send.

describe('SCRAM', () => {
  // The example of RFC 7677, whose salt is no text.
  const [ours, theirs] = ['rOprNGfwEbeRWgbNEkqO', '%hvYDpWUa2RaTCAfuxFIlj)hNlF$k0'];
  const challenge = `r=${ours}${theirs},s=W22ZaJ0SNY7soEsUEjb6gQ==,i=4096`;
  async function logIn(user, ...replies) {
    const sent = [];
    await scram('sha256', user, 'pencil', async (text) => replies[sent.push(text) - 1], ours);
    return sent;
  }

  it('proves the password', async () => {
    expect(await logIn('user', challenge, 'v=6rriTRBi23WpRR/wtup+mMhUZUn/dB5nLTJRsjl95G4=')).toEqual([
      `n,,n=user,r=${ours}`,
      `c=biws,r=${ours}${theirs},p=dHzbZapWIk4jUhN+Ute9ytag9zjfMHgsqmmiz7AndVQ=`,
    ]);
  });

  it('refuses a server that cannot prove it too, or that answers another login', async () => {
    await expect(logIn('user', challenge, 'v=AAAA')).rejects.toThrow(/does not know the password/);
    await expect(logIn('user', challenge.replace(ours, 'other'))).rejects.toThrow(/not for this login/);
  });
});

describe('a batch', () => {
  const [, , unsnappy, unlz4] = CODECS;
  const blocks = fc.array(
    fc
      .tuple(fc.string({ minLength: 1 }), fc.integer({ min: 1, max: 3000 }))
      .map(([text, times]) => Buffer.from(text.repeat(times))),
    { minLength: 1, maxLength: 4 },
  );
  const word = (value, order) => {
    const bytes = Buffer.alloc(4);
    bytes[`writeUInt32${order}`](value);
    return bytes;
  };

  it('is unpacked from snappy, bare or framed', () =>
    fc.assert(
      fc.asyncProperty(blocks, async (parts) => {
        const packed = parts
          .map((part) => snappy.compress(part))
          .flatMap((block) => [word(block.length, 'BE'), block]);
        const head = Buffer.from('\x82SNAPPY\0\0\0\0\x01\0\0\0\x01', 'latin1');
        for (const bytes of [snappy.compress(Buffer.concat(parts)), Buffer.concat([head, ...packed])])
          expect(String(await unsnappy(bytes))).toBe(parts.join(''));
      }),
    ));

  it('is unpacked from lz4, with or without a size, checksums and stored blocks', () =>
    fc.assert(
      fc.asyncProperty(blocks, fc.boolean(), fc.boolean(), async (parts, hasSize, hasSums) => {
        const flags = 0x60 | (hasSize ? 0x08 : 0) | (hasSums ? 0x10 : 0);
        const frame = [word(0x184d2204, 'LE'), Buffer.of(flags, 0x40), Buffer.alloc(hasSize ? 9 : 1)];
        for (const part of parts) {
          const block = Buffer.alloc(lz4.compressBound(part.length));
          const size = lz4.compressBlock(part, block, 0, part.length, new Uint32Array(2 ** 16));
          frame.push(word(size || 2 ** 31 + part.length, 'LE'), size ? block.subarray(0, size) : part);
          frame.push(Buffer.alloc(hasSums ? 4 : 0, 0xff));
        }
        expect(String(await unlz4(Buffer.concat([...frame, word(0, 'LE')])))).toBe(parts.join(''));
      }),
    ));
});
