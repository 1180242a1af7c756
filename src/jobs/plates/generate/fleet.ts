import { Random } from '../../../columns/random.js';
import { CONFUSABLE } from '../verdicts/lookalikes.js';

export const PLATE_TYPE = '02';
export const MAKES = ['大众', '丰田', '本田', '比亚迪', '日产', '吉利', '长安', '别克', '哈弗', '奥迪'];
export const COLOURS = ['白', '黑', '灰', '银', '红', '蓝'];

const SYMBOLS = '0123456789ABCDEFGHJKLMNPQRSTUVWXYZ';
/** One number in so many is on the road, so most plates have look-alikes that are. */
const SPACING = 10;
/** Some plates are muddy or bent. They are misread this many times as often, and always in one way. */
const DIRTY_SHARE = 0.02;
const DIRTY_FACTOR = 10;

export interface Vehicle {
  readonly plate: string;
  readonly make: number;
  readonly colour: number;
  readonly usualMisread?: string;
}

function plateOf(serial: number): string {
  const [pairs, area] = [SYMBOLS.length ** 2, SYMBOLS.length ** 2 * 1000];
  const digits = String(100 + Math.floor((serial % area) / pairs))
    .padStart(3, '0')
    .slice(-3);
  const symbols =
    SYMBOLS[serial % SYMBOLS.length] + SYMBOLS[Math.floor(serial / SYMBOLS.length) % SYMBOLS.length];
  return `冀${SYMBOLS[10 + Math.floor(serial / area)]}${symbols}${digits}`;
}

/** Mostly one character for another that looks like it; otherwise any other, or one lost. */
export function misread(plate: string, random: Random): string {
  const swaps = [...plate].flatMap((character, at) =>
    [...(CONFUSABLE.find((group) => group.includes(character)) ?? '')]
      .filter((other) => other !== character && SYMBOLS.includes(other))
      .map((other) => ({ at, other })),
  );
  const anyOther = {
    at: 2 + random.below(plate.length - 2),
    other: random.chance(0.1) ? '' : SYMBOLS[random.below(SYMBOLS.length)],
  };
  const { at, other } = swaps.length > 0 && random.chance(0.6) ? swaps[random.below(swaps.length)] : anyOther;
  return other === plate[at] ? misread(plate, random) : plate.slice(0, at) + other + plate.slice(at + 1);
}

/** The vehicles, and then the clones of some. Half of the clones copy the make and colour too. */
export function makeFleet(count: number, clones: number, seed: number): Vehicle[] {
  const random = new Random(seed, 1);
  const looks = (): Pick<Vehicle, 'make' | 'colour'> => ({
    make: random.below(MAKES.length),
    colour: random.below(COLOURS.length),
  });
  const fleet = Array.from({ length: count }, (_, number): Vehicle => {
    const plate = plateOf(SPACING * number + random.below(SPACING));
    return {
      plate,
      ...looks(),
      usualMisread: random.chance(DIRTY_SHARE) ? misread(plate, random) : undefined,
    };
  });
  for (let clone = 0; clone < clones; clone++) {
    const original = Math.floor((clone * count) / clones) + random.below(Math.floor(count / clones));
    fleet.push({ ...fleet[original], ...(random.chance(0.5) && looks()), usualMisread: undefined });
  }
  return fleet;
}

/** How a camera reads a plate, when a share `misreads` of all reads are wrong. */
export function readPlate({ plate, usualMisread }: Vehicle, misreads: number, random: Random): string {
  const usual = misreads / (1 + DIRTY_SHARE * (DIRTY_FACTOR - 1));
  if (!random.chance(usualMisread ? DIRTY_FACTOR * usual : usual)) return plate;
  return usualMisread ?? misread(plate, random);
}
