import { type ByteBuffer, textOf } from '../../../columns/bytes.js';
import { PLAIN_NUMBER } from '../../../columns/spelling.js';
import { HAN } from '../text/chinese.js';
import { foldLetters, SEPARATORS } from '../text/fold.js';
import { mayBeOrdinal, withOrdinalsInDigits } from './ordinals.js';

// What a column holds, and the one spelling in which its cells are compared.

export const KINDS = ['name', 'number', 'date', 'code'] as const;
export type Kind = (typeof KINDS)[number];

export interface Spelling {
  readonly kind: Kind;
  /** Of a date such as 03/04/1980. A mistake here is forgiven as a swap. */
  readonly isMonthFirst?: boolean;
  /** Of a name: whether most have a number, as addresses do. */
  readonly hasNumbers?: boolean;
}

export interface Traits extends Spelling {
  /** Where one of these columns agrees, this one is passed over. */
  readonly impliedBy: readonly number[];
}

const MONTHS = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ');
const YEAR_FIRST = /^(\d{4})\s*[-/.年]\s*(\d\d?)\s*[-/.月]\s*(\d\d?)(?!\d)/;
const YEAR_LAST = /^(\d\d?)[-/.](\d\d?)[-/.](\d{4})(?!\d)/;
const IN_WORDS = /^(?:(\d\d?)[ -]?([a-z]{3})[a-z]*|([a-z]{3})[a-z]*\.? (\d\d?)),?[ -]?(\d{4})(?!\d)/;
const EIGHT_DIGITS = /^(1[89]|20)\d\d(0[1-9]|1[0-2])[0-3]\d$/;

/** As eight digits, without any time of day. */
function dateOf(text: string, isMonthFirst = false): string | undefined {
  const spelt = (year: string, month: string | number, day: string): string =>
    year + String(month).padStart(2, '0') + day.padStart(2, '0');
  const [, year, month, day] = YEAR_FIRST.exec(text) ?? [];
  if (year) return spelt(year, month, day);
  const [, first, second, last] = YEAR_LAST.exec(text) ?? [];
  if (last)
    return Number(second) > 12 || (isMonthFirst && Number(first) <= 12)
      ? spelt(last, first, second)
      : spelt(last, second, first);
  const words = IN_WORDS.exec(text);
  const named = words ? MONTHS.indexOf(words[2] ?? words[3]) + 1 : 0;
  if (named > 0) return spelt(words![5], named, words![1] ?? words![4]);
  return EIGHT_DIGITS.test(text) ? text : undefined;
}

const withoutThousands = (text: string): string =>
  /^-?\d{1,3}(,\d{3})+(\.\d*)?$/.test(text) ? text.replaceAll(',', '') : text;

/** From some cells that are not blank. */
export function spellingOf(sample: readonly string[]): Spelling {
  const cells = sample.map(foldLetters);
  const share = (holds: (cell: string) => boolean): number => cells.filter(holds).length / cells.length;
  if (share((cell) => dateOf(cell) !== undefined) >= 0.7) {
    const pastTwelve = (part: number): number => share((cell) => Number(YEAR_LAST.exec(cell)?.[part]) > 12);
    return { kind: 'date', isMonthFirst: pastTwelve(2) > pastTwelve(1) };
  }
  // Postcodes, telephones and ids have one length, or are long.
  const lengths = cells.map(({ length }) => length).sort((a, b) => a - b);
  const usual = lengths[lengths.length >> 1];
  const areWhole = share((cell) => /^\d+$/.test(cell)) >= 0.9;
  const areLabels =
    areWhole && (usual >= 7 || (usual >= 4 && share(({ length }) => length === usual) >= 0.9));
  if (!areLabels && share((cell) => PLAIN_NUMBER.test(withoutThousands(cell))) >= 0.9)
    return { kind: 'number' };
  const isCode = (cell: string): boolean =>
    2 * cell.replace(/\D/g, '').length >= cell.replace(SEPARATORS, '').length;
  return {
    kind: share((cell) => isCode(cell) && !HAN.test(cell.slice(1))) >= 0.8 ? 'code' : 'name',
    hasNumbers: share((cell) => /\d/.test(cell)) >= 0.5,
  };
}

