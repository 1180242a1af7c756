import { type Field, fieldNamed } from '../../../formats/features/layer.js';
import { whyNoId } from '../../../table/values/ids.js';
import { formatCount, listSome, plural } from '../../../wording.js';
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

/** `ids` has one for each feature, and `rows` its row in its file. */
export function namePatches(
  ids: readonly string[],
  rows: readonly number[],
  idField: IdField | undefined,
  notes: string[],
): { names: string[]; patchOf: number[] } {
  const counts = new Map<string, number>();
  for (const id of ids) counts.set(id, (counts.get(id) ?? 0) + 1);
  const isId = (id: string): boolean =>
    counts.get(id)! > 1 ? !whyNoSharedId(id) : whyNoId(id) !== 'missing';
  const isUsed = idField && !(idField.isVague && counts.size < ids.length);
  // Rows begin again in each file.
  const numbers = new Set(rows).size === rows.length ? rows : rows.map((_, at) => at + 1);
  const [names, known, unnamed] = [[] as string[], new Map<string, number>(), [] as string[]];
  const patchOf = ids.map((id, at) => {
    if (!isUsed) return names.push(String(numbers[at])) - 1;
    if (!isId(id)) return names.push(unnamed[unnamed.push(`#${numbers[at]}`) - 1]) - 1;
    return known.get(id) ?? known.set(id, names.push(id) - 1).get(id)!;
  });
  const shared = [...known.keys()].filter((id) => counts.get(id)! > 1);
  if (!isUsed && ids.length > 0)
    notes.push(
      'The patches have no JCBH, so each is called by its number in the input. --id names their column.',
    );
  if (unnamed.length > 0)
    notes.push(
      `With no ${idField!.name}, ${formatCount(unnamed.length)} of the patches are called by their number in the input: ${listSome(unnamed, 5)}.`,
    );
  if (shared.length > 0)
    notes.push(
      `Features with the same ${idField!.name} are one patch. That holds for ${plural(shared.length, 'id')}: ${listSome(shared, 5)}.`,
    );
  return { names, patchOf };
}
