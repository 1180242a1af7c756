import { readdirSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import ts from 'typescript';
import { expect, it } from 'vitest';
import { readText } from './support/files.js';

const ROOT = fileURLToPath(new URL('../', import.meta.url));

it('depends on just the packages that the build loads', () => {
  const sources = readdirSync(join(ROOT, 'dist'), { recursive: true })
    .filter((name) => /\.(js|ts)$/.test(name) && name !== join('report', 'page.js'))
    .map((name) => readText(join(ROOT, 'dist', name)));
  const names = sources.flatMap((text) => [
    ...ts.preProcessFile(text, true, true).importedFiles.map(({ fileName }) => fileName),
    // Some are required only when they are needed.
    ...Array.from(text.matchAll(/\b(?:load|url\)\.resolve)\([`']([^`']+)/g), (match) => match[1]),
  ]);
  const packages = names
    .filter((name) => !isBuiltin(name))
    .flatMap((name) => /^(?!\.)(@[^/]+\/)?[^/]+/.exec(name)?.[0] ?? []);
  const { dependencies } = JSON.parse(readText(join(ROOT, 'package.json')));
  expect([...new Set(packages)].sort()).toEqual(Object.keys(dependencies).sort());
});
