import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';
import { newFolder } from '../support/files.js';

const PROGRAM = fileURLToPath(new URL('long-lived.js', import.meta.url));
const onLinux = it.runIf(existsSync('/proc/self/fd'));

function run(part) {
  const { stdout, stderr } = spawnSync(process.execPath, [PROGRAM, part, newFolder()], { encoding: 'utf8' });
  expect(stderr).toBe('');
  return JSON.parse(stdout);
}

onLinux('leaves no file open, wherever a call is aborted or fails (long)', () => {
  const { stopped, leaks } = run('descriptors');
  expect(stopped).toBeGreaterThan(50);
  expect(leaks).toEqual([]);
});

onLinux('can start a child while it holds the unread answers of many runs', () => {
  expect(run('children')).toEqual({ status: 0, trips: [1, 1, 1, 1, 1, 1, 1, 1] });
});
