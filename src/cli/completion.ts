// Shell completion. The scripts only pass the words typed so far to `citytrace __complete`, so one rule
// serves every shell, and a saved script stays right when the commands change.
import type { Argument, Command, Option } from 'commander';
import type { OptionType } from '../command/types.js';

export const QUERY = '__complete';

type Offer = OptionType<unknown>['offers'];

/** What may be typed for each flag and argument. */
export const OFFERS = new Map<Option | Argument, Offer>();

export const SCRIPTS: Record<string, string> = {
  bash: `_citytrace() {
  local kind word rest typed=\${2#=}
  COMPREPLY=()
  { read -r kind; while IFS=$'\\t' read -r word rest; do COMPREPLY+=("$word"); done; } \\
    <<< "$(citytrace ${QUERY} "\${COMP_WORDS[@]:1:COMP_CWORD-1}" "$typed" 2>/dev/null)"
  case $kind in
    files) ;;
    folders) compopt +o default -o dirnames 2>/dev/null ;;
    *) compopt +o default 2>/dev/null ;;
  esac
}
complete -o default -F _citytrace citytrace
`,
  zsh: `#compdef citytrace
_citytrace() {
  local -a lines=("\${(@f)$(citytrace ${QUERY} "\${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)}")
  local -a offers=("\${(@)lines[2,-1]/$'\\t'/:}")
  compset -P 1 '--*='
  case $lines[1] in
    files) _files ;;
    folders) _files -/ ;;
    *) _describe citytrace offers ;;
  esac
}
if [[ $funcstack[1] == _citytrace ]]; then _citytrace "$@"; else compdef _citytrace citytrace; fi
`,
  fish: `function __citytrace
    set -l typed (commandline -ct)
    set -l lines (citytrace ${QUERY} (commandline -opc)[2..] "$typed" 2>/dev/null)
    set -l flag (string match -r -- '^--[^=]*=' "$typed")
    set -l value (string replace -r -- '^--[^=]*=' '' "$typed")
    switch "$lines[1]"
        case files
            set lines (complete -C "__citytrace_no_such_command $value")
        case folders
            set lines (__fish_complete_directories "$value")
        case '*'
            set lines $lines[2..]
    end
    printf '%s\\n' "$flag"$lines
end
complete -c citytrace -f -a '(__citytrace)'
`,
};

const flagNamed = ({ options }: Command, word: string): Option | undefined =>
  options.find(({ long, short }) => word === long || word === short);

/** Words may have a tab and a description after them. */
function offerFor(program: Command, before: string[], typed: string): Offer {
  // bash also asks about the file of a redirection.
  if (/^[<>]+$/.test(before.at(-1) ?? '')) return 'files';
  let [command, place] = [program, 0];
  let open: Option | undefined;
  let flagsHaveEnded = false;
  for (const word of before) {
    const below = command.commands.find((one) => one.name() === word);
    // bash makes a word of each = and : inside a value.
    if (open) open = word === '=' ? open : undefined;
    else if (word === '--') flagsHaveEnded = true;
    else if (!flagsHaveEnded && /^-./.test(word))
      open = [flagNamed(command, word)].find((flag) => flag?.required);
    else if (below) command = below;
    else place += /^[=:]$/.test(word) ? -1 : 1;
  }
  if (open) return OFFERS.get(open);
  const [help, all] = [command.createHelp(), command.registeredArguments];
  if (command.commands.length > 0 && !typed.startsWith('-'))
    return help.visibleCommands(command).map((one) => `${one.name()}\t${help.subcommandDescription(one)}`);
  const argument = all.at(place) ?? all.find(({ variadic }) => variadic);
  if (argument && (flagsHaveEnded || !typed.startsWith('-')))
    return argument.argChoices ?? OFFERS.get(argument);
  return help.visibleOptions(command).map(({ long, description }) => `${long}\t${description}`);
}

/** The first line is `files`, `folders` or `words`. The words that go on from the last of `words` follow it. */
export function completionsOf(program: Command, words: string[]): string {
  const last = words.at(-1) ?? '';
  const [, flag, typed = last] = /^(--[^=]+)=(.*)/s.exec(last) ?? [];
  const offer = offerFor(program, [...words.slice(0, -1), ...(flag ? [flag] : [])], typed) ?? [];
  const lines =
    typeof offer === 'string' ? [offer] : ['words', ...offer.filter((one) => one.startsWith(typed))];
  return `${lines.join('\n')}\n`;
}
