import type { PieceResult } from '../engine.js';

export interface Done<Result> {
  readonly task: number;
  readonly result?: Result;
  readonly error?: Error;
}

/**
 * Checks that each piece began where the one before it ended, and notes in `carries` what the next round must do
 * differently. Returns how many pieces come before the first that has to be run again.
 */
export function settleCarries(
  carries: Map<number, Uint8Array>,
  sourceOfPiece: readonly number[],
  pieces: readonly Done<PieceResult>[],
): number {
  let sound = pieces.length;
  let carry: Uint8Array | undefined;
  pieces.forEach(({ task, result }, at) => {
    if (Buffer.compare(carries.get(task) ?? Buffer.of(), carry ?? Buffer.of()) !== 0)
      sound = Math.min(sound, at);
    if (carry) carries.set(task, carry);
    else carries.delete(task);
    carry = sourceOfPiece[pieces[at + 1]?.task] === sourceOfPiece[task] ? result?.unfinished : undefined;
  });
  return sound;
}
