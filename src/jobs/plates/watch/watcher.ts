import { ByteBuffer, compareText, textOf } from '../../../columns/bytes.js';
import { valuesOf } from '../../../command/spec.js';
import { inputError } from '../../../errors.js';
import type { Ledger } from '../../../run/ledger.js';
import { RowEncoder } from '../../../formats/encode/encoder.js';
import type { ListedReject } from '../../../table/rejects.js';
import { conflictColumns, placeOf, textColumns, type TimeType } from '../conflict-rows.js';
import { Network, type Roads } from '../network.js';
import { parseRule } from '../options.js';
import { unknownCamerasNote } from '../read/open.js';
import { splitKey } from '../read/plate.js';
import { PLATES_WATCH } from '../specs.js';
import { RepeatedHours } from '../clocks/repeated-hours.js';
import { NO_CONFLICTS } from '../verdicts/verdict.js';
import { CameraWatch } from './camera-watch.js';
import { Detector } from './detector.js';
import type { Settings } from './options.js';
import { StreamParser } from './parser.js';
import type { KeyedRead } from './waiting-room.js';

/** What a detector must know of its reads. */
export interface Frame {
  readonly hasPositions: boolean;
  readonly planar: boolean;
  /** That which the reads' positions were moved from. */
  readonly crs?: string;
  readonly timeType: TimeType;
  readonly zone?: string;
}

/** Lateness is judged in each partition, so each has a detector of its own. */
export class Partition {
  /** Of the next record. */
  offset = 0;
  /** Tells the topic from a later one of its name. */
  topicId?: string;
  /** How many partitions the topic had. */
  among?: number;
  /** Both are missing until it has a read. */
  frame?: Frame;
  detector?: Detector;
  activeAt = performance.now();
  /** The reads that were rejected after their wait, until they are accounted for. */
  readonly rejects: ListedReject[] = [];

  constructor(readonly number: number) {}

  /** Checks the reads that have waited long enough. */
  noteQuiet(): void {
    this.detector?.flush(1000 * (performance.now() - this.activeAt));
  }
}

/** Lines in, conflicts out, for the partitions of one process. Standard input, Kafka and Storm all use it. */
export class Watcher {
  readonly parser: StreamParser;
  readonly partitions = new Map<number, Partition>();
  /** JSON Lines that have yet to go out. */
  readonly out = new ByteBuffer();
  private readonly cameras = new CameraWatch();

  constructor(
    readonly name: string,
    private readonly roads: Roads,
    readonly settings: Settings,
    private readonly ledger: Ledger,
    note: (text: string) => void,
  ) {
    this.parser = new StreamParser(name, roads, settings, note);
    Object.assign(ledger.counts, NO_CONFLICTS, { late: 0, ahead: 0 });
  }

  get activePlates(): number {
    return [...this.partitions.values()].reduce(
      (count, { detector }) => count + (detector?.store.count ?? 0),
      0,
    );
  }

  startDetector(partition: Partition, frame: Frame): Detector {
    const { settings, ledger } = this;
    partition.frame = frame;
    return (partition.detector = new Detector({
      network: new Network({ ...this.roads, planar: frame.planar }, parseRule(settings)),
      cameraNames: this.parser.cameraNames,
      cameras: this.cameras,
      repeatedHours: new RepeatedHours(frame.zone),
      hasPositions: frame.hasPositions,
      lateness: valuesOf(PLATES_WATCH.options, settings).lateness,
      notesChanges: settings.redis !== undefined,
      row: new RowEncoder(this.out, {
        syntax: 'jsonl',
        columns: conflictColumns(frame.timeType),
        zone: frame.zone,
        guard: false,
      }),
      counts: ledger.counts,
      notes: ledger.notes,
      reject: this.rejecterFor(partition, frame),
    }));
  }

  /** `rowOf` gives the place in the input of a line among these. */
  add(partition: Partition, reads: readonly KeyedRead[], rowOf: (line: number) => number): void {
    if (reads.length === 0) return;
    const { hasPositions, roads, timeType, zone } = this.parser.setting!;
    const crs = this.settings.crs?.toString().toLowerCase();
    const frame = { hasPositions, planar: roads.planar, timeType, zone, crs };
    const detector = partition.detector ?? this.startDetector(partition, frame);
    if (JSON.stringify(frame) !== JSON.stringify(partition.frame)) {
      throw inputError(
        `${this.name}: the state in Redis was made with other positions or another zone. Use the same --cameras, --crs and --timezone, or a new --group.`,
      );
    }
    for (const read of reads) {
      read.line = rowOf(read.line);
      detector.add(read);
    }
    partition.activeAt = performance.now();
  }

  /** A read's line is gone by the end of its wait, so it is listed by what it said. */
  private rejecterFor(
    { rejects }: Partition,
    { timeType, zone }: Frame,
  ): (read: KeyedRead, reason: string) => void {
    const out = new ByteBuffer();
    const columns = [
      ...textColumns('read', 'plate', 'plate_type', 'camera'),
      { name: 'time', type: timeType },
    ];
    const row = new RowEncoder(out, { syntax: 'csv', columns, zone, guard: false });
    return (read, reason) => {
      if (Number.isNaN(read.line)) return;
      out.length = 0;
      for (const text of [read.id, ...splitKey(read.key), placeOf(this.parser.cameraNames, read)])
        row.string(text);
      row.time(read.time).end();
      rejects.push({ reason, line: read.line, text: textOf(out.bytes, 0, out.length - 1) });
    };
  }

  /** Completes the account. */
  finish(): void {
    const { ledger, parser } = this;
    ledger.counts.active_plates = this.activePlates;
    if (parser.unknownCameras.size === 0) return;
    ledger.lists.unknown_cameras = [...parser.unknownCameras].sort(compareText);
    ledger.notes.push(unknownCamerasNote(ledger.rejected.unknown_camera, ledger.lists.unknown_cameras));
  }
}
