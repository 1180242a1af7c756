// The kinds of value that a program may give an option. Each is a check, and through it a type.

export interface Kind<Value> {
  readonly words: string;
  readonly holds: (value: unknown) => value is Value;
}

type Held<Kinds> = Kinds extends Kind<infer Value> ? Value : never;

const kind = <Value>(words: string, holds: (value: unknown) => boolean): Kind<Value> => ({
  words,
  holds: (value): value is Value => holds(value),
});

const isObject = (value: unknown): value is object => typeof value === 'object' && value !== null;
const isIterable = (value: object): boolean => Symbol.iterator in value || Symbol.asyncIterator in value;
const hasMethod = (value: unknown, name: string): boolean =>
  isObject(value) && typeof (value as Record<string, unknown>)[name] === 'function';

/** Holds its entries as properties, which an array or a `Map` does not. */
export const isRecord = (value: unknown): value is Record<string, unknown> =>
  isObject(value) && !isIterable(value) && !hasMethod(value, 'then');

export const string = kind<string>('a string', (value) => typeof value === 'string');
export const number = kind<number>('a number', (value) => typeof value === 'number' && !Number.isNaN(value));
export const boolean = kind<boolean>('true or false', (value) => typeof value === 'boolean');
export const signal = kind<AbortSignal>('an AbortSignal', (value) => hasMethod(value, 'throwIfAborted'));
export const stream = kind<NodeJS.WritableStream>(
  'a writable stream',
  (value) => hasMethod(value, 'write') && hasMethod(value, 'on'),
);
// Only an array can be looked into without being used up.
export const rows = kind<Iterable<object> | AsyncIterable<object>>('an iterable of rows', (value) =>
  Array.isArray(value) ? value.every(isObject) : isObject(value) && isIterable(value),
);

export const callback = <Argument>(): Kind<(argument: Argument) => void> =>
  kind('a function', (value) => typeof value === 'function');

export const either = <Kinds extends Kind<unknown>[]>(...kinds: Kinds): Kind<Held<Kinds[number]>> =>
  kind(kinds.map(({ words }) => words).join(' or '), (value) => kinds.some(({ holds }) => holds(value)));

export const arrayOf = <Item>({ words, holds }: Kind<Item>): Kind<readonly Item[]> =>
  kind(`an array (each item ${words})`, (value) => Array.isArray(value) && value.every(holds));

export const recordOf = <Item>({ words, holds }: Kind<Item>): Kind<Record<string, Item>> =>
  kind(`an object (each value ${words})`, (value) => isRecord(value) && Object.values(value).every(holds));

export const stringOrNumber = either(string, number);
