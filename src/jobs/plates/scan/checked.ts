import { sum } from '../../../columns/sort.js';
import { SECOND } from '../../../columns/time/units.js';
import type { Dataset } from '../../../engine/engine.js';
import type { Run } from '../../../run/run.js';
import { partitionCount } from '../../../table/keyed.js';
import { formatCount, listSome, plural } from '../../../wording.js';
import { type FaultyCamera, findFaulty } from '../clocks/faulty.js';
import { findOffsets } from '../clocks/offsets.js';
import type { Rule } from '../options.js';
import { type OpenedReads, type Scanned, scanReads } from '../read/open.js';
import type { ReadPlatesResult } from '../read/plate-reader.js';
import type { TrailRead } from '../trail.js';
import type { NetworkParams } from '../network.js';
import { findConflicts, tallyCameras } from './conflicts.js';
import { type Carried, partitionReads, RECORDS } from './records.js';

// The first two stages of `scan`, `trips` and `times`: each vehicle's reads in order, and the cameras that are wrong.

/** What every later stage is given. */
export interface CheckedParams extends NetworkParams {
  readonly names: readonly string[];
  readonly faulty: readonly FaultyCamera[];
  readonly zone?: string;
  /** Whatever is learned from the data is learned from one vehicle in so many. */
  readonly sampleEvery: number;
}

export type ScannedReads = Scanned<ReadPlatesResult & { trail: TrailRead[] }>;

const SAMPLED_READS = 1_500_000;

export function readRecords(
  run: Run,
  opened: OpenedReads,
  more: { carried: Carried; trail?: string; onlyTrail?: boolean },
): Promise<ScannedReads> {
  const partitions = partitionCount(sum(opened.sources.map((source) => source.estimatedSize)), run.limits);
  return scanReads(run, opened, partitionReads, { partitions, ...more });
}

function noteFaulty({ ledger, notes }: Run, faulty: readonly FaultyCamera[]): void {
  if (faulty.length === 0) return;
  ledger.lists.faulty_cameras = faulty.map(({ name }) => name);
  const [steady, others] = [true, false].map((kind) =>
    faulty.filter(({ offset }) => (offset !== undefined) === kind),
  );
  if (steady.length > 0) {
    ledger.lists.clock_offsets = Object.fromEntries(
      steady.map(({ name, offset }) => [name, offset! / SECOND]),
    );
    const shown = steady.map(({ name, offset }) => {
      const seconds = formatCount(Math.abs(offset! / SECOND));
      return offset! > 0 ? `${name} (${seconds} s ahead)` : `${name} (${seconds} s behind)`;
    });
    notes.push(`Corrected the clock of ${plural(steady.length, 'camera')}: ${listSome(shown, 3)}.`);
  }
  const shown = others.map(({ name, hit, seen, hours }) =>
    hours
      ? `${name} (${formatCount(hit)} within hours)`
      : `${name} (${formatCount(hit)} of ${formatCount(seen)})`,
  );
  if (others.length > 0)
    notes.push(
      `Check the clock and position of ${plural(others.length, 'camera')} where many plates conflict: ${listSome(shown, 3)}.`,
    );
}

/** `tracks` has blocks of `CheckedTracks`. */
export async function checkReads(
  run: Run,
  { roads }: OpenedReads,
  { scan, zone, ...numbering }: ScannedReads,
  rule: Rule,
  carried: Carried,
): Promise<{ tracks: Dataset; params: CheckedParams; plates: number; explain: () => void }> {
  const [records, { names }] = [scan.output(RECORDS), numbering];
  const sampleEvery = Math.max(1, Math.ceil(run.ledger.kept / SAMPLED_READS));
  const found = await run.engine.group(
    'conflicts',
    findConflicts,
    { roads, rule, carried, sampleEvery, listRejects: run.listRejects, ...numbering },
    { inputs: { [RECORDS]: records }, consumes: true },
  );
  records.release();
  run.account(found);
  const tallies = tallyCameras(found.results, names);
  const named = new Map(tallies.map(({ camera, name }) => [camera, name]));
  const offsets = findOffsets(found.results, (camera) => named.get(camera)!);
  const faulty = findFaulty(tallies, new Set(found.results.flatMap(({ hours }) => [...hours])).size, offsets);
  return {
    tracks: found.output('tracks'),
    params: { roads, rule, zone, names, faulty, sampleEvery },
    plates: sum(found.results.map(({ vehicles }) => vehicles)),
    explain: () => noteFaulty(run, faulty),
  };
}
