"""setjoin.py SETS OUT THRESHOLD: the join with SetSimilaritySearch."""
import gc
import sys

from SetSimilaritySearch import all_pairs

path, out, threshold = sys.argv[1:]
gc.disable()
with open(path) as lines:
    sets = [list(map(int, line.split())) for line in lines]
# Its bounds are in floating point, and would lose pairs that are exactly on the threshold.
found = all_pairs(sets, "jaccard", float(threshold) - 1e-9)
with open(out, "w") as file:
    file.write("a,b,similarity\n")
    for a, b, similarity in sorted((min(x, y) + 1, max(x, y) + 1, s) for x, y, s in found):
        file.write(f"{a},{b},{similarity:.6f}\n")
