"""The cells that a model is fitted on: all of them, or those near a main road."""

from pathlib import Path

import numpy as np

from sitescout.features.grid import MIN_CELLS
from sitescout.features.roads import read_road_distances_m

SCOPES = ALL, ROAD_BUFFER = "all", "road_buffer"


def scope_cells(
    cells: int, road_file: str | Path | None, road_buffer_m: float | None
) -> np.ndarray:
    """Which cells are in scope. A buffer with too few cells for a model holds none."""
    road_m = read_road_distances_m(road_file)
    if road_m is None or road_buffer_m is None:
        return np.ones(cells, bool)
    near = road_m <= road_buffer_m
    return near if near.sum() >= MIN_CELLS else np.zeros(cells, bool)
