"""companions.py TRIPS OUT THREADS: the test of `metro companions`, in DuckDB SQL.

The peer has every shortcut that the generated file allows: ids are integers, all trips are whole, the clock shows
seconds, there are no gates, and no row is accounted for. It leaves out the columns `expected` and `pattern`.
"""
import sys

import duckdb
import numpy as np

trips, out, threads = sys.argv[1:]
db = duckdb.connect(config={"threads": threads, "preserve_insertion_order": False, "memory_limit": "10GB"})
db.execute("SET enable_progress_bar = false")

db.execute("""
CREATE MACRO stir(x, shift, factor) AS xor(x, x >> shift) * factor::UBIGINT & 4294967295;
CREATE MACRO fold(x) AS (xor(x, x >> 16) & 255)::INTEGER;
CREATE MACRO surprise(chance, bunching) AS greatest(0, least(255, floor(0.5 - 8 * ln(chance))) - bunching)::INTEGER;
CREATE MACRO spread(apart, weight, width) AS weight / (2 * width * pow(1 + pow(apart / width, 2), 1.5));
CREATE TABLE nearness AS
  SELECT step::INTEGER AS step, spread(16 * step + 8, 0.7, 240) + spread(16 * step + 8, 0.2, 1800) AS near FROM range(5400) r(step);
""")
db.execute("""
CREATE TABLE trips AS
WITH timed AS (
  SELECT card::INTEGER AS card, hash(origin) AS origin, hash(destination) AS destination,
         (epoch(entered) - 4 * 3600)::INTEGER AS time, (epoch(exited) - 4 * 3600)::INTEGER AS exit
  FROM read_csv($trips, types = {card: 'VARCHAR'}))
SELECT *, time // 86400 AS day, (day + 5) % 7 < 2 AS weekend, time % 86400 AS second, second // 300 AS period,
       CASE WHEN weekend THEN 2 WHEN second < 8 * 3600 THEN 0 ELSE 1 END AS occasion
FROM timed
""", {"trips": trips})

db.execute("""
CREATE TABLE days AS SELECT day, weekend FROM trips GROUP BY day, weekend QUALIFY 50 * count(*) >= max(count(*)) OVER ();
CREATE TABLE judged AS
WITH now AS (SELECT origin, day, period, count(*) AS now FROM trips GROUP BY ALL),
usual AS (SELECT origin, weekend, period, count(*) AS usual FROM trips GROUP BY ALL),
totals AS (SELECT origin, count(*) AS total FROM trips GROUP BY ALL),
routes AS (SELECT origin, destination, count(*) AS on_route FROM trips GROUP BY ALL),
around AS (
  SELECT x.day, count(*) FILTER (x.weekend = y.weekend AND abs(x.day - y.day) <= 28) AS alike,
         count(*) FILTER (abs(x.day - y.day) <= 28) AS nearby, count(*) FILTER (x.weekend = y.weekend) AS of_kind, count(*) AS every
  FROM (SELECT DISTINCT day, weekend FROM trips) x, days y GROUP BY ALL),
habits AS (
  SELECT x.card, x.time, count(*) AS visits, sum((x.destination = y.destination)::INTEGER) AS same_way,
         sum(near * (x.weekend = y.weekend)::INTEGER) AS near_all,
         sum(near * (x.weekend = y.weekend AND x.destination = y.destination)::INTEGER) AS near_same
  FROM trips x JOIN trips y ON x.card = y.card AND x.origin = y.origin AND x.day <> y.day AND abs(x.day - y.day) <= 28
  JOIN nearness ON step = abs(x.second - y.second) >> 4 GROUP BY ALL),
seconds AS (SELECT origin, time, count(*) AS entries FROM trips GROUP BY ALL),
neighbours AS (
  SELECT origin, time, sum(entries) OVER (run RANGE BETWEEN 20 PRECEDING AND 20 FOLLOWING) - 1 AS beside,
         sum(entries) OVER (run RANGE BETWEEN 180 PRECEDING AND 180 FOLLOWING) - sum(entries) OVER (run RANGE BETWEEN 60 PRECEDING AND 60 FOLLOWING) AS off
  FROM seconds WINDOW run AS (PARTITION BY origin ORDER BY time)),
bunches AS (
  SELECT card, origin, (sum(beside) - sum(off) * 41 / 240 - 2.5 * sqrt(sum(off) * 41 / 240)) / count(*) AS extra
  FROM trips JOIN neighbours USING (origin, time) GROUP BY ALL),
linked AS (
  SELECT *, coalesce(lag(destination) OVER own = origin, false) AS has_come, coalesce(lag(origin) OVER own = destination, false) AS goes_back
  FROM trips WINDOW own AS (PARTITION BY card, day ORDER BY time)),
parts AS (
  SELECT card, origin, destination, time, exit, day, occasion, goes_back,
         round(8 * ln(1 + greatest(0, least(1, (extra - 0.9) / 1.6)) * (600 / 41 - 1)))::INTEGER AS bunching,
         coalesce(visits, 0) AS seen, coalesce(same_way, 0) AS same, coalesce(near_all, 0) AS near, coalesce(near_same, 0) AS near_route,
         (now + 5) / (usual / of_kind + 5) / greatest(1, alike - 1) AS daily, now / 300 / greatest(now, total / every) AS of_day,
         (0.3 * seen + 0.5) * of_day / nearby AS any_time, has_come::INTEGER * of_day AS back, on_route / total AS share
  FROM linked JOIN now USING (origin, day, period) JOIN usual USING (origin, weekend, period) JOIN totals USING (origin)
  JOIN routes USING (origin, destination) JOIN around USING (day) JOIN bunches USING (card, origin) LEFT JOIN habits USING (card, time))
SELECT card, origin, destination, time, exit, day, occasion, fold(stir(stir(time::UBIGINT, 16, 2146121005), 15, 2221713035)) AS lot,
       surprise(near * daily + any_time + back, bunching) AS of_tap,
       surprise((near_route + 0.2 * (near - near_route) * share) * daily + any_time * (same + 3 * share) / (seen + 3)
                + back * CASE WHEN goes_back THEN 0.9 ELSE 0.1 * share END, bunching) AS of_route
FROM parts;
""")


