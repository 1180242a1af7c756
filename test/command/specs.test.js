import { spawnSync } from 'node:child_process';
import { expect, it } from 'vitest';
import { programFor } from '../../dist/cli/program.js';
import { examplesOf } from '../../dist/command/help.js';
import { settle, valuesOf } from '../../dist/command/spec.js';
import * as library from '../../dist/index.js';
import { METRO_SIMILAR, METRO_TRIPS } from '../../dist/jobs/metro/specs.js';
import { TRACES_STOPS } from '../../dist/jobs/traces/specs.js';
import { SPECS } from '../../dist/library/checked.js';
import { COMMANDS } from '../../dist/library/commands.js';
import { MAIN, shell } from '../support/cli.js';

const specs = [...SPECS.values()];
const commandOf = ({ name }) =>
  name
    .split(' ')
    .reduce((above, word) => above.commands.find((one) => one.name() === word), programFor(name.split(' ')));

it('exports each command under the name of its spec', () => {
  for (const [name, job] of Object.entries(COMMANDS)) expect([library[name], job.name]).toEqual([job, name]);
});

it.each(specs)('gives $name defaults that pass its own checks, and a heading for each flag', (spec) => {
  for (const [name, option] of Object.entries(spec.options)) {
    const usual = option.default ?? option.implied;
    if (usual !== undefined) expect([name, option.kind.holds(usual)]).toEqual([name, true]);
    if (usual !== undefined) expect(valuesOf({ [name]: option }, {})[name]).toBeDefined();
    expect([name, Boolean(option.libraryOnly || option.group)]).toEqual([name, true]);
  }
});

it.each(specs)('ends the help of $name with examples that it accepts', (spec) => {
  const command = commandOf(spec);
  let help = '';
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  expect(help.trimEnd().split('\n').at(-1)).toContain(`citytrace ${spec.name} `);
  for (const example of examplesOf(spec)) {
    const line = example.replace(`citytrace ${spec.name}`, '').replace(/ [<|] .*/, '');
    command.saveStateBeforeParse();
    const { unknown, operands } = command.parseOptions(
      shell(`printf '%s\\n' ${line}`).stdout.split('\n').filter(Boolean),
    );
    expect(unknown).toEqual([]);
    expect(operands.length).toBeGreaterThanOrEqual(
      command.registeredArguments.filter(({ required }) => required).length,
    );
    expect(() => settle(spec, command.opts())).not.toThrow();
    command.restoreStateBeforeParse();
  }
});

it('records a default as a user would write it, and converts it for the job', () => {
  expect(settle(TRACES_STOPS, { radius: '1.5km', gap: undefined })).toEqual({
    gap: '5m',
    radius: '1.5km',
    minDuration: '5m',
  });
  expect(valuesOf(TRACES_STOPS.options, { radius: '1.5km' })).toMatchObject({
    gap: 300e6,
    radius: 1500,
    engine: 'local',
  });
});

it.each([
  [{}, { match: 'together', tolerance: '2m', threshold: 0.85 }],
  [{ match: 'Routine' }, { slot: '30m', threshold: 0.85 }],
  [{ match: 'slots', top: 3 }, { slot: '10m' }],
  [{ minShared: 5 }, { match: 'together', tolerance: '2m' }],
])('fills in the defaults that go with %o', (given, defaults) => {
  expect(settle(METRO_SIMILAR, given)).toEqual({
    maxTrip: '4h',
    dayStart: '04:00',
    minTrips: 4,
    ...defaults,
    ...given,
  });
});

it.each([
  [{ maxTrip: '0' }, '--max-trip must be more than 0.'],
  [{ dayStart: '25:00' }, '--day-start 25:00: give a time of day'],
  [{ threads: 999 }, '--threads 999: give a whole number from 1 to 256.'],
  [{ layout: 'paris' }, '--layout paris: choose one of shenzhen, hangzhou, shanghai.'],
])('refuses %o by its flag', (given, message) => expect(() => settle(METRO_TRIPS, given)).toThrow(message));

it('uses the options as they were at the call, although the job loads later', async () => {
  const options = { records: 3 };
  const result = library.generatePoints(options);
  options.records = 5;
  expect((await result).summary.counts.records).toBe(3);
});

it('loads no job to show the help', () => {
  const hooks = `import { writeSync } from 'node:fs';
    export const load = (url, context, next) => (writeSync(2, url + '\\n'), next(url, context));`;
  const inline = (code) => `data:text/javascript,${encodeURIComponent(code)}`;
  const { stderr } = spawnSync(
    process.execPath,
    [
      '--import',
      inline(`import { register } from 'node:module'; register(${JSON.stringify(inline(hooks))});`),
      MAIN,
      '--help',
    ],
    { encoding: 'utf8' },
  );
  const files = stderr.split('\n').filter((url) => url.startsWith('file:'));
  const isLight =
    /\/(commander\/|dist\/(cli|library|command|language)\/)|\/(specs|layouts|tables|position-names|errors|wording|version|spelling|calendar|units)\.js$/;
  expect(files.filter((url) => url.endsWith('/specs.js'))).not.toEqual([]);
  expect(files.filter((url) => !isLight.test(url))).toEqual([]);
});
