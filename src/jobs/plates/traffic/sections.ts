import { ByteBuffer, mix, viewOf } from '../../../columns/bytes.js';
import { record } from '../../../columns/record.js';
import { sum } from '../../../columns/sort.js';
import { Texts } from '../../../columns/texts.js';
import { HOUR, SECOND } from '../../../columns/time/units.js';
import { columnsOf, settle } from '../../../command/spec.js';
import { kernel } from '../../../engine/engine.js';
import type { RowFormat } from '../../../formats/encode/encoder.js';
import { SortedWriter } from '../../../formats/encode/sorted.js';
import type { Result } from '../../../run/options.js';
import { runJob } from '../../../run/run.js';
import { partitionCount } from '../../../table/keyed.js';
import { RejectLog, type Tally } from '../../../table/rejects.js';
import type { Input } from '../../../table/spec.js';
import { plural } from '../../../wording.js';
import { MAX_CAMERAS, Network, type NetworkParams } from '../network.js';
import { parseRule } from '../options.js';
import { openReads, scanReads } from '../read/open.js';
import { carriedBy, partitionReads, RECORDS } from '../scan/records.js';
import { newSighting, sightingAt } from '../scan/tracks.js';
import { readTracks, type TrackParams } from '../scan/vehicles.js';
import { PLATES_SECTIONS, type PlatesSectionsOptions } from '../specs.js';

export interface Section {
  from: string;
  to: string;
  min_seconds: number;
}

/** One for each vehicle and pair of cameras: the vehicle's least time, and any car's or 0. */
const PASSAGE = record({ pair: 'float64', time: 'float64', possible: 'float64' });

/** A car that takes longer has stopped on the way. */
const LONGEST_DRIVE = 2 * HOUR;
/** Through traffic shows as this share of the plates taking between some time and twice that. */
const BULK_SHARE = 0.6;
/** The fast drivers trail off from the bulk in steps of no less than this factor. It is also the allowance below them. */
const STEP = 0.85;

/** The fastest honest time, from each plate's least, in order. Undefined if they do not agree on one. */
function fastestHonest(times: Float64Array, minPlates: number): number | undefined {
  let [first, most] = [0, 0];
  for (let from = 0, to = 0; from < times.length; from++) {
    while (to < times.length && times[to] <= 2 * times[from]) to++;
    if (to - from > most) [first, most] = [from, to - from];
  }
  if (most < Math.max(minPlates, BULK_SHARE * times.length)) return undefined;
  // Clones and misreads are spread thinly over all times, so they are cut off by a gap, or by the floor.
  const typical = times[first + (most >> 1)];
  let fastest = first + Math.floor(most / 4);
  while (fastest > 0 && times[fastest - 1] >= Math.max(typical / 3, STEP * times[fastest])) fastest--;
  return STEP * times[fastest];
}

export const listPassages = kernel<TrackParams & NetworkParams & { partitions: number }, { rejected: Tally }>(
  import.meta.url,
  'listPassages',
  (params) => {
    const network = new Network(params.roads, params.rule);
    return (task) => {
      const buffers = Array.from({ length: params.partitions }, () => new ByteBuffer());
      /** By pair, the later read of the vehicle's fastest passage. */
      const fastest = new Map<number, number>();
      const [rejects, from, to] = [new RejectLog(task, params.listRejects), newSighting(), newSighting()];
      for (const { tracks } of readTracks(task, params, rejects)) {
        const { starts, times, cameras } = tracks;
        for (let vehicle = 0; vehicle + 1 < starts.length; vehicle++) {
          for (let at = starts[vehicle] + 1; at < starts[vehicle + 1]; at++) {
            const [pair, time] = [cameras[at - 1] * MAX_CAMERAS + cameras[at], times[at] - times[at - 1]];
            if (cameras[at - 1] === cameras[at] || time > LONGEST_DRIVE) continue;
            const best = fastest.get(pair);
            if (best !== undefined && time >= times[best] - times[best - 1]) continue;
            if (!network.conflicts(sightingAt(tracks, at - 1, from), sightingAt(tracks, at, to)))
              fastest.set(pair, at);
          }
          for (const [pair, at] of fastest) {
            const buffer = buffers[(mix(Math.floor(pair / MAX_CAMERAS)) >>> 0) % buffers.length];
            const possible = network.leastTime(sightingAt(tracks, at - 1, from), sightingAt(tracks, at, to));
            const passage = buffer.extend(PASSAGE.bytes);
            PASSAGE.pair.set(buffer.view, passage, pair);
            PASSAGE.time.set(buffer.view, passage, times[at] - times[at - 1]);
            PASSAGE.possible.set(buffer.view, passage, possible || 0);
          }
          fastest.clear();
        }
      }
      buffers.forEach(
        (buffer, partition) => buffer.length > 0 && task.emit('passages', partition, [buffer.contents()]),
      );
      return { rejected: rejects.finish() };
    };
  },
);

