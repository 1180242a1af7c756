import { readFileSync } from 'node:fs';
import { cached, citytrace, printRatio, race, readSummary } from './harness.js';
import { tapsFile } from './metro.js';

const CARDS = { small: [12_500, 50_000], full: [125_000, 500_000] };
const MEMORY = '240MB';
const STAGES = { similar: /^(index|deal|join)/, companions: /^test/ };

/** How the joins grow when their index is many times too large to broadcast. */
export function benchmark({ size, rounds }) {
  for (const [command, stages] of Object.entries(STAGES)) {
    console.log(`metro ${command} under --memory ${MEMORY}`);
    const side = (name, label, input, ...flags) => ({
      label,
      command: citytrace(
        'metro',
        command,
        input,
        ...flags,
        '-o',
        cached(`${name}.csv`),
        '--summary',
        cached(`${name}.json`),
      ),
    });
    const costs = CARDS[size].map((cards, at) => {
      const input = tapsFile(cards);
      const tight = side('tight', `${cards} cards`, input, '--memory', MEMORY);
      race(at === 0 ? { tight, roomy: side('roomy', `${cards} cards, in memory`, input) } : { tight }, {
        rounds,
        input,
      });
      if (at === 0 && !readFileSync(cached('tight.csv')).equals(readFileSync(cached('roomy.csv'))))
        throw new Error('The answers differ.');
      const { rows, seconds, counts } = readSummary(cached('tight.json'));
      const joining = Object.entries(seconds).reduce(
        (all, [stage, time]) => all + (stages.test(stage) ? time : 0),
        0,
      );
      console.log(`  ${rows} rows, ${counts.candidates} candidates, ${joining.toFixed(1)} s in the join`);
      return joining / rows;
    });
    printRatio("the join's cost a row: largest input against smallest", costs.at(-1) / costs[0]);
  }
}
