import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

export const MAIN = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

export function citytrace(args, options = {}) {
  return spawnSync(process.execPath, [MAIN, ...args], { encoding: 'utf8', maxBuffer: 2 ** 30, ...options });
}

/** A shell line in which `citytrace` is the built command. */
export function shell(line, options = {}) {
  const script = `citytrace() { "$NODE" "$MAIN" "$@"; }; set -o pipefail; ${line}`;
  const env = { ...process.env, NODE: process.execPath, MAIN };
  return spawnSync('bash', ['-c', script], { encoding: 'utf8', env, ...options });
}
