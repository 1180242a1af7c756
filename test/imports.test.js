import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ESLint } from 'eslint';
import ts from 'typescript';
import { expect, it } from 'vitest';
import { readText } from './support/files.js';

it.each([
  ['src/table/scan.ts', '../jobs/metro/similar.js', true],
  ['src/formats/xlsx/sheet.ts', '../../table/plan.js', true],
  ['src/table/plan.ts', '../formats/source.js', false],
  ['src/jobs/setjoin/setjoin.ts', '../metro/similar.js', true],
  ['src/jobs/metro/join/stages.ts', '../../../cli/program.js', true],
  ['src/jobs/metro/join/stages.ts', '../../setjoin/measure.js', false],
])('%s importing %s is against the lint rule: %s', async (file, target, forbidden) => {
  const { rules } = await new ESLint().calculateConfigForFile(file);
  expect(new RegExp(rules['no-restricted-imports'][1].patterns[0].regex).test(target)).toBe(forbidden);
});

const importsOf = (file) =>
  ts
    .preProcessFile(readText(file))
    .importedFiles.filter(({ fileName }) => /^\..*\.js$/.test(fileName))
    .map(({ fileName }) => join(dirname(file), fileName.replace(/js$/, 'ts')));

it('has no cycle of imports, not even of types', () => {
  const done = new Set();
  function visit(file, path) {
    expect(path, `${file} imports itself`).not.toContain(file);
    if (done.has(file)) return;
    for (const next of importsOf(file)) visit(next, [...path, file]);
    done.add(file);
  }
  for (const name of readdirSync('src', { recursive: true }))
    if (name.endsWith('.ts')) visit(join('src', name), []);
  expect(done).toContain(join('src', 'index.ts'));
});
