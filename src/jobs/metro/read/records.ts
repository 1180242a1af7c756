import type { Coded } from '../../../columns/rows.js';
import type { ReadParams, ReadResult, TablePiece } from '../../../table/reader.js';
import { MAX_STATIONS, tooManyStations } from './stations.js';

// What reading taps and reading trips have in common.

/** The payloads of the records that travel to each card's partition: where each field is, and the size. */
export const TAP = { time: 0, station: 8, kind: 10, bytes: 11 } as const;
export const TRIP = { entered: 0, exited: 8, origin: 16, destination: 18, inferred: 20, bytes: 21 } as const;

export const RECORDS = 'records';

export interface ReadTapsParams extends ReadParams {
  readonly partitions: number;
  readonly types: Map<string, number>;
  /** Keeps tickets whose id names a journey and not a person. */
  readonly keepsSingleJourneys: boolean;
}

export interface ReadTapsResult extends ReadResult {
  /** The spellings of stations, by the numbers that this piece's records use. */
  readonly stations: string[];
  /** The least few unfamiliar types that are neither entries nor exits. */
  readonly otherTypes: string[];
  /** The kinds of tap that its types mean. */
  readonly kinds: number[];
  readonly lacksEntries: boolean;
}

export const TYPES_TO_NAME = 20;

export function readStations(column: Coded, { plan }: TablePiece): void {
  column.read();
  if (column.dictionary.count > MAX_STATIONS) throw tooManyStations(plan.name);
}
