import type { Box } from '../geometry.js';
import { askProj, remembering, type Session } from './library.js';
import { backwards, forwards, type Step } from './steps.js';
import { create, type Datum, operationsBetween, parametersOf, pipelineOf } from './system.js';

// The registered shifts between two datums, and the choice among them by place.

export interface Shift {
  readonly name: string;
  /** From degrees to degrees. */
  readonly steps: readonly Step[];
  /** Where it holds. West is more than east where that crosses 180°. */
  readonly area: Box;
  /** In metres. Negative if it is not stated. */
  readonly accuracy: number;
  readonly isOffshore?: boolean;
}

export interface Shifts {
  readonly known: readonly Shift[];
  /** Where the datums are in use, if the known shifts hold for only a small part of that. */
  readonly uncovered?: readonly Box[];
}

export const WORLD: Box = [-180, -90, 180, 90];

const widthOf = ([west, , east]: Box): number => (east >= west ? east - west : east - west + 360);
const sizeOf = (area: Box): number => widthOf(area) * (area[3] - area[1]);

function meets(area: Box, box: Box): boolean {
  const eastwards = (((box[0] - area[0]) % 360) + 360) % 360;
  return (
    box[1] <= area[3] && box[3] >= area[1] && (eastwards <= widthOf(area) || eastwards + widthOf(box) >= 360)
  );
}

function areaOfUse(proj: Session, object: number | undefined): Pick<Shift, 'area' | 'isOffshore'> {
  const slots = proj.slots(5);
  const isStated = object && proj.call('get_area_of_use', object, ...slots) && proj.read(slots[0]) >= -180;
  if (!isStated) return { area: WORLD };
  return {
    area: slots.slice(0, 4).map((slot) => proj.read(slot)) as Box,
    isOffshore: proj.text(proj.read(slots[4], 'i32')).includes('- offshore'),
  };
}

/** In degrees. Grids are often used well into the next zone. */
const MARGIN = 5;
const usedAreas = remembering<Box | undefined>();

/** Whether a position in degrees is in or near the area that the register gives for a system. */
export function isUsedNear({ code }: { code?: number }, [lon, lat]: readonly number[]): boolean {
  const name = `EPSG:${code}`;
  const area = code && usedAreas(name, () => askProj((proj) => areaOfUse(proj, create(proj, name)).area));
  return meets(area || WORLD, [lon - MARGIN, lat - MARGIN, lon + MARGIN, lat + MARGIN]);
}

function registered(proj: Session, from: Datum, to: Datum): Shifts {
  const [source, target] = [from, to].map(({ geographic }) => create(proj, geographic));
  const known = operationsBetween(proj, source, target).flatMap((operation): Shift[] => {
    const pipeline = pipelineOf(proj, operation);
    if (!pipeline || !proj.call('coordoperation_is_instantiable', operation)) return [];
    return [
      {
        name: proj.nameOf(operation).replace(/( \+ )?axis order change \(\w+\)( \+ )?/g, ''),
        steps: [...backwards(from.toDegrees), ...forwards(pipeline), ...to.toDegrees],
        accuracy: proj.call('coordoperation_get_accuracy', operation),
        ...areaOfUse(proj, operation),
      },
    ];
  });
  const inUse = [from, to].map(
    ({ name }) => areaOfUse(proj, name ? proj.list('create_from_name', 0, name, 0, 0, 0, 1, 0)[0] : 0).area,
  );
  const isCovered = known.some(({ area }) => sizeOf(area) > Math.min(...inUse.map(sizeOf)) / 2);
  // The box around a sea takes in its coast, where nothing vouches for a shift that was found at sea.
  return isCovered ? { known } : { known: known.filter(({ isOffshore }) => !isOffshore), uncovered: inUse };
}

const found = remembering<Shifts>();

export const registeredShifts = (from: Datum, to: Datum): Shifts =>
  found(
    from.geographic + to.geographic,
    () => askProj((proj) => registered(proj, from, to)) ?? { known: [] },
  );

const areas = remembering<Box | undefined>();

/** Where the shift that a definition carries holds, if it is one of the register's. */
export const areaOfOwnShift = ({ geographic, shift }: Datum): Box | undefined =>
  areas(geographic + String(shift), () =>
    askProj((proj) => {
      const source = proj.object('normalize_for_visualization', create(proj, geographic));
      const same = operationsBetween(proj, source, create(proj, 'OGC:CRS84')).find((operation) => {
        const count = proj.call('concatoperation_get_step_count', operation);
        const steps = Array.from({ length: count }, (_, at) =>
          proj.object('concatoperation_get_step', operation, at),
        );
        return [operation, ...steps].some((step) =>
          parametersOf(proj, step)?.every((value, at) => Math.abs(value - shift![at]) < 1e-3),
        );
      });
      return same === undefined ? undefined : areaOfUse(proj, same).area;
    }),
  );

/** As PROJ chooses: the most accurate, and then the most local. One for the sea serves only where it comes first. */
const bestOf = (shifts: readonly Shift[]): Shift | undefined =>
  shifts.reduce<Shift | undefined>((best, shift) => {
    if (!best) return shift;
    if (shift.isOffshore || shift.accuracy < 0) return best;
    return (shift.accuracy - best.accuracy || sizeOf(shift.area) - sizeOf(best.area)) < 0 ? shift : best;
  }, undefined);

/** One shift for a whole feature, so that its shape is kept. The box is in degrees. */
export function shiftFor({ known, uncovered }: Shifts, box: Box): Shift | undefined {
  const [x, y] = [(box[0] + box[2]) / 2, (box[1] + box[3]) / 2];
  const near = known.filter(({ area }) => meets(area, box));
  if (near.length > 0) return bestOf(near.filter(({ area }) => meets(area, [x, y, x, y]))) ?? bestOf(near);
  if (uncovered?.every((area) => meets(area, box))) return undefined;
  // It lies just past the edge of a national shift, or abroad, where it can meet nothing that is on this datum.
  return known.reduce((widest, shift) => (sizeOf(shift.area) > sizeOf(widest.area) ? shift : widest));
}
