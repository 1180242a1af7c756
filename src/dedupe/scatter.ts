import { pack, unpackEach } from '../columns/block.js';
import { IntList } from '../columns/lists.js';
import { kernel } from '../engine/engine.js';
import { type Cuts, marginOf } from './cells.js';
import { contentHashes, divideRecords, type Records } from './records.js';
import { type Rule, strideOf } from './rule.js';

export interface ScatterParams {
  readonly rule: Rule;
  readonly cuts: Cuts;
  readonly firstRowOfPiece: readonly number[];
  /** The records of a second source are guests wherever they might meet one of the first. */
  readonly onlyGuests: boolean;
}

/** So many records go down the cuts abreast, so that none waits for its own last step. */
const ABREAST = 512;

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

  /** Takes `nodes[from .. to]` down to the records' own cells, and marks those that pass near a cut. */
  descend(nodes: Int32Array, isNear: Uint8Array, from: number, to: number): void {
    const { axes, sides, cuts, margins, stride, values, hashes } = this;
    for (let moving = true; moving;) {
      moving = false;
      for (let record = from; record < to; record++) {
        const node = nodes[record];
        if (node < 0) continue;
        const past =
          (axes[node] < stride ? values[stride * record + axes[node]] : hashes[record]) - cuts[node];
        if (Math.abs(past) <= margins[node]) isNear[record] = 1;
        nodes[record] = sides[2 * node + +(past > 0)];
        moving = true;
      }
    }
    for (let record = from; record < to; record++) nodes[record] = ~nodes[record];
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
  const ownCells = new Int32Array(onlyGuests ? 0 : count).fill(cuts.root);
  if (onlyGuests) for (let record = 0; record < count; record++) router.invite(record, cuts.root);
  const isNear = new Uint8Array(ownCells.length);
  for (let from = 0; from < ownCells.length; from += ABREAST)
    router.descend(ownCells, isNear, from, Math.min(count, from + ABREAST));
  if (!rule.across)
    for (let record = isNear.indexOf(1); record >= 0; record = isNear.indexOf(1, record + 1))
      router.inviteEarlier(record, cuts.root);

  const send = (output: string, cells: Int32Array, chosen?: Int32Array): void => {
    const parts = divideRecords(
      rule,
      records,
      firstRowOfPiece[task.partition],
      cells,
      cuts.axes.length + 1,
      chosen,
    );
    for (const [cell, part] of parts) task.emit(output, cell, pack<Records>(part));
  };
  send('own', ownCells);
  send('guests', router.guestCells.contents(), router.guests.contents());
});
