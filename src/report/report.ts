import { basename } from 'node:path';
import type { Clock } from '../columns/time/clock.js';
import { LANGUAGE } from '../command/shared.js';
import { flagOf, type Spec, valuesOf } from '../command/spec.js';
import { usageError } from '../errors.js';
import { findFiles } from '../formats/find-files.js';
import { shellWord } from '../io/shell.js';
import { sayIn } from '../language/catalogue.js';
import type { Language, Say } from '../language/say.js';
import type { ReportOptions, Summary } from '../run/options.js';
import type { RejectedRows, Reporter, Run } from '../run/run.js';
import { REJECTS, type Tally } from '../table/rejects.js';
import { formatCount, plural } from '../wording.js';
import { type Example, firstExamples, pickExamples } from './examples.js';
import { htmlOf } from './html.js';
import type { Findings, MapView, Section, Tiles } from './model.js';
import { REASONS } from './reasons.js';
import { tilesAt } from './tiles.js';

export interface Account {
  readonly rows: number;
  readonly kept: number;
  readonly rejected: Tally;
  readonly notes: string[];
  readonly options: Record<string, unknown>;
  readonly version: string;
}

/** A larger share of rejected rows belongs in the headline. */
const NOTABLE_SHARE = 0.1;

/** The words of the options that shape the answer. */
function flagsOf(spec: Spec, options: Record<string, unknown>): string[] {
  return Object.entries(options).flatMap(([name, value]) => {
    if (spec.options[name]?.isIncidental || value === false || value === undefined || value === null)
      return [];
    if (value === true) return [flagOf(name)];
    const all =
      typeof value === 'object' && !Array.isArray(value)
        ? Object.entries(value).map((entry) => entry.join('='))
        : [value as string].flat();
    // A flag that is given again for each value keeps a comma as part of one.
    const areRepeated =
      all.length > 1 && (spec.options[name].fromText?.('a=1,b=2') as unknown[] | undefined)?.length === 1;
    return (areRepeated ? all : [all.join()]).flatMap((one) => [flagOf(name), shellWord(String(one))]);
  });
}

const mapsIn = (sections: readonly Section[]): MapView[] =>
  sections.flatMap(({ view }) =>
    view?.kind === 'map'
      ? [view]
      : view?.kind === 'table'
        ? view.items.flatMap(({ detail = [] }) => mapsIn(detail))
        : [],
  );

/** What a run will show. The job gives its findings, and the run the rest. */
export class Report implements Reporter {
  readonly say: Say;
  /** Whether the run's notes, its counts of rows and its rejected rows may be shown. */
  showsAccount = true;
  /** For the footer's command: options that the summary withholds, in a form that may be shown. */
  readonly restated: Record<string, unknown> = {};
  private readonly language: Language;
  private readonly tiles: Tiles;
  private told?: { command: string[]; findings: Findings };

  constructor(
    private readonly spec: Spec,
    private readonly options: ReportOptions,
  ) {
    if (!/\.html?$/i.test(options.report!))
      throw usageError(`--report ${options.report}: end the name in .html.`);
    this.language = valuesOf(LANGUAGE, options).lang;
    this.say = sayIn(this.language);
    this.tiles = tilesAt(options.tiles);
  }

  /** `inputs` are the command's arguments, or rows in memory. */
  tell(command: string, inputs: readonly unknown[], findings: Findings): void {
    const paths = inputs.flatMap((input): string[] =>
      typeof input === 'string'
        ? [input]
        : Array.isArray(input) && typeof input[0] === 'string'
          ? (input as string[])
          : [],
    );
    this.told = { command: ['citytrace', command, ...paths.map(shellWord)], findings };
  }

  async claimFiles(run: Run): Promise<void> {
    if (typeof this.options.basemap === 'string')
      await run.claimInputs(await findFiles([this.options.basemap]));
  }

