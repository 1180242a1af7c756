import { utf8 } from '../../columns/bytes.js';
import { type Cells, faultOf, FAULTS, type Rows } from '../../columns/rows.js';
import { CellDictionary, copyIn, newBytes, newInts, wasm } from '../../columns/workspace.js';
import { ID_WORDS, type IdEvidence, type IdFault, type IdReason, whyNoId } from './ids.js';

/** How the cells of one role are checked. */
export interface IdPlan extends IdEvidence {
  /** A cell that is no id is emptied, and its row is not rejected. */
  readonly orEmpty?: boolean;
  /** The same for placeholders alone. */
  readonly orNone?: boolean;
}

let knowsWords = false;

function teachWords(): void {
  for (const word of ID_WORDS) {
    const { byteOffset, length } = copyIn(utf8(word));
    wasm.addIdWord(byteOffset, length);
  }
  knowsWords = true;
}

/** Sets `doubtful` for the cells that may be no ids, and says if any is. It takes fractions of zero off `ends`. */
export function screenIds(
  { starts, ends }: Cells,
  count: number,
  doubtful: Uint8Array,
  isCut = false,
): boolean {
  if (!knowsWords) teachWords();
  return Boolean(wasm.screenIds(starts.byteOffset, ends.byteOffset, doubtful.byteOffset, count, isCut));
}

/** Applies `whyNoId` to a column. `assembly/ids.ts` passes most cells, and each other text is judged once. */
export class IdColumn {
  /** The first id that has cost a row. */
  firstFault?: { reason: IdReason; id: string; line: number };
  private readonly doubtful: Uint8Array;
  private readonly codes: Int32Array;
  private readonly texts = new CellDictionary();
  private readonly faults: (IdFault | undefined)[] = [];

  constructor(
    private readonly rows: Rows,
    private readonly cells: Cells,
    private readonly plan: IdPlan,
  ) {
    if (!knowsWords) teachWords();
    [this.doubtful, this.codes] = [newBytes(rows.capacity), newInts(rows.capacity)];
  }

  /** Takes off fractions of zero, empties the cells that hold no value, and flags the rows of other faults. */
  check(): void {
    const { rows, cells, doubtful, codes, faults, plan } = this;
    const { starts, ends } = cells;
    if (!screenIds(cells, rows.count, doubtful, plan.isCut)) return;
    rows.intern(cells, this.texts, doubtful, codes);
    this.texts.explain(faults, (text) => whyNoId(text, plan));
    for (let row = 0; row < rows.count; row++) {
      const fault = doubtful[row] === 1 ? faults[codes[row]] : undefined;
      if (fault === undefined) continue;
      if (fault === 'missing' || plan.orEmpty || (plan.orNone && fault === 'placeholder_id'))
        ends[row] = starts[row];
      else if (rows.flags[row] === 0 || !faultOf(rows.flags[row])) {
        rows.flags[row] |= FAULTS[fault];
        this.firstFault ??= { reason: fault, id: rows.string(cells, row), line: rows.lines[row] };
      }
    }
  }
}
