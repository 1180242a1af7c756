import { combine, mix } from '../../../columns/bytes.js';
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

/** The fields of a record. The last read is exact. Earlier ones are short, and relative to it. */
const UNITS = 0;
const KEY_LENGTH = 1;
const COUNT = 2;
const ID_LENGTH = 3;
const TIME = 5;
const CAMERA = 13;
const LOOKS = 17;
const POSITION = 21;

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
  private readonly earlierAt: number;
  private readonly earlierBytes: number;
  private readonly keyAt: number;

  constructor(private readonly hasPositions: boolean) {
    this.earlierAt = POSITION + (hasPositions ? 16 : 0);
    this.earlierBytes = hasPositions ? 20 : 12;
    this.keyAt = this.earlierAt + (HISTORY - 1) * this.earlierBytes;
  }

  /** In time order. Only the last can have its id, which takes as long to make as all the rest. */
  load(key: string, withId = true): Read[] {
    const address = this.addressOf(key);
    if (address === 0) return [];
    const { hasPositions } = this;
    const { bytes, view } = this.chunks[address >> CHUNK_BITS];
    const at = offsetOf(address);
    const idAt = at + this.keyAt + 2 * key.length;
    const last = this.lastAt(view, at);
    if (withId) last.id = bytes.toString('utf8', idAt, idAt + view.getUint16(at + ID_LENGTH, true));
    const reads: Read[] = [];
    for (let i = 1, from = at + this.earlierAt; i < bytes[at + COUNT]; i++, from += this.earlierBytes) {
      reads.push({
        time: last.time + view.getFloat32(from, true),
        camera: view.getInt32(from + 4, true),
        x: hasPositions ? last.x + view.getFloat32(from + 12, true) : NaN,
        y: hasPositions ? last.y + view.getFloat32(from + 16, true) : NaN,
        looks: view.getInt32(from + 8, true),
        id: '',
      });
    }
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
    const { bytes, view } = this.chunks[address >> CHUNK_BITS];
    const at = offsetOf(address);
    const last = this.lastAt(view, at);
    // A character takes three bytes at most.
    const room = UNIT * bytes[at + UNITS] - this.keyAt - 2 * key.length;
    const fits = 3 * read.id.length <= room || Buffer.byteLength(read.id) <= room;
    if (!fits || !(last.time < read.time) || !isOrdinary(last, read)) return false;
    const { earlierBytes, hasPositions } = this;
    const forgotten = Number(bytes[at + COUNT] === HISTORY);
    let to = at + this.earlierAt;
    for (let i = 1 + forgotten; i < bytes[at + COUNT]; i++, to += earlierBytes) {
      const from = to + forgotten * earlierBytes;
      view.setFloat32(to, last.time + view.getFloat32(from, true) - read.time, true);
      view.setInt32(to + 4, view.getInt32(from + 4, true), true);
      view.setInt32(to + 8, view.getInt32(from + 8, true), true);
      if (!hasPositions) continue;
      view.setFloat32(to + 12, last.x + view.getFloat32(from + 12, true) - read.x, true);
      view.setFloat32(to + 16, last.y + view.getFloat32(from + 16, true) - read.y, true);
    }
    this.writeEarlier(view, to, last, read);
    bytes[at + COUNT] += 1 - forgotten;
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
    const { bytes, view } = this.chunks[address >> CHUNK_BITS];
    const at = offsetOf(address);
    bytes[at + COUNT] = reads.length - first;
    this.writeLast(address, key, last);
    for (let i = first, to = at + this.earlierAt; i + 1 < reads.length; i++, to += this.earlierBytes)
      this.writeEarlier(view, to, reads[i], last);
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
      if (chunk && chunk.view.getFloat64(at + TIME, true) < before) {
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
  private lastAt(view: DataView, at: number): Read {
    return {
      time: view.getFloat64(at + TIME, true),
      camera: view.getInt32(at + CAMERA, true),
      x: this.hasPositions ? view.getFloat64(at + POSITION, true) : NaN,
      y: this.hasPositions ? view.getFloat64(at + POSITION + 8, true) : NaN,
      looks: view.getInt32(at + LOOKS, true),
      id: '',
    };
  }

  private writeLast(address: number, key: string, last: Read): void {
    const { bytes, view } = this.chunks[address >> CHUNK_BITS];
    const at = offsetOf(address);
    view.setUint16(
      at + ID_LENGTH,
      last.id === '' ? 0 : bytes.write(last.id, at + this.keyAt + 2 * key.length),
      true,
    );
    view.setFloat64(at + TIME, last.time, true);
    view.setInt32(at + CAMERA, last.camera, true);
    view.setInt32(at + LOOKS, last.looks, true);
    if (this.hasPositions) {
      view.setFloat64(at + POSITION, last.x, true);
      view.setFloat64(at + POSITION + 8, last.y, true);
    }
  }

  private writeEarlier(view: DataView, to: number, read: Read, last: Read): void {
    view.setFloat32(to, read.time - last.time, true);
    view.setInt32(to + 4, read.camera, true);
    view.setInt32(to + 8, read.looks, true);
    if (!this.hasPositions) return;
    view.setFloat32(to + 12, read.x - last.x, true);
    view.setFloat32(to + 16, read.y - last.y, true);
  }

  private slotOf(key: string, hash: number): number {
    const { slots } = this;
    let slot = (hash << 1) & (slots.length - 1);
    while (slots[slot + 1] !== 0 && !(slots[slot] === hash && this.hasKey(slots[slot + 1], key)))
      slot = (slot + 2) & (slots.length - 1);
    return slot;
  }

  private keyOf(address: number): string {
    const { bytes } = this.chunks[address >> CHUNK_BITS];
    const at = offsetOf(address);
    return bytes.toString('utf16le', at + this.keyAt, at + this.keyAt + 2 * bytes[at + KEY_LENGTH]);
  }

  private hasKey(address: number, key: string): boolean {
    const { view } = this.chunks[address >> CHUNK_BITS];
    const at = offsetOf(address);
    if (view.getUint8(at + KEY_LENGTH) !== key.length) return false;
    for (let i = 0; i < key.length; i++)
      if (view.getUint16(at + this.keyAt + 2 * i, true) !== key.charCodeAt(i)) return false;
    return true;
  }

  /** The key's record, with room for so many units. */
  private place(key: string, units: number): number {
    if (8 * this.count >= 3 * this.slots.length) this.grow();
    const hash = key === this.loadedKey ? this.loadedHash : hashOf(key);
    const slot = this.slotOf(key, hash);
    const old = this.slots[slot + 1];
    if (old !== 0 && this.chunks[old >> CHUNK_BITS].bytes[offsetOf(old) + UNITS] >= units) return old;
    if (old === 0) this.count++;
    else this.release(old);
    const address = this.allocate(units);
    const { view } = this.chunks[address >> CHUNK_BITS];
    const at = offsetOf(address);
    view.setUint8(at + UNITS, units);
    view.setUint8(at + KEY_LENGTH, key.length);
    for (let i = 0; i < key.length; i++) view.setUint16(at + this.keyAt + 2 * i, key.charCodeAt(i), true);
    this.slots[slot] = hash;
    return (this.slots[slot + 1] = address);
  }

  private allocate(units: number): number {
    const reused = this.free[units];
    if (reused !== 0) {
      this.free[units] = this.chunks[reused >> CHUNK_BITS].view.getInt32(offsetOf(reused) + TIME, true);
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
    const { bytes, view } = this.chunks[address >> CHUNK_BITS];
    const units = bytes[offsetOf(address) + UNITS];
    view.setInt32(offsetOf(address) + TIME, this.free[units], true);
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

  private grow(): void {
    const old = this.slots;
    const slots = (this.slots = new Int32Array(2 * old.length));
    for (let from = 0; from < old.length; from += 2) {
      if (old[from + 1] === 0) continue;
      let slot = (old[from] << 1) & (slots.length - 1);
      while (slots[slot + 1] !== 0) slot = (slot + 2) & (slots.length - 1);
      slots[slot] = old[from];
      slots[slot + 1] = old[from + 1];
    }
  }
}

const offsetOf = (address: number): number => UNIT * (address & (2 ** CHUNK_BITS - 1));
