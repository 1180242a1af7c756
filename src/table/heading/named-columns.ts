import { inputError } from '../../errors.js';
import { listSome } from '../../wording.js';
import { columnIn } from './roles.js';

/** A column that a flag names, by its name or by its number from 1. It plays no role, but is read like one. */
export interface NamedColumn {
  readonly flag: string;
  readonly column: string;
}

/** The key under which a plan has the column's cell. */
export const roleOf = (column: string): string => `column ${column}`;

export const nameOfRole = (role: string): string => role.replace(/^column /, '');

export function findNamedColumns(
  file: string,
  header: readonly string[],
  wanted: readonly NamedColumn[],
): Record<string, number> {
  return Object.fromEntries(
    wanted.map(({ flag, column }) => {
      const cell = header.includes(column) ? header.indexOf(column) : columnIn(header, column);
      if (cell >= 0) return [roleOf(column), cell];
      throw inputError(
        `${file}: no column "${column}" for ${flag}. The columns are: ${listSome(header, 40)}.\n` +
          'Give one of these names, or a number from 1.',
      );
    }),
  );
}
