import { setTimeout } from 'node:timers/promises';
import { ByteBuffer, compareText } from '../../columns/bytes.js';
import { runLive, type LiveOptions, type LiveRun } from '../../run/live.js';
import type { Result } from '../../run/options.js';
import { withDefaults } from '../../run/run.js';
import { RowEncoder } from '../../table/encoder.js';
import { parseDuration } from '../../table/units.js';
import { type Conflict, conflictColumns } from '../conflict-rows.js';
import { Network } from '../network.js';
import {
  CONFLICT_DEFAULTS,
  type ConflictOptions,
  parseRule,
  type PlatesInputOptions,
  type Rule,
} from '../options.js';
import { checkOptions, unknownCamerasNote } from '../reads/open.js';
import { readRoads } from '../reads/roads.js';
import { Detector } from './detector.js';
import { type LiveInput, liveLines } from './lines.js';
import { type Parsed, StreamParser } from './parser.js';

export interface PlatesWatchOptions extends LiveOptions, PlatesInputOptions, ConflictOptions {
  /** Reads this far out of order are put in order. The default is `2m`. */
  lateness?: string;
}

/** How often a quiet stream is looked at. */
const TICK_MILLISECONDS = 100;

/** The items as they come, and between them how many microseconds it has been quiet. It ends on the signal. */
async function* withTicks<Item>(
  items: AsyncIterator<Item>,
  signal: AbortSignal,
): AsyncGenerator<Item | number> {
  while (!signal.aborted) {
    const [next, since, stopTicking] = [items.next(), performance.now(), new AbortController()];
    const tick = (): Promise<undefined> =>
      setTimeout(TICK_MILLISECONDS, undefined, { signal: stopTicking.signal });
    let result: IteratorResult<Item> | undefined;
    try {
      while (!signal.aborted && !(result = await Promise.race([next, tick()])))
        yield 1000 * (performance.now() - since);
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      stopTicking.abort();
    }
    if (!result || result.done) return;
    yield result.value;
  }
}

async function* watchLines(
  run: LiveRun,
  input: LiveInput,
  options: PlatesWatchOptions,
  rule: Rule,
  lateness: number,
): AsyncGenerator<Uint8Array> {
  const { ledger, signal } = run;
  const name = input === '-' ? 'standard input' : typeof input === 'string' ? input : 'the stream';
  if (typeof input === 'string') await run.claimPaths([input]);
  const parser = new StreamParser(name, await readRoads(run, options), options);
  for (const warning of run.notes.splice(0)) run.warn(warning);
  const counts = Object.assign(ledger.counts, {
    conflicts: 0,
    clone: 0,
    misread: 0,
    camera: 0,
    unclear: 0,
    late: 0,
    ahead: 0,
  });
  const out = new ByteBuffer();
  let detector: Detector | undefined;
  let lines = 0;

  const take = (parsed: Parsed): void => {
    const { setting, cameraNames } = parser;
    if (!setting) return;
    detector ??= new Detector({
      ...{
        network: new Network(setting.roads, rule),
        cameraNames,
        hasPositions: setting.hasPositions,
        lateness,
        counts,
        notes: run.notes,
      },
      row: new RowEncoder(out, {
        syntax: 'jsonl',
        columns: conflictColumns(setting.timeType),
        zone: setting.zone,
        guard: false,
      }),
    });
    for (const read of parsed.reads) detector.add(read);
    run.account(
      name,
      parsed.rows,
      parsed.rejects.map((reject) => ({ ...reject, line: lines + reject.line + 1 })),
    );
    lines += parsed.lines;
  };

  for await (const event of withTicks(liveLines(input, options.encoding, signal), signal)) {
    if (typeof event === 'number') detector?.flush(event);
    else take(parser.parse(event));
    if (out.length > 0) yield out.contents();
    out.length = 0;
  }
  take(parser.parse(Buffer.alloc(0), true));
  detector?.flush();
  ledger.counts.active_plates = detector?.store.count ?? 0;
  if (parser.unknownCameras.size > 0) {
    ledger.lists.unknown_cameras = [...parser.unknownCameras].sort(compareText);
    run.notes.push(unknownCamerasNote(ledger.rejected.unknown_camera, ledger.lists.unknown_cameras));
  }
  yield out.contents();
}

/** Gives each conflict of a stream as soon as it is known, with a provisional verdict. */
export async function platesWatch(
  input: LiveInput,
  given: PlatesWatchOptions = {},
): Promise<Result<Conflict>> {
  const options = withDefaults(given, { ...CONFLICT_DEFAULTS, lateness: '2m' });
  const [rule, lateness] = [parseRule(options), parseDuration('--lateness', options.lateness)];
  checkOptions(options);
  return runLive(options, (run) => watchLines(run, input, options, rule, lateness));
}
