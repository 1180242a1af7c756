import { CitytraceError, inputError } from '../../../errors.js';
import { markLength } from '../../../io/encoding.js';
import { LONGEST_LINE, splitLines } from '../../../stream/lines.js';
import { wrongEncoding } from '../../../io/streams.js';
import { mapFor } from '../../../table/heading/roles.js';
import { planText, type Source } from '../../../table/plan.js';
import { isUnreadable, type ListedReject, listedRejects } from '../../../table/rejects.js';
import { noEvidence } from '../../../table/time/parser.js';
import { mergeEvidence, ORDER_REMEDY, settleZone } from '../../../table/time/settle.js';
import { checkDegrees, mergePositions, noPositions, requireMetres } from '../../../table/values/degrees.js';
import { printable } from '../../../wording.js';
import { MAX_CAMERAS, type Roads } from '../network.js';
import { positionColumns, requirePlaces, type Setting, settle } from '../read/open.js';
import { PlateReader } from '../read/plate-reader.js';
import { tooManyCameras } from '../read/roads.js';
import { readsSpec } from '../read/tables.js';
import type { RoadOptions } from '../specs.js';
import { withLateKeys } from './late-keys.js';
import type { KeyedRead } from './waiting-room.js';

export interface LineRead extends KeyedRead {
  details?: string[];
}

/** What some lines held. Lines count from 0 at the first of those. */
export interface Parsed {
  readonly reads: LineRead[];
  readonly rejects: ListedReject[];
  rows: number;
  lines: number;
}

/** A stream that has shown no usable read in so many lines is in the wrong layout. */
const LINES_TO_GIVE_UP = 200;
type Syntax = 'delimited' | 'json';
const NOT_TEXT = Buffer.from('\ufffd');
const MOST_UNKNOWN_CAMERAS = 1000;

export const nothingParsed = (): Parsed => ({ reads: [], rejects: [], rows: 0, lines: 0 });

/** Reads a stream's lines with the reader of `scan`. Its first usable read settles how; after that no line stops it. */
export class StreamParser {
  readonly cameraNames: string[];
  readonly unknownCameras = new Set<string>();
  /** Known once a read has been kept. */
  setting?: Setting & { zone?: string };
  /** Why it is not known yet, if something is amiss. */
  doubt?: string;
  private source!: Source;
  private head: Buffer = Buffer.alloc(0);
  private idNote?: string;
  private hasReads = false;
  /** Why the last line with a `bad_value` was rejected. */
  private refusal?: Error;
  private times = noEvidence();
  private positions = noPositions();
  private readonly numbers: Map<string, number>;

  constructor(
    private readonly name: string,
    private readonly roads: Roads,
    private readonly options: RoadOptions,
    private readonly note: (note: string) => void,
    /** The reads are only passed on: they keep their details, and their cameras need no positions. */
    private readonly passesOn = false,
  ) {
    this.cameraNames = [...roads.cameras];
    this.numbers = new Map(roads.cameras.map((camera, number) => [camera, number]));
  }

  numberOf(camera: string): number {
    if (!this.numbers.has(camera)) this.numbers.set(camera, this.cameraNames.push(camera) - 1);
    if (this.numbers.size > MAX_CAMERAS) throw tooManyCameras(this.name);
    return this.numbers.get(camera)!;
  }

