import { compareText } from '../../../columns/bytes.js';
import { inputError } from '../../../errors.js';
import type { Run } from '../../../run/run.js';
import type { Source } from '../../../table/plan.js';
import { formatCount, listSome, plural } from '../../../wording.js';
import { type ReadTapsResult, TYPES_TO_NAME } from './records.js';
import { ENTRY, EXIT, PRICED } from './rules.js';

// What every `metro` command tells the user about the input.

export function checkTypes(
  run: Run,
  sources: readonly Source[],
  results: readonly ReadTapsResult[],
  conceals: boolean,
): void {
  const strange = [...new Set(results.flatMap((result) => result.otherTypes))]
    .sort(compareText)
    .slice(0, TYPES_TO_NAME);
  if (strange.length === 0) return;
  // A shifted row can have an id where its type should be.
  const shown = listSome(conceals ? strange.map(() => '(withheld)') : strange);
  const remedy = 'Name the words for entries and exits with --entry and --exit';
  const kinds = new Set(results.flatMap((result) => result.kinds));
  const lacking = [!kinds.has(ENTRY) && 'an entry', !kinds.has(EXIT) && 'an exit'].filter(Boolean);
  if (lacking.length > 0 && !kinds.has(PRICED)) {
    throw inputError(
      `${sources[0].name}: no row is ${lacking.join(' or ')}. The ${lacking.length > 1 ? '' : 'other '}types are: ${shown}.\n` +
        `${remedy}, or another column with --map type=COLUMN`,
    );
  }
  run.notes.push(`These types were not taken as metro taps: ${shown}. ${remedy} if they are.`);
}

export function reportModes(run: Run, results: readonly ReadTapsResult[], conceals: boolean): void {
  const modes = [...new Set(results.flatMap(({ otherModes }) => otherModes))].sort(compareText);
  if (modes.length === 0) return;
  run.notes.push(
    `These modes were not taken for the metro: ${conceals ? '(withheld)' : listSome(modes)}. Name them with --metro-mode if they are.`,
  );
}

export function reportUnlisted(run: Run, unlisted: string[] | undefined): void {
  if (!unlisted) return;
  run.ledger.lists.unknown_stations = unlisted;
  if (unlisted.length > 0) {
    run.notes.push(
      `Not in the stations file, and kept as written: ${listSome(unlisted)}. Add them, or list them as aliases.`,
    );
  }
}

/** Names the stations whose trips were rejected for being in no place. */
export function reportOutside(
  run: Run,
  results: readonly { outside?: number[] }[],
  names: readonly string[],
  why: string,
  remedy: string,
): void {
  const outside = [...new Set(results.flatMap((result) => result.outside ?? []))]
    .sort((a, b) => a - b)
    .map((station) => names[station]);
  run.ledger.lists.outside_stations = outside;
  if (outside.length > 0)
    run.notes.push(
      `Rejected the trips at ${plural(outside.length, 'station')} ${why}: ${listSome(outside)}. ${remedy}`,
    );
}

export function reportImputing({ ledger: { counts }, notes }: Run): void {
  const {
    inferred = 0,
    impute_tested: tested = 0,
    impute_filled: filled = 0,
    impute_right: right = 0,
  } = counts;
  if (filled > 0) counts.impute_accuracy = Number((right / filled).toFixed(4));
  const accuracy =
    filled > 0
      ? `${formatCount(filled)} were filled again, ${(100 * counts.impute_accuracy).toFixed(1)}% of them rightly`
      : 'none had enough history to be filled again';
  notes.push(
    `Inferred an end of ${plural(inferred, 'trip')}. Of ${plural(tested, 'known end')} hidden as a test, ${accuracy}.`,
  );
}

const HINTS: Record<string, string> = {
  filtered: 'Check --from and --to.',
  unpaired: 'If a row number was taken for the card, name the right column with --map card=COLUMN',
  single_journey: 'Such tickets count only in metro flows, stations and loads.',
};

const ONLY_ENTRIES =
  'The input has entries and no exits. metro journeys infers where such rides end, and metro stations counts them.';

/** Why there is no trip at all. */
export function whyNoTrips({ ledger }: Run, sought = 'trip'): string {
  const [reason, count] =
    Object.entries(ledger.rejected).sort((a, b) => b[1] - a[1] || compareText(a[0], b[0]))[0] ?? [];
  if (reason === undefined) return 'the input has no rows.';
  const hint =
    reason === 'unpaired' && ledger.counts.exits === 0
      ? ONLY_ENTRIES
      : (HINTS[reason] ?? '--rejects FILE lists them.');
  return `no ${sought} was found. Of ${plural(ledger.rows, 'row')}, ${formatCount(count)} went as ${reason}. ${hint}`;
}

export function byChance(pairs: number, strangers: number): string {
  const count = Math.round(strangers);
  const some =
    count === 0 ? 'fewer than one is' : `about ${formatCount(count)} ${count === 1 ? 'is' : 'are'}`;
  return `${plural(pairs, 'pair')}, of which ${some} expected by chance`;
}
