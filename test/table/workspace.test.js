import { expect, it } from 'vitest';
import { newBytes, wasm } from '../../src/columns/workspace.js';

it('names the likely cause when it is full, and can be used again', () => {
  expect(() => newBytes(2 ** 31 - 1)).toThrow(/single id take more than 2 GB/);
  wasm.reset();
  expect(newBytes(10)).toHaveLength(10);
});
