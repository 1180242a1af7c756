// A vehicle's key is its folded plate, this separator, and its plate type.
export const KEY_SEPARATOR = '\x1f';

/** Longer plates and plate types are surely something else. */
export const MAX_PART_BYTES = 62;

export function splitKey(key: string): [plate: string, type: string] {
  const at = key.indexOf(KEY_SEPARATOR);
  return [key.slice(0, at), key.slice(at + 1)];
}

export const foldPlate = (written: string): string =>
  written
    .normalize('NFKC')
    .toUpperCase()
    .replace(/[\s\p{Cc}\p{Cf}\p{Pd}.·•・‧∙⋅。−]/gu, '');

/** What cameras write where they saw no plate, once folded. */
export const isPlaceholder = (plate: string): boolean =>
  !/[1-9A-Z]/.test(plate) ||
  /^(NULL|NONE|NAN?|N\/A|\\N|UNKNOWN|UNRECOGNI[SZ]ED|NO_?(PLATE|READ))$/.test(plate);

const SKIP = 1;
/** For each ASCII byte: itself folded, `SKIP`, or 0 if it is unusual in a plate. */
const FOLDED = Uint8Array.from({ length: 256 }, (_, byte) => {
  const character = String.fromCharCode(byte);
  return /[0-9a-z]/i.test(character)
    ? character.toUpperCase().charCodeAt(0)
    : /[ .-]/.test(character)
      ? SKIP
      : 0;
});

/**
 * Does the same as the two above for usual plates, with no string made: Latin letters, digits and Chinese
 * characters. Returns where the folded plate ends in `out`, or -1 for any other.
 */
export function foldUsualPlate(
  bytes: Uint8Array,
  start: number,
  end: number,
  out: Uint8Array,
  to: number,
): number {
  let hasDigit = false;
  for (let at = start; at < end; at++) {
    const byte = bytes[at];
    const folded = FOLDED[byte];
    if (folded > SKIP) {
      out[to++] = folded;
      hasDigit ||= folded > 0x30 && folded <= 0x39;
    } else if (byte >= 0xe4 && byte <= 0xe9) {
      out[to++] = byte;
      out[to++] = bytes[++at];
      out[to++] = bytes[++at];
    } else if (byte === 0xc2 && bytes[at + 1] === 0xb7) at++;
    else if (folded !== SKIP) return -1;
  }
  return hasDigit ? to : -1;
}
