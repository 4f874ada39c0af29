"""The semivariogram of point values, measured and fitted as R's gstat does."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy.optimize import minimize_scalar, nnls
from scipy.spatial import KDTree

Shape = Literal["spherical", "exponential"]
# All pairs of this many points are ample for 15 bins; more would only cost time.
MAX_POINTS = 2000


@dataclass(frozen=True)
class Variogram:
    """`range_m` is gstat's: an exponential levels off at about three times it."""

    shape: Shape
    nugget: float
    partial_sill: float
    range_m: float

    @property
    def sill(self) -> float:
        return self.nugget + self.partial_sill

    def correlation(self, distance_m: np.ndarray) -> np.ndarray:
        """Of the spatial part alone."""
        lag = distance_m / self.range_m
        if self.shape == "exponential":
            return np.exp(-lag)
        lag = np.minimum(lag, 1)
        return 1 - lag * (1.5 - 0.5 * lag * lag)

    def semivariance(self, distance_m: np.ndarray) -> np.ndarray:
        return self.sill - self.partial_sill * self.correlation(distance_m)


def sample_variogram(
    xy_m: np.ndarray, values: np.ndarray, *, bins: int = 15, cutoff_m: float | None = None
) -> pd.DataFrame:
    """`pairs`, mean `distance_m` and `semivariance` of each bin that holds a pair.

    The default cutoff is a third of the bounding box's diagonal.
    """
    cutoff_m = cutoff_m or float(np.hypot(*np.ptp(xy_m, axis=0))) / 3 or 1.0
    if len(values) > MAX_POINTS:
        chosen = np.random.default_rng(0).choice(len(values), MAX_POINTS, replace=False)
        xy_m, values = xy_m[chosen], values[chosen]
    first, second = KDTree(xy_m).query_pairs(cutoff_m, output_type="ndarray").T
    x_m, y_m = xy_m.T
    lag_m = np.sqrt((x_m[first] - x_m[second]) ** 2 + (y_m[first] - y_m[second]) ** 2)
    halved = (values[first] - values[second]) ** 2 / 2
    bin_ = np.clip(np.ceil(lag_m / cutoff_m * bins).astype(int) - 1, 0, bins - 1)
    sums = np.array([np.bincount(bin_, weights, bins) for weights in (None, lag_m, halved)])
    pairs, lag_m, halved = sums[:, sums[0] > 0]
    return pd.DataFrame(
        {"pairs": pairs.astype(int), "distance_m": lag_m / pairs, "semivariance": halved / pairs}
    )


def fit_variogram(sample: pd.DataFrame, shape: Shape = "spherical") -> Variogram:
    """Least squares with weights pairs / distance². Too few bins give a pure nugget."""
    sample = sample[sample["distance_m"] > 0]
    lag_m, semivariance = sample["distance_m"].to_numpy(), sample["semivariance"].to_numpy()
    if len(sample) < 3:
        return Variogram(shape, float(semivariance.mean()) if len(sample) else 0.0, 0.0, 1.0)
    root_weight = np.sqrt(sample["pairs"].to_numpy()) / lag_m

    def best_sills(range_m: float) -> tuple[np.ndarray, float]:
        # Given the range the model is linear, so only the range needs a search.
        rise = Variogram(shape, 0, 1, range_m).semivariance(lag_m)
        design = np.column_stack([root_weight, rise * root_weight])
        return nnls(design, semivariance * root_weight)

    ranges_m = np.geomspace(lag_m.min() / 2, lag_m.max() * 3, 40)
    best = int(np.argmin([best_sills(range_m)[1] for range_m in ranges_m]))
    bounds = ranges_m[max(best - 1, 0)], ranges_m[min(best + 1, len(ranges_m) - 1)]
    range_m = float(minimize_scalar(lambda r: best_sills(r)[1], bounds=bounds).x)
    nugget, partial_sill = best_sills(range_m)[0]
    return Variogram(shape, float(nugget), float(partial_sill), range_m)
