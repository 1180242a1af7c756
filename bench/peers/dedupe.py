"""The peer of `dedupe`. Usage: dedupe.py INPUT OUTPUT WITHIN"""

import sys

import numpy as np
import pandas as pd
from scipy.spatial import cKDTree

source, target, within = sys.argv[1:]

points = np.ascontiguousarray(pd.read_csv(source, engine="pyarrow").to_numpy())
reach = float(within) * (1 + 1e-9)
# Sliding-midpoint splits build in half the time of the default, and search as fast.
tree = cKDTree(points, balanced_tree=False, compact_nodes=False)
rows = np.arange(len(points))
if points.shape[1] > 3:
    # query_pairs is then tens of times slower. So first find the points that have any neighbour,
    # on all cores and in the tree's own order.
    nearest, _ = tree.query(points[tree.indices], k=[2], distance_upper_bound=reach, workers=-1)
    rows = tree.indices[np.isfinite(nearest[:, 0])]
    tree = cKDTree(points[rows], balanced_tree=False)
a, b = np.sort(rows[tree.query_pairs(reach, output_type="ndarray")], axis=1).T
distance = np.linalg.norm(points[a] - points[b], axis=1).round(6)
pd.DataFrame({"a": a + 1, "b": b + 1, "distance": distance}).to_csv(target, index=False)
