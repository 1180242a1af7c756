import { readFile, rename, rm, writeFile } from 'node:fs/promises';
import { hostname } from 'node:os';
import { resolve } from 'node:path';
import { errorCode, fileError, inputError } from '../errors.js';
import type { AppendedFile } from '../io/appended-file.js';
import { localPath } from '../io/files.js';
import type { KafkaReader } from '../services/kafka-reader.js';
import { Redis } from '../services/redis.js';
import type { LiveRun } from './live.js';
import type { Checkpoint, TopicSettings } from './topic.js';

// Kafka keeps the offsets, but cannot save them in one step with a file's length. So a watcher that writes files
// first notes both here: beside its file, or in Redis.

const FORMAT = 1;
const EXPIRY_SECONDS = String(30 * 86_400);

type Settings = TopicSettings & { redis?: string; redisPrefix: string };

interface Saved {
  readonly format: number;
  readonly group: string;
  readonly topicId: string;
  /** By partition, the next record to read. */
  readonly offsets: Record<string, number>;
  /** By a file's identity, its length. */
  readonly lengths: Record<string, number>;
}

/** Where the note is kept. */
interface Slot {
  read(): Promise<string | null>;
  /** Undefined removes it. */
  write(text: string | undefined): Promise<unknown>;
  close(): void;
}

function besideFile({ name }: AppendedFile): Slot {
  const path = `${localPath(name)}.checkpoint`;
  const named = (error: unknown): Promise<never> => Promise.reject(fileError(path, error));
  return {
    read: () =>
      readFile(path, 'utf8').catch((error) => (errorCode(error) === 'ENOENT' ? null : named(error))),
    write: (text) =>
      (text === undefined
        ? rm(path, { force: true })
        : writeFile(`${path}.part`, text, { flush: true }).then(() => rename(`${path}.part`, path))
      ).catch(named),
    close: () => {},
  };
}

function inRedis({ name }: AppendedFile, job: string, options: Settings, warn: (text: string) => void): Slot {
  const redis = new Redis(options.redis!, options);
  const key = `${options.redisPrefix}:v${FORMAT}:${job}:file:${encodeURIComponent(`${hostname()}:${resolve(name)}`)}`;
  return {
    read: () => redis.warnIfForgetful(warn).then(() => redis.send('GET', key)),
    write: (text) =>
      text === undefined ? redis.send('DEL', key) : redis.send('SET', key, text, 'EX', EXPIRY_SECONDS),
    close: () => redis.close(),
  };
}

async function readSaved(slot: Slot | undefined): Promise<Saved | undefined> {
  const text = (await slot?.read()) ?? 'null';
  let saved: Saved | undefined;
  try {
    saved = (JSON.parse(text) as Saved | null) ?? undefined;
  } catch (error) {
    throw inputError(
      "The checkpoint of the output is damaged. Remove it to go on from Kafka's offsets, which may repeat the last pieces.",
      error,
    );
  }
  if (saved && saved.format !== FORMAT)
    throw inputError(`The checkpoint of the output has format ${saved.format}. Upgrade citytrace.`);
  return saved;
}

/** The checkpoint of a job with no state. Each batch is noted, and then committed to Kafka. */
export function groupOffsets(job: string, run: LiveRun, reader: KafkaReader, settings: Settings): Checkpoint {
  const [files, { group, redis }] = [run.rewindableFiles(), settings];
  const slot =
    files.length === 0
      ? undefined
      : redis === undefined
        ? besideFile(files[0])
        : inRedis(files[0], job, settings, run.warn);
  /** Of each partition that this watcher has ever had. They may be ahead of the group's. */
  let own: Record<string, number> = {};
  let [topicId, committed] = ['', new Map<number, number>()];

  async function note(): Promise<void> {
    for (const file of files) file.sync();
    const lengths = Object.fromEntries(files.map(({ identity, length }) => [identity, length]));
    await slot?.write(
      JSON.stringify({ format: FORMAT, group, topicId, offsets: own, lengths } satisfies Saved),
    );
  }

  return {
    interval: 0,
    async open({ id }) {
      const saved = await readSaved(slot);
      if (saved?.group === group && saved.topicId === id) {
        own = saved.offsets;
        for (const file of files) await file.rewind(saved.lengths[file.identity] ?? Infinity, run.warn);
      }
      topicId = id;
      await note();
    },
    async claim(partitions) {
      committed = await reader.committed([...partitions]);
    },
    resume({ id }) {
      if (id !== topicId) [topicId, own] = [id, {}];
      const furthest = Array.from(
        committed,
        ([number, offset]) => [number, Math.max(offset, own[number] ?? -1)] as const,
      );
      return new Map(furthest.filter(([, offset]) => offset >= 0));
    },
    async save(offsets) {
      if ([...offsets].every(([number, offset]) => offset === committed.get(number))) return;
      // Before anything can fail, as the files already hold these records' rows.
      Object.assign(own, Object.fromEntries(offsets));
      await note();
      await reader.commit(offsets);
      committed = new Map(offsets);
    },
    release: async () => slot?.write(undefined),
    close: () => slot?.close(),
  };
}