export const writeSections = kernel<{ format: RowFormat; names: string[]; minPlates: number }, number>(
  import.meta.url,
  'writeSections',
  ({ format, names, minPlates }) => {
    const texts = Texts.from(names);
    return (task) => {
      const byPair = new Map<number, { times: number[]; possible: number }>();
      for (const block of task.blocks('passages')) {
        for (let at = 0, view = viewOf(block); at < block.length; at += PASSAGE.bytes) {
          const pair = PASSAGE.pair.get(view, at);
          let section = byPair.get(pair);
          if (!section) byPair.set(pair, (section = { times: [], possible: Infinity }));
          section.times.push(PASSAGE.time.get(view, at));
          section.possible = Math.min(section.possible, PASSAGE.possible.get(view, at));
        }
      }
      const writer = new SortedWriter(task, format);
      let count = 0;
      for (const [pair, { times, possible }] of byPair) {
        const time =
          times.length < minPlates ? undefined : fastestHonest(Float64Array.from(times).sort(), minPlates);
        if (time === undefined) continue;
        const [from, to] = [Math.floor(pair / MAX_CAMERAS), pair % MAX_CAMERAS];
        writer.key.text(texts, from).text(texts, to);
        writer.row
          .text(texts, from)
          .text(texts, to)
          .integer(Math.max(Math.floor(time / SECOND), Math.ceil(possible / SECOND)))
          .end();
        writer.add();
        count++;
      }
      writer.close();
      return count;
    };
  },
);

/** Learns from traffic the fastest honest time between cameras, ordered by their names. */
export async function platesSections(
  input: Input,
  given: PlatesSectionsOptions = {},
): Promise<Result<Section>> {
  const options = settle(PLATES_SECTIONS, given);
  const [rule, minPlates] = [parseRule(options), options.minPlates];
  return runJob(options, async (run) => {
    const opened = await openReads(run, input, { ...options, sections: undefined }, true);
    const carried = { ...carriedBy(opened), looks: false, ids: false };
    const partitions = partitionCount(sum(opened.sources.map((source) => source.estimatedSize)), run.limits);
    const { scan, names, camerasOfPiece, types, typesOfPiece } = await scanReads(
      run,
      opened,
      partitionReads,
      {
        partitions,
        carried,
      },
    );
    const params = {
      roads: opened.roads,
      rule,
      carried,
      names,
      camerasOfPiece,
      types,
      typesOfPiece,
      listRejects: run.listRejects,
      partitions: Math.ceil(partitions / 4),
    };
    const listed = await run.engine.group('passages', listPassages, params, {
      inputs: { [RECORDS]: scan.output(RECORDS) },
    });
    scan.output(RECORDS).release();
    run.account(listed);
    const format = run.format(columnsOf(PLATES_SECTIONS));
    const written = await run.engine.group(
      'sections',
      writeSections,
      { format, names, minPlates },
      { inputs: { passages: listed.output('passages') } },
    );
    if ((run.ledger.counts.sections = sum(written.results)) === 0)
      run.notes.push(
        `The table is empty: between no two cameras did ${plural(minPlates, 'plate')} take about the same time. Give more reads, or lower --min-plates.`,
      );
    return { format, rows: run.sorted([written]) };
  });
}
