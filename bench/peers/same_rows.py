"""Fails unless large CSV files have the same rows. Usage: same_rows.py COLUMN:TYPE,... FILE..."""
import sys

import duckdb

columns = [column.split(":") for column in sys.argv[1].split(",")]
row = ", ".join(f'"{name}"::{kind}' for name, kind in columns)
query = f"SELECT count(*), sum(hash({row})) FROM read_csv($path, all_varchar = true, header = true)"
digests = {path: duckdb.execute(query, {"path": path}).fetchone() for path in sys.argv[2:]}
(count, _), *others = set(digests.values())
if others or count == 0:
    sys.exit(f"The answers differ: {digests}")
print(f"  The {len(digests)} answers agree: {count} rows")
