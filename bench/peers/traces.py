"""The peers of `traces`. Usage: traces.py ROUTE INPUT OUTPUT THREADS, on a file in the Cologne layout."""
import sys

route, source, target, threads = sys.argv[1:]
GAP, MIN_POINTS = 300, 2
NAMES = ["time", "vehicle", "x", "y", "speed"]


def line_loop():
    """--moving --vehicles '^\\d+$'. It copies the cells as they are, and checks no time or position."""
    with open(source, "rb") as lines, open(target, "wb", buffering=1 << 20) as out:
        write = out.write
        write(b"vehicle,time,x,y,speed\n")
        for line in lines:
            time, vehicle, x, y, speed = line.split()
            if vehicle.isdigit() and float(speed) != 0:
                write(b"%s,%s,%s,%s,%s\n" % (vehicle, time, x, y, speed))


def read_frame():
    import pyarrow as pa
    from pyarrow import csv

    # What read_csv(engine="pyarrow") does, but with ids read as text, so that 007 is not 7.
    return csv.read_csv(
        source,
        csv.ReadOptions(column_names=NAMES),
        csv.ParseOptions(delimiter=" "),
        csv.ConvertOptions(column_types={"vehicle": pa.dictionary(pa.int32(), pa.string())}),
    ).to_pandas()


def with_pandas(per_trip):
    import numpy as np

    fixes = read_frame()
    fixes["vehicle"] = fixes.vehicle.cat.reorder_categories(sorted(fixes.vehicle.cat.categories))
    # Repeats in this input are whole rows, so the position need not be part of the order.
    fixes = fixes.sort_values(["vehicle", "time"], ignore_index=True)
    same = fixes.vehicle.cat.codes.diff() == 0
    fixes = fixes[~(same & (fixes.time.diff() == 0))]
    begins = (fixes.vehicle.cat.codes.diff() != 0) | (fixes.time.diff() >= GAP)
    run = begins.cumsum()
    long_enough = run.groupby(run).transform("size") >= MIN_POINTS
    fixes, begins, run = fixes[long_enough], begins[long_enough], run[long_enough]
    fixes.insert(0, "trip", begins.groupby(fixes.vehicle, observed=True).cumsum())
    if per_trip:
        fixes["step"] = np.hypot(fixes.x.diff(), fixes.y.diff()).mask(begins, 0)
        fixes = fixes.groupby(run).agg(
            trip=("trip", "first"),
            vehicle=("vehicle", "first"),
            start=("time", "first"),
            end=("time", "last"),
            points=("time", "size"),
            length_m=("step", "sum"),
        )
    fixes.to_csv(target, index=False)


def with_movingpandas():
    import warnings
    from datetime import timedelta

    warnings.simplefilter("ignore")
    import movingpandas as mpd
    import pandas as pd

    fixes = read_frame().astype({"vehicle": str})
    fixes["t"] = pd.to_datetime(fixes.time, unit="s")
    tracks = mpd.TrajectoryCollection(fixes, "vehicle", t="t", x="x", y="y", crs="EPSG:25832")
    # It splits at more than the gap, and times are whole seconds.
    trips = mpd.ObservationGapSplitter(tracks).split(gap=timedelta(seconds=GAP - 1), n_processes=int(threads))
    rows = [(t.id.rpartition("_")[0], t.df.time.iloc[0], t.df.time.iloc[-1], len(t.df), t.get_length()) for t in trips]
    pd.DataFrame(rows, columns=["vehicle", "start", "end", "points", "length_m"]).to_csv(target, index=False)


def with_duckdb(per_trip):
    import duckdb

    database = duckdb.connect(config={"threads": threads, "preserve_insertion_order": not per_trip})
    # One sort serves all the windows. A run of one fix is dropped by looking ahead, not by counting.
    numbered = f"""
        WITH steps AS (
          SELECT *, time - lag(time) OVER track AS since, lead(time) OVER track - time AS until,
                 sqrt((x - lag(x) OVER track) ** 2 + (y - lag(y) OVER track) ** 2) AS step
          FROM read_csv($source, delim = ' ', header = false, auto_detect = false, quote = '', columns =
            {{time: 'INTEGER', vehicle: 'VARCHAR', x: 'DOUBLE', y: 'DOUBLE', speed: 'DOUBLE'}})
          WINDOW track AS (PARTITION BY vehicle ORDER BY time)
        ), fixes AS (
          SELECT *, coalesce(since >= {GAP}, true) AS begins FROM steps
          WHERE since IS DISTINCT FROM 0 AND (since < {GAP} OR until < {GAP})
        )
        SELECT sum(begins::INTEGER) OVER (PARTITION BY vehicle ORDER BY time ROWS UNBOUNDED PRECEDING) AS trip, *
        FROM fixes"""
    query = (
        f"""SELECT trip, vehicle, min(time) AS start, max(time) AS "end", count(*) AS points,
                   round(sum(step) FILTER (NOT begins), 2) AS length_m
            FROM ({numbered}) GROUP BY ALL ORDER BY vehicle, trip"""
        if per_trip
        else f"SELECT trip, vehicle, time, x, y, speed FROM ({numbered}) ORDER BY vehicle, time"
    )
    database.execute(f"COPY ({query}) TO $target (HEADER)", {"source": source, "target": target})


def with_polars(per_trip):
    import os

    os.environ["POLARS_MAX_THREADS"] = threads
    import polars as pl

    time, vehicle, run = pl.col("time"), pl.col("vehicle"), pl.col("run")
    # Categories sort by their text, and compare as integers.
    schema = {"time": pl.Int32, "vehicle": pl.Categorical, "x": pl.Float64, "y": pl.Float64, "speed": pl.Float64}
    first = vehicle.ne_missing(vehicle.shift())
    fixes = (
        pl.scan_csv(source, separator=" ", has_header=False, quote_char=None, schema=schema)
        .sort("vehicle", "time")
        .filter(first | (time.diff() != 0))
        .with_columns(begins=first | (time.diff() >= GAP))
        # A run of one fix is dropped by looking ahead, not by counting.
        .filter(~(pl.col("begins") & pl.col("begins").shift(-1, fill_value=True)))
        .with_columns(run=pl.col("begins").cum_sum())
        .with_columns(trip=run + 1 - pl.when(first).then(run).forward_fill())
    )
    if per_trip:
        step = (pl.col("x").diff() ** 2 + pl.col("y").diff() ** 2).sqrt()
        fixes = (
            fixes.with_columns(step=pl.when("begins").then(0).otherwise(step))
            .set_sorted("run")
            .group_by("run", maintain_order=True)
            .agg(
                pl.first("trip", "vehicle"),
                start=time.first(),
                end=time.last(),
                points=pl.len(),
                length_m=pl.sum("step").round(2),
            )
            .drop("run")
        )
    else:
        fixes = fixes.select("trip", "vehicle", "time", "x", "y", "speed")
    fixes.sink_csv(target)


if __name__ == "__main__":
    {
        "loop": line_loop,
        "pandas": lambda: with_pandas(False),
        "pandas-per-trip": lambda: with_pandas(True),
        "movingpandas": with_movingpandas,
        "duckdb": lambda: with_duckdb(False),
        "duckdb-per-trip": lambda: with_duckdb(True),
        "polars": lambda: with_polars(False),
        "polars-per-trip": lambda: with_polars(True),
    }[route]()
