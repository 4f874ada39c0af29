"""The cells that the shortlist may pick from."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import shapely
from scipy.spatial import KDTree

from sitescout.features.grid import Grid
from sitescout.standard import read_shapes

# Neighbouring centres are a cell's width apart, give or take rounding, and must count as too near.
_ROUNDING_M = 0.01


@dataclass(frozen=True)
class Constraints:
    spacing_m: float
    near_road_m: float | None = None
    inside: np.ndarray | None = None
    outside: np.ndarray | None = None

    def allowed(self, grid: Grid, road_m: np.ndarray | None) -> np.ndarray:
        """The cells whose centres meet every constraint but the distance from own stores."""
        allowed = np.ones(len(grid), bool)
        if self.near_road_m is not None and road_m is not None:
            allowed &= road_m <= self.near_road_m
        for areas, wanted in ((self.inside, True), (self.outside, False)):
            if areas is not None:
                _, cell = shapely.STRtree(shapely.points(grid.centres_m)).query(areas, "intersects")
                allowed &= np.isin(np.arange(len(grid)), cell) == wanted
        return allowed

    def too_near(self, distance_m: np.ndarray) -> np.ndarray:
        return distance_m <= self.spacing_m + _ROUNDING_M if self.spacing_m else distance_m < 0


def load_constraints(
    grid: Grid,
    inside: str | Path | None,
    outside: str | Path | None,
    spacing_m: float | None,
    near_road_m: float | None,
) -> Constraints:
    areas = [np.asarray(read_shapes(f).geometry) if f else None for f in (inside, outside)]
    return Constraints(grid.cell_m if spacing_m is None else spacing_m, near_road_m, *areas)


def nearest_m(xy_m: np.ndarray, stores_xy_m: np.ndarray) -> np.ndarray:
    """The distance to the nearest store; infinite where there is none."""
    return KDTree(stores_xy_m).query(xy_m)[0]
