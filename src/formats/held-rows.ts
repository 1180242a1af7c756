import type { Dataset } from '../engine/engine.js';
import type { RowChunks } from '../io/chunks.js';

export interface Held {
  readonly datasets: readonly Dataset[];
  /** A `SortedWriter` made them. Otherwise they are chunks of rows, by dataset and partition. */
  readonly isSorted: boolean;
}

/** Rows that a sink may read in order, or else leave with the engine, for its tasks to write. */
export type HeldRows = RowChunks & { hold(): Promise<Held> };

export const heldRows = (rows: RowChunks, hold: () => Held | Promise<Held>): HeldRows =>
  Object.assign(rows, { hold: async () => hold() });

export const isHeld = (rows: RowChunks): rows is HeldRows => 'hold' in rows;
