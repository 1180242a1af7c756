import type { Command } from 'commander';
import { decimalFlag, inputFlags, runFlags, timeFlags } from './flags.js';

export const FIXES_ARGUMENT = [
  '<files...>',
  'files, folders or globs of fixes, or - for standard input',
] as const;

export const ROLES = 'Roles: vehicle, time, lon and lat (or x and y in metres), and speed if there is one.';

export const trackFlags = (command: Command): Command =>
  command
    .option('--gap <duration>', 'a silence this long ends a trip or a stop (default: 5m)')
    .option(
      '--max-speed <speed>',
      'reject fixes that could only be reached faster, such as 120km/h, or none (default: suits each vehicle)',
    );

export function tracesFlags(command: Command): Command {
  decimalFlag(inputFlags(command))
    .option(
      '--layout <name>',
      'cologne, tdrive, cabspotting, roma, shanghai, geolife, cta, creteil or madrid',
    )
    .option('--one-vehicle', 'a file with no vehicle column is one, however its rows look')
    .option('--planar', 'x and y are metres')
    .option(
      '--speed-unit <unit>',
      "the input's: m/s, km/h, mph or knots (default: as the header or the positions show)",
    );
  timeFlags(command)
    .option('--moving', 'keep fixes whose speed is not 0')
    .option('--vehicles <regex>', 'keep vehicles whose id matches')
    .option('--bbox <w,s,e,n>', 'keep fixes in this box');
  return runFlags(command, { geographic: true });
}
