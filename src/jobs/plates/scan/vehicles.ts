import { compareBytes } from '../../../columns/bytes.js';
import { IntList } from '../../../columns/lists.js';
import { sequence, sortNearlySorted } from '../../../columns/sort.js';
import { TextList, Texts } from '../../../columns/texts.js';
import type { Task } from '../../../engine/engine.js';
import { groupRecords, type Groups } from '../../../table/keyed.js';
import type { RejectLog } from '../../../table/rejects.js';
import type { Cells } from '../../../columns/rows.js';
import { allBytes, newInts } from '../../../columns/workspace.js';
import { comparePlaces, isRepeat } from '../network.js';
import { KEY_SEPARATOR, MAX_TYPES, TYPE_BITS } from '../read/plate.js';
import { type Carried, readRecord, RECORDS } from './records.js';
import { newSighting, sightingAt, type Tracks } from './tracks.js';

// Makes the tracks of vehicles from the records of plates: by type, in time order, and without repeats.

export interface TrackParams {
  readonly carried: Carried;
  readonly listRejects: boolean;
  readonly names: readonly string[];
  readonly camerasOfPiece: readonly Int32Array[];
  readonly types: readonly string[];
  readonly typesOfPiece: readonly Int32Array[];
}

const NO_TYPE = 0;

/** A record's columns. Until its reads are sorted and sifted, the tracks are those of plates. */
interface Columns {
  readonly tracks: Tracks;
  readonly types: Int32Array;
  readonly ids?: Cells;
}

/** Leaves the cameras in the words. */
function takeTypes(words: Int32Array): Int32Array {
  const types = newInts(words.length);
  for (let at = 0; at < words.length; at++) {
    types[at] = words[at] & (MAX_TYPES - 1);
    words[at] >>= TYPE_BITS;
  }
  return types;
}

function columnsOf(groups: Groups, { carried, camerasOfPiece, typesOfPiece }: TrackParams): Columns {
  const { keys, starts, count } = groups;
  const [cameras, looks] = [new Int32Array(count), new Int32Array(carried.looks ? count : 0)];
  const read = readRecord(carried);
  for (const { piece, view, payloads, places } of groups.batches) {
    const [numbers, typeNumbers] = [camerasOfPiece[piece], typesOfPiece[piece]];
    for (let i = 0; i < places.length; i++) {
      const word = read.codes.get(view, payloads[i]);
      const code = word >> TYPE_BITS;
      // They stay in one word until all are in place, since each scattered write misses the cache.
      cameras[places[i]] =
        ((code < 0 ? code : numbers[code]) << TYPE_BITS) | typeNumbers[word & (MAX_TYPES - 1)];
      if (carried.looks) looks[places[i]] = read.looks.get(view, payloads[i]);
    }
  }
  const types = takeTypes(cameras);
  const [xs, ys] = [read.x, read.y].map((field) =>
    carried.positions ? groups.doubles(field) : new Float64Array(0),
  );
  const tracks = { keys, starts, times: groups.doubles(read.time), cameras, looks, xs, ys };
  return { tracks, types, ids: carried.ids ? groups.cells(0) : undefined };
}

/** Gives a plate's only type to its reads that have none. False if it has several. */
function shareType(types: Int32Array, start: number, end: number): boolean {
  let only = types[start];
  let differ = false;
  for (let at = start + 1; at < end; at++) {
    if (types[at] === only) continue;
    if (only === NO_TYPE) only = types[at];
    else if (types[at] !== NO_TYPE) return false;
    differ = true;
  }
  if (differ) types.fill(only, start, end);
  return true;
}

/** Sorts the reads of one plate at a time, and takes out those that are rejected. */
class ReadSorter {
  /** The record that each read came from. */
  private readonly order: Int32Array;
  private readonly spare: Float64Array;
  private readonly lists: (Int32Array | Float64Array)[];
  private readonly compare: (a: number, b: number) => number;
  /** The places of the rejected reads, in order. */
  readonly dropped = new IntList();
  private readonly pair = [newSighting(), newSighting()];

