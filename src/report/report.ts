import type { Clock } from '../columns/time/clock.js';
import { LANGUAGE } from '../command/shared.js';
import { flagOf, type Spec, valuesOf } from '../command/spec.js';
import type { Engine } from '../engine/engine.js';
import { usageError } from '../errors.js';
import { shellWord } from '../io/shell.js';
import { sayIn } from '../language/catalogue.js';
import type { Language, Say } from '../language/say.js';
import type { ReportOptions, Summary } from '../run/options.js';
import type { RejectedRows, Reporter, Run } from '../run/run.js';
import { REJECTS, type Tally } from '../table/rejects.js';
import { formatCount } from '../wording.js';
import { type Example, firstExamples, pickExamples } from './examples.js';
import { htmlOf } from './html.js';
import type { Findings, Page, Section } from './model.js';
import { REASONS } from './reasons.js';

export interface Account {
  readonly rows: number;
  readonly kept: number;
  readonly rejected: Tally;
  readonly notes: string[];
  readonly options: Record<string, unknown>;
  readonly version: string;
}

const MOST_FILES = 6;

function flagsOf(spec: Spec, options: Record<string, unknown>): [string, string][] {
  const spelt = (value: unknown): string =>
    typeof value === 'object' && !Array.isArray(value)
      ? Object.entries(value!)
          .map((entry) => entry.join('='))
          .join()
      : (value as string | number | string[]).toString();
  return Object.entries(options)
    .filter(
      ([name, value]) =>
        !spec.options[name]?.isIncidental && value !== false && value !== undefined && value !== null,
    )
    .map(([name, value]) => [flagOf(name), value === true ? '' : spelt(value)]);
}

/** What a run will show. The job gives its findings, and the run the rest. */
export class Report implements Reporter {
  readonly say: Say;
  /** Whether the run's notes, its counts of rows and its rejected rows may be shown. */
  showsAccount = true;
  private readonly language: Language;
  private told?: { command: string[]; findings: Findings };

  constructor(
    private readonly spec: Spec,
    options: ReportOptions,
  ) {
    if (!/\.html?$/i.test(options.report!))
      throw usageError(`--report ${options.report}: end the name in .html.`);
    this.language = valuesOf(LANGUAGE, options).lang;
    this.say = sayIn(this.language);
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
    const shown = [...paths.slice(0, MOST_FILES).map(shellWord), ...(paths.length > MOST_FILES ? ['…'] : [])];
    this.told = { command: ['citytrace', command, ...shown], findings };
  }

  async html(engine: Engine, rejects: readonly RejectedRows[], summary: Summary): Promise<string> {
    const examples: Example[] = [];
    for (const { pieces, datasets } of rejects) {
      const { results } = await engine.group('report', pickExamples, pieces, {
        inputs: { [REJECTS]: datasets },
      });
      examples.push(...firstExamples(results));
    }
    return htmlOf(this.page(summary, examples));
  }

  private page(account: Account, examples: readonly Example[]): Page {
    const { command, findings } = this.told!;
    const options = flagsOf(this.spec, account.options);
    const words = options.flatMap(([flag, value]) => (value === '' ? [flag] : [flag, shellWord(value)]));
    return {
      ...findings,
      language: this.language,
      notes: this.showsAccount ? account.notes : [],
      sections: [...findings.sections, ...(this.showsAccount ? this.rowSections(account, examples) : [])],
      made: { command: [...command, ...words].join(' '), version: account.version },
    };
  }

  private rowSections({ rows, kept, rejected }: Account, examples: readonly Example[]): Section[] {
    const { say } = this;
    const meaning = (reason: string): string => say(this.spec.reasons?.[reason] ?? REASONS[reason] ?? reason);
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

/** Undefined if none was asked for. */
export const reportOf = ({ report }: Run): Report | undefined =>
  report instanceof Report ? report : undefined;
