import type { Command } from 'commander';
import type { PlatesTopologyOptions } from '../jobs/plates/storm/topology.js';
import { execute, type Flags } from './execute.js';
import { example, messageFlags, number } from './flags.js';
import { latenessFlag, readsFlags, ruleFlags, sectionsFlag } from './plates-flags.js';
import { kafkaFlags, stateFlags } from './service-flags.js';

const HELP = `Write an Apache Storm topology for Flux: a Kafka spout, then split, speed and storage bolts that
run the detector of plates watch. Kafka and Redis default to localhost.`;

export function addPlatesTopology(plates: Command): void {
  const command = plates
    .command('topology')
    .summary('write a Storm topology')
    .description(HELP)
    .requiredOption('-o, --output <folder>', 'where to write topology.yaml and settings.json')
    .option('--alerts <file>', 'where the storage bolt appends conflicts (default: conflicts.jsonl there)')
    .option('--parallelism <n>', 'tasks of the split bolt, and of the speed bolt (default: 2)', number);
  messageFlags(readsFlags(stateFlags(kafkaFlags(latenessFlag(sectionsFlag(ruleFlags(command)))))));
  example(
    command,
    'citytrace plates topology -o /opt/plates --kafka kafka:9092 --redis redis://redis --cameras cameras.csv',
  );
  command.action(({ quiet, debug, ...options }: Flags<PlatesTopologyOptions>) =>
    execute({ quiet, debug }, async ({ signal }) => {
      const { files } = await (
        await import('../jobs/plates/storm/topology.js')
      ).platesTopology({ ...options, signal });
      if (!quiet)
        process.stderr.write(
          `Wrote ${files.join(' and ')}. docs/scale.md has the command that submits it.\n`,
        );
    }),
  );
}
