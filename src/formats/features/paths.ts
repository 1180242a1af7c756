import { type Geometry, geometryOf, type Path } from '../../geo/geometry.js';
import { nest } from '../../geo/overlay/nest.js';

export type PathsKind = 'point' | 'points' | 'lines' | 'polygons';

const TYPES: Record<PathsKind, number> = { point: 1, points: 1, lines: 2, polygons: 3 };

/** For formats that list a feature's paths without saying which rings are holes. `zm` has those of each path. */
export function geometryOfPaths(kind: PathsKind, paths: Path[], zm?: Path[]): Geometry | undefined {
  const isNested = kind === 'polygons' && paths.length > 1 && paths.every((path) => path.length > 2);
  const parts = isNested ? nest(paths) : paths.map((path) => [path]);
  const ordinates = zm && new Map(paths.map((path, at) => [path, zm[at]]));
  return geometryOf(
    TYPES[kind] + (kind === 'points' || parts.length > 1 ? 3 : 0),
    parts,
    ordinates && parts.map((part) => part.map((path) => ordinates.get(path)!)),
  );
}
