import { compareText } from '../../../columns/bytes.js';
import type { Coded } from '../../../columns/rows.js';
import { sum } from '../../../columns/sort.js';
import type { PieceReader } from '../../../table/reader.js';
import { whyNoId, withoutZeroFraction } from '../../../table/values/ids.js';
import { MAX_STATIONS, stationKey } from './stations.js';

// Names a blank station from the other taps of its gate.

export interface GateFindings {
  /** Each gate's taps that have a station, by its spelling. */
  readonly named: [gate: string, station: string, taps: number][];
  /** Those that have none, and the place among the piece's spellings that they were given. */
  readonly blank: [gate: string, place: number, taps: number][];
}

/** Numbers a piece's stations afresh, so that the blank ones of each gate have a number of their own. */
export class BlankStations {
  /** By the new numbers. */
  readonly spellings: string[] = [];
  private readonly gates: Coded;
  private readonly gateNames: string[] = [];
  private readonly stationNames: string[] = [];
  private readonly places: number[] = [];
  /** By the codes of a gate and a station. */
  private readonly pairs = new Map<number, { gate: string; station?: string; place: number; taps: number }>();

  /** `stationPart` finds what all the gates of one station have in common. */
  constructor(
    private readonly reader: PieceReader,
    private readonly stations: Coded,
    private readonly stationPart?: RegExp,
  ) {
    this.gates = reader.coded('gate');
  }

  /** After the stations have been read. */
  read(): void {
    const { gates, stations, reader, pairs } = this;
    gates.read();
    gates.dictionary.explain(this.gateNames, (text) => {
      const name = whyNoId(text) ? '' : withoutZeroFraction(text);
      return this.stationPart?.exec(name)?.[0] ?? name;
    });
    stations.dictionary.explain(this.stationNames, (text) => text);
    for (let row = 0; row < reader.rows.count; row++) {
      if (reader.kept[row] === 0) continue;
      const key = gates.codes[row] * 2 ** 16 + stations.codes[row];
      const pair =
        pairs.get(key) ?? pairs.set(key, this.newPair(gates.codes[row], stations.codes[row])).get(key)!;
      pair.taps++;
      stations.codes[row] = pair.place;
    }
  }

  findings(): GateFindings {
    const pairs = [...this.pairs.values()].filter(({ gate }) => gate !== '');
    return {
      named: pairs.flatMap(({ gate, station, taps }): GateFindings['named'] =>
        station === undefined ? [] : [[gate, station, taps]],
      ),
      blank: pairs.flatMap(({ gate, station, place, taps }): GateFindings['blank'] =>
        station === undefined ? [[gate, place, taps]] : [],
      ),
    };
  }

  private newPair(
    gateCode: number,
    code: number,
  ): { gate: string; station?: string; place: number; taps: number } {
    const [gate, station] = [this.gateNames[gateCode], this.stationNames[code]];
    const isBlank = whyNoId(station) !== undefined;
    if (isBlank && this.spellings.length < MAX_STATIONS / 2)
      return { gate, place: this.spellings.push('') - 1, taps: 0 };
    return {
      gate: isBlank ? '' : gate,
      station,
      place: (this.places[code] ??= this.spellings.push(station) - 1),
      taps: 0,
    };
  }
}

/** A gate belongs to a station that has this share of its named taps. */
const AGREEING = 0.95;
/** Where fewer of all taps are at such gates, each station numbers its gates for itself, and a gate tells nothing. */
const AT_SUCH_GATES = 0.8;

/** Fills in the spellings of blank stations, piece by piece. Returns how many taps that names. */
export function nameBlankStations(
  pieces: readonly { stations: string[]; gates?: GateFindings }[],
  known: ReadonlyMap<string, string>,
): number {
  const votes = new Map<string, Map<string, { spelling: string; taps: number }>>();
  for (const [gate, spelling, taps] of pieces.flatMap(({ gates }) => gates?.named ?? [])) {
    const ofGate = votes.get(gate) ?? votes.set(gate, new Map()).get(gate)!;
    const key = known.get(stationKey(spelling)) ?? stationKey(spelling);
    ofGate.set(key, { spelling, taps: taps + (ofGate.get(key)?.taps ?? 0) });
  }
  const stationOf = new Map<string, string>();
  let [all, atSuchGates] = [0, 0];
  for (const [gate, ofGate] of votes) {
    const ranked = [...ofGate.values()].sort(
      (a, b) => b.taps - a.taps || compareText(a.spelling, b.spelling),
    );
    const total = sum(ranked.map(({ taps }) => taps));
    all += total;
    if (ranked[0].taps < AGREEING * total) continue;
    atSuchGates += total;
    stationOf.set(gate, ranked[0].spelling);
  }
  if (atSuchGates < AT_SUCH_GATES * all) return 0;
  let named = 0;
  for (const { stations, gates } of pieces) {
    for (const [gate, place, taps] of gates?.blank ?? []) {
      stations[place] = stationOf.get(gate) ?? '';
      if (stationOf.has(gate)) named += taps;
    }
  }
  return named;
}
