import { ByteBuffer, compareText, sameBytes, utf8, viewOf } from '../../columns/bytes.js';
import { allBytes, newBytes } from '../../columns/workspace.js';
import { inputError } from '../../errors.js';
import { type OutputColumn, RowEncoder } from '../../formats/encode/encoder.js';
import { type OutputSystem, shownPath } from '../../run/output-system.js';
import type { Answer, Run } from '../../run/run.js';
import { formatCount } from '../../wording.js';
import { placeOf, type Read, textColumns, type TimeType } from './conflict-rows.js';
import { divideReads } from './fewest-vehicles.js';
import { comparePlaces, isRepeat, type Network } from './network.js';
import type { Scanned } from './read/open.js';
import { DETAILS, type PlateReader, type ReadPlatesResult } from './read/plate-reader.js';
import { hasNoType, splitKey } from './read/plate.js';

/** It has `lon` and `lat`, or else `x` and `y`. */
export interface TrailRow {
  /** From 1, through the plate's types. */
  vehicle: number;
  plate: string;
  plate_type: string | null;
  read: string | null;
  camera: string;
  time: string | number;
  lon?: number | null;
  lat?: number | null;
  x?: number | null;
  y?: number | null;
  direction: string | null;
  make: string | null;
  colour: string | null;
  confidence: string | null;
}

export interface TrailRead extends Read {
  key: string;
  /** The cells of `DETAILS`. */
  details: string[];
}

const MAX_READS = 50_000;

const tooManyReads = (): Error =>
  inputError(
    `--trail: this plate has more than ${formatCount(MAX_READS)} reads. Choose a period with --from and --to.`,
  );

/** Keeps the reads of one plate, whatever its type. */
export class TrailCollector {
  readonly reads: TrailRead[] = [];
  /** For each row of the batch, 1 if it is kept and has the plate. */
  readonly matches: Uint8Array;
  private readonly plate: DataView;

  constructor(
    private readonly reader: PlateReader,
    plate: string,
  ) {
    this.plate = viewOf(utf8(plate));
    this.matches = newBytes(reader.table.rows.capacity);
  }

  addBatch(): void {
    const { reader, plate, matches } = this;
    const [{ table, plates }, view] = [reader, viewOf(allBytes())];
    matches.fill(0);
    for (let row = 0; row < table.rows.count; row++) {
      if (!table.kept[row] || plates.ends[row] - plates.starts[row] !== plate.byteLength) continue;
      if (!sameBytes(view, plates.starts[row], plate, 0, plate.byteLength)) continue;
      matches[row] = 1;
      const details = reader.detailsOf(row);
      if (this.reads.push({ ...reader.readOf(row), key: reader.keyOf(row), details }) > MAX_READS)
        throw tooManyReads();
    }
  }
}

/** Of a plate's reads in order, those that `scan/vehicles.ts` keeps, each under its vehicle's key. */
function keptOf(reads: TrailRead[]): TrailRead[] {
  const typed = new Set(reads.map(({ key }) => key).filter((key) => !hasNoType(key)));
  const [only] = typed;
  const last = new Map<string, TrailRead>();
  return reads
    .map((read) => (typed.size === 1 ? { ...read, key: only } : read))
    .filter((read) => {
      const before = last.get(read.key);
      last.set(read.key, read);
      return (typed.size === 0 || typed.has(read.key)) && !(before && isRepeat(before, read));
    });
}

/** A plate's reads, by type and time, each with the vehicle that made it. */
export function trailOf(
  run: Run,
  network: Network,
  { scan, zone, names, camerasOfPiece }: Scanned<ReadPlatesResult & { trail: TrailRead[] }>,
  plate: string,
  timeType: TimeType,
  shown: OutputSystem,
): Answer & { reads: TrailRead[] } {
  const all = scan.results.flatMap(({ trail }, piece) =>
    trail.map((read) => ({ ...read, camera: camerasOfPiece[piece][read.camera] ?? read.camera })),
  );
  if (all.length > MAX_READS) throw tooManyReads();
  if (all.length === 0) run.notes.push(`The trail is empty: no usable read has the plate ${plate}.`);
  const rest = ({ id, details }: TrailRead): string => [id, ...details].join('\0');
  const reads = keptOf(
    all.sort((a, b) => a.time - b.time || comparePlaces(names, a, b) || compareText(rest(a), rest(b))),
  );

  const [{ positions }, { planar }] = [network.roads, shown];
  const format = run.format(
    [
      { name: 'vehicle', type: 'integer' },
      ...textColumns('plate', 'plate_type', 'read', 'camera'),
      { name: 'time', type: timeType },
      ...(planar ? ['x', 'y'] : ['lon', 'lat']).map((name): OutputColumn => ({ name, type: 'decimal' })),
      ...textColumns(...DETAILS),
    ],
    zone,
  );
  const out = new ByteBuffer();
  const row = new RowEncoder(out, format);
  let vehicles = 0;
  for (const key of [...new Set(reads.map((read) => read.key))].sort(compareText)) {
    const [own, before] = [reads.filter((read) => read.key === key), vehicles];
    divideReads(network, own).forEach((vehicle, at) => {
      const read = own[at];
      const [east = read.x, north = read.y] = Number.isNaN(read.x) ? (positions[read.camera] ?? []) : [];
      const [x, y] = shownPath(shown, [east, north]);
      vehicles = Math.max(vehicles, before + vehicle);
      row.integer(before + vehicle);
      for (const text of [...splitKey(key), read.id, placeOf(names, read)]) row.string(text);
      row
        .time(read.time)
        .decimal(x, planar ? 2 : 7)
        .decimal(y, planar ? 2 : 7);
      for (const text of read.details) row.string(text);
      row.end();
    });
  }
  run.guarded += row.guarded;
  Object.assign(run.ledger.counts, { trail_reads: reads.length, vehicles });
  return { format, rows: [out.contents()], reads };
}
