// `npm run manual`: writes the manual's tables of flags from the specs. A page asks for one with
// `<!-- flags: COMMAND / GROUP -->`, or for the whole reference with `<!-- flags: all -->`, and ends it with `<!-- end -->`.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import * as prettier from 'prettier';
import {
  defaultOf,
  describe,
  examplesOf,
  flagsOf,
  helpOf,
  meaningOf,
  signatureOf,
} from '../dist/command/help.js';
import * as shared from '../dist/command/shared.js';
import { flagOf } from '../dist/command/spec.js';
import { SPECS } from '../dist/library/checked.js';
import '../dist/library/commands.js';

const DOCS = fileURLToPath(new URL('../docs', import.meta.url));
const specs = [...SPECS.values()];

const code = (text) => `\`${text}\``;
/** Flags, variables and lists of columns are set as code. */
const marked = (text) =>
  text.replace(
    /(?<![\w-])(--[a-z][a-z-]*|CITYTRACE_\w+|\S+:\/\/[\w:/]*\w|\w+(,\w+)*,[a-z]\w*|\w+_\w*)/g,
    code,
  );
const sentence = (text) => `${marked(text).replace(/^[a-z](?!\b)|^a\b/, (letter) => letter.toUpperCase())}.`;

function defaultCell(option) {
  if (option.required) return 'required';
  const usual = defaultOf(option) ?? '';
  return /^\S+$/.test(usual) ? code(usual) : marked(usual);
}

function table(flags) {
  const rows = flags.map(([name, option]) => [
    code(signatureOf(name, option)),
    defaultCell(option),
    sentence(meaningOf(option)),
  ]);
  const lines = [['Flag', 'Default', 'Meaning'], ['-', '-', '-'], ...rows];
  return lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

function groupTable(request) {
  const [command, heading] = request.split(' / ');
  const { options = {} } = specs.find(({ name }) => name === command) ?? {};
  const flags = flagsOf(options).filter(([, { group }]) => group === heading);
  if (flags.length === 0) throw new Error(`No command "${command}" has a group of flags "${heading}".`);
  return table(flags);
}

function reference() {
  const { INPUT, NUMBERS, TIMES, PLANAR, LAYER, RUN, REPORT, MESSAGES, KAFKA, WATCH } = shared;
  const common = {
    ...KAFKA,
    ...WATCH,
    ...RUN,
    ...REPORT,
    ...MESSAGES,
    ...INPUT,
    ...NUMBERS,
    ...TIMES,
    ...PLANAR,
    ...LAYER,
  };
  const isCommon = ([name, option]) => name in common && helpOf(common[name]) === helpOf(option);
  const sections = specs.map((spec) => {
    const flags = flagsOf(spec.options, MESSAGES);
    const reasons = Object.keys(spec.reasons ?? {}).map(code);
    return [
      `## ${code(spec.name)}`,
      code(['citytrace', spec.name, '[flags]', ...(spec.arguments ?? []).map(({ name }) => name)].join(' ')),
      marked(describe(spec)).replace(/\n(?=(Roles|Columns|Memory): )/g, '\n- '),
      reasons.length > 0 && `The job's own reasons for rejecting a row: ${reasons.join(', ')}.`,
      flags.some((flag) => !isCommon(flag)) && table(flags.filter((flag) => !isCommon(flag))),
      `[Shared flags](#shared-flags): ${flags
        .filter(isCommon)
        .map(([name]) => code(flagOf(name)))
        .join(', ')}.`,
      ['```sh', ...examplesOf(spec), '```'].join('\n'),
    ];
  });
  return [...sections.flat(), '## Shared flags', table(flagsOf(common))].filter(Boolean).join('\n\n');
}

const MARKED = /(<!-- flags: (.+?) -->).*?(<!-- end -->)/gs;

/** Each page that has such tables, as it is and as it should be. */
export async function pages() {
  const all = readdirSync(DOCS)
    .filter((name) => name.endsWith('.md'))
    .map((name) => ({ path: join(DOCS, name), text: readFileSync(join(DOCS, name), 'utf8') }));
  const fill = (_, start, request, end) =>
    [start, request === 'all' ? reference() : groupTable(request), end].join('\n\n');
  return Promise.all(
    all
      .filter(({ text }) => text.includes('<!-- flags:'))
      .map(async ({ path, text }) => {
        const style = { ...(await prettier.resolveConfig(path)), filepath: path };
        return { path, text, current: await prettier.format(text.replace(MARKED, fill), style) };
      }),
  );
}

if (process.argv[1] === fileURLToPath(import.meta.url))
  for (const { path, current } of await pages()) writeFileSync(path, current);
