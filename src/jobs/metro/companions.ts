import { sum } from '../../columns/sort.js';
import { columnsOf, settle } from '../../command/spec.js';
import { reportsOf } from '../../report/report.js';
import type { Result } from '../../run/options.js';
import { type Run, runJob } from '../../run/run.js';
import type { Input } from '../../table/spec.js';
import { listSome, plural } from '../../wording.js';
import { type CompanionPair, writeCompanions } from './companions/answer.js';
import { type Cut, cutAt } from './companions/chance.js';
import { LEAST_DAYS, nothingFound, sampleEvery, searchPairs, surveyCity } from './companions/search.js';
import { makeJourneys } from './companions/stages.js';
import { TESTED } from './companions/testing.js';
import type { CityFacts } from './companions/facts.js';
import { sinkGroups } from './join/answer.js';
import { PAIRS } from './join/pairs.js';
import { findCards, knownCards, readCardIds } from './named-cards.js';
import { byChance, whyNoTrips } from './read/findings.js';
import { groupTrips, loadTaps } from './read/load.js';
import { reportCompanions } from './report/companions.js';
import { restateCards } from './report/groups.js';
import { METRO_COMPANIONS, type MetroCompanionsOptions } from './specs.js';

/** The pairs of cards that pass the gates together far more often than their habits explain, strongest first. */
export async function metroCompanions(
  input: Input,
  given: MetroCompanionsOptions = {},
): Promise<Result<CompanionPair>> {
  const options = settle(METRO_COMPANIONS, given);

  // The summary must not give away the ids that pseudonyms hide.
  return runJob(
    options.pseudonymize ? { ...options, card: undefined } : options,
    async (run) => {
      const { counts } = run.ledger;
      const groupsSink = options.groups === undefined ? undefined : run.sideSink('--groups', options.groups);
      const ids = options.card === undefined ? undefined : await readCardIds(run, options.card, options);
      const loaded = await loadTaps(run, input, options, {
        named: ids,
        keepsLoneTaps: true,
        readsGates: true,
      });
      const made = await groupTrips(run, loaded, makeJourneys, { every: sampleEvery(run) });
      const chosen =
        ids && knownCards(run, findCards(ids, loaded.params.key, made.results), ids).map(({ id }) => id);
      const { city, traffic } = await surveyCity(run, made, loaded.params.rules.dayStart);
      const { facts } = city;
      Object.assign(counts, { days: facts.days.length, clock_s: facts.tick, candidates: 0 });
      const { tested, real, moved } =
        facts.days.length < LEAST_DAYS
          ? nothingFound()
          : await searchPairs(run, made.output('journeys'), city, traffic);

      const cut = cutAt(options.falseShare, real, moved, city.movedEvery);
      const [format, inputs] = [run.format(columnsOf(METRO_COMPANIONS)), { [TESTED]: tested }];
      const written = await run.engine.group('pairs', writeCompanions, { format, cut, chosen }, { inputs });
      const pairs = { [PAIRS]: [written.output(PAIRS)] };
      counts.pairs = sum(written.results);
      counts.expected_by_chance = Number(((cut.strangers * counts.pairs) / (cut.pairs || 1)).toFixed(2));
      if (groupsSink) await sinkGroups(run, groupsSink, pairs);
      run.notes.push(
        counts.pairs > 0
          ? `${byChance(counts.pairs, counts.expected_by_chance)}.`
          : `No pairs: ${whyNoPairs(run, facts, cut, chosen)}`,
      );
      restateCards(run, loaded, chosen);
      await reportCompanions(run, { input, loaded, city, listing: { cut, chosen }, tested: inputs, pairs });
      return { format, rows: run.sorted([written]) };
    },
    { reports: reportsOf(METRO_COMPANIONS) },
  );
}

function whyNoPairs(run: Run, { days, hasEntries }: CityFacts, cut: Cut, chosen?: string[]): string {
  if (run.ledger.counts.cards === 0) return whyNoTrips(run);
  if (days.length < LEAST_DAYS) {
    return (
      `the taps cover ${plural(days.length, 'day')}, which is too short to tell companions from strangers with like habits. ` +
      `Give at least ${LEAST_DAYS} days, and best some weeks.`
    );
  }
  if (!hasEntries)
    return 'the input has only exits, and trains bring strangers to an exit together. Give the entries too.';
  if (chosen && cut.pairs > 0)
    return `none of the ${plural(cut.pairs, 'pair')} in the input has ${listSome(chosen)}.`;
  return 'no two cards meet more often than chance explains. More days of taps would show weaker companions.';
}
