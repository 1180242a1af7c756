import { sum } from '../../columns/sort.js';
import { columnsOf, settle } from '../../command/spec.js';
import { reportsOf } from '../../report/report.js';
import type { Result } from '../../run/options.js';
import { type Run, runJob } from '../../run/run.js';
import type { Input } from '../../table/spec.js';
import { listSome, plural } from '../../wording.js';
import { type SimilarPair, sinkGroups, writePairs } from './join/answer.js';
import { joinRides } from './join/join.js';
import { parseCriterion, parseMatch, ruleFor } from './join/options.js';
import { PAIRS } from './join/pairs.js';
import { planCounting } from './join/rarity.js';
import { isPlainJoin } from './join/search.js';
import { makeRides } from './join/stages.js';
import { findCards, knownCards, type NamedCard, readCardIds } from './named-cards.js';
import { neighbourhoodOf } from './read/neighbourhood.js';
import { byChance, whyNoTrips } from './read/findings.js';
import { groupTrips, loadTaps } from './read/load.js';
import { restateCards } from './report/groups.js';
import { reportSimilar } from './report/similar.js';
import { METRO_SIMILAR, type MetroSimilarOptions } from './specs.js';

/** Every pair of cards whose trips are at least so similar, most similar first. */
export async function metroSimilar(
  input: Input,
  given: MetroSimilarOptions = {},
): Promise<Result<SimilarPair>> {
  const options = settle(METRO_SIMILAR, given);
  const match = parseMatch(options);
  const criterion = parseCriterion(options);
  const { top, minTrips } = options;

  // The summary must not give away the ids that pseudonyms hide.
  return runJob(
    options.pseudonymize ? { ...options, card: undefined } : options,
    async (run) => {
      const { engine, ledger } = run;
      const groupsSink = options.groups === undefined ? undefined : run.sideSink('--groups', options.groups);
      const ids = options.card === undefined ? undefined : await readCardIds(run, options.card, options);
      const loaded = await loadTaps(run, input, options, {
        named: ids,
        narrow: ids && neighbourhoodOf(ids, match, options),
      });
      const rule = ruleFor(match, loaded);
      const counting = planCounting(ledger.kept);
      const made = await groupTrips(run, loaded, makeRides, { rule, minTrips, counting });
      ledger.counts.cards_compared ??= 0;
      const chosen = ids && checkChosen(run, ids, findCards(ids, loaded.params.key, made.results), minTrips);

      const question = { rule, criterion, chosen, top };
      const inputs = { [PAIRS]: await joinRides(run, made, counting, question) };
      const format = run.format(columnsOf(METRO_SIMILAR));
      const written = await engine.group(
        'pairs',
        writePairs,
        { format, mayRepeat: !isPlainJoin(question) },
        { inputs },
      );
      ledger.counts.pairs = sum(written.results);
      if (groupsSink) await sinkGroups(run, groupsSink, inputs);
      const mostTrips = Math.max(0, ...made.results.map((result) => result.mostTrips));
      if (ledger.counts.pairs === 0)
        run.notes.push(`No pairs: ${whyNoPairs(run, options, mostTrips, chosen)}`);
      else if (isPlainJoin(question))
        run.notes.push(
          `${byChance(ledger.counts.pairs, Math.min(ledger.counts.pairs, ledger.counts.expected_by_chance))}.`,
        );
      restateCards(run, loaded, chosen);
      await reportSimilar(run, { input, loaded, rule, pairs: inputs, mayRepeat: !isPlainJoin(question) });
      return { format, rows: run.sorted([written]) };
    },
    { reports: reportsOf(METRO_SIMILAR) },
  );
}

/** The named cards that can be compared. It says which cannot, and stops if none is known. */
function checkChosen(
  run: Run,
  ids: readonly string[],
  cards: readonly NamedCard[],
  minTrips: number,
): string[] {
  const known = knownCards(run, cards, ids);
  const few = known.filter(({ trips }) => trips!.count < minTrips);
  if (few.length > 0) {
    const listed = listSome(few.map(({ id, trips }) => `${id} (${plural(trips!.count, 'trip')})`));
    run.notes.push(`Not compared, for having fewer than --min-trips ${minTrips}: ${listed}.`);
  }
  return known.filter(({ trips }) => trips!.count >= minTrips).map(({ id }) => id);
}

function whyNoPairs(
  run: Run,
  { threshold, minShared, minTrips }: MetroSimilarOptions,
  mostTrips: number,
  chosen?: string[],
): string {
  const { trips, cards, cards_compared: compared } = run.ledger.counts;
  if (trips === 0) return whyNoTrips(run);
  if (chosen?.length === 0) return 'no card that was named has enough trips. Lower --min-trips.';
  const asked = [threshold && `--threshold ${threshold}`, minShared && `--min-shared ${minShared}`].filter(
    Boolean,
  );
  const goal = asked.length > 0 ? `reach ${asked.join(' and ')}` : 'share a trip';
  if (chosen)
    return `no other cards ${goal} with ${listSome(chosen)}. Try ${asked.length > 0 ? '--top 5, or ' : ''}another --match.`;
  if (cards === 1) return 'only one card has a trip.';
  if (compared < 2) {
    return (
      `${compared === 0 ? 'no' : 'only one'} card has ${minTrips} or more trips ` +
      `(the most that any has is ${mostTrips}). Lower --min-trips, or give more days of taps.`
    );
  }
  return `no two of the ${plural(compared, 'card')} compared ${goal}. Ask for less, or try another --match.`;
}
