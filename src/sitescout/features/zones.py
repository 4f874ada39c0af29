"""Named groups of cells: the user's zones, or else the spatial blocks."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import shapely
from scipy.sparse import csr_array

from sitescout.errors import InputError
from sitescout.features.cells import YearCells
from sitescout.features.grid import Grid
from sitescout.standard import read_shapes


@dataclass(frozen=True)
class Zones:
    table: pd.DataFrame
    """`zone`, `type` (empty if none) and `geometry` of each zone that holds a cell."""
    members: csr_array
    """Zones × cells. Zones may overlap."""
    are_blocks: bool

    def cells(self, among: np.ndarray | None = None) -> np.ndarray:
        """The number of cells in each zone."""
        return self.members @ (np.ones(self.members.shape[1], int) if among is None else among * 1)

    def mean(self, values: np.ndarray, among: np.ndarray | None = None) -> np.ndarray:
        """Each zone's mean over the chosen cells; NaN where it has none."""
        cells = self.cells(among)
        sums = self.members @ (values if among is None else np.where(among, values, 0))
        return np.divide(sums, cells, out=np.full(len(cells), np.nan), where=cells > 0)

    def name_at(self, cell: np.ndarray) -> np.ndarray:
        """The smallest zone that holds each cell; empty where none does."""
        names = np.full(self.members.shape[1], "", object)
        for zone in np.argsort(-self.cells(), kind="stable"):
            start, end = self.members.indptr[zone : zone + 2]
            names[self.members.indices[start:end]] = self.table["zone"].iloc[zone]
        return names[cell]


def load_zones(folder: str | Path | None, cells: YearCells, block_cells: int) -> Zones:
    """The zones of a standard input or, with none, the year's blocks."""
    if not folder:
        return block_zones(cells.grid, cells.blocks(block_cells).block)
    return polygon_zones(cells.grid, pd.DataFrame(read_shapes(folder)))


def polygon_zones(grid: Grid, shapes: pd.DataFrame) -> Zones:
    """A zone holds the cells whose centres it holds or, if too small for one, the cell it is in."""
    polygons = np.asarray(shapes["geometry"])
    zone, cell = shapely.STRtree(shapely.points(grid.centres_m)).query(polygons, "intersects")
    small = np.setdiff1d(np.arange(len(polygons)), zone)
    home = grid.cell_of(shapely.get_coordinates(shapely.point_on_surface(polygons[small])))
    zone, cell = np.append(zone, small[home >= 0]), np.append(cell, home[home >= 0])
    if not len(zone):
        raise InputError(f"none of the {len(shapes):,} zones holds a cell; check their datum")
    held, zone = np.unique(zone, return_inverse=True)
    types = shapes["type"].fillna("").to_numpy()[held] if "type" in shapes else ""
    table = pd.DataFrame(
        {"zone": shapes["name"].to_numpy()[held], "type": types, "geometry": polygons[held]}
    )
    return Zones(table, _members(zone, cell, len(grid)), are_blocks=False)


def block_zones(grid: Grid, block: np.ndarray) -> Zones:
    members, half_m = _members(block, np.arange(len(grid)), len(grid)), grid.cell_m / 2
    centres_m = pd.DataFrame(grid.centres_m).groupby(block)
    boxes = shapely.box(
        *(centres_m.min() - half_m).to_numpy().T, *(centres_m.max() + half_m).to_numpy().T
    )
    names = [f"Block {number + 1}" for number in range(len(boxes))]
    table = pd.DataFrame({"zone": names, "type": "", "geometry": boxes})
    return Zones(table, members, are_blocks=True)


def _members(zone: np.ndarray, cell: np.ndarray, cells: int) -> csr_array:
    return csr_array((np.ones(len(zone), int), (zone, cell)), shape=(zone.max() + 1, cells))
