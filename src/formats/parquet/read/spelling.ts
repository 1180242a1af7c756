import { isUtf8 } from 'node:buffer';
import { bufferOf, textOf } from '../../../columns/bytes.js';
import { isoDate, twoDigits } from '../../../columns/time/calendar.js';
import { bytesAt } from '../../../columns/workspace.js';
import { inputError } from '../../../errors.js';
import type { Leaf } from './schema.js';
import type { Values } from './values.js';

// One value at a time, for what is shown, kept as text, or too rare to have a fast way.

/** Dates, times, decimals and whole numbers too long for a double are text. Bytes are good until the next page. */
export type Scalar = string | number | boolean | Uint8Array;

const JULIAN_1970 = 2_440_588;
/** The days that a `Date` can hold. */
const MOST_DAYS = 1e8;
const SIXTY = Array.from({ length: 60 }, (_, value) => twoDigits(value));

let lastDate = { day: NaN, text: '' };

function dateText(day: number): string {
  if (day !== lastDate.day)
    lastDate = { day, text: Math.abs(day) <= MOST_DAYS ? isoDate(day) : day < 0 ? '-infinity' : 'infinity' };
  return lastDate.text;
}

function clockText(second: number, fraction: number, scale: number): string {
  const clock = `${SIXTY[Math.floor(second / 3600)]}:${SIXTY[Math.floor(second / 60) % 60]}:${SIXTY[second % 60]}`;
  return fraction === 0 ? clock : `${clock}.${String(fraction).padStart(scale, '0').replace(/0+$/, '')}`;
}

function timeText({ kind, scale }: Leaf, count: number | bigint, day = 0): string {
  const unit = 10 ** scale;
  const fraction = (Number(typeof count === 'bigint' ? count % BigInt(unit) : count % unit) + unit) % unit;
  const seconds =
    typeof count === 'bigint' ? Number((count - BigInt(fraction)) / BigInt(unit)) : (count - fraction) / unit;
  if (kind === 'clock') return clockText(seconds, fraction, scale);
  if (kind === 'utcClock') return `${clockText(seconds, fraction, scale)}+00`;
  const days = Math.floor(seconds / 86_400);
  return `${dateText(day + days)} ${clockText(seconds - 86_400 * days, fraction, scale)}${kind === 'instant' ? '+00' : ''}`;
}

function decimalText(digits: number | bigint, scale: number): string {
  const text = String(digits < 0 ? -digits : digits).padStart(scale + 1, '0');
  return `${digits < 0 ? '-' : ''}${scale > 0 ? `${text.slice(0, -scale)}.${text.slice(-scale)}` : text}`;
}

/** The double with the fewest digits that stands for this float. */
export function shortestFloat(value: number): number {
  const size = Math.floor(Math.log10(Math.abs(value)));
  for (let digits = 1; digits <= 9 && Number.isFinite(size); digits++) {
    const power = 10 ** (digits - 1 - size);
    const near =
      size < digits && size > -12 ? Math.round(value * power) / power : Number(value.toPrecision(digits));
    if (Math.fround(near) === value) return near;
  }
  return value;
}

function halfFloat(bits: number): number {
  const [exponent, fraction] = [(bits >> 10) & 31, bits & 1023];
  const size =
    exponent === 31
      ? fraction
        ? NaN
        : Infinity
      : (fraction + (exponent ? 1024 : 0)) * 2 ** (Math.max(exponent, 1) - 25);
  return bits >> 15 ? -size : size;
}

function wholeAt({ width, isUnsigned }: Leaf, bytes: Buffer, at: number): number | bigint {
  if (width === 4) return isUnsigned ? bytes.readUInt32LE(at) : bytes.readInt32LE(at);
  const near =
    bytes.readUInt32LE(at) + 2 ** 32 * (isUnsigned ? bytes.readUInt32LE(at + 4) : bytes.readInt32LE(at + 4));
  return Number.isSafeInteger(near)
    ? near
    : isUnsigned
      ? bytes.readBigUInt64LE(at)
      : bytes.readBigInt64LE(at);
}

function ofBytes(name: string, { kind, scale }: Leaf, bytes: Buffer): Scalar {
  if (kind === 'decimal')
    return decimalText(BigInt.asIntN(8 * bytes.length, BigInt(`0x0${bytes.toString('hex')}`)), scale);
  if (kind === 'uuid') return bytes.toString('hex').replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
  if (kind === 'float') return shortestFloat(halfFloat(bytes[0] + 256 * bytes[1]));
  if (kind !== 'text') return bytes;
  if (isUtf8(bytes)) return bytes.toString();
  throw inputError(
    `${name}: a column of text holds bytes that are not UTF-8. Check that it is whole Parquet.`,
  );
}

/** Reads the values of one list by their numbers. */
export function scalarsOf(
  name: string,
  leaf: Leaf,
  { bytes: all, starts, ends }: Values,
): (code: number) => Scalar {
  const [{ type, kind, width, scale }, bytes] = [leaf, bufferOf(all)];
  if (starts)
    return (code) => ofBytes(name, leaf, bufferOf(bytesAt(starts[code], ends![code] - starts[code])));
  if (type === 'FIXED_LEN_BYTE_ARRAY')
    return (code) => ofBytes(name, leaf, bytes.subarray(width * code, width * (code + 1)));
  if (type === 'DOUBLE') return (code) => bytes.readDoubleLE(8 * code);
  if (type === 'FLOAT') return (code) => shortestFloat(bytes.readFloatLE(4 * code));
  if (type === 'INT96')
    return (code) =>
      timeText(leaf, wholeAt(leaf, bytes, 12 * code), bytes.readInt32LE(12 * code + 8) - JULIAN_1970);
  return (code) => {
    const whole = wholeAt(leaf, bytes, width * code);
    if (kind === 'integer') return typeof whole === 'bigint' ? String(whole) : whole;
    if (kind === 'boolean') return whole !== 0;
    if (kind === 'date') return dateText(Number(whole));
    return kind === 'decimal' ? decimalText(whole, scale) : timeText(leaf, whole);
  };
}

const withExponent = (value: number): string => value.toExponential().replace(/e([+-])(\d)$/, 'e$10$2');

/** pandas turns ids into floats once one is missing. One that may have lost digits is spelled in a way that `ids.ts` knows as rounded. */
function floatText(value: number, isDouble: boolean): string {
  const size = Math.abs(value);
  if (!Number.isFinite(value)) return Number.isNaN(value) ? 'nan' : value < 0 ? '-inf' : 'inf';
  if (!isDouble && size >= 2 ** 24) return withExponent(value).toUpperCase();
  if (size >= 1e16 || (size < 1e-4 && size > 0)) return withExponent(value);
  return size >= 2 ** 53 ? `${value}.0` : String(value);
}

/** Older Hive and Impala write text as plain bytes. */
function bytesText(bytes: Uint8Array): string {
  if (isUtf8(bytes)) return textOf(bytes);
  const escape = (byte: string): string =>
    `\\x${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`;
  return bufferOf(bytes)
    .toString('latin1')
    .replace(/[^ -~]|["'\\]/g, escape);
}

/** A value as the text of a cell. */
export function spell({ kind, type }: Leaf, value: Scalar): string {
  if (value instanceof Uint8Array) return bytesText(value);
  return kind === 'float' ? floatText(value as number, type === 'DOUBLE') : String(value);
}
