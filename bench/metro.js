import { createReadStream, createWriteStream, existsSync } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import {
  cached,
  citytrace,
  peer,
  printRatio,
  race,
  readSummary,
  requireSameRows,
  run,
  THREADS,
} from './harness.js';

export const CARDS = { small: 50_000, full: 500_000 };
const MEMORY_MB = 3000;
const PAIR = ['a', 'b', 'shared', 'a_trips', 'b_trips'];

export function tapsFile(cards, days = 61) {
  const path = cached(`taps-${cards}x${days}.csv`);
  if (!existsSync(path)) run(citytrace('generate', 'metro', '--cards', cards, '--days', days, '-o', path));
  return path;
}

export function parquetFile(csv) {
  const path = csv.replace(/csv$/, 'parquet');
  if (!existsSync(path)) run(peer('metro.py', 'parquet', csv, path, THREADS));
  return path;
}

/** A fifth of the cards, as they are and compressed. */
async function againstTheFloor(cards, rounds) {
  const input = tapsFile(cards);
  const packed = `${input}.gz`;
  if (!existsSync(packed)) await pipeline(createReadStream(input), createGzip(), createWriteStream(packed));
  const ours = (label, name, ...args) => ({
    label,
    command: citytrace('metro', 'similar', ...args, '-o', cached(`${name}.csv`)),
  });
  const duckdb = (label, route, taps) => ({
    label,
    command: peer('metro.py', route, taps, cached(`${route}.csv`), THREADS),
  });
  console.log(`metro: ${cards} cards over 61 days, taps in to pairs out`);
  const { plain, floor, gzip, gzipFloor, slots, sql } = race(
    {
      plain: ours('metro similar', 'plain', input),
      floor: duckdb('the floor: DuckDB only parsing', 'floor', input),
      gzip: ours('metro similar, from gzip', 'gzip', packed),
      gzipFloor: duckdb('the floor, from gzip', 'floor', packed),
      slots: ours('metro similar --match slots', 'slots', input, '--match', 'slots'),
      sql: duckdb('all in DuckDB SQL', 'sql', input),
    },
    { rounds, input },
  );
  for (const names of [
    ['plain', 'gzip'],
    ['slots', 'sql'],
  ])
    requireSameRows(
      names.map((name) => cached(`${name}.csv`)),
      PAIR,
    );
  printRatio('times the time of the floor', plain.seconds / floor.seconds);
  printRatio('from gzip: times the time of the floor', gzip.seconds / gzipFloor.seconds);
  printRatio('slots: times as fast as all-SQL DuckDB', sql.seconds / slots.seconds);
}

export async function benchmark({ size, rounds }) {
  await againstTheFloor(CARDS[size] / 5, rounds);
  const input = tapsFile(CARDS[size]);
  const parquet = parquetFile(input);
  const similar = (match, name = match, taps = input) => ({
    label: `metro similar --match ${match}${taps === input ? '' : ', from Parquet'}`,
    command: citytrace(
      ...['metro', 'similar', taps, '--match', match, '--memory', `${MEMORY_MB}MB`],
      ...['-o', cached(`${name}.csv`), '--summary', cached(`${name}.json`)],
    ),
  });
  const duckdb = (route, label, name = route, taps = input) => ({
    label,
    command: peer('metro.py', route, taps, cached(`${name}.csv`), THREADS),
  });

  console.log(`metro: ${CARDS[size]} cards over 61 days, taps in to pairs out`);
  const { slots, together, points, floor, sql, sets, typed, typedSql } = race(
    {
      slots: similar('slots'),
      together: similar('together'),
      points: similar('points'),
      floor: duckdb('floor', 'the floor: DuckDB only parsing'),
      sql: duckdb('sql', 'all in DuckDB SQL'),
      typed: similar('slots', 'typed', parquet),
      typedSql: duckdb('sql', 'all in DuckDB SQL, from Parquet', 'typedSql', parquet),
      sets: { ...duckdb('sets', 'DuckDB SQL, then SetSimilaritySearch'), once: true },
    },
    { rounds, input },
  );
  requireSameRows(
    ['slots', 'sql', 'sets', 'typed', 'typedSql'].map((name) => cached(`${name}.csv`)),
    PAIR,
  );

  const [slotsRun, pointsRun] = ['slots', 'points'].map((match) => readSummary(cached(`${match}.json`)));
  console.log(
    `  ${slotsRun.rows} rows; candidates: ${slotsRun.counts.candidates} slots, ${pointsRun.counts.candidates} points`,
  );
  printRatio('slots: times as fast as DuckDB with SetSimilaritySearch', sets.seconds / slots.seconds);
  printRatio('slots: times as fast as all-SQL DuckDB', sql.seconds / slots.seconds);
  printRatio('slots from Parquet: times its time from CSV', typed.seconds / slots.seconds);
  printRatio('slots from Parquet: times as fast as all-SQL DuckDB', typedSql.seconds / typed.seconds);
  printRatio('together: times the time of slots', together.seconds / slots.seconds);
  printRatio('together: times the time of the floor', together.seconds / floor.seconds);
  printRatio(
    'peak memory as a share of --memory',
    Math.max(slots.megabytes, together.megabytes, points.megabytes) / MEMORY_MB,
  );
  printRatio(
    'slots against points: % of time saved (the paper: 62.5)',
    100 * (1 - slots.seconds / points.seconds),
  );
  printRatio(
    'slots against points: % of candidates saved (the paper: 74)',
    100 * (1 - slotsRun.counts.candidates / pointsRun.counts.candidates),
  );
}
