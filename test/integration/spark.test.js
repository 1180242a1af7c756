import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import { DuckDBInstance } from '@duckdb/node-api';
import {
  dedupe,
  generateMetro,
  generateParcels,
  generatePlates,
  generatePoints,
  generateTraces,
  metroCommutes,
  metroCompanions,
  metroExplain,
  metroFlows,
  metroJourneys,
  metroLoads,
  metroSimilar,
  metroStations,
  metroTrips,
  parcelsAudit,
  parcelsClip,
  parcelsLoad,
  parcelsQuery,
  platesScan,
  platesTimes,
  platesTrips,
  setjoin,
  tracesConvert,
  tracesFlows,
  tracesMatch,
  tracesTrips,
} from 'citytrace';
import { afterAll, beforeAll, beforeEach, describe, expect, it, vi } from 'vitest';
import { madeUpPeople, PEOPLE_COLUMNS } from '../dedupe/people.js';
import { feature, square } from '../parcels/features.js';
import { MAIN } from '../support/cli.js';
import { DATA, fileWith, newFolder, newPath, readCsv, readText, realFile } from '../support/files.js';
import { collect } from '../support/jobs.js';
import { street } from '../traces/streets.js';
import { expectSameAnswer, nodeThatKillsItsExecutor } from './same-answer.js';
import { Servers, spawnTethered } from './servers/processes.js';
import { optionsFor, startSpark } from './servers/spark.js';

const servers = new Servers();
let cluster, onCluster, sparkConf;
/** Starts one Java and not three. Tasks run as they do on a cluster, from the archive that is shipped. */
const inOneJava = { master: 'local[2]' };
const clusterState = async () => (await fetch(cluster.status)).json();

const taps = newPath('taps.csv');
beforeAll(async () => {
  cluster = await startSpark(servers);
  onCluster = await optionsFor(cluster.master);
  ({ sparkConf } = onCluster);
  await generateMetro({ cards: 3000, days: 14, missing: 0.02, output: taps });
});
beforeEach(() => cluster.revive());
afterAll(servers.stop);

const expectSame = (job, options) => expectSameAnswer(job, { ...onCluster, ...options });

