import { type Cells, isTyped, type Rows, type SpelledNumbers } from '../../columns/rows.js';
import { PLAIN_NUMBER } from '../../columns/spelling.js';
import { newDoubles, newInts, wasm } from '../../columns/workspace.js';
import { inputError } from '../../errors.js';
import { printable } from '../../wording.js';
import { hemisphereRole, partRoles } from './angle-columns.js';
import { type AnglePlan, signedDegrees, splitAngle, type WrittenAngle } from './angles.js';

/** Undefined where nothing shows which a file uses. */
export type DecimalMark = '.' | ',' | undefined;

/** Thousands set off by a point or a comma, which a decimal of three places also looks like. */
const GROUPED = {
  ',': /^[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$/,
  '.': /^[+-]?[1-9]\d{0,2}(\.\d{3})+(,\d+)?$/,
};
const isEitherWay = (text: string): boolean => /^[+-]?[1-9]\d{0,2}[.,]\d{3}$/.test(text);

/** A file's decimal mark, judged from its first numbers and its delimiter. */
export function planDecimals(samples: readonly string[], delimiter: number): DecimalMark {
  const shows = (mark: '.' | ','): number =>
    samples.filter(
      (text) => /[.,](?=\d+(e[+-]?\d+)?$)/i.exec(text)?.[0] === mark && !GROUPED[mark].test(text),
    ).length;
  const [points, commas] = [shows('.'), shows(',')];
  if (points !== commas) return points > commas ? '.' : ',';
  if (samples.some((text) => /^[+-]?\d+(,\d{3}){2}/.test(text))) return '.';
  return delimiter === 0x3b && samples.some((text) => /\d,\d/.test(text)) ? ',' : undefined;
}

/** A sheet's number cells are spelled with a point, whatever its text cells have. */
export function planSheetDecimals(name: string, samples: readonly string[]): DecimalMark {
  const mark = planDecimals(samples, 0);
  if (mark !== ',') return mark;
  const doubtful = samples.find((text) => text.includes('.') && isEitherWay(text));
  if (doubtful === undefined) return undefined;
  throw inputError(
    `${name}: some cells are text with a decimal comma, so ${printable(doubtful)} may be read in two ways. ` +
      'Say which mark the text has with --decimal comma or --decimal point.',
  );
}

/** A number as people write it, or NaN. `name` is the file's, for a message. */
export function readNumber(written: string, mark: DecimalMark, name: string): number {
  let text = written.normalize('NFKC').replace('−', '-').replace(/°$/, '');
  if (/^[+-]?\d{1,3}([ '’]\d{3})+([.,]\d+)?$/.test(text)) text = text.replace(/[ '’]/g, '');
  if (mark === undefined && text.includes(',') && isEitherWay(text)) {
    throw inputError(
      `${name}: nothing settles whether the comma in ${printable(written)} marks thousands or decimals. ` +
        'Say which with --decimal point or --decimal comma.',
    );
  }
  for (const group of [',', '.'] as const) {
    const setsOffThousands = isEitherWay(text) ? group !== (mark ?? '.') : GROUPED[group].test(text);
    if (setsOffThousands) text = text.replaceAll(group, '');
  }
  text = text.replace(',', '.');
  const value = PLAIN_NUMBER.test(text) ? Number(text) + 0 : NaN;
  return Number.isFinite(value) ? value : NaN;
}

/** What a file's plan says of its numbers. */
export interface NumberPlan {
  readonly name: string;
  readonly decimal: DecimalMark;
  readonly cells: Readonly<Record<string, number>>;
  /** By role, for those that are longitudes or latitudes. */
  readonly angles?: Readonly<Record<string, AnglePlan>>;
}

const asAngle = (value: number): WrittenAngle => ({
  parts: [Math.abs(value)],
  hasMinus: value < 0,
});

const partKeys = (plan: NumberPlan, role: string): string[] =>
  partRoles(role).filter((key) => key in plan.cells);

/** The number in a role's cell, or NaN. `textOf` gives the row's cell for a key of the plan's `cells`. */
export function readRole(
  plan: NumberPlan,
  role: string,
  textOf: (role: string) => string | undefined,
): number {
  const [text = '', anglePlan] = [textOf(role), plan.angles?.[role]];
  const value = readNumber(text, plan.decimal, plan.name);
  if (!anglePlan) return value;
  const parts = partKeys(plan, role)
    .flatMap((key) => textOf(key) ?? [])
    .map((part) => readNumber(part, plan.decimal, plan.name));
  let angle = Number.isNaN(value) ? splitAngle(text) : asAngle(value);
  if (angle && parts.length > 0) {
    if (!parts.every((part) => part >= 0)) return NaN;
    // The number 0 has lost the sign of -0.
    angle = { ...angle, parts: [...angle.parts, ...parts], hasMinus: /^[-−]/.test(text) };
  }
  const beside = hemisphereRole(role) in plan.cells ? textOf(hemisphereRole(role)) : undefined;
  return angle ? signedDegrees(angle, anglePlan, beside) : NaN;
}

/** Fills `values` from the cells that are plain decimals, and NaN. Returns 0 if none is NaN. */
export function parsePlainNumbers(
  rows: Rows,
  cells: Cells,
  mark: DecimalMark,
  values: Float64Array,
  spelledEnds?: Int32Array,
): number {
  if (isTyped(cells)) {
    cells.read(values);
    spelledEnds?.fill(0);
    return Number(!wasm.areBetween(values.byteOffset, rows.count, -Infinity, Infinity));
  }
  return wasm.parseNumbers(
    cells.starts.byteOffset,
    cells.ends.byteOffset,
    rows.count,
    (mark ?? '.').charCodeAt(0),
    values.byteOffset,
    spelledEnds?.byteOffset ?? 0,
  );
}

/** A column of numbers. */
export class NumberColumn {
  /** For each row of the batch, its number or NaN. */
  readonly values: Float64Array;
  private spelledEnds?: Int32Array;

  constructor(
    private readonly rows: Rows,
    readonly cells: Cells,
    private readonly plan: NumberPlan,
    private readonly role = '',
  ) {
    this.values = newDoubles(rows.capacity);
  }

  /** For writing the values out again unchanged. Ask before reading. */
  spelled(): SpelledNumbers {
    this.spelledEnds ??= newInts(this.rows.capacity);
    return { numbers: this.values, starts: this.cells.starts, ends: this.spelledEnds };
  }

  read(): void {
    const { rows, cells, values, plan, role } = this;
    const unread = parsePlainNumbers(rows, cells, plan.decimal, values, this.spelledEnds);
    const angle = plan.angles?.[role];
    const side = plan.cells[hemisphereRole(role)] as number | undefined;
    const hasParts = partKeys(plan, role).length > 0;
    const isAltered = angle && (hasParts || side !== undefined || angle.isNegative || angle.packedParts > 0);
    if (unread === 0 && !isAltered) return;
    if (isAltered) this.spelledEnds?.fill(0);
    const hemispheres = rows.cells(side);
    for (let row = 0; row < rows.count; row++) {
      if (!hasParts && !Number.isNaN(values[row])) {
        if (!isAltered) continue;
        const beside = side === undefined ? undefined : rows.string(hemispheres, row);
        values[row] = signedDegrees(asAngle(values[row]), angle, beside);
      } else if (cells.starts[row] < cells.ends[row])
        values[row] = readRole(plan, role, (key) =>
          rows.string(key === role ? cells : rows.cells(plan.cells[key]), row),
        );
    }
  }
}
