"""Fails unless large files (CSV, Parquet, FlatGeobuf, GeoPackage) have the same rows. Usage: same_rows.py COLUMN:TYPE,... FILE..."""
import sys

import duckdb

columns = [column.split(":") for column in sys.argv[1].split(",")]
row = ", ".join(f'"{name}"::{kind}' for name, kind in columns)


def table_of(path):
    if path.endswith(".parquet"):
        return duckdb.read_parquet(path)
    if path.endswith((".fgb", ".gpkg")):
        import pyogrio

        return duckdb.from_arrow(pyogrio.read_arrow(path, read_geometry=False)[1])
    return duckdb.read_csv(path, all_varchar=True, header=True)


digests = {path: table_of(path).aggregate(f"count(*), sum(hash({row}))").fetchall()[0] for path in sys.argv[2:]}
(count, _), *others = set(digests.values())
if others or count == 0:
    sys.exit(f"The answers differ: {digests}")
print(f"  The {len(digests)} answers agree: {count} rows")
