import { DAY } from '../../../columns/time/units.js';
import type { RowEncoder } from '../../../formats/encode/encoder.js';
import type { Tally } from '../../../table/rejects.js';
import { ConflictWriter, type Read } from '../conflict-rows.js';
import { isRepeat, type Network, type Sighting } from '../network.js';
import { hasNoType, KEY_SEPARATOR } from '../read/plate.js';
import { explanationOf, fitAmong } from '../verdicts/lookalikes.js';
import { REPEATED_HOUR_NOTE, type RepeatedHours } from '../clocks/repeated-hours.js';
import { type Verdict, weigh } from '../verdicts/verdict.js';
import type { CameraWatch } from './camera-watch.js';
import { Horizon } from './horizon.js';
import { isAbout, PlateStore } from './plate-store.js';
import { StreamClock } from './stream-clock.js';
import { type KeyedRead, WaitingRoom } from './waiting-room.js';

export interface DetectorSetup {
  readonly network: Network;
  /** It grows as reads name new cameras. */
  readonly cameraNames: readonly string[];
  readonly cameras: CameraWatch;
  readonly repeatedHours: RepeatedHours;
  readonly notesChanges: boolean;
  readonly hasPositions: boolean;
  readonly lateness: number;
  /** Where conflicts are written, and counted. */
  readonly row: RowEncoder;
  readonly counts: Tally;
  readonly notes: string[];
  readonly reject: (read: KeyedRead, reason: string) => void;
}

/** What has happened since the state was last saved. */
interface Changes {
  /** By number, the reads that have come and still wait. */
  readonly arrived: Map<number, KeyedRead>;
  /** The numbers of earlier ones that wait no more. */
  readonly left: number[];
  readonly plates: Set<string>;
}

const SYMBOLS = '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ';
/** Each read looks at so many slots for plates to forget, which goes round the table faster than it can fill. */
const EXPIRY_STEPS = 6;

const WIDENED =
  'A read came from far outside the area seen until then, so its conflicts with plates that had been forgotten may be missing. ' +
  '--cameras gives the whole area beforehand.';

/** Finds the conflicts of one stream, as its reads arrive. */
export class Detector {
  readonly store: PlateStore;
  readonly clock: StreamClock;
  readonly waiting: WaitingRoom;
  /** The number of the next read. */
  serial = 0;
  changes?: Changes;
  private readonly horizon: Horizon;
  private readonly rows: ConflictWriter;
  /** Reads so far ahead that they may be wrongly dated. */
  private readonly doubted: KeyedRead[] = [];
  private hasForgotten = false;

  constructor(private readonly setup: DetectorSetup) {
    this.store = new PlateStore(setup.hasPositions);
    this.clock = new StreamClock(setup.lateness);
    this.waiting = new WaitingRoom(setup.cameraNames);
    this.horizon = new Horizon(setup.network, setup.hasPositions);
    this.rows = new ConflictWriter(setup.row, setup.network, setup.cameraNames);
    this.clearChanges();
  }

  clearChanges(): void {
    if (this.setup.notesChanges) this.changes = { arrived: new Map(), left: [], plates: new Set() };
  }

  resume(now: number, isWary: boolean, serial: number): void {
    [this.clock.now, this.clock.isWary, this.serial] = [now, isWary, serial];
  }

  restorePlate(key: string, reads: Read[]): void {
    this.horizon.widenFor(reads[reads.length - 1]);
    this.store.save(key, reads);
  }

  add(read: KeyedRead): void {
    const { clock, doubted, waiting, setup, changes } = this;
    read.serial = this.serial++;
    changes?.arrived.set(read.serial, read);
    if (this.horizon.widenFor(read) && this.hasForgotten && !setup.notes.includes(WIDENED))
      setup.notes.push(WIDENED);
    if (clock.observe(read.time)) setup.counts.late++;
    if (clock.isInDoubt) return void doubted.push(read);
    if (doubted.length > 0) this.settleDoubts();
    waiting.add(read);
    waiting.release(clock.now - setup.lateness, this.check);
    if (this.store.expire(clock.now - setup.lateness - this.horizon.time, EXPIRY_STEPS, changes?.plates) > 0)
      this.hasForgotten = true;
  }

  /** Checks the waiting reads as if the stream had run on for so long. */
  flush(quiet = Infinity): void {
    const { clock, doubted, waiting, setup } = this;
    if (quiet < setup.lateness) return waiting.release(clock.now - setup.lateness + quiet, this.check);
    for (const read of doubted.splice(0)) waiting.add(read);
    waiting.release(Infinity, this.check);
  }

