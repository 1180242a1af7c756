import { askProj, remembering, type Session } from './library.js';
import { forwards, type Step, tryFollowing } from './steps.js';

// What PROJ makes of one definition.

export interface Datum {
  /** As the register spells it, whatever the file did. Empty where the definition only gives an ellipsoid. */
  readonly name: string;
  readonly radius: number;
  readonly flattening: number;
  /** The seven parameters to WGS 84 that the definition carries. */
  readonly shift?: readonly number[];
  /** Its longitudes and latitudes as a system, and the steps from that to degrees east of Greenwich. */
  readonly geographic: string;
  readonly toDegrees: readonly Step[];
}

export interface System {
  /** Missing for a local grid, which is not placed on the Earth. */
  readonly datum?: Datum;
  /** The metres in a unit. Missing for longitudes and latitudes. */
  readonly metres?: number;
  /** To degrees on its own datum. */
  readonly toDegrees: readonly Step[];
}

/** PROJ's numbers for types of object. */
const [GEOGRAPHIC_2D, GEOGRAPHIC_3D, PROJECTED, COMPOUND, ENGINEERING, BOUND] = [12, 13, 15, 16, 18, 19];
export const [WKT2, WKT1_GDAL, WKT1_ESRI] = [2, 4, 5];

/** Near enough to 1, or to each other, for factors that are written to 15 digits or so. */
const isNear = (a: number, b: number): boolean => Math.abs(a / b - 1) < 1e-10;

export function create(proj: Session, definition: string): number {
  const isProjString = definition[0] === '+' && !definition.includes('type=crs');
  const object = proj.object('create', isProjString ? `${definition} +type=crs` : definition);
  return object && proj.plain('is_crs', object) ? object : 0;
}

/** Without heights, and apart from any shift that it is bound to. */
export function horizontalOf(proj: Session, crs: number): { crs: number; shift?: number[] } {
  const type = proj.plain('get_type', crs);
  if (type === COMPOUND) return horizontalOf(proj, proj.object('crs_get_sub_crs', crs, 0));
  if (type === BOUND) {
    const shift = parametersOf(proj, proj.object('crs_get_coordoperation', crs));
    return { ...horizontalOf(proj, proj.object('get_source_crs', crs)), shift };
  }
  const isSolid = type === GEOGRAPHIC_3D || type === PROJECTED;
  return { crs: (isSolid && proj.object('crs_demote_to_2D', 0, crs)) || crs };
}

/** Those of a Helmert shift, as TOWGS84 gives them. */
export function parametersOf(proj: Session, operation: number): number[] | undefined {
  const slots = proj.slots(7);
  if (!proj.call('coordoperation_get_towgs84_values', operation, slots[0], slots.length, 0)) return undefined;
  return slots.map((slot) => proj.read(slot));
}

/** With x east and y north at both ends. Empty if PROJ cannot carry it out. */
export function pipelineOf(proj: Session, operation: number): string {
  const ordered = proj.object('normalize_for_visualization', operation);
  return ordered ? proj.text(proj.call('as_proj_string', ordered, 0, 0)) : '';
}

const [DISCARD_IF_GRID_IS_MISSING, PARTIAL_INTERSECTION] = [1, 1];

/** The best first, and no ballpark, which is PROJ's word for a shift of nothing where it knows none. */
export function operationsBetween(proj: Session, from: number, to: number): number[] {
  const search = proj.owned(
    proj.call('create_operation_factory_context', 0),
    '_proj_operation_factory_context_destroy',
  );
  proj.call('operation_factory_context_set_allow_ballpark_transformations', search, 0);
  proj.call('operation_factory_context_set_grid_availability_use', search, DISCARD_IF_GRID_IS_MISSING);
  proj.call('operation_factory_context_set_spatial_criterion', search, PARTIAL_INTERSECTION);
  return proj.list('create_operations', from, to, search);
}

/** In metres or radians. */
function unitOf(proj: Session, crs: number): number {
  const [factor] = proj.slots(1);
  proj.call('cs_get_axis_info', proj.object('crs_get_coordinate_system', crs), 0, 0, 0, 0, factor, 0, 0, 0);
  return proj.read(factor);
}

const DEGREE = Math.PI / 180;

