import { pack, unpackEach } from '../../../columns/block.js';
import { bytesOf } from '../../../columns/bytes.js';
import { IntList } from '../../../columns/lists.js';
import { kernel } from '../../../engine/engine.js';
import { copyIn, newBytes, newInts, wasm } from '../../../columns/workspace.js';
import { type Cuts, marginOf } from './cells.js';
import { contentHashes, divideRecords, type Records } from '../read/records.js';
import { type Rule, strideOf } from './rule.js';

export interface ScatterParams {
  readonly rule: Rule;
  readonly cuts: Cuts;
  readonly firstRowOfPiece: readonly number[];
  /** The records of a second source are guests wherever they might meet one of the first. */
  readonly onlyGuests: boolean;
}

/** Finds the cells of one piece's records. */
class Router {
  readonly guests = new IntList();
  readonly guestCells = new IntList();
  private readonly axes: Int32Array;
  private readonly sides: Int32Array;
  private readonly cuts: Float64Array;
  private readonly margins: Float64Array;
  private readonly stride: number;
  private readonly values: Float64Array;
  private readonly hashes: Int32Array;

  constructor({ rule, cuts }: ScatterParams, records: Records) {
    [this.axes, this.sides] = [Int32Array.from(cuts.axes), Int32Array.from(cuts.sides)];
    this.cuts = Float64Array.from(cuts.values);
    this.margins = Float64Array.from(cuts.axes, (axis) => marginOf(rule, axis));
    [this.stride, this.values] = [strideOf(rule), records.values];
    this.hashes = cuts.axes.includes(this.stride) ? contentHashes(rule, records) : new Int32Array(0);
  }

  /** Makes a record a guest in all the cells below a node that are within the margin. */
  invite(record: number, node: number): void {
    if (node < 0) {
      this.guests.push(record);
      return this.guestCells.push(~node);
    }
    const past = this.pastCut(record, node);
    if (past <= this.margins[node]) this.invite(record, this.sides[2 * node]);
    if (past >= -this.margins[node]) this.invite(record, this.sides[2 * node + 1]);
  }

  /** Makes a record a guest in the cells before its own that are within the margin. */
  inviteEarlier(record: number, root: number): void {
    for (let node = root; node >= 0;) {
      const past = this.pastCut(record, node);
      if (past > 0 && past <= this.margins[node]) this.invite(record, this.sides[2 * node]);
      node = this.sides[2 * node + Number(past > 0)];
    }
  }

  /** Each record's own cell, and whether it passes near a cut, in the workspace. */
  descend(root: number, count: number): { cells: Int32Array; isNear: Uint8Array } {
    const { axes, sides, cuts, margins, stride } = this;
    wasm.reset();
    const values = copyIn(bytesOf(this.values)).byteOffset;
    const hashes = copyIn(bytesOf(new Float64Array(this.hashes))).byteOffset;
    const [nodes, cells, isNear] = [wasm.newCuts(axes.length), newInts(count), newBytes(count)];
    axes.forEach((axis, node) => {
      const column = axis < stride ? [values + 8 * axis, 8 * stride] : [hashes, 8];
      wasm.setCut(nodes, node, cuts[node], margins[node], ...column, sides[2 * node], sides[2 * node + 1]);
    });
    wasm.descendCuts(nodes, root, count, cells.byteOffset, isNear.byteOffset);
    return { cells, isNear };
  }

  private pastCut(record: number, node: number): number {
    const axis = this.axes[node];
    return (
      (axis < this.stride ? this.values[this.stride * record + axis] : this.hashes[record]) - this.cuts[node]
    );
  }
}

export const scatterRecords = kernel<ScatterParams>(import.meta.url, 'scatterRecords', (params) => (task) => {
  const { rule, cuts, firstRowOfPiece, onlyGuests } = params;
  const [records] = unpackEach<Records>(task.blocks('records'));
  const [router, count] = [new Router(params, records), records.rows.length];
  if (onlyGuests) for (let record = 0; record < count; record++) router.invite(record, cuts.root);
  const { cells: ownCells, isNear } = router.descend(cuts.root, onlyGuests ? 0 : count);
  if (!rule.across)
    for (let record = isNear.indexOf(1); record >= 0; record = isNear.indexOf(1, record + 1))
      router.inviteEarlier(record, cuts.root);

  const firstRow = firstRowOfPiece[task.partition];
  const send = (output: string, cells: Int32Array, chosen?: Int32Array): void => {
    const parts = divideRecords(rule, records, firstRow, cells, cuts.axes.length + 1, chosen);
    for (const [cell, part] of parts) task.emit(output, cell, pack<Records>(part));
  };
  send('own', ownCells);
  send('guests', router.guestCells.contents(), router.guests.contents());
});
