import type { Command } from 'commander';
import type { PlatesFeedOptions } from '../jobs/plates/feed/feed.js';
import { executeJob, type Flags } from './execute.js';
import { accountFlags, example } from './flags.js';
import { readsFlags } from './plates-flags.js';
import { kafkaFlags } from './service-flags.js';

const HELP = `Send log files of reads (CSV or JSON Lines) to Kafka, merged by time and keyed by the folded plate.

Roles: as for plates scan.
Memory: about 1 MB a file.`;

export function addPlatesFeed(plates: Command): void {
  const command = plates
    .command('feed')
    .summary('send reads to Kafka')
    .description(HELP)
    .argument('<files...>', 'files, folders or globs, or - for standard input')
    .option('--follow', 'go on as files grow, are rotated and appear')
    .option(
      '--state <file>',
      'note how far each file was sent, and resume there (default with --follow: .citytrace-feed-TOPIC.json)',
    );
  example(
    accountFlags(readsFlags(kafkaFlags(command))),
    "citytrace plates feed 'logs/*.csv' --kafka localhost:9092 --topic reads --follow",
  );
  command.action((files: string[], flags: Flags<PlatesFeedOptions>) =>
    executeJob(flags, async (options) =>
      (await import('../jobs/plates/feed/feed.js')).platesFeed(files, options),
    ),
  );
}
