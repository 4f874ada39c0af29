"""Kernel density and kriging, against the libraries that a notebook would use."""

import numpy as np
from KDEpy import FFTKDE
from pykrige.ok import OrdinaryKriging
from sklearn.neighbors import KernelDensity

from benchmarks.measure import print_table, timed
from sitescout.features.density import default_radius_m, density_per_km2
from sitescout.features.grid import Lattice
from sitescout.features.kriging import interpolate

SIDE_M = 50_000
LATTICE = Lattice(0, 0, 200, 250, 250)


def main() -> None:
    print_table([_density(count) for count in (3000, 120_000, 1_200_000)])
    print_table([_kriging(points, cells) for points, cells in ((1000, 1000), (5000, 5500))])


def _clustered_m(rng: np.random.Generator, count: int) -> np.ndarray:
    centres_m = rng.normal(SIDE_M / 2, SIDE_M / 7, (300, 2))
    points_m = centres_m[rng.integers(300, size=count)] + rng.normal(0, 600, (count, 2))
    return points_m.clip(500, SIDE_M - 500)


def _density(count: int) -> dict[str, object]:
    points_m = _clustered_m(np.random.default_rng(count), count)
    radius_m = default_radius_m(points_m)
    column, row = np.indices((250, 250)).reshape(2, -1)
    pixels_m = LATTICE.centres_m(column, row)
    ours_s, exact = timed(lambda: density_per_km2(points_m, LATTICE, radius_m), repeats=3)
    # KDEpy's bandwidth is the kernel's standard deviation along one axis.
    binned = FFTKDE("biweight", bw=radius_m / np.sqrt(7))
    binned_s, rough = timed(lambda: binned.fit(points_m).evaluate(pixels_m), repeats=3)
    # scikit-learn has no quartic kernel; Epanechnikov's costs the same.
    tree = KernelDensity(kernel="epanechnikov", bandwidth=radius_m)
    tree_s, _ = timed(lambda: tree.fit(points_m).score_samples(pixels_m))
    return {
        "points": f"{count:,}",
        "sitescout, s": ours_s,
        "scikit-learn, × as long": tree_s / ours_s,
        "KDEpy, × as long": binned_s / ours_s,
        "KDEpy's largest error, % of the peak": float(
            100 * np.abs(rough * count * 1e6 - exact[row, column]).max() / exact.max()
        ),
    }


def _kriging(points: int, cells: int) -> dict[str, object]:
    rng = np.random.default_rng(points)
    xy_m, waves = _clustered_m(rng, points + cells), rng.normal(0, 1 / 3000, (2, 30))
    truth = np.cos(xy_m @ waves + rng.uniform(0, 7, 30)).sum(axis=1)
    known_m, wanted_m = xy_m[:points], xy_m[points:]
    values = truth[:points] + rng.normal(0, 1, points)

    def pykrige() -> np.ndarray:
        model = OrdinaryKriging(*known_m.T, values, "spherical")
        return model.execute("points", *wanted_m.T, backend="C", n_closest_points=16)[0]

    ours_s, ours = timed(lambda: interpolate(known_m, values, wanted_m), repeats=2)
    theirs_s, theirs = timed(pykrige)
    return {
        "points → cells": f"{points:,} → {cells:,}",
        "sitescout, s": ours_s,
        "PyKrige, × as long": theirs_s / ours_s,
        "RMSE, ours": float(np.std(ours - truth[points:])),
        "RMSE, PyKrige": float(np.std(theirs - truth[points:])),
    }
