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

/** Overlapping parts then join, where the other method would cancel them out. */
const REPAIR_BY_STRUCTURE = 1;
const FUNCTIONS = {
  intersection: 'GEOSIntersection',
  difference: 'GEOSDifference',
  union: 'GEOSUnion',
} as const;

let geos: Geos;

/** Must have finished before anything else here is called. */
export async function loadGeos(): Promise<void> {
  const { default: start } = (await import('geos-wasm')) as unknown as {
    default: (handlers: object) => Promise<Geos>;
  };
  geos = await start({ errorHandler: () => {}, noticeHandler: () => {} });
}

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
  const handles = operands.map(toGeos);
  try {
    if (handles.includes(0)) throw new BadGeometry();
    return action(...handles);
  } finally {
    for (const handle of handles) if (handle !== 0) geos.GEOSGeom_destroy(handle);
  }
}

export const overlay = (a: Polygon[], b: Polygon[], operation: Operation): Polygon[] =>
  using([a, b], (first, second) => takeAreas(geos[FUNCTIONS[operation]](first, second)));

/** Undefined if they are valid as they are. */
export const repair = (polygons: Polygon[]): Polygon[] | undefined =>
  using([polygons], (handle) => {
    if (geos.GEOSisValid(handle) === 1) return undefined;
    const settings = geos.GEOSMakeValidParams_create();
    geos.GEOSMakeValidParams_setMethod(settings, REPAIR_BY_STRUCTURE);
    const repaired = geos.GEOSMakeValidWithParams(handle, settings);
    geos.GEOSMakeValidParams_destroy(settings);
    return takeAreas(repaired);
  });
