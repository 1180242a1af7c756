import type { Cells } from '../../../columns/rows.js';
import { sum } from '../../../columns/sort.js';
import { foldName } from '../../../columns/spelling.js';
import { MINUTE, SECOND } from '../../../columns/time/units.js';
import { CellDictionary, newInts } from '../../../columns/workspace.js';
import { inputError } from '../../../errors.js';
import { type Distance, distanceFor } from '../../../geo/distance.js';
import type { Source, TablePlan } from '../../../table/plan.js';
import type { PieceReader } from '../../../table/reader.js';
import { listSome, printable } from '../../../wording.js';
import { AIR_SPEED, ROAD_SPEED } from '../tracks/jump-filter.js';
import type { FileFacts, Fixes } from './fixes.js';

// A file with no vehicle column is taken for one vehicle. These checks stop the run where it cannot be.

const MEASUREMENTS =
  /^(alt|ele|height|z$|head|bearing|course|cog|angle|azimuth|acc|[hvp]dop|sat|battery|temp|provider|fix|高|海拔|方向|角度|精度)/;
const MOST_SUSPECTS = 32;
/** Noise turns back too, but not so far or so fast. In metres, and metres a tick. */
const [LEAST_HOP, LEAST_HOP_SPEED] = [100, 10 / SECOND];
/** One jump is two hops, and makes a third of the step after it. */
const HOPS_TO_BE_SURE = 4;
const RETURNS_TO_BE_SURE = 20;

/** The cells that might tell vehicles apart. */
export const suspectsOf = ({ header, cells }: TablePlan): number[] =>
  [...header.keys()]
    .filter((cell) => !MEASUREMENTS.test(foldName(header[cell])))
    .filter((cell) => Object.keys(cells).every((role) => role.startsWith('column ') || cells[role] !== cell))
    .slice(0, MOST_SUSPECTS);

/** Counts of steps from one row to the next. A hop is one that no vehicle makes. */
interface Steps {
  all: number;
  hops: number;
  /** Those that are no hops, by which way the time goes. */
  later: number;
  earlier: number;
  /** Those that no road allows. */
  fast: number;
  /** Their length in the plane of the coordinates. */
  length: number;
}

export interface Clues {
  readonly steps: Steps;
  /** For each suspect, the steps at which it changes. */
  readonly changes: Steps[];
  /** For each suspect, the steps from the last row of the same value, where other rows lie between. */
  readonly returns: Steps[];
  /** The earliest and the latest time. */
  readonly span: [number, number];
}

const noSteps = (): Steps => ({ all: 0, hops: 0, later: 0, earlier: 0, fast: 0, length: 0 });

interface Step {
  isHop: boolean;
  isFast: boolean;
  ticks: number;
  length: number;
}

function count(steps: Steps, { isHop, isFast, ticks, length }: Step): void {
  steps.all++;
  steps.fast += Number(isFast);
  steps.length += length;
  if (isHop) steps.hops++;
  else if (ticks > 0) steps.later++;
  else if (ticks < 0) steps.earlier++;
}

interface Suspect {
  readonly cells: Cells;
  readonly texts: CellDictionary;
  readonly codes: Int32Array;
  last: number;
  /** By value, x and y of its last row. */
  readonly places: number[];
}

/** Follows the kept rows of one piece. */
export class ClueFinder {
  readonly clues: Clues;
  private readonly columns: Suspect[];
  private readonly distance: Distance;
  private readonly last = { time: NaN, x: NaN, y: NaN, east: 0, north: 0 };
  private readonly step: Step = { isHop: false, isFast: false, ticks: NaN, length: 0 };

  constructor(
    private readonly table: PieceReader,
    suspects: readonly number[],
    planar: boolean,
  ) {
    const { rows } = table;
    this.columns = suspects.map((cell) => ({
      cells: rows.cells(cell),
      texts: new CellDictionary(),
      codes: newInts(rows.capacity),
      last: -1,
      places: [],
    }));
    this.distance = distanceFor(planar);
    this.clues = {
      steps: noSteps(),
      changes: suspects.map(noSteps),
      returns: suspects.map(noSteps),
      span: [Infinity, -Infinity],
    };
  }

  addBatch({ times, xs, ys }: Fixes): void {
    const { columns, step } = this;
    const [{ rows, kept }, { steps, changes, returns, span }] = [this.table, this.clues];
    for (const { cells, texts, codes } of columns) rows.intern(cells, texts, kept, codes);
    for (let row = 0; row < rows.count; row++) {
      if (!kept[row]) continue;
      span[0] = Math.min(span[0], times[row]);
      span[1] = Math.max(span[1], times[row]);
      if (columns.length === 0) continue;
      this.moveTo(times[row], xs[row], ys[row]);
      if (!Number.isNaN(step.ticks)) count(steps, step);
      for (let at = 0; at < columns.length; at++) {
        const column = columns[at];
        const { places } = column;
        const place = 2 * column.codes[row];
        if (column.last >= 0 && column.codes[row] !== column.last) {
          count(changes[at], step);
          if (place < places.length) {
            returns[at].all++;
            returns[at].length += Math.sqrt(
              (xs[row] - places[place]) ** 2 + (ys[row] - places[place + 1]) ** 2,
            );
          }
        }
        places[place] = xs[row];
        places[place + 1] = ys[row];
        column.last = column.codes[row];
      }
    }
  }

