import { request as plainRequest } from 'node:http';
import { request as secureRequest } from 'node:https';
import { unescape } from 'node:querystring';
import { buffer } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { CitytraceError, errorMessage, inputError, usageError } from '../errors.js';
import { printable } from '../wording.js';
import { Unavailable } from './outage.js';
import { certificateFault, type TlsOptions, trustOf } from './tls.js';

// Elasticsearch and OpenSearch, over plain HTTP: each one's own client is made for it alone.

/** All that a process needs in order to reach one index. */
export interface IndexAddress {
  /** The server's URL, with no `/` at its end. */
  readonly server: string;
  readonly index: string;
  readonly authorization?: string;
  readonly ca?: string;
}

export interface ServerFault {
  readonly type?: string;
  readonly reason?: string;
  readonly root_cause?: ServerFault[];
  readonly caused_by?: ServerFault;
}

export const isIndexUrl = (store: string): boolean => /^https?:\/\//i.test(store);

const SECRETS = 'CITYTRACE_SEARCH_USERNAME and CITYTRACE_SEARCH_PASSWORD, or CITYTRACE_SEARCH_API_KEY';

function authorizationOf(userInUrl: string): string | undefined {
  const { CITYTRACE_SEARCH_API_KEY: key, CITYTRACE_SEARCH_PASSWORD: password = '' } = process.env;
  const user = userInUrl || process.env.CITYTRACE_SEARCH_USERNAME;
  // The server shows a key both as id:secret and encoded.
  if (key)
    return `ApiKey ${key.includes(':') ? Buffer.from(key.trim()).toString('base64') : key.replace(/\s/g, '')}`;
  return user ? `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}` : undefined;
}

export function addressOf(store: string, options: TlsOptions): IndexAddress {
  const url = URL.canParse(store) ? new URL(store) : undefined;
  if (url?.password) throw usageError(`--store: leave the password out of the URL, and set ${SECRETS}.`);
  const [, prefix, name] = /^(.*)\/([^/]+)\/?$/.exec(url?.pathname ?? '') ?? [];
  if (!url || name === undefined || url.search || url.hash)
    throw usageError('--store: give a search index as http(s)://HOST:PORT/INDEX.');
  const index = unescape(name);
  if (/^[-_+.]|[\\/*?"<>|\s,#:]/.test(index) || index !== index.toLowerCase())
    throw usageError(
      `--store: "${printable(index)}" cannot name an index. Use small letters, digits and dashes, such as parcels-2024.`,
    );
  return {
    server: url.origin + prefix,
    index,
    authorization: authorizationOf(unescape(url.username)),
    ...trustOf(options),
  };
}

export function describeFault(fault: ServerFault | string | undefined): string {
  if (typeof fault !== 'object') return printable(fault ?? 'it gave no reason', 300);
  const { type, reason, caused_by: cause } = fault.root_cause?.[0] ?? fault;
  return printable(`${type}: ${reason}${cause ? `: ${cause.reason}` : ''}`, 400);
}

/** The server is overloaded, starting, or behind a proxy that cannot reach it. */
export const isPassing = (status: number): boolean => [408, 429, 502, 503, 504].includes(status);

/** The server, or a proxy before it, takes no request of this size. */
export class TooLarge extends CitytraceError {
  constructor(subject: string) {
    super(
      'input',
      `${subject} as too large. Raise http.max_content_length, or the limit of a proxy before the server.`,
    );
  }
}

const SILENCE_MILLISECONDS = 120_000;
/** The milliseconds between the tries of a request that met 429. */
const PAUSES = [250, 500, 1000, 2000, 4000, 8000];

export class SearchClient {
  readonly name: string;
  /** The index's own path. */
  readonly path: string;

  constructor(
    readonly address: IndexAddress,
    readonly signal?: AbortSignal,
  ) {
    this.name = `${address.server}/${address.index}`;
    this.path = `/${encodeURIComponent(address.index)}`;
  }

  /** A body of bytes is JSON Lines. A fault of the type `tolerated` gives undefined. */
  send<Reply>(method: string, path: string, body?: object): Promise<Reply>;
  send<Reply>(
    method: string,
    path: string,
    body: object | undefined,
    tolerated: string,
  ): Promise<Reply | undefined>;
  async send<Reply>(
    method: string,
    path: string,
    body?: object,
    tolerated?: string,
  ): Promise<Reply | undefined> {
    const { status, text } = await this.insist(method, path, body).catch((error: unknown) => {
      this.signal?.throwIfAborted();
      if (certificateFault(error))
        throw inputError(`${this.name}: ${certificateFault(error)}. Name its authority with --tls-ca FILE.`);
      throw new Unavailable(
        `${this.name} cannot be reached (${printable(errorMessage(error).trim()) || 'no connection'}).`,
        error,
      );
    });
    let reply: { error?: ServerFault | string } | undefined;
    try {
      reply = JSON.parse(text) as typeof reply;
    } catch {
      // A proxy's page, or another kind of server.
    }
    if (status < 300 && reply) return reply as Reply;
    if (tolerated !== undefined && (reply?.error as ServerFault | undefined)?.type === tolerated)
      return undefined;
    const cause = reply?.error ? describeFault(reply.error) : `status ${status}`;
    if (status === 401) throw inputError(`${this.name} refused the login. Check ${SECRETS}.`);
    if (status === 413) throw new TooLarge(`${this.name} refused a request`);
    // A restart takes the views of all searches with it.
    if (isPassing(status) || /search_context_missing|node_closed|no_shard_available/.test(cause))
      throw new Unavailable(`${this.name} cannot be used (${cause}).`);
    if (!reply?.error)
      throw inputError(
        `${this.name} does not answer as Elasticsearch or OpenSearch does (${cause}). Check the address.`,
      );
    throw inputError(
      `${this.name} refused (${cause}). Check ${status === 403 ? "the user's rights, and that the index is not blocked" : "the server's log"}.`,
    );
  }

  /** A busy server has done nothing of a request that it turned away. */
  private async insist(
    method: string,
    path: string,
    body?: object,
  ): Promise<{ status: number; text: string }> {
    for (let tries = 0; ; tries++) {
      const reply = await this.exchange(method, path, body);
      if (reply.status !== 429 || tries === PAUSES.length) return reply;
      await setTimeout(PAUSES[tries], undefined, { signal: this.signal });
    }
  }

  private exchange(method: string, path: string, body?: object): Promise<{ status: number; text: string }> {
    const { server, authorization, ca } = this.address;
    const bytes = Buffer.isBuffer(body) ? body : Buffer.from(body ? JSON.stringify(body) : '');
    const headers = {
      'content-type': Buffer.isBuffer(body) ? 'application/x-ndjson' : 'application/json',
      'content-length': bytes.length,
      ...(authorization && { authorization }),
    };
    return new Promise((resolve, reject) => {
      const settings = {
        method,
        headers,
        ca,
        signal: this.signal,
        timeout: SILENCE_MILLISECONDS,
        maxHeaderSize: MAX_HEADER_BYTES,
      };
      const request = (server.startsWith('https') ? secureRequest : plainRequest)(
        server + path,
        settings,
        (response) => {
          buffer(response).then(
            (all) => resolve({ status: response.statusCode!, text: all.toString() }),
            reject,
          );
        },
      );
      request.on('error', reject).on('timeout', () => request.destroy(new Error('no answer in two minutes')));
      request.end(bytes);
    });
  }
}
/** OpenSearch may add a header for each task that a request ran, far past Node's 16 KB. */
const MAX_HEADER_BYTES = 2 ** 24;
