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

/** Whether the middle position of each arc lies on the way between its ends. */
function isStraight(arcs: Path): boolean {
  for (let at = 2; at + 2 < arcs.length; at += 4) {
    const [ax, ay, bx, by] = [-2, -1, 2, 3].map((step) => arcs[at + step] - arcs[at + (step & 1)]);
    if (ax * by !== ay * bx || ax * bx + ay * by > 0) return false;
  }
  return true;
}

/** A geometry of a type that is made of paths: a point, a line, a string of arcs, a polygon or a triangle. */
export function simpleOf(type: number, paths: Path[], zm?: Path[]): Geometry | undefined {
  if (type === CIRCULAR_STRING && !paths.every(isStraight)) throw new BadGeometry('curved_geometry');
  return geometryOf(
    type === CIRCULAR_STRING ? LINE : type === TRIANGLE ? POLYGON : type,
    [paths],
    zm && [zm],
  );
}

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
  if (type === CURVE_POLYGON) return simpleOf(POLYGON, parts.flat(), zm?.flat());
  // Each section begins where the one before it ends.
  const isJoint = parts.map(
    ([path], at) => at > 0 && String(parts[at - 1][0].slice(-2)) === String(path.slice(0, 2)),
  );
  const joined = (sections: Path[][]): Path[] => [
    sections.flatMap(([path], at) => path.slice(isJoint[at] ? 2 : 0)),
  ];
  return simpleOf(LINE, joined(parts), zm && joined(zm));
}
