import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { dedupe } from 'citytrace';
import { describe, expect, it } from 'vitest';
import { programFor } from '../../dist/cli/program.js';
import { partOfCatalogue, sayIn } from '../../dist/language/catalogue.js';
import { translator } from '../../dist/language/translate.js';
import { sourceMessages } from '../../scripts/messages.js';
import { citytrace } from '../support/cli.js';
import { fileWith, readText } from '../support/files.js';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const PARTS = readdirSync(join(ROOT, 'messages/zh')).map((name) => [name, partOfCatalogue(name)]);
const CATALOGUE = Object.assign({}, ...PARTS.map(([, part]) => part));
const MESSAGES = sourceMessages();
const ENGLISH = /(?<![\w-])(the|is|are|of|with|and|no|has)(?![\w-])/;

describe('the catalogue', () => {
  it('has a translation of every message in the source, and those of the page where the page finds them', () => {
    const page = partOfCatalogue('page.json');
    const lacking = MESSAGES.filter(({ message, file }) =>
      [undefined, ''].includes((file.startsWith('report/page') ? page : CATALOGUE)[message]),
    );
    expect(MESSAGES.length).toBeGreaterThan(2000);
    expect(
      lacking.map(({ file, line, message }) => `src/${file}:${line} ${JSON.stringify(message)}`),
    ).toEqual([]);
  });

  it('has each message once, with no slot that its English lacks', () => {
    expect(PARTS.flatMap(([, part]) => Object.keys(part))).toHaveLength(Object.keys(CATALOGUE).length);
    const hasStraySlot = ([english, chinese]) =>
      [...(chinese ?? '').matchAll(/\{(\d+)/g)].some(([, at]) => !english.includes(`{${at}}`));
    expect(Object.entries(CATALOGUE).filter(hasStraySlot)).toEqual([]);
  });

  it('has no message whose words are gone from the source', () => {
    const names = readdirSync(join(ROOT, 'src'), { recursive: true }).filter((name) => name.endsWith('.ts'));
    const source = names.map((name) => readText(join(ROOT, 'src', name))).join();
    const found = new Set(MESSAGES.map(({ message }) => message));
    const isGone = (english) =>
      !found.has(english) && english.split(/\{\d+\}|[…\n]/).some((words) => !source.includes(words.trim()));
    // These are made of what the run finds, and Commander's are in its own source.
    const own = PARTS.flatMap(([name, part]) => (name === 'commander.json' ? [] : Object.keys(part)));
    expect(
      own.filter(isGone).filter((english) => !/^a (boolean|bigint|symbol)$|_HOME|^Hive/.test(english)),
    ).toEqual([]);
  });
});

describe('a finished text', () => {
  const translate = translator({
    '{0}, row {1}': '{0} 第 {1#} 行',
    'no column "{0}".': '没有“{0}”列。',
    'Check it.': '请检查。',
    'Found {0}.': '找到{0*}。',
    '{0} rows': '{0#} 行',
    file: '文件',
  });

  it.each([
    ['a.csv, row 3: no column "Check it.". Check it.', 'a.csv 第 3 行：没有“Check it.”列。请检查。'],
    ['Found 1,200 rows.\nCheck it.', '找到1,200 行。\n请检查。'],
    ['file: Check it.', 'file：请检查。'],
    ['Some other program says no', 'Some other program says no'],
    ['See x (Check it.)', 'See x (请检查。)'],
    ['constructor', 'constructor'],
  ])('%j is %j', (english, chinese) => expect(translate(english)).toBe(chinese));

  it('copes with a long list', () => {
    const list = Array.from({ length: 250 }, (_, at) => `c ${at}`).join(', ');
    expect(translate(`${list}. Check it.`)).toBe(`${list}. 请检查。`);
  });

  it("keeps the user's words in every message that copies them", () => {
    const [say, terse] = [
      sayIn('zh'),
      { ...partOfCatalogue('page.json'), ...partOfCatalogue('reports.json') },
    ];
    const lost = Object.entries(CATALOGUE).filter(([english, chinese]) => {
      if (!chinese || english in terse || !english.includes('{0}') || /\}\{/.test(english)) return false;
      const markOf = (at) => new RegExp(`\\{${at}([*#]?)\\}`).exec(chinese)?.[1];
      const said = say(english.replace(/\{(\d+)\}/g, (_, at) => (markOf(at) === undefined ? 's' : `7${at}`)));
      return (
        [...chinese.matchAll(/\{(\d+)/g)].some(([, at]) => !said.includes(`7${at}`)) ||
        (ENGLISH.test(said) && !ENGLISH.test(chinese))
      );
    });
    expect(lost).toEqual([]);
  });
});

it('gives every command --lang, and its help in Chinese within the width of a terminal', () => {
  const leavesOf = (command) =>
    command.commands.length > 0 ? command.commands.flatMap(leavesOf) : [command];
  for (const command of leavesOf(programFor(undefined, 'zh'))) {
    expect(
      command.options.map(({ long }) => long),
      command.name(),
    ).toContain('--lang');
    const help = command.helpInformation();
    expect(
      help.split('\n').filter((line) => ENGLISH.test(line) || /^[A-Z][a-z]+:$/.test(line)),
      command.name(),
    ).toEqual([]);
  }
});

it('follows the locale on the terminal, unless --lang says otherwise, and never in the answer', () => {
  const [input, env] = [fileWith('x\n1\n5\n'), { ...process.env, LC_MESSAGES: 'zh_CN.UTF-8' }];
  const run = (...flags) => citytrace(['dedupe', input, '--on', 'x', '--within', '1', ...flags], { env });
  expect(run()).toMatchObject({
    stdout: 'a,b,distance\n',
    stderr: expect.stringMatching(/^\D*2 行.*\npairs 0.*\n没有/),
  });
  expect(run('--lang', 'en').stderr).toContain('There are no pairs');
  expect(run('--nonsense').stderr).not.toMatch(/unknown|Add/);
  expect(run('--same', 'y')).toMatchObject({ status: 1, stderr: expect.stringMatching(/没有.*y/) });
});

it('gives a program its errors and notes in the language that it asks for', async () => {
  const options = { on: 'x', within: 1, lang: 'zh' };
  await expect(dedupe('no-such.csv', options)).rejects.toThrow(/^no-such\.csv：\p{sc=Han}/u);
  expect((await dedupe([{ x: 1 }], options)).summary.notes.join()).toMatch(/^没有/);
});
