import type { Cells } from '../../../columns/rows.js';

/** Columns in the workspace. Speeds are in m/s, or NaN. */
export interface Fixes {
  readonly times: Float64Array;
  readonly xs: Float64Array;
  readonly ys: Float64Array;
  readonly speeds: Float64Array;
  readonly carried: Cells[];
}

/** What is known of one file besides its plan. */
export interface FileFacts {
  /** Its one vehicle, if it has no column for them. */
  readonly vehicle?: string;
  /** The file or folder that the vehicle is named after. */
  readonly origin?: string;
  /** The cells that might show it to be several vehicles. Undefined if that is not in doubt. */
  readonly suspects?: readonly number[];
  /** Its unit of speed, in m/s. NaN if nothing settles it. */
  readonly speedUnit: number;
}
