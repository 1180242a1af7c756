import { usageError } from '../errors.js';
import {
  CGCS2000,
  type Crs,
  OFFSET_SYSTEMS,
  offsetNamed,
  ownName,
  plainOfCode,
  plainSystem,
  WGS84,
  WGS84_DATUM,
} from './crs-plain.js';
import type { Path } from './geometry.js';
import { interpolating } from './proj/interpolation.js';
import { askProj, remembering } from './proj/library.js';
import { following, type Step } from './proj/steps.js';
import {
  create,
  type Datum,
  haveOneEllipsoid,
  haveOneGrid,
  horizontalOf,
  type System,
  systemDefinedBy,
  WKT2,
} from './proj/system.js';

// Coordinate systems. x is always east or longitude, whatever order a system's authority gives its axes.

export { WGS84 };

const registered = remembering<Crs | undefined>();

function inRegister(register: 'EPSG' | 'ESRI', code: number): Crs | undefined {
  const name = `${register}:${code}`;
  return registered(name, () =>
    askProj((proj) => {
      const crs = create(proj, name);
      if (!crs) return undefined;
      const definition = proj.text(proj.call('as_wkt', crs, WKT2, 0)).replace(/\n */g, '');
      return { definition, code: register === 'EPSG' ? code : undefined };
    }),
  );
}

/** From the EPSG register, or else from Esri's. */
export const crsOfCode = (code: number): Crs | undefined =>
  plainOfCode(code) ?? inRegister('EPSG', code) ?? inRegister('ESRI', code);

/** Grids of a site or a town, which are not placed on the Earth, by their unit. */
const LOCAL_GRIDS: [names: RegExp, unit: string, metres: number][] = [
  [/^met(re|er)s$/i, 'metre', 1],
  [/^feet$/i, 'foot', 0.3048],
  [/^us-feet$/i, 'US survey foot', 0.304800609601219],
];

/** The wordiest in the EPSG register have a few thousand characters. */
const LONGEST_DEFINITION = 2 ** 16;

function isJson(text: string): boolean {
  try {
    return JSON.parse(text) !== undefined;
  } catch {
    return false;
  }
}

function crsOfProjJson(definition: string): Crs {
  const { id } = JSON.parse(definition) as { id?: { authority?: unknown; code?: unknown } | null };
  const code =
    id?.authority === 'EPSG' && typeof id.code !== 'object' ? Number(id.code) || undefined : undefined;
  return id?.code === 'CRS84' ? WGS84 : (plainOfCode(code) ?? { definition, code });
}

