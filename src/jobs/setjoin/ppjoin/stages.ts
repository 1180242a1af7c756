import { pack, unpack, unpackEach } from '../../../columns/block.js';
import type { Texts } from '../../../columns/texts.js';
import { kernel } from '../../../engine/engine.js';
import type { RowFormat } from '../../../formats/encode/encoder.js';
import { SortedWriter } from '../../../formats/encode/sorted.js';
import { Bounds, type Criterion, similarity } from '../measure.js';
import { PPJoin, type ProbeOptions } from './ppjoin.js';
import { buildSelfIndex, type SelfIndex } from './self-index.js';
import type { Sets } from './sets.js';
import type { Side } from '../read/vocabulary.js';

export interface JoinParams extends ProbeOptions {
  readonly criterion: Criterion;
}

export const indexSets = kernel<JoinParams>(
  import.meta.url,
  'indexSets',
  ({ criterion, selfJoin }) =>
    (task) => {
      const parts = [...unpackEach<Sets>(task.blocks('sets'))];
      task.emit('index', 0, pack<SelfIndex>(buildSelfIndex(parts, new Bounds(criterion), selfJoin)));
    },
);

export interface ProbeParams extends JoinParams {
  readonly format: RowFormat;
  /** Whether each side's ids are line numbers. */
  readonly numbered: Record<Side, boolean>;
}

export const probeSets = kernel<ProbeParams, { candidates: number; pairs: number }>(
  import.meta.url,
  'probeSets',
  (params, broadcast) => {
    const { criterion, selfJoin, format, numbered } = params;
    const index = unpack<SelfIndex>(broadcast('index')[0]);
    const join = new PPJoin(index, new Bounds(criterion), params);
    const isBefore = (a: Texts, idA: number, b: Texts, idB: number): boolean =>
      ((numbered.left ? a.byteLength(idA) - b.byteLength(idB) : 0) || a.compare(idA, b, idB)) < 0;

    return (task) => {
      const [sets] = unpackEach<Sets>(task.blocks('sets'));
      const writer = new SortedWriter(task, format);
      let pairs = 0;
      const writeId = (isNumber: boolean, ids: Texts, id: number): void => {
        if (isNumber) {
          writer.key.digits(ids, id);
          writer.row.digits(ids, id);
        } else {
          writer.key.text(ids, id);
          writer.row.text(ids, id);
        }
      };
      const writePair = (a: Texts, idA: number, b: Texts, idB: number, value: number): void => {
        writeId(numbered.left, a, idA);
        writeId(numbered.right, b, idB);
        writer.row.decimal(value, 6).end();
        writer.add();
        pairs++;
      };
      const writeMembers = (set: number, other: number, shared: number, itself: boolean): void => {
        const value = similarity(criterion.measure, shared, sets.sizes[set], index.sizes[other]);
        for (let a = sets.members[set]; a < sets.members[set + 1]; a++) {
          for (let b = index.members[other]; b < index.members[other + 1]; b++) {
            if (!selfJoin || isBefore(sets.ids, a, index.ids, b)) writePair(sets.ids, a, index.ids, b, value);
            else if (!itself) writePair(index.ids, b, sets.ids, a, value);
          }
        }
      };
      join.candidates = 0;
      join.probeAll(sets, writeMembers);
      writer.close();
      return { candidates: join.candidates, pairs };
    };
  },
);
