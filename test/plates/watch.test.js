import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import { generatePlates, platesScan, platesTopology, platesWatch } from 'citytrace';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { PlateStore } from '../../dist/jobs/plates/watch/plate-store.js';
import { MAIN, shell } from '../support/cli.js';
import { fileWith, newFolder, newPath, readCsv, readText } from '../support/files.js';
import { collect } from '../support/jobs.js';
import { clockOf, readLines, sideFiles, untidyWorld } from './reference.js';

const HEADER = 'plate,time,x_m,y_m';
const read = (plate, second, kilometres = 0) => `${plate},${clockOf(second)},${1000 * kilometres},0`;
const watch = (lines, options) =>
  collect(
    platesWatch(
      lines.map((line) => `${line}\n`),
      options,
    ),
  );
const withoutVerdicts = ({ rows }) => rows.map((row) => JSON.stringify({ ...row, verdict: '' })).sort();

it('finds the conflicts of scan, in a stream that is out of order within the lateness and cut anywhere', () =>
  fc.assert(
    fc.asyncProperty(
      untidyWorld(false),
      fc.infiniteStream(fc.nat(120)),
      fc.integer({ min: 1, max: 400 }),
      async (given, delays, size) => {
        const arrivals = given.reads
          .map((one) => ({ ...one, at: one.second + delays.next().value }))
          .sort((a, b) => a.at - b.at);
        const bytes = Buffer.from(readLines(arrivals).join('\n'));
        const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) =>
          bytes.subarray(size * at, size * (at + 1)),
        );
        const options = sideFiles(given);
        const watched = await collect(platesWatch(chunks, options));
        const scanned = await collect(platesScan(fileWith(bytes), options));
        // The stream cannot know a type that is yet to come, or that it has forgotten.
        const pairsOf = ({ rows }) => rows.map((row) => `${row.from_read} ${row.to_read}`).sort();
        const ofTyped = ({ rows }) => withoutVerdicts({ rows: rows.filter(({ plate }) => plate !== 'AB1') });
        expect([pairsOf(watched), ofTyped(watched)]).toEqual([pairsOf(scanned), ofTyped(scanned)]);
        expect(watched.summary).toMatchObject({ kept: scanned.summary.kept, counts: { late: 0 } });
      },
    ),
    { numRuns: 50 },
  ));

it('finds them in a generated week too, while forgetting the plates that can no longer conflict', async () => {
  const reads = newPath('reads.csv');
  await generatePlates({ vehicles: 1500, clones: 0.02, output: reads });
  const [watched, scanned] = [await collect(platesWatch(reads)), await collect(platesScan(reads))];
  expect(withoutVerdicts(watched)).toEqual(withoutVerdicts(scanned));
  expect(watched.summary.counts.active_plates).toBeLessThan(scanned.summary.counts.plates / 4);
  for (const verdict of ['clone', 'camera'])
    expect(watched.summary.counts[verdict]).toBeGreaterThan(scanned.summary.counts[verdict] / 3);
});

it('calls a clone one once both journeys have shown, with no make or colour', async () => {
  const lines = [0, 1, 2].flatMap((step) => [
    read('A1', 120 * step, step),
    read('A1', 120 * step + 60, 30 + step),
  ]);
  const { rows } = await watch([HEADER, ...lines]);
  expect(rows.map(({ verdict }) => verdict)).toEqual(['unclear', 'misread', 'clone', 'clone', 'clone']);
});

it('keeps and forgets plates as a Map would', () =>
  fc.assert(
    fc.property(
      fc.infiniteStream(fc.tuple(fc.nat(3000), fc.string({ unit: 'grapheme', maxLength: 20 }))),
      (stream) => {
        const [store, map] = [new PlateStore(true), new Map()];
        for (let time = 0; time < 6000; time++) {
          const [number, id] = stream.next().value;
          const [key, saved] = [`冀${number}`, { time, camera: number, x: time / 3, y: 1, looks: 2, id }];
          if (map.get(key)?.time >= time - 1500) expect(store.load(key).at(-1)).toEqual(map.get(key));
          store.save(key, [saved]);
          map.set(key, saved);
          store.expire(time - 1500, 6);
        }
        store.expire(Infinity, 20_000);
        expect(store.count).toBe(0);
      },
    ),
    { numRuns: 3 },
  ));

