import { createHmac } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { expect, it } from 'vitest';
import { citytrace } from '../support/cli.js';
import { fileWith, newFolder, readText } from '../support/files.js';

const KEY = 'a key that nobody would guess';
const rides = (card) =>
  [1, 2, 3].flatMap((day) =>
    ['08:00,H,in', '08:30,W,out', '18:00,W,in', '18:30,H,out'].map(
      (tap) => `${card},2018-09-0${day} ${tap},${card}`,
    ),
  );
const DIRT = [
  'secret1,never,H,in,',
  'secret1,2018-09-01 08:00,H,in,',
  '1,2,3,secret3,5',
  'x,secret3,H,in,',
  '"secret4,',
  'secret5,2018-09-01 08:00,H,in,,more',
];
const taps = fileWith(
  ['card,time,station,type,copy', ...rides('secret1'), ...rides('secret2'), ...DIRT].join('\n'),
);
const hidden = (id, key = KEY) => createHmac('sha256', key).update(id).digest('hex').slice(0, 32);

function run(args, key = KEY) {
  const cwd = newFolder();
  const flags = ['--pseudonymize', '--rejects', 'rejects.csv', '--summary', 'summary.json'];
  const result = citytrace(['metro', ...args, taps, ...flags], {
    cwd,
    env: { ...process.env, CITYTRACE_KEY: key },
  });
  return {
    ...result,
    everything: [
      result.stdout,
      result.stderr,
      ...readdirSync(cwd).map((name) => readText(`${cwd}/${name}`)),
    ].join('\n'),
  };
}

it.each([
  [['trips']],
  [['commutes']],
  [['flows']],
  [['similar', '--groups', 'groups.csv', '--card', 'secret1', '--card', 'secret9']],
  [['explain', 'secret1', hidden('secret2')]],
])('leaves no id in any output of %j', (args) => {
  const { status, everything } = run(args);
  expect(status).toBe(0);
  expect(everything).not.toContain('secret');
  expect(everything).toContain(`26,bad_time,${hidden('secret1')}\n`);
  expect(everything).toContain(`27,duplicate,${hidden('secret1')}\n`);
});

it('gives pseudonyms that depend on the key, and orders by them', () => {
  for (const key of [KEY, 'another that nobody would']) {
    expect(run(['similar'], key).stdout.split('\n')[1]).toBe(
      `${['secret1', 'secret2'].map((id) => hidden(id, key)).sort()},1,6,6,6`,
    );
  }
});

it.each(['', '1', 'password', 'passwordpassword', '1234567890123456', '0'.repeat(64)])(
  'refuses the key %j',
  (key) => {
    expect(run(['trips'], key)).toMatchObject({
      status: 2,
      stdout: '',
      stderr: expect.stringContaining('CITYTRACE_KEY'),
    });
  },
);

it.each([[[]], [['--map', 'card=1,time=3,station=2,type=4']]])(
  'shows no id when a file with no header is misread: %j',
  (flags) => {
    const env = { ...process.env, CITYTRACE_KEY: KEY };
    const { status, stderr } = citytrace(
      ['metro', 'trips', fileWith(rides('secret').join('\n')), '--pseudonymize', ...flags],
      { env },
    );
    expect([status, stderr]).toEqual([1, expect.not.stringContaining('secret')]);
  },
);