  async html(run: Run, rejects: readonly RejectedRows[], account: Summary): Promise<string> {
    const [{ say, options }, { command, findings }, examples] = [this, this.told!, [] as Example[]];
    for (const { pieces, datasets } of rejects) {
      const { results } = await run.engine.group('report', pickExamples, pieces, {
        inputs: { [REJECTS]: datasets },
      });
      examples.push(...firstExamples(results));
    }
    const [maps, notes] = [mapsIn(findings.sections), this.showsAccount ? [...account.notes] : []];
    const basemap =
      options.basemap === undefined
        ? undefined
        : await (await import('./basemap.js')).basemapUnder(run, say, options, maps, notes);
    const words = [
      ...command,
      ...flagsOf(this.spec, { ...account.options, ...this.restated }),
      '--report',
      shellWord(basename(options.report!)),
    ];
    return htmlOf({
      ...findings,
      caveat: this.showsAccount ? this.leftOut(account) : '',
      language: this.language,
      notes,
      sections: [...findings.sections, ...(this.showsAccount ? this.rowSections(account, examples) : [])],
      grounds: maps.length > 0 ? [...(basemap ? [basemap] : []), ...(findings.grounds ?? [])] : [],
      tiles: maps.some(({ planar }) => !planar) ? this.tiles : undefined,
      made: { command: words.join(' '), version: account.version },
    });
  }

  private readonly meaningOf = (reason: string): string =>
    this.say(this.spec.reasons?.[reason] ?? REASONS[reason] ?? reason);

  /** Rows that the user left out are no news. */
  private leftOut({ rows, rejected }: Account): string {
    const { say } = this;
    const notable = Object.entries(rejected).filter(
      ([reason, count]) => reason !== 'filtered' && count >= NOTABLE_SHARE * rows,
    );
    const counts = notable.map(
      ([reason, count]) =>
        say`${formatCount(count)} (${this.meaningOf(reason).replace(/^[A-Z](?![A-Z])/, (first) => first.toLowerCase())})`,
    );
    return counts.length > 0 ? say`Left out, of ${plural(rows, 'row')}: ${counts.join(say(', '))}.` : '';
  }

  private rowSections({ rows, kept, rejected }: Account, examples: readonly Example[]): Section[] {
    const { say, meaningOf: meaning } = this;
    const [all, good, bad] = [rows, kept, rows - kept].map(formatCount);
    const reasons = Object.entries(rejected).map(([reason, value]) => ({
      label: meaning(reason),
      value,
      tone: 'second' as const,
    }));
    const listed: Section = {
      title: say('Examples of rejected rows'),
      caption: say('The first few for each reason. --rejects lists them all.'),
      view: {
        kind: 'table',
        columns: [say('Reason'), say('File'), say('Row'), say('Text')],
        items: examples.map(({ file, row, reason, text }) => ({
          cells: [`${meaning(reason)} (${reason})`, file.split(/[/\\]/).at(-1)!, row || null, text],
        })),
      },
    };
    return [
      {
        title: say('Where the rows went'),
        caption: say`Rows read: ${all}. Kept: ${good}. Rejected: ${bad}.`,
        view:
          reasons.length > 0
            ? {
                kind: 'bars',
                unit: say('rows'),
                bars: [{ label: say('Kept'), value: kept }, ...reasons],
              }
            : undefined,
      },
      ...(examples.length > 0 ? [listed] : []),
    ];
  }
}

/** For a job's trait `reports`. */
export const reportsOf =
  (spec: Spec) =>
  (options: ReportOptions): Report =>
    new Report(spec, options);

/** Says that a list is cut, if it is. */
export const topOf = (say: Say, shown: number, total: number, which: string): string =>
  shown < total ? say`Shown: ${formatCount(shown)} of ${formatCount(total)}, the ${which}. ` : '';

export const timeText = (clock: Clock, time: number): string =>
  new Date(clock.local(time) / 1000).toISOString().slice(0, 19).replace('T', ' ');

/** The heading of a column of times, which says whose clock they are on. Times with no zone are as they were written. */
export const timeHeading = (name: string, timeType: string, zone?: string): string =>
  timeType === 'seconds' ? `${name} (s)` : zone === undefined ? name : `${name} (${zone})`;

/** Undefined if none was asked for. */
export const reportOf = ({ report }: Run): Report | undefined =>
  report instanceof Report ? report : undefined;
