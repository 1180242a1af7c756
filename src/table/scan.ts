import { sum } from '../columns/sort.js';
import type { Engine, Kernel, MapOptions, Stage } from '../engine/engine.js';
import { type CitytraceError, inputError } from '../errors.js';
import { formatCount, printable } from '../wording.js';
import { nameOfRole } from './heading/named-columns.js';
import { mapSourceOf } from './pieces.js';
import type { Source } from './plan.js';
import type { ReadParams, ReadResult, TablePiece } from './reader.js';
import type { PieceIndex } from './rejects.js';
import type { TimeEvidence } from './time/parser.js';
import { mergeEvidence, ORDER_REMEDY, settleOrder } from './time/settle.js';
import { isIdReason } from './values/ids.js';

export interface Scan<Result> extends Stage<Result> {
  readonly pieces: Omit<PieceIndex, 'input'>;
  readonly times: TimeEvidence;
}

/** One file in the wrong layout stops a run of many, if it has at least this many rows. */
const ROWS_TO_JUDGE_A_FILE = 100;
/** A file is given up early once this many rows have failed, and hardly any has not. */
const ROWS_TO_GIVE_UP = 200_000;

export const ENCODING_REMEDY = 'If the whole file is in another encoding, name that, as in --encoding gbk.';

const REMEDIES: Record<string, string> = {
  bad_encoding: ENCODING_REMEDY,
  bad_time:
    'Check the time column with --map, or give its spelling with --time-format. If the date has a column of its own, add --map date=COLUMN',
  bad_position: 'Check the position columns with --map, or give a --layout.',
  bad_number: 'Check that the right columns are named, and that their cells hold a number and no unit.',
  not_point: 'Only points have a position. Give a layer of points, or name two attributes with --map.',
  no_geometry: 'Give a layer of points, or name two attributes with --map.',
  bad_json: 'Each line should be one JSON object.',
};

/** Runs a reading kernel over a table, and checks what only whole files can show. */
export async function scanTable<Params extends ReadParams, Result extends ReadResult>(
  engine: Engine,
  kernel: Kernel<Params, Result, TablePiece>,
  params: Params,
  sources: readonly Source[],
  drain?: MapOptions<Result>['drain'],
): Promise<Scan<Result>> {
  const byFile = sources.map((): Result[] => []);
  const check = (result: Result): void => {
    const file = byFile[result.source];
    file.push(result);
    if (result.unparsed === 0 || result.times.monthFirst) return;
    const { unparsed, parsed } = countParsed(file);
    if (unparsed > ROWS_TO_GIVE_UP && unparsed > 100 * parsed)
      throw wrongLayout(sources[result.source], file, params);
  };
  const stage = await engine.map(
    drain ? 'convert' : 'read',
    kernel,
    params,
    sources.map((source) => mapSourceOf(source, params.listRejects)),
    { check, drain },
  );

  const evidence = byFile.map((results) => mergeEvidence(results.map((result) => result.times)));
  const settled = sources.map((source, number) => withSettledOrder(source, evidence[number]));
  if (settled.some((source, number) => source !== sources[number])) {
    const once = sources.find((source) => drain || !source.readableAgain);
    if (once) throw inputError(`${once.name}: the first dates do not settle day and month. ${ORDER_REMEDY}`);
    stage.release();
    return scanTable(engine, kernel, params, settled);
  }

  const whole = countParsed(stage.results);
  byFile.forEach((results, number) => {
    const { unparsed, parsed } = countParsed(results);
    const matters = whole.unparsed > whole.parsed || unparsed + parsed >= ROWS_TO_JUDGE_A_FILE;
    if (unparsed > parsed && matters) throw wrongLayout(sources[number], results, params);
  });
  requireSomeIds(stage.results);
  return {
    results: stage.results,
    output: (name) => stage.output(name),
    release: () => stage.release(),
    times: mergeEvidence(evidence),
    pieces: {
      files: sources.map((source) => source.name),
      fileOfPiece: stage.results.map((result) => result.source),
      firstRowOfPiece: byFile.flatMap((results, number) => firstRows(sources[number], results)),
    },
  };
}

/** The source itself, unless its dates were read in the wrong order of day and month. */
function withSettledOrder(source: Source, evidence: TimeEvidence): Source {
  const { times } = source.plan;
  if (times.format !== undefined) return source;
  const monthFirst = settleOrder(source.name, evidence);
  if (monthFirst === (times.monthFirst ?? false)) return source;
  return { ...source, plan: { ...source.plan, times: { ...times, monthFirst } } };
}

function countParsed(results: readonly ReadResult[]): { parsed: number; unparsed: number } {
  return {
    parsed: sum(results.map(({ rows, unparsed, setAside }) => rows - unparsed - setAside)),
    unparsed: sum(results.map((result) => result.unparsed)),
  };
}

function firstRows(source: Source, results: readonly ReadResult[]): number[] {
  let next = source.plan.preambleLines + 1;
  return results.map(({ lines }) => (next += lines) - lines);
}

function wrongLayout(
  source: Source,
  results: readonly ReadResult[],
  { conceal: conceals }: ReadParams,
): CitytraceError {
  const piece = results.findIndex((result) => result.firstUnparsed);
  const { line, reason, text } = results[piece].firstUnparsed!;
  const { cells, header, dialect, syntax } = source.plan;
  const named = (dialect.header !== undefined && !conceals) || syntax === 'json';
  const roles = Object.entries(cells).map(
    ([role, cell]) => `${nameOfRole(role)}=${named ? header[cell] : cell + 1}`,
  );
  const { unparsed, parsed } = countParsed(results);
  return inputError(
    `${source.name}: most rows cannot be parsed (${formatCount(unparsed)} of ${formatCount(unparsed + parsed)}). ` +
      `Row ${firstRows(source, results)[piece] + line} is rejected as ${reason}:\n  ${printable(text)}\n` +
      `It was read as ${printable(roles.join(','))}. ${REMEDIES[reason] ?? 'Name the right columns with --map.'}`,
  );
}

/** An empty answer would read as "nobody found", when nobody could be looked for. */
export function requireSomeIds(results: readonly ReadResult[]): void {
  const explanation = results.find((result) => result.idNote)?.idNote;
  const hasNoId = ({ rows, rejected, unparsed, setAside }: ReadResult): boolean =>
    rows === unparsed + setAside && (rows === 0 || Object.keys(rejected).some(isIdReason));
  if (explanation && results.every(hasNoId)) throw inputError(`${explanation} No other row is left.`);
}