it('extends a history in place just as loading and saving it does', () => {
  const anyRead = fc.record({
    time: fc.nat(1e9),
    camera: fc.nat(9),
    x: fc.nat(1e6).map((x) => x / 7),
    y: fc.nat(1e6).map((y) => y / 3),
    looks: fc.nat(99),
    id: fc.string({ unit: fc.constantFrom('7', '冀'), maxLength: 12 }),
  });
  fc.assert(
    fc.property(fc.array(anyRead), (reads) => {
      const [quick, plain] = [new PlateStore(true), new PlateStore(true)];
      for (const read of reads.sort((a, b) => a.time - b.time)) {
        const key = `冀${read.camera % 2}`;
        if (!quick.extend(key, read, () => read.looks > 9)) quick.save(key, [...quick.load(key), read]);
        plain.save(key, [...plain.load(key), read]);
        expect(quick.load(key)).toEqual(plain.load(key));
      }
    }),
  );
});

describe('time', () => {
  it('counts a late read, and still checks it against the last', async () => {
    const { rows, summary } = await watch([HEADER, read('A1', 10), read('B2', 900), read('A1', 0, 20)]);
    expect(rows).toMatchObject([{ from_time: clockOf(0), to_time: clockOf(10) }]);
    expect(summary.counts.late).toBe(1);
  });

  it.each([0, 1, 3])(
    'lets no read from years ahead, in place %i, make others late or hide a conflict',
    async (place) => {
      const lines = [
        read('A1', 50, 20),
        read('B2', 60),
        read('C3', 70),
        read('A1', 0),
        read('A1', 55),
      ].toSpliced(place, 0, read('A1', 2e9));
      const { rows, summary } = await watch([HEADER, ...lines]);
      expect([rows.length, summary.counts.late]).toEqual([2, 0]);
    },
  );

  it('learns not to follow a camera that runs ten minutes fast (long)', async () => {
    const lines = Array.from({ length: 20_000 }, (_, at) =>
      read(`P${at + 1}`, Math.floor(at / 10) + (at % 100 === 50 ? 600 : 0)),
    );
    expect((await watch([HEADER, ...lines])).summary.counts.late).toBeLessThan(1100);
  });

  it('asks for the order of day and month only where it is open', async () => {
    const on = (date) => watch([HEADER, `A1,${date} 08:00:00,0,0`, `A1,${date} 08:00:05,9000,0`]);
    expect((await on('4 Dec 2023')).rows).toMatchObject([{ from_time: clockOf(0) }]);
    await expect(on('04/12/2023')).rejects.toThrow(/--time-format dmy/);
  });

  it('follows reads that are days apart', async () => {
    const lines = Array.from({ length: 30 }, (_, at) => [
      read('A1', 200_000 * at),
      ...(at % 10 === 9 ? [read('A1', 200_000 * at + 5, 20)] : []),
    ]);
    expect((await watch([HEADER, ...lines.flat()])).rows).toHaveLength(3);
  });

  it.each([
    ['once later reads have come', '1h', [read('B2', 4000)]],
    ['when the stream is quiet', '200ms', []],
  ])('gives a conflict %s, with the input still open', async (_, lateness, more) => {
    const input = new PassThrough();
    input.write([HEADER, read('A1', 0), read('A1', 5, 20), ...more, ''].join('\n'));
    for await (const row of (await platesWatch(input, { lateness })).rows) {
      expect(row).toMatchObject({ plate: 'A1' });
      break;
    }
    expect.assertions(1);
  });
});

