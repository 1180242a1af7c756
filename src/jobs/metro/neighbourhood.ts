import { HOUR } from '../../columns/time/units.js';
import type { Narrowing } from '../../formats/parquet/parquet-text.js';
import { sqlText } from '../../formats/parquet/parquet.js';
import type { MatchRule } from './join/rides.js';
import type { MetroOptions } from './read/rules.js';
import { TRIP_COLUMNS } from './trips.js';

/** With more cards than this, most of the file is near one of them. */
const MAX_CARDS = 2000;

/**
 * Reads from a Parquet file of `metro trips` only the cards that could share a trip with the named
 * ones: those with a trip on the same route at about the same time. It decides nothing; the rules
 * then run on those cards as on any input. Options that could make other rows matter turn it off.
 */
export function neighbourhoodOf(
  ids: readonly string[],
  { match, tolerance, slot }: Omit<MatchRule, 'lacksEntries'>,
  options: MetroOptions,
): Narrowing | undefined {
  const { stations, impute, pseudonymize, rejects, map, layout, timezone, timeFormat } = options;
  if (stations || impute || pseudonymize || rejects || map || layout || timezone || timeFormat)
    return undefined;
  if (match === 'points' || ids.length > MAX_CARDS || ids.some((id) => id.includes('\0'))) return undefined;
  // When clocks go back, one slot holds times that are hours apart.
  const reach = match === 'together' ? tolerance : slot + 2 * HOUR;
  const inTime =
    match === 'routine'
      ? 'true'
      : `coalesce(abs(epoch_us(other.entered) - epoch_us(own.entered)) <= ${reach}, true)`;
  return {
    columns: TRIP_COLUMNS.map((column) => column.name),
    key: 'card',
    keys: (table) => `
      WITH own AS (SELECT DISTINCT origin, destination, entered FROM ${table} WHERE card IN (${ids.map(sqlText).join(', ')}))
      SELECT DISTINCT card FROM ${table} AS other
      SEMI JOIN own ON other.origin = own.origin AND other.destination = own.destination AND ${inTime}`,
  };
}
