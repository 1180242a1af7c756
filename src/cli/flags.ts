import { type Command, InvalidArgumentError } from 'commander';
import { PLAIN_NUMBER } from '../columns/spelling.js';

export function number(text: string): number {
  if (PLAIN_NUMBER.test(text.trim())) return Number(text);
  throw new InvalidArgumentError('Give a plain number, such as 4 or 0.85.');
}

export const repeated = (text: string, earlier: string[] = []): string[] => [...earlier, text];

/** Repeatable, and split at commas. */
export const words = (text: string, earlier: string[] = []): string[] => [...earlier, ...text.split(/[,，]/)];

function roleMap(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  // A comma divides only where another role follows, so a column's name may hold one.
  const entries = text.split(/[,，](?=[^,，=]+=)/).map((entry) => {
    const [role, column] = entry.split(/=(.*)/s).map((part) => part.trim());
    if (!role || !column)
      throw new InvalidArgumentError('Write ROLE=COLUMN, as in --map card=card_no,time=3');
    return [role.toLowerCase(), column] as const;
  });
  return { ...earlier, ...Object.fromEntries(entries) };
}

function setting(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, key, value] = /^([^=\s]+)=(.*)$/s.exec(text) ?? [];
  if (!key) throw new InvalidArgumentError('Write KEY=VALUE, as in --spark-conf spark.executor.memory=4g');
  return { ...earlier, [key]: value };
}

export const inputFlags = (command: Command): Command =>
  command
    .optionsGroup('Input:')
    .option('--map <role=column,...>', 'which column plays which role, by name or by number from 1', roleMap)
    .option('--encoding <name>', 'the encoding of text files, such as gbk (default: utf-8)')
    .option(
      '--sheet <name>',
      "which sheet of an xlsx file, by name or number; repeatable; a side file's as stations:NAME",
      repeated,
    );

export const decimalFlag = (command: Command): Command =>
  command.option('--decimal <mark>', 'point or comma, where a file does not settle what 1,234 means');

export const spellingFlags = (command: Command): Command =>
  command
    .option(
      '--time-format <format>',
      'for ambiguous or rare times: "%d/%m/%Y %H:%M", dmy, mdy, unix, unix-ms, excel, seconds',
    )
    .option('--timezone <zone>', 'the local zone, such as Asia/Shanghai or +08:00');

export const timeFlags = (command: Command): Command =>
  spellingFlags(command)
    .option('--from <time>', 'keep rows from this time')
    .option('--to <time>', 'keep rows before this time');

/** What a command's answer is, where it is not just a table. */
interface Traits {
  geographic?: boolean;
  features?: boolean;
}

const formatsOf = ({ geographic, features }: Traits): string =>
  features
    ? '.gpkg, .shp, .zip, .fgb, .parquet, .geojson, .geojsonl, .xlsx or .csv'
    : `.csv, .tsv, .jsonl${geographic ? ', .geojson, .gpkg, .fgb, .shp' : ''}, .xlsx or .parquet`;

const RAW_TEXT = [
  '--raw-text',
  "put no ' before text that a spreadsheet would run, and take none off",
] as const;

export const outputFlags = (command: Command, traits: Traits = {}): Command =>
  command
    .optionsGroup('Output:')
    .option('-o, --output <file>', `${formatsOf(traits)} (default: CSV on standard output)`)
    .option('--summary <file>', 'write the counts, times and options as JSON')
    .option(...RAW_TEXT);

export const messageFlags = (command: Command): Command =>
  command
    .option('--quiet', 'show no progress bar and no summary')
    .option('--debug', 'show the stack trace of an error');

export const resourceFlags = (command: Command): Command =>
  command
    .optionsGroup('Resources:')
    .option('--threads <n>', '(default: all cores)', number)
    .option(
      '--memory <size>',
      "spill to disk to stay under this, such as 4GB (default: half the machine's; on Spark, 2GB a process)",
    )
    .option('--temp <folder>', "where to spill (default: the system's temporary folder)")
    .option('--engine <name>', 'local or spark (default: local)')
    .option('--master <url>', "Spark's master (default: local[*])")
    .option('--spark-conf <key=value>', 'a setting for Spark; repeatable', setting)
    .option('--dry-run', 'print what would be submitted to Spark, and run nothing');

/** For commands that read and write tables. */
export const runFlags = (command: Command, traits: Traits = {}): Command =>
  resourceFlags(
    messageFlags(
      outputFlags(command, traits).option('--rejects <file>', 'list each rejected row with its reason'),
    ),
  );

export const reportFlags = (command: Command): Command =>
  command
    .optionsGroup('Output:')
    .option('--report <file.html>', 'write one page of charts and maps that opens offline')
    .option('--lang <language>', "the report's language: en or zh (default: en)");

/** For commands that follow a stream. */
export const accountFlags = (command: Command): Command =>
  messageFlags(
    command
      .optionsGroup('Output:')
      .option('--summary <file>', 'at the end, write the counts, times and options as JSON')
      .option('--rejects <file>', 'append each rejected row with its reason')
      .option(...RAW_TEXT),
  );

export const example = (command: Command, ...lines: string[]): Command =>
  command.addHelpText(
    'after',
    `\nExample${lines.length > 1 ? 's' : ''}:\n${lines.map((line) => `  ${line}`).join('\n')}`,
  );
