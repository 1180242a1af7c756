import { faultOf, isGeometryFault } from '../columns/rows.js';
import { inputError } from '../errors.js';
import type { OpenContext } from '../formats/context.js';
import type { Reprojection } from '../geo/reprojection.js';
import { wrongEncoding } from '../io/encoding.js';
import { printable } from '../wording.js';
import { openTable } from './open.js';
import { withOwnEncoding } from './own-encoding.js';
import { type FirstPieces, firstPieces } from './pieces.js';
import type { OpenOptions } from './plan.js';
import { plainReader } from './reader.js';
import type { Input, TableSpec } from './spec.js';
import { explainNoId, isIdReason } from './values/ids.js';
import { readRole } from './values/numbers.js';

const MAX_SIDE_FILE_BYTES = 256e6;

/** `crs` is the main input's, and has no say. */
export type SideOptions = OpenOptions & { readonly sideCrs?: string | number };

export interface SideRow {
  /** For messages: the file and the row. */
  readonly place: string;
  /** Each role's text, empty where the file has no such column. A plain line is the first role's. */
  readonly values: Record<string, string>;
  /** For the roles that are numbers, the number or NaN. */
  readonly numbers: Record<string, number>;
  /** The file, and what it calls each role's column. */
  readonly file: string;
  readonly columns: Record<string, string>;
  /** The way from its position to WGS 84, where its system is named. */
  readonly move?: Reprojection;
}

/** Reads a small table whole. A row that cannot be read stops the run, since it would alter the answer. */
export async function readSideFile(
  context: OpenContext,
  input: Input,
  spec: TableSpec,
  options: SideOptions,
  encoding = options.encoding,
): Promise<SideRow[]> {
  const rows: SideRow[] = [];
  await visitSideFile(context, input, spec, { ...options, encoding }, (row) => rows.push(row));
  return rows;
}

/** The same, for a table of which little is kept. */
export const visitSideFile = (
  context: OpenContext,
  input: Input,
  spec: TableSpec,
  options: SideOptions,
  onRow: (row: SideRow) => void,
): Promise<void> =>
  withOwnEncoding(
    `--${spec.prefix}-encoding`,
    readRows(context, input, spec, options, onRow),
    options.encoding,
  );

async function readRows(
  context: OpenContext,
  input: Input,
  spec: TableSpec,
  { map, encoding, sheet, rawText, decimal, layer, layerFlag, planar, datumShift, sideCrs }: SideOptions,
  onRow: (row: SideRow) => void,
): Promise<void> {
  const system = { crs: sideCrs, crsFlag: `--${spec.prefix}-crs`, datumShift };
  const options = { map, encoding, sheet, rawText, decimal, layer, layerFlag, planar, ...system };
  for (const source of await openTable(context, input, spec, options)) {
    // Counted as it is read, since a pipe or an archive does not tell its size.
    const { pieces, whole } = await firstPieces(source, MAX_SIDE_FILE_BYTES);
    if (!whole)
      throw inputError(
        `${source.name}: too large for --${spec.prefix} (over 256 MB). Check that it is the right file.`,
      );
    let before = source.plan.preambleLines;
    for (const piece of pieces) before += visitRows(onRow, piece, spec, before);
  }
}

const unquoted = (line: string): string => line.trim().replace(/^"(.*)"$/, '$1');

/** Returns how many lines the piece has. */
function visitRows(
  onRow: (row: SideRow) => void,
  piece: FirstPieces['pieces'][0],
  spec: TableSpec,
  linesBefore: number,
): number {
  const [{ plan }, { name }, reader] = [piece, piece.plan, plainReader(piece)];
  const shape = spec.shapes.find((one) => one.name === plan.shape) ?? spec.shapes[0];
  const roles = Object.keys(shape.roles);
  const columns = Object.fromEntries(
    Object.entries(plan.cells).map(([role, cell]) => [role, plan.header[cell]]),
  );
  const batch = reader.rows;
  while (reader.nextWithFaults()) {
    for (let row = 0; row < batch.count; row++) {
      const fault = faultOf(batch.flags[row]);
      const place = `${name}, row ${linesBefore + batch.lines[row] + 1}`;
      if (fault === 'repeated_header') continue;
      if (fault === 'bad_encoding') throw wrongEncoding(place, plan.encoding);
      if (fault && isIdReason(fault)) {
        const { column, id } = reader.firstNoId!;
        throw inputError(explainNoId(place, column, fault, printable(id)));
      }
      // People leave the last cells off when they type such a file.
      const shortOnly = fault === 'bad_field_count' && batch.cellCounts[row] < plan.dialect.width;
      // It is then a row with empty cells for its position.
      const lacksPlace = fault === 'no_geometry' || (isGeometryFault(fault) && shape.roles.lon?.optional);
      if (fault && !shortOnly && !lacksPlace)
        throw inputError(`${place}: cannot be read (${fault}). Mend or remove the row.`);
      const cells = roles.map((role) => [role, batch.string(reader.cells(role), row)] as const);
      onRow({
        place,
        file: name,
        columns,
        move: plan.move,
        numbers: Object.fromEntries(
          cells
            .filter(([role]) => shape.roles[role].number)
            .map(([role]) => [role, readRole(plan, role, (key) => batch.string(reader.cells(key), row))]),
        ),
        values: {
          ...Object.fromEntries(cells),
          ...(plan.shape === 'lines' && { [roles[0]]: unquoted(batch.line(row)) }),
        },
      });
    }
  }
  return batch.lineCount;
}
