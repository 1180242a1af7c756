import { existsSync } from 'node:fs';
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

export function benchmark({ size, rounds }) {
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
    ['a', 'b', 'shared', 'a_trips', 'b_trips'],
  );

  const [slotsRun, pointsRun] = ['slots', 'points'].map((match) => readSummary(cached(`${match}.json`)));
  const target = (goal) => (size === 'full' ? goal : {});
  console.log(
    `  ${slotsRun.rows} rows; candidates: ${slotsRun.counts.candidates} slots, ${pointsRun.counts.candidates} points`,
  );
  printRatio(
    'slots: times as fast as DuckDB with SetSimilaritySearch',
    sets.seconds / slots.seconds,
    target({ atLeast: 10 }),
  );
  printRatio('slots: times as fast as all-SQL DuckDB', sql.seconds / slots.seconds, target({ atLeast: 3 }));
  printRatio(
    'slots from Parquet: times its time from CSV',
    typed.seconds / slots.seconds,
    target({ atMost: 0.6 }),
  );
  printRatio(
    'slots from Parquet: times as fast as all-SQL DuckDB',
    typedSql.seconds / typed.seconds,
    target({ atLeast: 2 }),
  );
  printRatio('together: times the time of slots', together.seconds / slots.seconds, target({ atMost: 1.3 }));
  printRatio(
    'together: times the time of the floor',
    together.seconds / floor.seconds,
    target({ atMost: 1.5 }),
  );
  printRatio(
    'peak memory as a share of --memory',
    Math.max(slots.megabytes, together.megabytes, points.megabytes) / MEMORY_MB,
    { atMost: 1 },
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
