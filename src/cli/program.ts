// Turns the specs into a command line.
import { Argument, Command, InvalidArgumentError, Option } from 'commander';
import { describe, examplesOf, flagsOf, helpOf, signatureOf } from '../command/help.js';
import { LANGUAGE, MESSAGES } from '../command/shared.js';
import type { Option as Declared, Spec } from '../command/spec.js';
import { errorMessage } from '../errors.js';
import { sayIn } from '../language/catalogue.js';
import type { Language, Say } from '../language/say.js';
import { type Job, SPECS } from '../library/checked.js';
import { COMMANDS } from '../library/commands.js';
import { version } from '../run/version.js';
import { chineseHelp } from './chinese-help.js';
import { OFFERS, SCRIPTS } from './completion.js';
import type { Flags } from './execute.js';
import { lostCommas } from './powershell.js';

/** The first words of the commands that have two. */
const TOPICS: Record<string, string> = {
  metro: 'metro taps: trips, passengers who travel together, flows and commutes',
  traces: 'vehicle traces: a clean table, trips and stops',
  plates: 'plate reads: cloned plates, in files or live',
  parcels: 'land parcels: a store, searches, and clipping by patches',
  generate: 'made-up data with known answers',
};

const withExamples = (say: Say, command: Command, lines: string[]): Command =>
  command.addHelpText(
    'after',
    [`\n${lines.length > 1 ? say('Examples:') : say('Example:')}`, ...lines].join('\n  '),
  );

function flagFor(say: Say, name: string, declared: Declared): Option {
  const { required, group, fromText, choices, offers } = declared;
  const flag = new Option(signatureOf(name, declared), helpOf(declared, say));
  OFFERS.set(flag, choices ?? offers);
  flag.makeOptionMandatory(required !== undefined).helpGroup(`${group}:`);
  if (!fromText) return flag;
  return flag.argParser((text, earlier) => {
    try {
      return fromText(text, earlier as never);
    } catch (error) {
      throw new InvalidArgumentError(errorMessage(error));
    }
  });
}

function parentOf(say: Say, program: Command, spec: Spec): Command {
  const [topic, own] = spec.name.split(' ');
  if (own === undefined) return program;
  return (
    program.commands.find((command) => command.name() === topic) ??
    withExamples(
      say,
      program
        .command(topic)
        .description(say(TOPICS[topic]))
        .helpCommand('help [command]', say('display help for command')),
      examplesOf(spec).slice(-1),
    )
  );
}

function add(say: Say, program: Command, job: Job, typed?: readonly string[]): void {
  const spec = SPECS.get(job)!;
  const words = spec.name.split(' ');
  const command = parentOf(say, program, spec).command(words.at(-1)!).summary(say(spec.summary));
  if (spec.usage) command.usage(spec.usage.text);
  for (const { name, help, default: usual, isNoPath } of spec.arguments ?? []) {
    const argument = new Argument(name, say(help)).default(usual);
    OFFERS.set(argument, isNoPath ? undefined : 'files');
    command.addArgument(argument);
  }
  // Making the flags of every command would take a fifth of the time to start.
  if (typed && !words.every((word) => typed.includes(word))) return;
  command.description(describe(spec, say)).configureOutput({
    outputError: (text, write) => write(say(text) + (lostCommas(say, spec)?.concat('\n') ?? '')),
  });
  for (const [name, declared] of flagsOf(spec.options, MESSAGES))
    command.addOption(flagFor(say, name, declared));
  for (const [signature, remedy] of Object.entries(spec.refuses ?? {})) {
    const flag = new Option(signature).hideHelp();
    command.addOption(flag).on(`option:${flag.name()}`, () => command.error(remedy));
  }
  withExamples(say, command, examplesOf(spec)).action(async () => {
    const [values, flags] = [command.processedArgs, command.opts<Flags>()];
    const { execute } = await import('./execute.js');
    await execute(say, spec, job, spec.usage?.arrange(values, flags) ?? values, flags);
  });
}

/** The command line. Given the words that were typed, it makes flags only for the commands that they name. */
export function programFor(typed?: readonly string[], language: Language = 'en'): Command {
  const say = sayIn(language);
  const program = new Command('citytrace')
    .configureHelp(language === 'zh' ? chineseHelp(say) : {})
    .configureOutput({ outputError: (text, write) => write(say(text)) })
    .helpOption('-h, --help', say('display help for command'))
    .helpCommand('help [command]', say('display help for command'))
    .description(say("Exact answers from a city's raw movement records."))
    .version(version, '-V, --version', say('output the version number'))
    .showHelpAfterError(say('Add --help to see the flags.'))
    .exitOverride((error) => process.exit(error.exitCode === 0 ? 0 : 2));

  for (const job of Object.values(COMMANDS)) add(say, program, job, typed);

  withExamples(say, program.command('completion'), [
    'eval "$(citytrace completion bash)"',
    'citytrace completion fish > ~/.config/fish/completions/citytrace.fish',
  ])
    .summary(say('complete commands, flags and files in a shell'))
    .addOption(flagFor(say, 'lang', LANGUAGE.lang))
    .description(say('Print a script that makes a shell complete commands, flags, their choices and files.'))
    .addArgument(new Argument('<shell>', say('which shell')).choices(Object.keys(SCRIPTS)))
    .action((shell: string) => void process.stdout.write(SCRIPTS[shell]));

  return withExamples(say, program, ['citytrace metro similar taps.csv -o pairs.csv']);
}
