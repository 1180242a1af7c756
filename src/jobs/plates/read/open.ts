import { compareText } from '../../../columns/bytes.js';
import type { Kernel } from '../../../engine/engine.js';
import { inputError } from '../../../errors.js';
import type { Run } from '../../../run/run.js';
import { checkMap } from '../../../table/heading/roles.js';
import { inNotedZone, openTable } from '../../../table/open.js';
import { areSeconds, type Source } from '../../../table/plan.js';
import type { TablePiece } from '../../../table/reader.js';
import type { Scan } from '../../../table/scan.js';
import type { Input } from '../../../table/spec.js';
import { parsePeriod, requireTimesOfDay, settleZone } from '../../../table/time/settle.js';
import {
  checkDegrees,
  isNamedInMetres,
  mergePositions,
  type PositionColumns,
  requireMetres,
} from '../../../table/values/degrees.js';
import { formatCount, listSome, plural } from '../../../wording.js';
import type { TimeType } from '../conflict-rows.js';
import { MAX_CAMERAS, type Roads } from '../network.js';
import type { RoadOptions } from '../specs.js';
import type { ReadPlatesParams, ReadPlatesResult } from './plate-reader.js';
import { MAX_TYPES } from './plate.js';
import { numbererOf, readRoads, tooManyCameras } from './roads.js';
import { CAMERAS, POSITION_ROLES, readsSpec, SECTIONS } from './tables.js';

/** What the files of reads and the side files settle between them. */
export interface Setting {
  readonly roads: Roads;
  readonly params: ReadPlatesParams;
  readonly timeType: TimeType;
  readonly hasPositions: boolean;
  /** Whether `x` and `y` may yet turn out to be degrees. */
  readonly inDoubt: boolean;
}

export interface OpenedReads extends Setting {
  readonly sources: Source[];
  readonly timezone?: string;
}

export function checkOptions(options: RoadOptions): void {
  parsePeriod({ ...options, from: undefined, to: undefined });
  checkMap([readsSpec(options.cameras !== undefined), CAMERAS, SECTIONS], options.map);
}

export function positionColumns({ name, plan }: Source): PositionColumns {
  const [x, y] = POSITION_ROLES[plan.shape]!.map((role) =>
    plan.header[plan.cells[role]].replace(/^column_/, ''),
  );
  return { file: name, x, y };
}

export function settle(
  sources: readonly Source[],
  sideRoads: Roads,
  options: RoadOptions,
  listRejects: boolean,
): Setting {
  const shape = sources.at(0)?.plan.shape ?? 'camera';
  const other = sources.find(({ plan }) => plan.shape !== shape);
  if (other) {
    throw inputError(
      `${sources[0].name} and ${other.name} do not give positions in the same way. Give them the same columns, or add --cameras.`,
    );
  }
  const hasPositions = shape !== 'camera';
  const isPlaced = options.crs !== undefined;
  if (isPlaced && !hasPositions && sources.length > 0)
    throw inputError(
      `${sources[0].name}: --crs names the system of the reads' own positions, and none are used. For the cameras', give --cameras-crs.`,
    );
  const planar = hasPositions ? !isPlaced && (options.planar || shape === 'plane') : sideRoads.planar;
  const inSeconds = areSeconds(sources);
  const hasSideFile = (options.cameras ?? options.sections) !== undefined;
  const saysMetres = (source: Source): boolean =>
    source.plan.layout === 'paper' || isNamedInMetres(positionColumns(source));
  return {
    roads: { ...sideRoads, planar },
    timeType: inSeconds ? 'seconds' : 'time',
    hasPositions,
    inDoubt: shape === 'plane' && planar && !options.planar && !sources.some(saysMetres),
    params: {
      period: parsePeriod(options, inSeconds),
      listRejects,
      planar,
      knownCameras: hasSideFile && !hasPositions ? new Set(sideRoads.cameras) : undefined,
    },
  };
}