describe('bad lines', () => {
  it('are rejected with their numbers, and the stream goes on', async () => {
    const rejects = newPath('rejects.csv');
    const bad = [
      'garbage',
      'A1,"open',
      Buffer.of(0xff, 0xfe),
      `A1,${clockOf(1)}Z,0,0`,
      'A1,never,0,0',
      'x'.repeat(3e6),
    ];
    const bytes = Buffer.concat(
      [...bad, read('A1', 5, 20)].flatMap((line) => [Buffer.from(line), Buffer.of(10)]),
    );
    const { rows } = await collect(platesWatch([`${HEADER}\n${read('A1', 0)}\n`, bytes], { rejects }));
    expect(rows).toHaveLength(1);
    expect(readCsv(rejects).map(({ row, reason }) => `${row} ${reason}`)).toEqual([
      ...[
        '3 bad_field_count',
        '4 bad_quoting',
        '5 bad_encoding',
        '6 bad_value',
        '7 bad_time',
        '8 bad_length',
      ],
    ]);
  });

  it('may come first in JSON Lines, whose keys may come late', async () => {
    const objects = [
      { plate: 'A1', time: 1_701_676_800, lon: 114, lat: 38 },
      { read: 'r2', plate: 'A1', time: 1_701_676_801, lon: 115, lat: 38 },
    ];
    const { rows, summary } = await collect(platesWatch(['{"pla\n', ...objects]));
    expect(rows).toMatchObject([{ from_read: null, to_read: 'r2', to_time: '2023-12-04T08:00:01Z' }]);
    expect(summary.rejected).toEqual({ bad_json: 1 });
  });

  it('do not include those with a late key, under any of its usual names', async () => {
    const line = (second, lon, more) =>
      `${JSON.stringify({ plate: 'A1', time: clockOf(second), lon, lat: 38, ...more })}\n`;
    const { rows } = await collect(
      platesWatch([
        line(0, 114, { plate: 'B2' }),
        line(1, 114, { HPZL: 1 }),
        line(2, 115, { HPZL: 2, 卡口编号: '70012.0' }),
        line(3, 116, { HPZL: 2, 卡口编号: 'NULL' }),
      ]),
    );
    expect(rows).toMatchObject([{ plate_type: '02', from_camera: '70012', to_camera: '116 38' }]);
  });

  it('stop a stream that has nothing else', async () => {
    await expect(watch(['a,b', '1,2'])).rejects.toThrow(/no column for "plate"/);
    await expect(watch([HEADER, 'A1,never,0,0'])).rejects.toThrow(/Row 2 is rejected as bad_time/);
  });
});

describe('the command', () => {
  it('drains on SIGTERM, and appends to its file', async () => {
    const output = fileWith('earlier\n', 'alerts.jsonl');
    const child = spawn(process.execPath, [MAIN, 'plates', 'watch', '-o', output, '--quiet']);
    child.stdin.write(
      [HEADER, read('A1', 0), read('A1', 5, 20), read('B2', 900), read('B2', 901, 20), ''].join('\n'),
    );
    await expect.poll(() => readText(output), { timeout: 20_000 }).toContain('A1');
    child.kill('SIGTERM');
    expect((await once(child, 'exit'))[0]).toBe(0);
    expect(readText(output)).toMatch(/^earlier\n.*"A1".*\n.*"B2".*\n$/);
  });

  it('reads the live stream of the generator', () => {
    const { stdout, status } = shell(
      'citytrace generate plates --vehicles 100 --clones 0.3 --days 1 --rate 5000 | citytrace plates watch',
    );
    expect([status, JSON.parse(stdout.split('\n')[0]).verdict]).toEqual([0, expect.any(String)]);
  });
});

it('writes a topology over its own files, but not over those of others', async () => {
  const output = newFolder();
  for (const limit of ['100km/h', '90km/h']) await platesTopology({ output, limit });
  expect(JSON.parse(readText(`${output}/settings.json`))).toMatchObject({ format: 1, limit: '90km/h' });
  await expect(platesTopology({ output, alerts: 'cameras.csv' })).rejects.toThrow(/\.jsonl/);
  fileWith('{}', 'settings.json', output);
  await expect(platesTopology({ output })).rejects.toThrow(/another folder/);
});
