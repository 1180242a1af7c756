import type { Command } from 'commander';
import type { PlatesWatchOptions } from '../plates/watch/watch.js';
import { executeJob, type Flags } from './execute.js';
import { example, liveFlags } from './flags.js';
import { CONFLICT_COLUMNS, readsFlags, ROLES, ruleFlags, sectionsFlag } from './plates-flags.js';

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
  sectionsFlag(ruleFlags(command)).option(
    '--lateness <duration>',
    'put reads in order that are this far out of it (default: 2m)',
  );
  example(liveFlags(readsFlags(command)), 'citytrace generate plates --rate 5000 | citytrace plates watch');
  command.action((input: string, flags: Flags<PlatesWatchOptions>) =>
    executeJob(flags, async (options) =>
      (await import('../plates/watch/watch.js')).platesWatch(input, options),
    ),
  );
}
