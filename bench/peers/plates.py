"""The plain rule, with no verdicts. Usage: plates.py ROUTE READS CAMERAS OUTPUT THREADS"""

import sys

route, source, cameras, target, threads = sys.argv[1:]
RADIUS, MIN_DISTANCE, SLACK, TOP_SPEED = 6371008.8, 1000, 30, 50


def with_pandas():
    import numpy as np
    import pandas as pd
    import pyarrow as pa
    from pyarrow import csv

    coded = pa.dictionary(pa.int32(), pa.string())
    types = {"read": pa.int64(), "plate": coded, "plate_type": coded, "camera": coded, "time": pa.timestamp("s")}
    reads = csv.read_csv(source, convert_options=csv.ConvertOptions(column_types=types, include_columns=types)).to_pandas()
    reads["camera"] = reads.camera.cat.reorder_categories(sorted(reads.camera.cat.categories))
    reads = reads.sort_values(["plate", "plate_type", "time", "camera"], ignore_index=True)
    places = np.radians(pd.read_csv(cameras, index_col="camera").loc[reads.camera.cat.categories])
    lon, lat = (places[axis].to_numpy()[reads.camera.cat.codes] for axis in ("lon", "lat"))
    haversine = np.sin(np.diff(lat) / 2) ** 2 + np.cos(lat[1:]) * np.cos(lat[:-1]) * np.sin(np.diff(lon) / 2) ** 2
    distance = 2 * RADIUS * np.arcsin(np.sqrt(haversine))
    same = (np.diff(reads.plate.cat.codes) == 0) & (np.diff(reads.plate_type.cat.codes) == 0)
    gap = np.diff(reads.time.to_numpy().view("int64"))
    (at,) = np.nonzero(same & (distance >= MIN_DISTANCE) & (distance > TOP_SPEED * (gap + SLACK)))
    before, after = (reads.iloc[rows].reset_index(drop=True) for rows in (at, at + 1))
    pd.concat([before.plate, before.add_prefix("from_"), after.add_prefix("to_")], axis=1).to_csv(target, index=False)


def with_duckdb():
    import duckdb

    database = duckdb.connect(config={"threads": threads, "preserve_insertion_order": False})
    database.execute(
        "CREATE TABLE places AS SELECT camera, (row_number() OVER (ORDER BY camera))::SMALLINT AS site, "
        "radians(lon) AS lon, radians(lat) AS lat FROM read_csv($cameras)",
        {"cameras": cameras},
    )
    # Time and camera are packed into one integer, so that the window sorts and carries little.
    query = f"""
        WITH reads AS (
          SELECT read, plate, plate_type, epoch(time)::BIGINT << 16 | site AS stamp
          FROM read_csv($source, header = true, auto_detect = false, columns = {{read: 'BIGINT', plate: 'VARCHAR',
            plate_type: 'VARCHAR', camera: 'VARCHAR', time: 'TIMESTAMP', make: 'VARCHAR', colour: 'VARCHAR'}})
          JOIN places USING (camera)
        ), steps AS (
          SELECT *, lag(stamp) OVER track AS before, lag(read) OVER track AS from_read FROM reads
          WINDOW track AS (PARTITION BY plate, plate_type ORDER BY stamp)
        )
        SELECT plate, from_read, a.camera AS from_camera, to_timestamp(before >> 16)::TIMESTAMP AS from_time,
          read AS to_read, b.camera AS to_camera, to_timestamp(stamp >> 16)::TIMESTAMP AS to_time,
          2 * {RADIUS} * asin(sqrt(sin((b.lat - a.lat) / 2) ** 2
            + cos(a.lat) * cos(b.lat) * sin((b.lon - a.lon) / 2) ** 2)) AS distance
        FROM steps JOIN places a ON a.site = before & 65535 JOIN places b ON b.site = stamp & 65535
        WHERE distance >= {MIN_DISTANCE} AND distance > {TOP_SPEED} * ((stamp >> 16) - (before >> 16) + {SLACK})"""
    database.execute("SET TimeZone = 'UTC'")
    database.execute(f"COPY ({query}) TO $target (HEADER)", {"source": source, "target": target})


{"pandas": with_pandas, "duckdb": with_duckdb}[route]()
