"""What the forecast knows about a cell. The target's own stores are not among it."""

import numpy as np
import pandas as pd

from sitescout.features.cells import FEW_POINTS, SCALES_CELLS, TARGET, YearCells

ROAD = "road_access"
# Beyond a few cells, one distance from a main road is as bad as another.
ROAD_REACH_CELLS = 4
# The share of all POIs that the commercially active cells hold.
ACTIVE_SHARE = 0.8


def usable_categories(cells: YearCells, least_points: int = FEW_POINTS) -> list[str]:
    """A handful of points says where a cell is, not what it is like."""
    points = cells.categories.set_index("category")["points"].drop(TARGET)
    return points.index[points >= least_points].tolist()


def nearby(cells: YearCells, measure: str, category: str) -> np.ndarray:
    """Points in the cell, or round its centre with the nearer counting for more."""
    values = cells.measures[measure, category].to_numpy(float)
    if measure == "count":
        return values
    return values * np.pi / 3 * SCALES_CELLS[measure] ** 2 * cells.grid.cell_km2


def predictors(
    cells: YearCells, road_m: np.ndarray | None, least_points: int = FEW_POINTS
) -> pd.DataFrame:
    """Columns are (feature, measure), on log scales where the values are skewed."""
    columns = {
        (category, measure): np.log1p(nearby(cells, measure, category))
        for category in usable_categories(cells, least_points)
        for measure in ("count", *SCALES_CELLS)
    }
    for name, values in cells.layers.items():
        # Linear near zero and logarithmic far from it, whatever the units and the sign.
        typical = values[values != 0].abs().median()
        columns[str(name), "layer"] = np.arcsinh(values.to_numpy(float) / typical)
    if road_m is not None:
        in_cells = np.minimum(road_m / cells.grid.cell_m, ROAD_REACH_CELLS)
        columns[ROAD, "road"] = -np.log1p(4 * in_cells)
    varying = {key: values for key, values in columns.items() if np.ptp(values) > 0}
    return pd.DataFrame(varying, index=range(len(cells.grid)))


def all_pois(cells: YearCells) -> np.ndarray:
    return cells.measures["count"].drop(columns=TARGET).sum(axis=1).to_numpy(float)


def active_cells(cells: YearCells) -> np.ndarray:
    """The busiest cells, which between them hold most of the POIs."""
    counts = all_pois(cells)
    descending = np.sort(counts)[::-1]
    return counts >= descending[np.searchsorted(descending.cumsum(), ACTIVE_SHARE * counts.sum())]
