import { overlay } from '../../../geo/overlay/overlay.js';
import type { Shape } from '../../../geo/overlay/shape.js';
import { shapeOf } from '../../../geo/overlay/validity.js';
import type { Patch } from './patches.js';

/** The coordinates that the remembered unions may hold together. */
const UNION_NUMBERS = 2 ** 21;

/** Features are joined before they cut, since cutting by each in turn leaves slivers along a border that they share. */
export class Unions {
  private readonly known = new Map<string, Shape>();
  private numbers = 0;

  of(features: readonly Patch<Shape>[]): Shape {
    if (features.length === 1) return features[0].prepared;
    const key = features.map(({ number }) => number).join();
    let union = this.known.get(key);
    if (union) return union;
    const half = features.length >> 1;
    union = shapeOf(overlay(this.of(features.slice(0, half)), this.of(features.slice(half)), 'union'));
    if (this.numbers > UNION_NUMBERS) {
      this.known.clear();
      this.numbers = 0;
    }
    this.numbers += union.xy.length;
    this.known.set(key, union);
    return union;
  }
}
