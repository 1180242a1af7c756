import { Texts } from '../../columns/texts.js';
import { usageError } from '../../errors.js';

/** 128 bits, so that two ids never meet by chance. */
const HEX_DIGITS = 32;

/** Whoever knows one card's pseudonym can try keys until one fits, and then try every id. */
const [KEY_LENGTH, KEY_VARIETY] = [16, 12];

export function pseudonymKey(): string {
  const key = process.env.CITYTRACE_KEY ?? '';
  const pairs = new Set(Array.from(key.slice(1), (next, at) => key[at] + next));
  if (key.length >= KEY_LENGTH && pairs.size >= KEY_VARIETY) return key;
  const cause = key
    ? `The key in CITYTRACE_KEY could be guessed: it needs at least ${KEY_LENGTH} random characters. `
    : '--pseudonymize needs a secret key in the environment variable CITYTRACE_KEY. ';
  throw usageError(
    `${cause}Make one with \`openssl rand -hex 32\`, and keep it: the same key gives the same pseudonyms.`,
  );
}

export function pseudonym(key: string, id: string): string {
  // Every thread that reads a table loads this file, and most never need the module.
  const { createHmac } = process.getBuiltinModule('node:crypto');
  return createHmac('sha256', key).update(id).digest('hex').slice(0, HEX_DIGITS);
}

export const pseudonyms = (key: string, ids: Texts): Texts =>
  Texts.from(ids.strings().map((id) => pseudonym(key, id)));

/** Under a key, an id that the user gives may be a real one or a pseudonym. */
export const spellingsOf = (id: string, key?: string): string[] =>
  key === undefined ? [id] : [pseudonym(key, id), id];
