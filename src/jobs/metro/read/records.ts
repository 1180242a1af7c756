import { record, type RecordLayout } from '../../../columns/record.js';
import type { Coded } from '../../../columns/rows.js';
import type { ReadParams, ReadResult, TablePiece } from '../../../table/reader.js';
import { MAX_STATIONS, tooManyStations } from './stations.js';

// What reading taps and reading trips have in common.

/** The payloads of the records that travel to each card's partition. */
export const tapRecord = (hasGates: boolean): RecordLayout<'time' | 'station' | 'kind' | 'gate'> =>
  record({ time: 'float64', station: 'uint16', kind: 'uint8', gate: hasGates && 'uint16' });
export const tripRecord = (
  hasGates: boolean,
): RecordLayout<'entered' | 'exited' | 'origin' | 'destination' | 'inferred' | 'gate'> =>
  record({
    entered: 'float64',
    exited: 'float64',
    origin: 'uint16',
    destination: 'uint16',
    inferred: 'uint8',
    gate: hasGates && 'uint16',
  });

/** For the fields that come before the gate. */
export const [TAP, TRIP] = [tapRecord(false), tripRecord(false)];

export const RECORDS = 'records';

export interface ReadTapsParams extends ReadParams {
  readonly partitions: number;
  readonly hasGates: boolean;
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