def densities(median, count):
    integral = lambda seconds: abs(seconds) - median * np.log1p(abs(seconds) / median)
    gaps = np.arange(count)
    return (integral(gaps - 1) - 2 * integral(gaps) + integral(gaps + 1)) / 2


def shares(median):
    near = densities(median, 301) * np.where(np.arange(301) > 0, 2, 1)
    return np.append(near[:-1], 1 - near[:-1].sum())


counted = np.zeros(301)
for gap, count in db.execute("""
  SELECT least(300, abs(x.exit - y.exit)), count(*)
  FROM (SELECT *, unnest([time // 60, time // 60 + 1]) AS minute FROM trips) x
  JOIN trips y ON x.origin = y.origin AND x.destination = y.destination AND minute = y.time // 60 AND y.time - x.time BETWEEN 20 AND 60
  GROUP BY ALL""").fetchall():
    counted[gap] = count
strangers = (counted + 300 * shares(40)) / (counted.sum() + 300)
entries = [densities(median, 61) for median in (4, 12)]
exits = [np.append((0.03 + 0.97 * shares(median) / strangers)[:-1], 0.03) for median in (4, 12)]
drawn = np.searchsorted(np.cumsum(strangers)[:-1], (np.arange(256) + 0.5) / 256)
steps = lambda ratio: np.floor(8 * np.log(ratio) + 0.5).astype(int)
tables = {
    "entry_close": entries[0], "entry_loose": entries[1], "exit_close": exits[0], "exit_loose": exits[1], "drawn": drawn,
    "entry_steps": steps(np.maximum(*entries)), "exit_steps": steps(np.maximum(*exits)),
    "added": steps(1 + np.exp((np.arange(1024) - 512) / 8)),
}
for name, values in tables.items():
    db.execute(f"CREATE MACRO {name}(place) AS ({values.tolist()}::{'DOUBLE' if values.dtype == float else 'INTEGER'}[])[place + 1]")
db.execute("""
CREATE MACRO exit_gap(shift, a, b, lot_a, lot_b) AS CASE WHEN shift = 0 THEN least(300, abs(a - b)) ELSE drawn((lot_a + 37 * lot_b) & 255) END;
CREATE TABLE leads (a INTEGER, b INTEGER, shift INTEGER);
""")

for keys, habit, longest, fewest in [("origin", "of_tap", 20, 2), ("origin, destination", "of_route", 60, 1)]:
    db.execute(f"""
    CREATE OR REPLACE TABLE lane AS
    WITH spaced AS (
      SELECT *, lag(time, 33, 0) OVER run AS earlier, lead(time, 33, 2147483647) OVER run AS later
      FROM judged WINDOW run AS (PARTITION BY {keys} ORDER BY time))
    SELECT card, origin, hash({keys}) AS run, time, exit, lot, {habit} AS habit, count(*) OVER (PARTITION BY card, origin) AS own,
           least({longest}, time - min(earlier) OVER instant - 1, max(later) OVER instant - time - 1) AS reach
    FROM spaced WINDOW instant AS (PARTITION BY {keys}, time)""")
    at_exit = "+ exit_steps(exit_gap(shift, x.exit, y.exit, x.lot, y.lot))" if fewest == 1 else ""
    for shift in (0, 150):
        db.execute(f"""
        INSERT INTO leads
        WITH met AS (
          SELECT x.card AS a, y.card AS b, x.origin, least(x.own, y.own) AS own, count(*) AS meetings,
                 sum(added(512 + entry_steps(abs(x.time + shift - y.time)) + least(x.habit, y.habit) {at_exit})) AS evidence
          FROM (SELECT *, {shift} AS shift, unnest(range((time + {shift} - reach) // 16, (time + {shift} + reach) // 16 + 1)) AS bucket FROM lane) x
          JOIN lane y ON x.run = y.run AND bucket = y.time // 16 AND x.card {'<>' if shift else '<'} y.card
           AND abs(x.time + shift - y.time) <= least(x.reach, y.reach)
          GROUP BY ALL HAVING meetings >= {fewest} AND evidence >= 56)
        SELECT a, b, {shift} FROM met
        WHERE evidence - CASE WHEN meetings >= own THEN 0 ELSE 8 * (lgamma(own + 1) - lgamma(meetings + 1) - lgamma(own - meetings + 1)) END >= 56""")

