import { codeOf, type Crs, crsOfCode, nameOf, type Parameters, projectionOf } from './crs.js';

// Each file format wants its system in its own notation. Where the source had another, it is written anew.

type Angle = 'lat0' | 'long0' | 'lat1' | 'lat2';
type Key = Angle | 'k0' | 'x0' | 'y0';
/** A parameter: proj4's key, its name in WKT 1, and its name and code in the EPSG register. */
type Parameter = [key: Key, short: string, name: string, code: number];

const NATURAL_ORIGIN: Parameter[] = [
  ['lat0', 'latitude_of_origin', 'Latitude of natural origin', 8801],
  ['long0', 'central_meridian', 'Longitude of natural origin', 8802],
  ['k0', 'scale_factor', 'Scale factor at natural origin', 8805],
  ['x0', 'false_easting', 'False easting', 8806],
  ['y0', 'false_northing', 'False northing', 8807],
];
const FALSE_ORIGIN: Parameter[] = [
  ['lat0', 'latitude_of_origin', 'Latitude of false origin', 8821],
  ['long0', 'central_meridian', 'Longitude of false origin', 8822],
  ['lat1', 'standard_parallel_1', 'Latitude of 1st standard parallel', 8823],
  ['lat2', 'standard_parallel_2', 'Latitude of 2nd standard parallel', 8824],
  ['x0', 'false_easting', 'Easting at false origin', 8826],
  ['y0', 'false_northing', 'Northing at false origin', 8827],
];

type Method = [short: string, name: string, code: number, parameters: Parameter[]];

function methodOf({ names, lat1, lat2, k0 = 1 }: Parameters, isWebMercator: boolean): Method | undefined {
  if (isWebMercator)
    return [
      '',
      'Popular Visualisation Pseudo Mercator',
      1024,
      NATURAL_ORIGIN.filter(([key]) => key !== 'k0'),
    ];
  if (names.includes('etmerc') || names.includes('utm'))
    return ['Transverse_Mercator', 'Transverse Mercator', 9807, NATURAL_ORIGIN];
  if (names.includes('aea')) return ['Albers_Conic_Equal_Area', 'Albers Equal Area', 9822, FALSE_ORIGIN];
  if (names.includes('lcc') && k0 === 1 && lat1 !== lat2)
    return ['Lambert_Conformal_Conic_2SP', 'Lambert Conic Conformal (2SP)', 9802, FALSE_ORIGIN];
  return undefined;
}

const tidy = (value: number): number => Number(value.toPrecision(14));
const isAngle = (key: Key): boolean => key[0] === 'l';

function describe(crs: Crs):
  | {
      method?: Method;
      valueOf: (key: Key) => number;
      radius: number;
      inverse: number;
      metres?: number;
      datum: string;
    }
  | undefined {
  const projection = projectionOf(crs);
  if (!projection) return undefined;
  const { parameters, radius, flattening, metres, isWebMercator } = projection;
  const method = methodOf(parameters, isWebMercator);
  if (metres !== undefined && !method) return undefined;
  return {
    method,
    radius,
    metres,
    inverse: flattening && Number((1 / flattening).toFixed(9)),
    datum:
      /(?:DATUM\s*\[|"datum(?:_ensemble)?":\{[^}]*?"name":)\s*"([^"]*)"/.exec(crs.definition)?.[1] ??
      'unknown',
    valueOf: (key) => tidy((parameters[key] ?? Number(key === 'k0')) * (isAngle(key) ? 180 / Math.PI : 1)),
  };
}

/** WKT 1, as Shapefiles and GeoPackages hold it. Failing that, the definition as it came. */
export function toWkt(crs: Crs): string {
  if (/^(PROJCS|GEOGCS)/.test(crs.definition)) return crs.definition;
  const registered = crs.code && crsOfCode(crs.code);
  if (registered) return registered.definition;
  const system = describe(crs);
  if (!system) return crs.definition;
  const { method, radius, inverse, metres = 1, datum, valueOf } = system;
  if (method?.[0] === '') return crsOfCode(3857)!.definition;
  const base = `GEOGCS["${datum}",DATUM["${datum}",SPHEROID["${datum}",${radius},${inverse}]],PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433]]`;
  if (!method) return base;
  const values = method[3].map(
    ([key, short]) => `PARAMETER["${short}",${tidy(valueOf(key) / (/[xy]0/.test(key) ? metres : 1))}]`,
  );
  return `PROJCS["${nameOf(crs)}",${base},PROJECTION["${method[0]}"],${values.join()},UNIT["${metres === 1 ? 'metre' : 'unit'}",${metres}]]`;
}

/** PROJJSON, as GeoParquet holds it. For a rare projection it is WKT, which GDAL and GeoPandas also take. */
export function toProjJson(crs: Crs): object | string {
  if (crs.definition[0] === '{') return JSON.parse(crs.definition) as object;
  const system = describe(crs);
  if (!system) return crs.definition;
  const { method, radius, inverse, metres, datum, valueOf } = system;
  const id = (code?: number): object => (code ? { id: { authority: 'EPSG', code } } : {});
  const axes = (subtype: string, unit: unknown, ...names: [string, string, string][]): object => ({
    subtype,
    axis: names.map(([name, abbreviation, direction]) => ({ name, abbreviation, direction, unit })),
  });
  const ellipsoid = inverse ? { semi_major_axis: radius, inverse_flattening: inverse } : { radius };
  const base = {
    type: 'GeographicCRS',
    name: datum,
    datum: { type: 'GeodeticReferenceFrame', name: datum, ellipsoid: { name: datum, ...ellipsoid } },
    coordinate_system: axes(
      'ellipsoidal',
      'degree',
      ['Geodetic latitude', 'Lat', 'north'],
      ['Geodetic longitude', 'Lon', 'east'],
    ),
  };
  const own = { name: nameOf({ definition: crs.definition }), ...id(codeOf(crs)) };
  if (!method) return { ...base, ...own };
  const parameters = method[3].map(([key, , name, code]) => ({
    name,
    value: valueOf(key),
    unit: isAngle(key) ? 'degree' : key === 'k0' ? 'unity' : 'metre',
    ...id(code),
  }));
  const unit = metres === 1 ? 'metre' : { type: 'LinearUnit', name: 'unit', conversion_factor: metres };
  return {
    type: 'ProjectedCRS',
    base_crs: base,
    conversion: { name: method[1], method: { name: method[1], ...id(method[2]) }, parameters },
    coordinate_system: axes('Cartesian', unit, ['Easting', 'E', 'east'], ['Northing', 'N', 'north']),
    ...own,
  };
}
