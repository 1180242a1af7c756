import { CGCS2000, CGCS2000_PROJJSON, type Crs, plainSystem } from './crs-plain.js';
import { codeOf, crsOf, isSameCrs, systemOf } from './crs.js';
import { askProj } from './proj/library.js';
import { create, WKT1_ESRI, WKT1_GDAL, WKT2 } from './proj/system.js';

// Each file format wants its system in its own notation. Where the source had another, PROJ writes it anew.

/** By its code where that says all, so that readers find the register's names. */
function sourceOf(crs: Crs): string {
  const code = codeOf(crs);
  const isRegistered = code && !systemOf(crs)?.datum?.shift && systemOf({ definition: `EPSG:${code}` });
  return isRegistered ? `EPSG:${code}` : crs.definition;
}

function keepsAllOf(crs: Crs, text: string): boolean {
  const written = crsOf(text);
  const shiftOf = (one: Crs): string => String(systemOf(one)?.datum?.shift?.map((value) => value.toFixed(4)));
  return written !== undefined && isSameCrs(written, crs) && shiftOf(written) === shiftOf(crs);
}

/** In the first dialect that can hold it. Failing that, the definition as it came. */
function inDialect(crs: Crs, dialects: readonly number[]): string {
  if (/^(PROJCS|GEOGCS|LOCAL_CS)/.test(crs.definition)) return crs.definition;
  const plain = plainSystem(crs);
  if (plain) return plain.crs.definition;
  const source = sourceOf(crs);
  for (const dialect of dialects) {
    const text = askProj((proj) => {
      const object = create(proj, source);
      return object ? proj.text(proj.call('as_wkt', object, dialect, 0)).replace(/\n */g, '') : '';
    });
    if (text && keepsAllOf(crs, text)) return text;
  }
  return crs.definition;
}

/** WKT 1, as GeoPackages and FlatGeobuf hold it. */
export const toWkt = (crs: Crs): string => inDialect(crs, [WKT1_GDAL, WKT2]);

/** Esri's WKT, as a .prj file holds it. */
export const toPrj = (crs: Crs): string => inDialect(crs, [WKT1_ESRI, WKT1_GDAL, WKT2]);

/** PROJJSON, as GeoParquet holds it. Null, which says that the system is unknown, if PROJ cannot read it. */
export function toProjJson(crs: Crs): object | null {
  if (plainSystem(crs)?.crs === CGCS2000) return CGCS2000_PROJJSON;
  const source = sourceOf(crs);
  const text = askProj((proj) => {
    const object = create(proj, source);
    return object ? proj.text(proj.call('as_projjson', object, 0)) : '';
  });
  return text ? (JSON.parse(text) as object) : null;
}
