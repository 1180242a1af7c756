import type { Command } from 'commander';
import type { PlatesWatchOptions } from '../jobs/plates/watch/watch.js';
import { executeJob, type Flags } from './execute.js';
import { accountFlags, example } from './flags.js';
import {
  CONFLICT_COLUMNS,
  latenessFlag,
  readsFlags,
  ROLES,
  ruleFlags,
  sectionsFlag,
} from './plates-flags.js';
import { kafkaFlags, stateFlags, watchFlags } from './service-flags.js';

const HELP = `Follow a stream of reads, as CSV or JSON Lines, and write one JSON line for each conflict as soon
as it is known. Verdicts are provisional.

${ROLES}
Keys: ${CONFLICT_COLUMNS}.
Memory: about 150 bytes for each plate that could still conflict.`;

export function addPlatesWatch(plates: Command): void {
  const command = plates
    .command('watch')
    .summary('find conflicts in a live stream')
    .description(HELP)
    .argument('[reads]', 'a file, or - for standard input', '-');
  watchFlags(stateFlags(kafkaFlags(latenessFlag(sectionsFlag(ruleFlags(command))))));
  accountFlags(readsFlags(command))
    .option('-o, --output <file>', 'append to this .jsonl file (default: standard output)')
    .option('--alerts-topic <name>', 'send conflicts to this topic, in place of standard output')
    .option('--rejects-topic <name>', 'send rejected records to this topic');
  example(
    command,
    'citytrace generate plates --rate 5000 | citytrace plates watch',
    'citytrace plates watch --kafka localhost:9092 --redis redis://localhost --cameras cameras.csv -o alerts.jsonl',
  );
  command.action((input: string, flags: Flags<PlatesWatchOptions>) =>
    executeJob(flags, async (options) =>
      (await import('../jobs/plates/watch/watch.js')).platesWatch(input, options),
    ),
  );
}
