import type { Box } from '../../../geo/geometry.js';
import { liesElsewhere, whyNoSharedId } from './identity.js';

// Which of the features that share an id stay. `sources` has the source of each piece.

/**
 * The label of a checked record. A feature that was in the store has row 0. `former` is the id that format 1 had
 * for it, if that is another: it knew no Z or M, and took `7.0` and `7` for two ids.
 */
export type Label = [
  piece: number,
  row: number,
  serial: number,
  box: Box | null,
  id: string | null,
  former?: string,
];

/** The features that give way to one elsewhere: from another source, and from their own. */
export interface Displaced {
  byOther: number;
  byOwn: number;
  example?: string;
}

/** Why a feature is left out, if it is. `replaced` is for one of the store. */
type Judge = (label: Label) => string | undefined;

/** The last feature of each id stays. Blocks come in the order of the input. */
export function judgeByIds(labels: Iterable<Label>, sources: readonly number[], displaced: Displaced): Judge {
  const [latest, faults] = [new Map<string, Label>(), new Map<string, string | undefined>()];
  for (const label of labels) {
    const [piece, row, , , id] = label;
    if (id === null || row === 0) continue;
    const before = latest.get(id);
    if (before && sources[before[0]] === sources[piece]) faults.set(id, whyNoSharedId(id));
    latest.set(id, label);
  }
  return ([piece, row, serial, box, id]) => {
    const last = id === null ? undefined : latest.get(id);
    if (!last) return undefined;
    const fault = faults.get(id!);
    if (fault) return row === 0 ? undefined : fault;
    const [lastPiece, , lastSerial, lastBox] = last;
    if (piece === lastPiece && serial === lastSerial) return undefined;
    if (liesElsewhere(box, lastBox)) {
      displaced[sources[piece] === sources[lastPiece] ? 'byOwn' : 'byOther']++;
      displaced.example ??= id!;
    }
    return row === 0 ? 'replaced' : 'duplicate_id';
  };
}

/** Features that are alike in everything stay as often as the source that has most of them has them. */
export function judgeByContent(labels: Iterable<Label>, sources: readonly number[]): Judge {
  /** For each id, the file that has most features of it, and how many those are. */
  const fullest = new Map<string, { source: number; count: number }>();
  const current = new Map<string, number>();
  /** How many features with Z or M there are for each flat one. */
  const raised = new Map<string, number>();
  let source = -1;
  for (const [piece, row, , , id, former] of labels) {
    if (row === 0) continue;
    if (source !== sources[piece]) current.clear();
    source = sources[piece];
    const count = (current.get(id!) ?? 0) + 1;
    current.set(id!, count);
    if (count <= (fullest.get(id!)?.count ?? 0)) continue;
    fullest.set(id!, { source, count });
    if (former) raised.set(former, (raised.get(former) ?? 0) + 1);
  }
  return ([piece, row, , , id]) => {
    const loaded = fullest.get(id!);
    if (row > 0) return loaded!.source === sources[piece] ? undefined : 'duplicate';
    if (loaded && loaded.count-- > 0) return 'replaced';
    const left = raised.get(id!) ?? 0;
    if (left === 0) return undefined;
    raised.set(id!, left - 1);
    return 'replaced';
  };
}
