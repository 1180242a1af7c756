"""The peers' side of the parcel benchmarks, and the check that two answers agree."""
import os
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


def by_hand(parcels, patches, output):
    """On one thread, and also without areas. A parcel that lies within a patch is not cut."""
    import pyarrow
    import pyogrio
    import shapely

    def layer(path):
        meta, table = pyogrio.read_arrow(path)
        return meta["crs"], table.drop_columns("wkb_geometry"), shapely.from_wkb(table["wkb_geometry"].to_numpy())

    (crs, attributes, land), (_, others, outlines) = layer(parcels), layer(patches)
    shapely.prepare(outlines)
    patch, parcel = shapely.STRtree(land).query(outlines, predicate="intersects")
    pieces = land[parcel]
    cut = ~shapely.contains_properly(outlines[patch], pieces)
    pieces[cut] = shapely.intersection(outlines[patch[cut]], pieces[cut])
    kept = shapely.area(pieces) > 0
    table = attributes.take(parcel[kept])
    for name in others.column_names:
        table = table.append_column(f"patch_{name}", others[name].take(patch[kept]))
    table = table.append_column("geometry", pyarrow.array(shapely.to_wkb(pieces[kept])))
    if os.path.exists(output):
        os.remove(output)
    pyogrio.write_arrow(table, output, geometry_name="geometry", geometry_type="Unknown", crs=crs, SPATIAL_INDEX="NO")


def compare(first, second):
    a, b = (read(path).set_index(["id", "patch_id"]).sort_index().area for path in (first, second))
    assert len(a) > 0 and a.index.equals(b.index), f"{len(a)} pieces against {len(b)}"
    assert numpy.allclose(a, b, rtol=0, atol=1e-8 * a.max()), "the areas differ"
    print(f"  The 2 answers agree: {len(a)} pieces, each of the same area")


{"overlay": overlay, "shapely": by_hand, "compare": compare}[sys.argv[1]](*sys.argv[2:])
