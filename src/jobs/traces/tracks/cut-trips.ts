import { textOf } from '../../../columns/bytes.js';
import type { Cells } from '../../../columns/rows.js';
import { MINUTE } from '../../../columns/time/units.js';
import { allBytes } from '../../../columns/workspace.js';
import { inputError } from '../../../errors.js';
import { addTally, type Tally } from '../../../table/rejects.js';
import { printable } from '../../../wording.js';
import { occupancyOf, type SplitKind } from '../read/split-column.js';
import type { Tracks } from './tracks.js';

export interface TripRules {
  readonly minPoints: number;
  /** Of the last carried column, if its changes cut trips. */
  readonly split?: SplitKind;
  /** The most fixes of a change that is taken back. */
  readonly flicker: number;
  readonly onlyOccupied: boolean;
}

/** A trip's fixes are `order[start .. end]`, and its line is `order[start .. reach]`. It is numbered from 1. */
export type VisitTrip = (trip: number, start: number, end: number, reach: number) => void;

/** Where fixes are minutes apart, one or two of them are a real ride. */
const LONGEST_FLICKER = 2 * MINUTE;

/** Cuts tracks into trips, and counts them. */
export class TripCutter {
  private readonly column?: Cells;

  constructor(
    private readonly tracks: Tracks,
    private readonly rules: TripRules,
    private readonly counts: Tally,
  ) {
    this.column = rules.split && tracks.fixes.carried.at(-1);
  }

  /** The track is `order[first .. last]`. */
  cut(first: number, last: number, visit: VisitTrip): void {
    const { tracks, column, rules } = this;
    for (let start = first, end, runEnd = first, trip = 0; start < last; start = end) {
      if (start === runEnd) runEnd = tracks.endOfRun(start, last);
      end = column ? this.endOfSame(column, start, runEnd) : runEnd;
      // The step to the first fix of the next trip is driven too, but not the way from one order to the next.
      const reach = rules.split === 'trips' ? end : Math.min(end + 1, runEnd);
      if (reach - start < rules.minPoints) tracks.rejectAll(start, end, 'short_trip');
      else if (rules.split === 'status' && !this.weigh(start, reach) && rules.onlyOccupied)
        tracks.rejectAll(start, end, 'not_occupied');
      else {
        this.counts.trips++;
        visit(++trip, start, end, reach);
      }
    }
  }

  /** Where the cells first differ from the one at `start`, other than by a flicker. */
  private endOfSame(cells: Cells, start: number, end: number): number {
    const { tracks, rules } = this;
    const [{ order }, { times }] = [tracks, tracks.fixes];
    const most = rules.split === 'trips' ? 0 : rules.flicker;
    const isSame = (at: number): boolean => tracks.compareCells(cells, order[at], order[start]) === 0;
    for (let at = start + 1; ; at++) {
      while (at < end && isSame(at)) at++;
      let back = at + 1;
      while (back < end && back - at <= most && !isSame(back)) back++;
      if (back >= end || back - at > most || times[order[back]] - times[order[at]] > LONGEST_FLICKER)
        return at;
      addTally(this.counts, { flickers: 1 });
      at = back;
    }
  }

  /** Counts a taxi's trip, and returns whether it had a passenger. */
  private weigh(start: number, reach: number): boolean {
    const [{ tracks, counts }, { starts, ends }] = [this, this.column!];
    const word = textOf(allBytes(), starts[tracks.order[start]], ends[tracks.order[start]]);
    const occupancy = occupancyOf(word);
    // Whole metres add up to the same in any order.
    const metres = Math.round(tracks.lengthOf(start, reach));
    if (occupancy === 1) addTally(counts, { occupied_trips: 1, occupied_m: metres });
    else if (occupancy === 0) addTally(counts, { empty_m: metres });
    else if (!this.rules.onlyOccupied || word === '') addTally(counts, { unknown_status_m: metres });
    else
      throw inputError(
        `--occupied: cannot tell whether the status "${printable(word, 40)}" means a passenger. Write 1 and 0, or name another column with --split-on.`,
      );
    return occupancy === 1;
  }
}
