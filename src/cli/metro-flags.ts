import type { Command } from 'commander';
import { inputFlags, number, runFlags, timeFlags, words } from './flags.js';

export const TAPS_ARGUMENT = [
  '<taps...>',
  'files, folders or globs of taps or trips, or - for standard input',
] as const;

export const pairFlags = (command: Command): Command =>
  command
    .optionsGroup('Pairs:')
    .option(
      '--threshold <t>',
      'the least similarity (default: 0.85; none with --min-shared or --top)',
      number,
    )
    .option('--min-shared <n>', 'the fewest shared trips', number)
    .option('--min-trips <n>', 'compare only cards with this many trips (default: 4)', number)
    .option('--match <how>', 'together, slots, routine or points (default: together)')
    .option(
      '--tolerance <duration>',
      'for together: how far apart the entries, and the exits, may be (default: 2m)',
    )
    .option('--slot <duration>', 'for the other matches (default: 10m; for routine 30m)');

/** What every `metro` command takes. */
export function metroFlags(command: Command): Command {
  command
    .optionsGroup('Trips:')
    .option('--entry <words>', 'further words that mean an entry', words)
    .option('--exit <words>', 'further words that mean an exit', words)
    .option('--stations <file>', 'a table of station and alias, to correct misspelt names')
    .option('--stations-encoding <name>', 'its encoding (default: that of the taps)')
    .option('--max-trip <duration>', 'drop longer trips (default: 4h)')
    .option('--day-start <time>', 'when a service day starts, or none (default: 04:00)')
    .option('--impute', "fill a trip's missing end from the card's habits, where the evidence is strong")
    .option('--pseudonymize', 'replace card ids in all outputs by a hash keyed with CITYTRACE_KEY');
  return runFlags(timeFlags(inputFlags(command).option('--layout <name>', 'shenzhen, hangzhou or shanghai')));
}
