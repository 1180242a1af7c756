import { allocate, item, setItem } from './memory';

// Takes records down a tree of cuts to their cells. `src/jobs/dedupe/join/cells.ts` describes the tree.

/** The fields of a node. The numbers that it cuts are at `COLUMN`, `STEP` bytes apart. */
const CUT = 0;
const MARGIN = 8;
const COLUMN = 16;
const STEP = 20;
const SIDES = 24;
const NODE: i32 = 32;

/** So many records go down abreast, so that none waits for its own last step. */
const ABREAST: i32 = 512;

export function newCuts(count: i32): i32 {
  return allocate(NODE * count);
}

export function setCut(
  nodes: i32,
  number: i32,
  cut: f64,
  margin: f64,
  column: i32,
  step: i32,
  left: i32,
  right: i32,
): void {
  const node = nodes + NODE * number;
  store<f64>(node, cut, CUT);
  store<f64>(node, margin, MARGIN);
  store<i32>(node, column, COLUMN);
  store<i32>(node, step, STEP);
  store<i32>(node, left, SIDES);
  store<i32>(node, right, SIDES + 4);
}

/** Writes each record's cell, and sets its byte in `isNear` if it passes within the margin of a cut. */
export function descendCuts(nodes: i32, root: i32, count: i32, cells: i32, isNear: i32): void {
  memory.fill(isNear, 0, count);
  for (let from: i32 = 0; from < count; from += ABREAST) {
    const to = min(from + ABREAST, count);
    for (let record = from; record < to; record++) setItem(cells, record, root);
    // Its sign is set once all have arrived.
    for (let all = root; all >= 0;) {
      all = -1;
      for (let record = from; record < to; record++) {
        if (item(cells, record) < 0) continue;
        const node = nodes + NODE * item(cells, record);
        const past =
          load<f64>(load<i32>(node, COLUMN) + load<i32>(node, STEP) * record) - load<f64>(node, CUT);
        if (abs(past) <= load<f64>(node, MARGIN)) store<u8>(isNear + record, 1);
        const next = load<i32>(node + 4 * <i32>(past > 0), SIDES);
        setItem(cells, record, next);
        all &= next;
      }
    }
    for (let record = from; record < to; record++) setItem(cells, record, ~item(cells, record));
  }
}
