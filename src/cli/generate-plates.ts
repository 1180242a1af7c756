import type { Command } from 'commander';
import type { GeneratePlatesOptions } from '../jobs/plates/generate/generate.js';
import { executeJob, type Flags } from './execute.js';
import { example, inputFlags, messageFlags, number, outputFlags } from './flags.js';
import { CAMERAS_ENCODING } from './plates-flags.js';

const HELP = `Make up the reads of cars that drive past cameras, with clones, misreads and wrong clocks.

Columns: read,plate,plate_type,camera,time,make,colour; and lon,lat if the cameras are made up.
Memory: about 1 KB a vehicle.`;

export function addGeneratePlates(generate: Command): void {
  const command = generate
    .command('plates')
    .summary('plate reads with known clones')
    .description(HELP)
    .optionsGroup('City:')
    .option('--vehicles <n>', '(default: 2000)', number)
    .option('--days <n>', '(default: 7)', number)
    .option('--cameras <file>', 'camera,lon,lat (default: 600 made-up ones)')
    .option(...CAMERAS_ENCODING)
    .option('--clones <share>', 'of plates, on a second car (default: 0.001)', number)
    .option('--misreads <share>', 'of reads, with a look-alike plate (default: 0.03)', number)
    .option('--missed <share>', 'of passages, not read (default: 0.1)', number)
    .option('--repeats <share>', 'of passages, read again (default: 0.01)', number)
    .option('--bad-clocks <share>', 'of cameras, ten minutes off (default: 0.01)', number)
    .option('--seed <n>', 'the same seed gives the same bytes (default: 1)', number)
    .option('--truth <file>', 'write the cloned plates: plate,plate_type,conflicts')
    .option('--rate <n>', 'write so many reads a second, as a live stream', number);
  inputFlags(command).option('--planar', "the cameras' x and y are metres");
  example(
    messageFlags(outputFlags(command)),
    'citytrace generate plates --vehicles 20000 -o reads.csv --truth clones.csv',
  );
  command.action((flags: Flags<GeneratePlatesOptions>) =>
    executeJob(flags, async (options) =>
      (await import('../jobs/plates/generate/generate.js')).generatePlates(options),
    ),
  );
}
