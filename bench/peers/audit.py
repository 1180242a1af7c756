"""The peers' sides of the audit, and the check that the answers agree.

    audit.py ENGINE PARCELS PATCHES OUTPUT NAME=CONTROL...

Each measures on the grid, and trusts that parcels are valid and do not overlap. Only the controls' pieces are joined.
"""
import csv
import os
import sys

HEADER = ["patch", "layer", "class", "area_m2"]


def with_shapely(parcels, patches, controls):
    from concurrent.futures import ThreadPoolExecutor

    import numpy
    import pyarrow.parquet
    import shapely

    def read(path, columns=()):
        table = pyarrow.parquet.read_table(path, columns=[*columns, "geometry"])
        return [table[name].to_numpy() for name in columns], shapely.from_wkb(table["geometry"].to_numpy())

    (ids,), outlines = read(patches, ["id"])
    (classes,), land = read(parcels, ["class"])
    names, codes = numpy.unique(classes.astype(str), return_inverse=True)
    layers = [(name, shapely.STRtree(shapes)) for name, shapes in [("parcels", land), *((name, read(path)[1]) for name, path in controls)]]
    shapely.prepare(outlines)

    def audit(numbers):
        own, rows = outlines[numbers], []
        for layer, tree in layers:
            patch, feature = tree.query(own, predicate="intersects")
            pieces = tree.geometries[feature]
            cut = ~shapely.contains_properly(own[patch], pieces)
            pieces[cut] = shapely.intersection(own[patch[cut]], pieces[cut])
            if layer == "parcels":
                areas = numpy.zeros((len(own), len(names)))
                numpy.add.at(areas, (patch, codes[feature]), shapely.area(pieces))
                rows += [(ids[numbers[at]], layer, names[code], areas[at, code]) for at, code in zip(*areas.nonzero())]
                rows += [(ids[number], layer, "", rest) for number, rest in zip(numbers, shapely.area(own) - areas.sum(axis=1))]
            else:
                found, starts = numpy.unique(patch, return_index=True)
                for at, some in zip(found, numpy.split(pieces, starts[1:])):
                    rows.append((ids[numbers[at]], layer, "", (some[0] if len(some) == 1 else shapely.union_all(some)).area))
        return rows

    # Shapely's functions release the interpreter's lock.
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return [row for rows in pool.map(audit, numpy.array_split(numpy.arange(len(ids)), 16)) for row in rows]


def sql(controls):
    piece = "ST_Intersection(p.geometry, f.geometry)"
    area = f"CASE WHEN ST_Contains(p.geometry, f.geometry) THEN ST_Area(f.geometry) ELSE ST_Area({piece}) END"
    near = "FROM patches p JOIN {} f ON ST_Intersects(p.geometry, f.geometry)"
    classes = f"SELECT p.id, f.class, sum({area}) AS area {near.format('parcels')} GROUP BY p.id, f.class"
    rest = """SELECT p.id, 'parcels' AS layer, '' AS class, ST_Area(p.geometry) - coalesce(c.area, 0) AS area
              FROM patches p LEFT JOIN (SELECT id, sum(area) AS area FROM classes GROUP BY id) c ON p.id = c.id"""
    under = [f"SELECT p.id, '{name}' AS layer, '' AS class, ST_Area(ST_Union_Agg({piece})) AS area {near.format(name)} GROUP BY p.id" for name, _ in controls]
    return classes, ["SELECT id, 'parcels' AS layer, class, area FROM classes", rest, *under]


def with_duckdb(parcels, patches, controls):
    import duckdb
    import duckdb_extension_spatial

    database = duckdb.connect()
    folder = os.path.dirname(duckdb_extension_spatial.__file__)
    database.execute(f"LOAD '{folder}/extensions/v{duckdb.__version__}/spatial.duckdb_extension'")
    for name, path in [("parcels", parcels), ("patches", patches), *controls]:
        database.execute(f"CREATE TABLE {name} AS FROM '{path}'")
    classes, queries = sql(controls)
    database.execute(f"CREATE TABLE classes AS {classes}")
    return database.execute(" UNION ALL ".join(queries)).fetchall()


def with_sedona(parcels, patches, controls):
    import sedonadb

    database = sedonadb.connect()
    for name, path in [("parcels", parcels), ("patches", patches), *controls]:
        database.read_parquet(path).to_view(name)
    classes, queries = sql(controls)
    database.sql(classes).to_memtable().to_view("classes")
    return [row for query in queries for row in zip(*database.sql(query).to_arrow_table().to_pydict().values())]


def compare(ours, *others):
    def areas(path):
        with open(path, encoding="utf-8") as file:
            return {(row["patch"], row["layer"], row["class"]): float(row["area_m2"]) for row in csv.DictReader(file)}

    own = areas(ours)
    for path in others:
        theirs = areas(path)
        worst = max(abs(own.get(key, 0) - theirs.get(key, 0)) for key in {*own, *theirs})
        assert own and worst <= 0.01, f"{path} differs by {worst} m²"
    print(f"  The {1 + len(others)} answers agree to 0.01 m²: {len(own)} rows")


def main(engine, parcels, patches, output, *controls):
    audit = {"shapely": with_shapely, "duckdb": with_duckdb, "sedona": with_sedona}[engine]
    with open(output, "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([HEADER, *audit(parcels, patches, [control.split("=") for control in controls])])


if sys.argv[1] == "compare":
    compare(*sys.argv[2:])
else:
    main(*sys.argv[1:])
