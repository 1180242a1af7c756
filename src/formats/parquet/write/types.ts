import type { Struct } from './thrift.js';

/** A `date` is days from 1970. A `time` is microseconds on a wall clock, and an `instant` microseconds in UTC. */
export type ColumnType = 'text' | 'binary' | 'integer' | 'double' | 'boolean' | 'date' | 'time' | 'instant';

export interface ParquetColumn {
  readonly name: string;
  readonly type: ColumnType;
}

/** How values are held, as in `assembly/write/columns.ts`. */
export const KINDS = { double: 0, int64: 1, int32: 2, bytes: 3 };

// The numbers below are those of parquet.thrift.

const PHYSICAL = { boolean: 0, int32: 1, int64: 2, double: 5, bytes: 6 };
const CONVERTED = { utf8: 0, date: 6, micros: 10, int64: 18 };
export const ENCODINGS = { plain: 0, runs: 3, dictionary: 8 };

interface Storage {
  readonly kind: number;
  readonly physical: number;
  /** What the values mean, for old readers and for new ones. */
  readonly converted?: number;
  readonly logical?: Struct;
}

const stored = (kind: keyof typeof KINDS, converted?: number, logical?: Struct): Storage => ({
  kind: KINDS[kind],
  physical: PHYSICAL[kind],
  converted,
  logical,
});

const timestamp = (isUtc: boolean): Storage =>
  stored('int64', CONVERTED.micros, { 8: { 1: isUtc, 2: { 2: {} } } });

export const STORAGE: Record<ColumnType, Storage> = {
  text: stored('bytes', CONVERTED.utf8, { 1: {} }),
  binary: stored('bytes'),
  integer: stored('int64', CONVERTED.int64),
  double: stored('double'),
  boolean: { kind: KINDS.int32, physical: PHYSICAL.boolean },
  date: stored('int32', CONVERTED.date, { 6: {} }),
  time: timestamp(false),
  instant: timestamp(true),
};
