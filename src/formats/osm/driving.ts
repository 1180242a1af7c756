import type { Tags } from './elements.js';

// What OpenStreetMap's tags say of where a car may drive.

const WITH_LINKS = ['motorway', 'trunk', 'primary', 'secondary', 'tertiary'];
const FOR_CARS = new Set([
  ...WITH_LINKS.flatMap((kind) => [kind, `${kind}_link`]),
  ...['unclassified', 'residential', 'living_street', 'service', 'road', 'track'],
]);

/** A way of these kinds is open to cars only where a tag for vehicles says so. */
const NOT_FOR_CARS = new Set(['pedestrian', 'footway', 'path', 'cycleway', 'bridleway', 'busway', 'steps']);
const NO_ROADS = new Set(['construction', 'proposed', 'abandoned', 'platform', 'corridor', 'elevator']);

/** For layers that were made from OpenStreetMap, and keep its `highway`. */
export const isClosedKind = (highway: string): boolean => NOT_FOR_CARS.has(highway) || NO_ROADS.has(highway);

/** The most specific first. */
const VEHICLES = ['motorcar', 'motor_vehicle', 'vehicle'];
const CLOSED = new Set(['no', 'private', 'agricultural', 'forestry', 'emergency', 'military', 'psv', 'bus']);

const firstOf = (tags: Tags, keys: readonly string[]): string | undefined =>
  keys.map((key) => tags.get(key)).find((value) => value !== undefined);

export function isOpenToCars(tags: Tags): boolean {
  const highway = tags.get('highway');
  if (highway === undefined || tags.get('area') === 'yes') return false;
  const own = firstOf(tags, VEHICLES);
  if (!FOR_CARS.has(highway) && !(NOT_FOR_CARS.has(highway) && own !== undefined)) return false;
  return !(own ?? tags.get('access') ?? 'yes').split(';').every((value) => CLOSED.has(value.trim()));
}

const ONE_WAY_KEYS = [...VEHICLES.map((vehicle) => `oneway:${vehicle}`), 'oneway'];

export function oneWayOf(tags: Tags): 'yes' | 'no' | '-1' {
  const isImplied =
    tags.get('highway') === 'motorway' || /^(roundabout|circular)$/.test(tags.get('junction') ?? '');
  const stated = firstOf(tags, ONE_WAY_KEYS) ?? (isImplied ? 'yes' : 'no');
  return /^(yes|true|1)$/.test(stated) ? 'yes' : /^(-1|reverse)$/.test(stated) ? '-1' : 'no';
}
