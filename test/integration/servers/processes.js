import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  closeSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
} from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

/** Where pinned servers are installed. It is ignored by git. */
export function serverCache(name) {
  const folder = fileURLToPath(new URL('../../../.cache/servers/', import.meta.url));
  mkdirSync(folder, { recursive: true });
  return join(folder, name);
}

export async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

// Whatever a test starts is tethered to it by a pipe. The pipe closes however the test's process ends, by SIGKILL too,
// and a shell at its other end then kills its own process group: the program, and what that has started in turn.
// So no process is ever looked for, and none but these can be hit.
const TETHER = '(trap "" INT TERM; read _ <&3; kill -s KILL 0) >/dev/null 2>&1 & exec "$@" 3<&-';

/** Spawns a program in a group of its own, which lasts no longer than the program, nor than this process. */
export function spawnTethered(command, { stdio = ['ignore', 'ignore', 'pipe'], ...options } = {}) {
  const child = spawn('sh', ['-c', TETHER, 'sh', ...command.map(String)], {
    ...options,
    detached: true,
    stdio: [...stdio, 'pipe'],
  });
  const tether = child.stdio[3].on('error', () => {});
  child.once('exit', () => tether.end());
  Object.assign(child, { output: '', said: '', ended: once(child, 'close') });
  child.stdout?.setEncoding('utf8').on('data', (text) => (child.output += text));
  child.stderr?.setEncoding('utf8').on('data', (text) => (child.said += text));
  return child;
}

/** Runs a program to its end, and fails unless it succeeds. */
export async function run(command, { input, env, ...options } = {}) {
  const stdio = [input === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'];
  const child = spawnTethered(command, { stdio, ...options, env: { ...process.env, ...env } });
  child.stdin?.end(input);
  const [code, signal] = await child.ended;
  if (code !== 0)
    throw new Error(`${command.join(' ')} ended with ${code ?? signal}\n${child.said}${child.output}`);
  return { stdout: child.output, stderr: child.said };
}

/** Returns a folder of the cache, which `fill` makes in a draft if it is not there. */
export async function installed(name, fill) {
  const folder = serverCache(name);
  if (!existsSync(folder)) {
    const draft = `${folder}.part`;
    rmSync(draft, { recursive: true, force: true });
    mkdirSync(draft);
    await fill(draft);
    renameSync(draft, folder);
  }
  return folder;
}

/** Server processes and their scratch folder. They go together, at the latest with this process. */
export class Servers {
  folder = mkdtempSync(join(tmpdir(), 'citytrace-servers-'));
  #running = new Map();
  #sweeper = spawn('sh', ['-c', 'read _; sleep 1; rm -rf "$0"', this.folder], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });

  constructor() {
    this.#sweeper.unref();
  }

  start(name, command, env, options) {
    const log = join(this.folder, `${name}.log`);
    const output = openSync(log, 'w');
    const child = spawnTethered(command, {
      env: { ...process.env, ...env },
      ...options,
      stdio: ['ignore', output, output],
    });
    closeSync(output);
    this.#running.set(child.pid, { name, log, child });
    return child.pid;
  }

  hasEnded(pid) {
    const child = this.#running.get(pid)?.child;
    return !child || child.exitCode !== null || child.signalCode !== null;
  }

  /** Kills one server, as a crash would. */
  async kill(pid) {
    const server = this.#running.get(pid);
    // Until its end has been seen, its id cannot have gone to another process.
    if (!this.hasEnded(pid)) process.kill(-pid, 'SIGKILL');
    this.#running.delete(pid);
    await server?.child.ended;
  }

  /** Fails with the logs if a server ends, or the time runs out, before `isReady` holds. */
  async waitUntil(what, isReady, seconds = 180) {
    const deadline = Date.now() + 1000 * seconds;
    while (!(await isReady().catch(() => false))) {
      const all = [...this.#running.values()];
      const dead = all.find(({ child }) => this.hasEnded(child.pid));
      if (dead || Date.now() > deadline) {
        const logs = all.map(({ name, log }) => `--- ${name}\n${readFileSync(log, 'utf8').slice(-3000)}`);
        throw new Error(
          `${what} did not start (${dead ? `${dead.name} ended` : 'timed out'}).\n${logs.join('\n')}`,
        );
      }
      await setTimeout(100);
    }
  }

  stop = async () => {
    await Promise.all([...this.#running.keys()].map((pid) => this.kill(pid)));
    this.#sweeper.stdin.end();
  };
}
