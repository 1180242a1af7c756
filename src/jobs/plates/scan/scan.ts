import { sum } from '../../../columns/sort.js';
import { settle } from '../../../command/spec.js';
import type { Dataset } from '../../../engine/engine.js';
import { usageError } from '../../../errors.js';
import { reportsOf } from '../../../report/report.js';
import type { Result } from '../../../run/options.js';
import { outputSystemOf } from '../../../run/output-system.js';
import { type Run, runJob } from '../../../run/run.js';
import { partitionCount } from '../../../table/keyed.js';
import type { Input } from '../../../table/spec.js';
import { formatCount, listSome, plural } from '../../../wording.js';
import { type Conflict, conflictColumns } from '../conflict-rows.js';
import { Network } from '../network.js';
import { parseRule } from '../options.js';
import { openReads, requirePlaces, scanReads } from '../read/open.js';
import { foldPlate, whyNoPlate } from '../read/plate.js';
import { reportCases } from '../report/report.js';
import { PLATES_SCAN, type PlatesScanOptions } from '../specs.js';
import { trailOf, type TrailRow } from '../trail.js';
import { type FaultyCamera, findFaulty } from '../verdicts/cameras.js';
import { REPEATED_HOUR_NOTE } from '../verdicts/repeated-hours.js';
import { caseColumns } from './cases.js';
import { findConflicts, tallyCameras } from './conflicts.js';
import { answerQuestions, askQuestions } from './questions.js';
import { carriedBy, partitionReads, RECORDS } from './records.js';
import type { JudgeParams } from './suspects.js';
import { CASES, noCounts, writeVerdicts } from './write.js';

function noteFaulty(run: Run, faulty: readonly FaultyCamera[]): void {
  if (faulty.length === 0) return;
  run.ledger.lists.faulty_cameras = faulty.map(({ name }) => name);
  const shown = faulty.map(
    ({ name, hit, seen, hours }) =>
      `${name} (${formatCount(hit)} ${hours ? 'within hours' : `of ${formatCount(seen)}`})`,
  );
  run.notes.push(
    `Check the clock and position of ${plural(faulty.length, 'camera')} where many plates conflict: ${listSome(shown, 3)}.`,
  );
}

/** Finds the reads that look-alike plates explain. Questions too many to broadcast go in rounds. */
async function askLookalikes(
  { engine, limits }: Run,
  params: JudgeParams,
  tracks: Dataset,
): Promise<Dataset[]> {
  const questions = (await engine.group('verdicts', askQuestions, params, { inputs: { tracks } })).output(
    'questions',
  );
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
    answers.push(
      (await engine.group('lookalikes', answerQuestions, params, { inputs: { tracks }, broadcast })).output(
        'answers',
      ),
    );
  }
  questions.release();
  return answers;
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
      const { engine, ledger } = run;
      const cases = options.cases === undefined ? undefined : run.sideSink('--cases', options.cases);
      const opened = await openReads(run, input, options);
      const { sources, roads, timeType } = opened;
      requirePlaces(sources, opened);
      const carried = carriedBy(opened);
      const partitions = partitionCount(sum(sources.map((source) => source.estimatedSize)), run.limits);
      const shown = outputSystemOf(
        options,
        opened.roads.planar,
        opened.hasPositions ? '--crs' : '--cameras-crs',
      );
      const onlyTrail = trail !== undefined && !cases && !run.report;
      const scanned = await scanReads(run, opened, partitionReads, { partitions, carried, trail, onlyTrail });
      const { scan, zone, ...numbering } = scanned;
      const { names } = numbering;
      const trailAnswer =
        trail === undefined
          ? undefined
          : trailOf(run, new Network(roads, rule), scanned, trail, timeType, shown);

      const records = scan.output(RECORDS);
      const found = await engine.group(
        'conflicts',
        findConflicts,
        { roads, rule, carried, listRejects: run.listRejects, ...numbering },
        { inputs: { [RECORDS]: records }, consumes: true },
      );
      records.release();
      run.account(found);
      if (onlyTrail) return trailAnswer!;

      const faulty = findFaulty(
        tallyCameras(found.results, names),
        new Set(found.results.flatMap(({ hours }) => [...hours])).size,
      );
      noteFaulty(run, faulty);
      const params = { roads, rule, zone, faulty };
      const tracks = found.output('tracks');
      const answers = await askLookalikes(run, params, tracks);

      const format = trailAnswer ? undefined : run.format(conflictColumns(timeType), zone);
      const casesFormat = cases?.format(caseColumns(timeType), zone);
      const written = await engine.group(
        'verdicts',
        writeVerdicts,
        { ...params, names, format, casesFormat, reports: run.report !== undefined },
        { inputs: { tracks, answers } },
      );
      tracks.release();
      Object.assign(ledger.counts, {
        plates: sum(found.results.map(({ vehicles }) => vehicles)),
        ...noCounts(),
      });
      run.account(written);
      if (written.results.some(({ metRepeatedHour }) => metRepeatedHour)) run.notes.push(REPEATED_HOUR_NOTE);
      if (ledger.counts.conflicts === 0) run.notes.push(`There are no conflicts: ${whyNoConflicts(run)}`);
      reportCases(run, {
        ...params,
        input,
        names,
        trail: trailAnswer?.reads,
        cases: written.results.flatMap(({ shown }) => shown),
      });
      await cases?.write(casesFormat!, run.sorted([written], CASES));
      return trailAnswer ?? { format: format!, rows: run.sorted([written]) };
    },
    { reports: reportsOf(PLATES_SCAN) },
  );
}
