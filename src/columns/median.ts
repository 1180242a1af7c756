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

/** The median of `values[start .. end]`, which it reorders. NaN if there are none. */
export function median(values: Float64Array, start: number, end: number): number {
  if (start === end) return NaN;
  const middle = (start + end) >>> 1;
  select(values, start, end - 1, middle);
  if ((end - start) % 2 === 1) return values[middle];
  let below = values[start];
  for (let at = start + 1; at < middle; at++) below = Math.max(below, values[at]);
  return (below + values[middle]) / 2;
}
