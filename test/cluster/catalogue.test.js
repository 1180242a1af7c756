import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { dedupe, generateMetro, metroTrips } from 'citytrace';
import { beforeAll, describe, expect, it } from 'vitest';
import { catalogueWith, optionsWith } from '../integration/servers/spark.js';
import { newFolder, newPath } from '../support/files.js';
import { collect } from '../support/jobs.js';
import { duckdb } from '../support/parts.js';
import { useSpark } from './versions.js';

const [generated, taps] = ['generated.csv', 'taps.csv'].map(newPath);
const period = { from: '2018-09-05', to: '2018-09-07' };

beforeAll(async () => {
  await generateMetro({ cards: 300, days: 14, output: generated });
  await duckdb(
    `COPY (FROM read_csv('${generated}', ignore_errors = true, types = {id: 'VARCHAR', time: 'TIMESTAMP'}) WHERE time IS NOT NULL) TO '${taps}'`,
  );
});

describe.each(['3.5.10', '4.1.4'])('the catalogue of Spark %s', (version) => {
  const folder = newFolder();
  let spark;
  const trips = (input, options) => collect(metroTrips(input, { ...spark, ...options }));
  const localRows = async (options) => (await collect(metroTrips(taps, options))).rows;

  beforeAll(async () => {
    await useSpark(version);
    // Wall clocks must come back as they were written, in whatever zone Java runs.
    process.env.TZ = 'America/New_York';
    spark = optionsWith('local[2]');
    const columns = '(id STRING, time TIMESTAMP, station STRING, type STRING)';
    const hiveTable = (name, format, date) => [
      `CREATE TABLE ${name} ${columns} PARTITIONED BY (dt STRING) STORED AS ${format}`,
      `INSERT INTO ${name} SELECT *, date_format(${date}, 'yyyyMMdd') FROM raw`,
    ];
    spark.sparkConf = await catalogueWith(
      folder,
      [
        'SET hive.exec.dynamic.partition.mode = nonstrict',
        `CREATE TEMPORARY VIEW raw ${columns} USING csv OPTIONS (path '${taps}', header true)`,
        ...hiveTable('by_day', 'ORC', 'time - INTERVAL 4 HOURS'),
        ...hiveTable('loaded_later', 'TEXTFILE', 'time + INTERVAL 30 DAYS'),
        ...hiveTable('instants', 'PARQUET', 'time'),
        `CREATE TABLE locked ${columns} CLUSTERED BY (id) INTO 2 BUCKETS STORED AS ORC TBLPROPERTIES ('transactional' = 'true')`,
        'CREATE VIEW of_locked AS SELECT * FROM locked',
        'CREATE VIEW `a_view` AS SELECT * FROM by_day',
        'CREATE TABLE odd USING orc AS SELECT * FROM VALUES ' +
          "(1Y, 1.5F, -12.50BD, true, DATE '2018-09-01', array(1, 2), X'41', '罗湖'), (2Y, null, null, null, null, null, null, null) " +
          'AS rows (x, `a b`, c, d, e, f, g, h)',
      ],
      spark,
    );
    return () => void delete process.env.TZ;
  });

  it('reads only the partitions near --from and --to', async () => {
    const { rows, summary } = await trips('table:default.by_day', period);
    expect(rows).toEqual(await localRows(period));
    expect(summary.notes[0]).toMatch(/^Passed over 1\d of the 1\d dates in dt/);
    expect(summary.rows).toBeLessThan((await collect(metroTrips(taps))).summary.rows / 2);
  });

  it('reads all of a table whose partitions are not the dates of its rows', async () => {
    const { rows, summary } = await trips('table:loaded_later', period);
    expect([rows, summary.notes[0]]).toEqual([await localRows(period), expect.stringMatching(/^Read all/)]);
  });

  it('takes the times of Parquet for instants, as it does in a file', async () => {
    await expect(trips('table:instants')).rejects.toThrow(/in UTC.*--timezone/);
    const zone = { timezone: 'America/New_York' };
    expect((await trips('table:instants', zone)).rows).toEqual(await localRows(zone));
  });

  it('reads a view, and the ORC files themselves', async () => {
    const expected = await localRows();
    expect((await trips('table:`a_view`')).rows).toEqual(expected);
    expect((await trips(join(folder, 'warehouse', 'by_day'))).rows).toEqual(expected);
  });

  it('spells every type', async () => {
    const { rows } = await collect(dedupe('table:odd', { ...spark, on: 'x', within: 0.1, emit: 'unique' }));
    expect(rows.map((row) => Object.values(row).join('|'))).toEqual([
      '1|1.5|-12.50|true|2018-09-01|[1,2]|A|罗湖',
      '2|||||||',
    ]);
  });

  it('refuses tables of which Spark would miss rows, also behind a view', async () => {
    await expect(trips('table:of_locked')).rejects.toThrow(/transactional/);
    mkdirSync(join(folder, 'warehouse', 'by_day', 'dt=20180903', 'HIVE_UNION_SUBDIR_1'));
    await expect(trips('table:a_view')).rejects.toThrow(/would miss the rows in .*HIVE_UNION_SUBDIR_1/);
  });

  it('names a table that is not there, and a catalogue that is not', async () => {
    await expect(trips('table:default.nothing')).rejects.toThrow(/^table:default.nothing: .*no such table/);
    await expect(trips('table:by_day', optionsWith('local[1]'))).rejects.toThrow(/knows of no metastore/);
  });
});
