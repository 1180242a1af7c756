import { SECOND } from '../../columns/time/units.js';
import { parseDuration, parseLength, parseSpeed, positive } from '../../command/units.js';
import { usageError } from '../../errors.js';
import type { ReadOptions } from '../../formats/context.js';
import type { Input, NumberOptions } from '../../table/spec.js';
import type { TimeOptions } from '../../table/time/settle.js';

/** How reads are read. */
export interface PlatesInputOptions extends ReadOptions, TimeOptions, NumberOptions {
  /** `paper` or `checkpoint`. */
  layout?: string;
  /** Where the cameras stand: `camera,lon,lat`. */
  cameras?: Input;
  /** The default is `encoding`. */
  camerasEncoding?: string;
  /** Says that `x` and `y` are metres. */
  planar?: boolean;
}

/** When two reads conflict. */
export interface ConflictOptions {
  /** The fastest honest time between cameras: `from,to,min_seconds`. */
  sections?: Input;
  /** The default is `encoding`. */
  sectionsEncoding?: string;
  /** Reads that are nearer never conflict. The default is `1km`. */
  minDistance?: string;
  /** Added to the time between two reads. The default is `30s`. */
  clockSlack?: string;
  /** The speed limit. The default is `120km/h`. */
  limit?: string;
  /** How many times the limit a car might still do. The default is 1.5. */
  margin?: number;
}

export const CONFLICT_DEFAULTS = { minDistance: '1km', clockSlack: '30s', limit: '120km/h', margin: 1.5 };

/** Metres and microseconds. */
export interface Rule {
  readonly minDistance: number;
  readonly slack: number;
  readonly limit: number;
  readonly topSpeed: number;
}

export function parseRule({ minDistance, clockSlack, limit, margin }: typeof CONFLICT_DEFAULTS): Rule {
  if (!(margin >= 1 && margin < Infinity))
    throw usageError(
      `--margin ${margin}: give how many times the limit is still possible: 1 or more, such as 1.5.`,
    );
  const speed = positive('--limit', parseSpeed('--limit', limit)) / SECOND;
  return {
    minDistance: parseLength('--min-distance', minDistance),
    slack: parseDuration('--clock-slack', clockSlack),
    limit: speed,
    topSpeed: speed * margin,
  };
}
