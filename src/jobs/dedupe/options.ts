import { foldName, UNSIGNED_NUMBER } from '../../columns/spelling.js';
import { flagOf, valuesOf } from '../../command/spec.js';
import { listOf, parseLength, wholeNumber } from '../../command/units.js';
import { usageError } from '../../errors.js';
import { LAT_NAMES, LON_NAMES } from '../../table/heading/position-names.js';
import { ratioOf } from '../setjoin/measure.js';
import { LARGEST_VALUE, type Rule } from './join/rule.js';
import type { Model } from './learn/model.js';
import { DEDUPE, type DedupeOptions } from './specs.js';

/** The columns that the options name. On the sphere, `on` may be left to the usual names. */
export interface Fields {
  readonly on: string[];
  /** For each of `on`, whether the user gave it a scale. */
  readonly hasScale: boolean[];
  readonly same: string[];
  readonly like: string[];
  readonly learn: string[];
  readonly id?: string;
}

const [MAX_DIMENSIONS, MAX_LEARNED] = [1024, 40];
const NUMBER = new RegExp(`^[+]?${UNSIGNED_NUMBER}$`, 'i');

const isAmong = (names: readonly string[], column = ''): boolean =>
  names.map(foldName).includes(foldName(column));

function parseScaled(item: string): { column: string; scale?: number } {
  const [, column, written] = /^(.*\S)\s*[:：]\s*([\d.+-][\d.e+-]*)$/i.exec(item) ?? [];
  if (column === undefined) return { column: item };
  const scale = Number(written);
  if (scale > 0 && scale < Infinity) return { column, scale };
  throw usageError(`--on ${item}: a scale is a number above 0, as in price:100.`);
}

function parseLikes(like: DedupeOptions['like'] = []): [column: string, threshold: number][] {
  const items =
    typeof like === 'string' || Array.isArray(like)
      ? // PowerShell turns the commas into spaces.
        listOf(like as string).flatMap((item) => item.split(/(?<==\s*[\d.]+)\s+/))
      : Object.entries(like).map((entry) => entry.join('='));
  return items.map((item) => {
    const [, column, written] = /^(.*\S)\s*=\s*([^=]+)$/.exec(item) ?? [];
    if (Number(written) >= 1e-9 && Number(written) <= 1) return [column, Number(written)];
    throw usageError(`--like ${item}: give a column and a similarity above 0 and at most 1, as in name=0.8.`);
  });
}

function parseWithin(given: string | number): { within: number; onSphere: boolean } {
  const text = String(given).trim();
  if (/^[\d.]+\s*[a-z]+$/i.test(text)) return { within: parseLength('--within', text), onSphere: true };
  if (NUMBER.test(text) && Number(text) <= LARGEST_VALUE) return { within: Number(text), onSphere: false };
  throw usageError(`--within ${text}: give a distance of 0 or more, such as 0.5, or 25m between places.`);
}

function checkPlaceColumns(on: { column: string; scale?: number }[], within: string | number): void {
  if (on.length === 0) return;
  if (on.length !== 2 || on.some(({ scale }) => scale !== undefined)) {
    throw usageError(
      `--within ${within} has a unit, so --on must be longitude then latitude, with no scales. For other columns, leave the unit off.`,
    );
  }
  const [first, second] = on.map(({ column }) => column);
  if (isAmong(LAT_NAMES, first) || isAmong(LON_NAMES, second))
    throw usageError(`--on ${first},${second}: longitude comes first. Write --on ${second},${first}`);
}

function parseVotes(
  { subspace, votes }: DedupeOptions,
  dimensions: number,
): Pick<Rule, 'groupSize' | 'votes'> {
  if (subspace === undefined && votes === undefined)
    return { groupSize: dimensions || 1, votes: Math.min(1, dimensions) };
  if (subspace === undefined || votes === undefined || dimensions === 0)
    throw usageError(
      '--subspace and --votes go together, with --on, as in --on a,b,c,d --subspace 1 --votes 3.',
    );
  const groupSize = wholeNumber('--subspace', subspace, 1, dimensions);
  return { groupSize, votes: wholeNumber('--votes', votes, 1, Math.ceil(dimensions / groupSize)) };
}

