import { ByteBuffer, textOf } from '../../../columns/bytes.js';
import type { LiveRun } from '../../../stream/live.js';
import type { Outgoing } from '../../../services/kafka-writer.js';
import { type OutputColumn, RowEncoder } from '../../../formats/encode/encoder.js';
import { textColumns } from '../conflict-rows.js';
import type { Roads } from '../network.js';
import { splitKey } from '../read/plate.js';
import { DETAILS } from '../read/plate-reader.js';
import type { RoadOptions } from '../specs.js';
import { type LineRead, type Parsed, StreamParser } from '../watch/parser.js';
import { GrowingLog, type Log } from './log.js';
import type { Position } from './positions.js';

/** It has a time in its first line. */
const BEGINS_WITH_A_READ = /^.*(\d:\d\d|\d{9})/;
/** Even escaped, so many characters fit a record of Kafka's usual size. */
const LONGEST_READ = 2 ** 16;

const NO_ROADS: Roads = { planar: false, cameras: [], positions: [], sections: [] };

/** The reads of one log, one at a time, as records that `plates watch` reads with no flag. */
export class Cursor {
  /** How far it has been taken. */
  position?: Position;
  readonly parser: StreamParser;
  private readonly out = new ByteBuffer();
  private row?: RowEncoder;
  private reads: LineRead[] = [];
  private taken = 0;
  /** The lines before those that `reads` came from, and those in all that has been parsed. */
  private linesBefore = 0;
  private linesParsed = 0;
  private current?: Position;

  constructor(
    private readonly run: LiveRun,
    readonly name: string,
    readonly log: Log,
    options: RoadOptions,
    private resumeAt?: Position,
    /** That of an earlier log of this name. */
    private readonly header?: string,
  ) {
    this.parser = new StreamParser(name, NO_ROADS, options, run.note, true);
    this.position = resumeAt;
  }

  /** The time of the next read, if one is at hand. */
  get time(): number | undefined {
    return this.reads[this.taken]?.time;
  }

  get doubt(): string | undefined {
    return this.parser.setting ? undefined : this.parser.doubt;
  }

  /** Reads on until a read is at hand, or the present end. */
  async fill(): Promise<void> {
    const { log, parser } = this;
    while (this.time === undefined) {
      const chunk = await log.next();
      if (!chunk && (parser.setting || (log instanceof GrowingLog && log.follows && !log.isFinished))) return;
      if (
        chunk &&
        !this.current &&
        this.header !== undefined &&
        BEGINS_WITH_A_READ.test(chunk.lines.toString('utf8', 0, 2 ** 12))
      )
        parser.settleFrom(Buffer.concat([Buffer.from(`${this.header}\n`), chunk.lines]), false);
      // Lines that are held until the layout is known come out together, with the first of them.
      if (parser.setting || !this.current) this.current = chunk?.position;
      const parsed = parser.parse(chunk?.lines ?? Buffer.alloc(0), !chunk);
      if (parser.setting) this.accept(parsed);
      if (!chunk) return;
    }
  }

  take(): Outgoing {
    const read = this.reads[this.taken++];
    const { hasPositions } = this.parser.setting!;
    const [row, [plate, type]] = [(this.row ??= this.newEncoder()), splitKey(read.key)];
    this.out.length = 0;
    row
      .string(read.id)
      .string(plate)
      .string(type)
      .string(this.parser.cameraNames[read.camera] ?? '')
      .time(read.time);
    if (hasPositions) row.verbatim(String(read.x)).verbatim(String(read.y));
    for (const text of read.details!) row.string(text);
    row.end();
    this.noteSent(this.taken < this.reads.length ? read.line + 1 : this.linesParsed - this.linesBefore);
    return { key: plate, value: textOf(this.out.bytes.subarray(0, this.out.length - 1)) };
  }

  private accept({ reads, rejects, rows, lines }: Parsed): void {
    const { resumeAt, log } = this;
    this.linesBefore = this.current?.lines ?? this.linesParsed;
    this.linesParsed = this.linesBefore + lines;
    const sent = resumeAt ? resumeAt.lines + resumeAt.sent - this.linesBefore : 0;
    const fits = ({ details, camera }: LineRead): boolean =>
      details!.reduce((length, text) => length + text.length, this.parser.cameraNames[camera]?.length ?? 0) <=
      LONGEST_READ;
    for (const read of reads)
      if (!fits(read)) rejects.push({ reason: 'bad_length', line: read.line, text: read.id });
    [this.reads, this.taken] = [reads.filter((read) => read.line >= sent && fits(read)), 0];
    const rejected = rejects.filter(({ line }) => line >= sent);
    const count = sent > 0 ? this.reads.length + rejected.length : rows;
    this.run.account(
      this.name,
      count,
      rejected.map((reject) => ({ ...reject, line: this.linesBefore + reject.line + 1 })),
    );
    // The start of the file was read only for its layout.
    if (resumeAt && resumeAt.lines > this.linesParsed && log instanceof GrowingLog) log.skipTo(resumeAt);
    if (sent <= lines) this.resumeAt = undefined;
    if (this.reads.length === 0 && sent <= lines) this.noteSent(lines);
  }

  private noteSent(sent: number): void {
    const { current } = this;
    if (current)
      this.position = {
        path: current.path,
        identity: current.identity,
        start: current.start,
        offset: current.offset,
        lines: current.lines,
        sent,
        header: this.parser.header,
      };
  }

  private newEncoder(): RowEncoder {
    const { hasPositions, roads, timeType, zone } = this.parser.setting!;
    const positions = !hasPositions ? [] : roads.planar ? ['x_m', 'y_m'] : ['lon', 'lat'];
    const columns: OutputColumn[] = [
      ...textColumns('read', 'plate', 'plate_type', 'camera'),
      { name: 'time', type: timeType },
      ...textColumns(...positions, ...DETAILS),
    ];
    return new RowEncoder(this.out, { syntax: 'jsonl', columns, zone, guard: false });
  }
}
