import { errorMessage, usageError } from '../../../errors.js';
import type { ReadOptions } from '../../../formats/context.js';
import type { RunOptions } from '../../../run/options.js';
import type { NumberOptions } from '../../../table/spec.js';
import type { TimeOptions } from '../../../table/time/settle.js';

/** What every `traces` command takes. */
export interface TracesOptions extends RunOptions, ReadOptions, TimeOptions, NumberOptions {
  /** A known public layout, such as `cologne`. */
  layout?: string;
  /** Says that `x` and `y` are metres. */
  planar?: boolean;
  /** Says that a file with no vehicle column is one vehicle, even if its rows do not look like one track. */
  oneVehicle?: boolean;
  /** The unit of the input's speeds: `m/s`, `km/h`, `mph` or `knots`. */
  speedUnit?: string;
  /** Leaves out fixes whose speed is 0. */
  moving?: boolean;
  /** Keeps vehicles in whose id this regular expression finds a match. */
  vehicles?: string;
  /** Keeps fixes in this box, edges included: west, south, east, north. */
  bbox?: string | readonly number[];
}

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
