import { unpackEach } from '../columns/block.js';
import { kernel } from '../engine/engine.js';
import { type PieceIndex, type RejectBlock, REJECTS } from '../table/rejects.js';

const EXAMPLES_EACH = 3;
const LONGEST_TEXT = 300;

type Placed = Example & { readonly piece: number };

const inOrder = (a: Placed, b: Placed): number => a.piece - b.piece || a.row - b.row;

/** The first rows of each reason, of these and of those that are kept already. */
function keepFirst(kept: Map<string, Placed[]>, example: Placed): void {
  const { reason } = example;
  kept.set(reason, [...(kept.get(reason) ?? []), example].sort(inOrder).slice(0, EXAMPLES_EACH));
}

export const pickExamples = kernel<PieceIndex, Placed[]>(
  import.meta.url,
  'pickExamples',
  (pieces) => (task) => {
    const kept = new Map<string, Placed[]>();
    for (const block of unpackEach<RejectBlock>(task.blocks(REJECTS))) {
      const [{ reasons, lines, texts }, names] = [block, block.reasonNames.strings()];
      for (let i = 0; i < texts.count; i++) {
        const [reason, piece] = [names[reasons[i]], block.pieces[i]];
        const row = pieces.firstRowOfPiece[piece] + lines[i];
        const last = kept.get(reason)?.at(EXAMPLES_EACH - 1);
        if (last && (piece - last.piece || row - last.row) > 0) continue;
        keepFirst(kept, {
          file: pieces.files[pieces.fileOfPiece[piece]],
          piece,
          row,
          reason,
          text: texts.string(i).slice(0, LONGEST_TEXT),
        });
      }
    }
    return [...kept.values()].flat();
  },
);

export function firstExamples(results: readonly Placed[][]): Example[] {
  const kept = new Map<string, Placed[]>();
  for (const example of results.flat().sort(inOrder)) keepFirst(kept, example);
  return [...kept.values()].flat();
}

export interface Example {
  readonly file: string;
  readonly row: number;
  readonly reason: string;
  readonly text: string;
}