  /** Until the layout is settled, lines are held and nothing is given, unless they are the last. */
  parse(lines: Buffer, isLast = false): Parsed {
    if (this.setting) return this.parseLines(lines, this.setting, nothingParsed());
    const head = Buffer.concat([this.head, lines]);
    this.head = head.subarray(markLength(head));
    const lineCount = splitLines(this.head).length;
    const mustSettle = isLast || lineCount > LINES_TO_GIVE_UP;
    // A stray line may look like either syntax. The likelier one speaks if both fail.
    const jsonLines = this.head.toString().match(/^[ \t\ufeff]*\{\s*"/gm)?.length ?? 0;
    const syntaxes: Syntax[] =
      jsonLines === 0
        ? ['delimited']
        : 2 * jsonLines >= lineCount
          ? ['json', 'delimited']
          : ['delimited', 'json'];
    let failure: Error | undefined;
    for (const syntax of syntaxes) {
      try {
        const parsed = this.settleLayout(syntax, mustSettle);
        if (parsed) return parsed;
      } catch (error) {
        if (!(error instanceof CitytraceError && error.kind === 'input')) throw error;
        failure ??= error;
      }
    }
    this.doubt = failure?.message;
    if (!failure || !mustSettle) return nothingParsed();
    if (/^\s*\[\s*\{/.test(this.head.toString('latin1', 0, 2 ** 10)))
      throw inputError(
        `${this.name}: this is a JSON array. Give one object a line, or read it with plates scan.`,
      );
    throw this.head.includes(NOT_TEXT) ? wrongEncoding(this.name, this.options.encoding ?? 'utf-8') : failure;
  }

  /** The header of delimited text, once the layout is known. */
  get header(): string | undefined {
    return this.setting && this.source.plan.dialect.header;
  }

  /** Settles the layout from lines that will be given again. False if they do not, and there is still hope. */
  settleFrom(lines: Buffer, areAll: boolean): boolean {
    this.head = Buffer.alloc(0);
    this.parse(lines, areAll);
    this.head = Buffer.alloc(0);
    return this.setting !== undefined;
  }

  /** At the end of the input. An empty answer would read as "no conflict", when none could be looked for. */
  requireSomePlates(): void {
    if (this.idNote && !this.hasReads) throw inputError(`${this.idNote} No other row is left.`);
  }

  private plan(syntax: Syntax): Source | undefined {
    const { name, head, options } = this;
    const spec = readsSpec(options.cameras !== undefined);
    const text = {
      name,
      head,
      syntax,
      encoding: 'utf-8',
      newline: 0x0a,
      readableAgain: false,
      estimatedSize: 0,
    } as const;
    const wanted = { spec, layout: options.layout?.toLowerCase(), map: mapFor(spec, options.map) };
    const source = planText({ ...text, content: { path: name, size: 0 } }, wanted, options);
    if (source?.plan.times.yearLast === 'open')
      throw inputError(`${name}: the first dates do not settle day and month. ${ORDER_REMEDY}`);
    return source;
  }

  private settleLayout(syntax: Syntax, mustSettle: boolean): Parsed | undefined {
    const lineEnds = this.head.toString('latin1', 0, 2 ** 16).match(/\r*\n|\r+/g) ?? [];
    if (
      syntax === 'delimited' &&
      2 * lineEnds.filter((end) => end === '\r').length >= Math.max(1, lineEnds.length)
    )
      throw inputError(
        `${this.name}: its lines end in CR alone. Save it with LF or CRLF, or read it with plates scan.`,
      );
    const source = this.plan(syntax);
    if (!source) return undefined;
    const setting = settle([(this.source = source)], this.roads, this.options, true);
    if (!this.passesOn) requirePlaces([source], setting);
    const parsed = { ...nothingParsed(), lines: source.plan.preambleLines };
    [this.times, this.positions] = [noEvidence(), noPositions()];
    this.parseLines(this.head.subarray(source.plan.preamble), setting, parsed);
    if (setting.inDoubt) requireMetres(positionColumns(source), this.positions);
    if (setting.hasPositions && !setting.roads.planar) checkDegrees(positionColumns(source), this.positions);
    if (parsed.reads.length === 0 && !mustSettle) return undefined;
    if (parsed.rows > 0 && parsed.rejects.filter(isUnreadable).length === parsed.rows) {
      const [{ line, reason, text }] = parsed.rejects;
      if (reason === 'bad_value') throw this.refusal!;
      throw inputError(
        `${this.name}: no row can be parsed. Row ${line + 1} is rejected as ${reason}:\n  ${printable(text)}\nName the right columns with --map.`,
      );
    }
    this.setting = { ...setting, zone: settleZone(this.times, setting.params.period, this.options.timezone) };
    this.head = Buffer.alloc(0);
    return parsed;
  }

  /** Lines that cannot be read together are read one by one, so that only the bad one is lost. */
  private parseLines(lines: Buffer, setting: Setting, parsed: Parsed): Parsed {
    let fault = lines.includes(NOT_TEXT)
      ? 'bad_encoding'
      : lines.length > LONGEST_LINE
        ? 'bad_length'
        : undefined;
    try {
      if (!fault) this.parseTogether(lines, setting, parsed);
    } catch (error) {
      if (!(error instanceof CitytraceError) || this.numbers.size > MAX_CAMERAS) throw error;
      [fault, this.refusal] = ['bad_value', error];
    }
    if (!fault) return parsed;
    const each = splitLines(lines);
    const halves = [each.slice(0, each.length >> 1), each.slice(each.length >> 1)];
    if (each.length > 1) for (const half of halves) this.parseLines(Buffer.concat(half), setting, parsed);
    else {
      parsed.rejects.push({
        reason: fault,
        line: parsed.lines++,
        text: lines.toString('utf8', 0, 2 ** 12).trimEnd(),
      });
      parsed.rows++;
    }
    return parsed;
  }

  private parseTogether(bytes: Buffer, { params }: Setting, parsed: Parsed): void {
    if (this.source.plan.syntax === 'json')
      this.source = { ...this.source, plan: withLateKeys(this.source.plan, bytes) };
    let rejects: ListedReject[] = [];
    const task = {
      partition: 0,
      emit: (_: string, __: number, block: Uint8Array[]) => void (rejects = listedRejects(block)),
    };
    const reader = new PlateReader(
      task,
      { plan: this.source.plan, bytes, source: 0, first: false, final: true },
      params,
    );
    const [reads, numbers]: [LineRead[], number[]] = [[], []];
    while (reader.next()) {
      for (let row = 0; row < reader.table.rows.count; row++) {
        if (!reader.table.kept[row]) continue;
        const { time, camera: code, x, y, looks, id } = reader.readOf(row);
        const camera = code < 0 ? code : (numbers[code] ??= this.numberOf(reader.cameraNames[code]));
        reads.push({
          time,
          camera,
          x,
          y,
          looks,
          id,
          key: reader.keyOf(row),
          serial: 0,
          line: parsed.lines + reader.table.rows.lines[row],
          details: this.passesOn ? reader.detailsOf(row) : undefined,
        });
      }
    }
    const result = reader.finish();
    if (
      result.rows < result.lines &&
      result.lines > 1 &&
      bytes.includes('"') &&
      this.source.plan.syntax === 'delimited' &&
      result.rows < splitLines(bytes).filter((line) => line.length > 1).length
    )
      throw inputError('A stray quote may have joined lines.');
    const times = mergeEvidence([this.times, result.times]);
    // Times with and without an offset cannot be compared.
    settleZone(times, params.period, this.options.timezone);
    [this.times, this.positions] = [times, mergePositions([this.positions, result.positions])];
    for (const name of result.rejected.unknown_camera ? result.cameras : [])
      if (name !== '' && !params.knownCameras!.has(name) && this.unknownCameras.size < MOST_UNKNOWN_CAMERAS)
        this.unknownCameras.add(name);
    if (result.idNote && !this.idNote) this.note((this.idNote = result.idNote));
    this.hasReads ||= result.rows > result.unparsed + result.setAside;
    for (const read of reads) parsed.reads.push(read);
    for (const reject of rejects.sort((a, b) => a.line - b.line))
      parsed.rejects.push({ ...reject, line: parsed.lines + reject.line });
    parsed.rows += result.rows;
    parsed.lines += result.lines;
  }
}
