"""Pair the points of two lists that are the same places."""

import numpy as np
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
    """Pairs that use no row twice, cheapest first.

    Not as many pairs as possible: in a busy street that would shift every store to its
    neighbour's place, until an opening at one end cancels a closure at the other.
    """
    partner: dict[int, int] = {}
    taken = set()
    order = np.argsort(cost, kind="stable")
    for a, b in zip(a_rows[order].tolist(), b_rows[order].tolist(), strict=True):
        if a not in partner and b not in taken:
            partner[a] = b
            taken.add(b)
    return np.array(list(partner), int), np.array(list(partner.values()), int)