/** So much of a text is compared. */
const LONGEST = 1000;

function spell(given: string, { kind, isMonthFirst }: Spelling): string {
  const text = foldLetters(given.slice(0, LONGEST));
  if (kind === 'number' && PLAIN_NUMBER.test(withoutThousands(text)))
    return String(Number(withoutThousands(text)));
  const date = kind === 'date' ? dateOf(text, isMonthFirst) : undefined;
  if (date !== undefined || kind !== 'name') return date ?? text.replace(SEPARATORS, '');
  // 1-12 and 11-2 are different houses.
  return withOrdinalsInDigits(text).replace(SEPARATORS, (gap, at: number, whole: string) =>
    /\d/.test(whole[at - 1] ?? '') && /\d/.test(whole[at + gap.length] ?? '') ? ' ' : '',
  );
}

/** By byte: what it becomes in a name or a code, 0 for a separator, and -1 outside ASCII. */
const FOLDED = Int8Array.from({ length: 256 }, (_, byte) =>
  byte < 128 ? spell(String.fromCharCode(byte), { kind: 'code' }).charCodeAt(0) || 0 : -1,
);
const [SPACE, HYPHEN] = [32, 45];

export const isDigit = (character: number): boolean => character >= 48 && character <= 57;

/** What `spell` does to plain ASCII, without making strings. False, with nothing added, for any other cell. */
function addPlain(out: ByteBuffer, bytes: Uint8Array, start: number, end: number, kind: Kind): boolean {
  if (end - start > (kind === 'number' ? 15 : LONGEST) || (kind === 'number' && bytes[start] === 48))
    return false;
  const [from, isName, onlyDigits] = [
    out.extend(end - start),
    kind === 'name',
    kind === 'number' || kind === 'date',
  ];
  const to = out.bytes;
  let length = from;
  for (let at = start, word = from; at <= end; at++) {
    const folded = at < end ? FOLDED[bytes[at]] : 0;
    const isOrdinal = isName && !(folded >= 97 && folded <= 122) && mayBeOrdinal(to, word, length);
    if (folded < 0 || isOrdinal || (onlyDigits && at < end && !isDigit(folded))) {
      out.length = from;
      return false;
    }
    if (folded < 97 || folded > 122) word = length + Number(folded !== 0);
    if (folded === 0) continue;
    if (isName && length > from && isDigit(folded) && FOLDED[bytes[at - 1]] === 0 && isDigit(to[length - 1]))
      to[length++] = SPACE;
    to[length++] = folded;
  }
  out.length = length;
  return true;
}

/** The usual spelling of a date, 1980-04-03, is the code that its digits make. */
const addIsoDate = (out: ByteBuffer, bytes: Uint8Array, start: number, end: number): boolean =>
  end - start === 10 &&
  bytes[start + 4] === HYPHEN &&
  bytes[start + 7] === HYPHEN &&
  addPlain(out, bytes, start, end, 'code');

/** What databases and spreadsheets put for no date. */
const NO_DATES = new Set([
  0, 1_01_01, 1753_01_01, 1899_12_30, 1899_12_31, 1900_01_00, 1900_01_01, 9999_12_31,
]);

export function addSpelled(
  out: ByteBuffer,
  bytes: Uint8Array,
  start: number,
  end: number,
  spelling: Spelling,
): void {
  const [from, isDate] = [out.length, spelling.kind === 'date'];
  if (!(isDate && addIsoDate(out, bytes, start, end)) && !addPlain(out, bytes, start, end, spelling.kind))
    out.appendText(spell(textOf(bytes, start, end), spelling));
  if (!isDate || out.length !== from + 8) return;
  let digits = 0;
  for (let at = from; at < out.length; at++) digits = 10 * digits + out.bytes[at] - 48;
  if (NO_DATES.has(digits)) out.length = from;
}
