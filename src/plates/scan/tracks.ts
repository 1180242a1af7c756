import { compareBytes } from '../../columns/bytes.js';
import { sequence, sortNearlySorted } from '../../columns/sort.js';
import type { Texts } from '../../columns/texts.js';
import { kernel, type Task } from '../../engine/engine.js';
import { groupRecords, type Groups, KeyedWriter, type PayloadField } from '../../table/keyed.js';
import type { TablePiece } from '../../table/reader.js';
import type { Cells } from '../../table/rows.js';
import { allBytes } from '../../table/workspace.js';
import { comparePlaces, type Sighting } from '../network.js';
import { PlateReader, type ReadPlatesParams, type ReadPlatesResult } from '../reads/plate-reader.js';
import { TrailCollector, type TrailRead } from '../trail.js';

/** Some vehicles' reads. Those of vehicle `v` are `starts[v] .. starts[v + 1]`, in time order. */
export interface Tracks {
  keys: Texts;
  starts: Int32Array;
  times: Float64Array;
  cameras: Int32Array;
  /** Each of these is empty if the input has no such thing. */
  looks: Int32Array;
  xs: Float64Array;
  ys: Float64Array;
}

/** What a record holds besides its time and its camera. */
export interface Carried {
  readonly positions: boolean;
  readonly looks: boolean;
  readonly ids: boolean;
}

export const RECORDS = 'reads';

export const newSighting = (): Sighting => ({ time: NaN, camera: 0, x: NaN, y: NaN, looks: 0 });

export function sightingAt(
  { times, cameras, looks, xs, ys }: Tracks,
  at: number,
  into = newSighting(),
): Sighting {
  into.time = times[at];
  into.camera = cameras[at];
  if (looks.length > 0) into.looks = looks[at];
  if (xs.length > 0) {
    into.x = xs[at];
    into.y = ys[at];
  }
  return into;
}

export function sightingsOf(tracks: Tracks, start: number, end: number): Sighting[] {
  const sightings: Sighting[] = [];
  for (let at = start; at < end; at++) sightings.push(sightingAt(tracks, at));
  return sightings;
}

export const partitionReads = kernel<
  ReadPlatesParams & { partitions: number; carried: Carried; trail?: string },
  ReadPlatesResult & { trail: TrailRead[] },
  TablePiece
>(import.meta.url, 'partitionReads', (params) => (task, piece) => {
  const { carried, partitions } = params;
  const reader = new PlateReader(task, piece, params);
  const payload: PayloadField[] = [
    [reader.times.values, 8],
    [reader.cameras.codes, 4],
  ];
  if (carried.positions) payload.push(...reader.positions.map(({ values }): PayloadField => [values, 8]));
  if (carried.looks) payload.push([reader.looks, 4]);
  // Rows are rejected only here, so they need not take their text along.
  const writer = new KeyedWriter(
    task,
    { ...reader.table, rawShift: 0 },
    reader.keys,
    payload,
    partitions,
    carried.ids ? [reader.ids] : [],
  );
  const trail = params.trail === undefined ? undefined : new TrailCollector(reader, params.trail);
  while (reader.next()) {
    writer.addBatch();
    trail?.addBatch();
  }
  writer.emit(RECORDS);
  return { ...reader.finish(), trail: trail?.reads ?? [] };
});

export interface TrackParams {
  readonly carried: Carried;
  readonly names: readonly string[];
  readonly camerasOfPiece: readonly Int32Array[];
}

function tracksOf(groups: Groups, { carried, camerasOfPiece }: TrackParams): Tracks {
  const { keys, starts, count } = groups;
  const [cameras, looks] = [new Int32Array(count), new Int32Array(carried.looks ? count : 0)];
  const looksAt = carried.positions ? 28 : 12;
  for (const { piece, view, payloads, places } of groups.batches) {
    const numbers = camerasOfPiece[piece];
    for (let i = 0; i < places.length; i++) {
      const code = view.getInt32(payloads[i] + 8, true);
      cameras[places[i]] = code < 0 ? code : numbers[code];
      if (carried.looks) looks[places[i]] = view.getInt32(payloads[i] + looksAt, true);
    }
  }
  const [xs, ys] = [12, 20].map((offset) =>
    carried.positions ? groups.doubles(offset) : new Float64Array(0),
  );
  return { keys, starts, times: groups.doubles(0), cameras, looks, xs, ys };
}

function putInOrder(tracks: Tracks, ids: Cells | undefined, names: readonly string[]): void {
  const { starts, times, cameras, looks, xs, ys } = tracks;
  const [order, bytes, spare] = [sequence(times.length), allBytes(), new Float64Array(times.length)];
  const columns = [times, cameras, looks, xs, ys, ...(ids ? [ids.starts, ids.ends] : [])].filter(
    ({ length }) => length > 0,
  );
  const compare = (a: number, b: number): number =>
    times[a] - times[b] ||
    comparePlaces(names, sightingAt(tracks, a), sightingAt(tracks, b)) ||
    (ids && compareBytes(bytes, ids.starts[a], ids.ends[a], bytes, ids.starts[b], ids.ends[b])) ||
    looks[a] - looks[b] ||
    0;
  for (let vehicle = 0; vehicle + 1 < starts.length; vehicle++) {
    const [start, end] = [starts[vehicle], starts[vehicle + 1]];
    let at = start + 1;
    while (at < end && times[at] > times[at - 1]) at++;
    if (at >= end) continue;
    sortNearlySorted(order, start, end, compare);
    for (at = start; at < end && order[at] === at;) at++;
    for (const column of at < end ? columns : []) {
      for (let i = at; i < end; i++) spare[i] = column[order[i]];
      for (let i = at; i < end; i++) column[i] = spare[i];
    }
  }
}

/** A task's vehicles, in passes. Each pass lies in the workspace, until the next. */
export function* readTracks(task: Task, params: TrackParams): Generator<{ tracks: Tracks; ids?: Cells }> {
  const { positions, looks, ids } = params.carried;
  const payloadBytes = 12 + (positions ? 16 : 0) + (looks ? 4 : 0);
  for (const groups of groupRecords(task, RECORDS, {
    payloadBytes,
    texts: Number(ids),
    listRejects: false,
  })) {
    const pass = { tracks: tracksOf(groups, params), ids: ids ? groups.cells(0) : undefined };
    putInOrder(pass.tracks, pass.ids, params.names);
    yield pass;
  }
}
