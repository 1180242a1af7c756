// A step of the build: lists the options of each exported function from its types, for `checked.ts`.
import { writeFileSync } from 'node:fs';
import ts from 'typescript';

const ENTRY = 'dist/index.d.ts';
const program = ts.createProgram([ENTRY], {
  strict: true,
  lib: ['lib.es2023.d.ts'],
  module: ts.ModuleKind.NodeNext,
  types: ['node'],
});
const checker = program.getTypeChecker();

/** Which of a few words a string must be is left to the job, which has to tell the command line too. */
const PRIMITIVES = {
  string: ts.TypeFlags.StringLike,
  number: ts.TypeFlags.NumberLike,
  boolean: ts.TypeFlags.BooleanLike,
  null: ts.TypeFlags.Null,
  object: ts.TypeFlags.NonPrimitive,
};
const NAMED = { AbortSignal: 'signal', WritableStream: 'stream', Iterable: 'rows', AsyncIterable: 'rows' };

function kindOf(type) {
  const primitive = Object.keys(PRIMITIVES).find((name) => type.flags & PRIMITIVES[name]);
  if (primitive) return primitive;
  if (checker.isArrayType(type) || checker.isTupleType(type))
    return { listOf: kindsOf([type.getNumberIndexType()]) };
  if (type.getStringIndexType()) return { recordOf: kindsOf([type.getStringIndexType()]) };
  if (type.getCallSignatures().length > 0) return 'function';
  if (Object.hasOwn(NAMED, type.symbol?.name)) return NAMED[type.symbol.name];
  throw new Error(`An option of the type ${checker.typeToString(type)} cannot be checked. Add its kind.`);
}

const alternativesOf = (types) =>
  types
    .flatMap((type) => (type.isUnion() ? type.types : type))
    .filter(({ flags }) => !(flags & ts.TypeFlags.Undefined));

const kindsOf = (types) => [
  ...new Map(
    alternativesOf(types)
      .map(kindOf)
      .map((kind) => [JSON.stringify(kind), kind]),
  ).values(),
];

/** The options are the last parameter. An overload may only narrow them, so all are taken together. */
function signatureOf(overloads) {
  const members = alternativesOf(
    overloads.map(({ parameters }) => checker.getTypeOfSymbol(parameters.at(-1))),
  ).flatMap((type) => type.getProperties());
  const types = {};
  for (const member of members) (types[member.name] ??= []).push(checker.getTypeOfSymbol(member));
  return {
    place: overloads[0].parameters.length - 1,
    options: Object.fromEntries(Object.entries(types).map(([name, all]) => [name, kindsOf(all)])),
  };
}

const signatures = checker
  .getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(ENTRY)))
  .map((symbol) => [symbol.name, checker.getTypeOfSymbol(symbol).getCallSignatures()])
  .filter(([, overloads]) => overloads.length > 0)
  .map(([name, overloads]) => [name, signatureOf(overloads)]);
writeFileSync('dist/library/options.json', JSON.stringify(Object.fromEntries(signatures)));
