/** The mean radius of the Earth, in metres. */
export const EARTH_RADIUS = 6_371_008.8;
export const RADIANS = Math.PI / 180;

/** In metres. */
export type Distance = (xA: number, yA: number, xB: number, yB: number) => number;

/** By the haversine, which keeps its precision over short distances. */
const greatCircle: Distance = (lonA, latA, lonB, latB) => {
  const north = Math.sin((latB - latA) * (RADIANS / 2));
  const east = Math.sin((lonB - lonA) * (RADIANS / 2));
  const haversine = north * north + Math.cos(latA * RADIANS) * Math.cos(latB * RADIANS) * east * east;
  return 2 * EARTH_RADIUS * Math.asin(Math.sqrt(Math.min(1, haversine)));
};

const straightLine: Distance = (xA, yA, xB, yB) => Math.sqrt((xB - xA) * (xB - xA) + (yB - yA) * (yB - yA));

export const distanceFor = (planar: boolean): Distance => (planar ? straightLine : greatCircle);

/** No distance is more than this many times the straight line between the coordinates. */
export const mostMetresPerUnit = (planar: boolean): number => (planar ? 1 : EARTH_RADIUS * RADIANS);

export const isOnEarth = (lon: number, lat: number): boolean => Math.abs(lon) <= 180 && Math.abs(lat) <= 90;

/** The same meridian, from -180 to 180. */
export const wrapLongitude = (lon: number): number =>
  Math.abs(lon) <= 180 ? lon : lon - 360 * Math.round(lon / 360);

/** A limit, widened so that rounding in doubles cannot push out a value that is exactly on it. */
export const withSlack = (limit: number): number => limit * (1 + 1e-9);
