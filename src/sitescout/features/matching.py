"""Pair the points of two lists that are the same places."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import min_weight_full_bipartite_matching
from scipy.spatial import KDTree


def near_pairs(
    a_xy_m: np.ndarray, b_xy_m: np.ndarray, within_m: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Rows of a, rows of b and distances of all pairs within reach of each other."""
    pairs = KDTree(a_xy_m).sparse_distance_matrix(KDTree(b_xy_m), within_m, output_type="ndarray")
    pairs.sort(order=["i", "j"])
    return pairs["i"], pairs["j"], pairs["v"]


def choose_pairs(
    a_rows: np.ndarray, b_rows: np.ndarray, cost: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """As many of the allowed pairs as use no row twice, and of those choices the cheapest."""
    if not len(cost):
        return a_rows, b_rows
    a_names, a = np.unique(a_rows, return_inverse=True)
    b_names, b = np.unique(b_rows, return_inverse=True)
    # Whole numbers, as the solver can cycle on rounding errors; above 0, which means no pair.
    weight = np.rint(cost / (cost.max() or 1) * 1000) + 1
    # Each row of a may stay single, at a price that no saving in cost can make up for.
    single = np.arange(len(a_names))
    weights = np.concatenate([weight, np.full(len(single), 1002.0 * len(single))])
    rows, columns = np.concatenate([a, single]), np.concatenate([b, len(b_names) + single])
    allowed = coo_array((weights, (rows.astype(np.int32), columns.astype(np.int32))))
    a, b = min_weight_full_bipartite_matching(allowed.tocsr())
    paired = b < len(b_names)
    return a_names[a[paired]], b_names[b[paired]]


def match_one_to_one(
    a_xy_m: np.ndarray, b_xy_m: np.ndarray, within_m: float
) -> tuple[np.ndarray, np.ndarray]:
    """Matching rows of a and b: as many pairs as possible, at the least total distance."""
    return choose_pairs(*near_pairs(a_xy_m, b_xy_m, within_m))
