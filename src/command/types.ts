// The types of option: how a value is written on the command line, given by a program, checked and converted.
import { PLAIN_NUMBER } from '../columns/spelling.js';
import { oneOf, usageError } from '../errors.js';
import * as kinds from './kinds.js';
import { parseDuration, parseLength, parseSize, parseSpeed, wholeNumber } from './units.js';

/** A user gives a `Given`, such as `'5m'`, and the job works with a `Value`, such as microseconds. */
export interface OptionType<Given, Value = Given> {
  readonly kind: kinds.Kind<Given>;
  /** What stands for the value in the help. A switch has none. */
  readonly placeholder?: string;
  /** The only words that it takes. */
  readonly choices?: readonly string[];
  /** What a shell offers for it otherwise. */
  readonly offers?: 'files' | 'folders' | readonly string[];
  /** It says where or how the work is done and not what is asked, so reports leave it out. */
  readonly isIncidental?: boolean;
  /** It is a list of names, which may have spaces in them. */
  readonly hasCommas?: boolean;
  /** Reads a word of the command line. `earlier` is what the same flag gave before. */
  fromText?(this: void, text: string, earlier?: never): Given;
  /** Refuses a value that cannot be right, and converts any other. */
  parse?(this: void, flag: string, given: Given): Value;
}

function plainNumber(text: string): number {
  if (PLAIN_NUMBER.test(text.trim())) return Number(text);
  throw usageError('Give a plain number, such as 4 or 0.85.');
}

export const SWITCH: OptionType<boolean> = { kind: kinds.boolean };

export const text = (placeholder: string): OptionType<string> => ({ kind: kinds.string, placeholder });

export const textOrNumber = (placeholder: string): OptionType<string | number> => ({
  kind: kinds.stringOrNumber,
  placeholder,
});

export const choice = <const Choice extends string>(
  placeholder: string,
  choices: readonly Choice[],
): OptionType<Choice> => ({
  // A wrong word is left to `parse`, which has to tell the command line too.
  kind: kinds.string as kinds.Kind<Choice>,
  placeholder,
  choices,
  parse: (flag, given) => oneOf(flag, given, choices),
});

export const number = (placeholder: string): OptionType<number> => ({
  kind: kinds.number,
  placeholder,
  fromText: plainNumber,
});

export const count = (least = 1, most?: number): OptionType<number> => ({
  ...number('n'),
  parse: (flag, given) => wholeNumber(flag, given, least, most),
});

/** The same type with a further check. `fault` gives the words that follow the flag in a refusal. */
export const refusing = <Given, Value>(
  type: OptionType<Given, Value>,
  fault: (value: Value, given: Given) => string | false,
): OptionType<Given, Value> => ({
  ...type,
  parse(flag, given) {
    const value = type.parse ? type.parse(flag, given) : (given as unknown as Value);
    const words = fault(value, given);
    if (words) throw usageError(`${flag} ${words}`);
    return value;
  },
});

export const positive = <Given>(type: OptionType<Given, number>): OptionType<Given, number> =>
  refusing(type, (value) => !(value > 0) && 'must be more than 0.');

export const SHARE = refusing(
  number('share'),
  (value) => !(value >= 0 && value <= 1) && `${value}: give a share from 0 to 1, such as 0.05.`,
);

const quantity = (
  placeholder: string,
  parse: (flag: string, given: string) => number,
): OptionType<string, number> => ({ kind: kinds.string, placeholder, parse });

/** In microseconds. */
export const DURATION = quantity('duration', parseDuration);
/** In metres. */
export const LENGTH = quantity('length', parseLength);
/** In metres a second. */
export const SPEED = quantity('speed', parseSpeed);
/** In bytes. */
export const SIZE = quantity('size', parseSize);

/** A flag that may be given again. A program gives one item, or an array. */
export const repeated = <Item>(
  placeholder: string,
  item: kinds.Kind<Item>,
): OptionType<string | readonly (string | Item)[]> => ({
  kind: kinds.either(kinds.string, kinds.arrayOf(item)),
  placeholder,
  fromText: (word, earlier?: string[]) => [...(earlier ?? []), word],
});

/** The same, and also split at commas. */
export const words = <Item>(
  placeholder: string,
  item: kinds.Kind<Item>,
): OptionType<string | readonly (string | Item)[]> => ({
  ...repeated(placeholder, item),
  hasCommas: true,
  fromText: (word, earlier?: string[]) => [...(earlier ?? []), ...word.split(/[,，]/)],
});

/** By name, or by number from 1. */
export const COLUMNS = words('columns', kinds.stringOrNumber);

/** With commas between them, or from a program as an array. */
export const numbers = (placeholder: string): OptionType<string | readonly number[]> => ({
  kind: kinds.either(kinds.string, kinds.arrayOf(kinds.number)),
  placeholder,
});

export const ENCODING: OptionType<string> = { ...text('name'), offers: ['utf-8', 'gbk', 'big5', 'utf-16le'] };
export const FILE: OptionType<string> = { ...text('file'), offers: 'files' };
export const FOLDER: OptionType<string> = { ...text('folder'), offers: 'folders', isIncidental: true };
export const OUTPUT_FILE: OptionType<string> = { ...FILE, isIncidental: true };

/** A second input: paths, or from a program the rows themselves. */
export const TABLE: OptionType<string | readonly string[] | Iterable<object> | AsyncIterable<object>> = {
  kind: kinds.either(kinds.string, kinds.arrayOf(kinds.string), kinds.rows),
  placeholder: 'file',
  offers: 'files',
};

/** The same, whose flag may be given again. */
export const TABLES: typeof TABLE = { ...TABLE, fromText: repeated('file', kinds.string).fromText };
