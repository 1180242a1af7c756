import { inputError } from '../../../errors.js';
import { movedPosition } from '../../../geo/reprojection.js';
import {
  areMostlyBeyond,
  isNamedInMetres,
  noPositions,
  notePosition,
  type PositionColumns,
  type PositionEvidence,
} from '../../../table/values/degrees.js';
import { readRole } from '../../../table/values/numbers.js';
import type { Source } from '../../../table/plan.js';
import { IN_DEGREES, IN_METRES } from './formats/xml.js';
import { LAYOUTS } from './layouts.js';
import { POSITION_ROLES } from './tables.js';

export interface Coordinates {
  readonly planar: boolean;
  /** Only the whole input can show that they are not degrees after all. */
  readonly inDoubt: boolean;
}

export function positionColumns({ name, plan }: Source): PositionColumns {
  const [x, y] = POSITION_ROLES[plan.shape].map((role) => {
    const cell = plan.cells[role];
    return plan.dialect.header === undefined && plan.syntax !== 'json' ? String(cell + 1) : plan.header[cell];
  });
  return { file: name, x, y };
}

/** What a file's first rows show. */
export function firstPositions({ plan, sample }: Source): PositionEvidence {
  const evidence = noPositions();
  const [xs, ys] = POSITION_ROLES[plan.shape].map((role) =>
    sample[role].map((text) => readRole(plan, role, (key) => (key === role ? text : undefined))),
  );
  xs.forEach((east, row) => {
    const [x, y] = movedPosition(plan.move, east, ys[row]);
    if (!Number.isNaN(x + y)) notePosition(evidence, x, y);
  });
  return evidence;
}

function unitOf(source: Source): 'degrees' | 'metres' | undefined {
  const { shape, header, layout = '', move } = source.plan;
  if (move || shape === 'degrees' || shape === 'point') return 'degrees';
  if (LAYOUTS[layout]?.planar || header.includes(IN_METRES) || isNamedInMetres(positionColumns(source)))
    return 'metres';
  if (areMostlyBeyond(firstPositions(source))) return 'metres';
  return header.includes(IN_DEGREES) ? 'degrees' : undefined;
}

export function settleCoordinates(sources: readonly Source[], planar = false): Coordinates {
  if (planar && !sources.some(({ plan }) => plan.move)) return { planar, inDoubt: false };
  const units = sources.map(unitOf);
  const inDegrees = sources[units.indexOf('degrees')] as Source | undefined;
  const other = sources[units.findIndex((unit) => unit !== 'degrees')] as Source | undefined;
  if (inDegrees && other) {
    throw inputError(
      `${inDegrees.name} has longitudes and latitudes, but ${other.name} has x and y. ` +
        'Run them apart, or give their columns the same names.',
    );
  }
  return { planar: other !== undefined, inDoubt: other !== undefined && !units.includes('metres') };
}
