import { compareText } from '../../../columns/bytes.js';
import { sum } from '../../../columns/sort.js';
import { inputError } from '../../../errors.js';
import type { Zone } from '../../../table/features/zones.js';
import type { Loaded } from '../read/load.js';
import { UNKNOWN_STATION } from '../read/stations.js';

/** The same input with zones for stations. A station belongs to the first zone that covers it, and a zone lies at the mean of its stations. */
export function inZones(loaded: Loaded, zones: readonly Zone[]): Loaded {
  const { params, positions } = loaded;
  const zoneOf = positions.map(
    (position) => position && zones.find(({ shape }) => shape.covers(position[0], position[1]))?.name,
  );
  const names = [...new Set(zoneOf)].filter((name) => name !== undefined).sort(compareText);
  if (names.length === 0 && positions.length > 0)
    throw inputError(
      'No station lies in any zone. Check that --stations has their positions, and name the coordinate system of the zones with --zones-crs.',
    );
  const numbers = new Map<string | undefined, number>(names.map((name, number) => [name, number]));
  const members = names.map((): number[][] => []);
  zoneOf.forEach(
    (name, station) => name === undefined || members[numbers.get(name)!].push(positions[station]!),
  );
  const ofStation = Uint16Array.from(zoneOf, (name) => numbers.get(name) ?? UNKNOWN_STATION);
  return {
    ...loaded,
    zones: zones.map(({ name, shape }) => ({ name, parts: shape.parts })),
    params: { ...params, stations: names, places: { ofStation, reason: 'outside_zones' } },
    positions: members.map((some) =>
      [0, 1].map((axis) => sum(some.map((position) => position[axis])) / some.length),
    ),
  };
}
