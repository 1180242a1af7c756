import { compareText } from '../../columns/bytes.js';
import { PLAIN_NUMBER } from '../../columns/spelling.js';
import { usageError } from '../../errors.js';
import type { Value } from '../../formats/features/layer.js';

// The conditions of `--where`: a value, a prefix such as `01*`, a range such as `100..200`, or a comparison.

export interface Condition {
  readonly column: string;
  readonly operator: string;
  readonly wanted: string;
}

const [STEM, WHOLE] = [/^(0\d+|\d{4}-\d\d-\d\d)$/, /^-?\d+$/];

const COMPARISONS: Record<string, (order: number) => boolean> = {
  '<': (order) => order < 0,
  '<=': (order) => order <= 0,
  '>': (order) => order > 0,
  '>=': (order) => order >= 0,
};

export function parseCondition(given: string): Condition {
  const [, column, sign, wanted] = /^([^=<>＝＜＞≤≥]+?)(!=|[<>＜＞][=＝]?|[=＝≤≥])(.*)$/s.exec(given) ?? [];
  const operator = sign?.normalize('NFKC').replace('≤', '<=').replace('≥', '>=');
  if (column === undefined || (operator in COMPARISONS && /^\s*([<>]|$)/.test(wanted)))
    throw usageError(
      `--where ${given}: write COLUMN=VALUE, COLUMN!=VALUE, COLUMN=PREFIX*, COLUMN=LOW..HIGH or COLUMN>=LOW.`,
    );
  return { column: column.trim(), operator, wanted: wanted.trim() };
}

/** NaN if they do not compare. A table with no types has its numbers as text, so the bound says what the value is. */
function order(value: Value, given: string): number {
  const [text, bound] = [String(value ?? ''), given.replace(/\*$/, '')];
  if (text === '') return NaN;
  // A code stands for those that begin with it, and a day for all its times.
  if (bound !== given || (typeof value === 'string' && STEM.test(bound)))
    return compareText(text.slice(0, bound.length), bound);
  // Long ids differ in digits that a double does not have.
  if (WHOLE.test(text) && WHOLE.test(bound)) return Number(BigInt(text) - BigInt(bound));
  if (PLAIN_NUMBER.test(bound)) return Number(text) - Number(bound);
  return typeof value === 'number' ? NaN : compareText(text, bound);
}

/** Text is equal as text, and a number as a number. */
function testOfValue(wanted: string): (value: Value) => boolean {
  const prefix = wanted.endsWith('*') && !wanted.includes('..') ? wanted.slice(0, -1) : undefined;
  const [, low, high] = /^([^.].*?)?\.\.([^.].*)?$/s.exec(wanted) ?? [];
  return (value) => {
    const text = String(value ?? '');
    if (typeof value === 'number' && wanted !== '' ? value === Number(wanted) : text === wanted) return true;
    if (prefix !== undefined) return text !== '' && text.startsWith(prefix);
    if ((low ?? high) === undefined) return false;
    return (!low || order(value, low.trim()) >= 0) && (!high || order(value, high.trim()) <= 0);
  };
}

/** For the conditions on one column. Those with `=` are alternatives, and all others must hold. */
export function testOf(conditions: readonly Condition[]): (value: Value) => boolean {
  const [alternatives, excluded] = ['=', '!='].map((sign) =>
    conditions.filter(({ operator }) => operator === sign).map(({ wanted }) => testOfValue(wanted)),
  );
  const bounds = conditions.filter(({ operator }) => operator in COMPARISONS);
  return (value) =>
    (alternatives.length === 0 || alternatives.some((test) => test(value))) &&
    !excluded.some((test) => test(value)) &&
    bounds.every(({ operator, wanted }) => COMPARISONS[operator](order(value, wanted)));
}
