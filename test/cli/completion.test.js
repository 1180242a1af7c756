import { spawn, spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { completionsOf } from '../../dist/cli/completion.js';
import { programFor } from '../../dist/cli/program.js';
import { citytrace, MAIN } from '../support/cli.js';
import { newFolder, readText } from '../support/files.js';

it.each([
  ['p', 'words plates parcels'],
  ['metro ', 'words trips companions similar explain flows stations loads journeys commutes help'],
  ['metro similar --min', 'words --min-shared --min-trips'],
  ['metro similar taps.csv --match ', 'words together slots routine points'],
  ['metro similar --match=r', 'words routine'],
  ['metro similar --match = r', 'words routine'],
  ['metro similar --match slots ', 'files'],
  ['metro similar --impute ', 'files'],
  ['metro similar -o ', 'files'],
  ['metro similar --temp ', 'folders'],
  ['metro similar --top ', 'words'],
  ['metro similar -- -', 'files'],
  ['metro explain a ', 'words'],
  ['metro explain --map card = 1 a ', 'words'],
  ['metro explain a b ', 'files'],
  ['traces convert --max', 'words'],
  ['demo ', 'words --lang --output --quiet --debug --help'],
  ['generate metro > ', 'files'],
  ['completion ', 'words bash zsh fish'],
  ['nothing such x', 'words'],
])('after "%s" offers: %s', (line, offered) => {
  const words = line.split(' ');
  const lines = completionsOf(programFor(words), words).trimEnd().split('\n');
  expect(lines.map((one) => one.split('\t')[0]).join(' ')).toBe(offered);
});

it('refuses a shell that it has no script for', () => {
  expect(citytrace(['completion', 'csh'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('bash, zsh, fish'),
  });
});

const LINES = [
  ['met\tsim\t--thres\t', 'metro similar --threshold'],
  ['metro similar --match rou\tmy\t', 'metro similar --match routine my taps.csv'],
  ['metro similar --match=rou\t--stations=my\t', 'metro similar --match=routine --stations=my taps.csv'],
  ['metro similar --temp s\t', 'metro similar --temp spill'],
  ['metro similar --top my\t', 'metro similar --top my'],
];

const SHELLS = {
  bash: ['bash --norc', 'eval "$(citytrace completion bash)"'],
  zsh: ['zsh -f', 'autoload compinit; compinit -u -D; eval "$(citytrace completion zsh)"'],
  fish: ['fish --no-config', 'citytrace completion fish | source'],
};

// Python lends a terminal, without which a shell completes nothing.
const IN_TERMINAL = 'import pty, sys; pty.spawn(sys.argv[1:])';
const has = (program) => spawnSync(program, ['--version']).status === 0;

describe.each(Object.entries(SHELLS))('in %s', (name, [start, install]) => {
  it.skipIf(process.platform === 'win32' || !has(name) || !has('python3'))(
    'Tab completes commands, flags, choices and files',
    async () => {
      const [cwd, home] = [newFolder(), newFolder()];
      const log = join(home, 'typed');
      // This citytrace notes a finished line in place of running it.
      const script = `#!/bin/sh
      case $1 in metro) echo "$*" >> "${log}" ;; *) exec "${process.execPath}" "${MAIN}" "$@" ;; esac`;
      writeFileSync(join(home, 'citytrace'), script, { mode: 0o755 });
      for (const file of [log, join(cwd, 'my taps.csv'), join(cwd, 'stations.csv')]) writeFileSync(file, '');
      mkdirSync(join(cwd, 'spill'));
      const env = { PATH: home + delimiter + process.env.PATH, HOME: home, TERM: 'xterm', LANG: 'C.UTF-8' };
      const child = spawn('python3', ['-c', IN_TERMINAL, ...start.split(' ')], {
        cwd,
        env,
        stdio: ['pipe', 'ignore', 'ignore'],
      });
      const typed = () =>
        readText(log)
          .split('\n')
          .slice(0, -1)
          .map((line) => line.replace(/\/$/, ''));
      try {
        child.stdin.write(`${install}\n`);
        for (const [at, [keys]] of LINES.entries()) {
          child.stdin.write(`citytrace ${keys}\n`);
          await vi.waitFor(() => expect(typed()).toHaveLength(at + 1), 30_000);
        }
        expect(typed()).toEqual(LINES.map(([, line]) => line));
      } finally {
        // The shell ends when its terminal closes.
        child.kill();
      }
    },
  );
});
