import { existsSync } from 'node:fs';
import { flagOf, type Spec } from '../command/spec.js';
import type { Say } from '../language/say.js';

// To PowerShell, `a,b` without quotes is a list. A program gets it with spaces for the commas, as one word or several.

/** Puts the parts of a `--map` or a `--like` together again. No file is called `role=column`. */
export function withListsJoined(words: readonly string[]): string[] {
  const joined: string[] = [];
  for (const word of words) {
    const follows = ['--map', '--like'].includes(joined.at(-2)!) && /^[^-\\/*][^\\/*]*=/.test(word);
    if (follows && !existsSync(word)) joined.push(`${joined.pop()},${word}`);
    else joined.push(word);
  }
  return joined;
}

const mayBeItem = (word: string): boolean => !/^-|[\\/*]|\.[a-z]\w*$/i.test(word) && !existsSync(word);

/** In other lists a space may belong to a name, so the cause can only be pointed out. */
export function lostCommas(say: Say, { options }: Spec): string | undefined {
  const words = process.argv;
  const flags = Object.keys(options)
    .filter((name) => options[name].hasCommas)
    .map(flagOf);
  for (const [at, flag] of words.entries()) {
    if (!flags.includes(flag)) continue;
    let end = at + 2;
    while (end < words.length && mayBeItem(words[end])) end++;
    const list = words.slice(at + 1, end).join(' ');
    if (/^[^,]+ [^,]+$/.test(list))
      return say`If that was a list: PowerShell turns commas into spaces. Put it in quotes, as in ${flag} "${list.replaceAll(' ', ',')}"`;
  }
  return undefined;
}
