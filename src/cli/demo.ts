import type { Command } from 'commander';
import type { DemoOptions, DemoStep } from '../jobs/demo/demo.js';
import { execute, type Flags } from './execute.js';
import { example, messageFlags } from './flags.js';

export function addDemo(program: Command): void {
  const command = program
    .command('demo')
    .description('make a small city, and run the jobs on it')
    .option('-o, --output <folder>', 'where to write (default: citytrace-demo)')
    .option('--lang <language>', "the reports' language: en or zh (default: en)");
  example(messageFlags(command), 'citytrace demo -o city');
  command.action(async (flags: Flags<DemoOptions>) => {
    let steps: DemoStep[] = [];
    await execute({ ...flags, output: 'files' }, async (control) => {
      steps = await (
        await import('../jobs/demo/demo.js')
      ).demo({ ...control, output: flags.output, lang: flags.lang });
    });
    for (const { command, found, files } of steps) {
      process.stdout.write(`citytrace ${command}\n  ${found}\n  See ${files.join(', ')}\n`);
    }
  });
}
