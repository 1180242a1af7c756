import type { OutputColumn } from '../../../formats/encode/encoder.js';
import { type NamedColumn, roleOf } from '../../../table/heading/named-columns.js';
import type { Source } from '../../../table/plan.js';
import { listOf } from '../../../command/units.js';
import type { TracesConvertOptions } from '../specs.js';

export const keptColumns = ({ keep }: TracesConvertOptions): NamedColumn[] =>
  listOf(keep).map((column) => ({ flag: '--keep', column }));

/** Adds the kept columns under the input's names for them, with `_input` after one that is taken, also by the columns that will follow. */
export function withKept(
  own: OutputColumn[],
  kept: readonly NamedColumn[],
  source?: Source,
  following: OutputColumn[] = [],
): OutputColumn[] {
  const columns = [...own];
  for (const { column } of kept) {
    let name = source?.plan.header[source.plan.cells[roleOf(column)]] || column;
    while ([...columns, ...following].some((other) => other.name.toLowerCase() === name.toLowerCase()))
      name += '_input';
    columns.push({ name, type: 'text', isCarried: true });
  }
  return columns;
}
