import { randomBytes } from 'node:crypto';
import { closeSync, openSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { fileError } from '../../errors.js';
import { isRemote, type Reach, reaches, type RemoteFiles } from '../../io/remote.js';
import type { TempFolder } from '../../io/temp.js';
import { Bridge, sparkError } from './bridge.js';
import { Channel } from './channel.js';
import { packagesOfKernels } from './packages.js';
import { ARCHIVE } from './protocol.js';
import { findSparkSubmit, localNode, PACKAGE_ROOT, type SparkSettings, submitArguments } from './submit.js';

interface Started {
  /** The user's folder in the cluster's default file system. */
  readonly home: string;
  readonly isLocal: boolean;
}

/** Hadoop leaves out the slashes of a URI that has no host. */
const withSlashes = (uri: string): string => uri.replace(/^(?!file:)([^:/]+):\/(?!\/)/, '$1:///');

function nodeToShip(): string {
  const path = process.env.CITYTRACE_NODE ?? process.execPath;
  try {
    return realpathSync(path);
  } catch (error) {
    throw fileError(path, error);
  }
}

/** A Spark application, started when first needed, and the files that it can reach. */
export class Session implements RemoteFiles {
  onProgress: (fraction: number, warning?: string) => void = () => {};
  private readonly submit = findSparkSubmit();
  private bridge?: Bridge;
  private started?: Promise<Started>;
  private reach?: Reach;
  private pipes: number[] = [];
  private readonly listed = new Set<string>();
  private staging?: string;
  private staged = 0;
  private readonly shared = new Map<string, string>();

  constructor(
    private readonly settings: SparkSettings,
    private readonly temp: TempFolder,
    private readonly signal?: AbortSignal,
  ) {}

  start(): Promise<Started> {
    return (this.started ??= this.submitApplication());
  }

  async call<Reply = void>(action: string, values?: object): Promise<Reply> {
    await this.start();
    return this.bridge!.call(action, values);
  }

  async fetch(action: string, values: object): Promise<Buffer[]> {
    const path = resolve(this.temp.newFile('.records'));
    await this.call(action, { ...values, path });
    const [bytes, records] = [readFileSync(path), [] as Buffer[]];
    rmSync(path);
    for (let at = 0; at < bytes.length;)
      records.push(bytes.subarray(at + 4, (at += 4 + bytes.readInt32BE(at))));
    return records;
  }

  async share(path: string): Promise<string> {
    if (!this.shared.has(path)) this.shared.set(path, (await this.shareAll([path], dirname(path))).paths[0]);
    return this.shared.get(path)!;
  }

  async shareAll(paths: readonly string[], base: string): Promise<{ paths: string[]; base: string }> {
    if (isRemote(paths[0])) return { paths: [...paths], base };
    const folder = await this.newStagingFolder();
    if (folder === undefined) return { paths: paths.map((path) => resolve(path)), base: resolve(base) };
    // Hadoop takes no colon in a name.
    const uris = paths.map((path) => `${folder}/${relative(base, path).replaceAll(':', '%3A')}`);
    for (const [at, uri] of uris.entries()) await this.upload(paths[at], uri);
    return { paths: uris, base: folder };
  }

  async newStagingFolder(): Promise<string | undefined> {
    const { home, isLocal } = await this.start();
    if (isLocal || home.startsWith('file:')) return undefined;
    if (!this.staging) {
      this.staging = `${withSlashes(home)}/citytrace-staging-${randomBytes(6).toString('hex')}`;
      await this.call('make_temporary', { uri: this.staging, kind: 'private' });
    }
    return `${this.staging}/${this.staged++}`;
  }

  async list(pattern: string): ReturnType<RemoteFiles['list']> {
    const { found, isGlob } = await this.call<Awaited<ReturnType<RemoteFiles['list']>>>('list', { pattern });
    for (const file of found) this.listed.add((file.uri = withSlashes(file.uri)));
    return { found, isGlob };
  }

  async qualify(uri: string): Promise<string> {
    return withSlashes(await this.call('qualify', { name: uri }));
  }

  async namesIn(uri: string): Promise<string[] | undefined> {
    return (await this.call<string[] | null>('names_in', { uri })) ?? undefined;
  }

  async newDraft(uri: string, kind: 'file' | 'folder'): Promise<string> {
    const draft = uri.replace(/[^/]*$/, `.citytrace-${randomBytes(6).toString('hex')}.part`);
    await this.call('make_temporary', { uri: draft, kind, like: uri });
    return draft;
  }

  upload(source: string, uri: string): Promise<void> {
    return this.call('upload', { source: resolve(source), uri });
  }

  download(uri: string, target: string): Promise<void> {
    return this.call('download', { uri, target });
  }

  rename(uri: string, to: string): Promise<void> {
    return this.call('rename', { uri, to });
  }

  async close(): Promise<void> {
    if (this.reach) reaches.delete(this.reach);
    for (const pipe of this.pipes.splice(0)) closeSync(pipe);
    await this.bridge?.close();
  }

  private async submitApplication(): Promise<Started> {
    const [{ settings }, folder, root] = [this, resolve(this.temp.path), fileURLToPath(PACKAGE_ROOT)];
    const node = settings.shipsNode ? nodeToShip() : undefined;
    const bridge = (this.bridge = new Bridge(
      [this.submit, ...submitArguments(settings, folder)],
      this.signal,
    ));
    bridge.onProgress = (fraction, warning) => this.onProgress(fraction, warning);
    const pipes = ['requests', 'replies'].map((name) => join(folder, name));
    const started = await bridge.call<Started>('start', {
      ...{ package: root, libraries: packagesOfKernels(root), pipes },
      ...{ archive: join(folder, ARCHIVE), jar: join(folder, 'citytrace.jar') },
      program: node === undefined ? (localNode(settings) ?? '') : `./${basename(node)}`,
      script: `${ARCHIVE}/dist/engine/spark/serve.js`,
      // One who has set the overhead has counted Node in.
      node_megabytes:
        'spark.executor.memoryOverhead' in settings.conf ? 0 : Math.ceil(settings.memory / 2 ** 20),
    });
    if (node !== undefined) await bridge.call('ship', { path: node });
    this.pipes = [openSync(pipes[0], 'w'), openSync(pipes[1], 'r')];
    const files = new Channel(this.pipes[1], this.pipes[0], sparkError);
    reaches.add((this.reach = { has: (uri) => this.listed.has(uri), files }));
    return started;
  }
}
