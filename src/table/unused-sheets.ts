import type { ReadOptions } from '../formats/context.js';
import { printable } from '../wording.js';

export const unusedSheetNotes = ({ sheet = [] }: ReadOptions, used: ReadonlySet<string>): string[] =>
  [...new Set([sheet].flat().map(String))]
    .filter((name) => !used.has(name))
    .map(
      (name) =>
        `--sheet ${printable(name)} was not used: no workbook was given for it. ` +
        "A side file's sheet takes its flag as a prefix, as in --sheet stations:Sheet2.",
    );
