import { createReadStream, existsSync, statfsSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { cached, citytrace, peer, printRatio, race, readSummary, run, THREADS } from './harness.js';

const CARDS = { small: 100_000, full: 5_000_000 };
/** The taps, and what spills from them. */
const DISK_BYTES_A_CARD = 10_000;

const rowsIn = (path) => createInterface({ input: createReadStream(path) });

/** The pairs of cards that were made to share all their trips, as `a,b`. */
async function plantedPairs(truth) {
  const groups = new Map();
  for await (const line of rowsIn(truth)) {
    const [card, , , , group, shares] = line.split(',');
    if (shares === 'all') groups.set(group, [...(groups.get(group) ?? []), card]);
  }
  return new Set(
    [...groups.values()].flatMap((cards) =>
      cards.sort().flatMap((a, at) => cards.slice(at + 1).map((b) => `${a},${b}`)),
    ),
  );
}

export async function benchmark({ size, rounds }) {
  const cards = CARDS[size];
  const [input, truth] = [cached(`taps-${cards}x61.csv`), cached(`truth-${cards}.csv`)];
  const [pairs, together, summary] = ['pairs.csv', 'companions.csv', 'summary.json'].map((name) =>
    cached(`paper-${name}`),
  );
  if (![input, truth].every(existsSync)) {
    const { bavail, bsize } = statfsSync(cached(''));
    if (bavail * bsize < cards * DISK_BYTES_A_CARD)
      throw new Error(`This needs ${(cards * DISK_BYTES_A_CARD) / 1e9} GB of free disk.`);
    run(citytrace('generate', 'metro', '--cards', cards, '--days', 61, '-o', input, '--truth', truth));
  }

  console.log(`metro-paper: ${cards} cards over 61 days, CSV in to pairs out`);
  const { ours, floor, companions } = race(
    {
      ours: {
        label: 'metro similar --memory 12GB',
        command: citytrace('metro', 'similar', input, '--memory', '12GB', '-o', pairs, '--summary', summary),
      },
      companions: {
        label: 'metro companions --memory 12GB',
        command: citytrace('metro', 'companions', input, '--memory', '12GB', '-o', together),
      },
      floor: {
        label: 'the floor: DuckDB only parsing',
        command: peer('metro.py', 'floor', input, cached('floor.csv'), THREADS),
      },
    },
    // At full size the file is larger than memory, so there is no page cache to warm.
    { rounds, input: size === 'full' ? truth : input },
  );
  printRatio('times the time of the floor', ours.seconds / floor.seconds);

  printRatio('companions: times the time of similar', companions.seconds / ours.seconds);

  const planted = await plantedPairs(truth);
  console.log(`  ${readSummary(summary).rows} taps`);
  for (const [name, path] of Object.entries({ similar: pairs, companions: together })) {
    let [listed, found] = [-1, 0];
    for await (const line of rowsIn(path)) {
      listed++;
      if (planted.has(line.split(',', 2).sort().join())) found++;
    }
    console.log(`  ${name}: ${listed} pairs; ${found} of the ${planted.size} that share all their trips`);
  }
}
