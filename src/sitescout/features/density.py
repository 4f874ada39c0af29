"""Kernel density, as ArcGIS computes it: exact, with a quartic kernel."""

import math

import numba
import numpy as np

from sitescout.errors import InputError
from sitescout.features.grid import Lattice

MAX_RADIUS_M = 200_000


def default_radius_m(xy_m: np.ndarray) -> float:
    """0.9 · min(standard distance, median distance / √ln 2) · n^-0.2, about the mean centre."""
    distance_m = np.hypot(*(xy_m - xy_m.mean(axis=0)).T)
    standard_m = math.sqrt(np.mean(distance_m**2))
    robust_m = float(np.median(distance_m)) / math.sqrt(math.log(2))
    return 0.9 * min(standard_m, robust_m) * len(xy_m) ** -0.2


def density_per_km2(xy_m: np.ndarray, lattice: Lattice, radius_m: float) -> np.ndarray:
    """The sum of 3/(πr²) · (1 − d²/r²)² over the points, at each pixel centre: (rows, columns)."""
    if not 0 < radius_m <= MAX_RADIUS_M:
        raise InputError(
            f"a kernel radius of {radius_m:,.0f} m is outside the limits, above 0 and up to "
            f"{MAX_RADIUS_M:,} m; set `study.radius_m`"
        )
    sums = np.zeros((lattice.rows, lattice.columns))
    in_pixels = (xy_m - [lattice.west_m, lattice.south_m]) / lattice.step_m - 0.5
    _add_kernels(np.ascontiguousarray(in_pixels, float), radius_m / lattice.step_m, sums)
    return sums * (3e6 / (math.pi * radius_m**2))


@numba.njit(cache=True, nogil=True)
def _add_kernels(points: np.ndarray, radius: float, sums: np.ndarray) -> None:
    rows, columns = sums.shape
    scale = 1 / radius**2
    for point in range(len(points)):
        x, y = points[point, 0], points[point, 1]
        for row in range(max(math.ceil(y - radius), 0), min(math.floor(y + radius) + 1, rows)):
            height = 1 - (row - y) ** 2 * scale
            reach = radius * math.sqrt(max(height, 0.0))
            first, end = max(math.ceil(x - reach), 0), min(math.floor(x + reach) + 1, columns)
            if first < end:
                # A slice indexed from zero lets the compiler use vector instructions.
                span, offset = sums[row, first:end], first - x
                for step in range(len(span)):
                    span[step] += (height - (offset + step) ** 2 * scale) ** 2
