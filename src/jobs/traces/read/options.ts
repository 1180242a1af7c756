import { errorMessage, usageError } from '../../../errors.js';
import type { TracesOptions } from '../specs.js';

export type Box = readonly [west: number, south: number, east: number, north: number];

export interface Filters {
  readonly moving: boolean;
  readonly vehicles?: RegExp;
  readonly box?: Box;
}

function parseBox(given: string | readonly number[]): Box {
  const edges = String(given)
    .trim()
    .split(/\s*[,，]\s*|\s+/)
    .map((edge) => Number(edge || NaN));
  if (edges.length === 4 && edges.every(Number.isFinite) && edges[1] <= edges[3]) return edges as never;
  throw usageError(`--bbox ${String(given)}: give west,south,east,north, as in --bbox 116.2,39.8,116.6,40.1`);
}

function parsePattern(pattern: string): RegExp {
  try {
    return new RegExp(pattern);
  } catch (error) {
    throw usageError(`--vehicles: ${errorMessage(error)}. Give a regular expression, such as '^\\d+$'.`);
  }
}

export const parseFilters = ({ moving = false, vehicles, bbox }: TracesOptions): Filters => ({
  moving,
  vehicles: vehicles === undefined ? undefined : parsePattern(vehicles),
  box: bbox === undefined ? undefined : parseBox(bbox),
});

/** A box whose west is past its east crosses the antimeridian. */
export function isInBox(box: Box, x: number, y: number): boolean {
  if (y < box[1] || y > box[3]) return false;
  return box[0] <= box[2] ? x >= box[0] && x <= box[2] : x >= box[0] || x <= box[2];
}
