import { record, type RecordLayout } from '../../../columns/record.js';
import type { Coded } from '../../../columns/rows.js';
import type { ReadParams, ReadResult, TablePiece } from '../../../table/reader.js';
import type { GateFindings } from './blank-stations.js';
import type { ModeRule, Service } from './modes.js';
import { MAX_STATIONS, tooManyStations } from './stations.js';

// What reading taps and reading trips have in common.

/** The fields that only some commands need. */
export interface Extras {
  readonly hasGates: boolean;
  /** Rides by every mode are kept, each with the number of its mode and route. */
  readonly hasServices: boolean;
}

const extraFields = ({ hasGates, hasServices }: Extras): Record<'gate' | 'service', 'uint16' | false> => ({
  gate: hasGates && 'uint16',
  service: hasServices && 'uint16',
});

/** The payloads of the records that travel to each card's partition. */
export const tapRecord = (extras: Extras): RecordLayout<'time' | 'station' | 'kind' | 'gate' | 'service'> =>
  record({ time: 'float64', station: 'uint16', kind: 'uint8', ...extraFields(extras) });
export const tripRecord = (
  extras: Extras,
): RecordLayout<'entered' | 'exited' | 'origin' | 'destination' | 'inferred' | 'gate' | 'service'> =>
  record({
    entered: 'float64',
    exited: 'float64',
    origin: 'uint16',
    destination: 'uint16',
    inferred: 'uint8',
    ...extraFields(extras),
  });

const NO_EXTRAS = { hasGates: false, hasServices: false };
/** For the fields that come before the extras. */
export const [TAP, TRIP] = [tapRecord(NO_EXTRAS), tripRecord(NO_EXTRAS)];

export const RECORDS = 'records';

export interface ReadTapsParams extends ReadParams, Extras {
  readonly partitions: number;
  readonly modes: ModeRule;
  /** By source, in microseconds. */
  readonly durationUnits: readonly number[];
  /** Each tap counts by itself: it needs no card, and its gate may name its station. */
  readonly countsTaps?: boolean;
  readonly types: Map<string, number>;
  /** Keeps tickets whose id names a journey and not a person. */
  readonly keepsSingleJourneys: boolean;
}

export interface ReadTapsResult extends ReadResult {
  /** The spellings of stations, by the numbers that this piece's records use. */
  readonly stations: string[];
  readonly gates?: GateFindings;
  readonly services: Service[];
  readonly otherModes: string[];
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
