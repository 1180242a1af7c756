import { IntList } from './lists.js';

/** Connected components, by union-find. It holds the nodes but not the edges. */
export class Components {
  private readonly parents = new IntList();

  /** It grows as needed, but is spared that for the nodes below `expected`. */
  constructor(expected = 64) {
    this.parents.values = new Int32Array(Math.max(1, expected));
  }

  join(a: number, b: number): void {
    const { parents } = this;
    while (parents.length <= Math.max(a, b)) parents.push(parents.length);
    const [rootA, rootB] = [this.rootOf(a), this.rootOf(b)];
    parents.values[Math.max(rootA, rootB)] = Math.min(rootA, rootB);
  }

  /** The least node of the component. */
  rootOf(node: number): number {
    if (node >= this.parents.length) return node;
    const parents = this.parents.values;
    while (parents[node] !== node) node = parents[node] = parents[parents[node]];
    return node;
  }
}
