// A step of the build. The library's option types are derived from the specs, which an editor would show as a
// maze of generics. So in the declarations each is written out as a plain interface, with the options' help.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import ts from 'typescript';
import { helpOf } from '../dist/command/help.js';

const JOBS = new URL('../dist/jobs/', import.meta.url);
const DERIVED = /^export interface (\w+) extends OptionsOf<typeof (\w+)\.options> \{\s*\}/gm;

const camelCase = (flag) => flag.replace(/-(.)/g, (_, letter) => letter.toUpperCase());

const commentOf = (option) =>
  helpOf(option)
    .replace(/--([a-z-]+)/g, (_, flag) => `\`${camelCase(flag)}\``)
    .replace(/@\w+/g, '`$&`');

/** The first argument of `Option<Given, Value, Presence>`. */
function givenIn(node, name) {
  if (!node.typeArguments)
    throw new Error(`Declare the option "${name}" with option(), and not as an object.`);
  const [first, second] = node.typeArguments;
  return second ? first.getText() : givenIn(first, name);
}

function membersOf(source, name, { options }) {
  const declared = source.statements
    .flatMap((statement) => statement.declarationList?.declarations ?? [])
    .find((declaration) => declaration.name.text === name);
  const types = new Map(declared.type.typeArguments[0].members.map(({ name, type }) => [name.text, type]));
  return Object.entries(options).flatMap(([name, option]) => [
    `/** ${commentOf(option)} */`,
    `${name}${option.required ? '' : '?'}: ${givenIn(types.get(name), name)};`,
  ]);
}

for (const job of readdirSync(JOBS)) {
  const [specs, file] = [await import(new URL(`${job}/specs.js`, JOBS)), new URL(`${job}/specs.d.ts`, JOBS)];
  const source = ts.createSourceFile('specs.d.ts', readFileSync(file, 'utf8'), ts.ScriptTarget.Latest, true);
  const plain = (_, type, spec) =>
    `${[`export interface ${type} {`, ...membersOf(source, spec, specs[spec])].join('\n    ')}\n}`;
  writeFileSync(file, source.text.replace(DERIVED, plain));
}
