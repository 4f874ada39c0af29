"""The Huff model: customers share their spending among outlets by attraction and travel time.

An outlet's pull on a square of customers is attraction × (time + a short delay) ^ -decay, as far
as the horizon: the widest catchment band. Staying away pulls like a typical outlet at the horizon.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import shapely
from scipy.ndimage import map_coordinates
from scipy.sparse import csr_array

from sitescout.features.catchments import Travel

# Parking and walking in, as a share of the horizon. It keeps the pull finite at the door.
_DELAY = 0.05
# Squares across a typical catchment, and the catchments sampled to find one.
_SQUARES_ACROSS, _SAMPLED_SITES = 32, 50
# Passing trade, as a share of the mean square's demand: nowhere is quite without customers.
_DEMAND_FLOOR = 0.02
_ROWS = 2**32

Demand = Callable[[np.ndarray], np.ndarray]
"""From polygons to the customers in each."""


@dataclass(frozen=True)
class Trips:
    """One entry for each outlet and each square within its horizon, in order of outlet."""

    outlet: np.ndarray
    square: np.ndarray
    """A key made of the square's column and row."""
    time: np.ndarray
    """As a share of the horizon."""

    def pull(self, attraction: np.ndarray, decay: float) -> np.ndarray:
        """Relative to that of staying away."""
        return attraction[self.outlet] * ((self.time + _DELAY) / (1 + _DELAY)) ** -decay


def square_width_m(travel: Travel, stores_m: np.ndarray) -> float:
    horizon = travel.limits_min[-1]
    ordered_m = np.unique(stores_m, axis=0)
    sample = travel.to(ordered_m[:: len(ordered_m) // _SAMPLED_SITES + 1])
    surfaces = (approach.surface(horizon) for approach in sample)
    areas_m2 = [(surface.minutes < horizon).sum() * surface.step_m**2 for surface in surfaces]
    return float(np.median(areas_m2)) ** 0.5 / _SQUARES_ACROSS


def trips_to(travel: Travel, sites_m: np.ndarray, square_m: float) -> Trips:
    """From the centres of the squares. A site always reaches the square that it lies in."""
    horizon, squares, times = travel.limits_min[-1], [np.empty(0, np.int64)], [np.empty(0)]
    for approach in travel.to(sites_m):
        surface = approach.surface(horizon)
        far_m = surface.origin_m + surface.step_m * np.array(surface.minutes.shape[::-1])
        first, last, home = (
            np.floor(xy_m / square_m).astype(np.int64)
            for xy_m in (surface.origin_m, far_m, approach.site_m)
        )
        near = np.indices(last - first + 1).reshape(2, -1).T + first
        on_lattice = ((near + 0.5) * square_m - surface.origin_m) / surface.step_m
        time = map_coordinates(surface.minutes, on_lattice.T[::-1], order=1, cval=horizon) / horizon
        reached = (time < 1 - 1e-9) | (near == home).all(axis=1)
        squares.append(near[reached, 0] * _ROWS + near[reached, 1] + _ROWS // 2)
        times.append(np.minimum(time[reached], 1))
    outlet = np.repeat(np.arange(len(sites_m), dtype=np.int32), [len(t) for t in times[1:]])
    return Trips(outlet, np.concatenate(squares), np.concatenate(times, dtype=np.float32))


def rival_trips(travel: Travel, rivals_m: np.ndarray, square_m: float) -> tuple[Trips, np.ndarray]:
    """Competitors in one square are timed as one, from the first. Also gives their number."""
    rivals_m = rivals_m[np.lexsort(rivals_m.T)]
    _, first, count = np.unique(rivals_m // square_m, axis=0, return_index=True, return_counts=True)
    return trips_to(travel, rivals_m[first], square_m), count.astype(float)


def customers(demand: Demand | None, squares: np.ndarray, square_m: float) -> np.ndarray:
    """In each square, by its key. With no demand layer they are spread evenly."""
    if demand is None:
        return np.ones(len(squares))
    column, row = np.divmod(squares, _ROWS)
    west_m, south_m = column * square_m, (row - _ROWS // 2) * square_m
    boxes = shapely.box(west_m, south_m, west_m + square_m, south_m + square_m)
    return np.nan_to_num(demand(boxes)).clip(0)


class Market:
    """The squares that own stores reach, and the competition for them."""

    def __init__(
        self,
        travel: Travel,
        stores_m: np.ndarray,
        rivals_m: np.ndarray,
        demand: Demand | None = None,
    ) -> None:
        self.square_m = square_width_m(travel, stores_m)
        stores = trips_to(travel, stores_m, self.square_m)
        rivals, self.rival_count = rival_trips(travel, rivals_m, self.square_m)
        served = np.unique(stores.square)
        self.squares = np.union1d(served, rivals.square)
        # From here on a square is its row in `squares`.
        self.stores, self.rivals = (
            replace(trips, square=np.searchsorted(self.squares, trips.square).astype(np.int32))
            for trips in (stores, rivals)
        )
        counted = customers(demand, served, self.square_m)
        self.floor = _DEMAND_FLOOR * counted.mean() or 1.0
        self._customers = np.zeros(len(self.squares))
        self._customers[np.searchsorted(self.squares, served)] = counted + self.floor

    def captured(self, attraction: np.ndarray, decay: float) -> np.ndarray:
        """The customers that each own store wins."""
        pull = self.stores.pull(attraction, decay)
        total = np.bincount(self.stores.square, pull, len(self.squares)) + self._elsewhere(decay)
        won = pull * (self._customers / total)[self.stores.square]
        return np.bincount(self.stores.outlet, won, len(attraction))

    def competition(
        self, squares: np.ndarray, attraction: np.ndarray, decay: float
    ) -> tuple[csr_array, np.ndarray]:
        """For any squares: each own store's pull (squares, stores), and the total of all pulls."""
        shape = len(self.squares) + 1, len(attraction)
        own = csr_array(
            (self.stores.pull(attraction, decay), (self.stores.square, self.stores.outlet)), shape
        )
        # The last row is for squares that no outlet reaches.
        row = np.searchsorted(self.squares, squares)
        row[np.append(self.squares, 0)[row] != squares] = len(self.squares)
        return own[row], own[row].sum(axis=1) + np.append(self._elsewhere(decay), 1)[row]

    def _elsewhere(self, decay: float) -> np.ndarray:
        pull = self.rivals.pull(self.rival_count, decay)
        return 1 + np.bincount(self.rivals.square, pull, len(self.squares))
