"""GeoPandas' side of the parcel benchmarks, and the check that two answers agree."""
import sys
import warnings

import geopandas
import numpy

warnings.simplefilter("ignore")


def read(path):
    return geopandas.read_parquet(path) if path.endswith(".parquet") else geopandas.read_file(path, use_arrow=True)


def overlay(parcels, patches, output):
    """It leaves out the areas on the ellipsoid, which citytrace also gives."""
    pieces = geopandas.overlay(read(parcels), read(patches).rename(columns={"id": "patch_id"}), keep_geom_type=True)
    if output.endswith(".parquet"):
        pieces.to_parquet(output)
    else:
        pieces.to_file(output, use_arrow=True, SPATIAL_INDEX="NO")


def compare(first, second):
    a, b = (read(path).set_index(["id", "patch_id"]).sort_index().area for path in (first, second))
    assert len(a) > 0 and a.index.equals(b.index), f"{len(a)} pieces against {len(b)}"
    assert numpy.allclose(a, b, rtol=0, atol=1e-8 * a.max()), "the areas differ"
    print(f"  The 2 answers agree: {len(a)} pieces, each of the same area")


{"overlay": overlay, "compare": compare}[sys.argv[1]](*sys.argv[2:])
