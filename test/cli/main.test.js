import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { beforeAll, describe, expect, it, vi } from 'vitest';
import { citytrace, MAIN, shell } from '../support/cli.js';
import { fileWith, newFolder, newPath, readCsv, readText } from '../support/files.js';

const taps = newPath('taps.csv');
beforeAll(() =>
  expect(citytrace(['generate', 'metro', '--cards', '3000', '--seed', '3', '-o', taps]).status).toBe(0),
);

it('prints rows on standard output, and the account on standard error', () => {
  const summary = newPath('summary.json');
  const { status, stdout, stderr } = citytrace([
    'metro',
    'similar',
    taps,
    '--summary',
    summary,
    '--match',
    'slots',
  ]);
  const written = JSON.parse(readText(summary));
  expect(status).toBe(0);
  expect(stdout.split('\n')[0]).toBe('a,b,similarity,shared,a_trips,b_trips');
  expect(stdout.split('\n')).toHaveLength(written.counts.pairs + 2);
  expect(stderr).toMatch(/rows: .* kept, .* rejected \(not_metro/);
  expect(written.kept + Object.values(written.rejected).reduce((a, b) => a + b)).toBe(readCsv(taps).length);
  expect(written).toMatchObject({
    options: { match: 'slots', slot: '10m', threshold: 0.85 },
    version: citytrace(['--version']).stdout.trim(),
  });
  expect(written.peak_memory_mb).toBeGreaterThan(10);
});

it('reads standard input, compressed or not, whatever the zone of the machine', () => {
  const { stdout } = citytrace(['metro', 'trips', taps]);
  for (const input of [readFileSync(taps), gzipSync(readFileSync(taps))]) {
    const piped = citytrace(['metro', 'trips', '-', '--quiet'], {
      input,
      env: { ...process.env, TZ: 'America/Santiago' },
    });
    expect(piped.stderr).toBe('');
    expect(piped.stdout === stdout).toBe(true);
  }
});

it('ends quietly when the pipe closes', () => {
  expect(shell(`citytrace metro trips "${taps}" | head -1`)).toMatchObject({
    status: 0,
    stderr: '',
    stdout: expect.stringMatching(/^card,day/),
  });
});

describe('a fault gets a clear message, and leaves the earlier output as it was:', () => {
  const expectFailure = (run, code, message) => {
    const output = fileWith('earlier', 'out.csv');
    const { status, stderr } = run(output);
    expect(stderr).toMatch(message);
    expect(stderr).not.toMatch(/\n\s+at /);
    expect([status, readText(output), readdirSync(dirname(output))]).toEqual([code, 'earlier', ['out.csv']]);
  };

  it.each([
    ['a missing file', () => ['nowhere.csv'], 1, /nowhere.csv: no such file/],
    ['an empty file', () => [fileWith('')], 1, /input.csv: the file is empty/],
    [
      'a missing column',
      () => [fileWith('card_no,deal_date,deal_type,stop_nm\n')],
      1,
      /no column for "station".*\nName it with --map station=stop_nm/,
    ],
    [
      'a truncated gzip',
      () => [fileWith(gzipSync(readFileSync(taps)).subarray(0, 300_000), 'taps.csv.gz')],
      1,
      /gzip data is truncated/,
    ],
    ['a threshold of 85', () => [taps, '--threshold', '85'], 2, /write --threshold 0.85/],
    [
      'a duration with no unit',
      () => [taps, '--tolerance', '120'],
      2,
      /--tolerance 120: give a number and a unit/,
    ],
    ['an unknown role', () => [taps, '--map', 'plate=1'], 2, /no role "plate"/],
    ['an unknown zone', () => [taps, '--timezone', 'Mars'], 2, /--timezone Mars/],
    ['an unknown flag', () => [taps, '--treshold', '1'], 2, /unknown option/],
  ])('%s', (_, args, code, message) => {
    expectFailure((output) => citytrace(['metro', 'similar', ...args(), '-o', output]), code, message);
  });

  it.each([
    ['the output', ''],
    ['a spill', '--memory 5MB'],
  ])('no room for %s', (_, flags) => {
    const run = (output) =>
      shell(
        `ulimit -f 8; citytrace metro trips "${taps}" ${flags} -o "${output}" --temp "${dirname(output)}"`,
      );
    expectFailure(run, 1, /Free some space/);
  });

  it('no room for the last bytes of standard output', () => {
    const lines = readText(taps).split('\n').slice(0, 1500).join('\n');
    const { status, stderr } = shell(
      `ulimit -f 1; citytrace metro trips "${fileWith(lines)}" > "${newPath('trips.csv')}"`,
    );
    expect({ status, stderr }).toEqual({ status: 1, stderr: expect.stringMatching(/Free some space/) });
  });

  it.skipIf(!existsSync('/dev/full'))('a full disk', () => {
    expectFailure(
      (output) => shell(`citytrace metro trips "${taps}" --rejects "${output}" > /dev/full`),
      1,
      /the disk is full/,
    );
  });
});

it('removes its files on Ctrl-C', async () => {
  const folder = newFolder();
  const child = spawn(process.execPath, [
    MAIN,
    'metro',
    'trips',
    '-',
    '-o',
    join(folder, 'out.csv'),
    '--temp',
    folder,
  ]);
  await vi.waitFor(() => expect(readdirSync(folder)).toHaveLength(2), 30_000);
  child.kill('SIGINT');
  expect(await once(child, 'exit')).toEqual([130, null]);
  expect(readdirSync(folder)).toEqual([]);
});
