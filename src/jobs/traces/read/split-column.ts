import { foldName } from '../../../columns/spelling.js';
import { inputError } from '../../../errors.js';
import { roleOf } from '../../../table/heading/named-columns.js';
import type { Source, TablePlan } from '../../../table/plan.js';
import { withoutZeroFraction } from '../../../table/values/ids.js';
import { listSome } from '../../../wording.js';
import { LAYOUTS } from './layouts.js';

// The column whose changes cut trips: the user's, a taxi's status, or a layout's own ids of trips.

/** Its key among a plan's cells. */
export const SPLIT = 'split';

export interface SplitOptions {
  readonly splitOn?: string | number;
  readonly occupied?: boolean;
}

/** `trips` are whole already, as a platform's orders are. A `status` says whether a taxi has a passenger. */
export type SplitKind = 'trips' | 'status' | 'other';

const STATUS_NAMES = [
  ...['occupied', 'is_occupied', 'occupancy', 'open_status', 'has_passenger', 'passenger', 'hired', 'loaded'],
  ...['载客状态', '是否载客', '载客', '空重状态', '空重车状态', '营运状态', '运营状态'],
  ...['taxi_status', 'status', 'state', '车辆状态', '状态'],
].map(foldName);

/** 1 with a passenger, 0 without, and NaN for any other word. */
export function occupancyOf(word: string): number {
  const folded = withoutZeroFraction(word.trim()).toLowerCase();
  if (/^(1|true|t|yes|y|occupied|hired|busy|loaded|是|载客|重车|有客|重)$/.test(folded)) return 1;
  return /^(0|false|f|no|n|vacant|free|empty|idle|否|空车|空载|空驶|无客|空)$/.test(folded) ? 0 : NaN;
}

const cellNamed = ({ header }: TablePlan, names: readonly string[]): number | undefined =>
  names.map((name) => header.map(foldName).indexOf(foldName(name))).find((cell) => cell >= 0);

export const statusCell = (plan: TablePlan): number | undefined => cellNamed(plan, STATUS_NAMES);

const tripsCell = (plan: TablePlan): number | undefined =>
  cellNamed(plan, LAYOUTS[plan.layout ?? '']?.trips ?? []);

function splitCell(plan: TablePlan, { splitOn, occupied }: SplitOptions): number | undefined {
  if (splitOn !== undefined) return plan.cells[roleOf(String(splitOn))];
  if (!occupied) return tripsCell(plan);
  const cell = statusCell(plan);
  if (cell !== undefined) return cell;
  throw inputError(
    `${plan.name}: --occupied needs the taxi's status. Name its column with --split-on. The columns are: ${listSome(plan.header, 40)}.`,
  );
}

/** The files with that column among their cells, if any has one. */
export function withSplitCells(
  given: Source[],
  options: SplitOptions,
): { sources: Source[]; kind?: SplitKind } {
  const cells = given.map(({ plan }) => splitCell(plan, options));
  const first = cells.findIndex((cell) => cell !== undefined);
  if (first < 0) return { sources: given };
  const sources = given.map((source, at) => {
    const [{ plan }, cell] = [source, cells[at]];
    if (cell === undefined) return source;
    const used = cell < plan.dialect.width ? [...plan.dialect.used, cell] : plan.dialect.used;
    return {
      ...source,
      plan: { ...plan, cells: { ...plan.cells, [SPLIT]: cell }, dialect: { ...plan.dialect, used } },
    };
  });
  const { plan } = sources[first];
  const isStatus = options.occupied === true || STATUS_NAMES.includes(foldName(plan.header[cells[first]!]));
  return { sources, kind: isStatus ? 'status' : cells[first] === tripsCell(plan) ? 'trips' : 'other' };
}
