import { whyNoId, withoutZeroFraction } from '../../../table/values/ids.js';

// A vehicle's key is its folded plate, this separator, and its folded plate type.
export const KEY_SEPARATOR = '\x1f';
export const SEPARATOR_CODE = KEY_SEPARATOR.charCodeAt(0);

/** Longer plates and plate types are surely something else. */
export const MAX_PART_BYTES = 62;

/** What a camera's number leaves of 32 bits, for that of a plate type. */
export const TYPE_BITS = 11;
export const MAX_TYPES = 2 ** TYPE_BITS;

export function splitKey(key: string): [plate: string, type: string] {
  const at = key.indexOf(KEY_SEPARATOR);
  return [key.slice(0, at), key.slice(at + 1)];
}

export const hasNoType = (key: string): boolean => key.charCodeAt(key.length - 1) === SEPARATOR_CODE;

const pairs = (others: string, latin: string): [string, string][] =>
  [...others].map((character, at) => [character, latin[at]]);

/** Plates use just those Greek and Cyrillic capitals that look Latin, and systems write them either way. */
export const LATIN_OF = new Map([
  ...pairs('ΑΒΕΖΗΙΚΜΝΟΡΤΥΧ', 'ABEZHIKMNOPTYX'),
  ...pairs('АВЕКМНОРСТУХІЈЅҮ', 'ABEKMHOPCTYXIJSY'),
]);

/** Arabic and Persian digits both count from a multiple of 16. */
const inLatin = (character: string): string =>
  character >= '\u0660' ? String(character.charCodeAt(0) % 16) : (LATIN_OF.get(character) ?? character);

const foldSpelling = (written: string): string =>
  withoutZeroFraction(written.normalize('NFKC'))
    .toUpperCase()
    .replace(/[\s\p{Cc}\p{Cf}\p{Pd}.·•・‧∙⋅。−]/gu, '');

export const foldPlate = (written: string): string =>
  foldSpelling(written).replace(/[\u0391-\u04ae\u0660-\u0669\u06f0-\u06f9]/g, inLatin);

/** Empty if it is not known. Codes have two digits, of which a column of numbers drops the zero. */
export function foldType(written: string): string {
  const type = foldSpelling(written);
  if (whyNoId(written)) return '';
  return /^\d+$/.test(type) ? type.replace(/^0+/, '').padStart(2, '0') : type;
}

/** Why a folded plate stands for many vehicles. Cameras write `?` or `_` for what they could not read. */
export function whyNoPlate(plate: string): 'no_plate' | 'masked_id' | 'rounded_id' | undefined {
  const fault = whyNoId(plate);
  if (fault === 'missing' || fault === 'placeholder_id' || !/[1-9A-Z]/.test(plate)) return 'no_plate';
  return fault ?? (/[?*]|__|##/.test(plate) ? 'masked_id' : undefined);
}

/** The key of today for one that was stored. Undefined if it is no vehicle's. */
export function foldKey(stored: string): string | undefined {
  const [written, type] = splitKey(stored);
  const plate = foldPlate(written);
  return whyNoPlate(plate) ? undefined : plate + KEY_SEPARATOR + foldType(type);
}
