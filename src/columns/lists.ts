/** 32-bit integers that grow at the end. `values` is replaced when it grows. */
export class IntList {
  values = new Int32Array(64);
  length = 0;

  static of(...values: number[]): IntList {
    const list = new IntList();
    for (const value of values) list.push(value);
    return list;
  }

  push(value: number): void {
    if (this.length === this.values.length) this.grow(1);
    this.values[this.length++] = value;
  }

  /** Adds `count` values for the caller to fill, and returns where they begin. */
  extend(count: number): number {
    if (this.length + count > this.values.length) this.grow(count);
    return (this.length += count) - count;
  }

  contents(): Int32Array {
    return this.values.subarray(0, this.length);
  }

  private grow(count: number): void {
    const grown = new Int32Array(Math.max(2 * this.values.length, this.length + count));
    grown.set(this.values);
    this.values = grown;
  }
}

/** The same for doubles. After `reserve`, a caller may write past `length` and then move it. */
export class DoubleList {
  values = new Float64Array(64);
  length = 0;

  reserve(count: number): void {
    if (this.length + count <= this.values.length) return;
    const grown = new Float64Array(2 * (this.length + count));
    grown.set(this.contents());
    this.values = grown;
  }

  push(value: number): void {
    this.reserve(1);
    this.values[this.length++] = value;
  }

  contents(): Float64Array {
    return this.values.subarray(0, this.length);
  }
}
