import { mkdtempSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { certificateIn } from './certificate.js';
import { freePorts } from './processes.js';

/** The system's `redis-server`, on a plain port and one with TLS. */
export async function startRedis(servers, flags = ['--appendonly', 'yes']) {
  const [port, securePort] = await freePorts(2);
  const { certificate, key } = certificateIn(servers.folder);
  const tls = [
    '--tls-port',
    securePort,
    '--tls-cert-file',
    certificate,
    '--tls-key-file',
    key,
    '--tls-auth-clients',
    'no',
  ];
  const command = [
    'redis-server',
    '--bind',
    '127.0.0.1',
    '--port',
    port,
    '--dir',
    mkdtempSync(join(servers.folder, 'redis-')),
    '--save',
    '',
    ...tls,
    ...flags,
  ];
  let pid;
  const start = async () => {
    pid = servers.start(`redis-${port}`, command);
    await servers.waitUntil('Redis', async () =>
      readFileSync(join(servers.folder, `redis-${port}.log`), 'utf8').includes('Ready to accept'),
    );
  };
  await start();
  return {
    url: `redis://127.0.0.1:${port}`,
    secureUrl: `rediss://127.0.0.1:${securePort}`,
    start,
    kill: () => servers.kill(pid),
  };
}
