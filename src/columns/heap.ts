/** Whole numbers, which come out by their keys, the least first. */
export class Heap {
  size = 0;
  private keys = new Float64Array(64);
  private items = new Int32Array(64);

  /** The key of the next item. */
  get least(): number {
    return this.keys[0];
  }

  push(key: number, item: number): void {
    if (this.size === this.keys.length) this.grow();
    const { keys, items } = this;
    let at = this.size++;
    for (let parent; at > 0 && keys[(parent = (at - 1) >> 1)] > key; at = parent) {
      keys[at] = keys[parent];
      items[at] = items[parent];
    }
    keys[at] = key;
    items[at] = item;
  }

  pop(): number {
    const { keys, items } = this;
    const top = items[0];
    const size = --this.size;
    const key = keys[size];
    let at = 0;
    for (let child = 1; child < size; at = child, child = 2 * at + 1) {
      if (child + 1 < size && keys[child + 1] < keys[child]) child++;
      if (keys[child] >= key) break;
      keys[at] = keys[child];
      items[at] = items[child];
    }
    keys[at] = key;
    items[at] = items[size];
    return top;
  }

  private grow(): void {
    const { keys, items } = this;
    [this.keys, this.items] = [new Float64Array(2 * keys.length), new Int32Array(2 * keys.length)];
    this.keys.set(keys);
    this.items.set(items);
  }
}
