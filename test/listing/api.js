import { dirname, join } from 'node:path';
import ts from 'typescript';

const byName = (a, b) => (a.name < b.name ? -1 : 1);

/**
 * All that a build exports, as a program sees it. Types that are not exported are written out in place, and
 * members are sorted, so the text changes only when the API does.
 */
export function listApi(dist) {
  const entry = join(dist, 'index.d.ts');
  const program = ts.createProgram([entry], {
    strict: true,
    target: ts.ScriptTarget.ES2023,
    module: ts.ModuleKind.NodeNext,
    types: ['node'],
  });
  const checker = program.getTypeChecker();
  const index = program.getSourceFile(entry);
  const exported = checker
    .getExportsOfModule(checker.getSymbolAtLocation(index))
    .sort(byName)
    .map((one) => ({
      name: one.name,
      symbol: one.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(one) : one,
    }));
  const isOurs = (symbol) =>
    symbol?.declarations?.some((node) => node.getSourceFile().fileName.startsWith(dirname(index.fileName)));
  const generic = (name, types = [], indent) =>
    types.length === 0 ? name : `${name}<${types.map((type) => show(type, indent)).join(', ')}>`;

  /** Without the `undefined` that being optional adds. */
  const showOptional = (type, isOptional, indent) =>
    isOptional && type.isUnion()
      ? union(
          type.types.filter(({ flags }) => !(flags & ts.TypeFlags.Undefined)),
          indent,
        )
      : show(type, indent);

  function union(types, indent) {
    const texts = types.map((type) => show(type, indent)).sort();
    const isBoolean = texts.includes('true') && texts.includes('false');
    return (isBoolean ? ['boolean', ...texts.filter((text) => !/^(true|false)$/.test(text))] : texts).join(
      ' | ',
    );
  }

  function signature(one, indent) {
    const parameters = one.parameters.map((parameter, at) => {
      const node = parameter.valueDeclaration;
      const isOptional = checker.isOptionalParameter(node);
      const type = showOptional(checker.getTypeOfSymbol(parameter), isOptional, indent);
      return `${node.dotDotDotToken ? '...' : ''}$${at + 1}${isOptional ? '?' : ''}: ${type}`;
    });
    return `(${parameters.join(', ')}) => ${show(one.getReturnType(), indent)}`;
  }

  function members(type, indent) {
    const inner = `${indent}  `;
    const named = checker
      .getPropertiesOfType(type)
      .filter(isOurs)
      .sort(byName)
      .map((member) => {
        const isOptional = Boolean(member.flags & ts.SymbolFlags.Optional);
        const isReadonly = ts.getCombinedModifierFlags(member.declarations[0]) & ts.ModifierFlags.Readonly;
        const text = showOptional(checker.getTypeOfSymbol(member), isOptional, inner);
        return `${isReadonly ? 'readonly ' : ''}${member.name}${isOptional ? '?' : ''}: ${text}`;
      });
    const indexed = checker
      .getIndexInfosOfType(type)
      .map(({ keyType, type }) => `[${show(keyType, inner)}]: ${show(type, inner)}`);
    if (named.length === 0) return `{ ${indexed.join('; ')} }`;
    return `{\n${[...named, ...indexed].map((line) => `${inner}${line}\n`).join('')}${indent}}`;
  }

  function show(type, indent) {
    const known = exported.find(({ symbol }) => symbol === type.aliasSymbol || symbol === type.symbol);
    return known
      ? generic(known.name, type.aliasTypeArguments ?? type.typeArguments, indent)
      : expand(type, indent);
  }

  function expand(type, indent) {
    if (type.isUnion()) return union(type.types, indent);
    if (type.isIntersection()) return type.types.map((part) => show(part, indent)).join(' & ');
    if (!(type.flags & ts.TypeFlags.Object)) return checker.typeToString(type);
    const parameters = () => checker.getTypeArguments(type);
    if (checker.isTupleType(type))
      return generic(type.target.readonly ? 'ReadonlyTuple' : 'Tuple', parameters(), indent);
    if (type.isClassOrInterface() || type.objectFlags & ts.ObjectFlags.Reference) {
      if (!isOurs(type.symbol))
        return generic(
          type.symbol.name,
          type.objectFlags & ts.ObjectFlags.Reference ? parameters() : [],
          indent,
        );
    }
    const calls = type.getCallSignatures();
    return calls.length > 0
      ? calls.map((call) => `(${signature(call, indent)})`).join(' & ')
      : members(type, indent);
  }

  const entries = exported.map(({ name, symbol }) => {
    const [value, type] = [checker.getTypeOfSymbol(symbol), checker.getDeclaredTypeOfSymbol(symbol)];
    if (value.getCallSignatures().length > 0)
      return value
        .getCallSignatures()
        .map((call) => `function ${name}${signature(call, '')}`)
        .join('\n');
    if (symbol.flags & ts.SymbolFlags.Class) {
      const bases = type.getBaseTypes().map((base) => ` extends ${show(base, '')}`);
      const constructors = value.getConstructSignatures().map((call) => `\nnew ${signature(call, '')}`);
      return `class ${name}${bases.join('')} ${members(type, '')}${constructors.join('')}`;
    }
    return symbol.flags & ts.SymbolFlags.Type
      ? `type ${generic(name, type.typeParameters, '')} = ${expand(type, '')}`
      : `const ${name}: ${show(value, '')}`;
  });
  return `${entries.join('\n\n')}\n`;
}
