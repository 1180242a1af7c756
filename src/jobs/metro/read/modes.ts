import type { Coded } from '../../../columns/rows.js';
import { foldName } from '../../../columns/spelling.js';
import { newInts } from '../../../columns/workspace.js';
import { inputError } from '../../../errors.js';
import type { Source, TablePlan } from '../../../table/plan.js';
import type { PieceReader } from '../../../table/reader.js';
import { formatCount, listSome } from '../../../wording.js';
import { OTHER_WORDS } from './tables.js';

// What a row rides on: its mode, which says whether it is the metro's, and its route.

const RAIL =
  /^(rts|mrt|mtr|lrt|tube)$|rail|m[eé]tro(?!bus)|subway|subte|train|underground|u-?bahn|地铁|地鐵|轨道|轨交|轻轨|捷运|捷運/i;
const ROAD = /^(brt|tram|streetcar|coach|boat|bike)$|电车|单车/i;

const isRail = (mode: string): boolean => RAIL.test(foldName(mode));
const isOther = (mode: string): boolean => [ROAD, OTHER_WORDS].some((words) => words.test(foldName(mode)));

/** How to tell the metro's rows by their `mode`. */
export interface ModeRule {
  /** The user's words for the metro, folded. */
  readonly words: readonly string[];
  /** Whether a word that is not known means the metro, as in a column of that name which holds something else. */
  readonly takesUnknown: boolean;
}

export function planModes(sources: readonly Source[], given: string | readonly string[] = []): ModeRule {
  const words = [given].flat().map(foldName);
  const seen = [...new Set(sources.flatMap(({ sample }) => sample.mode ?? []))].filter(Boolean);
  const takesUnknown = words.length === 0 && !seen.some((mode) => isRail(mode) || isOther(mode));
  const ofRides = sources.find(({ plan }) => plan.shape === 'rides' && 'mode' in plan.cells);
  if (takesUnknown && ofRides && seen.length > 1)
    throw inputError(
      `${ofRides.name}: cannot tell which mode is the metro, of ${listSome(seen.sort())}. Name it with --metro-mode.`,
    );
  return { words, takesUnknown };
}

/** Undefined for a word that is not known. */
function isMetroMode(mode: string, { words, takesUnknown }: ModeRule): boolean | undefined {
  if (mode === '' || words.includes(foldName(mode))) return true;
  if (isOther(mode)) return false;
  return isRail(mode) || takesUnknown || (words.length > 0 ? false : undefined);
}

export interface Service {
  /** As it is written; empty if it is not known. */
  readonly mode: string;
  readonly route: string;
  readonly isMetro: boolean;
  /** What stands for the station of its rides is no place. */
  readonly hasNoStop?: boolean;
}

const MOST_SERVICES = 0xffff;

/** Numbers the services of a piece's rows. */
export class ServiceColumn {
  /** For each kept row of the batch, its place in `list`. */
  readonly numbers: Int32Array;
  readonly list: Service[] = [];
  /** The modes that were not taken for the metro's, and are not known to be another's. */
  readonly unknown = new Set<string>();
  private readonly byText = new Map<string, number>();
  private readonly byCodes = new Map<number, number>();
  private readonly columns: Coded[];
  private readonly texts: string[][] = [[], []];

  constructor(
    private readonly reader: PieceReader,
    private readonly plan: TablePlan,
    private readonly rule: ModeRule,
    private readonly readsRoutes: boolean,
  ) {
    this.numbers = newInts(reader.rows.capacity).fill(0);
    this.columns = [reader.coded('mode'), reader.coded(readsRoutes ? 'route' : '')];
    this.numberOf('', '');
  }

  /** Whether rows can differ. If not, they all have the first service. */
  get varies(): boolean {
    return 'mode' in this.plan.cells || (this.readsRoutes && 'route' in this.plan.cells);
  }

  read(): void {
    if (!this.varies) return this.readsRoutes ? void this.numbers.fill(0) : undefined;
    const { columns, texts, numbers, byCodes } = this;
    columns.forEach((column, at) => {
      column.read();
      column.dictionary.explain(texts[at], (text) => text);
    });
    const [modes, routes] = columns.map(({ codes }) => codes);
    for (let row = 0; row < this.reader.rows.count; row++) {
      const key = modes[row] * 2 ** 26 + routes[row];
      if (!byCodes.has(key))
        byCodes.set(key, this.numberOf(texts[0][modes[row]] ?? '', texts[1][routes[row]] ?? ''));
      numbers[row] = byCodes.get(key)!;
    }
  }

  isMetro(row: number): boolean {
    return this.list[this.numbers[row]].isMetro;
  }

  numberOf(mode: string, route: string): number {
    const key = `${mode}\n${route}`;
    if (this.byText.has(key)) return this.byText.get(key)!;
    if (this.list.length === MOST_SERVICES)
      throw inputError(
        `${this.plan.name}: more than ${formatCount(MOST_SERVICES)} routes. Name the right columns with --map mode=COLUMN,route=COLUMN`,
      );
    // The metro's gates do not know which train is taken, and it records exits.
    const isOnRoad =
      mode === '' && (this.plan.shape === 'boardings' || (route !== '' && this.plan.shape === 'rides'));
    const isMetro = !isOnRoad && isMetroMode(mode, this.rule);
    if (isMetro === undefined) this.unknown.add(mode);
    this.byText.set(key, this.list.length);
    return this.list.push({ mode: mode || (isMetro ? 'metro' : ''), route, isMetro: isMetro === true }) - 1;
  }
}
