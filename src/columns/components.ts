import { IntList } from './int-list.js';

/** Connected components, by union-find. It holds the nodes but not the edges. */
export class Components {
  private readonly parents = new IntList();

  join(a: number, b: number): void {
    const { parents } = this;
    while (parents.length <= Math.max(a, b)) parents.push(parents.length);
    const [rootA, rootB] = [this.rootOf(a), this.rootOf(b)];
    parents.values[Math.max(rootA, rootB)] = Math.min(rootA, rootB);
  }

  /** The least node of the component. */
  rootOf(node: number): number {
    const parents = this.parents.values;
    while (parents[node] !== node) node = parents[node] = parents[parents[node]];
    return node;
  }
}
