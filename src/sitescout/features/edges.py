"""Where a file's data stops, and densities that allow for it.

The boundary is not the edge of the city. Points beyond it are used where the file has them.
Where it doesn't, a density is divided by the share of the kernel that falls on known ground.
"""

import math
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import shapely

from sitescout.features.density import density_per_km2
from sitescout.features.grid import Lattice
from sitescout.standard import Area
from sitescout.tables import read_json, write_json

# With less than this of the rim inside it on the rim outside it, a file stops at the boundary.
_STOPPED_RATIO = 0.05
# Enough points for their hull to trace where an extract was cut.
_HULL_POINTS = 1000
# A sliver of known ground shouldn't multiply a density without bound.
_MIN_SHARE = 0.2
_STEPS_PER_RADIUS, _MAX_STEPS = 12, 1_000_000


@dataclass
class Support:
    """The ground on which a file's points are known. None: make no correction."""

    edge: str
    ground: shapely.Geometry | None
    boundary: shapely.Geometry
    _unknown: dict[float, tuple[np.ndarray, float]] = field(default_factory=dict, repr=False)

    def density_per_km2(self, xy_m: np.ndarray, lattice: Lattice, radius_m: float) -> np.ndarray:
        """The density, corrected for the ground that isn't known."""
        return density_per_km2(xy_m, lattice, radius_m) / self.known_share(lattice, radius_m)

    def known_share(self, lattice: Lattice, radius_m: float) -> np.ndarray:
        if self.ground is None or not shapely.dwithin(
            self.boundary, self.ground.boundary, radius_m
        ):
            return np.ones((lattice.rows, lattice.columns))
        if radius_m not in self._unknown:
            self._unknown[radius_m] = self._unknown_ground(radius_m)
        unknown_m, each_km2 = self._unknown[radius_m]
        return np.maximum(1 - density_per_km2(unknown_m, lattice, radius_m) * each_km2, _MIN_SHARE)

    def shared_with(self, other: "Support") -> "Support":
        """The ground that both know."""
        if self.edge == other.edge == "margin":
            return Support("margin", shapely.intersection(self.ground, other.ground), self.boundary)
        return other if self.edge == "margin" else self

    def _unknown_ground(self, radius_m: float) -> tuple[np.ndarray, float]:
        """Evenly spread points on the unknown ground in a kernel's reach, and the area of each."""
        rim = self.boundary.simplify(radius_m / 20).buffer(1.1 * radius_m)
        step_m = max(radius_m / _STEPS_PER_RADIUS, math.sqrt(rim.envelope.area / _MAX_STEPS))
        fine = Lattice.covering(rim.bounds, step_m)
        row, column = np.nonzero(fine.inside(rim.difference(self.ground)))
        return fine.centres_m(column, row), (step_m / 1000) ** 2


def find_support(xy_m: np.ndarray, area: Area, edge: str) -> Support:
    """The support of one file's points; `edge` is auto, margin, correct or clip."""
    if edge == "auto":
        edge = "correct" if _stops_at_boundary(xy_m, area) else "margin"
    if edge != "margin":
        return Support(edge, area.boundary if edge == "correct" else None, area.boundary)
    ground = area.reach
    if len(xy_m) >= _HULL_POINTS:
        hull = shapely.convex_hull(shapely.linestrings(xy_m))
        ground = shapely.union(ground.intersection(hull.buffer(0)), area.boundary)
    return Support(edge, ground, area.boundary)


def write_support(support: Support, folder: Path) -> None:
    shapes = shapely.to_wkb([support.ground, support.boundary], hex=True)
    write_json([support.edge, *shapes], folder / "support.json")


def read_support(folder: str | Path) -> Support:
    edge, *shapes = read_json(Path(folder, "support.json"))
    return Support(edge, *shapely.from_wkb(shapes))


def _stops_at_boundary(xy_m: np.ndarray, area: Area) -> bool:
    sample_m = xy_m[:: len(xy_m) // 20_000 + 1]
    rim_m = math.sqrt(area.boundary.area) / 10
    rim = area.boundary.simplify(rim_m / 20).boundary.buffer(rim_m)
    shapely.prepare(rim)
    inside = shapely.contains_xy(area.boundary, sample_m[shapely.contains_xy(rim, sample_m)])
    return bool((~inside).sum() < _STOPPED_RATIO * inside.sum())
