import { generateMetro, metroCommutes, metroSimilar, metroTrips } from '../dist/index.js';
import { cached } from './harness.js';
import { readFileSync } from 'node:fs';

const CARDS = { small: 20_000, full: 50_000 };
const DAYS = 28;

async function rowsOf(result) {
  const all = [];
  for await (const row of (await result).rows) all.push(row);
  return all;
}

const printShare = (label, part, whole) =>
  console.log(
    `  ${label.padEnd(62)} ${((100 * part) / whole).toFixed(2).padStart(7)}%   (${part} of ${whole})`,
  );

/** The answers against what the generator planted. */
export async function benchmark({ size }) {
  const [truthFile, groupsFile] = [cached('accuracy-truth.csv'), cached('accuracy-groups.csv')];
  const taps = {};
  for (const missing of [0, 0.002, 0.05]) {
    taps[missing] = cached(`accuracy-${missing}.csv`);
    await generateMetro({ cards: CARDS[size], days: DAYS, missing, output: taps[missing], truth: truthFile });
  }
  const table = (path) =>
    readFileSync(path, 'utf8')
      .trim()
      .split('\n')
      .slice(1)
      .map((line) => line.split(','));
  const riders = table(truthFile).map(([card, kind, home, work, group, shares]) => ({
    card,
    kind,
    home,
    work,
    group,
    shares,
  }));
  const riderOf = new Map(riders.map((rider) => [rider.card, rider]));
  const membersOf = (entries) => {
    const members = {};
    for (const [group, card] of entries) (members[group] ??= []).push(card);
    return Object.values(members).map((cards) => cards.sort().join());
  };
  const planted = membersOf(
    riders.filter(({ shares }) => shares === 'all').map(({ group, card }) => [group, card]),
  );
  const plantedPairs = planted
    .map((cards) => cards.split(',').length)
    .reduce((all, n) => all + (n * (n - 1)) / 2, 0);
  console.log(`metro-accuracy: ${CARDS[size]} generated cards over ${DAYS} days`);

  for (const [missing, options] of [
    [0.002, {}],
    [0.002, { match: 'slots' }],
    [0.05, {}],
    [0.05, { impute: true }],
  ]) {
    const label = `${100 * missing}% of taps missing, ${JSON.stringify(options)}`;
    const pairs = (await rowsOf(metroSimilar(taps[missing], { ...options, groups: groupsFile }))).map(
      ({ a, b }) => [riderOf.get(a), riderOf.get(b)],
    );
    const companions = pairs.filter(([a, b]) => a.group !== '' && a.group === b.group);
    const found = new Set(membersOf(table(groupsFile)));
    printShare(
      `${label}: planted pairs`,
      companions.filter(([a]) => a.shares === 'all').length,
      plantedPairs,
    );
    printShare('    groups found whole', planted.filter((cards) => found.has(cards)).length, planted.length);
    printShare('    pairs that are strangers', pairs.length - companions.length, pairs.length);
  }

  const placed = new Map((await rowsOf(metroCommutes(taps[0.002]))).map((row) => [row.card, row]));
  for (const kind of ['commuter', 'night_shift', 'occasional']) {
    const all = riders.filter((rider) => rider.kind === kind);
    const hits = all.filter(({ card, home, work }) =>
      work === '' ? placed.has(card) : placed.get(card)?.home === home && placed.get(card).work === work,
    );
    printShare(
      `${kind}: ${kind === 'occasional' ? 'taken for a commuter' : 'home and work right'}`,
      hits.length,
      all.length,
    );
  }

  const keyOf = (trip, end) => `${trip.card} ${end === 'origin' ? trip.exited : trip.entered}`;
  const { rows, summary } = await metroTrips(taps[0.05], { impute: true });
  const filled = new Map();
  for await (const trip of rows)
    if (trip.inferred) filled.set(keyOf(trip, trip.inferred), trip[trip.inferred]);
  // Where the whole log has no station either, there is nothing to compare with.
  let [right, checked] = [0, 0];
  for await (const trip of (await metroTrips(taps[0])).rows) {
    checked += ['origin', 'destination'].filter((end) => filled.has(keyOf(trip, end))).length;
    right += ['origin', 'destination'].filter((end) => filled.get(keyOf(trip, end)) === trip[end]).length;
  }
  printShare('5% of taps missing: filled ends that are right', right, checked);
  printShare("    the summary's own estimate", summary.counts.impute_right, summary.counts.impute_filled);
}
