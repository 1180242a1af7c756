import { HAN, withPlainChinese } from './chinese.js';

/** Latin, Greek and Cyrillic accents, and the optional vowels of Hebrew and Arabic. Other marks make other letters. */
const ACCENTS = /(?<=\p{L})[\u0300-\u036f\u0591-\u05c7\u064b-\u0652]+/gu;

/** Letters that Unicode does not take apart, as they are typed without their keys. */
// prettier-ignore
const PLAIN_LETTERS: Record<string, string> = {
  ß: 'ss', æ: 'ae', œ: 'oe', ø: 'o', ł: 'l', đ: 'd', ð: 'd', þ: 'th', ħ: 'h', ŧ: 't', ı: 'i', ς: 'σ',
};
const SPECIAL_LETTERS = new RegExp(`[${Object.keys(PLAIN_LETTERS).join('')}]`, 'g');

/** Texts of ASCII and Chinese alone, which are most, are spared the search for accents. */
const MAY_HAVE_ACCENTS = /[\u00c0-\u1fff]/;

const withoutAccents = (text: string): string =>
  text
    .normalize('NFD')
    .replace(ACCENTS, '')
    .replace(SPECIAL_LETTERS, (letter) => PLAIN_LETTERS[letter])
    .normalize('NFC');

/** One spelling for what is written in several: letter case, width, accents, and Chinese characters and numbers. */
export function foldLetters(text: string): string {
  const lower = text.normalize('NFKC').toLowerCase();
  const plain = MAY_HAVE_ACCENTS.test(lower) ? withoutAccents(lower) : lower;
  return HAN.test(plain) ? withPlainChinese(plain) : plain;
}

/** Invisible characters go with the spaces. */
export const SEPARATORS = /[\s\p{P}\p{Cf}]+/gu;

export const foldText = (text: string): string => foldLetters(text).replace(SEPARATORS, '');