  constructor(
    private readonly columns: Columns,
    names: readonly string[],
    private readonly reject: (record: number, reason: string) => void,
  ) {
    const { tracks, types, ids } = columns;
    const { times, cameras, looks, xs, ys } = tracks;
    const [bytes, [first, second]] = [allBytes(), this.pair];
    [this.order, this.spare] = [sequence(times.length), new Float64Array(times.length)];
    this.lists = [times, cameras, looks, xs, ys, ...(ids ? [ids.starts, ids.ends] : [])].filter(
      ({ length }) => length > 0,
    );
    this.compare = (a, b) =>
      types[a] - types[b] ||
      times[a] - times[b] ||
      comparePlaces(names, sightingAt(tracks, a, first), sightingAt(tracks, b, second)) ||
      (ids && compareBytes(bytes, ids.starts[a], ids.ends[a], bytes, ids.starts[b], ids.ends[b])) ||
      looks[a] - looks[b] ||
      0;
  }

  /** Afterwards `typeAt` gives the type of each. */
  sort(start: number, end: number): void {
    const { order, spare } = this;
    sortNearlySorted(order, start, end, this.compare);
    let at = start;
    while (at < end && order[at] === at) at++;
    for (const list of at < end ? this.lists : []) {
      for (let i = at; i < end; i++) spare[i] = list[order[i]];
      for (let i = at; i < end; i++) list[i] = spare[i];
    }
  }

  typeAt(at: number): number {
    return this.columns.types[this.order[at]];
  }

  drop(at: number, reason: string): void {
    this.dropped.push(at);
    this.reject(this.order[at], reason);
  }

  dropRepeats(start: number, end: number): void {
    const { tracks } = this.columns;
    const { times } = tracks;
    const [first, second] = this.pair;
    for (let at = start + 1; at < end; at++) {
      if (
        times[at] === times[at - 1] &&
        isRepeat(sightingAt(tracks, at - 1, first), sightingAt(tracks, at, second))
      )
        this.drop(at, 'duplicate');
    }
  }

  /** Moves the kept reads together. */
  closeGaps(): void {
    const dropped = this.dropped.contents();
    for (const list of this.lists)
      dropped.forEach((at, before) => list.copyWithin(at - before, at + 1, dropped.at(before + 1)));
  }
}

function vehiclesOf(columns: Columns, sorter: ReadSorter, keyEnds: Texts): Tracks {
  const { tracks, types } = columns;
  const { keys: plates, times } = tracks;
  const [keys, starts] = [new TextList(), IntList.of(0)];
  const addVehicle = (plate: number, type: number, end: number): void => {
    keys.buffer.append(plates.view, plates.starts[plate], plates.starts[plate + 1]);
    keys.addFrom(keyEnds, type);
    starts.push(end - sorter.dropped.length);
  };
  for (let plate = 0; plate < plates.count; plate++) {
    const start = tracks.starts[plate];
    const end = tracks.starts[plate + 1];
    if (shareType(types, start, end)) {
      let at = start + 1;
      while (at < end && times[at] > times[at - 1]) at++;
      if (at < end) {
        sorter.sort(start, end);
        sorter.dropRepeats(start, end);
      }
      addVehicle(plate, types[start], end);
      continue;
    }
    sorter.sort(start, end);
    let from = start;
    // Given to the wrong vehicle, such a read would make a false conflict.
    while (sorter.typeAt(from) === NO_TYPE) sorter.drop(from++, 'ambiguous_type');
    for (let to = from; from < end; from = to) {
      while (to < end && sorter.typeAt(to) === sorter.typeAt(from)) to++;
      sorter.dropRepeats(from, to);
      addVehicle(plate, sorter.typeAt(from), to);
    }
  }
  sorter.closeGaps();
  const count = times.length - sorter.dropped.length;
  return {
    keys: keys.texts(),
    starts: starts.contents(),
    times: times.subarray(0, count),
    cameras: tracks.cameras.subarray(0, count),
    looks: tracks.looks.subarray(0, count),
    xs: tracks.xs.subarray(0, count),
    ys: tracks.ys.subarray(0, count),
  };
}

/** A task's vehicles, in passes. Each pass lies in the workspace, until the next. */
export function* readTracks(
  task: Task,
  params: TrackParams,
  rejects: RejectLog,
): Generator<{ tracks: Tracks; ids?: Cells }> {
  const { carried, listRejects, names } = params;
  const shape = { payload: readRecord(carried), texts: Number(carried.ids), listRejects };
  const keyEnds = Texts.from(params.types.map((type) => KEY_SEPARATOR + type));
  for (const groups of groupRecords(task, RECORDS, shape)) {
    const columns = columnsOf(groups, params);
    const sorter = new ReadSorter(columns, names, (record, reason) => groups.reject(rejects, record, reason));
    yield { tracks: vehiclesOf(columns, sorter, keyEnds), ids: columns.ids };
  }
}
