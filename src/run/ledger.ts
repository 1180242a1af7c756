import { sayIn } from '../language/catalogue.js';
import { sum } from '../columns/sort.js';
import { addTally, type Tally } from '../table/rejects.js';
import { unusedSheetNotes } from '../table/unused-sheets.js';
import type { Summary, SummaryLists } from './options.js';
import { version } from './version.js';

/** The running account of a run: its rows, its counts and its time. */
export class Ledger {
  rows = 0;
  readonly rejected: Tally = {};
  readonly counts: Tally = {};
  readonly notes: string[] = [];
  readonly usedSheets = new Set<string>();
  readonly lists: SummaryLists = {};
  private readonly started = performance.now();
  private readonly seconds: Tally = {};
  private stage = { name: 'open', started: this.started };

  get kept(): number {
    return this.rows - sum(Object.values(this.rejected));
  }

  enter(name: string): void {
    const now = performance.now();
    addTally(this.seconds, { [this.stage.name]: (now - this.stage.started) / 1000 });
    this.stage = { name, started: now };
  }

  summary(options: object): Summary {
    const say = sayIn((options as { lang?: string }).lang);
    this.enter(this.stage.name);
    const seconds = Object.entries({ ...this.seconds, total: (performance.now() - this.started) / 1000 });
    const rejected = Object.entries(this.rejected).sort((a, b) => b[1] - a[1] || (a[0] < b[0] ? -1 : 1));
    return {
      rows: this.rows,
      kept: this.kept,
      rejected: Object.fromEntries(rejected),
      counts: { ...this.counts },
      ...this.lists,
      notes: [...this.notes, ...unusedSheetNotes(options, this.usedSheets)].map((note) => say(note)),
      seconds: Object.fromEntries(seconds.map(([stage, time]) => [stage, Number(time.toFixed(3))])),
      peak_memory_mb: Math.round((process.resourceUsage().maxRSS * 1024) / 1e6),
      options: Object.fromEntries(Object.entries(options).filter(([, value]) => isSetting(value))),
      version,
    };
  }
}

/** Leaves out streams, signals, callbacks and rows given in memory. */
function isSetting(value: unknown): boolean {
  const plain = (item: unknown): boolean => ['string', 'number', 'boolean'].includes(typeof item);
  if (Array.isArray(value)) return value.every(plain);
  const isRecord =
    typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === Object.prototype;
  return isRecord ? Object.values(value).every(plain) : plain(value);
}
