import { sum } from '../../../columns/sort.js';
import { columnsOf, type Spec } from '../../../command/spec.js';
import type { Kernel, MapOptions } from '../../../engine/engine.js';
import { usageError } from '../../../errors.js';
import type { OutputColumn } from '../../../formats/encode/encoder.js';
import { isOnEarth } from '../../../geo/distance.js';
import { inSystem, type OutputSystem, outputSystemOf } from '../../../run/output-system.js';
import type { Run } from '../../../run/run.js';
import { type NamedColumn, roleOf } from '../../../table/heading/named-columns.js';
import { checkMap } from '../../../table/heading/roles.js';
import { inNotedZone, openTable } from '../../../table/open.js';
import { areSeconds, type Source } from '../../../table/plan.js';
import type { TablePiece } from '../../../table/reader.js';
import type { Scan } from '../../../table/scan.js';
import type { Input, TableSpec } from '../../../table/spec.js';
import { parsePeriod, requireTimesOfDay, settleZone } from '../../../table/time/settle.js';
import { checkDegrees, mergePositions, requireMetres } from '../../../table/values/degrees.js';
import { plural } from '../../../wording.js';
import type { TracesOptions } from '../specs.js';
import { firstPositions, positionColumns, settleCoordinates } from './coordinates.js';
import { factsOf, withVehicleCells } from './file-facts.js';
import type { ReadFixesParams, ReadFixesResult } from './fix-reader.js';
import { requireNoHiddenVehicles } from './hidden-vehicles.js';
import { noteLayoutSystem, withLayoutFacts } from './layout-facts.js';
import { type Box, parseFilters } from './options.js';
import { settleSpeedUnits } from './speed-unit.js';
import { SPLIT, type SplitKind, type SplitOptions, withSplitCells } from './split-column.js';
import { FIXES } from './tables.js';

/** An input whose files are understood, but not yet read. */
export interface OpenedFixes {
  readonly sources: Source[];
  readonly params: ReadFixesParams;
  readonly timezone?: string;
  /** Whether `x` and `y` may yet turn out to be degrees. */
  readonly inDoubt: boolean;
  /** A file whose vehicles were taken from a column named just `id`, which may number the rows. */
  readonly withBareId?: string;
  /** How times are written. */
  readonly timeType: 'time' | 'seconds';
  readonly shown: OutputSystem;
  /** Of the last carried column, if it cuts trips. */
  readonly split?: SplitKind;
}

interface Needs {
  /** Columns to carry along. */
  readonly named?: readonly NamedColumn[];
  readonly needsSpeeds?: boolean;
  /** Of a command that cuts trips. */
  readonly split?: SplitOptions;
  /** Those whose roles `--map` may name too. */
  readonly sideTables?: readonly TableSpec[];
}

/** So many rows with impossible positions at the start of a file stop the run before it is read. */
const ROWS_TO_JUDGE_EARLY = 100;

function checkBox(box: Box | undefined, planar: boolean): void {
  if (!box || (planar ? box[0] <= box[2] : isOnEarth(box[0], box[1]) && isOnEarth(box[2], box[3]))) return;
  throw usageError(
    `--bbox ${box.join()}: give ${planar ? 'least x, least y, greatest x, greatest y' : 'west,south,east,north in degrees, longitude first'}.`,
  );
}

export async function openFixes(
  run: Run,
  input: Input,
  options: TracesOptions,
  { named = [], needsSpeeds = false, split, sideTables = [] }: Needs,
): Promise<OpenedFixes> {
  const filters = parseFilters(options);
  parsePeriod({ ...options, from: undefined, to: undefined });
  checkMap([FIXES, ...sideTables], options.map);
  const splitOn = split?.splitOn === undefined ? [] : [{ flag: '--split-on', column: String(split.splitOn) }];
  const { sources: opened, timezone } = inNotedZone(
    (await openTable(run, input, FIXES, { ...options, named: [...named, ...splitOn] })).map(withLayoutFacts),
    options.timezone,
  );
  const { sources, kind } = split ? withSplitCells(opened, split) : { sources: opened, kind: undefined };
  if ((options.crs ?? options.layout) === undefined) noteLayoutSystem(sources, run.notes);
  const inSeconds = areSeconds(sources);
  const { planar, inDoubt } = settleCoordinates(sources, options.planar);
  checkBox(filters.box, planar && !inDoubt);
  for (const source of planar ? [] : sources.slice(0, 1)) {
    const first = firstPositions(source);
    if (first.onEarth === 0 && first.swapped + first.beyond >= ROWS_TO_JUDGE_EARLY)
      checkDegrees(positionColumns(source), first);
  }
  const files = factsOf(sources, options, needsSpeeds, run.notes);
  const params: ReadFixesParams = {
    period: parsePeriod({ ...options, timezone }, inSeconds),
    listRejects: run.listRejects,
    planar,
    filters,
    files,
    carried: [...named.map(({ column }) => roleOf(column)), ...(kind ? [SPLIT] : [])],
  };
  const toRead = sources.map((source, at) => withVehicleCells(source, files[at]));
  return {
    ...(await settleSpeedUnits(toRead, params)),
    timezone,
    withBareId:
      options.map?.vehicle === undefined
        ? sources.find(({ plan }) => /^id$/i.test(plan.header[plan.cells.vehicle]))?.name
        : undefined,
    inDoubt,
    shown: outputSystemOf(options, planar),
    split: kind,
    timeType: inSeconds ? 'seconds' : 'time',
  };
}

/** The columns that a spec declares, with times as this input has them, and positions as they are written. */
export const columnsFor = ({ timeType, shown }: OpenedFixes, spec: Pick<Spec, 'columns'>): OutputColumn[] =>
  inSystem(columnsOf(spec, timeType), shown);

/** Runs a kernel that is built on `FixReader`, and checks what only the whole input can show. */
export async function scanFixes<Params, Result extends ReadFixesResult>(
  run: Run,
  { sources, params, timezone, inDoubt }: OpenedFixes,
  kernel: Kernel<ReadFixesParams & Params, Result, TablePiece>,
  more: Params,
  drain?: MapOptions<Result>['drain'],
): Promise<{ scan: Scan<Result>; zone?: string }> {
  const scan = await run.scan(kernel, { ...params, ...more }, sources, drain);
  if (sources.length === 0) return { scan };
  const positions = mergePositions(scan.results.map((result) => result.positions));
  const faulty = scan.results.find(({ positions: { swapped, beyond } }) => swapped + beyond > 0);
  const columns = positionColumns(sources[faulty?.source ?? 0]);
  if (inDoubt) requireMetres(columns, positions);
  if (!params.planar) run.notes.push(...checkDegrees(columns, positions));
  requireTimesOfDay(sources[0].name, scan.times);
  requireNoHiddenVehicles(sources, params.files, scan.results);
  const badSpeeds = sum(scan.results.map((result) => result.badSpeeds));
  if (badSpeeds > 0) run.notes.push(`Left ${plural(badSpeeds, 'speed')} empty, for not being a number.`);
  return { scan, zone: settleZone(scan.times, params.period, timezone) };
}

/** Why no fix is left. */
export function whyNoFixes({ ledger }: Run): string {
  const [reason] =
    Object.entries(ledger.rejected)
      .sort((a, b) => b[1] - a[1])
      .at(0) ?? [];
  if (reason === undefined) return 'the input has no fixes.';
  return reason === 'filtered'
    ? 'the filters (--moving, --vehicles, --bbox, --from, --to) left out every usable fix.'
    : `every row was rejected, most as ${reason}. --rejects lists them.`;
}
