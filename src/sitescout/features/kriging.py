"""Ordinary and simple kriging from each target's nearest points, in bounded memory."""

import numpy as np
from scipy.spatial import KDTree

from sitescout.features.variogram import Variogram, fit_variogram, sample_variogram
from sitescout.stats.splits import random_split

# Matrix entries solved at once: 8 MB an array, however many points there are.
_CHUNK_ENTRIES = 1_000_000
_MIN_POINTS_TO_CHOOSE, _HELD_OUT_POINTS = 200, 1000


def krige(
    points_xy_m: np.ndarray,
    values: np.ndarray,
    targets_xy_m: np.ndarray,
    variogram: Variogram,
    *,
    neighbours: int = 16,
    mean: float | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Prediction and variance at each target: simple kriging about `mean`, else ordinary.

    The nugget is each observation's own noise. So points may coincide, and a target at a point
    gets the surface there, not that point's noise.
    """
    if variogram.sill <= 0:
        level = float(values.mean()) if mean is None else mean
        return np.full(len(targets_xy_m), level), np.zeros(len(targets_xy_m))
    count = min(neighbours, len(values))
    tree, spatial_share = KDTree(points_xy_m), variogram.partial_sill / variogram.sill
    prediction, variance = np.empty((2, len(targets_xy_m)))
    step = max(_CHUNK_ENTRIES // count**2, 1)
    for start in range(0, len(targets_xy_m), step):
        chunk = slice(start, start + step)
        distance_m, near = tree.query(targets_xy_m[chunk], k=np.arange(1, count + 1))
        x_m, y_m = points_xy_m[near, 0], points_xy_m[near, 1]
        apart_m = np.sqrt(
            (x_m[:, :, None] - x_m[:, None]) ** 2 + (y_m[:, :, None] - y_m[:, None]) ** 2
        )
        among = spatial_share * variogram.correlation(apart_m)
        # The hair above 1 keeps coincident points solvable when there is no nugget.
        among[:, np.arange(count), np.arange(count)] = 1 + 1e-10
        to_target = spatial_share * variogram.correlation(distance_m)
        solved = np.linalg.solve(among, np.stack([to_target, np.ones_like(to_target)], axis=-1))
        weights, for_mean = solved[..., 0], solved[..., 1]
        unexplained = 1 - (weights * to_target).sum(axis=1)
        if mean is None:
            missing_weight = 1 - weights.sum(axis=1)
            unexplained += missing_weight**2 / for_mean.sum(axis=1)
            weights = weights + for_mean * (missing_weight / for_mean.sum(axis=1))[:, None]
        level = mean or 0.0
        prediction[chunk] = level + (weights * (values[near] - level)).sum(axis=1)
        variance[chunk] = variogram.sill * np.maximum(unexplained, 0)
    return prediction, variance


def interpolate(
    points_xy_m: np.ndarray, values: np.ndarray, targets_xy_m: np.ndarray
) -> np.ndarray:
    """Ordinary kriging with the spherical variogram that best predicts held-out points.

    Fitted over long distances alone, a smooth surface's variogram loses its nugget and the noise
    stays in, so shorter cutoffs compete with the usual one.
    """
    diagonal_m = float(np.hypot(*np.ptp(points_xy_m, axis=0)))
    samples = [sample_variogram(points_xy_m, values, cutoff_m=diagonal_m / n) for n in (3, 12, 48)]
    variograms = [fit_variogram(sample) for sample in samples]
    if len(values) >= _MIN_POINTS_TO_CHOOSE:
        train, test = random_split(len(values), min(0.2, _HELD_OUT_POINTS / len(values)), seed=0)

        def held_out_error(variogram: Variogram) -> float:
            found = krige(points_xy_m[train], values[train], points_xy_m[test], variogram)[0]
            return float(np.mean((found - values[test]) ** 2))

        variograms.sort(key=held_out_error)
    return krige(points_xy_m, values, targets_xy_m, variograms[0])[0]
