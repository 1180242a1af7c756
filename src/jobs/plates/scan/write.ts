import { firstWhere } from '../../../columns/sort.js';
import { kernel } from '../../../engine/engine.js';
import type { RowFormat } from '../../../formats/encode/encoder.js';
import { SortedWriter } from '../../../formats/encode/sorted.js';
import type { Tally } from '../../../table/rejects.js';
import { conflictId, ConflictWriter, type Read } from '../conflict-rows.js';
import { Network } from '../network.js';
import { CASES_SHOWN, strongest } from '../report/report.js';
import type { Cut } from '../score/chance.js';
import { NO_CONFLICTS, type Verdict } from '../verdicts/verdict.js';
import { type ListedCase, type Wording, writeCase } from './case-rows.js';
import type { Case } from './cases.js';
import type { CheckedParams } from './checked.js';
import { type CheckedTracks, suspectsIn } from './conflicts.js';
import { ConflictJudge, type Explained } from './suspects.js';
import { sightingAt } from './tracks.js';
import { explainedBlocks, weighedIn } from './weigh.js';

interface WriteParams extends CheckedParams, Wording {
  readonly cut: Cut;
  /** Each is missing if its table is not wanted. */
  readonly format?: RowFormat;
  readonly casesFormat?: RowFormat;
  readonly reports: boolean;
  /** The plate of `--trail`. */
  readonly asked?: string;
}

export const CASES = 'cases';

const newRead = (): Read => ({ time: NaN, camera: 0, x: NaN, y: NaN, looks: 0, id: '' });

export const noCounts = (): Tally => ({ ...NO_CONFLICTS, cases: 0 });

/** The verdict on each of a vehicle's conflicts, by its later read. `found` is its case, if it is one. */
function verdictsOn(
  judge: ConflictJudge,
  tracks: CheckedTracks,
  vehicle: number,
  explained: Explained,
  found?: Case,
): (at: number) => Verdict {
  const cars = found && new Map(found.cars);
  return (at) => {
    const byClocks = judge.byClocks(tracks, at);
    if (byClocks) return byClocks;
    if (cars?.has(at - 1) && cars.has(at)) return cars.get(at - 1) === cars.get(at) ? 'unclear' : 'clone';
    if (found && at > found.range[0] && at < found.range[1]) return 'misread';
    if (explained.has(at - 1) || explained.has(at) || judge.hasStray(tracks, vehicle, at)) return 'misread';
    return found ? 'clone' : 'unclear';
  };
}

export const writeVerdicts = kernel<
  WriteParams,
  { rejected: Tally; counts: Tally; shown: ListedCase[]; metRepeatedHour: boolean }
>(import.meta.url, 'writeVerdicts', (params) => {
  const { names, format, casesFormat, cut } = params;
  const [judge, network] = [new ConflictJudge(params), new Network(params.roads, params.rule)];
  return (task) => {
    const writer = format && new SortedWriter(task, format);
    const rows = writer && new ConflictWriter(writer.row, network, names);
    const caseWriter = casesFormat && new SortedWriter(task, casesFormat, CASES);
    const [weighed, counts, from, to] = [weighedIn(task), noCounts(), newRead(), newRead()];
    let shown: ListedCase[] = [];
    for (const [tracks, block, explained] of explainedBlocks(task)) {
      const listed = weighed[block].filter(({ score }) => score >= (cut.scores.at(-1) ?? Infinity));
      const [cases, cloneVerdicts] = [
        new Map(listed.map((found) => [found.vehicle, found])),
        new Map<number, number>(),
      ];
      const conflictIds = new Map<number, string>();
      const idOf = (read: number): string => (tracks.ids.count > 0 ? tracks.ids.string(read) : '');
      for (const { vehicle, first, end } of suspectsIn(tracks)) {
        const [key, clonesBefore] = [tracks.keys.string(vehicle), counts.clone];
        const verdictAt = verdictsOn(judge, tracks, vehicle, explained, cases.get(vehicle));
        counts.conflicts += end - first;
        for (const at of tracks.laterReadOf.subarray(first, end)) {
          const verdict = verdictAt(at);
          counts[verdict]++;
          const step = cases.get(vehicle)?.conflicts.strongest;
          if (
            step?.from.time === tracks.times[at - 1] &&
            step.to.time === tracks.times[at] &&
            step.to.id === idOf(at)
          )
            conflictIds.set(vehicle, conflictId(names, key, step.from, step.to));
          if (!writer) continue;
          sightingAt(tracks, at - 1, from);
          sightingAt(tracks, at, to);
          from.id = idOf(at - 1);
          to.id = idOf(at);
          writer.key.text(tracks.keys, vehicle).integer(at);
          rows!.write(key, from, to, verdict);
          writer.add();
        }
        if (counts.clone > clonesBefore) cloneVerdicts.set(vehicle, counts.clone - clonesBefore);
      }
      counts.cases += listed.length;
      for (const found of listed) {
        const chance =
          cut.chances[firstWhere(0, cut.scores.length, (rank) => cut.scores[rank] <= found.score)];
        const whole = {
          ...found,
          cars: [],
          chance,
          cloneVerdicts: cloneVerdicts.get(found.vehicle) ?? 0,
          conflictId: conflictIds.get(found.vehicle),
        };
        if (caseWriter) writeCase(caseWriter, params, whole);
        caseWriter?.add();
        if (params.reports && shown.push(whole) > 2 * CASES_SHOWN) shown = strongest(shown, params.asked);
      }
    }
    writer?.close();
    caseWriter?.close();
    return {
      rejected: {},
      counts,
      shown: strongest(shown, params.asked),
      metRepeatedHour: judge.repeatedHours.wasMet,
    };
  };
});