export function requirePlaces(sources: readonly Source[], { hasPositions, params }: Setting): void {
  if (sources.length === 0 || hasPositions || params.knownCameras) return;
  throw inputError(
    `${sources[0].name}: the reads name cameras, but nothing says where those are. ` +
      'Add --cameras FILE (camera,lon,lat) or --sections FILE (from,to,min_seconds).',
  );
}

/** With `needsCamera`, even reads with positions must name their cameras. */
export async function openReads(
  run: Run,
  input: Input,
  options: RoadOptions,
  needsCamera = false,
): Promise<OpenedReads> {
  checkOptions(options);
  const roads = await readRoads(run, options);
  const { sources, timezone } = inNotedZone(
    await openTable(run, input, readsSpec(options.cameras !== undefined, needsCamera), options),
    options.timezone,
  );
  const setting = settle(sources, roads, { ...options, timezone }, run.listRejects);
  return { sources, timezone, ...setting, params: { ...setting.params, needsCamera } };
}

export interface Scanned<Result> {
  readonly scan: Scan<Result>;
  readonly zone?: string;
  /** The cameras of the side files, and then those that only reads name. */
  readonly names: string[];
  /** For each piece, the number of each of its camera codes. */
  readonly camerasOfPiece: Int32Array[];
  /** The same for plate types, of which the first is the unknown one. */
  readonly types: string[];
  readonly typesOfPiece: Int32Array[];
}

export const unknownCamerasNote = (reads: number, names: readonly string[]): string =>
  `Rejected ${plural(reads, 'read')} from ${plural(names.length, 'camera')} that no side file lists: ${listSome(names, 5)}.`;

/** Runs a kernel that is built on `PlateReader`, and checks what only the whole input can show. */
export async function scanReads<Params, Result extends ReadPlatesResult>(
  run: Run,
  { sources, params, roads, timezone, hasPositions, inDoubt }: OpenedReads,
  kernel: Kernel<ReadPlatesParams & Params, Result, TablePiece>,
  more: Params,
): Promise<Scanned<Result>> {
  const scan = await run.scan(kernel, { ...params, ...more }, sources);
  const numbers = new Map(roads.cameras.map((name, number) => [name, number]));
  const camerasOfPiece = scan.results.map(({ cameras, source }) => {
    const own = Int32Array.from(cameras, numbererOf(numbers));
    if (numbers.size > MAX_CAMERAS) throw tooManyCameras(sources[source].name);
    return own;
  });
  const names = [...numbers.keys()];
  const typeNumbers = new Map([['', 0]]);
  const typesOfPiece = scan.results.map(({ types }) => Int32Array.from(types, numbererOf(typeNumbers)));
  if (typeNumbers.size > MAX_TYPES || typesOfPiece.some(({ length }) => length > MAX_TYPES)) {
    throw inputError(
      `${sources[0].name}: more than ${formatCount(MAX_TYPES)} plate types. Check with --map that the right column is taken for them.`,
    );
  }
  const scanned = { scan, names, camerasOfPiece, types: [...typeNumbers.keys()], typesOfPiece };
  if (sources.length === 0) return scanned;

  const positions = mergePositions(scan.results.map((result) => result.positions));
  if (inDoubt) requireMetres(positionColumns(sources[0]), positions);
  if (hasPositions && !params.planar) run.notes.push(...checkDegrees(positionColumns(sources[0]), positions));
  requireTimesOfDay(sources[0].name, scan.times);
  const { unknown_camera: lost } = run.ledger.rejected;
  if (lost > 0) {
    const unknown = names.slice(roads.cameras.length).filter(Boolean).sort(compareText);
    if (run.ledger.kept === 0) {
      throw inputError(
        `${sources[0].name}: its cameras (${listSome(unknown, 3)}) are none of those listed (${listSome(roads.cameras, 3)}). ` +
          'Name the columns that match with --map camera=COLUMN,cameras.camera=COLUMN',
      );
    }
    run.ledger.lists.unknown_cameras = unknown;
    run.notes.push(unknownCamerasNote(lost, unknown));
  }
  return { ...scanned, zone: settleZone(scan.times, params.period, timezone) };
}
