import { SECOND } from '../../../columns/time/units.js';
import { inputError } from '../../../errors.js';
import type { OpenContext } from '../../../formats/context.js';
import { isOnEarth } from '../../../geo/distance.js';
import { movedPosition } from '../../../geo/reprojection.js';
import { readSideFile, type SideRow } from '../../../table/side-file.js';
import {
  checkDegrees,
  isNamedInMetres,
  noPositions,
  notePosition,
  requireMetres,
} from '../../../table/values/degrees.js';
import { formatCount, listSome, plural, printable } from '../../../wording.js';
import { MAX_CAMERAS, type Roads } from '../network.js';
import type { RoadOptions } from '../specs.js';
import { CAMERAS, SECTIONS } from './tables.js';

type Positions = Map<string, number[]>;

/** Finding the least distance between two cameras takes the product of their positions. */
const MAX_POSITIONS = 100;

export const tooManyCameras = (name: string): Error =>
  inputError(
    `${name}: more than ${formatCount(MAX_CAMERAS)} cameras. Check with --map that the right column is taken for them.`,
  );

/** Gives a name's number, and to a new name the next. */
export const numbererOf =
  (numbers: Map<string, number>) =>
  (name: string): number =>
    numbers.get(name) ?? numbers.set(name, numbers.size).size - 1;

function positionsIn(
  rows: SideRow[],
  options: RoadOptions,
  notes: string[],
): { planar: boolean; positions: Positions } {
  const inDegrees = 'lon' in rows[0].values;
  const [x, y] = inDegrees ? ['lon', 'lat'] : ['x', 'y'];
  const planar = options.camerasCrs === undefined && (options.planar || !inDegrees);
  const [evidence, positions, unusable] = [noPositions(), new Map<string, number[]>(), new Set<string>()];
  for (const { values, numbers, place, move } of rows.filter((row) => row.values.camera !== '')) {
    const [east, north] = movedPosition(move, numbers[x], numbers[y]);
    if (!Number.isNaN(east + north)) notePosition(evidence, east, north);
    if (Number.isNaN(east + north) || (!planar && (!isOnEarth(east, north) || (east === 0 && north === 0)))) {
      unusable.add(values.camera);
      continue;
    }
    const own = positions.get(values.camera) ?? [];
    if (!own.some((value, at) => at % 2 === 0 && value === east && own[at + 1] === north))
      own.push(east, north);
    positions.set(values.camera, own);
    if (own.length > 2 * MAX_POSITIONS)
      throw inputError(
        `${place}: a camera has more than ${MAX_POSITIONS} positions. Name the column of ids with --map cameras.camera=COLUMN`,
      );
  }
  const columns = { file: rows[0].file, x: rows[0].columns[x], y: rows[0].columns[y] };
  if (!planar) checkDegrees(columns, evidence, 'cameras.');
  else if (!options.planar && !isNamedInMetres(columns)) requireMetres(columns, evidence, 'cameras.');
  if (positions.size === 0)
    throw inputError(`${columns.file}: no camera has a usable position. Check the columns with --map.`);
  const lost = [...unusable].filter((name) => !positions.has(name));
  const several = [...positions].filter(([, own]) => own.length > 2);
  if (lost.length > 0)
    notes.push(`Left out ${plural(lost.length, 'camera')} with no usable position: ${listSome(lost, 3)}.`);
  if (several.length > 0) {
    notes.push(
      `Found several positions for ${plural(several.length, 'camera')}, and used the distance most favourable to the driver: ` +
        `${listSome(
          several.map(([name]) => name),
          3,
        )}.`,
    );
  }
  return { planar, positions };
}

/** Reads the cameras and the sections, where they are given. */
export async function readRoads(context: OpenContext, options: RoadOptions): Promise<Roads> {
  const cameraRows =
    options.cameras === undefined
      ? undefined
      : await readSideFile(
          context,
          options.cameras,
          CAMERAS,
          {
            ...options,
            layer: options.camerasLayer ?? options.layer,
            layerFlag: '--cameras-layer',
            sideCrs: options.camerasCrs,
          },
          options.camerasEncoding,
        );
  if (cameraRows?.length === 0)
    throw inputError('--cameras: the file lists no camera. Check the export that made it.');
  const { planar, positions } = cameraRows
    ? positionsIn(cameraRows, options, context.notes)
    : { planar: false, positions: new Map<string, number[]>() };

  const numbers = new Map([...positions.keys()].map((name, number) => [name, number]));
  const numberOf = numbererOf(numbers);
  const sectionRows =
    options.sections === undefined
      ? []
      : await readSideFile(context, options.sections, SECTIONS, options, options.sectionsEncoding);
  const sections = sectionRows.map(
    ({ values, numbers: { min_seconds: seconds }, place }): [number, number, number] => {
      if (values.from !== '' && values.to !== '' && seconds >= 0)
        return [numberOf(values.from), numberOf(values.to), seconds * SECOND];
      throw inputError(
        `${place}: a section needs two cameras and a number of seconds, not ${printable(Object.values(values).join())}. Mend or remove the row.`,
      );
    },
  );
  if (numbers.size > MAX_CAMERAS) throw tooManyCameras('--cameras and --sections');
  const cameras = [...numbers.keys()];
  // Of a pair that is listed twice, the shorter time comes last, and so counts.
  sections.sort((a, b) => b[2] - a[2]);
  return { planar, cameras, positions: cameras.map((name) => positions.get(name) ?? []), sections };
}
