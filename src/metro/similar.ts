import { sum } from '../columns/sort.js';
import type { Result } from '../run/options.js';
import { type Run, runJob, withDefaults } from '../run/run.js';
import { blockLabel, indexBlocks } from '../setjoin/blocks.js';
import { type Criterion, parseThreshold } from '../setjoin/measure.js';
import type { Input } from '../table/spec.js';
import { plural, wholeNumber } from '../table/units.js';
import { matchDefaults, type MatchOptions, parseMatch } from './join/options.js';
import { PAIR_COLUMNS } from './join/pairs.js';
import { planCounting } from './join/rarity.js';
import { indexBytes } from './join/ride-index.js';
import { countBusyness, findPairs, indexPrefixes, makeRides, pickPrefixes } from './join/stages.js';
import { groupTrips, loadTaps, whyNoTrips } from './taps/load.js';
import { type MetroOptions, TRIP_DEFAULTS } from './taps/rules.js';

export interface MetroSimilarOptions extends MetroOptions, MatchOptions {
  /** The least similarity. The default is 0.85, or none with `minShared`. */
  threshold?: number;
  /** Compares only cards with at least this many trips. The default is 4. */
  minTrips?: number;
  /** Asks for at least this many shared trips. */
  minShared?: number;
}

export interface SimilarPair {
  a: string;
  b: string;
  similarity: number;
  shared: number;
  a_trips: number;
  b_trips: number;
}

/** Each counting task holds a whole table of counters, and so does each that adds them up. */
const MAX_COUNTING_TASKS = 4;

function criterionOf({ threshold, minShared = 1 }: MetroSimilarOptions): Criterion {
  wholeNumber('--min-shared', minShared);
  if (threshold === undefined)
    return { measure: 'overlap', threshold: { numerator: 1, denominator: 1 }, minShared };
  const advice = 'For every pair that shares a trip, use --min-shared 1';
  return { measure: 'jaccard', threshold: parseThreshold('jaccard', threshold, advice), minShared };
}

/** Every pair of cards whose trips are at least so similar, most similar first. */
export async function metroSimilar(
  input: Input,
  given: MetroSimilarOptions = {},
): Promise<Result<SimilarPair>> {
  const threshold = given.minShared === undefined ? 0.85 : undefined;
  const options = withDefaults(given, { ...TRIP_DEFAULTS, ...matchDefaults(given), threshold, minTrips: 4 });
  const match = parseMatch(options);
  const criterion = criterionOf(options);
  const minTrips = wholeNumber('--min-trips', options.minTrips);

  return runJob(options, async (run) => {
    const { engine } = run;
    const loaded = await loadTaps(run, input, options);
    const rule = { ...match, lacksEntries: loaded.lacksEntries && match.match !== 'points' };
    const made = await groupTrips(run, loaded, makeRides, { rule, minTrips });
    const rides = made.output('rides');
    const counting = planCounting(sum(made.results.map((result) => result.rides)));
    const tasks = Math.min(run.limits.threads, MAX_COUNTING_TASKS);
    const counted = await engine.group('count', countBusyness, counting, { inputs: { rides }, tasks });
    const broadcast = { counters: counted.output('counters') };
    const picked = await engine.group(
      'index',
      pickPrefixes,
      { rule, criterion, size: counting.size },
      { inputs: { rides }, broadcast },
    );
    counted.release();

    const prefixes = picked.output('prefixes');
    const blocks = indexBlocks(
      prefixes.sizes.map((bytes, at) => indexBytes(bytes) + rides.broadcastSizes[at]),
      run.limits,
    );
    const format = run.format(PAIR_COLUMNS);
    const probes = [];
    for (const [number, block] of blocks.entries()) {
      const built = await engine.group('index', indexPrefixes, null, {
        inputs: { prefixes: prefixes.only(block) },
        tasks: 1,
      });
      const broadcast = { index: built.output('index'), rides: rides.only(block) };
      const label = blockLabel('join', number, blocks.length);
      probes.push(
        await engine.group(label, findPairs, { rule, criterion, format }, { inputs: { rides }, broadcast }),
      );
      built.release();
    }

    const { counts } = run.ledger;
    const results = probes.flatMap((stage) => stage.results);
    counts.cards_compared ??= 0;
    counts.candidates = sum(results.map((result) => result.candidates));
    counts.pairs = sum(results.map((result) => result.pairs));
    const mostTrips = Math.max(0, ...made.results.map((result) => result.mostTrips));
    if (counts.pairs === 0) run.notes.push(`No pairs: ${whyNoPairs(run, options, mostTrips)}`);
    return { format, rows: run.sorted(probes) };
  });
}

function whyNoPairs(
  run: Run,
  { threshold, minShared, minTrips }: MetroSimilarOptions,
  mostTrips: number,
): string {
  const { trips, cards, cards_compared: compared } = run.ledger.counts;
  if (trips === 0) return whyNoTrips(run);
  if (cards === 1) return 'only one card has a trip.';
  if (compared < 2) {
    return (
      `${compared === 0 ? 'no' : 'only one'} card has ${minTrips} or more trips ` +
      `(the most that any has is ${mostTrips}). Lower --min-trips, or give more days of taps.`
    );
  }
  const asked = [
    threshold === undefined ? [] : `--threshold ${threshold}`,
    minShared === undefined ? [] : `--min-shared ${minShared}`,
  ].flat();
  return `no two of the ${plural(compared, 'card')} compared reach ${asked.join(' and ')}. Ask for less, or try another --match.`;
}
