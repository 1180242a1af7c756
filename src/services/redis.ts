import { raceAbort } from '../engine/abort.js';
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

/** One connection, made again when it is next needed after a failure. */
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
      const client = (this.client ??= await this.connect());
      const replies = Promise.all(commands.map((command) => client.sendCommand(command)));
      return await raceAbort(replies, AbortSignal.timeout(REPLY_MILLISECONDS));
    } catch (error) {
      this.close();
      throw this.explain(error);
    }
  }

  /** False if it is known to keep nothing across a restart. */
  async isDurable(): Promise<boolean> {
    return !(await this.send<string>('INFO', 'persistence')).includes('aof_enabled:0');
  }

  close(): void {
    if (this.client?.isReady) this.client.destroy();
    this.client = undefined;
  }

  private async connect(): Promise<Client> {
    const { createClient } = await import('@redis/client');
    const { protocol, hostname, port, username, pathname } = this.url;
    const socket = {
      host: hostname.replace(/[[\]]/g, ''),
      port: Number(port || 6379),
      reconnectStrategy: false as const,
    };
    const client = createClient({
      RESP: 2,
      socket: protocol === 'rediss:' ? { ...socket, tls: true, ...this.trust } : socket,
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