/** From a code, a URN, or a definition. Undefined for a code that is in no register. */
export function crsOf(given: string): Crs | undefined {
  const text = given.trim();
  if (text.length > LONGEST_DEFINITION) return undefined;
  if (/^((urn|http|ogc)\S*)?(crs:?84|wgs ?84)$/i.test(text)) return WGS84;
  if (/^cgcs ?2000$/i.test(text)) return CGCS2000;
  const offset = offsetNamed(text);
  if (offset) return OFFSET_SYSTEMS[offset];
  const [, unit, metres] = LOCAL_GRIDS.find(([names]) => names.test(text)) ?? [];
  if (unit) return { definition: `LOCAL_CS["Local grid (${unit})",UNIT["${unit}",${metres}]]` };
  const code = /^(?:\S*(?:epsg|esri)\S*[:/]|srid:)?(\d+)$/i.exec(text)?.[1];
  if (code !== undefined) return crsOfCode(Number(code));
  if (text[0] === '{') return isJson(text) ? crsOfProjJson(text) : undefined;
  // GDAL writes a system of this name for a layer that has none.
  if (!/^(\+|\w+\s*\[)/.test(text) || /^\w+\["(GCS_)?Undefined[ _](\w+[ _])?SRS"/i.test(text))
    return undefined;
  const stated = /(?:AUTHORITY|ID)\["EPSG",\s*"?(\d+)"?\]\s*\]$/.exec(text)?.[1];
  return { definition: text, code: stated === undefined ? undefined : Number(stated) };
}

export function crsNamed(flag: string, given: string | number | undefined): Crs | undefined {
  if (given === undefined) return undefined;
  const crs = crsOf(String(given));
  if (systemOf(crs)) return crs;
  throw usageError(
    `${flag} ${given}: this is not a known coordinate system. Give a code such as EPSG:4549, its WKT, gcj02, bd09, or metres for a local grid.`,
  );
}

export function nameOf({ definition, code }: Crs): string {
  return code ? `EPSG:${code}` : (ownName(definition) ?? definition);
}

/** The register's system of the stated code, unless the definition has been edited to another. */
function statedSystem({ definition, code }: Crs): System | undefined {
  const [own, stated] = [systemDefinedBy(definition), code ? systemDefinedBy(`EPSG:${code}`) : undefined];
  if (!stated?.datum || !own?.datum) return stated;
  return haveOneGrid(own, stated)
    ? { ...stated, datum: { ...stated.datum, shift: own.datum.shift } }
    : undefined;
}

const systems = remembering<System | undefined>();

/** Undefined if PROJ can make nothing of it. */
export function systemOf(crs: Crs | undefined): System | undefined {
  if (!crs) return undefined;
  const plain = plainSystem(crs);
  if (plain) return { datum: plain.datum, toDegrees: plain.toDegrees ?? [] };
  return systems(`${crs.code} ${crs.definition}`, () => statedSystem(crs) ?? systemDefinedBy(crs.definition));
}

/** How sure PROJ is, out of 100, of a registered system that is the same but for its names. */
const EQUIVALENT = 70;
const identified = remembering<number | undefined>();

function identify(definition: string): number | undefined {
  const codes = askProj((proj) => {
    const [slot] = proj.slots(1);
    const matches = proj.list('identify', horizontalOf(proj, create(proj, definition)).crs, 'EPSG', 0, slot);
    const confidences = proj.owned(proj.read(slot, 'i32'), '_proj_int_list_destroy');
    return matches
      .filter((_, at) => proj.read(confidences + 4 * at, 'i32') >= EQUIVALENT)
      .map((match) => Number(proj.text(proj.plain('get_id_code', match, 0))));
  });
  return codes?.find((code) => isSameCrs({ definition }, { definition: `EPSG:${code}` }));
}

/** The EPSG code, also for a .prj file, which states none. */
export function codeOf(crs: Crs): number | undefined {
  const plain = plainSystem(crs);
  if (plain) return plain.crs.code;
  const datum = systemOf(crs)?.datum;
  // A code that is newer than the register is taken at its word.
  if (crs.code && (statedSystem(crs) || !crsOfCode(crs.code))) return crs.code;
  // A code would lose the definition's own shift, or claim a datum that it does not name.
  if (!datum?.name || datum.shift?.some(Boolean)) return undefined;
  return identified(crs.definition, () => identify(crs.definition));
}

/** All that a task needs in order to measure in a system that is placed on the Earth. */
export interface Projection {
  readonly radius: number;
  readonly flattening: number;
  /** The metres in a unit. A system in degrees has none. */
  readonly metres?: number;
  readonly toDegrees: readonly Step[];
}

/** Undefined for a system that cannot be placed on the Earth. */
export function projectionOf(crs: Crs | undefined): Projection | undefined {
  const { datum, metres, toDegrees = [] } = systemOf(crs) ?? {};
  return datum && { radius: datum.radius, flattening: datum.flattening, metres, toDegrees };
}

/** To longitudes and latitudes on the system's own datum. */
export const degreesIn = ({ toDegrees, metres }: Projection): ((path: Path) => Path) =>
  metres === undefined ? (path) => following(toDegrees, path) : interpolating(toDegrees, metres);

export function isInDegrees(crs: Crs | undefined): boolean {
  const projection = projectionOf(crs);
  return projection !== undefined && projection.metres === undefined;
}

const WGS84_NAMES = /^$|^(D_)?(World Geodetic System 1984( ensemble)?|WGS.?(19)?84)$|China.*2000|CGCS.?2000/i;

/** CGCS2000 is within centimetres of it. So is a bare GRS 80 ellipsoid, which is how a PROJ string spells either. */
export const countsAsWgs84 = (datum: Datum): boolean =>
  WGS84_NAMES.test(datum.name) && haveOneEllipsoid(datum, WGS84_DATUM) && !datum.shift?.some(Boolean);

/** Equal for two systems that need no shift. */
export function datumKey(datum: Datum): string {
  if (countsAsWgs84(datum)) return WGS84_DATUM.name;
  const name = datum.name.toLowerCase().replace(/^d_|[\s_-]/g, '');
  const shift = WGS84_NAMES.test(datum.name) ? (datum.shift ?? []) : [];
  return [name, datum.radius.toFixed(2), (datum.radius * datum.flattening).toFixed(1), ...shift].join();
}

/** Whether positions mean the same in both, to a millimetre. So they do in WGS 84 and CGCS2000. */
export function isSameCrs(a: Crs, b: Crs): boolean {
  if (a.definition === b.definition) return true;
  const [first, second] = [systemOf(a), systemOf(b)];
  if (!first || !second) return false;
  if (first.datum && second.datum)
    return datumKey(first.datum) === datumKey(second.datum) && haveOneGrid(first, second);
  // Only its name tells one local grid from another.
  const [one, other] = [a, b].map((crs) =>
    nameOf(crs)
      .toLowerCase()
      .replace(/[\s_()]/g, ''),
  );
  return !first.datum && !second.datum && one === other && Math.abs(first.metres! - second.metres!) < 1e-9;
}
