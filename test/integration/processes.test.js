import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:net';
import { expect, it, vi } from 'vitest';
import { spawnTethered } from './servers/processes.js';

const HELPERS = new URL('servers/processes.js', import.meta.url).href;

it.concurrent.for(['SIGINT', 'SIGTERM', 'SIGKILL'])(
  'leaves no server, child of a server or scratch folder after %s of the runner',
  async (signal) => {
    // The server's child holds a connection for as long as it lives.
    const witness = createServer().listen(0, '127.0.0.1');
    await once(witness, 'listening');
    const child = `require('net').connect(${witness.address().port}, '127.0.0.1')`;
    const script = `
      import { Servers } from '${HELPERS}';
      const servers = new Servers();
      console.log(servers.folder);
      servers.start('server', ['sh', '-c', '"$@" & wait', 'sh', process.execPath, '-e', ${JSON.stringify(child)}]);`;
    const runner = spawnTethered([process.execPath, '--input-type=module', '-e', script], {
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    const [connection] = await once(witness, 'connection');
    const folder = (await vi.waitUntil(() => runner.output)).trim();
    expect(existsSync(folder)).toBe(true);

    runner.kill(signal);
    await once(connection.resume(), 'close');
    await vi.waitUntil(() => !existsSync(folder), 30_000);
    witness.close();
  },
);
