import { readFileSync } from 'node:fs';
import { cached, citytrace, printRatio, race, run } from './harness.js';
import { CARDS, tapsFile } from './metro.js';

const rowsOf = (path) => readFileSync(path, 'utf8').trim().split('\n').slice(1);

/** The other `metro` commands, against `metro similar` on the same taps. */
export function benchmark({ size, rounds }) {
  const input = tapsFile(CARDS[size]);
  const trips = cached('trips.parquet');
  const side = (name, command, from, ...flags) => ({
    label: ['metro', command, ...flags, from === trips ? '(Parquet trips)' : ''].join(' '),
    command: citytrace('metro', command, from, ...flags, '--memory', '3GB', '-o', cached(`${name}.csv`)),
  });
  run(citytrace('metro', 'trips', input, '-o', trips));
  run(side('similar', 'similar', input).command);
  const card = rowsOf(cached('similar.csv'))[0].split(',')[0];

  console.log(`metro-questions: ${CARDS[size]} cards over 61 days`);
  const times = race(
    {
      similar: side('similar', 'similar', input),
      flows: side('flows', 'flows', input),
      commutes: side('commutes', 'commutes', input),
      card: side('card', 'similar', trips, '--card', card),
    },
    { rounds, input },
  );
  const expected = rowsOf(cached('similar.csv')).filter((row) => row.split(',', 2).includes(card));
  if (rowsOf(cached('card.csv')).join() !== expected.join())
    throw new Error('--card differs from the whole join.');
  for (const name of ['flows', 'commutes', 'card']) {
    printRatio(`${name}: times the time of similar`, times[name].seconds / times.similar.seconds);
  }
}
