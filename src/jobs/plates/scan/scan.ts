import { settle } from '../../../command/spec.js';
import type { Dataset } from '../../../engine/engine.js';
import { usageError } from '../../../errors.js';
import { reportsOf } from '../../../report/report.js';
import type { Result } from '../../../run/options.js';
import { outputSystemOf } from '../../../run/output-system.js';
import { type Run, runJob } from '../../../run/run.js';
import type { Input } from '../../../table/spec.js';
import { plural } from '../../../wording.js';
import { REPEATED_HOUR_NOTE } from '../clocks/repeated-hours.js';
import { type Conflict, conflictColumns } from '../conflict-rows.js';
import { Network, noteLeast } from '../network.js';
import { parseRule } from '../options.js';
import { openReads, requirePlaces } from '../read/open.js';
import { foldPlate, whyNoPlate } from '../read/plate.js';
import { reportCases } from '../report/report.js';
import { type Cut, cutAt } from '../score/chance.js';
import { learnTraffic } from '../score/learn.js';
import { PLATES_SCAN, type PlatesScanOptions } from '../specs.js';
import { trailOf, type TrailRow } from '../trail.js';
import { caseColumns } from './case-rows.js';
import { type CheckedParams, checkReads, readRecords, type ScannedReads } from './checked.js';
import { answerQuestions, askQuestions } from './questions.js';
import { carriedBy } from './records.js';
import { weighSuspects } from './weigh.js';
import { CASES, noCounts, writeVerdicts } from './write.js';

/** Finds the reads that look-alike plates explain. Questions too many to broadcast go in rounds. */
async function askLookalikes(
  { engine, limits }: Run,
  params: CheckedParams,
  tracks: Dataset,
  questions: Dataset,
): Promise<Dataset[]> {
  const rounds: number[][] = [];
  let bytes = Infinity;
  questions.sizes.forEach((size, partition) => {
    if (size === 0) return;
    if ((bytes += size) > limits.broadcastMemory / 4) bytes = rounds.push([]) && size;
    rounds.at(-1)!.push(partition);
  });
  const answers: Dataset[] = [];
  for (const round of rounds) {
    const broadcast = { questions: questions.only(round) };
    const answered = await engine.group('lookalikes', answerQuestions, params, {
      inputs: { tracks },
      broadcast,
    });
    answers.push(answered.output('answers'));
  }
  questions.release();
  return answers;
}

/** Scores every plate that may be on two cars, and finds where to cut. */
async function weighPlates(
  run: Run,
  checked: CheckedParams,
  tracks: Dataset,
  falseShare: number,
): Promise<{ answers: Dataset[]; weighed: Dataset; cut: Cut }> {
  const params = { ...checked, traffic: await learnTraffic(run, checked, tracks) };
  const asked = await run.engine.group('suspects', askQuestions, params, { inputs: { tracks } });
  const answers = await askLookalikes(run, checked, tracks, asked.output('questions'));
  const inputs = { tracks, answers, suspects: asked.output('suspects') };
  const scored = await run.engine.group('scores', weighSuspects, params, { inputs });
  return {
    answers,
    weighed: scored.output('weighed'),
    cut: cutAt(falseShare, scored.results.flat(), run.ledger.kept),
  };
}

function lookNamesOf({ scan }: ScannedReads): Map<number, string> {
  const names = new Map<number, string>();
  for (const { lookNames } of scan.results)
    for (const [look, name] of lookNames) noteLeast(names, look, name);
  return names;
}

function describeCut({ scores, chances }: Cut): string {
  const innocent = scores.length * chances.at(-1)!;
  const share =
    innocent < 0.5 ? 'fewer than one is' : `about ${Math.round(innocent)} ${innocent < 1.5 ? 'is' : 'are'}`;
  return `${plural(scores.length, 'case')}, of which ${share} expected to be innocent. A case is a lead: check the photographs.`;
}

function whyNoConflicts({ ledger }: Run): string {
  if (ledger.kept > 0) return 'no plate was read at two places sooner than a car could drive between them.';
  return ledger.rows === 0 ? 'the input has no reads.' : 'every read was rejected. --rejects lists them.';
}

/** Lists the conflicts, each with its verdict, ordered by plate and time. */
export function platesScan(
  input: Input,
  options: PlatesScanOptions & { trail: string },
): Promise<Result<TrailRow>>;
export function platesScan(
  input: Input,
  options?: PlatesScanOptions & { trail?: undefined },
): Promise<Result<Conflict>>;
export function platesScan(input: Input, options: PlatesScanOptions): Promise<Result<Conflict | TrailRow>>;
export async function platesScan(input: Input, given: PlatesScanOptions = {}): Promise<Result<unknown>> {
  const options = settle(PLATES_SCAN, given);
  const rule = parseRule(options);
  const trail = options.trail === undefined ? undefined : foldPlate(options.trail);
  if (trail === undefined && options.toCrs !== undefined)
    throw usageError('--to-crs applies to --trail: conflicts and cases have no columns of positions.');
  if (trail !== undefined && whyNoPlate(trail))
    throw usageError(`--trail ${options.trail}: give a plate, such as 冀A12345.`);

  return runJob(
    options,
    async (run) => {
      const cases = options.cases === undefined ? undefined : run.sideSink('--cases', options.cases);
      const opened = await openReads(run, input, options);
      const [{ sources, roads, timeType }, carried, { counts }] = [opened, carriedBy(opened), run.ledger];
      requirePlaces(sources, opened);
      const shown = outputSystemOf(options, roads.planar, opened.hasPositions ? '--crs' : '--cameras-crs');
      const onlyTrail = trail !== undefined && !cases && !run.report;
      const scanned = await readRecords(run, opened, { carried, trail, onlyTrail });
      const trailAnswer =
        trail === undefined
          ? undefined
          : trailOf(run, new Network(roads, rule), scanned, trail, timeType, shown);
      const { tracks, params, plates, explain } = await checkReads(run, opened, scanned, rule, carried);
      if (onlyTrail) return trailAnswer!;
      explain();

      const { answers, weighed, cut } = await weighPlates(run, params, tracks, options.falseShare);
      const format = trailAnswer ? undefined : run.format(conflictColumns(timeType), scanned.zone);
      const casesFormat = cases?.format(caseColumns(timeType), scanned.zone);
      const worded = { ...params, timeType, asked: trail, lookNames: lookNamesOf(scanned) };
      const written = await run.engine.group(
        'verdicts',
        writeVerdicts,
        { ...worded, cut, format, casesFormat, reports: run.report !== undefined },
        { inputs: { tracks, answers, weighed } },
      );
      tracks.release();
      Object.assign(counts, { plates, ...noCounts() });
      run.account(written);
      if (written.results.some(({ metRepeatedHour }) => metRepeatedHour)) run.notes.push(REPEATED_HOUR_NOTE);
      if (counts.conflicts === 0) run.notes.push(`There are no conflicts: ${whyNoConflicts(run)}`);
      if (counts.cases > 0) run.notes.push(describeCut(cut) + (cases ? '' : ' --cases FILE lists them.'));
      reportCases(run, {
        ...worded,
        input,
        trail: trailAnswer?.reads,
        cases: written.results.flatMap(({ shown }) => shown),
      });
      await cases?.write(casesFormat!, run.sorted([written], CASES));
      return trailAnswer ?? { format: format!, rows: run.sorted([written]) };
    },
    { reports: reportsOf(PLATES_SCAN) },
  );
}
