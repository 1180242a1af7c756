import { isIP } from 'node:net';
import { raceAbort } from '../io/abort.js';
import { errorMessage, inputError, usageError } from '../errors.js';
import { Unavailable } from './outage.js';
import { certificateFault, type TlsOptions, trustOf } from './tls.js';

interface Client {
  readonly isReady: boolean;
  sendCommand(command: string[]): Promise<unknown>;
  destroy(): void;
}

const REPLY_MILLISECONDS = 30_000;

export function parseRedisUrl(given: string): URL {
  const text = given.includes('://') ? given : `redis://${given}`;
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^rediss?:$/.test(url.protocol))
    throw usageError('--redis: give redis://HOST:PORT, or rediss://HOST:PORT for TLS.');
  if (url.password)
    throw usageError('--redis: leave the password out of the URL, and put it in CITYTRACE_REDIS_PASSWORD.');
  return url;
}

/** One connection, made again when it is next needed after a failure, or after Redis has closed it as idle. */
export class Redis {
  private readonly url: URL;
  private readonly trust: { ca?: string };
  private client?: Client;

  constructor(url: string, options: TlsOptions) {
    [this.url, this.trust] = [parseRedisUrl(url), trustOf(options)];
  }

  async send<Reply>(...command: string[]): Promise<Reply> {
    return (await this.sendAll([command]))[0] as Reply;
  }

  /** The commands go together, with no wait between them. */
  async sendAll(commands: string[][]): Promise<unknown[]> {
    try {
      // A transaction must stay on the connection of its WATCH.
      if (!this.client?.isReady && commands[0]?.[0] !== 'MULTI') this.close();
      const client = (this.client ??= await this.connect());
      const replies = await raceAbort(
        Promise.all(commands.map((command) => client.sendCommand(command))),
        AbortSignal.timeout(REPLY_MILLISECONDS),
      );
      // A command that fails within a transaction is only an item of EXEC's reply.
      const failure = replies.flat().find((reply) => reply instanceof Error);
      if (failure) throw failure;
      return replies;
    } catch (error) {
      this.close();
      throw this.explain(error);
    }
  }

  async warnIfForgetful(warn: (text: string) => void): Promise<void> {
    // Redis counts INFO as dangerous, so a user may well be denied it.
    const info = await this.send<string>('INFO').catch((error: Error) =>
      /NOPERM|unknown command/.test(error.message) ? '' : Promise.reject(error),
    );
    if (info.includes('aof_enabled:0'))
      warn(
        'Redis has appendonly off, so its restart would lose the state and repeat results. Set appendonly yes.',
      );
    // The keys expire, so the volatile policies take them too.
    if (/^maxmemory:[1-9][^]*^maxmemory_policy:(allkeys|volatile)/m.test(info))
      warn(
        'Redis evicts keys when it is full, which would lose results unnoticed. Set maxmemory-policy noeviction.',
      );
  }

  /** Fails if there is a key that begins `PREFIX:vN:SCOPE`, with a later format than this one for N. */
  async refuseLaterFormat(prefix: string, format: number, scope: string): Promise<void> {
    const literal = (text: string): string => text.replace(/[\\*?[\]]/g, '\\$&');
    const pattern = `${literal(prefix)}:v[0-9]*:${literal(scope)}*`;
    let cursor = '0';
    do {
      const [next, keys] = await this.send<[string, string[]]>(
        'SCAN',
        cursor,
        'MATCH',
        pattern,
        'COUNT',
        '10000',
      );
      cursor = next;
      for (const key of keys) {
        const [, found, rest] = /^:v(\d+):([^]*)/.exec(key.slice(prefix.length)) ?? [];
        if (Number(found) > format && rest.startsWith(scope))
          throw inputError(
            `Redis at ${this.url.host}: the state in ${key} has format ${found}. Upgrade citytrace.`,
          );
      }
    } while (cursor !== '0');
  }

  close(): void {
    if (this.client?.isReady) this.client.destroy();
    this.client = undefined;
  }

  private async connect(): Promise<Client> {
    const { createClient } = await import('@redis/client');
    const { protocol, hostname, port, username, pathname } = this.url;
    const host = hostname.replace(/[[\]]/g, '');
    const socket = { host, port: Number(port || 6379), reconnectStrategy: false as const };
    // Hosted servers share an address, and are told apart by the name in the handshake.
    const servername = isIP(host) ? undefined : host;
    const client = createClient({
      RESP: 2,
      socket: protocol === 'rediss:' ? { ...socket, tls: true, servername, ...this.trust } : socket,
      // The client would drop single commands of a transaction that takes over five seconds to send.
      commandOptions: { timeout: undefined },
      username: decodeURIComponent(username) || undefined,
      password: process.env.CITYTRACE_REDIS_PASSWORD || undefined,
      database: Number(pathname.slice(1)) || undefined,
      disableOfflineQueue: true,
    });
    // Each failure also rejects a command, which reports it.
    client.on('error', () => {});
    await raceAbort(client.connect(), AbortSignal.timeout(REPLY_MILLISECONDS));
    return client;
  }

  private explain(error: unknown): Error {
    const [name, message] = [
      `Redis at ${this.url.host}`,
      errorMessage(error).replace(/\.$/, '') || 'no connection',
    ];
    if (/^(WRONGPASS|NOAUTH|NOPERM|ERR AUTH|ERR invalid password)/.test(message))
      return inputError(
        `${name} refused the login (${message}). Check CITYTRACE_REDIS_PASSWORD, and the user in the URL.`,
      );
    if (certificateFault(error))
      return inputError(`${name}: ${message}. Name its authority with --tls-ca FILE.`);
    if (/^(ERR|WRONGTYPE|MOVED|CROSSSLOT)/.test(message) && !/max number of clients/.test(message))
      return inputError(
        `${name}: ${message}. It must be a single server, and the keys under --redis-prefix ours alone.`,
      );
    return new Unavailable(`${name} cannot be used (${message}).`, error);
  }
}
