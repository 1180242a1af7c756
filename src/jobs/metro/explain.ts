import { ByteBuffer } from '../../columns/bytes.js';
import { sum } from '../../columns/sort.js';
import { Texts } from '../../columns/texts.js';
import { Clock } from '../../columns/time/clock.js';
import { DAY, SECOND } from '../../columns/time/units.js';
import { columnsOf, settle } from '../../command/spec.js';
import { usageError } from '../../errors.js';
import { RowEncoder, type RowFormat } from '../../formats/encode/encoder.js';
import { reportsOf } from '../../report/report.js';
import type { Result } from '../../run/options.js';
import { runJob } from '../../run/run.js';
import type { Input } from '../../table/spec.js';
import { withoutZeroFraction } from '../../table/values/ids.js';
import { type Criterion, reaches, similarity } from '../setjoin/measure.js';
import { testOnePair } from './companions/one-pair.js';
import { countOthers, type Evidence, lineUp, type Shown } from './join/evidence.js';
import { parseCriterion, parseMatch, ruleFor } from './join/options.js';
import { makeRides } from './join/stages.js';
import { findCards, unknownCards } from './named-cards.js';
import { INFERRED_WORDS } from './read/legs.js';
import { groupTrips, loadTaps } from './read/load.js';
import { reportExplain } from './report/explain.js';
import { METRO_EXPLAIN, type MetroExplainOptions } from './specs.js';

/** A trip of one card, or a shared trip of both. Under `points` it is a tap, and has one end only. */
export interface EvidenceRow {
  origin: string | null;
  destination: string | null;
  a_entered: string | null;
  b_entered: string | null;
  a_exited: string | null;
  b_exited: string | null;
  entry_gap_s: number | null;
  exit_gap_s: number | null;
  /** For a shared trip, how many other cards match it too. */
  other_cards: number | null;
  a_inferred: 'origin' | 'destination' | null;
  b_inferred: 'origin' | 'destination' | null;
  /** Of the two cards, on every row. */
  similarity: number;
}

/** The evidence for one pair: every trip of both cards in time order, with the shared ones side by side. */
export async function metroExplain(
  a: string,
  b: string,
  input: Input,
  given: MetroExplainOptions = {},
): Promise<Result<EvidenceRow>> {
  const options = settle(METRO_EXPLAIN, given);
  const match = parseMatch(options);
  const criterion = parseCriterion(options);
  const ids = [a, b].map((id) => withoutZeroFraction(String(id).trim()));

  return runJob(
    options,
    async (run) => {
      const loaded = await loadTaps(run, input, options, { named: ids, readsGates: true });
      const tested = await testOnePair(run, loaded, ids);
      const { zone, stations, key } = loaded.params;
      const rule = ruleFor(match, loaded);
      const made = await groupTrips(run, loaded, makeRides, { rule, minTrips: 1 });
      const cards = findCards(ids, key, made.results);
      if (cards.some(({ trips }) => !trips)) throw unknownCards(ids.filter((_, side) => !cards[side].trips));
      if (cards[0].id === cards[1].id) throw usageError(`Both cards are ${a}. Name two different cards.`);

      const clock = new Clock(zone);
      const { lines, rides, sharedRides } = lineUp(
        cards.map(({ id, trips }) => ({ id, trips: trips! })),
        rule,
        clock,
      );
      const counted = await run.engine.group(
        'others',
        countOthers,
        { rule, sharedRides, rides },
        { inputs: { rides: made.output('rides') } },
      );
      const others = sharedRides.map((_, pair) => sum(counted.results.map((counts) => counts[pair])));

      const [shared, sizeA, sizeB] = [sharedRides.length, rides.starts[1], rides.starts[2] - rides.starts[1]];
      const value = shared && similarity('jaccard', shared, sizeA, sizeB);
      const rounded = Math.round(value * 1e6) / 1e6;
      delete run.ledger.counts.cards_compared;
      Object.assign(
        run.ledger.counts,
        { a_trips: sizeA, b_trips: sizeB, shared, similarity: rounded },
        tested!.counts,
      );
      const listed = verdict(
        criterion,
        cards.every(({ trips }) => trips!.count >= options.minTrips),
        shared,
        sizeA,
        sizeB,
      );
      run.ledger.lists.meetings = tested!.meetings.map(
        ({ station, time, seconds }) => `${time} ${station} ${seconds} s`,
      );
      run.notes.push(
        tested!.note,
        `${cards[0].id} and ${cards[1].id} share ${shared} of their ${sizeA} and ${sizeB} ${rule.match === 'points' ? 'taps' : 'trips'}: ` +
          `similarity ${rounded}. ${listed} Similarity is a lead, not proof.`,
      );
      reportExplain(run, loaded.params, {
        input,
        cards: cards.map(({ id }) => id),
        lines,
        others,
        meetings: tested!.meetings,
      });
      const format = run.format(columnsOf(METRO_EXPLAIN), zone);
      const gap =
        rule.match === 'routine'
          ? (x: number, y: number) => gapInDay(clock, x, y)
          : (x: number, y: number) => Math.abs(x - y);
      return { format, rows: [encode(format, lines, { stations, others, value, gap })] };
    },
    { reports: reportsOf(METRO_EXPLAIN) },
  );
}

function verdict(
  criterion: Criterion,
  enoughTrips: boolean,
  shared: number,
  sizeA: number,
  sizeB: number,
): string {
  if (!enoughTrips) return 'metro similar leaves them out, for --min-trips.';
  return `With these flags, metro similar ${shared > 0 && reaches(criterion, shared, sizeA, sizeB) ? 'lists' : 'does not list'} them.`;
}

/** How far apart two times are on the clock, whatever their dates. */
function gapInDay(clock: Clock, a: number, b: number): number {
  const apart = Number.isNaN(a + b) ? NaN : Math.abs(clock.local(a) - clock.local(b)) % DAY;
  return Math.min(apart, DAY - apart);
}

interface Context {
  readonly stations: string[];
  readonly others: number[];
  readonly value: number;
  readonly gap: (a: number, b: number) => number;
}

function encode(
  format: RowFormat,
  lines: readonly Evidence[],
  { stations, others, value, gap }: Context,
): Uint8Array {
  const out = new ByteBuffer();
  const row = new RowEncoder(out, format);
  const [names, words] = [Texts.from(stations), Texts.from(INFERRED_WORDS)];
  for (const { a, b, pair } of lines) {
    const { origin, destination } = a ?? b!;
    const [entries, exits] = (['entered', 'exited'] as const).map((end) =>
      [a, b].map((side?: Shown) => side?.[end] ?? NaN),
    );
    for (const station of [origin, destination]) row.text(names, station);
    for (const time of [...entries, ...exits]) row.time(time);
    for (const [timeA, timeB] of [entries, exits]) row.decimal(gap(timeA, timeB) / SECOND, 6);
    row.integer(pair === undefined ? NaN : others[pair]);
    for (const side of [a, b]) row.text(words, side?.inferred || undefined);
    row.decimal(value, 6).end();
  }
  return out.contents();
}
