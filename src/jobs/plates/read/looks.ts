import { hashBytes, utf8, viewOf } from '../../../columns/bytes.js';

// What a camera says of a car besides its plate, in one number: 15 bits for its make, 15 for its colour,
// and a flag. Zero is unknown. Two makes that share a hash only fail to count as evidence.

const MAKE = 0x7fff;
export const COLOUR_SHIFT = 15;
const COLOUR = MAKE << COLOUR_SHIFT;
export const LOOK_MASKS = [MAKE, COLOUR] as const;
/** The camera was unsure of the plate. */
export const UNSURE = 1 << 30;

export function hashOfLook(written: string): number {
  const text = written
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s\p{P}]|(?<=.)色$/gu, '')
    .replace('gray', 'grey');
  if (/^(|null|none|nan?|unknown|other|0|未知|其他|其它|未识别|不详|无)$/.test(text)) return 0;
  const bytes = utf8(text);
  return 1 + ((hashBytes(viewOf(bytes), 0, bytes.length) >>> 0) % MAKE);
}

/** A confidence is a share, or else a percentage. Zero is what cameras write that do not give one. */
export const isUnsure = (confidence: number): boolean =>
  confidence > 0 && confidence < (confidence <= 1 ? 0.5 : 50);

function commonest(reads: readonly { looks: number }[], mask: number): number {
  if (reads.length === 1) return reads[0].looks & mask;
  const values = reads.map(({ looks }) => looks & mask);
  const countOf = (value: number): number =>
    value === 0 ? 0 : values.filter((other) => other === value).length;
  return values.find((value) => 2 * countOf(value) > values.filter(Boolean).length) ?? 0;
}

/** Which of make and colour tell two cars apart, each judged by most of its reads. */
export function differingLooks(a: readonly { looks: number }[], b: readonly { looks: number }[]): string[] {
  const differs = (mask: number): boolean => {
    const [ofA, ofB] = [commonest(a, mask), commonest(b, mask)];
    return ofA !== 0 && ofB !== 0 && ofA !== ofB;
  };
  return [...(differs(MAKE) ? ['make'] : []), ...(differs(COLOUR) ? ['colour'] : [])];
}

/** They differ in all that is known of both. One difference beside a likeness may be a camera's slip. */
export function haveNoLookInCommon(
  { looks: a }: { looks: number },
  { looks: b }: { looks: number },
): boolean {
  const known = [MAKE, COLOUR].filter((mask) => (a & mask) !== 0 && (b & mask) !== 0);
  return known.length > 0 && known.every((mask) => (a & mask) !== (b & mask));
}

/** Whether make and colour are both known, and both the same. */
export const areOneLook = (a: number, b: number): boolean =>
  LOOK_MASKS.every((mask) => (a & mask) !== 0 && ((a ^ b) & mask) === 0);
