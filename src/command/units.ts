import { DIGITS } from '../columns/spelling.js';
import { DAY, HOUR, MINUTE, SECOND } from '../columns/time/units.js';
import { usageError } from '../errors.js';

const DURATIONS = { ms: 1e3, s: SECOND, sec: SECOND, m: MINUTE, min: MINUTE, h: HOUR, d: DAY };
const SIZES = {
  ...{ b: 1, k: 1e3, kb: 1e3, m: 1e6, mb: 1e6, g: 1e9, gb: 1e9, t: 1e12, tb: 1e12 },
  ...{ kib: 2 ** 10, mib: 2 ** 20, gib: 2 ** 30, tib: 2 ** 40 },
};

const LENGTHS = { mm: 0.001, cm: 0.01, m: 1, km: 1000, ft: 0.3048, mi: 1609.344 };
/** In metres a second. */
export const SPEED_UNITS = {
  'm/s': 1,
  'km/h': 1 / 3.6,
  kmh: 1 / 3.6,
  kph: 1 / 3.6,
  mph: 0.44704,
  kn: 1852 / 3600,
  knots: 1852 / 3600,
};

const QUANTITY = new RegExp(String.raw`^(${DIGITS})\s*([a-z/]*)$`);

function quantity(flag: string, given: string, units: Record<string, number>, examples: string): number {
  const [, amount, unit] = QUANTITY.exec(String(given).trim().toLowerCase()) ?? [];
  if (amount && Number(amount) === 0 && unit === '') return 0;
  const value = amount && Object.hasOwn(units, unit) ? Number(amount) * units[unit] : NaN;
  if (value <= Number.MAX_SAFE_INTEGER) return value;
  throw usageError(`${flag} ${given}: give a number and a unit, such as ${examples}.`);
}

export const parseDuration = (flag: string, given: string): number =>
  Math.round(quantity(flag, given, DURATIONS, '90s, 2m or 18h'));

export const parseSize = (flag: string, given: string): number =>
  Math.round(quantity(flag, given, SIZES, '500MB or 4GB'));

/** In metres. */
export const parseLength = (flag: string, given: string): number =>
  quantity(flag, given, LENGTHS, '25m or 1.5km');

/** In metres a second. */
export const parseSpeed = (flag: string, given: string): number =>
  quantity(flag, given, SPEED_UNITS, '120km/h or 30m/s');

export function wholeNumber(flag: string, given: number, least = 1, most = 2 ** 31 - 1): number {
  if (Number.isInteger(given) && given >= least && given <= most) return given;
  const range = given > most ? `from ${least} to ${most}` : `of ${least} or more`;
  throw usageError(`${flag} ${given}: give a whole number ${range}.`);
}

/** The distinct items of an option that is a list, or text with commas. */
export function listOf(given: string | readonly (string | number)[] = []): string[] {
  const items = typeof given === 'string' ? given.split(/[,，]/) : given;
  return [...new Set(items.map((item) => String(item).trim()))].filter((item) => item !== '');
}