  /** A read from the far future conflicts with nothing, and must not stay its plate's last for ever. */
  private settleDoubts(): void {
    for (const read of this.doubted.splice(0)) {
      if (read.time - this.clock.now <= DAY || this.clock.hasJumped) this.waiting.add(read);
      else {
        this.setup.counts.ahead++;
        this.noteLeft(read);
      }
    }
  }

  private noteLeft({ serial }: KeyedRead): void {
    if (this.changes?.arrived.delete(serial) === false) this.changes.left.push(serial);
  }

  /**
   * The vehicle of a read whose own key is not in the store. Reads with no type are those of the plate's only
   * vehicle, which takes the first type that comes. Undefined if the read could be of several.
   */
  private vehicleAmong(others: readonly string[], key: string): string | undefined {
    const { store } = this;
    if (hasNoType(key)) return others.length === 1 ? others[0] : undefined;
    if (hasNoType(others[0])) {
      store.save(key, store.take(others[0]));
      this.changes?.plates.add(others[0]);
    }
    return key;
  }

  private readonly isDrivable = (from: Read, to: Read): boolean => !this.setup.network.conflicts(from, to);

  private readonly check = (read: KeyedRead): void => {
    const { store, setup } = this;
    this.noteLeft(read);
    if (store.extend(read.key, read, this.isDrivable)) {
      this.changes?.plates.add(read.key);
      return setup.cameras.noteRead(read.camera);
    }
    let key: string | undefined = read.key;
    let reads = store.load(key, false);
    const namesakes = reads.length === 0 && store.namesakesOf(key);
    if (namesakes && namesakes.length > 0) {
      if ((key = this.vehicleAmong(namesakes, key)) === undefined)
        return setup.reject(read, 'ambiguous_type');
      reads = store.load(key, false);
    }
    const last = reads.at(-1);
    this.changes?.plates.add(key);
    let at = reads.length;
    while (at > 0 && reads[at - 1].time > read.time) at--;
    if (last && (at === reads.length ? isRepeat(last, read) : reads.some((other) => isAbout(other, read))))
      return setup.reject(read, 'duplicate');
    setup.cameras.noteRead(read.camera);
    if (at === reads.length) reads.push(read);
    else reads.splice(at, 0, read);
    if (last) {
      const from = last.time > read.time ? read : last;
      const to = from === read ? last : read;
      const conflicts = setup.network.conflicts(from, to);
      if (conflicts || to === last) last.id = store.load(key).at(-1)!.id;
      if (conflicts) this.report(key, reads, from, to);
    }
    store.save(key, reads);
  };

  private report(key: string, reads: Read[], from: Read, to: Read): void {
    const { counts, repeatedHours, notes } = this.setup;
    this.setup.cameras.noteConflict(key, from.camera, to.camera);
    const byClocks = repeatedHours.mayExplain(from, to);
    if (byClocks && !notes.includes(REPEATED_HOUR_NOTE)) notes.push(REPEATED_HOUR_NOTE);
    const verdict = byClocks
      ? 'unclear'
      : this.verdictOn(key, [...reads.slice(0, reads.indexOf(from) + 1), to]);
    this.rows.write(key, from, to, verdict);
    counts.conflicts++;
    counts[verdict]++;
  }

  /** On the last two of the reads. Look-alikes are sought only where they could change it. */
  private verdictOn(key: string, reads: Read[]): Verdict {
    const { network, cameras } = this.setup;
    const isFaulty = ({ camera }: Sighting): boolean => cameras.isFaulty(camera);
    const verdict = weigh(network, reads, reads.length - 1, { isFaulty, rivalsOf: () => [] });
    if (verdict === 'camera' || verdict === 'misread') return verdict;
    const rivals = this.lookalikesOf(key);
    const rivalsOf = (read: Sighting): number[] =>
      [...rivals.keys()].filter(
        (at) => explanationOf(network, read, fitAmong(network, read, reads), rivals[at]) === 'likely',
      );
    return weigh(network, reads, reads.length - 1, { isFaulty, rivalsOf });
  }

  /** The reads of the active plates that have one other character. */
  private lookalikesOf(key: string): Read[][] {
    const rivals: Read[][] = [];
    for (let at = 0; at < key.indexOf(KEY_SEPARATOR); at++) {
      for (const symbol of SYMBOLS.includes(key[at]) ? SYMBOLS.replace(key[at], '') : '') {
        const reads = this.store.load(key.slice(0, at) + symbol + key.slice(at + 1), false);
        if (reads.length > 1) rivals.push(reads);
      }
    }
    return rivals;
  }
}
