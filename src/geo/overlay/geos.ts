import { areaGeometry, BadGeometry, type Polygon } from '../geometry.js';
import { readWkb, writeWkb } from '../wkb.js';

export type Operation = 'intersection' | 'difference' | 'union';

/** The C functions take and give addresses; 0 is a failure. */
type Geos = Record<`GEOS${string}`, (...values: number[]) => number> & {
  Module: {
    _malloc(size: number): number;
    _free(address: number): void;
    HEAPU8: Uint8Array;
    HEAPU32: Uint32Array;
  };
};

/** Ways to repair. By structure, overlapping parts join; by linework, they cancel out. */
const [BY_LINEWORK, BY_STRUCTURE] = [0, 1];
const FUNCTIONS = {
  intersection: 'GEOSIntersection',
  difference: 'GEOSDifference',
  union: 'GEOSUnion',
} as const;

let geos: Geos;

class NotLoaded extends Error {}

export async function loadGeos(): Promise<void> {
  const { default: start } = (await import('geos-wasm')) as unknown as {
    default: (handlers: object) => Promise<Geos>;
  };
  geos = await start({ errorHandler: () => {}, noticeHandler: () => {} });
}

/** GEOS takes a while to load, and most work never needs it. Work that turns out to is done again once it has. */
export const withGeos =
  <Arguments extends unknown[], Value>(work: (...values: Arguments) => Value) =>
  async (...values: Arguments): Promise<Value> => {
    try {
      return work(...values);
    } catch (error) {
      if (!(error instanceof NotLoaded)) throw error;
      await loadGeos();
      return work(...values);
    }
  };

function toGeos(polygons: Polygon[]): number {
  const bytes = writeWkb(areaGeometry(polygons));
  const address = geos.Module._malloc(bytes.length);
  if (address === 0) return 0;
  geos.Module.HEAPU8.set(bytes, address);
  const handle = geos.GEOSGeomFromWKB_buf(address, bytes.length);
  geos.Module._free(address);
  return handle;
}

/** The areas of a result, which is then freed. */
function takeAreas(handle: number): Polygon[] {
  if (handle === 0) throw new BadGeometry();
  const size = geos.Module._malloc(4);
  const address = geos.GEOSGeomToWKB_buf(handle, size);
  try {
    const geometry = readWkb(geos.Module.HEAPU8.subarray(address, address + geos.Module.HEAPU32[size >>> 2]));
    return geometry?.dimension === 2 ? geometry.parts : [];
  } finally {
    geos.GEOSFree(address);
    geos.Module._free(size);
    geos.GEOSGeom_destroy(handle);
  }
}

function using<Value>(operands: Polygon[][], action: (...handles: number[]) => Value): Value {
  if (!geos) throw new NotLoaded();
  const handles = operands.map(toGeos);
  try {
    if (handles.includes(0)) throw new BadGeometry();
    return action(...handles);
  } finally {
    for (const handle of handles) if (handle !== 0) geos.GEOSGeom_destroy(handle);
  }
}

/** With a `grid`, the result is snapped to it. Undefined if GEOS gives up. */
export const overlay = (a: Polygon[], b: Polygon[], operation: Operation, grid = 0): Polygon[] | undefined =>
  using([a, b], (first, second) => {
    const name = FUNCTIONS[operation];
    const result = grid ? geos[`${name}Prec`](first, second, grid) : geos[name](first, second);
    return result === 0 ? undefined : takeAreas(result);
  });

export const isValid = (polygons: Polygon[]): boolean =>
  using([polygons], (handle) => geos.GEOSisValid(handle) === 1);

const repairBy = (method: number, polygons: Polygon[]): Polygon[] =>
  using([polygons], (handle) => {
    const settings = geos.GEOSMakeValidParams_create();
    geos.GEOSMakeValidParams_setMethod(settings, method);
    const repaired = geos.GEOSMakeValidWithParams(handle, settings);
    geos.GEOSMakeValidParams_destroy(settings);
    return takeAreas(repaired);
  });

/** One pass does not always give a valid result. */
export function repair(given: Polygon[]): Polygon[] {
  let polygons = given;
  for (const method of [BY_STRUCTURE, BY_LINEWORK, BY_LINEWORK]) {
    polygons = repairBy(method, polygons);
    if (polygons.length === 0 || isValid(polygons)) return polygons;
  }
  throw new BadGeometry();
}