db.execute("""
CREATE TABLE meetings AS
  SELECT a, b, shift, x.day, y.occasion, abs(x.time + shift - y.time) AS gap, x.destination = y.destination AS on_route,
         exit_gap(shift, x.exit, y.exit, x.lot, y.lot) AS at_exit,
         exp(least(x.of_tap, y.of_tap) / 8) AS of_tap, exp(least(x.of_route, y.of_route) / 8) AS of_route
  FROM (SELECT DISTINCT * FROM leads) JOIN judged x ON x.card = a JOIN judged y ON y.card = b AND y.origin = x.origin AND y.day = x.day
  WHERE gap <= CASE WHEN on_route THEN 60 ELSE 20 END
  QUALIFY count(*) OVER (PARTITION BY a, b, shift) >= 2;
CREATE TABLE scored AS
WITH kinds AS (FROM (VALUES (true), (false)) p(is_close), (VALUES (true), (false)) w(parts), (SELECT unnest([0.95, 0.7, 0.4, 0.15]::DOUBLE[]) AS share)
               WHERE share > 0.5 OR NOT parts),
ratios AS (
  SELECT *, CASE WHEN is_close THEN entry_close(gap) ELSE entry_loose(gap) END
          * CASE WHEN parts THEN of_tap WHEN NOT on_route THEN 0.03 * of_tap
                 WHEN is_close THEN of_route * exit_close(at_exit) ELSE of_route * exit_loose(at_exit) END AS ratio
  FROM meetings, kinds),
met AS (SELECT a, b, shift, occasion, is_close, parts, share, count(*) AS meetings, sum(ln(1 - share + share * ratio)) AS log FROM ratios GROUP BY ALL),
counts AS (SELECT card, occasion, count(*) AS trips FROM judged GROUP BY ALL),
logs AS (
  SELECT a, b, shift, o.occasion, is_close, parts, share, coalesce(log, 0)
       + greatest(0, least(coalesce(x.trips, 0), coalesce(y.trips, 0)) - coalesce(meetings, 0)) * ln(1 - share) AS log
  FROM (SELECT DISTINCT a, b, shift FROM meetings) CROSS JOIN kinds CROSS JOIN (VALUES (0), (1), (2)) o(occasion)
  LEFT JOIN met USING (a, b, shift, occasion, is_close, parts, share)
  LEFT JOIN counts x ON x.card = a AND x.occasion = o.occasion LEFT JOIN counts y ON y.card = b AND y.occasion = o.occasion),
patterns AS (
  SELECT a, b, shift, pattern, is_close, parts, share, sum(log) + parts::INTEGER * ln(0.1) AS log
  FROM logs JOIN (VALUES (0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (2, 0), (3, 1), (4, 2)) p(pattern, occasion) USING (occasion)
  GROUP BY a, b, shift, pattern, is_close, parts, share)
SELECT a, b, shift, ln(sum(exp(least(log, 600))) / 20) AS score, least(1472, floor((score - 8) * 16))::INTEGER AS grade
FROM patterns GROUP BY a, b, shift HAVING score >= 8
""")

real, moved = np.zeros(1473), np.zeros(1473)
for shift, grade, count in db.execute("SELECT shift, grade, count(*) FROM scored GROUP BY ALL").fetchall():
    (moved if shift else real)[grade] = count
from_each = lambda counts: np.cumsum(counts[::-1])[::-1]
grades = np.arange(1473)
below = np.maximum.accumulate(np.where(np.append(0, moved[:-1]) > 0, grades, 0))
chances = (from_each(moved) + np.exp(-0.3 * (grades - below) / 16)) / 2 / np.maximum(from_each(real), 1e-9)
db.execute("""
COPY (SELECT printf('%09d', a) AS a, printf('%09d', b) AS b, count(*) AS together, count(DISTINCT day) AS days, median(gap) AS median_gap_s
      FROM scored JOIN meetings USING (a, b, shift) WHERE shift = 0 AND grade >= $cut GROUP BY a, b, score ORDER BY score DESC) TO $out (HEADER)
""", {"cut": int(np.argmax(chances <= 0.01)), "out": out})
