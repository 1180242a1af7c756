// A spec in words, for `--help`, the manual and the library's types.
import { inEnglish } from '../language/say.js';
import { flagOf, type Option, type Options, type Spec } from './spec.js';

export const signatureOf = (name: string, { short, placeholder }: Option): string =>
  [short && `-${short},`, flagOf(name), placeholder && `<${placeholder}>`].filter(Boolean).join(' ');

export function meaningOf({ help, choices }: Option, say = inEnglish): string {
  if (!choices || choices.length === 1) return say(help);
  return say`${say(help)}: ${choices.slice(0, -1).join(', ')} or ${choices.at(-1)!}`;
}

export function defaultOf(option: Option): string | undefined {
  const value = (option.default ?? option.implied) as string | number | boolean | undefined;
  return option.defaultText ?? (value === undefined || value === false ? undefined : String(value));
}

export function helpOf(option: Option, say = inEnglish): string {
  const usual = defaultOf(option);
  return (
    meaningOf(option, say) +
    (usual === undefined ? '' : say` (default: ${option.defaultText ? say(usual) : usual})`)
  );
}

/** The options that have a flag, by group, with the command's own first. `more` do not move a group. */
export function flagsOf(options: Options, more: Options = {}): [name: string, option: Option][] {
  const flags = Object.entries({ ...options, ...more }).filter(([, { libraryOnly }]) => !libraryOnly);
  const groups = [...new Set(Object.values(options).map(({ group }) => group))];
  return flags.sort(([, a], [, b]) => groups.indexOf(b.group) - groups.indexOf(a.group));
}

/** The lines of a spec's texts are broken only for its source. */
const unbroken = (text: string): string => text.replace(/(?<!\n)\n(?!\n)/g, ' ');

/** What a command does, and then a line each for what it reads, writes and needs. */
export function describe(
  { about, roles, columns = {}, otherColumns = '', memory }: Spec,
  say = inEnglish,
): string {
  const names = Object.keys(columns).join() + say(otherColumns);
  const lines = [
    roles && say`Roles: ${say(roles)}.`,
    names && say`Columns: ${names}.`,
    memory && say`Memory: ${say(memory)}.`,
  ].flatMap((line) => line || []);
  return [say(about), '', ...lines].map(unbroken).join('\n').trim();
}

export const examplesOf = ({ name, examples }: Spec): string[] =>
  examples.map((example) => `citytrace ${name} ${example}`);
