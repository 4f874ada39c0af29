"""Regular lattices, and the study's grid of cells."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from sitescout.errors import InputError

MIN_CELLS, MAX_CELLS = 30, 1_000_000
# A thin or scattered area fills little of its bounding box, which is what gets allocated.
MAX_LATTICE_PIXELS = 25_000_000


@dataclass(frozen=True)
class Lattice:
    """Square pixels, counted in columns from the west and rows from the south."""

    west_m: float
    south_m: float
    step_m: float
    columns: int
    rows: int

    @classmethod
    def covering(cls, bounds_m: tuple[float, ...], step_m: float) -> "Lattice":
        west_m, south_m, east_m, north_m = bounds_m
        sides_m = east_m - west_m, north_m - south_m
        columns, rows = (max(math.ceil(side_m / step_m - 1e-9), 1) for side_m in sides_m)
        if columns * rows > MAX_LATTICE_PIXELS:
            raise InputError(
                f"the area spans {sides_m[0] / 1000:,.0f} × {sides_m[1] / 1000:,.0f} km, which is "
                f"{columns * rows:,} squares of {step_m:,.0f} m; the limit is "
                f"{MAX_LATTICE_PIXELS:,}. Raise `study.cell_m`, lower `study.raster_cells` or "
                "split the area"
            )
        return cls(west_m, south_m, step_m, columns, rows)

    def centres_m(self, column: np.ndarray, row: np.ndarray) -> np.ndarray:
        return np.column_stack(
            [self.west_m + (column + 0.5) * self.step_m, self.south_m + (row + 0.5) * self.step_m]
        )

    def inside(self, shape: shapely.Geometry) -> np.ndarray:
        """Whether each pixel's centre is in the shape, as (rows, columns)."""
        x_m = self.west_m + (np.arange(self.columns) + 0.5) * self.step_m
        y_m = self.south_m + (np.arange(self.rows) + 0.5) * self.step_m
        shapely.prepare(shape)
        return shapely.contains_xy(shape, x_m[None], y_m[:, None])


@dataclass(frozen=True)
class Grid:
    """The pixels of a lattice whose centres are inside the boundary."""

    lattice: Lattice
    column: np.ndarray
    row: np.ndarray

    def __len__(self) -> int:
        return len(self.column)

    @property
    def cell_m(self) -> float:
        return self.lattice.step_m

    @property
    def cell_km2(self) -> float:
        return (self.cell_m / 1000) ** 2

    @cached_property
    def centres_m(self) -> np.ndarray:
        return self.lattice.centres_m(self.column, self.row)

    def polygons(self) -> np.ndarray:
        half_m = self.cell_m / 2
        return shapely.box(*(self.centres_m - half_m).T, *(self.centres_m + half_m).T)

    def sample(self, pixels: np.ndarray) -> np.ndarray:
        """Each cell's value from an array over the whole lattice."""
        return pixels[self.row, self.column]

    @cached_property
    def _cell_by_pixel(self) -> np.ndarray:
        # A rim of no-cell pixels catches every point beyond the lattice.
        cell = np.full((self.lattice.rows + 2, self.lattice.columns + 2), -1, np.int32)
        cell[self.row + 1, self.column + 1] = np.arange(len(self))
        return cell

    def cell_of(self, xy_m: np.ndarray) -> np.ndarray:
        """The cell that holds each point, or -1."""
        lattice = self.lattice
        steps = np.floor((xy_m - [lattice.west_m, lattice.south_m]) / self.cell_m)
        column, row = np.clip(steps, -1, [lattice.columns, lattice.rows]).astype(int).T
        return self._cell_by_pixel[row + 1, column + 1]

    def count(self, xy_m: np.ndarray) -> np.ndarray:
        """Points in each cell."""
        return np.bincount(self.cell_of(xy_m) + 1, minlength=len(self) + 1)[1:]


def check_cell_count(boundary: shapely.Geometry, cell_m: float) -> None:
    area_km2, expected = boundary.area / 1e6, boundary.area / cell_m**2
    if expected > MAX_CELLS:
        raise InputError(
            f"{area_km2:,.0f} km² in cells of {cell_m:g} m is {expected:,.0f} cells; the limit is "
            f"{MAX_CELLS:,}. Raise `study.cell_m` or split the area"
        )


def make_grid(
    boundary: shapely.Geometry, cell_m: float, grid_shift: tuple[float, float] = (0, 0)
) -> Grid:
    """Cells from the boundary's south-west corner, less `grid_shift` cells."""
    check_cell_count(boundary, cell_m)
    west_m, south_m, east_m, north_m = boundary.bounds
    corner_m = west_m - grid_shift[0] % 1 * cell_m, south_m - grid_shift[1] % 1 * cell_m
    lattice = Lattice.covering((*corner_m, east_m, north_m), cell_m)
    row, column = np.nonzero(lattice.inside(boundary))
    if len(row) < MIN_CELLS:
        raise InputError(
            f"the boundary ({boundary.area / 1e6:.3g} km²) holds {len(row)} cells of {cell_m:g} m, "
            f"and a model needs {MIN_CELLS}. Widen it, or set `study.cell_m` to about "
            f"{float(f'{math.sqrt(boundary.area / 300):.1g}'):g}"
        )
    return Grid(lattice, column, row)
