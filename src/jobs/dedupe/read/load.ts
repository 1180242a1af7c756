import { sum } from '../../../columns/sort.js';
import { inputError } from '../../../errors.js';
import type { Run } from '../../../run/run.js';
import type { Source } from '../../../table/plan.js';
import type { Scan } from '../../../table/scan.js';
import { parsePeriod } from '../../../table/time/settle.js';
import { areMostlyBeyond, mergePositions } from '../../../table/values/degrees.js';
import { idEvidenceOf } from '../../../table/values/ids.js';
import { plural } from '../../../wording.js';
import { type Rule, strideOf } from '../join/rule.js';
import type { Fields } from '../options.js';
import { readRecords, type ReadRecordsResult } from './read.js';
import type { Keeps } from './whole-rows.js';

/** The records of one or two sources. */
export interface Loaded {
  readonly scans: Scan<ReadRecordsResult>[];
  /** For each source, where each piece's rows begin, and then where the last ends. */
  readonly pieceRows: number[][];
  readonly keeps: Keeps;
  readonly total: number;
  /** Some records, each as its numbers and then its hash. */
  readonly sample: Float64Array[];
}

const SAMPLED_RECORDS = 2 ** 15;
const MAX_ROWS = 2 ** 31 - 1;

function checkPlaces(sources: readonly Source[], scan: Scan<ReadRecordsResult>, roles: Fields): void {
  const evidence = mergePositions(scan.results.map((result) => result.positions));
  const faulty = scan.results.find(({ positions }) => positions.swapped + positions.beyond > 0);
  if (!faulty) return;
  const { name, header, cells } = sources[faulty.source].plan;
  const [lon, lat] = roles.on.map((role) => header[cells[role]]);
  if (areMostlyBeyond(evidence)) {
    throw inputError(
      `${name}: most positions are out of range for degrees. If they are metres, give --on ${lon}:1,${lat}:1 and leave the unit off --within.`,
    );
  }
  if (evidence.swapped > evidence.onEarth) {
    throw inputError(
      `${name}: most latitudes are beyond 90, so latitude and longitude seem to be swapped. ` +
        `Give their columns by number, longitude first: --on ${cells[roles.on[1]] + 1},${cells[roles.on[0]] + 1}`,
    );
  }
}

export async function loadRecords(
  run: Run,
  opened: readonly Source[][],
  rule: Rule,
  roles: Fields,
  keeps: Keeps,
): Promise<Loaded> {
  const width = strideOf(rule) + 1;
  const bytes = sum(opened.flat().map((source) => source.estimatedSize));
  const bytesPerSample = bytes / Math.min(SAMPLED_RECORDS, 2 ** 20 / width);
  const params = {
    period: parsePeriod({}),
    listRejects: run.listRejects,
    rule,
    roles,
    keeps,
    bytesPerSample,
  };
  const [scans, pieceRows]: [Loaded['scans'], number[][]] = [[], []];
  let rows = 0;
  for (const sources of opened) {
    const own = sources.map((source) => ({
      ...source,
      plan: { ...source.plan, wholeRows: keeps === 'cells' },
    }));
    const evidence = sources.map(({ sample }) =>
      Object.fromEntries(
        [...roles.same, ...roles.like, ...roles.learn].map((role) => [
          role,
          idEvidenceOf(sample[role] ?? []),
        ]),
      ),
    );
    const scan = await run.scan(readRecords, { ...params, evidence }, own);
    if (rule.onSphere) checkPlaces(sources, scan, roles);
    scans.push(scan);
    pieceRows.push([rows, ...scan.results.map(({ numbered }) => (rows += numbered))]);
  }
  if (rows > MAX_ROWS) throw inputError(`dedupe takes up to ${plural(MAX_ROWS, 'row')}. Divide the input.`);
  const results = scans.flatMap((scan) => scan.results);
  const blank = sum(results.map((result) => result.blank));
  if (blank > 0)
    run.notes.push(
      `A blank, a null word, a placeholder, or a masked or rounded id in --same or --like kept ${plural(blank, 'row')} from matching anything.`,
    );
  return {
    scans,
    pieceRows,
    keeps,
    total: sum(results.map((result) => result.records)),
    sample: results.flatMap(({ sample }) =>
      Array.from({ length: sample.length / width }, (_, i) => sample.subarray(width * i, width * (i + 1))),
    ),
  };
}
