import { basename } from 'node:path';
import { type Field, fieldNamed } from '../../../formats/features/layer.js';
import { whyNoId } from '../../../table/values/ids.js';
import { formatCount, listSome, plural } from '../../../wording.js';
import type { ListedPatch } from '../clip/patches.js';
import { requireField } from '../read/input.js';
import { whyNoSharedId } from '../store/identity.js';

// What each patch is called, and which features are one patch.

const USUAL_NAMES = ['JCBH', '监测编号'];
/** These may mean anything, as an `Id` of all zeros does, so they serve only if they tell the features apart. */
const VAGUE_NAMES = ['TBBH', '图斑编号', 'patch', 'id', 'number'];

export interface IdField {
  readonly field: number;
  readonly name: string;
  readonly isVague: boolean;
}

export function idFieldOf(fields: readonly Field[], given: string | undefined): IdField | undefined {
  const name = given ?? [...USUAL_NAMES, ...VAGUE_NAMES].find((one) => fieldNamed(fields, one) >= 0);
  if (name === undefined) return undefined;
  return { field: requireField('--id', fields, name), name, isVague: !given && VAGUE_NAMES.includes(name) };
}

/** The patches' names in order, and the patch of each feature. */
export function namePatches(
  features: readonly ListedPatch[],
  files: readonly string[],
  idField: IdField | undefined,
  notes: string[],
): { names: string[]; patchOf: number[] } {
  const inFile = (source: number, name: string | number): string =>
    files.length > 1 ? `${basename(files[source])}:${name}` : String(name);
  const differ = (ids: string[]): boolean => new Set(ids).size === ids.length;
  const own = features.map(({ id }) => id);
  // Each applicant's file numbers its plots from 1.
  const ids =
    idField &&
    (idField.isVague ? [own, features.map(({ id, source }) => inFile(source, id))].find(differ) : own);
  const counts = new Map<string, number>();
  for (const id of ids ?? []) counts.set(id, (counts.get(id) ?? 0) + 1);
  const isId = (id: string): boolean =>
    counts.get(id)! > 1 ? !whyNoSharedId(id) : whyNoId(id) !== 'missing';
  const [names, known, unnamed] = [[] as string[], new Map<string, number>(), [] as string[]];
  const patchOf = features.map(({ row, source }, at) => {
    if (!ids) return names.push(inFile(source, row)) - 1;
    if (isId(ids[at])) return known.get(ids[at]) ?? known.set(ids[at], names.push(ids[at]) - 1).get(ids[at])!;
    unnamed.push(inFile(source, `#${row}`));
    return names.push(unnamed.at(-1)!) - 1;
  });
  const shared = [...known.keys()].filter((id) => counts.get(id)! > 1);
  if (!ids && features.length > 0)
    notes.push(
      `The patches have no JCBH${idField ? `, and their ${idField.name} repeats` : ''}, so each is called by its row. --id names their column.`,
    );
  if (unnamed.length > 0)
    notes.push(
      `With no ${idField!.name}, ${formatCount(unnamed.length)} of the patches are called by their row: ${listSome(unnamed, 5)}.`,
    );
  if (shared.length > 0)
    notes.push(
      `Features with the same ${idField!.name} are one patch. That holds for ${plural(shared.length, 'id')}: ${listSome(shared, 5)}.`,
    );
  return { names, patchOf };
}