  /** Fills `step`. A hop is faster than an aircraft, or a sudden turn back. */
  private moveTo(time: number, x: number, y: number): void {
    const { last, step } = this;
    step.ticks = time - last.time;
    const metres = this.distance(last.x, last.y, x, y);
    const ticks = Math.abs(time - last.time) || (time % MINUTE === 0 ? MINUTE : SECOND);
    const turnsBack = (x - last.x) * last.east + (y - last.y) * last.north < 0;
    last.east = x - last.x;
    last.north = y - last.y;
    last.time = time;
    last.x = x;
    last.y = y;
    step.isHop = metres > LEAST_HOP && metres > ticks * (turnsBack ? LEAST_HOP_SPEED : AIR_SPEED);
    step.isFast = metres > LEAST_HOP && metres > ticks * ROAD_SPEED;
    step.length = Math.sqrt(last.east ** 2 + last.north ** 2);
  }
}

const total = (all: Steps[]): Steps => ({
  all: sum(all.map((steps) => steps.all)),
  hops: sum(all.map((steps) => steps.hops)),
  later: sum(all.map((steps) => steps.later)),
  earlier: sum(all.map((steps) => steps.earlier)),
  fast: sum(all.map((steps) => steps.fast)),
  length: sum(all.map((steps) => steps.length)),
});

/** Either the rows hop about as the column changes, or they come in blocks, between which the track breaks. */
function tellsApart(steps: Steps, changes: Steps, returns: Steps): boolean {
  // Vehicles that take turns are nearer to their own last row than to the row before, however slowly they hop.
  const takesTurns = returns.all >= Math.max(RETURNS_TO_BE_SURE, steps.all / 4);
  if (takesTurns && returns.length / returns.all < (0.6 * changes.length) / changes.all) return true;
  const jumpsAtEach = changes.all > 1 && changes.fast === changes.all;
  if (jumpsAtEach && 10 * (steps.fast - changes.fast) < steps.all - changes.all) return true;
  const against = steps.later >= steps.earlier ? 'earlier' : 'later';
  const [breaks, stays] = [changes.hops + changes[against], steps.all - changes.all];
  if (changes.hops >= HOPS_TO_BE_SURE && 3 * changes.hops >= changes.all) return true;
  const otherBreaks = steps.hops + steps[against] - breaks;
  return breaks > 0 && 3 * breaks >= changes.all && stays > changes.all && 10 * otherBreaks < stays;
}

function requireOneVehicle({ name, plan }: Source, suspects: readonly number[], clues: Clues[]): void {
  const steps = total(clues.map((piece) => piece.steps));
  const telling = suspects
    .map((cell, at) => ({
      column: plan.header[cell],
      changes: total(clues.map(({ changes }) => changes[at])),
      returns: total(clues.map(({ returns }) => returns[at])),
    }))
    .filter(({ changes, returns }) => tellsApart(steps, changes, returns))
    .sort((a, b) => a.changes.all - b.changes.all)
    .map(({ column }) => column);
  if (telling.length === 0) return;
  throw inputError(
    `${name}: no column was taken for vehicles, but the rows are not one track: it breaks where ${listSome(telling, 3)} changes. ` +
      `Add --map vehicle=${telling.length === 1 ? printable(telling[0]) : 'COLUMN'}, or --one-vehicle if it is one.`,
  );
}

/** Files of one name in several folders are one vehicle's days, unless they cover the same time. */
function requireTurns(files: { name: string; facts: FileFacts; span: number[] }[]): void {
  const latest = new Map<string | undefined, (typeof files)[number]>();
  for (const file of files.sort((a, b) => a.span[0] - b.span[0])) {
    const other = latest.get(file.facts.vehicle);
    if (other && other.facts.origin !== file.facts.origin && file.span[0] < other.span[1]) {
      throw inputError(
        `${other.name} and ${file.name} would be one vehicle, named after them, but they cover the same time. ` +
          'Give them different names, or add --one-vehicle if they are one.',
      );
    }
    if (!other || file.span[1] > other.span[1]) latest.set(file.facts.vehicle, file);
  }
}

export function requireNoHiddenVehicles(
  sources: readonly Source[],
  facts: readonly FileFacts[],
  results: readonly { source: number; clues?: Clues }[],
): void {
  const byFile = sources.map((): Clues[] => []);
  for (const { source, clues } of results) if (clues && clues.span[0] < Infinity) byFile[source].push(clues);
  const files = byFile.flatMap((clues, at) => {
    if (clues.length === 0) return [];
    requireOneVehicle(sources[at], facts[at].suspects!, clues);
    const span = [
      Math.min(...clues.map(({ span }) => span[0])),
      Math.max(...clues.map(({ span }) => span[1])),
    ];
    return [{ name: sources[at].name, facts: facts[at], span }];
  });
  requireTurns(files);
}
