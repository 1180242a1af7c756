import { sum } from '../../../columns/sort.js';

/**
 * Whole numbers that add up to the rounded total, by the largest remainders (平差). The parts are first scaled to the
 * total, and each is then rounded down or up.
 */
export function apportion(parts: readonly number[], total: number): number[] {
  const scale = total / sum(parts);
  const exact = parts.map((part) => (Number.isFinite(scale) ? part * scale : total / parts.length));
  const whole = exact.map(Math.floor);
  // Remainders that differ only by the order of some sum go by their place.
  const remainders = exact.map((value, at) => Math.round(1e6 * (value - whole[at])));
  const largest = [...parts.keys()].sort((a, b) => remainders[b] - remainders[a] || a - b);
  for (const at of largest.slice(0, Math.round(total) - sum(whole))) whole[at]++;
  return whole;
}
