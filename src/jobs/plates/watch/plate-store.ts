import { combine, mix } from '../../../columns/bytes.js';
import { record, type RecordLayout } from '../../../columns/record.js';
import { doubledSlots } from '../../../columns/texts.js';
import { SECOND } from '../../../columns/time/units.js';
import type { Read } from '../conflict-rows.js';
import { KEY_SEPARATOR, SEPARATOR_CODE } from '../read/plate.js';

// The last reads of each active plate, in bytes of our own. As objects they would take five times the
// memory, and the collector would stall on them.

/** So many reads of a plate are kept: enough to see two journeys. */
export const HISTORY = 4;

/** Records are whole units long, and their addresses count in units. */
const UNIT = 16;
const CHUNK_BITS = 16;
const LEAST_SLOTS = 2 ** 10;

/** A record is this head, the last read, the earlier ones, the key in UTF-16, and the last read's id. */
const HEAD = record({ units: 'uint8', keyLength: 'uint8', count: 'uint8', idBytes: 'uint16' });
/** What remains of a record that is free. */
const FREE = record({ units: 'uint8', next: 'int32' });

type ReadLayout = RecordLayout<'time' | 'camera' | 'looks' | 'x' | 'y'>;

function readLayout(number: 'float32' | 'float64', hasPositions: boolean): ReadLayout {
  const coordinate = hasPositions && number;
  return record({ time: number, camera: 'int32', looks: 'int32', x: coordinate, y: coordinate });
}

/** Of the plate alone, so that all its types lie in one run of slots. */
function hashOf(key: string): number {
  let hash = 0;
  for (let at = 0, code; at < key.length && (code = key.charCodeAt(at)) !== SEPARATOR_CODE; at++)
    hash = combine(hash, code);
  return mix(hash);
}

/** Whether a read repeats a stored one, whose time may not be exact. */
export const isAbout = (a: Read, b: Read): boolean =>
  a.camera === b.camera && Math.abs(a.time - b.time) < SECOND / 10;

export class PlateStore {
  count = 0;
  /** Open addressing. A slot is two numbers: the hash, and the address or 0. */
  private slots = new Int32Array(2 * LEAST_SLOTS);
  private readonly chunks: { bytes: Buffer; view: DataView }[] = [];
  private top = 1;
  /** By size, the first free record. Each holds the address of the next. */
  private readonly free = new Int32Array(256);
  private hand = 0;
  /** A key is loaded and then saved, so its hash is kept in between. */
  private loadedKey = '';
  private loadedHash = hashOf('');
  /** The last read is exact. Earlier ones are short, and relative to it. */
  private readonly last: ReadLayout;
  private readonly earlier: ReadLayout;
  private readonly earlierAt: number;
  private readonly keyAt: number;

  constructor(hasPositions: boolean) {
    this.last = readLayout('float64', hasPositions);
    this.earlier = readLayout('float32', hasPositions);
    this.earlierAt = HEAD.bytes + this.last.bytes;
    this.keyAt = this.earlierAt + (HISTORY - 1) * this.earlier.bytes;
  }

  /** In time order. Only the last can have its id, which takes as long to make as all the rest. */
  load(key: string, withId = true): Read[] {
    const address = this.addressOf(key);
    if (address === 0) return [];
    const { bytes, view } = this.chunks[address >> CHUNK_BITS];
    const at = offsetOf(address);
    const idAt = at + this.keyAt + 2 * key.length;
    const last = this.readLast(view, at);
    if (withId) last.id = bytes.toString('utf8', idAt, idAt + HEAD.idBytes.get(view, at));
    const reads: Read[] = [];
    for (let i = 0; i + 1 < HEAD.count.get(view, at); i++) reads.push(this.readEarlier(view, at, i, last));
    reads.push(last);
    return reads;
  }

