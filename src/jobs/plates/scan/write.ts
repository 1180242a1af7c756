import { unpackEach } from '../../../columns/block.js';
import { kernel } from '../../../engine/engine.js';
import type { RowFormat } from '../../../formats/encode/encoder.js';
import type { Tally } from '../../../table/rejects.js';
import { SortedWriter } from '../../../formats/encode/sorted.js';
import { ConflictWriter, type Read } from '../conflict-rows.js';
import { NO_CONFLICTS } from '../verdicts/verdict.js';
import { type Case, caseOf, writeCase } from './cases.js';
import type { CheckedTracks } from './conflicts.js';
import type { Answers } from './questions.js';
import { CASES_SHOWN, strongest } from '../report/report.js';
import { Judge, type JudgeParams } from './suspects.js';
import { sightingAt } from './tracks.js';

interface WriteParams extends JudgeParams {
  readonly names: readonly string[];
  /** Each is missing if its table is not wanted. */
  readonly format?: RowFormat;
  readonly casesFormat?: RowFormat;
  readonly reports: boolean;
}

export const CASES = 'cases';

const newRead = (): Read => ({ time: NaN, camera: 0, x: NaN, y: NaN, looks: 0, id: '' });

export const noCounts = (): Tally => ({ ...NO_CONFLICTS, cases: 0 });

export const writeVerdicts = kernel<
  WriteParams,
  { rejected: Tally; counts: Tally; shown: Case[]; metRepeatedHour: boolean }
>(import.meta.url, 'writeVerdicts', (params) => {
  const { names, format, casesFormat } = params;
  const judge = new Judge(params);
  return (task) => {
    const writer = format && new SortedWriter(task, format);
    const rows = writer && new ConflictWriter(writer.row, judge.network, names);
    const cases = casesFormat && new SortedWriter(task, casesFormat, CASES);
    const [answers, counts] = [[...unpackEach<Answers>(task.blocks('answers'))], noCounts()];
    const [from, to] = [newRead(), newRead()];
    let [block, shown] = [0, [] as Case[]];
    for (const tracks of unpackEach<CheckedTracks>(task.blocks('tracks'))) {
      const explained = new Map<number, number[]>();
      for (const { reads, rivals } of answers.filter((some) => some.block === block))
        reads.forEach((read, at) => explained.set(read, [...(explained.get(read) ?? []), rivals[at]]));
      const idOf = (number: number): string => (tracks.ids.count > 0 ? tracks.ids.string(number) : '');
      for (const { vehicle, first, end, step, judged } of judge.suspects(tracks, explained)) {
        const [key, clonesBefore] = [tracks.keys.string(vehicle), counts.clone];
        const verdictOnOther = step > 1 ? judge.verdictsLike(judged) : undefined;
        counts.conflicts += end - first;
        for (let conflict = first; conflict < end; conflict++) {
          const at = tracks.laterReadOf[conflict];
          sightingAt(tracks, at - 1, from);
          sightingAt(tracks, at, to);
          const verdict =
            (conflict - first) % step === 0
              ? judged[(conflict - first) / step].verdict
              : verdictOnOther!(from, to);
          counts[verdict]++;
          if (!writer) continue;
          from.id = idOf(2 * conflict);
          to.id = idOf(2 * conflict + 1);
          writer.key.text(tracks.keys, vehicle).integer(at);
          rows!.write(key, from, to, verdict);
          writer.add();
        }
        const clones = judged.filter(({ verdict }) => verdict === 'clone');
        counts.cases += Number(clones.length > 0);
        if (clones.length === 0) continue;
        const found = { ...caseOf(tracks, vehicle, clones), conflicts: counts.clone - clonesBefore };
        if (cases) writeCase(cases, found);
        if (params.reports && shown.push(found) > 2 * CASES_SHOWN) shown = strongest(shown);
      }
      block++;
    }
    writer?.close();
    cases?.close();
    return { rejected: {}, counts, shown: strongest(shown), metRepeatedHour: judge.repeatedHours.wasMet };
  };
});
