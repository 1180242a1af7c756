import { readFileSync } from 'node:fs';
import { generateMetro, metroCompanions, metroTrips } from '../dist/index.js';
import { cached, citytrace, peer, printRatio, race, requireSameRows, run, THREADS } from './harness.js';
import { CARDS, tapsFile } from './metro.js';

const CITY = {
  cards: 60_000,
  days: 28,
  homes: 2,
  couples: 0.1,
  companionGap: '4s',
  headway: '3m',
  missing: 0,
};
/** The SQL learns from all rows, and so gives the same answer up to four million. */
const SQL_CARDS = { small: 20_000, full: 145_000 };
const MONTHS = {
  'companions 4 s apart': {},
  'companions 10 s apart': { companionGap: '10s' },
  'times cut to the minute': { clock: '1m' },
  'fans who leave six matches together': { matches: 6 },
  '5% of taps missing': { missing: 0.05 },
  'one week': { days: 7 },
};

async function* rowsOf(result) {
  yield* (await result).rows;
}

/** The pairs within each planted group, and those of them that enter together at least twice. */
async function plantedPairs(settings, output) {
  const truth = cached('companions-truth.csv');
  await generateMetro({ ...settings, missing: 0, output, truth });
  const [groups, entries] = [new Map(), new Map()];
  for (const line of readFileSync(truth, 'utf8').trim().split('\n').slice(1)) {
    const [card, , , , group] = line.split(',');
    if (!group) continue;
    groups.set(group, [...(groups.get(group) ?? []), card].sort());
    entries.set(card, []);
  }
  for await (const { card, origin, entered } of rowsOf(metroTrips(output)))
    entries.get(card)?.push([origin, Date.parse(entered)]);
  const meetings = ([a, b]) =>
    entries
      .get(a)
      .filter(([origin, time]) =>
        entries.get(b).some((other) => other[0] === origin && Math.abs(other[1] - time) <= 120e3),
      ).length;
  const pairs = [...groups.values()].flatMap((cards) =>
    cards.flatMap((a, at) => cards.slice(at + 1).map((b) => [a, b])),
  );
  return [pairs, pairs.filter((pair) => meetings(pair) >= 2)].map((some) => new Set(some.map(String)));
}

async function measureAccuracy() {
  console.log(`companions: ${CITY.cards} cards; precision, recall, strangers listed, strangers expected`);
  for (const [name, difficulty] of Object.entries(MONTHS)) {
    const [settings, taps] = [{ ...CITY, ...difficulty }, cached('companions.csv')];
    const [planted, findable] = await plantedPairs(settings, taps);
    if (settings.missing) await generateMetro({ ...settings, output: taps });
    const result = await metroCompanions(taps);
    const listed = [];
    for await (const { a, b } of result.rows) listed.push(`${a},${b}`);
    const strangers = listed.filter((pair) => !planted.has(pair)).length;
    const shares = [
      1 - strangers / listed.length,
      listed.filter((pair) => findable.has(pair)).length / findable.size,
    ];
    console.log(
      `  ${name.padEnd(40)} ${shares.map((share) => share.toFixed(3)).join('  ')}  ${strangers}  ${result.summary.counts.expected_by_chance}`,
    );
  }
}

async function raceSql(cards, rounds) {
  const [taps, input, ours, theirs] = ['', '-trips', '-ours', '-sql'].map((name) =>
    cached(`companions${name}.csv`),
  );
  await generateMetro({ ...CITY, cards, output: taps });
  run(citytrace('metro', 'trips', taps, '-o', input));
  const { companions, sql } = race(
    {
      companions: { label: 'metro companions', command: citytrace('metro', 'companions', input, '-o', ours) },
      sql: {
        label: 'the same test in DuckDB SQL',
        command: peer('companions.py', input, theirs, THREADS),
        once: true,
      },
    },
    { rounds, input },
  );
  requireSameRows([ours, theirs], ['a', 'b', 'together', 'days']);
  printRatio('companions: times as fast as DuckDB SQL', sql.seconds / companions.seconds);
}

/** The answers against what the generator planted, and the time against SQL's and that of `similar`. */
export async function benchmark({ size, rounds }) {
  await measureAccuracy();
  await raceSql(SQL_CARDS[size], rounds);
  const input = tapsFile(CARDS[size]);
  const side = (job) => ({
    label: `metro ${job}`,
    command: citytrace('metro', job, input, '--memory', '3000MB', '-o', cached(`${job}.csv`)),
  });
  const { companions, similar } = race(
    { companions: side('companions'), similar: side('similar') },
    { rounds, input },
  );
  printRatio('companions: times the time of similar', companions.seconds / similar.seconds);
}
