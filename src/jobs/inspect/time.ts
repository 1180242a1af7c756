import { ByteBuffer, textOf } from '../../columns/bytes.js';
import { RowEncoder } from '../../formats/encode/encoder.js';
import { inNotedZone } from '../../table/open.js';
import type { Source } from '../../table/plan.js';
import { type PieceReader, plainReader } from '../../table/reader.js';
import { isoOffset } from '../../columns/time/calendar.js';
import type { TimeColumn } from '../../table/time/column.js';
import {
  ORDER_REMEDY,
  parsePeriod,
  settleLocalZone,
  settleOrder,
  settleZone,
} from '../../table/time/settle.js';
import { attempt, type Inspection } from './inspection.js';
import type { Fit } from './kinds.js';

const FORMATS: Record<string, string> = {
  unix: 'Unix seconds',
  'unix-ms': 'Unix milliseconds',
  excel: "a spreadsheet's days",
  seconds: 'seconds of a simulation',
  dmy: 'day first',
  mdy: 'month first',
};

/** The first time that can be read, or else the first. It reads on, since later ones may settle day and month. */
function firstReadable(
  reader: PieceReader,
  times: TimeColumn,
): { written: string; value: number } | undefined {
  let first: ReturnType<typeof firstReadable>;
  while (reader.next()) {
    times.read();
    for (let row = 0; row < reader.rows.count; row++) {
      const value = times.values[row];
      if (first && (Number.isNaN(value) || !Number.isNaN(first.value))) continue;
      const date = times.borrowsDate(row) ? `${reader.rows.string(reader.cells('date'), row)} ` : '';
      first = { written: date + reader.rows.string(times.cells, row), value };
    }
  }
  return first;
}

/** Reads the first rows' times as a job would. Adds to `flags` what only the user can say of them. */
export function firstTime(
  source: Source,
  head: Uint8Array,
  fit: Fit,
  notes: string[],
  flags: Record<string, string | undefined>,
): Inspection['time'] {
  const [{ shape }, { kind }] = [fit.heading, fit];
  const { plan } = inNotedZone([source], source.plan.times.zone).sources[0];
  const role = Object.keys(plan.cells).find((name) => shape.roles[name].time);
  if (role === undefined) return undefined;
  const reader = plainReader({ plan, bytes: head, first: true, final: true });
  const first = firstReadable(reader, reader.times(role));
  if (!first) return undefined;
  const { format, yearLast, monthFirst, zone: given } = plan.times;
  const evidence = reader.finish().times;
  const { offsets, eitherFirst, dayFirst, monthFirst: showsMonth } = evidence;
  // As in a run, a later date may overturn the order that the first ones were read in.
  if (format === undefined && showsMonth && !dayFirst && !monthFirst) {
    const times = { ...source.plan.times, monthFirst: true };
    return firstTime({ ...source, plan: { ...source.plan, times } }, head, fit, notes, flags);
  }
  const { written, value } = first;
  if (Number.isNaN(value)) {
    notes.push(
      'None of the first times can be read. Check the column with --map, or give its spelling with --time-format.',
    );
    return { written, format: 'unknown' };
  }

  const settle = kind.needsLocalClock ? settleLocalZone : settleZone;
  if (!attempt(notes, () => [settle(evidence, parsePeriod({}), given)])) flags.timezone = 'ZONE';
  const isMixed = format === undefined && dayFirst && showsMonth;
  const isOpen = isMixed || (yearLast === 'open' && eitherFirst && !dayFirst && !showsMonth);
  if (isMixed) attempt(notes, () => [settleOrder(source.name, evidence)]);
  else if (isOpen)
    notes.push(
      `The first dates do not settle day and month. Unless a later one does, the run will stop. ${ORDER_REMEDY}`,
    );
  if (isOpen) flags['time-format'] = 'DMY_OR_MDY';
  const order = !yearLast
    ? 'year first'
    : isOpen
      ? 'day or month first'
      : FORMATS[monthFirst ? 'mdy' : 'dmy'];
  const zone = given ?? (offsets.length > 0 ? isoOffset(offsets[0]) : undefined);
  const out = new ByteBuffer();
  const columns = [{ name: role, type: format === 'seconds' ? 'seconds' : 'time' } as const];
  new RowEncoder(out, { syntax: 'csv', columns, guard: false, zone }).time(value);
  return {
    written,
    read: isOpen ? undefined : textOf(out.contents()),
    format: format === undefined ? order : (FORMATS[format] ?? format),
  };
}
