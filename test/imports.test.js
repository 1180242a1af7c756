import { ESLint } from 'eslint';
import { expect, it } from 'vitest';

it.each([
  ['src/table/scan.ts', '../metro/similar.js', true],
  ['src/setjoin/setjoin.ts', '../metro/similar.js', true],
  ['src/metro/join/stages.ts', '../../cli/flags.js', true],
  ['src/metro/join/stages.ts', '../../setjoin/measure.js', false],
])('%s importing %s is against the lint rule: %s', async (file, target, forbidden) => {
  const { rules } = await new ESLint().calculateConfigForFile(file);
  expect(new RegExp(rules['no-restricted-imports'][1].patterns[0].regex).test(target)).toBe(forbidden);
});