function datumOf(proj: Session, geographic: number, shift?: number[]): Datum {
  const [major, minor, longitude, unit] = proj.slots(4);
  proj.call('ellipsoid_get_parameters', proj.object('get_ellipsoid', geographic), major, minor, 0, 0);
  proj.call(
    'prime_meridian_get_parameters',
    proj.object('get_prime_meridian', geographic),
    longitude,
    unit,
    0,
  );
  const meridian = (proj.read(longitude) * proj.read(unit)) / DEGREE;
  const scale = unitOf(proj, geographic) / DEGREE;
  const name = proj.nameOf(proj.object('crs_get_datum_forced', geographic));
  return {
    name: /^(D_)?(unknown|unnamed|not.specified|user|custom|$)/i.test(name) ? '' : name,
    radius: proj.read(major),
    flattening: 1 - proj.read(minor) / proj.read(major),
    shift,
    geographic: proj.text(proj.call('as_wkt', geographic, WKT2, 0)),
    toDegrees:
      meridian === 0 && isNear(scale, 1)
        ? []
        : forwards(`+proj=affine +s11=${scale} +s22=${scale} +xoff=${meridian}`),
  };
}

function describe(proj: Session, definition: string): System | undefined {
  const whole = create(proj, definition);
  if (!whole) return undefined;
  const { crs, shift } = horizontalOf(proj, whole);
  const type = proj.plain('get_type', crs);
  if (![GEOGRAPHIC_2D, PROJECTED, ENGINEERING].includes(type)) return undefined;
  const unit = unitOf(proj, crs);
  if (!(unit > 0)) return undefined;
  if (type === ENGINEERING) return { metres: unit, toDegrees: [] };
  // A rotated pole has angles too, but they are no longitudes and latitudes.
  if (type === GEOGRAPHIC_2D && proj.call('crs_is_derived', crs)) return undefined;
  const geographic = proj.object('crs_get_geodetic_crs', crs);
  const datum = datumOf(proj, geographic, shift);
  if (type === GEOGRAPHIC_2D) return { datum, toDegrees: datum.toDegrees };
  // Any other name would start a slow search of the database, which a conversion does not need.
  const [from, to] = [crs, geographic].map((one) => proj.object('alter_name', one, 'unknown'));
  const [conversion] = operationsBetween(proj, from, to);
  const pipeline = conversion && pipelineOf(proj, conversion);
  // A projection that PROJ lacks still has a unit.
  if (!pipeline || !proj.object('create', pipeline)) return { metres: unit, toDegrees: [] };
  return { datum, metres: unit, toDegrees: [...forwards(pipeline), ...datum.toDegrees] };
}

const systems = remembering<System | undefined>();

/** From WKT, PROJJSON, a PROJ string, or a code such as `EPSG:4549`. */
export const systemDefinedBy = (definition: string): System | undefined =>
  systems(definition, () => askProj((proj) => describe(proj, definition)));

export const haveOneEllipsoid = (a: Datum, b: Pick<Datum, 'radius' | 'flattening'>): boolean =>
  Math.abs(a.radius - b.radius) < 1e-3 && Math.abs(a.flattening - b.flattening) * a.radius < 1e-3;

/** From the false origin, in metres. */
const SAMPLES = [0, 1e5, 1e5, 1e6, -2e5, -5e5];
const MILLIMETRE_IN_DEGREES = 1e-8;

/** Whether they differ by no more than their datums. Where points fall tells more than parameters, which have many spellings. */
export function haveOneGrid(a: System, b: System): boolean {
  if (!a.datum || !b.datum || !haveOneEllipsoid(a.datum, b.datum)) return false;
  if (JSON.stringify(a.toDegrees) === JSON.stringify(b.toDegrees)) return true;
  if ((a.metres === undefined) !== (b.metres === undefined)) return false;
  const origin = [/\+x_0=(\S+)/, /\+y_0=(\S+)/].map((key) =>
    Number(key.exec(a.toDegrees[0]?.pipeline ?? '')?.[1] ?? 0),
  );
  const samples = a.metres
    ? SAMPLES.map((offset, at) => (origin[at % 2] + offset) / a.metres!)
    : [1, 2, 110, 40];
  const [first, second] = [a, b].map(({ toDegrees }) => tryFollowing(toDegrees, samples));
  if (!first || !second) return false;
  return first.every((value, at) => Math.abs(value - second[at]) < MILLIMETRE_IN_DEGREES);
}
