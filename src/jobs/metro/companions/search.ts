import { accumulate, clamp } from '../../../columns/sort.js';
import { alongside, type Dataset, type Stage } from '../../../engine/engine.js';
import type { Run } from '../../../run/run.js';
import { GRADES } from './chance.js';
import { lendJourneys } from './lending.js';
import { type City, findLeads, type JourneysResult, judgeJourneys, learnCity } from './stages.js';
import { TESTED, testLeads } from './testing.js';

/** A sample of about so many rows shows the city. */
const SAMPLE_ROWS = 4e6;
/** Of a larger input, one card in up to so many is moved. */
const MOST_SPARED = 4;
/** With fewer days, no card has habits to be judged by. */
export const LEAST_DAYS = 4;

export const sampleEvery = (run: Run): number => Math.max(1, Math.ceil(run.ledger.kept / SAMPLE_ROWS));

export async function surveyCity(
  { engine, ledger }: Run,
  made: Stage<JourneysResult>,
  dayStart: number,
): Promise<{ city: City; traffic: Dataset }> {
  const learned = await engine.group('habits', learnCity, null, {
    inputs: { sample: made.output('sample') },
  });
  made.output('sample').release();
  const firstCards = new Int32Array(2 + Math.max(0, ...made.results.map(({ partition }) => partition)));
  for (const { partition, counts } of made.results) firstCards[partition + 1] = counts.cards;
  accumulate(firstCards);
  const movedEvery = clamp(Math.floor(ledger.kept / SAMPLE_ROWS), 1, MOST_SPARED);
  const facts = learned.results.at(0) ?? {
    tick: 1,
    days: [],
    hasEntries: false,
    exitGaps: [0, 0],
    gatePairs: [0, 0],
  };
  return { city: { facts, dayStart, firstCards, movedEvery }, traffic: learned.output('traffic') };
}

export interface Searched {
  readonly tested: Dataset[];
  /** By grade: the pairs as they are, and with one card moved. */
  readonly real: Float64Array;
  readonly moved: Float64Array;
}

export const nothingFound = (): Searched => ({
  tested: [],
  real: new Float64Array(GRADES),
  moved: new Float64Array(GRADES),
});

/** Judges each journey by its card's habits, finds leads station by station, and tests them. */
export async function searchPairs(
  run: Run,
  journeys: Dataset,
  city: City,
  traffic: Dataset,
): Promise<Searched> {
  const { engine, ledger } = run;
  const judging = await engine.group('habits', judgeJourneys, city, {
    inputs: { journeys },
    broadcast: { traffic },
    consumes: true,
  });
  journeys.release();
  const [judged, entries] = [judging.output('judged'), judging.output('entries')];
  const leading = await engine.group('stations', findLeads, city, { inputs: { entries }, consumes: true });
  entries.release();

  const [found, bunched] = [nothingFound(), leading.output('bunched')];
  const leads = leading.output('leads');
  const lending = await engine.group('test', lendJourneys, city, {
    inputs: { judged: alongside(judged, leads), bunched: alongside(bunched, leads), leads },
  });
  const lent = lending.output('lent');
  const testing = await engine.group('test', testLeads, city, {
    inputs: { judged: alongside(judged, lent), bunched: alongside(bunched, lent), lent },
    broadcast: { traffic },
  });
  for (const result of testing.results) {
    ledger.counts.candidates += result.leads;
    for (const name of ['real', 'moved'] as const)
      result[name].forEach((count, grade) => (found[name][grade] += count));
  }
  found.tested.push(testing.output(TESTED));
  for (const held of [leading, lending, judged, traffic]) held.release();
  return found;
}