  /**
   * The short way for most reads: adds one to a known key's history in place, if it comes after the last and
   * `isOrdinary` says so of the two. Otherwise it changes nothing, and returns false.
   */
  extend(key: string, read: Read, isOrdinary: (last: Read, read: Read) => boolean): boolean {
    const address = this.addressOf(key);
    if (address === 0) return false;
    const { view } = this.chunks[address >> CHUNK_BITS];
    const at = offsetOf(address);
    const last = this.readLast(view, at);
    // A character takes three bytes at most.
    const room = UNIT * HEAD.units.get(view, at) - this.keyAt - 2 * key.length;
    const fits = 3 * read.id.length <= room || Buffer.byteLength(read.id) <= room;
    if (!fits || !(last.time < read.time) || !isOrdinary(last, read)) return false;
    const forgotten = Number(HEAD.count.get(view, at) === HISTORY);
    const kept = HEAD.count.get(view, at) - forgotten;
    for (let i = 0; i + 1 < kept; i++)
      this.writeEarlier(view, at, i, this.readEarlier(view, at, i + forgotten, last), read);
    this.writeEarlier(view, at, kept - 1, last, read);
    HEAD.count.set(view, at, kept + 1);
    this.writeLast(address, key, read);
    return true;
  }

  /** Keeps the last `HISTORY` of them. */
  save(key: string, reads: readonly Read[]): void {
    const last = reads[reads.length - 1];
    const first = Math.max(0, reads.length - HISTORY);
    const address = this.place(
      key,
      Math.ceil((this.keyAt + 2 * key.length + (last.id === '' ? 0 : Buffer.byteLength(last.id))) / UNIT),
    );
    const { view } = this.chunks[address >> CHUNK_BITS];
    const at = offsetOf(address);
    HEAD.count.set(view, at, reads.length - first);
    this.writeLast(address, key, last);
    for (let i = first; i + 1 < reads.length; i++) this.writeEarlier(view, at, i - first, reads[i], last);
  }

  /** The keys of the other vehicles with this one's plate. */
  namesakesOf(key: string): string[] {
    const { slots } = this;
    const hash = hashOf(key);
    const keys: string[] = [];
    for (
      let slot = (hash << 1) & (slots.length - 1);
      slots[slot + 1] !== 0;
      slot = (slot + 2) & (slots.length - 1)
    ) {
      if (slots[slot] !== hash || this.hasKey(slots[slot + 1], key)) continue;
      const other = this.keyOf(slots[slot + 1]);
      if (other.startsWith(key.slice(0, key.indexOf(KEY_SEPARATOR) + 1))) keys.push(other);
    }
    return keys;
  }

  /** Forgets a key that it holds, and gives its reads. */
  take(key: string): Read[] {
    const reads = this.load(key);
    this.remove(this.slotOf(key, hashOf(key)));
    return reads;
  }

  /** Looks at the next few slots, and forgets the plates last read before a time. Returns how many. */
  expire(before: number, steps: number, forgotten?: Set<string>): number {
    const { slots, count } = this;
    for (let step = 0; step < steps; step++) {
      const slot = (this.hand &= slots.length - 1);
      const address = slots[slot + 1];
      const chunk = address === 0 ? undefined : this.chunks[address >> CHUNK_BITS];
      const at = offsetOf(address);
      if (chunk && this.last.time.get(chunk.view, at + HEAD.bytes) < before) {
        forgotten?.add(this.keyOf(address));
        this.remove(slot);
      } else this.hand += 2;
    }
    return count - this.count;
  }

  private addressOf(key: string): number {
    if (key !== this.loadedKey) this.loadedHash = hashOf((this.loadedKey = key));
    return this.slots[this.slotOf(key, this.loadedHash) + 1];
  }

  /** Without its id. */
  private readLast(view: DataView, start: number): Read {
    const { time, camera, x, y, looks } = this.last;
    const at = start + HEAD.bytes;
    return {
      time: time.get(view, at),
      camera: camera.get(view, at),
      x: x.get(view, at),
      y: y.get(view, at),
      looks: looks.get(view, at),
      id: '',
    };
  }

  private writeLast(address: number, key: string, last: Read): void {
    const { bytes, view } = this.chunks[address >> CHUNK_BITS];
    const start = offsetOf(address);
    HEAD.idBytes.set(
      view,
      start,
      last.id === '' ? 0 : bytes.write(last.id, start + this.keyAt + 2 * key.length),
    );
    const { time, camera, x, y, looks } = this.last;
    const at = start + HEAD.bytes;
    time.set(view, at, last.time);
    camera.set(view, at, last.camera);
    x.set(view, at, last.x);
    y.set(view, at, last.y);
    looks.set(view, at, last.looks);
  }

