import type { DatumShiftOptions } from '../../../geo/datum-shift.js';
import type { TopicOptions } from '../../../services/topic-options.js';
import type { LiveOptions } from '../../../stream/live.js';
import type { AreaOptions } from '../measures.js';
import type { StoreOptions } from '../store/open.js';

export interface ParcelsWatchOptions
  extends LiveOptions, TopicOptions, StoreOptions, AreaOptions, DatumShiftOptions {
  store: string;
  /** The default is `patches`. */
  topic?: string;
  /** A topic for the pieces. */
  resultsTopic?: string;
  /** The store's coordinate system, if it has none. */
  crs?: string | number;
  /** The patches' coordinate system. The default is that of each one's `crs` member, or else WGS 84. */
  patchCrs?: string | number;
  encoding?: string;
  /** Keeps the checkpoint of the files in Redis, and not beside them. */
  redis?: string;
  redisPrefix?: string;
}
