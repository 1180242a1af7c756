// The kinds of value that an option may have, as `list-options.js` names them.

const isObject = (value: unknown): value is object => typeof value === 'object' && value !== null;
const isIterable = (value: object): boolean => Symbol.iterator in value || Symbol.asyncIterator in value;
const hasMethod = (value: unknown, name: string): boolean =>
  isObject(value) && typeof (value as Record<string, unknown>)[name] === 'function';

/** Holds its entries as properties, which an array or a `Map` does not. */
export const isRecord = (value: unknown): value is Record<string, unknown> =>
  isObject(value) && !isIterable(value) && !hasMethod(value, 'then');

const SIMPLE = {
  string: { words: 'a string', holds: (value) => typeof value === 'string' },
  number: { words: 'a number', holds: (value) => typeof value === 'number' && !Number.isNaN(value) },
  boolean: { words: 'true or false', holds: (value) => typeof value === 'boolean' },
  null: { words: 'null', holds: (value) => value === null },
  object: { words: 'an object', holds: isObject },
  function: { words: 'a function', holds: (value) => typeof value === 'function' },
  signal: { words: 'an AbortSignal', holds: (value) => hasMethod(value, 'throwIfAborted') },
  stream: {
    words: 'a writable stream',
    holds: (value) => hasMethod(value, 'write') && hasMethod(value, 'on'),
  },
  rows: {
    words: 'an iterable of rows',
    // Only an array can be looked into without being used up.
    holds: (value) => (Array.isArray(value) ? value.every(isObject) : isObject(value) && isIterable(value)),
  },
} satisfies Record<string, { words: string; holds: (value: unknown) => boolean }>;

export type Kind = keyof typeof SIMPLE | { listOf: Kind[] } | { recordOf: Kind[] };

export function isOneOf(kinds: readonly Kind[], value: unknown): boolean {
  return kinds.some((kind) => {
    if (typeof kind === 'string') return SIMPLE[kind].holds(value);
    if ('listOf' in kind) return Array.isArray(value) && value.every((item) => isOneOf(kind.listOf, item));
    return isRecord(value) && Object.values(value).every((item) => isOneOf(kind.recordOf, item));
  });
}

export function inWords(kinds: readonly Kind[]): string {
  const wordsOf = (kind: Kind): string => {
    if (typeof kind === 'string') return SIMPLE[kind].words;
    return 'listOf' in kind
      ? `an array (each item ${inWords(kind.listOf)})`
      : `an object (each value ${inWords(kind.recordOf)})`;
  };
  return kinds.map(wordsOf).join(' or ');
}
