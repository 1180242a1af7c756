"""Has GDAL write survey.gdb.zip, so that the reader is tested on another program's file. Needs pyogrio."""
import os
import shutil
import struct
import tempfile

import numpy
from pyogrio.raw import write

EAST, NORTH = 38_500_000, 3_400_000


def path(points):
    return struct.pack("<I", len(points)) + b"".join(struct.pack(f"<{len(p)}d", EAST + p[0], NORTH + p[1], *p[2:]) for p in points)


def head(kind):
    return struct.pack("<BI", 1, kind)


def members(kind, parts):
    return head(kind) + struct.pack("<I", len(parts)) + b"".join(parts)


def box(left, bottom, right, top):
    return path([(left, bottom), (right, bottom), (right, top), (left, top), (left, bottom)])


def layer(folder, name, kind, shapes, **columns):
    shapes = numpy.array(shapes, dtype=object)
    options = {"TARGET_ARCGIS_VERSION": "ARCGIS_PRO_3_2_OR_LATER"}
    write(folder, shapes, list(columns.values()), list(columns), layer=name, driver="OpenFileGDB", geometry_type=kind, crs="EPSG:4526", layer_options=options, append=os.path.exists(folder))


with tempfile.TemporaryDirectory() as scratch:
    folder = os.path.join(scratch, "survey.gdb")
    half_circle = members(9, [head(8) + path([(200, 0), (250, 50), (200, 100)]), head(2) + path([(200, 100), (200, 0)])])
    layer(
        folder,
        "DLTB",
        "MultiPolygon",
        [
            members(3, [box(0, 0, 100, 100), box(10, 10, 20, 20)]),
            members(6, [members(3, [box(100, 0, 200, 50)]), members(3, [box(100, 60, 200, 100)])]),
            members(10, [half_circle]),
            None,
        ],
        # The gaps leave whole blocks out of the index.
        OBJECTID=numpy.array([1, 2, 5000, 90_000], dtype="int32"),
        DLMC=numpy.array(["水田", "乔木林地", "坑塘水面", None], dtype=object),
        TBMJ=numpy.array([9900.5, 9000, numpy.nan, 0]),
        small=numpy.array([-1, 2, 3, 4], dtype="int16"),
        single=numpy.array([0.1, 2, 3, 4], dtype="float32"),
        large=numpy.array([2**60, -5, 3, 4], dtype="int64"),
        day=numpy.array(["2019-12-31"] * 4, dtype="datetime64[D]"),
        time=numpy.array(["2019-12-31T08:30:15"] * 4, dtype="datetime64[s]"),
    )
    layer(folder, "JBNT", "MultiPolygon", [members(3, [box(0, 0, 50, 100)])])
    layer(folder, "marks", "Point Z", [head(1001) + path([(1, 2, 3.5)])[4:]], id=numpy.array(["a"], dtype=object))
    layer(folder, "roads", "MultiLineString Z", [head(1002) + path([(0, 0, 1), (-5, 7, -2)])])
    shutil.make_archive(os.path.join(os.path.dirname(os.path.abspath(__file__)), "survey.gdb"), "zip", scratch)
