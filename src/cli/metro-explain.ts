import type { Command } from 'commander';
import type { MetroExplainOptions } from '../jobs/metro/explain.js';
import { executeJob, type Flags } from './execute.js';
import { example, reportFlags } from './flags.js';
import { metroFlags, pairFlags, TAPS_ARGUMENT } from './metro-flags.js';

const HELP = `Show the evidence for one pair: every trip of both cards in time order, the
shared ones side by side with the seconds between them, and how many other cards
match each. The flags under Pairs say whether metro similar would list the pair.

Columns: origin,destination,a_entered,b_entered,a_exited,b_exited,entry_gap_s,
exit_gap_s,other_cards,a_inferred,b_inferred,similarity.
Memory: about 35 bytes a tap, spilled to disk past --memory.`;

export function addMetroExplain(metro: Command): void {
  const command = metro
    .command('explain')
    .summary('show the evidence for one pair')
    .description(HELP)
    .argument('<a>', 'a card')
    .argument('<b>', 'another card')
    .argument(...TAPS_ARGUMENT);
  example(metroFlags(pairFlags(command)), 'citytrace metro explain 602141128 602141129 trips.parquet');
  reportFlags(command).action((a: string, b: string, taps: string[], flags: Flags<MetroExplainOptions>) =>
    executeJob(flags, async (options) =>
      (await import('../jobs/metro/explain.js')).metroExplain(a, b, taps, options),
    ),
  );
}
