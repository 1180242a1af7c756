"""The peers of `traces flows --occupied --grid 500m`. Usage: flows.py ROUTE INPUT OUTPUT THREADS"""
import math
import sys

route, source, target, threads = sys.argv[1:]
RADIUS = 6_371_008.8
# The made-up city lies between 22° and 23° north, where all cells have one width.
HEIGHT = math.degrees(500 / RADIUS)
WIDTH = HEIGHT / math.cos(math.radians(22.5))


def add_status():
    """Makes taxis of generated vehicles: each trip has a passenger, but for its first and last five seconds."""
    import duckdb

    duckdb.execute(
        """COPY (
          SELECT vehicle, strftime(time, '%Y-%m-%d %H:%M:%S') AS time, lon, lat, coalesce(
            time - lag(time, 5) OVER track = INTERVAL 5 SECOND AND lead(time, 5) OVER track - time = INTERVAL 5 SECOND,
            false)::INTEGER AS occupied
          FROM (SELECT DISTINCT * FROM read_csv($source, types = {vehicle: 'VARCHAR'}))
          WINDOW track AS (PARTITION BY vehicle ORDER BY time) ORDER BY time, vehicle
        ) TO $target (HEADER)""",
        {"source": source, "target": target},
    )


def with_duckdb():
    """It leaves out the checks for repeats, jumps and flickers, which this input does not need."""
    import duckdb

    def cell(lon, lat):
        return f"printf('%.5fE %.5fN', (floor({lon} / {WIDTH!r}::DOUBLE) + 0.5) * {WIDTH!r}::DOUBLE, (floor({lat} / {HEIGHT!r}::DOUBLE) + 0.5) * {HEIGHT!r}::DOUBLE)"

    duckdb.connect(config={"threads": threads, "preserve_insertion_order": False}).execute(
        f"""COPY (
          WITH steps AS (
            SELECT *, lead(time) OVER track AS next_time, lead(lon) OVER track AS next_lon, lead(lat) OVER track AS next_lat,
                   coalesce(lag(occupied) OVER track = 0 OR time - lag(time) OVER track >= INTERVAL 5 MINUTE, true) AS begins
            FROM read_csv($source, header = true, auto_detect = false, quote = '', columns =
              {{vehicle: 'VARCHAR', time: 'TIMESTAMP', lon: 'DOUBLE', lat: 'DOUBLE', occupied: 'TINYINT'}})
            WINDOW track AS (PARTITION BY vehicle ORDER BY time)
          ), hired AS (
            SELECT *, sum(begins::INTEGER) OVER (PARTITION BY vehicle ORDER BY time ROWS UNBOUNDED PRECEDING) AS trip
            FROM steps WHERE occupied = 1 AND next_time - time < INTERVAL 5 MINUTE
          ), trips AS (
            SELECT {cell("arg_min(lon, time)", "arg_min(lat, time)")} AS origin,
                   {cell("arg_max(next_lon, time)", "arg_max(next_lat, time)")} AS destination,
                   epoch(max(next_time) - min(time)) / 60 AS minutes,
                   sum({2 * RADIUS} * asin(sqrt(sin(radians(next_lat - lat) / 2) ** 2 +
                     cos(radians(lat)) * cos(radians(next_lat)) * sin(radians(next_lon - lon) / 2) ** 2))) AS metres
            FROM hired GROUP BY vehicle, trip
          )
          SELECT origin, destination, count(*) AS trips, round(median(minutes), 2) AS median_minutes, round(median(metres), 2) AS median_m
          FROM trips GROUP BY ALL ORDER BY ALL
        ) TO $target (HEADER)""",
        {"source": source, "target": target},
    )


def with_transbigdata():
    """Its own steps for taxis. It counts the rides, and gives no duration or length."""
    import pandas as pd
    import transbigdata as tbd

    fixes = pd.read_csv(source, engine="pyarrow", dtype={"vehicle": "str"})
    fixes = tbd.clean_taxi_status(fixes, col=["vehicle", "time", "occupied"])
    rides = tbd.taxigps_to_od(fixes, col=["vehicle", "time", "lon", "lat", "occupied"])
    grid = [WIDTH / 2, HEIGHT / 2, WIDTH, HEIGHT]
    for name, end in (("origin", "s"), ("destination", "e")):
        columns, rows = tbd.GPS_to_grid(rides[f"{end}lon"], rides[f"{end}lat"], grid)
        rides[name] = [f"{(x + 0.5) * WIDTH:.5f}E {(y + 0.5) * HEIGHT:.5f}N" for x, y in zip(columns, rows)]
    rides.groupby(["origin", "destination"]).size().rename("trips").to_csv(target)


{"taxis": add_status, "duckdb": with_duckdb, "transbigdata": with_transbigdata}[route]()
