// Words that number things as digits do: Fund III, Second Baptist Church, B栋.

const ROMAN = 'ii iii iv v vi vii viii ix'.split(' ');
const ENGLISH = 'first second third fourth fifth sixth seventh eighth ninth tenth'.split(' ');

const NUMBERS = new Map([
  ...ROMAN.map((word, at) => [word, at + 2] as const).filter(([word]) => word.length > 1),
  ...ENGLISH.map((word, at) => [word, at + 1] as const),
]);
const WORDS = new RegExp(
  `(?<![\\p{sc=Latin}\\d])(${[...NUMBERS.keys()].join('|')})(?![\\p{sc=Latin}\\d])`,
  'gu',
);
const LETTERED = /(?<![a-z\d])[a-z](?=[栋座幢区楼馆]|单元)/g;

/** Of a text in lower case. A lettered building keeps its letter, and gains a number that is no house's. */
export const withOrdinalsInDigits = (text: string): string =>
  text
    .replace(WORDS, (word) => String(NUMBERS.get(word)))
    .replace(LETTERED, (letter) => `${letter}0${letter.charCodeAt(0)}`);

const startOf = (length: number, first: number, second: number): number =>
  (length << 16) | (first << 8) | second;
const STARTS = new Set(
  Array.from(NUMBERS.keys(), (word) => startOf(word.length, word.charCodeAt(0), word.charCodeAt(1))),
);

/** A quick test of an ASCII word in lower case. */
export const mayBeOrdinal = (bytes: Uint8Array, start: number, end: number): boolean =>
  STARTS.has(startOf(end - start, bytes[start], bytes[start + 1]));
