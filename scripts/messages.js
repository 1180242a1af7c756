import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import ts from 'typescript';

// Finds the messages in the source, as the catalogue has them: `{0}`, `{1}` and so on stand for what is filled in.

const SOURCE = fileURLToPath(new URL('../src', import.meta.url));
const PROSE =
  /(?<![\w-])[A-Za-z][a-z']*[,.:;]? (\{\d+\} |--[a-z-]+ )?[a-z]+\b|\} [a-z]{2,}|(?<![\w-])[A-Za-z][a-z]+ \{/;
const COMMAND = /^(citytrace|metro|traces|plates|parcels|generate) (\w+|\{0\})( (\{\d+\}|--?[\w-]+).*)?$/;
const CODE =
  /\b(SELECT|CREATE|INSERT|PRAGMA|UPDATE|DELETE|PROJCS|GEOGCS)\b|xmlns|default-src|<\/?[a-z?!]+[ >]|\+proj=|redis\.call/;

const PROPERTIES = { stage: '…', help: '', roles: '', memory: '', summary: '', defaultText: '' };

const isText = (node) => ts.isStringLiteralLike(node) || ts.isTemplateExpression(node);
const isSum = (node) => ts.isBinaryExpression(node) && node.operatorToken.kind === ts.SyntaxKind.PlusToken;
const termsOf = (node) => (isSum(node) ? [...termsOf(node.left), ...termsOf(node.right)] : [node]);

/** Texts, and between them the expressions that are filled in. */
const partsOf = (node) =>
  termsOf(node).flatMap((term) =>
    ts.isTemplateExpression(term)
      ? [
          term.head.text,
          ...term.templateSpans.flatMap(({ expression, literal }) => [expression, literal.text]),
        ]
      : [isText(term) ? term.text : term],
  );

const calleeOf = ({ expression, tag }) => (expression ?? tag).getText().split('.').at(-1);

/** Types, patterns, the names of columns, and faults of the program's own are not for its users. */
const isInternal = (node) =>
  ts.isImportDeclaration(node) ||
  ts.isLiteralTypeNode(node) ||
  (ts.isNewExpression(node) && ['Error', 'RegExp', 'RangeError'].includes(calleeOf(node))) ||
  (ts.isPropertyAssignment(node) && ['names', 'examples', 'className'].includes(node.name.getText()));

/**
 * Where even a single word is a message, this gives what its key ends in: dots for a stage of the progress bar, a colon
 * for a heading of the help, and otherwise nothing.
 */
function endingOf(node) {
  const { parent } = node;
  if (ts.isTaggedTemplateExpression(parent)) return calleeOf(parent) === 'say' ? '' : undefined;
  if (ts.isPropertyAssignment(parent)) return PROPERTIES[parent.name.getText()];
  if (!ts.isCallExpression(parent)) return undefined;
  const [callee, place] = [calleeOf(parent), parent.arguments.indexOf(node)];
  if (place === 0 && ['group', 'map'].includes(callee)) return ts.isIdentifier(parent.expression) ? ':' : '…';
  return place === { say: 0, option: 1 }[callee] ? '' : undefined;
}

function* messagesIn(node) {
  if (isInternal(node)) return;
  if (ts.isCallExpression(node) && calleeOf(node) === 'plural' && ts.isStringLiteral(node.arguments[1]))
    for (const ending of ['', 's'])
      yield { node, message: `{0} ${node.arguments[1].text}${ending}`, slots: ['count'] };
  if (!termsOf(node).some(isText)) {
    for (const child of node.getChildren()) yield* messagesIn(child);
    return;
  }
  const slots = [];
  const message = partsOf(node)
    .map((part) => (typeof part === 'string' ? part : `{${slots.push(part) - 1}}`))
    .join('');
  if (
    /[A-Za-z,(]/.test(message) &&
    (endingOf(node) !== undefined || (PROSE.test(message) && !CODE.test(message) && !COMMAND.test(message)))
  )
    yield {
      node,
      message: message.trim() + (endingOf(node) ?? ''),
      slots: slots.map((slot) => slot.getText()),
    };
  for (const slot of slots) yield* messagesIn(slot);
}

export function sourceMessages() {
  const files = readdirSync(SOURCE, { recursive: true })
    .filter((name) => name.endsWith('.ts') && !/completion\.ts$|^language/.test(name))
    .sort();
  return files.flatMap((name) => {
    const source = ts.createSourceFile(
      name,
      readFileSync(join(SOURCE, name), 'utf8'),
      ts.ScriptTarget.Latest,
      true,
    );
    return Array.from(messagesIn(source), ({ node, ...rest }) => ({
      ...rest,
      file: name.replaceAll('\\', '/'),
      line: source.getLineAndCharacterOfPosition(node.getStart()).line + 1,
    }));
  });
}
