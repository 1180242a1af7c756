import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { resolve } from 'node:path';
import { Fenced } from '../../../services/outage.js';
import { Redis } from '../../../services/redis.js';
import type { AppendedFile } from '../../../io/appended-file.js';
import { whyNoId, withoutZeroFraction } from '../../../table/values/ids.js';
import type { Read } from '../conflict-rows.js';
import { cameraAt } from '../network.js';
import { foldKey } from '../read/plate.js';
import type { Settings } from './options.js';
import { Refolder } from './refold.js';
import type { Detector } from './detector.js';
import { type Frame, Partition, type Watcher } from './watcher.js';

// A watcher's state in Redis. `docs/services.md` describes the keys.

const FORMAT = 1;
/** Since the last batch. A running watcher saves one at least every minute. */
const EXPIRY_SECONDS = String(30 * 86_400);
const RENEWAL_MILLISECONDS = 60_000;
const FIELDS_AT_ONCE = 2000;

interface Progress {
  offset: number;
  topicId?: string;
  among?: number;
  frame?: Frame;
  /** The stream's time, whether it is wary of jumps, and the next read's number. */
  clock?: [now: number | null, isWary: boolean, serial: number];
}

type StoredRead = [
  time: number,
  camera: string | number,
  x: number | null,
  y: number | null,
  looks: number,
  id: string,
];

/** One command for every so many items. */
function inParts(head: string[], items: readonly string[]): string[][] {
  const starts = Array.from(
    { length: Math.ceil(items.length / FIELDS_AT_ONCE) },
    (_, part) => part * FIELDS_AT_ONCE,
  );
  return starts.map((start) => [...head, ...items.slice(start, start + FIELDS_AT_ONCE)]);
}

export class RedisState {
  readonly redis: Redis;
  private readonly prefix: string;
  /** What follows the format in every key. */
  private readonly scope: string;
  private hasCheckedFormat = false;
  private readonly token = randomUUID();
  private saved = { at: 0, text: '' };

  /** `scope` tells apart the states of one group. */
  constructor(settings: Settings, ...scope: string[]) {
    this.redis = new Redis(settings.redis!, settings);
    this.prefix = settings.redisPrefix;
    this.scope = ['plates', ...[settings.group, ...scope].map(encodeURIComponent)].join(':');
  }

  key(...parts: (string | number)[]): string {
    return [this.prefix, `v${FORMAT}`, this.scope, ...parts].join(':');
  }

  /** The partitions that have ever been claimed. */
  async known(): Promise<number[]> {
    return (await this.redis.send<string[]>('SMEMBERS', this.key('partitions'))).map(Number);
  }

  /** Takes a partition from whoever had it, and loads its state into the watcher. */
  async claim(watcher: Watcher, number: number): Promise<Partition> {
    await this.checkFormat();
    const [text] = await this.redis
      .sendAll([
        ['SET', this.key(number, 'owner'), this.token, 'EX', EXPIRY_SECONDS],
        ['SADD', this.key('partitions'), String(number)],
        ['EXPIRE', this.key('partitions'), EXPIRY_SECONDS],
        ['GET', this.key(number, 'progress')],
      ])
      .then((replies) => replies.slice(-1));
    const {
      offset = 0,
      topicId,
      among,
      frame,
      clock,
    } = JSON.parse((text as string | null) ?? '{}') as Partial<Progress>;
    const partition = Object.assign(new Partition(number), { offset, topicId, among });
    if (frame && clock) {
      const detector = watcher.startDetector(partition, frame);
      detector.resume(clock[0] ?? -Infinity, clock[1], clock[2]);
      await this.restore(watcher, detector, number);
    }
    partition.activeAt = performance.now();
    watcher.partitions.set(number, partition);
    return partition;
  }

  /** Takes the files back to the last batch. */
  async rewind(files: readonly AppendedFile[], warn?: (text: string) => void): Promise<void> {
    await this.checkFormat();
    for (const file of files) {
      const text = await this.redis.send<string | null>('GET', this.fileKey(file));
      const { identity, length } = JSON.parse(text ?? '{}') as Partial<AppendedFile>;
      if (identity === file.identity) await file.rewind(length!, warn);
    }
    await this.redis.sendAll(this.fileCommands(files));
  }

  /** After a clean end, the files may be anyone's to add to. */
  async release(files: readonly AppendedFile[]): Promise<void> {
    await this.redis.sendAll(files.map((file) => ['DEL', this.fileKey(file)]));
  }

  /** Commands that note the files' lengths, once those bytes are on disk. */
  fileCommands(files: readonly AppendedFile[]): string[][] {
    return files.map((file) => {
      file.sync();
      return [
        'SET',
        this.fileKey(file),
        JSON.stringify({ identity: file.identity, length: file.length }),
        'EX',
        EXPIRY_SECONDS,
      ];
    });
  }

  /** Saves, and adds to a list in the same step. Redis may have done so though its reply was lost: `batch` tells. */
  async saveWithList(watcher: Watcher, key: string, items: readonly string[], batch: string): Promise<void> {
    const last = this.key('batch');
    if (items.length === 0 || (await this.redis.send('GET', last)) === batch) return this.save(watcher);
    return this.save(watcher, [
      ...inParts(['RPUSH', key], items),
      ['EXPIRE', key, EXPIRY_SECONDS],
      ['SET', last, batch, 'EX', EXPIRY_SECONDS],
    ]);
  }

