export type Position = [x: number, y: number];

export interface Feature {
  /** One for a point. */
  readonly positions: Position[];
  readonly properties: Record<string, string | number | null>;
}

export interface Field {
  readonly name: string;
  readonly type: 'text' | 'integer' | 'decimal';
}

/** Features of one kind, to be written. */
export interface Layer {
  readonly name: string;
  readonly geometry: 'Point' | 'LineString';
  /** In metres on a plane of unknown place, and not in WGS 84 degrees. */
  readonly planar: boolean;
  readonly fields: readonly Field[];
  readonly batches: AsyncIterable<Feature[]>;
}

export const WGS84_CODE = 4326;
