"""fastmm, the peer of `traces match`, and the score of a matcher's routes.

match.py match ROADS FIXES OUTPUT SECONDS_APART ERROR_M...
    writes vehicle,road to OUTPUT-ERROR_M.csv, and prints the least CPU seconds of matching alone
match.py score ROADS TRUTH ROUTES
    prints each vehicle's true metres, and those missed or added
"""
import itertools
import json
import sys
import tempfile
import time

import geopandas
import numpy as np
import pandas as pd
import shapely

METRES_A_DEGREE = 111_195.08


def edges_of(roads):
    """Each line cut at the vertices that it shares, as road, nodes and positions, once for each way that it is open."""
    roads = roads.explode()
    xy, line = shapely.get_coordinates(roads.geometry.values, return_index=True)
    _, nodes, uses = np.unique(xy, axis=0, return_inverse=True, return_counts=True)
    starts = np.searchsorted(line, np.arange(len(roads) + 1))
    for road, oneway, start, end in zip(roads.road, roads.oneway, starts, starts[1:]):
        cuts = [start, *(at for at in range(start + 1, end - 1) if uses[nodes[at]] > 1), end - 1]
        for first, last in zip(cuts, cuts[1:]):
            if oneway != "-1":
                yield road, nodes[first], nodes[last], xy[first : last + 1]
            if oneway != "yes":
                yield road, nodes[last], nodes[first], xy[first : last + 1][::-1]


def match(roads_path, fixes_path, target, seconds_apart, *errors):
    import fastmm

    roads, fixes = geopandas.read_parquet(roads_path), pd.read_csv(fixes_path, dtype={"vehicle": str})
    is_dated = not pd.api.types.is_numeric_dtype(fixes.time)
    fixes["time"] = (pd.to_datetime(fixes.time) - pd.Timestamp(0)).dt.total_seconds() if is_dated else fixes.time
    fixes = fixes.drop_duplicates(["vehicle", "time"]).sort_values(["vehicle", "time"])
    fixes["trip"] = ((fixes.vehicle != fixes.vehicle.shift()) | (fixes.time.diff() >= 300)).cumsum()
    # It works on a plane, so tracks that lie all over the world each get their own.
    areas = [fixes] if np.ptp(fixes.lon) < 2 else [own for _, own in fixes.groupby("vehicle")]
    rows, cpu = {error: [] for error in errors}, dict.fromkeys(errors, 0)
    for own in areas:
        scale = METRES_A_DEGREE * np.array([np.cos(np.radians(own.lat.mean())), 1])
        edges = list(edges_of(roads.cx[own.lon.min() - 0.03 : own.lon.max() + 0.03, own.lat.min() - 0.02 : own.lat.max() + 0.02]))
        network = fastmm.Network()
        for number, (_, source, end, xy) in enumerate(edges):
            network.add_edge(number, int(source), int(end), list(map(tuple, xy * scale)))
        network.finalize()
        with tempfile.TemporaryDirectory() as folder:
            reach = 500 + 30 * float(seconds_apart)
            matcher = fastmm.FastMapMatch(network, fastmm.TransitionMode.SHORTEST, reach, cache_dir=folder)
        for (_, trip), error in itertools.product(own.groupby("trip"), errors):
            track = fastmm.Trajectory.from_xyt_tuples(list(zip(trip.lon * scale[0], trip.lat * scale[1], trip.time)))
            started = time.process_time()
            result = matcher.match(track, 8, 50, float(error), 20)
            cpu[error] += time.process_time() - started
            found = (edge for part in result.subtrajectories for step in part.segments for edge in step.edges)
            rows[error] += [(trip.vehicle.iat[0], edges[edge.edge_id][0]) for edge in found]
    for error in errors:
        routes = pd.DataFrame(rows[error], columns=["vehicle", "road"])
        routes[(routes != routes.shift()).any(axis=1)].to_csv(f"{target}-{error}.csv", index=False)
    print(json.dumps({"cpu": min(cpu.values()), "fixes": len(fixes)}))


def score(roads_path, truth_path, routes_path):
    """A road counts with its whole length, each time that it is driven."""
    from pyproj import Geod

    def times_driven(path):
        routes = pd.read_csv(path, usecols=["vehicle", "road"], dtype={"vehicle": str})
        return routes[(routes != routes.shift()).any(axis=1)].value_counts(["vehicle", "road"])

    both = pd.DataFrame({"true": times_driven(truth_path), "found": times_driven(routes_path)}).fillna(0).reset_index()
    roads = geopandas.read_parquet(roads_path).set_index("road").geometry[both.road.unique()]
    metres = both.road.map(pd.Series([Geod(ellps="WGS84").geometry_length(line) for line in roads], roads.index))
    both = both.assign(length=both.true * metres, wrong=(both.true - both.found).abs() * metres)
    print(both.groupby("vehicle")[["length", "wrong"]].sum().to_json(orient="index"))


{"match": match, "score": score}[sys.argv[1]](*sys.argv[2:])