function checkLearning(options: DedupeOptions, learn: readonly string[]): void {
  const flag = (['labels', 'review', 'model', 'minProbability'] as const).find(
    (name) => options[name] !== undefined,
  );
  if (flag && learn.length === 0)
    throw usageError(
      `${flag === 'model' ? `--model ${options.model}: there is no such file to apply. Saving one` : flagOf(flag)} goes with --learn. Name the columns to compare, as in --learn name,address.`,
    );
  if (learn.length > MAX_LEARNED) throw usageError(`--learn takes at most ${MAX_LEARNED} columns.`);
  if (options.oneToOne && options.with === undefined)
    throw usageError('--one-to-one links two sources. Name the second with --with.');
}

/** A saved model brings its columns and its distance, which the options may only repeat. */
export function withModel<Options extends DedupeOptions>(
  options: Options,
  { columns, within }: Model,
): Options {
  const own = columns.flatMap(({ column, kind }) => (kind === 'distance' ? [] : [column]));
  const [wanted, given] = [own, listOf(options.learn ?? own)].map((names) =>
    String(names.map(foldName).sort()),
  );
  const reachOf = (text?: string | number): string | undefined =>
    text === undefined ? undefined : JSON.stringify(parseWithin(text));
  if (wanted === given && reachOf(options.within ?? within) === reachOf(within))
    return { ...options, learn: own, within: options.within ?? within };
  throw usageError(
    `--model ${options.model} was learned with --learn ${own.join()}${within === undefined ? ' and no --within' : ` --within ${within}`}. ` +
      'Leave those flags out to apply it, with --map for columns that have other names here. To learn anew, name a new file.',
  );
}

export function parseRule(options: DedupeOptions): { rule: Rule; fields: Fields } {
  const [on, same, likes] = [
    listOf(options.on).map(parseScaled),
    listOf(options.same),
    parseLikes(options.like),
  ];
  const learn = [...new Set(listOf(options.learn))];
  checkLearning(options, learn);
  const { within, onSphere } = parseWithin(options.within ?? 0);
  if (options.within === undefined && (on.length > 0 || same.length + likes.length + learn.length === 0)) {
    throw usageError(
      'Say what makes a duplicate: --learn COLUMNS to have it learned, --on COLUMNS --within DISTANCE, --within 25m for places, or --like name=0.8.',
    );
  }
  if (options.within !== undefined && !onSphere && on.length === 0)
    throw usageError(
      `--within ${options.within}: name the columns with --on, or for places add a unit, as in 25m.`,
    );
  if (on.length > MAX_DIMENSIONS) throw usageError(`--on takes at most ${MAX_DIMENSIONS} columns.`);
  if (onSphere) checkPlaceColumns(on, options.within!);
  if (!onSphere && (options.crs ?? options.withCrs) !== undefined)
    throw usageError(
      '--crs and --with-crs apply to places. Give --within a unit, as in 25m, or leave them out.',
    );
  if (onSphere && (options.subspace ?? options.votes) !== undefined)
    throw usageError(
      '--subspace and --votes do not apply to places. Leave them out, or the unit of --within.',
    );
  const dimensions = onSphere ? 3 : on.length;
  return {
    fields: {
      on: on.map(({ column }) => column),
      hasScale: on.map(({ scale }) => scale !== undefined),
      same,
      like: likes.map(([column]) => column),
      learn,
      id: options.id === undefined ? undefined : String(options.id).trim(),
    },
    rule: {
      within,
      onSphere,
      dimensions,
      scales: on.map(({ scale = 1 }) => scale),
      ...parseVotes(options, dimensions),
      hasKey: same.length > 0,
      likes: likes.map(([, threshold]) => ratioOf(threshold)),
      across: options.with !== undefined,
      index: valuesOf(DEDUPE.options, options).index,
    },
  };
}