  /** Saves all that has changed, and runs `more`, as one step; or else does nothing, and throws. */
  async save(watcher: Watcher, more: string[][] = []): Promise<void> {
    const partitions = [...watcher.partitions.values()];
    if (partitions.length === 0) return;
    const commands = [...partitions.flatMap((partition) => this.commandsFor(watcher, partition)), ...more];
    const isSmall = commands.every(([name]) => name === 'SET' || name === 'EXPIRE');
    const text = isSmall ? JSON.stringify(commands) : '';
    if (isSmall && text === this.saved.text && performance.now() - this.saved.at < RENEWAL_MILLISECONDS)
      return;

    const owners = partitions.map(({ number }) => this.key(number, 'owner'));
    const [, , tokens] = await this.redis.sendAll([['UNWATCH'], ['WATCH', ...owners], ['MGET', ...owners]]);
    if ((tokens as string[]).some((token) => token !== this.token)) throw new Fenced();
    const replies = await this.redis.sendAll([
      ['MULTI'],
      ...commands,
      ['EXPIRE', this.key('partitions'), EXPIRY_SECONDS],
      ['EXEC'],
    ]);
    if (replies.at(-1) === null) throw new Fenced();
    for (const { detector } of partitions) detector?.clearChanges();
    this.saved = { at: performance.now(), text };
  }

  /** To begin again beside a later version's state would repeat conflicts, and lose others. */
  private async checkFormat(): Promise<void> {
    if (!this.hasCheckedFormat) await this.redis.refuseLaterFormat(this.prefix, FORMAT, `${this.scope}:`);
    this.hasCheckedFormat = true;
  }

  private async restore({ parser }: Watcher, detector: Detector, number: number): Promise<void> {
    const numbers = new Map<string, number | undefined>();
    const numberOf = (name: string): number | undefined => {
      if (!numbers.has(name))
        numbers.set(name, whyNoId(name) ? undefined : parser.numberOf(withoutZeroFraction(name)));
      return numbers.get(name);
    };
    const readOf = ([time, place, x, y, looks, id]: StoredRead): Read => {
      const camera = typeof place === 'number' ? place : (numberOf(place) ?? cameraAt(x ?? 0, y ?? 0));
      return { time, camera, x: x ?? NaN, y: y ?? NaN, looks, id };
    };
    const plates = new Refolder(detector);
    await this.scan(this.key(number, 'plates'), (key, reads: StoredRead[]) =>
      plates.add(key, reads.map(readOf)),
    );
    plates.finish();
    const seen = new Set<string>();
    await this.scan(this.key(number, 'waiting'), (field, [stored, read]: [string, StoredRead]) => {
      // A scan may give a field twice.
      if (seen.size === seen.add(field).size) return;
      const [key, serial] = [foldKey(stored), Number(field)];
      if (key === undefined) detector.changes?.left.push(serial);
      else detector.waiting.add({ ...readOf(read), key, serial, line: NaN });
    });
  }

  private commandsFor(
    { parser }: Watcher,
    { number, offset, topicId, among, frame, detector }: Partition,
  ): string[][] {
    const [plates, waiting] = [this.key(number, 'plates'), this.key(number, 'waiting')];
    const stored = ({ time, camera, x, y, looks, id }: Read): StoredRead => [
      time,
      parser.cameraNames[camera] ?? camera,
      x,
      y,
      looks,
      id,
    ];
    const [kept, forgotten, arrived]: string[][] = [[], [], []];
    for (const key of detector?.changes?.plates ?? []) {
      const reads = detector!.store.load(key);
      if (reads.length === 0) forgotten.push(key);
      else kept.push(key, JSON.stringify(reads.map(stored)));
    }
    for (const [serial, read] of detector?.changes?.arrived ?? [])
      arrived.push(String(serial), JSON.stringify([read.key, stored(read)]));
    const progress: Progress = {
      offset,
      topicId,
      among,
      frame,
      clock: detector && [detector.clock.now, detector.clock.isWary, detector.serial],
    };
    return [
      ...inParts(['HSET', plates], kept),
      ...inParts(['HDEL', plates], forgotten),
      ...inParts(['HSET', waiting], arrived),
      ...inParts(['HDEL', waiting], (detector?.changes?.left ?? []).map(String)),
      ['SET', this.key(number, 'progress'), JSON.stringify(progress), 'EX', EXPIRY_SECONDS],
      ...[plates, waiting, this.key(number, 'owner')].map((key) => ['EXPIRE', key, EXPIRY_SECONDS]),
    ];
  }

  private fileKey({ name }: AppendedFile): string {
    return this.key('file', encodeURIComponent(`${hostname()}:${resolve(name)}`));
  }

  private async scan<Value>(key: string, take: (field: string, value: Value) => void): Promise<void> {
    for (let cursor = '0', items: string[]; ;) {
      [cursor, items] = await this.redis.send<[string, string[]]>(
        'HSCAN',
        key,
        cursor,
        'COUNT',
        String(FIELDS_AT_ONCE),
      );
      for (let at = 0; at < items.length; at += 2) take(items[at], JSON.parse(items[at + 1]) as Value);
      if (cursor === '0') return;
    }
  }
}
