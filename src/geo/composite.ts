import { arcThrough, pointAt, type Room, withCurves } from './curves.js';
import { BadGeometry, type Geometry, geometryOf, type Path } from './geometry.js';

// The types past MultiPolygon, by their numbers in WKB and FlatGeobuf. Geodatabases and PostGIS give them to every
// feature of a layer that might hold an arc, so most are plain lines and polygons.

export const [COLLECTION, CIRCULAR_STRING, COMPOUND_CURVE, CURVE_POLYGON, MULTI_CURVE] = [7, 8, 9, 10, 11];
export const [MULTI_SURFACE, POLYHEDRAL_SURFACE, TIN, TRIANGLE] = [12, 15, 16, 17];
const [LINE, POLYGON] = [2, 3];

/** The type of the members that do not name their own, for each type that is made of members. */
export const MEMBER_TYPES: Partial<Record<number, number>> = {
  4: 1,
  5: LINE,
  6: POLYGON,
  [COLLECTION]: 0,
  [COMPOUND_CURVE]: LINE,
  [CURVE_POLYGON]: LINE,
  [MULTI_CURVE]: LINE,
  [MULTI_SURFACE]: POLYGON,
  [POLYHEDRAL_SURFACE]: POLYGON,
  [TIN]: POLYGON,
};

const zmOf = ({ parts, zm }: Geometry): Path[][] =>
  zm ?? parts.map((part) => part.map((path) => path.map(() => NaN)));

/** Each arc has three positions, and shares its last with the next. */
function lineOfArcs(arcs: Path, zm: Path | undefined, room: Room): Geometry | undefined {
  if (arcs.length > 0 && arcs.length % 4 !== 2) throw new BadGeometry();
  let halves: Path[] = [];
  const curveAfter = (vertex: number): Path => {
    if (vertex % 2 === 0)
      halves = arcThrough(pointAt(arcs, vertex), pointAt(arcs, vertex + 1), pointAt(arcs, vertex + 2));
    return halves[vertex % 2];
  };
  const [path, ordinates] = withCurves(arcs, zm, curveAfter, room);
  return geometryOf(LINE, [[path]], ordinates && [[ordinates]]);
}

/** A geometry of a type that is made of paths: a point, a line, a string of arcs, a polygon or a triangle. */
export const simpleOf = (
  type: number,
  paths: Path[],
  zm: Path[] | undefined,
  room: Room,
): Geometry | undefined =>
  type === CIRCULAR_STRING
    ? lineOfArcs(paths[0], zm?.[0], room)
    : geometryOf(type === TRIANGLE ? POLYGON : type, [paths], zm && [zm]);

/** A geometry of a type that is made of members. A collection stands for those of the highest dimension. */
export function compositeOf(type: number, given: readonly (Geometry | undefined)[]): Geometry | undefined {
  const highest = given.reduce((most, member) => Math.max(most, member?.dimension ?? 0), 0);
  const members = given.filter((member): member is Geometry => member?.dimension === highest);
  const parts = members.flatMap((member) => member.parts);
  const zm = members.some((member) => member.zm) ? members.flatMap(zmOf) : undefined;
  if (type >= POLYHEDRAL_SURFACE && members.some((member) => member.hasZ))
    throw new BadGeometry('curved_geometry');
  if (type !== COMPOUND_CURVE && type !== CURVE_POLYGON) {
    const multi = geometryOf(4 + highest, parts, zm);
    const isPartial = given.some(
      (member) => member && (member.isPartial === true || member.dimension < highest),
    );
    return isPartial ? { ...multi!, isPartial } : multi;
  }
  if (given.some((member) => member && member.dimension !== 1)) throw new BadGeometry();
  if (type === CURVE_POLYGON) return geometryOf(POLYGON, [parts.flat()], zm && [zm.flat()]);
  // Each section begins where the one before it ends.
  const isJoint = parts.map(
    ([path], at) => at > 0 && String(parts[at - 1][0].slice(-2)) === String(path.slice(0, 2)),
  );
  const joined = (sections: Path[][]): Path[] => [
    sections.flatMap(([path], at) => path.slice(isJoint[at] ? 2 : 0)),
  ];
  return geometryOf(LINE, [joined(parts)], zm && [joined(zm)]);
}
