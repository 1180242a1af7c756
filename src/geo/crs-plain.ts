import type { OffsetName } from './china.js';
import type { Step } from './proj/steps.js';
import type { Datum } from './proj/system.js';

// The systems that most runs are in. They are known without PROJ, which is slow to load.

const GREENWICH_DEGREES = 'PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433]';
const CHINA_2000 = 'China Geodetic Coordinate System 2000';
const [RADIUS, WGS84_INVERSE, CGCS2000_INVERSE] = [6_378_137, 298.257223563, 298.257222101];

export const WGS84: Crs = {
  code: 4326,
  definition: `GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",${RADIUS},${WGS84_INVERSE}]],${GREENWICH_DEGREES},AUTHORITY["EPSG","4326"]]`,
};

export const CGCS2000: Crs = {
  code: 4490,
  definition: `GEOGCS["${CHINA_2000}",DATUM["China_2000",SPHEROID["CGCS2000",${RADIUS},${CGCS2000_INVERSE}]],${GREENWICH_DEGREES},AUTHORITY["EPSG","4490"]]`,
};

export const CGCS2000_PROJJSON = {
  type: 'GeographicCRS',
  name: CHINA_2000,
  datum: {
    type: 'GeodeticReferenceFrame',
    name: 'China 2000',
    ellipsoid: { name: 'CGCS2000', semi_major_axis: RADIUS, inverse_flattening: CGCS2000_INVERSE },
  },
  coordinate_system: {
    subtype: 'ellipsoidal',
    axis: [
      { name: 'Geodetic latitude', abbreviation: 'Lat', direction: 'north', unit: 'degree' },
      { name: 'Geodetic longitude', abbreviation: 'Lon', direction: 'east', unit: 'degree' },
    ],
  },
  id: { authority: 'EPSG', code: CGCS2000.code },
};

const datumOf = (name: string, { code }: Crs, inverse: number): Datum => ({
  name,
  radius: RADIUS,
  flattening: 1 / inverse,
  geographic: `EPSG:${code}`,
  toDegrees: [],
});

export const WGS84_DATUM = datumOf('WGS 84', WGS84, WGS84_INVERSE);

/** As Esri and GDAL write it, once axes, authorities and a shift of nothing are left out. */
const spelling = (datum: string, inverse: number): RegExp =>
  new RegExp(
    String.raw`^GEOGCS\["[^"]*",DATUM\["(D_)?${datum}",SPHEROID\["[^"]*",${RADIUS}(\.0*)?,${inverse}\d*\]\],` +
      String.raw`PRIMEM\["Greenwich",0(\.0*)?\],UNIT\["degree",0\.01745329251994\d*\]\]$`,
    'i',
  );

const PLAIN = [
  { crs: WGS84, datum: WGS84_DATUM, wkt: spelling('WGS_1984', WGS84_INVERSE) },
  {
    crs: CGCS2000,
    datum: datumOf('China 2000', CGCS2000, CGCS2000_INVERSE),
    wkt: spelling('China_2000', CGCS2000_INVERSE),
  },
];

export const plainOfCode = (code: number | undefined): Crs | undefined =>
  PLAIN.find(({ crs }) => crs.code === code)?.crs;

/** No register has these, so a file carries one by its name. */
const named = (name: string): Crs => ({
  definition: `GEOGCS["${name}",DATUM["${name}",SPHEROID["WGS 84",${RADIUS},${WGS84_INVERSE}]],${GREENWICH_DEGREES}]`,
});

export const OFFSET_SYSTEMS: Record<OffsetName, Crs> = { gcj02: named('GCJ-02'), bd09: named('BD-09') };

/** From a name such as `GCJ-02` or `bd09ll`. */
export const offsetNamed = (name = ''): OffsetName | undefined =>
  /^(?:GCS_)?(gcj02|bd09)(ll)?$/i.exec(name.replace(/[ _-](?=0)/, ''))?.[1].toLowerCase() as OffsetName;

/** The name that a definition gives itself. */
export const ownName = (definition: string): string | undefined =>
  /(?:^\w+\s*\[|"name":)\s*"([^"]*)"/.exec(definition)?.[1];

export function plainSystem({
  definition,
  code,
}: Crs): { crs: Crs; datum: Datum; toDegrees?: Step[] } | undefined {
  const offset = offsetNamed(ownName(definition));
  if (offset)
    return {
      crs: OFFSET_SYSTEMS[offset],
      datum: WGS84_DATUM,
      toDegrees: [{ pipeline: offset, direction: 1 }],
    };
  const bare = definition.replace(/,(AUTHORITY|AXIS)\[[^[\]]*\]|,TOWGS84\[[0.,]*\]/g, '');
  const goesByCode = /^(GEOGCRS|\{)/.test(definition);
  return PLAIN.find(({ crs, wkt }) => (goesByCode ? crs.code === code : wkt.test(bare)));
}

export interface Crs {
  /** WKT, PROJJSON or a PROJ string. */
  readonly definition: string;
  /** In the EPSG register, where the source says so. */
  readonly code?: number;
}
