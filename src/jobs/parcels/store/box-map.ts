import type { Box } from '../../../geo/geometry.js';

/** Parcels in rows and columns share their single coordinates, but hardly ever this sum. */
const hashOf = (box: Box | null): number => (box ? box[0] + Math.PI * box[1] + Math.E * box[2] + box[3] : 0);

const isSame = (a: Box | null, b: Box | null): boolean =>
  a && b ? a.every((value, at) => value === b[at]) : a === b;

/** Values by a feature's exact box, which is null for one with no geometry. */
export class BoxMap<Value> {
  private readonly lists = new Map<number, [Box | null, Value][]>();

  get(box: Box | null): Value | undefined {
    return this.lists.get(hashOf(box))?.find(([own]) => isSame(own, box))?.[1];
  }

  set(box: Box | null, value: Value): void {
    const others = this.lists.get(hashOf(box))?.filter(([own]) => !isSame(own, box)) ?? [];
    this.lists.set(hashOf(box), [...others, [box, value]]);
  }

  boxes(): (Box | null)[] {
    return [...this.lists.values()].flat().map(([box]) => box);
  }
}
