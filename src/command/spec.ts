// A spec says once what a command takes and gives. From it follow the flags and their help, the library's
// types and checks, the defaults in the summary, shell completion and the manual's tables of flags.
// Every start loads every spec, so a spec imports nothing that does work.
import { usageError } from '../errors.js';
import type { OutputColumn } from '../formats/encode/encoder.js';
import type { OptionType } from './types.js';

interface Details<Given> extends Pick<OptionType<Given>, 'placeholder' | 'offers' | 'isIncidental'> {
  /** Filled in where the option is not given, and so recorded in the summary. */
  readonly default?: Given;
  /** The same, for a default that depends on the options that were given or are declared before it. */
  readonly defaultBeside?: (others: Readonly<Record<string, unknown>>) => Given | undefined;
  /** A default that only `valuesOf` uses: it is not recorded, and the job can tell it from a given value. */
  readonly implied?: Given;
  /** The default in words, where no one value says it. */
  readonly defaultText?: string;
  /** The option must be given. This is the refusal of a call without it. */
  readonly required?: string;
  /** The letter of a short flag. */
  readonly short?: string;
  /** It has no flag. */
  readonly libraryOnly?: boolean;
}

type Presence = 'required' | 'default' | 'implied' | 'optional';
type PresenceOf<Key> = [Extract<Key, Presence>] extends [never] ? 'optional' : Extract<Key, Presence>;

export interface Option<Given = unknown, Value = unknown, When extends Presence = Presence>
  extends OptionType<Given, Value>, Details<Given> {
  readonly help: string;
  /** Its heading in the help. */
  readonly group?: string;
  /** Only for the compiler. */
  readonly presence?: When;
}

/** By their names in the library. */
export type Options = Record<string, Option>;

export const option = <Given, Value = Given, Key extends keyof Details<Given> = never>(
  type: OptionType<Given, Value>,
  help: string,
  details?: Pick<Details<NoInfer<Given>>, Key>,
): NoInfer<Option<Given, Value, PresenceOf<Key>>> => ({ ...type, help, ...details });

/** Puts options under a heading of the help. */
export const group = <Members extends Options>(heading: string, members: Members): Members =>
  Object.fromEntries(
    Object.entries(members).map(([name, member]) => [name, { ...member, group: heading }]),
  ) as Members;

export type Columns = Readonly<Record<string, OutputColumn['type']>>;

/** `timeType` is `seconds` where the times are those of a simulation. */
export const columnsOf = (
  { columns = {} }: Pick<Spec, 'columns'>,
  timeType: 'time' | 'seconds' = 'time',
): OutputColumn[] =>
  Object.entries(columns).map(([name, type]) => ({ name, type: type === 'time' ? timeType : type }));

/** What each reason for rejecting a row means. */
export type Reasons = Readonly<Record<string, string>>;

export interface Argument {
  /** As the help shows it: `<needed>`, `[optional]` or `<several...>`. */
  readonly name: string;
  readonly help: string;
  readonly default?: string;
  /** A shell offers files for any other. */
  readonly isNoPath?: boolean;
}

export interface Spec<Own extends Options = Options> {
  /** The words after `citytrace`. In camel case, they name the library's function. */
  readonly name: string;
  /** For the list of commands. */
  readonly summary: string;
  readonly about: string;
  /** The library's function takes these, and then the options. */
  readonly arguments?: readonly Argument[];
  /** For arguments that the command line writes otherwise than the library. */
  readonly usage?: { text: string; arrange(given: unknown[], options: Record<string, unknown>): unknown[] };
  /** From the most widely shared to the command's own. The help shows their groups the other way round. */
  readonly options: Own;
  /** Flags of like commands that this one lacks, each with what to do instead. */
  readonly refuses?: Readonly<Record<string, string>>;
  readonly roles?: string;
  /** Those of the usual answer. */
  readonly columns?: Columns;
  /** Follows their names in the help, for columns that depend on the input or the options. */
  readonly otherColumns?: string;
  /** Those that reading any table or layer may give are in `report/reasons.ts`. */
  readonly reasons?: Reasons;
  readonly memory?: string;
  /** Each follows `citytrace` and the command's name. */
  readonly examples: readonly string[];
}

export const spec = <Own extends Options>(declared: Spec<Own>): Spec<Own> => declared;

type GivenTo<One> = One extends { kind: { holds: (value: unknown) => value is infer Given } } ? Given : never;
type ValueOf<One> = One extends Option<GivenTo<One>, infer Value> ? Value : never;
type Those<All, When> = {
  [Name in keyof All as All[Name] extends { presence?: When } ? Name : never]: GivenTo<All[Name]>;
};

/** What a program gives for these options. */
export type OptionsOf<All> = Those<All, 'required'> & Partial<Those<All, Exclude<Presence, 'required'>>>;

/** The same, with the defaults filled in. */
export type Settled<All> = OptionsOf<All> & Those<All, 'default'>;

type Values<All> = {
  [Name in keyof All]: ValueOf<All[Name]> | (All[Name] extends { presence?: 'optional' } ? undefined : never);
};

export const flagOf = (name: string): string =>
  `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;

/** What these options come to, in the units that jobs work in. It refuses a value that cannot be right. */
export function valuesOf<All extends Options>(all: All, given: Partial<OptionsOf<All>>): Values<All> {
  const values = Object.entries(all).map(([name, { parse, required, ...defaults }]) => {
    const value = (given as Record<string, unknown>)[name] ?? defaults.default ?? defaults.implied;
    if (value === undefined && required) throw usageError(required);
    return [name, value === undefined || !parse ? value : parse(flagOf(name), value)];
  });
  return Object.fromEntries(values) as Values<All>;
}

/** A job's first step: checks each value, and fills in the defaults. The values stay as they were written. */
export function settle<All extends Options>(
  { options }: Spec<All>,
  given: NoInfer<Partial<OptionsOf<All>>> = {},
): Settled<All> {
  valuesOf(options, given);
  const defined = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));
  const defaults: Record<string, unknown> = {};
  for (const [name, one] of Object.entries(options)) {
    if (one.defaultBeside) defaults[name] = one.defaultBeside({ ...defaults, ...defined });
    else if (one.default !== undefined) defaults[name] = one.default;
  }
  return { ...defaults, ...defined } as Settled<All>;
}
