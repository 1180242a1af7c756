import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { usageError } from '../../errors.js';
import type { RemoteFiles } from '../../io/remote.js';
import type { TempFolder } from '../../io/temp.js';
import { Bridge } from './bridge.js';
import { packagesOfKernels } from './packages.js';
import { ARCHIVE } from './protocol.js';
import { findSparkSubmit, localNode, PACKAGE_ROOT, type SparkSettings, submitArguments } from './submit.js';

interface Started {
  /** The user's folder in the cluster's default file system. */
  readonly home: string;
  readonly isLocal: boolean;
}

const FIRST_READ_BYTES = 2 ** 18;
const LARGEST_READ_BYTES = 2 ** 23;

/** A Spark application, started when first needed, and the files that it can reach. */
export class Session implements RemoteFiles {
  onProgress: (fraction: number, warning?: string) => void = () => {};
  private readonly submit = findSparkSubmit();
  private bridge?: Bridge;
  private started?: Promise<Started>;
  private staging?: string;
  private staged = 0;

  constructor(
    private readonly settings: SparkSettings,
    private readonly temp: TempFolder,
    private readonly signal?: AbortSignal,
  ) {}

  start(): Promise<Started> {
    if (!this.started) {
      this.bridge = new Bridge(
        [this.submit, ...submitArguments(this.settings, this.temp.path)],
        localNode(this.settings),
        this.signal,
      );
      this.bridge.onProgress = (fraction, warning) => this.onProgress(fraction, warning);
      this.started = this.bridge.call('start', {
        package: fileURLToPath(PACKAGE_ROOT),
        libraries: packagesOfKernels(fileURLToPath(PACKAGE_ROOT)),
        archive: join(this.temp.path, ARCHIVE),
      });
    }
    return this.started;
  }

  async call<Reply = void>(action: string, values?: object): Promise<Reply> {
    await this.start();
    return this.bridge!.call(action, values);
  }

  /** The one column of a query. With `streams`, the driver holds one partition of it at a time. */
  async *rows(query: string, streams: boolean): AsyncGenerator<string> {
    await this.start();
    yield* this.bridge!.request('rows', { query, streams });
  }

  async set(key: string, value: number): Promise<void> {
    await this.call('sql', { statement: `SET ${key} = ${value}` });
  }

  /** Where executors can read a file of this machine. Without a cluster file system, they must share its paths. */
  async share(path: string): Promise<string> {
    const { home, isLocal } = await this.start();
    if (isLocal || home.startsWith('file:')) return `file:${path}`;
    if (!this.staging) {
      this.staging = `${home}/citytrace-staging-${randomBytes(6).toString('hex')}`;
      await this.call('remove_at_exit', { uri: this.staging, private: true });
    }
    const uri = `${this.staging}/file-${this.staged++}${path.endsWith('.gz') ? '.gz' : ''}`;
    await this.upload(path, uri);
    return uri;
  }

  list(pattern: string): ReturnType<RemoteFiles['list']> {
    return this.call('list', { pattern });
  }

  qualify(uri: string): Promise<string> {
    return this.call('qualify', { name: uri });
  }

  async *read(uri: string, size: number, start = 0): AsyncGenerator<Uint8Array> {
    // Most reads want only the head, so they start small.
    for (
      let offset = start, length = FIRST_READ_BYTES;
      offset < size;
      offset += length, length = Math.min(2 * length, LARGEST_READ_BYTES)
    ) {
      yield Buffer.from(await this.call<string>('read', { uri, offset, length }), 'base64');
    }
  }

  async newDraft(uri: string): Promise<string> {
    if (await this.call<boolean>('is_folder', { uri }))
      throw usageError(`${uri}: this is a folder. Name a file.`);
    const draft = uri.replace(/[^/]*$/, `.citytrace-${randomBytes(6).toString('hex')}.part`);
    await this.call('remove_at_exit', { uri: draft, private: false });
    return draft;
  }

  upload(source: string, uri: string): Promise<void> {
    return this.call('upload', { source, uri });
  }

  rename(uri: string, to: string): Promise<void> {
    return this.call('rename', { uri, to });
  }

  async close(): Promise<void> {
    await this.bridge?.close();
  }
}
