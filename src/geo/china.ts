import type { Path } from './geometry.js';

// GCJ-02 is WGS 84 with the offset that China's maps must have, and BD-09 is GCJ-02 with Baidu's own on top.

/** Adds its offset to the position that `at` holds. */
type Offset = (at: Float64Array) => void;

const { PI, sin, cos, sqrt } = Math;
/** Krasovsky's ellipsoid, on which the offset's metres become degrees. */
const [RADIUS, ECCENTRICITY_SQUARED] = [6_378_245, 0.006693421622965943];

const toGcj02: Offset = (at) => {
  const x = at[0] - 105;
  const y = at[1] - 35;
  const [root, ripple] = [sqrt(Math.abs(x)), 20 * (sin(6 * PI * x) + sin(2 * PI * x))];
  const eastWaves =
    20 * sin(PI * x) + 40 * sin((PI * x) / 3) + 150 * sin((PI * x) / 12) + 300 * sin((PI * x) / 30);
  const northWaves =
    20 * sin(PI * y) + 40 * sin((PI * y) / 3) + 160 * sin((PI * y) / 12) + 320 * sin((PI * y) / 30);
  const east = 300 + x + 2 * y + 0.1 * (x * x + x * y + root) + (2 / 3) * (ripple + eastWaves);
  const north = -100 + 2 * x + 3 * y + 0.2 * (y * y + root) + 0.1 * x * y + (2 / 3) * (ripple + northWaves);
  const sine = sin((at[1] * PI) / 180);
  const flattened = 1 - ECCENTRICITY_SQUARED * sine * sine;
  const degreesAMetre = (180 * sqrt(flattened)) / (PI * RADIUS);
  at[0] += (east * degreesAMetre) / sqrt(1 - sine * sine);
  at[1] += (north * degreesAMetre * flattened) / (1 - ECCENTRICITY_SQUARED);
};

const BAIDU_WAVE = (3000 * PI) / 180;

const toBd09: Offset = (at) => {
  toGcj02(at);
  const x = at[0];
  const y = at[1];
  const radius = sqrt(x * x + y * y) + 2e-5 * sin(BAIDU_WAVE * y);
  const angle = Math.atan2(y, x) + 3e-6 * cos(BAIDU_WAVE * x);
  at[0] = radius * cos(angle) + 0.0065;
  at[1] = radius * sin(angle) + 0.006;
};

const OFFSETS = { gcj02: toGcj02, bd09: toBd09 };
export type OffsetName = keyof typeof OFFSETS;

export const isOffsetName = (name: string): name is OffsetName => Object.hasOwn(OFFSETS, name);

/** Outside this box, both systems are WGS 84. */
const isNearChina = (lon: number, lat: number): boolean =>
  lon >= 72.004 && lon <= 137.8347 && lat >= 0.8293 && lat <= 55.8271;

/** In degrees. Each round leaves at most a fiftieth of the error, so one that moves less than this leaves 0.1 mm. */
const CLOSE_ENOUGH = 4e-8;
const MOST_ROUNDS = 10;

const position = new Float64Array(2);

/** From WGS 84. */
export function withOffset(name: OffsetName, path: Path): Path {
  const moved = path.slice();
  for (let at = 0; at < path.length; at += 2) {
    if (!isNearChina((position[0] = path[at]), (position[1] = path[at + 1]))) continue;
    OFFSETS[name](position);
    moved[at] = position[0];
    moved[at + 1] = position[1];
  }
  return moved;
}

/** To WGS 84. No formula leads back, so a guess is corrected until it leads to the given position. */
export function withoutOffset(name: OffsetName, path: Path): Path {
  const moved = path.slice();
  for (let at = 0; at < path.length; at += 2) {
    for (let round = isNearChina(path[at], path[at + 1]) ? MOST_ROUNDS : 0; round > 0; round--) {
      position[0] = moved[at];
      position[1] = moved[at + 1];
      OFFSETS[name](position);
      const east = path[at] - position[0];
      const north = path[at + 1] - position[1];
      moved[at] += east;
      moved[at + 1] += north;
      if (Math.abs(east) + Math.abs(north) < CLOSE_ENOUGH) break;
    }
  }
  return moved;
}
