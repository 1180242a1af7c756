import { pack, unpackEach } from '../../../columns/block.js';
import { combine } from '../../../columns/bytes.js';
import { IntList } from '../../../columns/lists.js';
import { groupByKey, sortNumbers } from '../../../columns/sort.js';
import { kernel, type Task } from '../../../engine/engine.js';
import { reported, type Rule, squaredDistance, strideOf } from '../join/rule.js';
import { divideRecords, joinRecords, type Records, someRecords } from '../read/records.js';
import { isDrawn, numbersIn, type Parting } from './candidates.js';
import { Comparer } from './compare.js';
import type { Spelling, Traits } from './kinds.js';
import { distanceLevel, SAME } from './levels.js';
import type { Agreement } from './model.js';
import { profileLayout, spelledProfiles } from './profile.js';
import type { Prospects } from './prospects.js';
import { commonnessOf, type Vocabulary } from './vocabulary.js';

// Brings the two profiles of each pair together. The first travels to the partition of the second, as a guest.

export interface Comparing extends Parting {
  readonly rule: Rule;
  readonly traits: readonly Traits[];
  readonly vocabularies: readonly Vocabulary[];
}

/** Spells the profiles of a piece as they are compared, and sends them to the partitions of their rows. */
export const spellProfiles = kernel<
  Omit<Comparing, 'vocabularies' | 'traits'> & {
    spellings: readonly Spelling[];
    firstRowOfPiece: readonly number[];
  }
>(import.meta.url, 'spellProfiles', ({ rule, spellings, rowsInPart, firstRowOfPiece }) => (task) => {
  const firstRow = firstRowOfPiece[task.partition];
  for (const records of unpackEach<Records>(task.blocks('profiles'))) {
    const spelled = { ...records, texts: spelledProfiles(records.texts, spellings) };
    const partOf = records.rows.map((row) => (firstRow + row) / rowsInPart);
    for (const [part, own] of divideRecords(
      profileLayout(rule),
      spelled,
      firstRow,
      partOf,
      partOf.at(-1)! + 1,
    ))
      task.emit('profiles', part, pack<Records>(own));
  }
});

/** A partition's profiles, and for each of its rows the place among them. */
function residentsOf(
  task: Task,
  rowsInPart: number,
): { residents: Records; placeOf: (row: number) => number } {
  const residents = joinRecords([...unpackEach<Records>(task.blocks('profiles'))]);
  const [places, first] = [new Int32Array(rowsInPart), task.partition * rowsInPart];
  residents.rows.forEach((row, place) => (places[row - first] = place));
  return { residents, placeOf: (row) => places[row - first] };
}

interface Guests extends Records {
  /** Guest `g` is to meet the rows `hosts[starts[g] .. starts[g + 1]]`. */
  starts: Int32Array;
  hosts: Int32Array;
}

/** Sends each pair once, however many passes found it. With a `share` below 1, only a sample. */
export const sendGuests = kernel<Pick<Comparing, 'rule' | 'rowsInPart'> & { share: number }>(
  import.meta.url,
  'sendGuests',
  ({ rule, rowsInPart, share }) =>
    (task) => {
      if (task.size('pairs') === 0) return;
      const { residents, placeOf } = residentsOf(task, rowsInPart);
      const pairs = numbersIn(task, 'pairs');
      const firsts = new Int32Array(pairs.length / 2).map((_, pair) => placeOf(pairs[2 * pair]));
      const { starts, order } = groupByKey(firsts, residents.rows.length);
      const seconds = order.map((pair) => pairs[2 * pair + 1]);
      const visits: ({ guests: IntList; starts: IntList; hosts: IntList } | undefined)[] = [];
      for (let guest = 0; guest < residents.rows.length; guest++) {
        sortNumbers(seconds, starts[guest], starts[guest + 1]);
        for (let at = starts[guest]; at < starts[guest + 1]; at++) {
          if (
            (at > starts[guest] && seconds[at] === seconds[at - 1]) ||
            !isDrawn(combine(residents.rows[guest], seconds[at]), share)
          )
            continue;
          const visit = (visits[Math.floor(seconds[at] / rowsInPart)] ??= {
            guests: new IntList(),
            starts: new IntList(),
            hosts: new IntList(),
          });
          if (visit.guests.length === 0 || visit.guests.values[visit.guests.length - 1] !== guest) {
            visit.guests.push(guest);
            visit.starts.push(visit.hosts.length);
          }
          visit.hosts.push(seconds[at]);
        }
      }
      visits.forEach((visit, part) => {
        if (!visit) return;
        visit.starts.push(visit.hosts.length);
        const records = someRecords(profileLayout(rule), residents, visit.guests.contents());
        task.emit(
          'guests',
          part,
          pack<Guests>({ ...records, starts: visit.starts.contents(), hosts: visit.hosts.contents() }),
        );
        task.commit();
      });
    },
);

/** Compares two records at a time. */
export class Meeting implements Agreement {
  readonly comparer: Comparer;
  readonly levels: Int8Array;
  readonly commonness: Float64Array;
  /** NaN without `--within`. */
  distance = NaN;
  /** Then the levels are not all known. */
  isHopeless = false;
  first!: Records;
  firstPlace = 0;
  second!: Records;
  secondPlace = 0;
  private readonly stride: number;

  constructor(
    private readonly params: Omit<Comparing, keyof Parting>,
    private readonly prospects?: Prospects,
  ) {
    const { traits, vocabularies, rule } = params;
    this.comparer = new Comparer(traits, vocabularies);
    this.stride = strideOf(profileLayout(rule));
    this.levels = new Int8Array(traits.length + Number(rule.dimensions > 0));
    this.commonness = new Float64Array(this.levels.length).fill(NaN);
  }

  setFirst(records: Records, place: number): this {
    this.first = records;
    this.firstPlace = place;
    this.comparer.a.load(records.texts, place);
    return this;
  }

  /** Compares the first with this one. False if `--same` keeps them apart. */
  meet(records: Records, place: number): boolean {
    const { comparer, levels, commonness } = this;
    const { a, b } = comparer;
    const { rule, vocabularies } = this.params;
    this.second = records;
    this.secondPlace = place;
    b.load(records.texts, place);
    comparer.glance(levels);
    for (let column = 0; column < a.columns; column++)
      if (levels[column] === SAME) commonness[column] = commonnessOf(vocabularies[column], a.hashes[column]);
    if (rule.dimensions > 0) {
      const { stride } = this;
      const squared = squaredDistance(
        this.first.values,
        stride * this.firstPlace,
        records.values,
        stride * place,
        rule.dimensions,
      );
      this.distance = reported(rule, Math.sqrt(squared));
      levels[a.columns] = distanceLevel(this.distance, rule.within);
    }
    this.isHopeless =
      this.prospects !== undefined && !comparer.mayBeSwapped() && !this.prospects.pursue(this, comparer);
    if (!this.isHopeless) comparer.finish(levels);
    return a.isSame(a.columns, b, a.columns);
  }

  /** Has each pair of a task's partition in turn. */
  forEach(task: Task, rowsInPart: number, visit: () => void): void {
    if (task.size('guests') === 0) return;
    const { residents, placeOf } = residentsOf(task, rowsInPart);
    for (const guests of unpackEach<Guests>(task.blocks('guests'))) {
      const { starts, hosts } = guests;
      for (let guest = 0; guest < guests.rows.length; guest++) {
        this.setFirst(guests, guest);
        for (let at = starts[guest]; at < starts[guest + 1]; at++)
          if (this.meet(residents, placeOf(hosts[at]))) visit();
      }
    }
  }
}
