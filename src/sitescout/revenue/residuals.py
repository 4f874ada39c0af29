"""Regression kriging: the part of held-out residuals that neighbours share."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from sitescout.features.kriging import krige
from sitescout.features.variogram import Variogram, fit_variogram, sample_variogram
from sitescout.stats.splits import out_of_fold

NEIGHBOURS = 16


@dataclass(frozen=True)
class ResidualSurface:
    xy_m: np.ndarray
    residuals: np.ndarray
    sample: pd.DataFrame
    variogram: Variogram

    def at(self, xy_m: np.ndarray, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Simple kriging about zero, from the residuals in `rows`."""
        known = self.xy_m[rows], self.residuals[rows]
        return krige(*known, xy_m, self.variogram, neighbours=NEIGHBOURS, mean=0)[0]

    def is_remote(self, xy_m: np.ndarray) -> np.ndarray:
        """Past half the range, a store explains under a tenth of the spatial variance."""
        return KDTree(self.xy_m).query(xy_m)[0] > self.variogram.range_m / 2


def fit_surface(
    xy_m: np.ndarray, residuals: np.ndarray, fold: np.ndarray
) -> tuple[ResidualSurface, np.ndarray]:
    """The surface, and each store's value kriged from the other folds.

    The usual bins span the whole area, and so miss what stores of one town share. A second
    variogram spans just the distances that kriging uses; the one that predicts better is kept.
    """
    farthest_m = KDTree(xy_m).query(xy_m, [min(NEIGHBOURS, len(xy_m))])[0]
    tried = []
    for cutoff_m in (None, 1.5 * float(np.median(farthest_m))):
        sample = sample_variogram(xy_m, residuals, cutoff_m=cutoff_m)
        surface = ResidualSurface(xy_m, residuals, sample, fit_variogram(sample))
        tried.append((surface, _held_out(surface, fold)))
    return min(tried, key=lambda pair: np.sum((residuals - pair[1]) ** 2))


def _held_out(surface: ResidualSurface, fold: np.ndarray) -> np.ndarray:
    return out_of_fold(lambda train, test: surface.at(surface.xy_m[test], train), fold)
