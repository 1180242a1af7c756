import { keysIn } from '../../../formats/json/json-keys.js';
import type { TablePlan } from '../../../table/plan.js';
import { matchRoles } from '../../../table/heading/roles.js';
import { readsSpec } from '../read/tables.js';

const { shapes } = readsSpec(false);

/** A stream's keys cannot be gathered beforehand, as a file's are. So a role that has no key yet takes one from these lines. */
export function withLateKeys(plan: TablePlan, lines: Uint8Array): TablePlan {
  const shape = shapes.find(({ name }) => name === plan.shape)!;
  // A date comes with the first time or never, and so whole objects need no search.
  const absent = Object.entries(shape.roles).filter(([role]) => !(role in plan.cells) && role !== 'date');
  if (absent.length === 0) return plan;
  const late = [...keysIn(lines, plan.dialect.newline).keys()].filter((key) => !plan.header.includes(key));
  const found = Object.entries(matchRoles(late, { ...shape, roles: Object.fromEntries(absent) }, {}).cells);
  if (found.length === 0) return plan;

  const [header, cells, idRoles] = [[...plan.header], { ...plan.cells }, { ...plan.idRoles }];
  for (const [role, at] of found) {
    cells[role] = header.push(late[at]) - 1;
    if (shape.roles[role].id) idRoles[role] = { orEmpty: true };
  }
  return {
    ...plan,
    header,
    cells,
    idRoles,
    dialect: { ...plan.dialect, width: header.length, used: Object.values(cells) },
  };
}