  private readEarlier(view: DataView, start: number, number: number, last: Read): Read {
    const { time, camera, x, y, looks, bytes } = this.earlier;
    const at = start + this.earlierAt + number * bytes;
    return {
      time: last.time + time.get(view, at),
      camera: camera.get(view, at),
      x: last.x + x.get(view, at),
      y: last.y + y.get(view, at),
      looks: looks.get(view, at),
      id: '',
    };
  }

  private writeEarlier(view: DataView, start: number, number: number, read: Read, last: Read): void {
    const { time, camera, x, y, looks, bytes } = this.earlier;
    const at = start + this.earlierAt + number * bytes;
    time.set(view, at, read.time - last.time);
    camera.set(view, at, read.camera);
    x.set(view, at, read.x - last.x);
    y.set(view, at, read.y - last.y);
    looks.set(view, at, read.looks);
  }

  private slotOf(key: string, hash: number): number {
    const { slots } = this;
    let slot = (hash << 1) & (slots.length - 1);
    while (slots[slot + 1] !== 0 && !(slots[slot] === hash && this.hasKey(slots[slot + 1], key)))
      slot = (slot + 2) & (slots.length - 1);
    return slot;
  }

  private keyOf(address: number): string {
    const { bytes, view } = this.chunks[address >> CHUNK_BITS];
    const at = offsetOf(address);
    return bytes.toString('utf16le', at + this.keyAt, at + this.keyAt + 2 * HEAD.keyLength.get(view, at));
  }

  private hasKey(address: number, key: string): boolean {
    const { view } = this.chunks[address >> CHUNK_BITS];
    const at = offsetOf(address);
    if (HEAD.keyLength.get(view, at) !== key.length) return false;
    for (let i = 0; i < key.length; i++)
      if (view.getUint16(at + this.keyAt + 2 * i, true) !== key.charCodeAt(i)) return false;
    return true;
  }

  /** The key's record, with room for so many units. */
  private place(key: string, units: number): number {
    if (8 * this.count >= 3 * this.slots.length) this.slots = doubledSlots(this.slots);
    const hash = key === this.loadedKey ? this.loadedHash : hashOf(key);
    const slot = this.slotOf(key, hash);
    const old = this.slots[slot + 1];
    if (old !== 0 && HEAD.units.get(this.chunks[old >> CHUNK_BITS].view, offsetOf(old)) >= units) return old;
    if (old === 0) this.count++;
    else this.release(old);
    const address = this.allocate(units);
    const { view } = this.chunks[address >> CHUNK_BITS];
    const at = offsetOf(address);
    HEAD.units.set(view, at, units);
    HEAD.keyLength.set(view, at, key.length);
    for (let i = 0; i < key.length; i++) view.setUint16(at + this.keyAt + 2 * i, key.charCodeAt(i), true);
    this.slots[slot] = hash;
    return (this.slots[slot + 1] = address);
  }

  private allocate(units: number): number {
    const reused = this.free[units];
    if (reused !== 0) {
      this.free[units] = FREE.next.get(this.chunks[reused >> CHUNK_BITS].view, offsetOf(reused));
      return reused;
    }
    if (this.top + units > this.chunks.length << CHUNK_BITS) {
      this.top = Math.max(1, this.chunks.length << CHUNK_BITS);
      const bytes = Buffer.alloc(UNIT << CHUNK_BITS);
      this.chunks.push({ bytes, view: new DataView(bytes.buffer) });
    }
    return (this.top += units) - units;
  }

  private release(address: number): void {
    const { view } = this.chunks[address >> CHUNK_BITS];
    const units = HEAD.units.get(view, offsetOf(address));
    FREE.next.set(view, offsetOf(address), this.free[units]);
    this.free[units] = address;
  }

  /** Moves later slots back into the hole, so that no search stops short of them. */
  private remove(hole: number): void {
    const { slots } = this;
    const mask = slots.length - 1;
    this.release(slots[hole + 1]);
    for (let slot = (hole + 2) & mask; slots[slot + 1] !== 0; slot = (slot + 2) & mask) {
      if (((slot - (slots[slot] << 1)) & mask) < ((slot - hole) & mask)) continue;
      slots[hole] = slots[slot];
      slots[hole + 1] = slots[slot + 1];
      hole = slot;
    }
    slots[hole + 1] = 0;
    this.count--;
  }
}

const offsetOf = (address: number): number => UNIT * (address & (2 ** CHUNK_BITS - 1));
