import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

function argumentOf(argument) {
  const name = argument.name() + (argument.variadic ? '...' : '');
  return argument.required ? `<${name}>` : `[${name}]`;
}

/** Of the help, only the default counts: other words may change freely. */
function flagOf({ flags, mandatory, description }) {
  const stated = /\(default: .*\)/.exec(description)?.[0];
  return [flags, mandatory && '(required)', stated].filter(Boolean).join(' ');
}

function* sections(command, above) {
  const names = [...above, command.name()];
  const flags = command.options.toSorted((a, b) => (a.long < b.long ? -1 : 1)).map(flagOf);
  yield [[...names, ...command.registeredArguments.map(argumentOf)].join(' '), ...flags].join('\n  ');
  for (const below of command.commands) yield* sections(below, names);
}

/** Every command of a build, with its arguments and flags. */
export async function listFlags(dist) {
  const { programFor } = await import(pathToFileURL(join(dist, 'cli', 'program.js')).href);
  return `${[...sections(programFor(), [])].sort().join('\n\n')}\n`;
}
