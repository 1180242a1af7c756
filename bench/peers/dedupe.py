"""The peer of `dedupe`. Usage: dedupe.py INPUT OUTPUT WITHIN"""

import sys

import numpy as np
import pandas as pd
from scipy.spatial import cKDTree

source, target, within = sys.argv[1:]

points = np.ascontiguousarray(pd.read_csv(source, engine="pyarrow").to_numpy())
# Sliding-midpoint splits and loose boxes build in half the time of the defaults, and search as fast.
# query_pairs has one thread, but is still faster than query_ball_point on all cores.
tree = cKDTree(points, balanced_tree=False, compact_nodes=False)
a, b = tree.query_pairs(float(within) * (1 + 1e-9), output_type="ndarray").T
distance = np.linalg.norm(points[a] - points[b], axis=1).round(6)
pd.DataFrame({"a": a + 1, "b": b + 1, "distance": distance}).to_csv(target, index=False)