describe('gives the bytes and the account of the local engine', () => {
  it.skipIf(!DATA)('on the Shenzhen file', async () => {
    const options = { minTrips: 1, stations: realFile('metro/stations.json') };
    const { account } = await expectSame((run) =>
      metroSimilar(realFile('metro/shenzhen.csv'), { ...options, ...run }),
    );
    expect(account.counts).toMatchObject({ trips: 388, pairs: 144 });
    expect((await clusterState()).completedapps.length).toBeGreaterThan(0);
  });

  it('on dirty taps, with --impute (long)', async () => {
    await expectSame((run) => metroSimilar(taps, { impute: true, ...run }), {
      ...inOneJava,
      sideFiles: ['groups'],
    });
  });

  it('from Parquet to a folder of parts, with --match slots and a Node that is shipped', async () => {
    const parquet = newPath('taps.parquet');
    const database = await (await DuckDBInstance.create()).connect();
    await database.run(
      `COPY (FROM read_csv('${taps}', ignore_errors = true, types = {id: 'VARCHAR', time: 'TIMESTAMP'})) ` +
        `TO '${parquet}' (COMPRESSION zstd, ROW_GROUP_SIZE 10000)`,
    );
    await expectSame((run) => metroSimilar(parquet, { match: 'slots', threshold: 0.3, ...run }), {
      ...inOneJava,
      shipNode: true,
      names: { output: 'pairs/' },
    });
  });

  it('on sets (long)', async () => {
    const sets = fileWith('a b c d\na b c e\na b c d\n');
    await expectSame((run) => setjoin(sets, { threshold: 0.5, ...run }), inOneJava);
  });

  it('on companions (long)', async () => {
    await expectSame((run) => metroCompanions(taps, run), { ...inOneJava, sideFiles: ['groups'] });
  });

  it('on stations, loads and journeys (long)', async () => {
    const network = newPath('lines.csv');
    await generateMetro({ cards: 1, days: 1, network, output: newPath('few.csv') });
    await expectSame((run) => metroStations(taps, run), inOneJava);
    await expectSame((run) => metroLoads(taps, { network, ...run }), {
      ...inOneJava,
      sideFiles: ['transfers'],
    });
    await expectSame((run) => metroJourneys(taps, { perRide: true, ...run }), inOneJava);
  });

  it('on a layer of points (long)', async () => {
    const [fixes, layer] = [newPath('fixes.csv'), newPath('fixes.fgb')];
    await generateTraces({ vehicles: 30, output: fixes });
    await tracesConvert(fixes, { output: layer });
    await expectSame((run) => tracesConvert(layer, run), inOneJava);
  });

  it('on traces trips (long)', async () => {
    const options = { moving: true, gap: '20s', minPoints: 60, maxSpeed: '70km/h', keep: 'speed' };
    const fixes = newPath('koln.tr');
    await generateTraces({ vehicles: 100, layout: 'cologne', output: fixes });
    await expectSame((run) => tracesTrips(fixes, { layout: 'cologne', ...options, ...run }), inOneJava);
  });

  it('on traces match and flows, in GCJ-02 (long)', async () => {
    const [plain, fixes] = [newPath('plain.csv'), newPath('fixes.csv')];
    const steps = [0, 200, 400, 600, 800];
    const roads = steps.flatMap((own) => [
      street(`x${own}`, steps.map((other) => `${own},${other}`).join(' ')),
      street(`y${own}`, steps.map((other) => `${other},${own}`).join(' ')),
    ]);
    await generateTraces({ vehicles: 40, roads, output: plain });
    await tracesConvert(plain, { toCrs: 'gcj02', output: fixes });
    const report = newPath('routes.html');
    await expectSame((run) => tracesMatch(fixes, { roads, crs: 'gcj02', report, ...run }), {
      ...inOneJava,
      sideFiles: ['speeds'],
    });
    const zones = [
      square([103.9, 29.9, 104.004, 30.1], { name: 'west' }),
      square([104.004, 29.9, 104.1, 30.005], { name: 'east' }),
    ];
    await expectSame((run) => tracesFlows(fixes, { zones, crs: 'gcj02', by: 'hour', ...run }), inOneJava);
  });

  it('on dedupe --emit clusters, in several cells (long)', async () => {
    const points = newPath('points.csv');
    await generatePoints({ records: 80_000, output: points });
    await expectSame(
      (run) => dedupe(points, { on: 'x1,x2', within: 2, emit: 'clusters', ...run }),
      inOneJava,
    );
  });

  it('on dedupe --like, whose executors need the table of Chinese characters', async () => {
    const names = fileWith('名称\n臺灣風味館\n台湾风味馆\n');
    await expectSame((run) => dedupe(names, { like: '名称=1', ...run }), inOneJava);
  });

  it('on dedupe --learn, linked one to one and merged (long)', async () => {
    const records = [...madeUpPeople(3000, { script: 'chinese' })];
    const [ours, theirs] = [records.slice(0, 1500), records.slice(1500)].map((some) =>
      fileWith(some.map((one) => `${JSON.stringify(one)}\n`).join(''), 'people.jsonl'),
    );
    const options = { learn: PEOPLE_COLUMNS, id: 'id' };
    await expectSame((run) => dedupe(ours, { ...options, ...run }), { ...inOneJava, sideFiles: ['review'] });
    await expectSame(
      (run) => dedupe(ours, { ...options, with: theirs, oneToOne: true, emit: 'merged', ...run }),
      inOneJava,
    );
  });

  it('on parcels audit (long)', async () => {
    const [parcels, patches] = ['town.parquet', 'patches.fgb'].map(newPath);
    await generateParcels({ parcels: 4000, patches: 300, output: parcels, patchesOutput: patches });
    await expectSame((options) =>
      parcelsAudit(patches, { parcels, control: { other: patches }, ...options }),
    );
  });

  it('on plates trips and times (long)', async () => {
    const reads = newPath('reads.csv');
    await generatePlates({ vehicles: 1000, days: 2, output: reads });
    await expectSame((run) => platesTrips(reads, run), inOneJava);
    await expectSame((run) => platesTimes(reads, run), inOneJava);
  });

  it('on plates scan, with its cases', async () => {
    const reads = newPath('reads.csv');
    await generatePlates({ vehicles: 1000, clones: 0.02, output: reads });
    await expectSame((run) => platesScan(reads, run), { ...inOneJava, sideFiles: ['cases'] });
  });

  it('with --match points, when an executor is killed before the join (long)', async () => {
    const earlier = readdirSync(cluster.folderOf(0));
    let killed;
    const onProgress = ({ stage }) => {
      // Its cached rides and shuffle files go with it, so Spark has to run earlier tasks again.
      if (stage === 'join') killed ??= cluster.killWorker(0).then(() => readdirSync(cluster.folderOf(0)));
    };
    await expectSame((run) => metroSimilar(taps, { match: 'points', threshold: 0.5, ...run }), {
      onProgress,
    });
    // A worker makes a folder for each application that it runs an executor of.
    expect(await killed).toHaveLength(earlier.length + 1);
  });

  it.each([
    ['10MB', /^join 2\//],
    ['400KB', /^deal$/],
  ])('with an index too large to broadcast in %s (long)', async (memory, stage) => {
    const { stages } = await expectSame((run) => metroSimilar(taps, { minShared: 2, ...run }), {
      ...inOneJava,
      memory,
    });
    expect(stages).toContainEqual(expect.stringMatching(stage));
  });

  it('with a set index too large to broadcast, and two tables (long)', async () => {
    const table = (seed) =>
      Array.from({ length: 6000 }, (_, i) => `"s\t${(i * seed) % 900}","\\N\n${(i * i) % 211}"\n`).join('');
    const [left, right] = [7, 11].map((seed) => fileWith(`id,token\n${table(seed)}`));
    const { stages } = await expectSame((run) => setjoin(left, { with: right, threshold: 0.4, ...run }), {
      ...inOneJava,
      memory: '200KB',
    });
    expect(stages).toContainEqual(expect.stringMatching(/^join 2\//));
  });

  it('with tabs, line breaks, quotes and \\N in ids and stations, in files of every kind, whatever the cluster is set to', async () => {
    const odd = ['a\tb', 'a\nb\n\n\n\nc', 'a"b', '\\N', "a'b\x01", '罗\r\n湖'];
    const rows = (file, count) =>
      Array.from({ length: 2 * count }, (_, i) => [
        `${odd[(i >> 1) % 6]}${i < 12 ? '' : file + (i >> 1)}`,
        `2018-09-0${file} 08:${i % 2}0:00`,
        odd[(i + (i >> 1)) % 6],
        i % 2 ? 'out' : 'in',
      ]);
    const csv = (all, newline = '\n') =>
      [["card's `no`", 'time', 'station', 'type'], ...all]
        .map((row) => row.map((cell) => `"${cell.replaceAll('"', '""')}"`) + newline)
        .join('');
    const records = rows(5, 10).map(([card, time, station, type]) => ({
      "card's `no`": card,
      time,
      station,
      type,
    }));
    const inputs = [
      pathToFileURL(
        fileWith(
          `\ufeffA title\r\n${csv(rows(1, 9000), '\r\n')}"stray,2018-09-01 08:00,X,in\r\nlast,never,X,in`,
          "it's [1], {a} 100% 文件*.csv",
        ),
      ).href,
      fileWith(gzipSync(csv(rows(2, 3000))), 'taps.csv.gz'),
      fileWith(
        csv(
          rows(3, 20).map((row) => row.map((cell) => cell.replaceAll('\n', ''))),
          '\r',
        ),
        'mac.csv',
      ),
      fileWith(csv(rows(4, 10)), '_hidden.csv'),
      fileWith(JSON.stringify({ data: records }), 'page.json'),
    ];
    // Listed, \N is a station. As a card it is empty, which costs each file one trip.
    const stations = fileWith('station\n\\N\n');
    const { account } = await expectSame(
      (run) => metroTrips(inputs, { map: { card: "card's `no`" }, stations, ...run }),
      {
        memory: '2MB',
        sparkConf: { ...sparkConf, 'spark.serializer': 'org.apache.spark.serializer.KryoSerializer' },
      },
    );
    expect(account).toMatchObject({
      counts: { trips: 12_035 },
      rejected: { bad_quoting: 1, bad_time: 1, missing_card: 10 },
    });
  });

  it('when an executor dies with half of a task written', async () => {
    const node = nodeThatKillsItsExecutor('stage_1');
    await expectSame((run) => metroTrips(taps, run), { sparkConf: { ...sparkConf, ...node.conf } });
    expect(node.hasKilled()).toBe(true);
  });

  it("for a glob on a cluster's file system, beside Hadoop's leftovers and with a doubled byte-order mark", async () => {
    const folder = newFolder();
    for (const name of ['day/a.csv', '_temporary/0/b.csv', '.staging.csv', 'day/Thumbs.db'])
      fileWith(`\ufeff\ufeff${readText(taps).slice(0, 200_000)}`, name, folder);
    const mount = { 'spark.hadoop.fs.viewfs.mounttable.c.link./d': String(pathToFileURL(folder)) };
    const run = (input, options) => collect(metroTrips(input, options));
    const local = await run(join(folder, '*'));
    const spark = await run('viewfs://c/d/*', {
      ...onCluster,
      ...inOneJava,
      sparkConf: { ...sparkConf, ...mount },
    });
    expect(local.summary.rows).toBe((await run(join(folder, 'day/a.csv'))).summary.rows);
    expect([spark.rows, spark.summary.rejected]).toEqual([local.rows, local.summary.rejected]);
  });

  it('for flows of a GBK file (long)', async () => {
    const gbk = fileWith(
      Buffer.from(
        'id,time,station,type\nA,2018-09-01 08:00,\xc2\xde\xba\xfe,in\nA,2018-09-01 08:30,\xc0\xcf\xbd\xd6,out\n',
        'latin1',
      ),
    );
    const { files } = await expectSame(
      (run) => metroFlows(gbk, { by: 'hour', encoding: 'gbk', ...run }),
      inOneJava,
    );
    expect(files[0]).toContain('8,罗湖,老街,1,30');
  });

  it('for pseudonymous commutes from many small files (long)', async () => {
    vi.stubEnv('CITYTRACE_KEY', 'a key that nobody would guess');
    const [header, ...lines] = readText(taps).trim().split('\n');
    const folder = newFolder();
    for (let part = 0; part < 40; part++) {
      fileWith([header, ...lines.filter((_, i) => i % 40 === part)].join('\n'), `part-${part}.csv`, folder);
    }
    await expectSame((run) => metroCommutes(folder, { pseudonymize: true, ...run }), inOneJava);
  });

  it('for explain, as rows, on the default master (long)', async () => {
    const output = newPath('pairs.csv');
    await metroSimilar(taps, { output });
    const [{ a, b }] = readCsv(output);
    const { rows } = await collect(metroExplain(a, b, taps, { engine: 'spark', sparkConf }));
    expect(rows).toEqual((await collect(metroExplain(a, b, taps))).rows);
  });
});

it('clips GeoParquet on the executors, to the same bytes (long)', async () => {
  const [file, parquet, local, onSpark] = ['a.parcels', 'a [1].parquet', 'local.csv', 'spark.csv'].map(
    newPath,
  );
  const [town, patches] = ['town.fgb', 'patches.geojsonl'].map(newPath);
  await generateParcels({
    parcels: 4000,
    patches: 500,
    traced: 0.1,
    output: town,
    patchesOutput: patches,
  });
  const bowTie = feature(
    'Polygon',
    [
      [
        [118.8, 32.05],
        [118.81, 32.06],
        [118.81, 32.05],
        [118.8, 32.06],
        [118.8, 32.05],
      ],
    ],
    { class: '"[甲]\t\n', price: 1e-7, open: true },
  );
  await parcelsLoad(town, { store: file });
  await parcelsLoad([bowTie], { store: file });
  await parcelsQuery({ store: file, output: parquet });
  const mount = { 'spark.hadoop.fs.viewfs.mounttable.c.link./d': String(pathToFileURL(dirname(parquet))) };
  const ours = await parcelsClip(parquet, patches, { erase: true, output: local });
  const theirs = await parcelsClip('viewfs://c/d/*', patches, {
    ...onCluster,
    sparkConf: { ...sparkConf, ...mount },
    erase: true,
    output: onSpark,
  });
  expect(theirs.summary).toMatchObject({ rows: ours.summary.rows, counts: ours.summary.counts, notes: [] });
  expect(readText(onSpark) === readText(local)).toBe(true);
});

describe('fails in one line', () => {
  it("with a kernel's own message", async () => {
    const input = fileWith(`x\ty\n${'1\t2\n'.repeat(1000)}1,234\t2\n`);
    const options = { on: 'x,y', within: 1, output: newPath('pairs.csv') };
    const { message } = await dedupe(input, options).catch((error) => error);
    expect(message).toMatch(/--decimal comma/);
    await expect(dedupe(input, { ...options, ...onCluster, ...inOneJava })).rejects.toMatchObject({
      kind: 'input',
      message,
    });
  });

  it('when the executors have no Node', async () => {
    const options = {
      ...onCluster,
      ...inOneJava,
      sparkConf: { ...sparkConf, 'spark.executorEnv.CITYTRACE_NODE': newPath('node') },
    };
    await expect(metroTrips(taps, options)).rejects.toThrow(/^Node was not found on an executor[^\n]*$/);
  });
});

it('stops the application on Ctrl-C, and leaves no file', async () => {
  const folder = newFolder();
  const flags = [
    '--engine',
    'spark',
    '--master',
    cluster.master,
    '--temp',
    folder,
    '-o',
    join(folder, 'pairs.csv'),
  ];
  const child = spawnTethered([
    process.execPath,
    MAIN,
    'metro',
    'similar',
    taps,
    ...flags,
    ...Object.entries(sparkConf).flatMap((entry) => ['--spark-conf', entry.join('=')]),
  ]);
  await vi.waitFor(
    () => expect(readdirSync(folder, { recursive: true })).toContainEqual(expect.stringMatching(/stage_0$/)),
    { timeout: 120_000, interval: 500 },
  );
  expect((await clusterState()).activeapps).toHaveLength(1);
  child.kill('SIGINT');
  expect(await child.ended).toEqual([130, null]);
  await vi.waitFor(async () => expect((await clusterState()).activeapps).toEqual([]), {
    timeout: 20_000,
    interval: 500,
  });
  expect(readdirSync(folder)).toEqual([]);
});
