"""metro.py floor|sql|sets|parquet|stations TAPS OUT THREADS: `metro similar --match slots` with DuckDB.

`parquet` only turns the taps into Parquet, with typed times. `sql` reads either format. `stations` is `metro stations`.

The peer has every shortcut that the generated file allows: ids are integers, stations and trips are
hashes, a tap is one BIGINT, repeats need no pass of their own, and no row is accounted for.
"""
import gc
import sys

import duckdb

route, taps, out, threads = sys.argv[1:]
db = duckdb.connect(config={"threads": threads, "preserve_insertion_order": False})
db.execute("SET enable_progress_bar = false")

CSV = """read_csv($taps, header = true, auto_detect = false, ignore_errors = true,
  columns = {id: '%s', time: 'TIMESTAMP', station: 'VARCHAR', type: 'VARCHAR'})"""

TAPS = "(SELECT * REPLACE (id::INTEGER AS id) FROM read_parquet($taps))" if taps.endswith(".parquet") else CSV % "INTEGER"

# A tap is its second, then one bit for an exit, then 24 bits of station, which are 0 if it is unknown.
TRIPS = f"""
CREATE TABLE trips AS
WITH taps AS (
  SELECT id AS card,
         (epoch_us(time) // 1000000 << 25) + ((type = '地铁出站')::BIGINT << 24)
         + CASE WHEN station IS NULL OR station = '-' THEN 0
                WHEN suffix(station, '站') OR suffix(station, ' ') THEN hash(trim(station, '站 ')) & 16777215
                ELSE hash(station) & 16777215 END::BIGINT AS tap
  FROM {TAPS}
  WHERE type IN ('地铁入站', '地铁出站') AND id IS NOT NULL),
paired AS (SELECT card, tap, lead(tap) OVER (PARTITION BY card ORDER BY tap) AS next FROM taps),
ends AS (
  SELECT card, tap >> 25 AS entered, next >> 25 AS exited, tap & 16777215 AS origin, next & 16777215 AS destination
  FROM paired WHERE tap & 16777216 = 0 AND next & 16777216 > 0)
SELECT card, hash(origin, destination, entered // 600, exited // 600) AS token FROM ends
WHERE origin > 0 AND destination > 0 AND origin <> destination AND exited - entered <= 4 * 3600
  AND (entered - 4 * 3600) // 86400 = (exited - 4 * 3600) // 86400
"""

# Tokens seen once are pruned, and then the cards that have too few left to reach 0.85.
JOIN = """
CREATE TABLE repeated AS
  FROM trips SEMI JOIN (SELECT token FROM trips GROUP BY token HAVING count(*) > 1) USING (token);
CREATE TABLE live AS
  WITH sizes AS (SELECT card, count(*)::INTEGER AS size FROM trips GROUP BY card HAVING size >= 4),
       kept AS (SELECT card, count(*) AS tokens FROM repeated GROUP BY card)
  SELECT card, size, token
  FROM repeated JOIN (SELECT card, size FROM sizes JOIN kept USING (card) WHERE 20 * tokens >= 17 * size) USING (card);
CREATE TABLE pairs AS
  SELECT x.card AS a, y.card AS b, count(*) AS shared, x.size AS a_trips, y.size AS b_trips
  FROM live x JOIN live y ON x.token = y.token AND x.card < y.card
   AND 20 * x.size >= 17 * y.size AND 20 * y.size >= 17 * x.size
  GROUP BY ALL HAVING 20 * shared >= 17 * (a_trips + b_trips - shared)
"""

WRITE = """
COPY (SELECT printf('%09d', a) AS a, printf('%09d', b) AS b,
             round(shared / (a_trips + b_trips - shared), 6) AS similarity, shared, a_trips, b_trips
      FROM pairs ORDER BY similarity DESC, a, b) TO $out (HEADER)
"""

# Repeats of a tap count once. Taps with no card are different people's.
STATIONS = f"""
COPY (
  WITH taps AS (
    SELECT id, time, trim(station, '站 ') AS station, type = '地铁出站' AS is_exit FROM {TAPS}
    WHERE type IN ('地铁入站', '地铁出站') AND station <> '-'),
  cells AS (
    SELECT station, epoch_us(time) // 900000000 AS quarter, is_exit,
           count(DISTINCT id::BIGINT * 900 + epoch_us(time) // 1000000 % 900) + count(*) - count(id) AS taps
    FROM taps GROUP BY ALL)
  SELECT station, make_timestamp(quarter * 900000000) AS time, sum(taps * (NOT is_exit)::INTEGER) AS entries, sum(taps * is_exit::INTEGER) AS exits
  FROM cells GROUP BY ALL ORDER BY ALL) TO $out (HEADER)
"""


def join_in_python():
    from SetSimilaritySearch import all_pairs

    gc.disable()
    rows = db.execute("SELECT card, list(token) FROM trips GROUP BY card HAVING count(*) >= 4 ORDER BY card").fetchall()
    sets = [tokens for _, tokens in rows]
    with open(out, "w") as file:
        file.write("a,b,similarity,shared,a_trips,b_trips\n")
        # Its bounds are in floating point, and would lose pairs that are exactly on the threshold.
        found = sorted((-s, min(x, y), max(x, y)) for x, y, s in all_pairs(sets, "jaccard", 0.85 - 1e-9))
        for similarity, a, b in found:
            shared = len(set(sets[a]) & set(sets[b]))
            file.write(f"{rows[a][0]:09d},{rows[b][0]:09d},{-similarity:.6f},{shared},{len(sets[a])},{len(sets[b])}\n")


if route == "floor":
    db.execute(f"SELECT bit_xor(hash(COLUMNS(*))) FROM {CSV % 'VARCHAR'}", {"taps": taps}).fetchall()
elif route == "stations":
    db.execute(STATIONS, {"taps": taps, "out": out})
elif route == "parquet":
    db.execute("SET preserve_insertion_order = true")
    db.execute(f"COPY (FROM {CSV % 'VARCHAR'}) TO $out (FORMAT parquet)", {"taps": taps, "out": out})
else:
    db.execute(TRIPS, {"taps": taps})
    if route == "sets":
        join_in_python()
    else:
        db.execute(JOIN)
        db.execute(WRITE, {"out": out})
