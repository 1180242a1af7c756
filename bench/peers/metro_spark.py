"""metro_spark.py TAPS OUT: `metro similar --match slots` in plain Spark SQL, from Parquet.

It takes the shortcuts of metro.py: integer ids, hashed stations and trips, one BIGINT a tap, and no
accounting. The trips stay partitioned by card, and are cached, so their sizes need no further shuffle.
"""
import sys

from pyspark.sql import SparkSession

taps, out = sys.argv[1:]
spark = SparkSession.builder.getOrCreate()
spark.read.parquet(taps).createOrReplaceTempView("raw")

spark.sql("""
CACHE TABLE trips AS
WITH taps AS (
  SELECT CAST(id AS INT) AS card,
         shiftleft(unix_seconds(try_cast(time AS TIMESTAMP)), 25) + IF(type = '地铁出站', 16777216, 0)
         + CASE WHEN station IS NULL OR station = '-' THEN 0
                WHEN endswith(station, '站') OR endswith(station, ' ') THEN hash(btrim(station, '站 ')) & 16777215
                ELSE hash(station) & 16777215 END AS tap
  FROM raw WHERE type IN ('地铁入站', '地铁出站') AND id IS NOT NULL),
paired AS (SELECT card, tap, lead(tap) OVER (PARTITION BY card ORDER BY tap) AS next FROM taps),
ends AS (
  SELECT card, shiftright(tap, 25) AS entered, shiftright(next, 25) AS exited,
         tap & 16777215 AS origin, next & 16777215 AS destination
  FROM paired WHERE tap & 16777216 = 0 AND next & 16777216 > 0)
SELECT card, collect_list(xxhash64(origin, destination, entered DIV 600, exited DIV 600)) AS tokens FROM ends
WHERE origin > 0 AND destination > 0 AND origin <> destination AND exited - entered <= 4 * 3600
  AND (entered - 4 * 3600) DIV 86400 = (exited - 4 * 3600) DIV 86400
GROUP BY card HAVING count(*) >= 4
""")

# A prefix filter, with tokens in the order of their hashes. Two shared prefix tokens are asked for, from
# prefixes one longer, so that few pairs have their arrays fetched.
spark.sql("""
WITH prefixes AS (
  SELECT card, size(tokens) AS size,
         explode(slice(sort_array(tokens), 1, size(tokens) - (17 * size(tokens) + 19) DIV 20 + 2)) AS token
  FROM trips),
candidates AS (
  SELECT /*+ SHUFFLE_HASH(x) */ x.card AS a, y.card AS b
  FROM prefixes x JOIN prefixes y
    ON x.token = y.token AND x.card < y.card AND 20 * x.size >= 17 * y.size AND 20 * y.size >= 17 * x.size
  GROUP BY x.card, y.card HAVING count(*) >= 2),
with_a AS (SELECT /*+ BROADCAST(candidates) */ a, b, tokens AS of_a FROM candidates JOIN trips ON card = a),
counted AS (
  SELECT /*+ BROADCAST(with_a) */ a, b, size(array_intersect(of_a, tokens)) AS shared,
         size(of_a) AS a_trips, size(tokens) AS b_trips
  FROM with_a JOIN trips ON card = b)
SELECT lpad(a, 9, '0') AS a, lpad(b, 9, '0') AS b, round(shared / (a_trips + b_trips - shared), 6) AS similarity,
       shared, a_trips, b_trips
FROM counted WHERE 20 * shared >= 17 * (a_trips + b_trips - shared)
""").createOrReplaceTempView("pairs")

with open(out, "w") as file:
    file.write("a,b,similarity,shared,a_trips,b_trips\n")
    for row in sorted(spark.table("pairs").collect(), key=lambda row: (-row.similarity, row.a, row.b)):
        file.write(",".join(map(str, row)) + "\n")
