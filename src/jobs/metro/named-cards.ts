import { inputError, usageError } from '../../errors.js';
import type { Run } from '../../run/run.js';
import type { OpenOptions } from '../../table/plan.js';
import { readSideFile } from '../../table/side-file.js';
import { withoutZeroFraction } from '../../table/values/ids.js';
import { spellingsOf } from '../../table/values/pseudonym.js';
import { listSome } from '../../wording.js';
import type { TripsResult } from './read/card-trips.js';
import type { TripColumns } from './read/legs.js';
import { CARD_LIST } from './read/tables.js';

// Cards that the user names, with `--card` or to `metro explain`.

export interface NamedCard {
  /** As it appears in outputs. */
  readonly id: string;
  /** Missing if no tap of the card was read. */
  readonly trips?: TripColumns;
}

/** The ids of `--card`, with each `@FILE` replaced by those that it lists. */
export async function readCardIds(
  run: Run,
  given: string | readonly string[],
  options: OpenOptions & { cardEncoding?: string },
): Promise<string[]> {
  const ids = new Set<string>();
  for (const item of [given].flat().map(String)) {
    if (!item.startsWith('@')) ids.add(withoutZeroFraction(item.trim()));
    else
      for (const { values } of await readSideFile(
        run,
        item.slice(1),
        CARD_LIST,
        options,
        options.cardEncoding,
      ))
        ids.add(withoutZeroFraction(values.card));
  }
  ids.delete('');
  if (ids.size === 0) throw usageError('--card names no card. Give an id, or @FILE with one id a line.');
  return [...ids];
}

export function findCards(
  ids: readonly string[],
  key: string | undefined,
  results: readonly TripsResult[],
): NamedCard[] {
  const found = new Map(results.flatMap((result) => result.watched));
  return ids.map((given) => {
    const spellings = spellingsOf(given, key);
    const id = spellings.find((spelling) => found.has(spelling)) ?? spellings[0];
    return { id, trips: found.get(id) };
  });
}

export function unknownCards(ids: readonly string[]): Error {
  return inputError(
    `Unknown card${ids.length > 1 ? 's' : ''}: ${listSome(ids)}. No tap that counts has such an id: bus rows, filtered rows and single tickets do not. ` +
      'Ids are text, so letter case and leading zeros matter.',
  );
}

/** Those that have a tap. It says which have none, and stops if none has. */
export function knownCards(run: Run, cards: readonly NamedCard[], ids: readonly string[]): NamedCard[] {
  const unknown = cards.filter(({ trips }) => !trips).map(({ id }) => id);
  if (unknown.length === cards.length) throw unknownCards(ids);
  if (unknown.length > 0) {
    run.ledger.lists.unknown_cards = unknown;
    run.notes.push(unknownCards(unknown).message);
  }
  return cards.filter(({ trips }) => trips);
}
