/** Rows that each add up some of the unknowns: those of row `r` are `terms[starts[r] .. starts[r + 1]]`. */
export interface Sums {
  readonly starts: Int32Array;
  readonly terms: Int32Array;
}

export function sumOf({ starts, terms }: Sums, row: number, values: Float64Array): number {
  let total = 0;
  for (let at = starts[row]; at < starts[row + 1]; at++) total += values[terms[at]];
  return total;
}

/** What each row, or each unknown, should come to, and how much that counts. */
export interface Targets {
  readonly values: Float64Array;
  readonly weights: Float64Array;
}

function dot(a: Float64Array, b: Float64Array): number {
  let total = 0;
  for (let at = 0; at < a.length; at++) total += a[at] * b[at];
  return total;
}

/** Brings `values` nearer to the least weighted sum of squares, by so many steps of conjugate gradients. */
export function improveFit(
  values: Float64Array,
  sums: Sums,
  rows: Targets,
  priors: Targets,
  steps: number,
): void {
  const { starts, terms } = sums;
  /** Adds to each unknown the weighted amounts of its rows. */
  function spread(totals: Float64Array, amountOf: (row: number) => number): Float64Array {
    for (let row = 0; row < rows.weights.length; row++) {
      if (rows.weights[row] === 0) continue;
      const amount = rows.weights[row] * amountOf(row);
      for (let at = starts[row]; at < starts[row + 1]; at++) totals[terms[at]] += amount;
    }
    return totals;
  }
  const diagonal = spread(priors.weights.slice(), () => 1);
  const residual = spread(
    priors.weights.map((weight, at) => weight * (priors.values[at] - values[at])),
    (row) => rows.values[row] - sumOf(sums, row, values),
  );
  let direction = new Float64Array(values.length);
  for (let step = 0, before = Infinity; step < steps; step++) {
    const scaled = residual.map((value, at) => value / diagonal[at]);
    const size = dot(residual, scaled);
    if (size < 1e-9) return;
    direction = direction.map((value, at) => scaled[at] + (size / before) * value);
    const change = spread(
      direction.map((value, at) => priors.weights[at] * value),
      (row) => sumOf(sums, row, direction),
    );
    const length = size / dot(direction, change);
    for (let at = 0; at < values.length; at++) {
      values[at] += length * direction[at];
      residual[at] -= length * change[at];
    }
    before = size;
  }
}
