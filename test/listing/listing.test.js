import { fileURLToPath } from 'node:url';
import ts from 'typescript';
import { expect, it } from 'vitest';
import { listApi } from './api.js';
import { listFlags } from './flags.js';

// `npm run listing` writes both files anew. A line that goes or changes may break someone's program.

const DIST = fileURLToPath(new URL('../../dist', import.meta.url));

it('lists the public API as it is', () => expect(listApi(DIST)).toMatchFileSnapshot('api.txt'));

it('lists the commands and flags as they are', async () =>
  expect(await listFlags(DIST)).toMatchFileSnapshot('flags.txt'));

it("shows each option's help to an editor", () => {
  const entry = `${DIST}/index.d.ts`;
  const program = ts.createProgram([entry], { strict: true, module: ts.ModuleKind.NodeNext, types: [] });
  const checker = program.getTypeChecker();
  const helps = checker
    .getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(entry)))
    .filter(({ name }) => name.endsWith('Options'))
    .flatMap((type) => checker.getDeclaredTypeOfSymbol(type).getProperties())
    .map((option) => `${option.name}: ${ts.displayPartsToString(option.getDocumentationComment(checker))}`);
  expect(helps).toContain('maxTrip: drop longer trips (default: 4h)');
  expect(helps.filter((help) => help.endsWith(': '))).toEqual([]);
});
