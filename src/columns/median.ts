/** Puts the value of rank `k` at `values[k]`, with none larger before it. */
function select(values: Float64Array, low: number, high: number, k: number): void {
  // Bad pivots are rare; after too many, sorting keeps the worst case short.
  for (let rounds = 64; low < high; rounds--) {
    if (rounds === 0) return void values.subarray(low, high + 1).sort();
    const pivot = values[k];
    let i = low;
    let j = high;
    while (i <= j) {
      while (values[i] < pivot) i++;
      while (values[j] > pivot) j--;
      if (i > j) break;
      const value = values[i];
      values[i++] = values[j];
      values[j--] = value;
    }
    if (j < k) low = i;
    if (k < i) high = j;
  }
}

/** The value below which a share of `values[start .. end]` lies, between the two nearest. It reorders them. NaN if there are none. */
export function quantile(values: Float64Array, start: number, end: number, share: number): number {
  if (start === end) return NaN;
  const rank = share * (end - start - 1);
  const above = start + Math.ceil(rank);
  select(values, start, end - 1, above);
  if (Number.isInteger(rank)) return values[above];
  let below = values[start];
  for (let at = start + 1; at < above; at++) below = Math.max(below, values[at]);
  return below * (Math.ceil(rank) - rank) + values[above] * (rank % 1);
}

export const median = (values: Float64Array, start: number, end: number): number =>
  quantile(values, start, end, 0.5);
